"""Each export, read back as its method reads it, gives the positions that were asked for."""

import csv
import io
import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import PIL.Image
import pytest
import yaml

from counterplay import Play, Tracks, track_clip, write_conditioning
from counterplay.core.errors import PlayError
from counterplay.io.video import write_video

WORDS = '=SUM(1,2) "Jokić"\n- a: #23'
PROMPT = f"a realistic sports game video. {WORDS}"
#: Boxes at the play's start and end, between which they slide evenly. 3 leaves half way, and 4 comes then.
ENDS = {
    1: ([0.1, 0.1, 0.25, 0.3], [0.6, 0.15, 0.8, 0.4]),
    2: ([0.7, 0.5, 0.85, 0.7], [0.2, 0.5, 0.3, 0.65]),
    3: ([0.1, 0.78, 0.2, 0.95], [0.3, 0.78, 0.4, 0.95]),
    4: ([0.5, 0.78, 0.6, 0.95], [0.8, 0.78, 0.9, 0.95]),
}
#: A scene's size, rate and length, and where its picture lies at each width that a method has.
SHAPES = {
    "wide": ((192, 108), 30, 13, {720: (0, 0, 720, 480), 832: (0, 0, 832, 480)}),
    "portrait": ((99, 160), 5, 7, {720: (211, 0, 508, 480), 832: (267, 0, 564, 480)}),
}


def box_of(player, share, window):
    start, end = np.array(ENDS[player])
    origin, corner = np.reshape(window, (2, 2))
    return (start + share * (end - start)) * np.tile(corner - origin, 2) + np.tile(origin, 2)


def middle(box):
    return (box[:2] + box[2:]) / 2


def decoded(path):
    with av.open(str(path)) as container:
        yield from (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))


def described(path):
    with av.open(str(path)) as container:
        video = container.streams.video[0]
        return video.width, video.height, video.frames, video.average_rate


