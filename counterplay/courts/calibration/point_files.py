"""Files of marked points: JSON, YAML, CSV, and CVAT's XML."""

import json
import logging
import re
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any
from xml.etree.ElementTree import ParseError

import numpy as np
import yaml
from defusedxml import DefusedXmlException
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from counterplay.core.arrays import Array, Size
from counterplay.core.errors import CourtError
from counterplay.core.limits import LARGEST_TYPED_FILE, LONGEST_SIDE, MOST_POINTS
from counterplay.courts.calibration.court_matching import court_under
from counterplay.courts.calibration.point_tables import NAMES, table_content
from counterplay.courts.calibration.points import Points
from counterplay.courts.catalogue import court_named
from counterplay.courts.model import Court
from counterplay.io.bounded_yaml import BoundedLoader
from counterplay.io.inputs import NestingError, parse_json, parse_xml, why_unread
from counterplay.io.tables import Table
from counterplay.io.text import read_text

_EXAMPLE = "Give each landmark's pixel, as in `centre: [640, 360]`"
_LISTS = ("points", "keypoints", "landmarks")
_KEYS = ("court", "sport", "size", "at", "points")
_REMARKS = re.compile(r"image|frame|note|.*_by")
_MEANT = {
    **dict.fromkeys(("t", "time", "timestamp", "seconds", "moment", "frame_number"), "at"),
    **dict.fromkeys(("width", "height", "resolution", "image_size"), "size"),
    **dict.fromkeys(("pitch", "field", "rink"), "court"),
    **{key: key for key in _KEYS},
}
_METRES_LABEL = re.compile(r"[(\[]?\s*(-?[\d.]+(?:\s*,\s*-?[\d.]+){1,2})\s*[)\]]?")
#: A line of JSON or YAML that no table, nor a title above one, has.
_KEY_OR_BRACKET = re.compile(r"\A\s*[\[{]|:\s*[\[{]")
_PITCH_SIZE = re.compile(r"(?:pitch |soccer:)(\d+\.?\d*) ?x ?(\d+\.?\d*)")

_Number = Annotated[FiniteFloat, Field(gt=-1e6, lt=1e6)]
_Side = Annotated[int, Field(gt=0, le=LONGEST_SIDE)]

log = logging.getLogger(__name__)

#: Shares: by which two pictures of one shape may differ, and from a picture's middle to its furthest point.
_SHAPE_SLACK, _FURTHEST = 0.005, 0.75


