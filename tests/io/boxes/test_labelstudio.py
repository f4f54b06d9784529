import json

import numpy as np
import pytest

from counterplay.core.errors import BoxFileError
from counterplay.io.boxes import read_boxes


def key(frame, x=10, **more):
    return {"frame": frame, "x": x, "y": 20, "width": 5, "height": 40, "enabled": True} | more


def value(*keys):
    return {"framesCount": 6, "labels": ["Ball"], "sequence": list(keys)}


def result(*keys):
    return [{"id": "aB3", "type": "videorectangle", "value": value(*keys)}, {"type": "choices", "value": {}}]


def lefts(tracks):
    return dict(zip(tracks.frame.tolist(), (100 * tracks.box[:, 0]).round(6).tolist(), strict=True))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ([key(1), key(3, 30, enabled=False)], {0: 10, 1: 20, 2: 30}),
        ([key(1, enabled=False), key(4, 30, enabled=False)], {0: 10, 3: 30}),
        ([key(4)], {3: 10, 4: 10, 5: 10}),
    ],
    ids=["slides", "switched off", "stays to the end"],
)
def test_a_track_has_the_boxes_that_label_studio_shows(saved, keys, expected):
    assert lefts(read_boxes(saved(json.dumps([{"annotations": [{"result": result(*keys)}]}])))) == expected


RIGHT, WRONG = {"result": result(key(6))}, {"result": result(key(6, 90))}
SHAPES = {
    "task": {"data": {}, "annotations": [RIGHT], "predictions": [WRONG]},
    "predictions only": [{"annotations": [], "predictions": [RIGHT]}],
    "a model's answer": [RIGHT],
    "results": RIGHT["result"],
    "type in capitals": [{"type": "VideoRectangle", "value": value(key(6))}],
    "JSON-MIN": [{"video": "a.mp4", "box": [value(key(6))]}],
    "beside an unlabelled task": [{"annotations": []}, {"annotations": [RIGHT]}],
    "cancelled": [{"annotations": [RIGHT, WRONG | {"was_cancelled": True}]}],
    "ground truth": [{"annotations": [RIGHT | {"ground_truth": True}, WRONG]}],
    "latest": [{"annotations": [RIGHT | {"updated_at": "2026-02"}, WRONG | {"updated_at": "2026-01"}]}],
}


@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_each_shape_of_export(saved, content):
    tracks = read_boxes(saved(json.dumps(content)))
    assert (tracks.frame.tolist(), tracks.id.tolist(), tracks.role.tolist()) == ([5], [1], [2])
    np.testing.assert_allclose(tracks.box, [[0.1, 0.2, 0.15, 0.6]])


def test_a_box_turns_about_its_top_left_corner(saved):
    tracks = read_boxes(saved(json.dumps(result(key(6, 50, rotation=90)))), size=(200, 100))
    np.testing.assert_allclose(tracks.pixels((200, 100)), [[60, 20, 100, 30]])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (result(key(1), key(2, float("nan"))), "region 1, key frame 2: x: .*finite"),
        (result(key(0)), "key frame 1: frame: .*1"),
        (result(key(1, width=-3)), "key frame 1: the box is inverted"),
        (result(key(2), key(2)), "key frame 2: id 1 is already in frame 2"),
        (result(key(1, rotation=5)), "rotated.*`size="),
        (result(7), "key frame 1: sequence"),
        ([{"annotations": [RIGHT]}] * 2, "2 tasks"),
        ({"images": [], "annotations": [{"bbox": [1, 2, 3, 4]}]}, "no videorectangle tracks"),
        ([{"annotations": [{"result": [{"type": "rectanglelabels", "value": {}}]}]}], "no videorectangle"),
        ('[\n{"annotations": [', "line 2: the JSON is broken"),
    ],
)
def test_what_is_wrong_is_named(saved, content, words):
    with pytest.raises(BoxFileError, match=rf"boxes\.txt.*{words}"):
        read_boxes(saved(content if isinstance(content, str) else json.dumps(content)))


def test_real_predictions(data):
    path = data / "exports" / "labelstudio_predictions.json"
    tracks, regions = read_boxes(path), json.loads(path.read_text())[0]["result"]
    assert len(tracks.ids) == len(regions) == 7
    for track, region in zip(map(tracks.of, tracks.ids), regions, strict=True):
        keys = region["value"]["sequence"]
        expected = [[k["frame"] - 1, k["x"] / 100, (k["y"] + k["height"]) / 100, k["score"]] for k in keys]
        np.testing.assert_allclose(np.c_[track.frame, track.box[:, [0, 3]], track.confidence], expected)
