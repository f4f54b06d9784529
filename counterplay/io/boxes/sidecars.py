"""The files beside a box file that describe it: its sequence, its tracks and its classes."""

import configparser
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import yaml

from counterplay.core.arrays import Size
from counterplay.core.limits import LAST_FRAME
from counterplay.io.bounded_yaml import BoundedLoader
from counterplay.io.boxes.base import LONGEST_LABEL, BoxSource
from counterplay.io.boxes.contents import read_contents
from counterplay.io.tables.numerals import to_number

#: Lists of class names, by CVAT, LabelImg, Darknet and Ultralytics.
CLASS_LISTS = ("labels.txt", "classes.txt", "obj.names", "data.yaml")


class SequenceInfo(NamedTuple):
    size: Size | None = None
    frame_count: int | None = None
    fps: Fraction | None = None


def nearby(path: Path, names: Iterable[str]) -> Path | None:
    """The first of these files beside `path`, or else one folder up as for gt/gt.txt."""
    path = path.resolve()
    files = (folder / name for folder in path.parents[:2] for name in names)
    return next((file for file in files if file != path and file.is_file()), None)


def sequence_info(path: Path) -> SequenceInfo:
    """What MOTChallenge's seqinfo.ini says, if there is one."""
    if (found := nearby(path, ["seqinfo.ini"])) is None:
        return SequenceInfo()
    source = BoxSource(found)
    try:
        values = _settings(source)
        width, height, length = (int(values.get(key) or 0) for key in ("imwidth", "imheight", "seqlength"))
    except (configparser.Error, ValueError):
        raise source.error(
            "it must have a line [Sequence], then whole numbers for imWidth, imHeight and seqLength. "
            "Mend or delete it."
        ) from None
    frame_count = min(max(length, 0), LAST_FRAME + 1) or None
    return SequenceInfo(source.stated_size(width, height), frame_count, _rate(values.get("framerate", "")))


def tracklets(gameinfo: Path) -> dict[int, str]:
    """What each id is in SoccerNet's gameinfo.ini, which has lines like `trackletID_2= referee;main`."""
    source = BoxSource(gameinfo)
    try:
        return {
            int(key.removeprefix("trackletid_")): value.partition(";")[0].strip()[:LONGEST_LABEL]
            for key, value in _settings(source).items()
            if key.startswith("trackletid_")
        }
    except (configparser.Error, ValueError):
        raise source.error(
            "it must have a line [Sequence], then lines like trackletID_2= referee;main. Mend or delete it."
        ) from None


def class_names(listing: Path, first: int) -> dict[int, str]:
    """By number, in one of the `CLASS_LISTS`. A list of one name a line counts from `first`."""
    source = BoxSource(listing)
    text = read_contents(source)
    if listing.suffix != ".yaml":
        names = [line.strip() for line in text.split("\n") if line.strip()]
        return {number: name[:LONGEST_LABEL] for number, name in enumerate(names, start=first)}
    try:
        names = yaml.load(text, BoundedLoader)["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(number): str(name)[:LONGEST_LABEL] for number, name in pairs}
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError):
        raise source.error(
            "it must list the classes, as in `names: [ball, player]`. Mend or delete it."
        ) from None


def _settings(source: BoxSource) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string("\n".join(line.strip() for line in read_contents(source).split("\n")))
    return {key: value.strip('"') for section in parser.values() for key, value in section.items()}


def _rate(text: str) -> Fraction | None:
    """From 25, 29.97 or 30000/1001. Nothing depends on it being there."""
    frames, _, seconds = text.partition("/")
    rate = (to_number(frames) or 0) / (to_number(seconds) or 1)
    return Fraction(rate).limit_denominator(1001) if 0.01 < rate < 10_000 else None
