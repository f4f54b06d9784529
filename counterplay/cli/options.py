"""The options that several commands share."""

import re
from functools import partial
from typing import Annotated, TypeVar, overload

from typer import Option

from counterplay.core.errors import CounterplayError
from counterplay.core.limits import PICTURE_LIMIT, is_too_large

T = TypeVar("T")

_FORMATS = "svi, mot, cvat, labelstudio, supervision or ultralytics"

Output = partial(Option, "--output", "-o")
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
StoreUrl = Annotated[
    str | None,
    Option(
        metavar="URL", help="A SQLite file or a postgresql:// URL. Default: $COUNTERPLAY_STORE, or your own."
    ),
]
DetectorName = Annotated[
    str | None,
    Option(
        metavar="NAME", help="Ultralytics weights (*.pt), or a transformers detector's hub name or folder."
    ),
]
FromFormat = Annotated[
    str | None, Option("--from", metavar="FORMAT", help=f"{_FORMATS}. By default, told from the content.")
]
PictureSize = Annotated[
    str | None, Option("--size", metavar="WxH", help="The picture that the boxes' pixels refer to.")
]
FirstFrame = Annotated[
    int | None,
    Option("--first-frame", metavar="0|1", help="The number that the box file gives to the first frame."),
]
WorkerCount = Annotated[
    int | None,
    Option("--workers", metavar="N", help="Share the clips among N Ray workers. Default: one process."),
]
ClusterAddress = Annotated[
    str | None, Option("--cluster", metavar="HOST:PORT|auto", help="A running Ray. Each GPU gets a worker.")
]


@overload
def only(flag: str, values: list[T]) -> T: ...
@overload
def only(flag: str, values: list[T] | None) -> T | None: ...
def only(flag: str, values: list[T] | None) -> T | None:
    """The one value of an option that is declared as a list so that the last does not win in silence."""
    if len(distinct := set(values or ())) > 1:
        raise CounterplayError(
            f"{flag} is given {len(distinct)} values, and takes one. Run the command once for each."
        )
    return values[0] if values else None


def parse_size(text: str | None, flag: str = "--size") -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX\N{MULTIPLICATION SIGN}]\s*([1-9]\d{0,5})\s*", text)
    if not match:
        raise CounterplayError(f"{flag} is {text!r}. Give a width and height in pixels, such as 1280x720.")
    size = int(match[1]), int(match[2])
    if is_too_large(size):
        raise CounterplayError(f"{flag} is {text}, over {PICTURE_LIMIT}. Give a smaller one.")
    return size
