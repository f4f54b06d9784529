"""CVAT's XML, "for video 1.1" and "for images 1.1": frames from 0, corners in pixels."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException

from counterplay.core.arrays import Size
from counterplay.core.limits import LAST_FRAME
from counterplay.core.tracks import Role, roles_of
from counterplay.io.boxes.base import LONGEST_LABEL, UNTRACKED, BoxFile, BoxRows, BoxSource, decimal
from counterplay.io.boxes.conventions import picture_size
from counterplay.io.boxes.key_frames import each_track, filled, label_of, run_ends, upright
from counterplay.io.inputs import NestingError, parse_xml

_CORNERS, _SIDES = ("xtl", "ytl", "xbr", "ybr"), ("width", "height")
_OTHER_SHAPES = ("polygon", "polyline", "points", "ellipse", "cuboid", "mask", "skeleton")


def read(source: BoxSource, text: str) -> BoxFile:
    root = _parse(source, text)
    _check_kind(source, root)
    owners = (owner for owner in root if owner.tag in ("track", "image"))
    pairs = [(owner, box) for owner in owners for box in owner.findall("box")]
    table = np.reshape([_numbers(source, owner, box) for owner, box in pairs], (-1, 8))
    keys = BoxRows(source, lambda row: _place(pairs[row][1]), table[:, 0], table[:, 1], table[:, 2:6])
    if len(pairs) and (keys.id == UNTRACKED).all():
        raise source.error('its boxes belong to no tracks. Draw tracks, and export as "CVAT for video 1.1".')
    keys.check("xbr < xtl or ybr < ytl. Mend or delete the box.")
    if (rotation := table[:, 7]).any():
        source.warn("some boxes are rotated. Each is read as the upright box around it.")
        keys = replace(keys, box=upright(keys.box, rotation, (keys.box[:, :2] + keys.box[:, 2:]) / 2))
    labels = [(box.get("label") or owner.get("label", ""))[:LONGEST_LABEL] for owner, box in pairs]
    shown = table[:, 6] == 0
    goes_on = np.array([owner.tag == "track" for owner, _ in pairs], dtype=bool)
    step = _step(root)
    fill = partial(filled, keys, {"role": roles_of(labels, source.path)}, shown, goes_on, step=step)
    tracks = fill(end=None)
    # Where every frame is listed, a track that stops has ended.
    if len(tracks) != (shown & (keys.id != UNTRACKED)).sum():
        end = _stated(source, root, "stop_frame")
        source.warn("it lists key frames only. The frames between and after them are filled in, as in CVAT.")
        tracks = fill(end=end)
    size = _size(source, root) or picture_size(replace(keys, box=keys.box * shown[:, None]))
    last = _stated(source, root, "stop_frame")
    count = int(last) + 1 if last is not None and 0 <= last <= LAST_FRAME else None
    return BoxFile(source.path, "cvat", tracks, in_pixels=True, size=size, frame_count=count, step=step)


def render(boxes: BoxFile) -> str:
    rows = boxes.pixels()
    last = max(int(rows.frame.max(initial=0)), (boxes.frame_count or 0) - 1)
    root = Element("annotations")
    _add(root, version=1.1)
    task = SubElement(SubElement(root, "meta"), "task")
    _add(task, size=last + 1, mode="interpolation", start_frame=0)
    if boxes.frame_count:  # It would pass for the video's length, which the last box does not tell.
        _add(task, stop_frame=last)
    labels = SubElement(task, "labels")
    for role in np.unique(rows.role):
        _add(SubElement(labels, "label"), name=Role(role).name.lower(), type="rectangle")
    if boxes.size:
        _add(SubElement(task, "original_size"), width=boxes.size[0], height=boxes.size[1])
    for track in each_track(rows):
        element = SubElement(root, "track", id=str(track.id[0]), label=label_of(track))
        for frame, box, ends in zip(track.frame.tolist(), track.box.tolist(), run_ends(track), strict=True):
            sides = dict(zip(_CORNERS, map(decimal, box), strict=True))
            # CVAT keeps showing a box until a key frame puts it outside.
            for outside in (0, 1) if ends and frame < last else (0,):
                state = {"frame": frame + outside, "keyframe": 1, "outside": outside, "occluded": 0}
                SubElement(element, "box", {name: str(value) for name, value in state.items()} | sides)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _parse(source: BoxSource, text: str) -> Element:
    try:
        return parse_xml(text)
    except NestingError as error:
        raise source.error(
            f"{error}, which CVAT's never does. Export it again.", f"line {error.line}"
        ) from None
    except ParseError as error:
        skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
        raise source.error(
            f"the XML is broken or cut short ({str(error).partition(':')[0]}). Export it again.",
            f"line {error.position[0] + skipped}",
        ) from None
    except DefusedXmlException:
        raise source.error("the XML declares entities, which CVAT never does. Export it again.") from None


def _check_kind(source: BoxSource, root: Element) -> None:
    if root.tag != "annotations":
        raise source.error(f'this XML is of <{root.tag}>, not CVAT\'s. Export as "CVAT for video 1.1".')
    if len(tasks := {owner.get("task_id") for owner in root} - {None}) > 1:
        raise source.error(f"it holds {len(tasks)} tasks of a project. Export one task or job at a time.")
    if others := [shape for shape in _OTHER_SHAPES if root.find(f"*/{shape}") is not None]:
        if root.find("*/box") is None:
            raise source.error(
                f"it holds no boxes, only shapes of the kind {', '.join(others)}. Draw rectangles."
            )
        source.warn(f"left out the shapes that are not boxes: {', '.join(others)}.")


def _numbers(source: BoxSource, owner: Element, box: Element) -> list[float]:
    """Frame, id, corners, outside and rotation, for a box in a <track> or in an <image>."""
    if owner.tag == "track":
        frame, track = _number(source, box, "frame"), _number(source, owner, "id")
    else:
        attribute = box.findtext("attribute[@name='track_id']") or UNTRACKED
        frame, track = _number(source, owner, "id"), _number(source, box, "track_id", attribute)
    state = (_number(source, box, name, 0) for name in ("outside", "rotation"))
    return [frame, track, *(_number(source, box, name) for name in _CORNERS), *state]


def _step(root: Element) -> int:
    stepped = re.search(r"step=([1-9]\d{0,8})", root.findtext("meta//frame_filter", ""))
    return int(stepped[1]) if stepped else 1


def _size(source: BoxSource, root: Element) -> Size | None:
    sizes = {tuple(_number(source, image, side, 0) for side in _SIDES) for image in root.findall("image")}
    sizes = sizes or {tuple(_stated(source, root, f"original_size/{side}") or 0 for side in _SIDES)}
    if len(sizes) > 1:
        raise source.error("its images differ in size, so they are not one video. Export one video's frames.")
    return source.stated_size(*map(int, sizes.pop()))


def _stated(source: BoxSource, root: Element, name: str) -> float | None:
    element = root.find(f"meta//{name}")
    return None if element is None or not element.text else _number(source, element, name, element.text)


def _number(source: BoxSource, element: Element, name: str, default: str | int = "") -> float:
    text = element.get(name, default)
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise source.error(f"{name} is {str(text)[:40]!r}, not a finite number. Mend it.", _place(element))


def _place(element: Element) -> str:
    return f"line {element.get('line')}"


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)
