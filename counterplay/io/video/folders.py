"""A folder of pictures as a video."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import PIL.Image

from counterplay.core.arrays import Image, Size
from counterplay.core.errors import VideoError
from counterplay.core.limits import PICTURE_LIMIT, is_too_large
from counterplay.core.pictures import size_of
from counterplay.io.pictures import IMAGE_SUFFIXES, read_picture
from counterplay.io.video.geometry import centre_crop, covering_size


def list_frames(folder: Path) -> list[Path]:
    """The folder's pictures, with `2.png` before `10.png`."""
    try:
        pictures = (file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
        files = [file for file in pictures if not file.name.startswith(".") and not file.is_dir()]
    except OSError as error:
        raise VideoError(f"Cannot read {folder}: {error.strerror}. Check its permissions.") from error
    if len(files) < 2:
        raise VideoError(
            f"{folder} holds {'only one picture' if files else 'no pictures'}. "
            "Give a video file, or a folder of PNG or JPEG frames."
        )
    return sorted(files, key=_natural_order)


def load_frames(files: Sequence[Path], size: Size | None) -> Iterator[Image]:
    first_size = None
    for file in files:
        picture = read_picture(file)
        own_size = size_of(picture)
        check_scaling(file, own_size, size)
        first_size = first_size or own_size
        if own_size != first_size:
            raise VideoError(
                f"{file} is {own_size[0]}x{own_size[1]}, but {files[0].name} is "
                f"{first_size[0]}x{first_size[1]}. Keep only frames of one size in the folder."
            )
        if size:
            covering = covering_size(own_size, size)
            picture = np.asarray(PIL.Image.fromarray(picture).resize(covering, PIL.Image.Resampling.BICUBIC))
        yield centre_crop(picture, size or own_size)


def check_scaling(path: Path, stored: Size, wanted: Size | None) -> None:
    """Before a picture is scaled to cover the `wanted` size."""
    if wanted and min(stored) > 0 and (is_too_large(wanted) or is_too_large(covering_size(stored, wanted))):
        raise VideoError(
            f"{path} is {stored[0]}x{stored[1]}, and scaling it to fill {wanted[0]}x{wanted[1]} would pass "
            f"{PICTURE_LIMIT}. Give a smaller size."
        )


def _natural_order(file: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file.name
