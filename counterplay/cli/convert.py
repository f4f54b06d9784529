"""The `convert` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import counterplay
from counterplay.cli.options import FirstFrame, FromFormat, Output, PictureSize, parse_size
from counterplay.cli.terminal import Answer
from counterplay.core.wording import counted

_TO = "mot, or by the suffix: svi (.txt), cvat (.xml, .zip), labelstudio (.json), supervision (.csv)."
_FPS = "The video's rate. Frames that the file counts at another are renumbered."


def convert(
    file: Annotated[Path, Argument(help="A box file, or a folder of Ultralytics labels.")],
    output: Annotated[Path, Output(help="The file to write.")],
    from_format: FromFormat = None,
    to_format: Annotated[str | None, Option("--to", metavar="FORMAT", help=_TO)] = None,
    size: PictureSize = None,
    first_frame: FirstFrame = None,
    fps: Annotated[float | None, Option(metavar="RATE", help=_FPS)] = None,
) -> Answer:
    """Convert a box file from any format to any other.

    --json has output, from, to, the numbers of rows and tracks, and the picture's size if anything told it.
    """
    done = counterplay.convert_boxes(
        file,
        output,
        from_format=from_format,
        to_format=to_format,
        size=parse_size(size),
        first_frame=first_frame,
        fps=fps,
    )
    formats = {"from": done.from_format, "to": done.to_format}
    result = {"output": output, **formats, "rows": done.rows, "tracks": done.tracks, "size": done.size}
    amount = f"{counted(done.rows, 'box', 'boxes')} of {counted(done.tracks, 'track')}"
    return result, f"{output}: {amount}, from {done.from_format} to {done.to_format}."
