"""Label Studio's `videorectangle` JSON: key frames from 1; left, top, width, height in per cent."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from counterplay.core.arrays import Array
from counterplay.core.tracks import Tracks, roles_of
from counterplay.io.boxes.base import LONGEST_LABEL, BoxFile, BoxRows, BoxSource, corners
from counterplay.io.boxes.key_frames import each_track, filled, label_of, run_ends, upright
from counterplay.io.inputs import parse_json
from counterplay.io.video.timing import STANDARD_RATES, exact_rate


class _Key(BaseModel):
    frame: int = Field(ge=1, lt=2**53)
    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat
    rotation: FiniteFloat = 0
    #: Whether the box goes on after this frame. In this frame it shows either way.
    enabled: bool = True
    score: FiniteFloat | None = None
    #: The frame's number divided by the project's rate, which need not be the video's.
    time: FiniteFloat | None = None


class _Region(BaseModel):
    id: str | int | None = None
    sequence: list[_Key]
    labels: list[str] = []
    frame_count: int | None = Field(None, alias="framesCount", gt=-(2**53), lt=2**53)
    duration: FiniteFloat | None = None
    score: FiniteFloat | None = None


def read(source: BoxSource, text: str) -> BoxFile:
    regions = [_validated(source, number, region) for number, region in enumerate(_regions(source, text), 1)]
    places, table, labels = [], [], []
    for number, (track, region) in enumerate(zip(_ids(regions), regions, strict=True), start=1):
        label = " ".join(region.labels)[:LONGEST_LABEL]
        for index, key in enumerate(region.sequence, start=1):
            score = next(score for score in (key.score, region.score, 1.0) if score is not None)
            box = key.x, key.y, key.width, key.height
            table.append([key.frame, track, *box, key.rotation, key.enabled, score])
            places.append(f"region {number}, key frame {index}")
            labels.append(label)
    frame, ids, *sides, rotation, enabled, scores = np.reshape(table, (-1, 9)).T
    keys = BoxRows(source, places.__getitem__, frame, ids, corners(np.transpose(sides)) / 100)
    keys.check("its width or height is negative. Draw it again.")
    count = max((region.frame_count or 0 for region in regions), default=0)
    tracks = filled(
        replace(keys, frame=frame - 1, box=_upright(keys, rotation)),
        {"confidence": scores, "role": roles_of(labels, source.path)},
        shown=np.ones(len(frame), dtype=bool),
        goes_on=enabled == 1,
        end=count - 1,
    )
    fps, frame_count = _rate(regions), max(count, 0) or None
    return BoxFile(source.path, "labelstudio", tracks, size=source.size, fps=fps, frame_count=frame_count)


def render(boxes: BoxFile) -> str:
    rows = boxes.fractions()
    result = [_result(track, boxes) for track in each_track(rows)]
    task = {"data": {"video": f"{boxes.path.stem}.mp4"}, "predictions": [{"result": result}]}
    return json.dumps([task], indent=1) + "\n"


def _result(track: Tracks, boxes: BoxFile) -> dict[str, Any]:
    def seconds(frames: int | None) -> float | None:
        return float(frames / boxes.fps) if frames and boxes.fps else None

    sides = np.round(100 * np.hstack([track.box[:, :2], track.box[:, 2:] - track.box[:, :2]]), 6)
    columns = (column.tolist() for column in (track.frame, sides, run_ends(track), track.confidence))
    sequence = []
    for frame, (x, y, width, height), ends, score in zip(*columns, strict=True):
        box = {"x": x, "y": y, "width": width, "height": height}
        key = _Key(frame=frame + 1, **box, enabled=not ends, score=score, time=seconds(frame + 1))
        sequence.append(key.model_dump(exclude_none=True))
    length = {"framesCount": boxes.frame_count, "duration": seconds(boxes.frame_count)}
    stated = {name: value for name, value in length.items() if value}
    return {
        "id": f"track-{track.id[0]}",
        "type": "videorectangle",
        "from_name": "box",
        "to_name": "video",
        "value": {"labels": [label_of(track)], "sequence": sequence} | stated,
    }


def _regions(source: BoxSource, text: str) -> list[dict[str, Any]]:
    """The tracks of the one video in an export (JSON or JSON-MIN), a task, or a model's predictions."""
    try:
        content = parse_json(text)
    except json.JSONDecodeError as error:
        raise source.error(
            f"the JSON is broken or cut short ({error.msg}). Export it again.", f"line {error.lineno}"
        ) from None
    except ValueError as error:
        raise source.error(
            f"this JSON is not Label Studio's: {str(error).partition(';')[0]}. Export the project as JSON."
        ) from None
    tasks = _objects(content)
    videos = [found for task in tasks if (found := _tracks_in(source, task))]
    if tasks and all("value" in task for task in tasks):  # a bare list of results
        return [region for video in videos for region in video]
    if len(videos) > 1:
        raise source.error(f"it holds {len(videos)} tasks or predictions. Export one video at a time.")
    if not videos and content != [] and not _is_unlabelled(tasks):
        raise source.error("it holds no videorectangle tracks. Give Label Studio's JSON export of a video.")
    return videos[0] if videos else []