class _Mark(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    pixel: tuple[_Number, _Number]
    world: Annotated[list[_Number], Field(min_length=2, max_length=3)] | None = None


class _PointsJson(BaseModel):
    points: list[_Mark]
    court: str | None = None
    sport: str | None = None
    size: tuple[_Side, _Side] | None = None
    at: _Number | None = None
    #: Words about the axes, which may give a pitch's size.
    axes: str | int | None = Field(None, alias="frame")


@dataclass(frozen=True)
class PointFile:
    origin: str
    content: _PointsJson
    either_handed: bool = False

    def points(self, court_name: str | None, size: Size) -> Points:
        """On the court of that name, or else on the file's own, and in the pixels of a picture of `size`."""
        marks = self.content.points
        court = self._court(court_name)
        try:
            world = [court.landmark(m.name) if m.world is None else [*m.world, 0][:3] for m in marks]
        except CourtError as error:
            raise CourtError(f"{self.origin}: {error}") from error
        return Points(
            origin=self.origin,
            court=court,
            size=size,
            names=np.array([mark.name for mark in marks]),
            world=np.array(world, float).reshape(-1, 3),
            pixels=self._pixels(size),
            either_handed=self.either_handed,
        )

    def _court(self, asked: str | None) -> Court:
        content = self.content
        places = [m.world[:2] for m in content.points if m.world is not None and not any(m.world[2:])]
        name = asked or content.court or content.sport
        unsized = name is not None and name.strip().lower() == "soccer"
        if unsized and (size := _PITCH_SIZE.search(f"{content.court} {content.axes}")):
            name, unsized = f"soccer:{size[1]}x{size[2]}", False
        if places:
            return court_under(np.array(places), name, self.origin)
        if name is None:
            raise CourtError(f"{self.origin} does not say which court it is of. Give `court=NAME`.")
        if unsized:
            log.info("Taking the pitch to be 105 x 68 m. If it is not, give `court='soccer:LENGTHxWIDTH'`.")
        return court_named(name)

    def _pixels(self, size: Size) -> Array:
        pixels = np.array([mark.pixel for mark in self.content.points], float).reshape(-1, 2)
        stated = self.content.size or size
        scale = np.divide(size, stated)
        if stated != size:
            sizes = "{}x{}".format(*stated), "{}x{}".format(*size)
            if abs(scale[0] / scale[1] - 1) > _SHAPE_SLACK:
                raise CourtError(
                    f"{self.origin} was marked on a picture of {sizes[0]}, and this one of {sizes[1]} has "
                    "another shape, so one is cropped or stretched. Mark the points on this picture."
                )
            log.warning("%s was marked at %s, so its pixels are rescaled to %s.", self.origin, *sizes)
        if len(pixels) and np.abs(pixels).max() <= 1:
            raise CourtError(f"{self.origin} holds fractions of the picture. Give pixels.")
        # A corner just out of view can be found from its lines, but no further.
        for mark, share in zip(self.content.points, pixels / stated, strict=True):
            if np.abs(share - 0.5).max() > _FURTHEST:
                raise CourtError(
                    f"{self.origin}: {mark.name} is at {mark.pixel}, far outside the picture of "
                    f"{stated[0]}x{stated[1]}. Give x and then y; if they were marked at another size, add "
                    "`size: [WIDTH, HEIGHT]`."
                )
        return pixels * scale


def read_points(path: Path) -> PointFile:
    try:
        text = read_text(path, LARGEST_TYPED_FILE).replace("\xa0", " ")
    except OSError as error:
        cause = why_unread(error, "Give the landmarks of one picture only")
        raise CourtError(f"Cannot read the points {path}: {cause}.") from None
    if text.lstrip().startswith("<"):
        return PointFile(str(path), _validated(_from_cvat(text, path), str(path)), either_handed=True)
    return given_points(_from_text(text, path), str(path))


def given_points(content: Any, origin: str) -> PointFile:
    """From what a JSON or YAML file would hold."""
    return PointFile(origin, _validated(content, origin))


def _validated(content: Any, origin: str) -> _PointsJson:
    if not isinstance(content, dict):
        content = {"points": content}
    listed = next((key for key in _LISTS if key in content), None)
    known = (*_KEYS, listed)
    loose = {key: each for key, each in content.items() if not (key in known or _REMARKS.fullmatch(str(key)))}
    marks = content[listed] if listed else loose
    if isinstance(marks, dict):
        marks = [{"name": name, **(m if isinstance(m, dict) else {"pixel": m})} for name, m in marks.items()]
    if not isinstance(marks, list) or not marks:
        raise CourtError(f"{origin} holds no points. {_EXAMPLE}.")
    if len(marks) > MOST_POINTS:
        raise CourtError(
            f"{origin} has {len(marks):,} points, over the limit of {MOST_POINTS}. "
            "Keep a few dozen, spread over the picture."
        )
    marks = [
        {"name": f"point {number}", **mark} if isinstance(mark, dict) and "world" in mark else mark
        for number, mark in enumerate(marks, 1)
    ]
    _check_keys(content, listed, loose, marks, origin)
    try:
        return _PointsJson.model_validate({**content, "points": marks})
    except ValidationError as error:
        first = error.errors()[0]
        key, *inner = first["loc"]
        if not inner or key != "points":
            raise CourtError(f"{origin}: `{key}` cannot be used. {first['msg']}.") from None
        mark = marks[int(inner[0])]
        name = mark.get("name") if isinstance(mark, dict) else None
        label = name if isinstance(name, str) else f"point {int(inner[0]) + 1}"
        place = ", ".join([label, *map(str, inner[1:2])])
        if inner[1:2] == ["pixel"]:
            cure = "write it as two numbers in square brackets, x and then y, as in [640, 360.5]"
            raise CourtError(f"{origin}, {place}: {cure}.") from None
        raise CourtError(f"{origin}, {place}: {first['msg']}. {_EXAMPLE}.") from None


def _check_keys(
    content: dict[str, Any], listed: str | None, loose: dict[str, Any], marks: list[Any], origin: str
) -> None:
    # Data sets' files carry keys of their own. Typed ones give names alone.
    typed = listed != "keypoints" and not any(isinstance(mark, dict) and "world" in mark for mark in marks)
    for key in loose:
        near = get_close_matches(str(key).lower(), _MEANT, 1, 0.75)
        meant = f"Did you mean `{_MEANT[near[0]]}`?" if near else None
        if typed and (meant or listed):
            cure = meant or f"The keys are {', '.join(_KEYS)}. A landmark belongs under `{listed}`, indented."
            raise CourtError(f"{origin}: `{key}` is not a key of a points file. {cure}")
        if meant:
            log.warning("%s: `%s` is not read. %s", origin, key, meant)
    for mark in marks if typed else []:
        if isinstance(mark, dict) and (extra := [key for key in mark if key not in _Mark.model_fields]):
            raise CourtError(f"{origin}: a point has the unknown key `{extra[0]}`. {_EXAMPLE}.")
    if typed and str(content.get("frame")).lstrip("0").isdecimal():
        raise CourtError(f"{origin}: `frame` does not choose the moment. Give it in seconds, as in `at: 2`.")


def _from_text(text: str, path: Path) -> Any:
    """To YAML a table is one long word, or a mistake."""
    table = Table(text, path, NAMES, error=CourtError)
    try:
        content = _from_json_or_yaml(text, path)
    except CourtError:
        if _KEY_OR_BRACKET.search(text) or (content := table_content(table)) is None:
            raise
    return table_content(table) or content if isinstance(content, str) else content


def _from_json_or_yaml(text: str, path: Path) -> Any:
    def mapping(pairs: list[tuple[Any, Any]]) -> dict[str, Any]:
        if not all(isinstance(name, str) for name, _ in pairs):
            raise CourtError(f"{path} has a list where a name belongs. {_EXAMPLE}.")
        names = [name.strip() for name, _ in pairs]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise CourtError(f"{path}: `{repeated[0]}` is given twice. Keep one of them.")
        return dict(zip(names, (value for _, value in pairs), strict=True))

    def plain(node: yaml.Node | None) -> Any:
        """Leaves values as text, because YAML's own reading turns `010` into 8."""
        if isinstance(node, yaml.MappingNode):
            return mapping([(plain(name), plain(value)) for name, value in node.value])
        return list(map(plain, node.value)) if isinstance(node, yaml.SequenceNode) else node and node.value

    try:
        try:
            return parse_json(text, object_pairs_hook=mapping)
        except json.JSONDecodeError:
            return plain(yaml.compose(text.expandtabs(2), BoundedLoader))
    except NestingError as error:
        raise CourtError(f"{path} is not a text file of points: {error}. {_EXAMPLE}.") from None
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if error.context and "flow" in error.context else error.problem_mark
        cure = "Check the brackets, commas and indents"
        if "'`'" in str(error.problem):
            cure = "Delete the ``` lines around the points"
        line = mark.line + 1 if mark else 1
        raise CourtError(f"{path}, line {line} is neither JSON nor YAML: {error.problem}. {cure}.") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise CourtError(f"{path} is not a text file of points. {_EXAMPLE}.") from None


def _from_cvat(text: str, path: Path) -> dict[str, Any]:
    """Each label is a landmark's name, or metres such as `(16.5,0)`."""
    try:
        images = parse_xml(text).findall("image[points]")
    except (ParseError, DefusedXmlException, NestingError) as error:
        raise CourtError(f"{path}: the XML cannot be read ({error}). Export it again.") from None
    if len(images) != 1:
        raise CourtError(
            f'{path} has points on {len(images)} images. Mark one, and export it as "CVAT for images 1.1".'
        )
    marks = []
    for shape in images[0].findall("points"):
        label, pixel = shape.get("label", "").strip(), shape.get("points", "")
        if ";" in pixel:
            raise CourtError(f"{path}: the shape {label} holds several points. Give each a label of its own.")
        world = metres[1].split(",") if (metres := _METRES_LABEL.fullmatch(label)) else None
        marks.append({"name": label, "pixel": pixel.split(","), "world": world})
    size = [images[0].get("width"), images[0].get("height")]
    return {"points": marks, "size": size if all(size) else None}
