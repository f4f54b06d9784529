"""The `condition` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import counterplay
from counterplay.cli.options import FirstFrame, FromFormat, Output, parse_size
from counterplay.cli.terminal import Answer
from counterplay.core.wording import counted


def condition(
    output: Annotated[Path, Output(help="The folder to write.")],
    scene: Annotated[Path | None, Argument(help="A scene folder.")] = None,
    play: Annotated[
        Path | None, Option(help="A play in YAML, a complete box file, or captions.json[#ID].")
    ] = None,
    method: Annotated[
        str | None,
        Option(
            "--for", metavar="METHOD", help="ati, magicmotion, wan-move or vace. By default, SVI-Bench's."
        ),
    ] = None,
    boxes: Annotated[
        Path | None, Option(help="Instead of a scene: a box file or captions.json[#ID] to draw.")
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="With --boxes: the control video's size.")] = None,
    frames: Annotated[
        int | None, Option(metavar="N", help="With --boxes: its length. A short file's last frame repeats.")
    ] = None,
    source_size: Annotated[
        str | None, Option(metavar="WxH", help="With --boxes: draw at this size, then scale and crop.")
    ] = None,
    from_format: FromFormat = None,
    first_frame: FirstFrame = None,
) -> Answer:
    """Write a generator's inputs: control video, context video and prompt, or another method's.

    With --json it prints `output` and what conditioning.json holds: `method`, `size`, `frames`, `fps`,
    `prompt`, `players` in the order of their colours, `window` and `notices`.
    """
    done = counterplay.write_conditioning(
        scene,
        play,
        output=output,
        method=method,
        boxes=boxes,
        source_size=parse_size(source_size, "--source-size"),
        size=parse_size(size),
        frames=frames,
        box_format=from_format,
        first_frame=first_frame,
    )
    length = counted(done.frames, "frame")
    text = f"{output}: inputs for {done.method}, {length} of {done.size[0]}x{done.size[1]}."
    return {"output": output} | asdict(done), text