def _tracks_in(source: BoxSource, node: dict[str, Any]) -> list[dict[str, Any]]:
    if "sequence" in node:
        return [node]
    if "value" in node:
        values = _objects(node["value"])
        return [node | each for each in values if "sequence" in each or node.get("type") == "videorectangle"]
    if "annotations" not in node and "predictions" not in node:
        # A result list, or JSON-MIN, which files the tracks under the name of the labelling control.
        children = [child for value in node.values() for child in _objects(value)]
        children = [child for child in children if {"value", "sequence"} & child.keys()]
        return [found for child in children for found in _tracks_in(source, child)]
    versions = [each for each in _objects(node.get("annotations")) if not each.get("was_cancelled")]
    versions = versions or _objects(node.get("predictions"))
    if not versions:
        return []
    chosen = max(
        reversed(versions), key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at")))
    )
    if len(versions) > 1:
        which = "the one marked as ground truth" if chosen.get("ground_truth") else "the latest"
        source.warn(f"the video was labelled {len(versions)} times; taking {which}.")
    return _tracks_in(source, {"result": chosen.get("result")})


def _is_unlabelled(tasks: list[dict[str, Any]]) -> bool:
    """Whether these are tasks or predictions with no regions of any kind, rather than some other JSON."""
    lists = (task.get(name) for task in tasks for name in ("annotations", "predictions"))
    versions = [each for listed in lists for each in _objects(listed)]
    return bool(tasks) and all(each.get("result") == [] for each in versions or tasks)


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _validated(source: BoxSource, number: int, region: dict[str, Any]) -> _Region:
    try:
        return _Region.model_validate(region)
    except ValidationError as error:
        first = error.errors()[0]
        name, *inner = first["loc"]
        place = f"region {number}"
        if name == "sequence" and inner:
            place, name = f"{place}, key frame {int(inner[0]) + 1}", inner[1] if inner[1:] else name
        raise source.error(f"{name}: {first['msg'].lower()}. Mend or delete it.", place) from None


def _rate(regions: list[_Region]) -> Fraction | None:
    """The rate at which the frames count: by the keys' times, or else by the video's length."""
    keys = [key for region in regions for key in region.sequence]
    timed = sorted({(key.frame, key.time) for key in keys if key.time is not None})
    lengths = [(each.frame_count, each.duration) for each in regions if each.frame_count and each.duration]
    if timed and np.greater(timed[-1], timed[0]).all():  # By a difference, as some models time frame 1 at 0.
        frames, seconds, doubt = timed[-1][0] - timed[0][0], timed[-1][1] - timed[0][1], 0.0
    elif lengths:
        frames, seconds, doubt = *max(lengths), 1.0  # The count is rounded.
    elif timed:
        frames, seconds, doubt = *timed[0], 0.0
    else:
        return None
    if seconds <= 0 or not 0.001 < (rate := frames / seconds) < 10_000:
        return None
    # Times are often rounded to milliseconds.
    tolerance = doubt / frames + 0.001 / seconds
    fitting = (usual for usual in STANDARD_RATES if abs(usual / rate - 1) <= tolerance)
    return min(fitting, key=lambda usual: abs(usual - rate), default=exact_rate(rate))


def _ids(regions: list[_Region]) -> list[int]:
    """Label Studio's own ids are random text, so tracks are numbered from 1 unless `render` named them."""
    matches = (re.fullmatch(r"track-(\d{1,15})", str(region.id)) for region in regions)
    named = [int(match[1]) for match in matches if match]
    return named if len(set(named)) == len(regions) else list(range(1, len(regions) + 1))


def _upright(keys: BoxRows, rotation: Array) -> Array:
    if not rotation.any():
        return keys.box
    size = keys.source.size or keys.source.video_size
    if size is None:
        keys.refuse(
            rotation != 0, lambda _: "the box is rotated, which needs the video's size. Give `size=(W, H)`."
        )
    keys.source.warn("some boxes are rotated. Each is read as the upright box around it.")
    scale = np.tile(size or (1, 1), 2)
    pixels = keys.box * scale
    return upright(pixels, rotation, pixels[:, :2]) / scale
