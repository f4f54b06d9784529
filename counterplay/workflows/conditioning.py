"""Writing out what a generator is given."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from counterplay.conditioning import control
from counterplay.conditioning.box_inputs import boxes_to_draw
from counterplay.conditioning.exports import METHODS
from counterplay.conditioning.exports.base import FIRST_FRAME, Export
from counterplay.conditioning.inputs import GeneratorInputs, generator_inputs
from counterplay.conditioning.tasks import slots_of, task_of
from counterplay.core.arguments import checked
from counterplay.core.arrays import Image, Size
from counterplay.core.errors import CounterplayError, PlayError
from counterplay.core.installation import check_extra
from counterplay.core.limits import MOST_FRAMES, PICTURE_LIMIT, is_too_large
from counterplay.core.parallel import in_parallel
from counterplay.core.progress import steps
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import write_boxes
from counterplay.io.outputs import output_folder
from counterplay.io.pictures import write_png
from counterplay.io.svi.captions import Caption, write_captions
from counterplay.io.video import write_video
from counterplay.motion.resolve import resolve_play, resolve_players
from counterplay.plays.captions import choose_caption
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene
from counterplay.simulate.run_files import SCRIPTED_BOXES
from counterplay.simulate.scene_requests import context_of

RECORD, PROMPT, CAPTIONS = "conditioning.json", "prompt.txt", "captions.json"
_BENCHMARK_FPS = Fraction(15)
_USAGE = "Give a scene with `play=`, or `boxes=` with `size=` and `frames=`."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Conditioning:
    """What `write_conditioning` wrote. `conditioning.json` holds the same.

    Attributes:
        method: "t7", "t8", or another generator's name.
        size: The videos' width and height.
        frames: Their length.
        fps: Their rate.
        prompt: None for a box file alone.
        players: Ids, in the order of their colours or points.
        window: The corners of the scene's picture, where another generator's may have bars around it.
        notices: What was changed to fit, and what could not be expressed.

    Example:
        `write_conditioning("scene", "play.yaml", output="inputs").prompt`
    """

    method: str
    size: Size
    frames: int
    fps: float
    prompt: str | None
    players: list[int]
    window: tuple[int, int, int, int] | None = None
    notices: tuple[str, ...] = ()


@checked
def write_conditioning(
    scene: Scene | str | Path | None = None,
    play: Play | Tracks | str | Path | None = None,
    *,
    output: str | Path,
    method: str | None = None,
    boxes: str | Path | None = None,
    size: Size | None = None,
    frames: int | None = None,
    source_size: Size | None = None,
    box_format: str | None = None,
    first_frame: int | None = None,
) -> Conditioning:
    """Write a generator's inputs for a scene and a play, or the control video alone for some boxes.

    Args:
        scene: A scene, or its folder.
        play: A play, complete tracks, or the file of either.
        output: The folder to write.
        method: "ati", "magicmotion", "wan-move" or "vace". By default the inputs are SVI-Bench's.
        boxes: Instead of a scene and a play: a box file or `captions.json#ID`. It needs `size` and `frames`.
        size: The control video's width and height.
        frames: Its length. A box file that ends early has its last frame repeated.
        source_size: The size to draw the boxes at, before they are scaled to cover `size` and cropped.
        box_format: The box file's format, where its content does not tell.
        first_frame: The number that the box file gives to the first frame.

    Returns:
        A description of what was written.

    Example:
        ```python
        write_conditioning("scene", "play.yaml", output="inputs", method="vace")
        ```
    """
    folder = Path(output)
    if method is not None and method not in METHODS:
        raise CounterplayError(f"`method=` is {method!r}. Choose from {', '.join(METHODS)}.")
    if method is None:  # its grain is torch's random numbers
        check_extra("wan", "SVI-Bench's control video")
    elif METHODS[method].needs_torch:
        check_extra("wan", f"`method={method!r}`")
    with output_folder(folder, by="condition", inputs=[play, boxes]) as draft:
        if boxes is not None and scene is None and play is None:
            if size is None or frames is None:
                needed = {"`size=(W, H)`": size, "`frames=N`": frames}
                missing = " and ".join(name for name, value in needed.items() if value is None)
                raise CounterplayError(f"`boxes=` also needs {missing}.")
            if method:
                raise CounterplayError(
                    f"{method} needs a first frame. Give a scene with `play=`, not `boxes=`."
                )
            done = _from_boxes(draft, boxes, size, frames, source_size, box_format, first_frame)
        elif scene is None or play is None or boxes is not None:
            raise CounterplayError(_USAGE)
        elif any(value is not None for value in (size, frames, source_size, box_format, first_frame)):
            raise CounterplayError(f"A scene has its own size, length and boxes. {_USAGE}")
        else:
            scene = scene if isinstance(scene, Scene) else Scene(scene)
            done = _from_scene(draft, folder, scene, play, method)
        if done.prompt is not None:
            (draft / PROMPT).write_text(done.prompt, encoding="utf-8", errors="replace", newline="")
        (draft / RECORD).write_text(json.dumps(asdict(done), indent=2) + "\n", encoding="utf-8")
    for notice in done.notices:
        log.warning("%s", notice)
    return done


def _from_boxes(
    draft: Path,
    file: str | Path,
    size: Size,
    frames: int,
    source_size: Size | None,
    box_format: str | None,
    first_frame: int | None,
) -> Conditioning:
    for name, sides in (("`size=`", size), ("`source_size=`", source_size or size)):
        if min(sides) < 1 or is_too_large(sides):
            raise CounterplayError(
                f"{name} is {sides[0]}x{sides[1]}. Give sides of 1 or more, within {PICTURE_LIMIT}."
            )
    if not 2 <= frames <= MOST_FRAMES:
        raise CounterplayError(f"`frames=` is {frames}. Give 2 to {MOST_FRAMES}; the benchmark has 81.")
    if captions := choose_caption(file):
        _, goals = captions.entry()
        done = _write_control(draft, goals, size, frames, _BENCHMARK_FPS, source_size)
        return replace(done, prompt=control.prompt_for_goals(goals))
    tracks = control.held_to(boxes_to_draw(Path(file), source_size or size, box_format, first_frame), frames)
    return _write_control(draft, tracks, size, frames, _BENCHMARK_FPS, source_size)


def _from_scene(
    draft: Path, folder: Path, scene: Scene, play: Play | Tracks | str | Path, method: str | None
) -> Conditioning:
    # Other methods are told only of players.
    resolved = resolve_players(scene, play) if method else resolve_play(scene, play)
    resolved.warn()
    inputs = generator_inputs(resolved)
    done = _export(draft, folder, scene, inputs, method) if method else _for_the_benchmark(draft, inputs)
    write_boxes(draft / SCRIPTED_BOXES, resolved.tracks)
    if inputs.goals:
        write_captions(draft / CAPTIONS, {scene.folder.resolve().name: inputs.goals})
    return done


def _for_the_benchmark(draft: Path, inputs: GeneratorInputs) -> Conditioning:
    scene, tracks = inputs.trajectories.scene, inputs.trajectories.tracks
    count, fps = scene.frame_count, scene.manifest.fps
    done = _write_control(draft, inputs.goals or tracks, scene.size, count, fps, source_size=None)
    first, background = context_of(inputs)
    _write_frames(draft / "context", lambda frame: background[frame] if frame else first, count, fps)
    write_png(draft / FIRST_FRAME, first)
    if not inputs.trajectories.sport and "sports game" in inputs.prompt:
        notice = (
            "The scene is not calibrated and the play names no sport, so the prompt is a general one. "
            "Add, say, `sport: soccer`."
        )
        done = replace(done, notices=(*done.notices, notice))
    return replace(done, players=inputs.players, prompt=inputs.prompt)


def _export(draft: Path, folder: Path, scene: Scene, inputs: GeneratorInputs, name: str) -> Conditioning:
    method = METHODS[name]
    export = Export(scene, inputs, method)
    if scene.frame_count < 2 or not export.players:
        raise PlayError(
            f"{name} would have nothing to follow in {scene.folder}. It needs two frames or more, "
            "and a player who is in the first."
        )
    write_png(draft / FIRST_FRAME, export.first_frame)
    method.write(export, draft, folder.resolve())
    notices = tuple(export.notices())
    return Conditioning(
        name, export.size, method.frames, method.fps, export.prompt, export.players, export.window, notices
    )


def _write_control(
    draft: Path, asked: Tracks | Caption, size: Size, count: int, fps: Fraction, source_size: Size | None
) -> Conditioning:
    slots, players = slots_of(asked, count), asked.ids if isinstance(asked, Tracks) else []

    def picture(frame: int) -> Image:  # one at a time, since a whole HD video in floats takes gigabytes
        [drawn] = control.control_video(slots.at(frame).replace(frame=0), size, 1, source_size=source_size)
        return np.floor((drawn + 1) * 127.5 + 0.5).astype(np.uint8)

    _write_frames(draft / "control", picture, count, fps)
    notices = []
    if missing := int((~control.is_drawn(slots.box)).sum()):
        notices.append(
            f"{missing} of {len(slots)} boxes are not drawn. As in the benchmark, a box is skipped if it "
            "crosses the left or top edge, or if a side is under 1% of the picture's."
        )
    return Conditioning(task_of(asked).name, size, count, float(fps), None, players, notices=tuple(notices))


def _write_frames(folder: Path, picture: Callable[[int], Image], count: int, fps: Fraction) -> None:
    """Exact PNGs in `folder`, and beside it a video to look at."""
    digits = max(3, len(str(count - 1)))

    def saved(frame: int) -> Image:
        image = picture(frame)
        write_png(folder / f"{frame:0{digits}d}.png", image)
        return image

    folder.mkdir()
    pictures = steps(in_parallel(saved, range(count)), f"Writing {folder.name}/", count)
    write_video(folder.with_suffix(".mp4"), pictures, fps)