def rectangles(ink):
    """The middle line of each outline, top to bottom and left to right."""
    contours, links = cv2.findContours(ink.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    spans = [np.hstack([contour.min(axis=(0, 1)), contour.max(axis=(0, 1))]) for contour in contours]
    found = [(spans[inner] + spans[outer]) / 2 for inner, outer in enumerate(links[0, :, 3]) if outer >= 0]
    return np.array(sorted(found, key=lambda box: (box[1] // 120, box[0])))


@pytest.fixture(scope="module", params=SHAPES)
def case(request, tmp_path_factory):
    """A scene in which red blocks stand still, the play that moves them, and the windows."""
    size, fps, count, windows = SHAPES[request.param]
    folder, frames = tmp_path_factory.mktemp(request.param), np.arange(count)
    shown = {1: frames, 2: frames, 3: frames[: count // 2 + 1], 4: frames[count // 2 :]}
    play = Tracks.concatenate(
        Tracks(own, player, np.linspace(*ENDS[player], count)[own]) for player, own in shown.items()
    )
    still = play.replace(box=[ENDS[player][0] for player in play.id])
    video = np.full((count, size[1], size[0], 3), (60, 140, 60), np.uint8)
    for frame, (left, top, right, bottom) in zip(
        still.frame, still.pixels(size).round().astype(int), strict=True
    ):
        video[frame, top:bottom, left:right] = (220, 30, 30)
    write_video(folder / "clip.mp4", video, Fraction(fps))
    return track_clip(folder / "clip.mp4", folder / "scene", boxes=still), play, windows


def assert_points(points, visible, window):
    """Both are (81 frames, players, ...)."""
    assert visible[:, :2].all()
    assert visible[:41, 2].all()
    assert not visible[48:, 2].any()
    asked = np.array([[middle(box_of(player, k / 80, window)) for player in (1, 2, 3)] for k in range(81)])
    assert np.abs(points - asked)[:41].max() < 1e-3
    assert np.abs(points - asked)[:, :2].max() < 1e-3


@pytest.mark.slow
def test_ati(case, tmp_path):
    import torch

    scene, play, _ = case
    done = write_conditioning(scene, play, output=tmp_path, method="ati")
    [job] = yaml.safe_load((tmp_path / "job.yaml").read_text())
    archive = np.load(io.BytesIO(torch.load(job["track"])))
    array = archive["array"]
    assert (archive.files, array.dtype, array.shape) == (["array"], np.float32, (3, 121, 1, 3))
    assert set(array[..., 2].flat) == {0, 8}
    read = array[:, [int(1.5 * frame) for frame in range(81)], 0].swapaxes(0, 1) / 8
    with PIL.Image.open(job["image"]) as image:
        assert_points(read[..., :2], read[..., 2] == 1, (0, 0, *image.size))
    assert done.notices[-1].endswith("player 4.")

    write_conditioning(scene, Play().instruct(WORDS), output=tmp_path, method="ati")
    assert yaml.safe_load((tmp_path / "job.yaml").read_text()) == [job | {"text": PROMPT}]


def test_wan_move(case, tmp_path):
    scene, play, windows = case
    write_conditioning(scene, play, output=tmp_path, method="wan-move")
    points, visible = (np.load(tmp_path / f"play_{name}.npy") for name in ("tracks", "visibility"))
    assert (points.dtype, points.shape) == (np.float32, (1, 81, 3, 2))
    assert (visible.dtype, visible.shape) == (bool, (1, 81, 3))
    assert_points(points[0], visible[0], windows[832])
    image = cv2.imread(str(tmp_path / "first_frame.png"))
    assert image.shape == (480, 832, 3)
    assert all(image[int(y), int(x), 2] > 200 for x, y in points[0, 0])
    record = json.loads((tmp_path / "conditioning.json").read_text())
    assert (record["players"], tuple(record["window"])) == ([1, 2, 3], windows[832])
    assert f"{80 * scene.fps / (scene.frame_count - 1):.4g} fps for real speed" in record["notices"][0]


def test_with_goals_only_their_players_are_points_in_their_order(scene, tmp_path):
    play = Play().goal(7, box=(200, 120, 216, 170)).goal(3, box=(100, 130, 120, 180))
    write_conditioning(scene, play, output=tmp_path, method="wan-move")
    assert np.load(tmp_path / "play_tracks.npy")[0, -1] == pytest.approx(np.array([[416, 290], [220, 310]]))


@pytest.mark.slow
def test_vace(case, tmp_path):
    scene, play, windows = case
    write_conditioning(scene, play, output=tmp_path, method="vace")
    assert described(tmp_path / "src_video.mp4") == described(tmp_path / "src_mask.mp4") == (832, 480, 81, 16)
    masks = [(mask.min(), mask.max()) for mask in decoded(tmp_path / "src_mask.mp4")]
    assert masks == [(0, 0)] + [(255, 255)] * 80
    pictures = decoded(tmp_path / "src_video.mp4")
    assert (
        np.abs(next(pictures) - cv2.imread(str(tmp_path / "first_frame.png"))[..., ::-1].astype(int)).mean()
        < 3
    )
    for frame, picture in enumerate(pictures, start=1):
        if abs(frame - 40) > 8:
            asked = [box_of(player, frame / 80, windows[832]) for player in (1, 2, 3 if frame < 40 else 4)]
            assert np.abs(rectangles(picture[..., 1] < 128) - asked).max() <= 0.51


@pytest.mark.slow
def test_magicmotion(case, tmp_path):
    scene, play, windows = case
    write_conditioning(scene, play, output=tmp_path, method="magicmotion")
    assert described(tmp_path / "trajectory.mp4") == (720, 480, 49, 8)
    pictures, colours = decoded(tmp_path / "trajectory.mp4"), []
    masks = next(pictures)
    for player in (1, 2, 3):
        left, top, right, bottom = box_of(player, 0, windows[720]).astype(int)
        assert (masks[top:bottom, left:right].max(axis=2) > 100).mean() > 0.7
        colours.append(masks[(top + bottom) // 2, (left + right) // 2].astype(int))
    assert np.abs(np.diff(colours + colours[:1], axis=0)).max(axis=1).min() > 100
    for frame, picture in enumerate(pictures, start=1):
        if abs(frame - 24) > 4:
            asked = [box_of(player, frame / 48, windows[720]) for player in (1, 2, 3)[: 2 + (frame < 24)]]
            found = rectangles(picture.max(axis=2) > 75)
            assert np.abs(found - asked).max() <= 1.1
            for (left, top, right, _), colour in zip(found.astype(int), colours, strict=False):
                assert np.abs(picture[top, (left + right) // 2] - colour).max() < 40


@pytest.mark.slow
def test_goals_are_magicmotions_sparse_boxes(scene, match, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    play = Play().goal(7, box=(208, 120, 234, 170)).instruct(WORDS)
    write_conditioning(scene, play, output="=out", method="magicmotion")
    with Path("=out/job.csv").open(encoding="utf-8", newline="") as file:
        [job] = csv.DictReader(file)
    assert job == {
        "validation_prompt": PROMPT,
        "validation_images": str(tmp_path / "=out/first_frame.png"),
        "validation_trajectory_maps": str(tmp_path / "=out/trajectory.mp4"),
        "output_path": str(tmp_path / "=out/generated.mp4"),
        "controlnet_weights": "1.0",
        "seed": "0",
    }
    inks = [picture.max(axis=2) > 100 for picture in decoded(job["validation_trajectory_maps"])]
    assert [frame for frame, ink in enumerate(inks) if ink.any()] == [0, 1, 48]
    assert np.abs(rectangles(inks[48]) - [[360, 240, 405, 340]]).max() <= 1
    true = cv2.resize((match.mattes(0) == 7).astype(np.uint8), (720, 480)) > 0
    assert (true & inks[0]).sum() / (true | inks[0]).sum() > 0.6


def test_a_point_that_starts_outside_the_picture_is_left_out(case, tmp_path):
    scene, play, _ = case
    shifted = play.replace(box=play.box - np.outer(play.id == 1, [0.2, 0, 0.2, 0]))
    done = write_conditioning(scene, shifted, output=tmp_path, method="wan-move")
    assert np.load(tmp_path / "play_visibility.npy")[0, 0].tolist() == [True, True]
    assert done.notices[-1].endswith("player 1, 4.")


def test_a_play_with_nobody_in_the_first_frame(case, tmp_path):
    scene, play, _ = case
    with pytest.raises(PlayError, match="nothing to follow"):
        write_conditioning(scene, play[play.id == 4], output=tmp_path / "out", method="wan-move")
    assert not (tmp_path / "out").exists()
