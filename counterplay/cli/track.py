"""The `track` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import counterplay
from counterplay.cli.options import DetectorName, FirstFrame, FromFormat, Output, PictureSize, parse_size
from counterplay.cli.terminal import Answer
from counterplay.core.wording import counted


def track(
    clip: Annotated[Path, Argument(help="A video, or a folder of frames.")],
    output: Annotated[Path, Output(help="The scene folder to write.")],
    boxes: Annotated[Path | None, Option(help="Your own tracks, which are kept as they are.")] = None,
    boxes_on: Annotated[
        str | None,
        Option(
            metavar="clip|video|stored",
            help="What the boxes were made on, where that cannot be told. clip: the clip after --start, "
            "resampling and cropping. video: the whole video, upright; another shape is stretched over it. "
            "stored: the whole video, by a program that ignores its rotation tag.",
        ),
    ] = None,
    from_format: FromFormat = None,
    size: PictureSize = None,
    first_frame: FirstFrame = None,
    start: Annotated[float, Option(help="Seconds to skip.")] = 0.0,
    duration: Annotated[float | None, Option(help="Seconds to take, as far as the video goes.")] = None,
    fps: Annotated[
        float | None, Option(help="The rate of a folder of frames, or a rate to resample to.")
    ] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="svi: 832x480, 15 fps, 81 frames.")] = None,
    detector: DetectorName = None,
    every_frame: Annotated[
        bool, Option("--every-frame", help="Detect in every frame. Several times as slow.")
    ] = False,
    device: Annotated[
        str | None,
        Option(
            metavar="NAME", help="For the detector: cpu, cuda or cuda:N. Default: a GPU that works, if any."
        ),
    ] = None,
) -> Answer:
    """Make a scene: track the players and paint them out. Of a clip with cuts, it takes the longest shot.

    With --json it prints `scene`, `frames`, `fps`, `size`, `players` and `referees` (counts), `teams`
    (by id), `detector`, `start` and `other_shots` (seconds in the video).
    """
    scene = counterplay.track_clip(
        clip,
        output,
        boxes=boxes,
        boxes_on=boxes_on,
        box_format=from_format,
        size=parse_size(size),
        first_frame=first_frame,
        start=start,
        duration=duration,
        fps=fps,
        preset=preset,
        detector=detector,
        every_frame=every_frame,
        device=device,
    )
    result = {
        "scene": output,
        "frames": scene.frame_count,
        "fps": scene.fps,
        "size": scene.size,
        "players": len(scene.players),
        "teams": scene.teams,
        "referees": len(scene.referees),
        "detector": scene.manifest.detector,
        "start": scene.manifest.source.start,
        "other_shots": scene.manifest.source.other_shots,
    }
    text = (
        f"{output}: {counted(len(scene.players), 'player')} in {scene.frame_count} frames "
        f"of {scene.size[0]}x{scene.size[1]} at {scene.fps:.4g} fps.\n"
        f"Look at {output / 'preview.png'} for the ids, and edit {output / 'play.yaml'}."
    )
    return result, text
