"""A user's boxes follow their video through every change of rate, shape and rotation."""

import json
import shutil
from fractions import Fraction

import cv2
import numpy as np
import PIL.Image
import pytest

from counterplay import convert_boxes, track_clip
from counterplay.core.errors import BoxFileError, CounterplayError
from counterplay.core.tracks import Role, Tracks
from counterplay.drawn import DrawnMatch
from counterplay.io.boxes import write_boxes
from counterplay.io.video import write_video
from counterplay.trackers.ball.storage import ball_of
from counterplay.trackers.input_shot import ball_points, read_shot
from tests.io.video.test_reading import encode

pytestmark = pytest.mark.slow

SIZE = (352, 200)
#: Display matrices, and how Pillow gets the stored picture from the upright one.
TURNS = {
    "90": ((0, 1, -1, 0), PIL.Image.Transpose.ROTATE_90),
    "180": ((-1, 0, 0, -1), PIL.Image.Transpose.ROTATE_180),
    "270": ((0, -1, 1, 0), PIL.Image.Transpose.ROTATE_270),
    "mirror": ((-1, 0, 0, 1), PIL.Image.Transpose.FLIP_LEFT_RIGHT),
    "transverse": ((0, -1, -1, 0), PIL.Image.Transpose.TRANSVERSE),
}


def footage(video, boxes, **options):
    unset = dict.fromkeys(["duration", "fps", "preset", "box_format", "size", "first_frame"])
    return read_shot(video, boxes=boxes, **(unset | {"start": 0.0} | options))


def grass(count, size=SIZE):
    """Pictures that tell nothing of where the boxes belong."""
    return np.full((count, size[1], size[0], 3), (60, 140, 60), np.uint8)


def runner(count, first=0):
    """In the file's frame n, the left edge is at n hundredths of the width."""
    frames = np.arange(first, first + count)
    return Tracks(frames, 1, frames[:, None] / 100 * [1, 0, 1, 0] + [0, 0.6, 0.04, 0.75])


def shown(found):
    """The runner's frame in the file, for each frame of the scene that has the runner."""
    return (100 * found.tracks.box[:, 0]).round(2).tolist()


def saved(folder, tracks, format="svi", size=SIZE):
    write_boxes(path := folder / f"own.{format}", tracks, format=format, size=size)
    return path


def label_studio(folder, rate=24, seconds=2.0, states=("framesCount", "duration", "time")):
    """One box that slides from x = 0.1 to 0.8 in the whole video."""
    count = round(rate * seconds)
    keys = [
        {"frame": frame, "x": x, "y": 40, "width": 4, "height": 15}
        | ({"time": round(frame / rate, 4)} if "time" in states else {})
        for frame, x in ((1, 10), (count, 80))
    ]
    length = {
        name: value for name, value in (("framesCount", count), ("duration", seconds)) if name in states
    }
    result = {"type": "videorectangle", "value": {"labels": ["player"], "sequence": keys} | length}
    (path := folder / "export.json").write_text(json.dumps([{"annotations": [{"result": [result]}]}]))
    return path


def sequence(folder, tracks, **stated):
    (folder / "seqinfo.ini").write_text("[Sequence]\n" + "".join(f"{k}={v}\n" for k, v in stated.items()))
    return saved(folder, tracks, "mot", (stated.get("imWidth", SIZE[0]), stated.get("imHeight", SIZE[1])))


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    """Two seconds at 30 fps."""
    return encode(tmp_path_factory.mktemp("empty") / "clip30.mp4", grass(60), 30)


@pytest.fixture(scope="module")
def pictures(match):
    return list(match.frames())


def assert_same_boxes(found, expected, atol=1e-4):
    assert (found.frame.tolist(), found.id.tolist()) == (expected.frame.tolist(), expected.id.tolist())
    np.testing.assert_allclose(found.box, expected.box, atol=atol)


def in_view(tracks):
    return tracks[((tracks.box[:, 2:] > 0) & (tracks.box[:, :2] < 1)).all(axis=1)].sorted()


# Rates and parts

SELECTIONS = [
    ({"fps": 15}, range(0, 60, 2)),
    ({"fps": 60}, np.repeat(range(60), 2)),
    ({"start": 0.5}, range(15, 60)),
    ({"start": 0.5, "duration": 0.4}, range(15, 27)),
    ({"start": 1, "duration": 0.5, "fps": 10}, range(30, 45, 3)),
]


@pytest.mark.parametrize("format", ["svi", "mot", "cvat", "labelstudio", "supervision"])
@pytest.mark.parametrize(("options", "frames"), SELECTIONS[::2])
def test_boxes_of_the_whole_video_in_any_format(tmp_path, empty, format, options, frames):
    assert shown(footage(empty, saved(tmp_path, runner(60), format), **options)) == list(frames)


@pytest.mark.parametrize(("options", "frames"), SELECTIONS)
def test_boxes_of_the_whole_video_and_of_the_clip_as_read(empty, options, frames):
    assert shown(footage(empty, runner(60), **options)) == list(frames)
    own = runner(len(frames)).replace(box=runner(len(frames)).box * [0.5, 1, 0.5, 1])
    assert_same_boxes(footage(empty, own, **options).tracks, own)


def test_boxes_of_the_chosen_part_alone_with_the_videos_frame_numbers(empty):
    assert shown(footage(empty, runner(12, first=15), start=0.5, duration=0.4)) == list(range(15, 27))


def test_what_nothing_tells_is_refused_and_each_cure_works(empty):
    options = {"start": 0.5, "duration": 0.4}
    with pytest.raises(BoxFileError, match=r"If on the clip.*boxes_on='clip'`\. If on the whole.*on='video'"):
        footage(empty, runner(20), **options)
    assert shown(footage(empty, runner(20), boxes_on="clip", **options)) == list(range(12))
    assert shown(footage(empty, runner(20), boxes_on="video", **options)) == list(range(15, 20))


def test_a_reading_that_only_emptiness_speaks_for_is_told(empty, caplog):
    assert shown(footage(empty, runner(5), start=1)) == list(range(5))
    assert "taken to be made on the clip as it is read" in caplog.text


@pytest.mark.parametrize("on_video", [True, False])
def test_the_pictures_tell_what_the_file_does_not(match, clip, on_video):
    true = match.tracks.players
    from_start = true[(true.frame >= 12) & (true.frame < 36)]
    from_start = from_start.replace(frame=from_start.frame - 12)
    found = footage(clip, true[true.frame < 36] if on_video else from_start, start=0.8, duration=1)
    assert_same_boxes(found.tracks, in_view(from_start[from_start.frame < 15]))


@pytest.mark.parametrize(
    "states", [("framesCount", "duration", "time"), ("framesCount", "duration"), ("time",)]
)
def test_label_studios_frames_count_at_its_own_rate(tmp_path, empty, states):
    tracks = footage(empty, label_studio(tmp_path, states=states)).tracks
    assert tracks.frame.tolist() == list(range(60))
    np.testing.assert_allclose(tracks.box[:, 0], np.interp(np.arange(60) / 30, [0, 47 / 24], [0.1, 0.8]))


@pytest.mark.parametrize(("rate", "start", "fps"), [(24, 0.4, None), (60, 0, 10), (25, 1, 15)])
def test_label_studio_with_a_part_at_another_rate(tmp_path, empty, rate, start, fps):
    found = footage(empty, label_studio(tmp_path, rate), start=start, fps=fps)
    times = start + np.arange(len(found.clip)) / float(found.clip.fps)
    np.testing.assert_allclose(
        found.tracks.box[:, 0], np.interp(times, [0, 2 - 1 / rate], [0.1, 0.8]), atol=1e-3
    )


def test_label_studio_on_the_part_alone(tmp_path, empty):
    found = footage(empty, label_studio(tmp_path, seconds=1), start=0.5, duration=1)
    assert (len(found.tracks), shown(found)[0], shown(found)[-1]) == (30, 10, 80)


def test_a_length_that_implies_another_rate_is_refused(tmp_path, empty):
    export = label_studio(tmp_path, states=["framesCount"])
    with pytest.raises(BoxFileError, match=r"copy of the video at 24 fps.*fps=24, boxes_on='clip'"):
        footage(empty, export)
    assert len(footage(empty, export, fps=24, boxes_on="clip").tracks) == 48


def test_the_pictures_show_that_boxes_are_of_a_copy_at_another_rate(match, clip):
    true = match.tracks.players
    slower = DrawnMatch(size=match.size, fps=10, frames=30).tracks.players
    found, expected = footage(clip, slower).tracks, in_view(true)
    assert_same_boxes(found[found.frame % 3 == 0], expected[expected.frame % 3 == 0])


def test_conversion_between_label_studios_files_keeps_the_rate(tmp_path, empty):
    convert_boxes(label_studio(tmp_path), tmp_path / "again.json")
    assert_same_boxes(*(footage(empty, tmp_path / name).tracks for name in ("again.json", "export.json")))


@pytest.mark.parametrize(
    ("count", "rate", "expected"),
    [(20, 10, np.minimum(np.arange(60) / 3, 19).round(2)), (60, 25, range(60)), (10, 30, range(10))],
    ids=["fewer frames a second", "its pictures joined at another rate", "its beginning"],
)
def test_the_rate_and_length_in_seqinfo(tmp_path, empty, count, rate, expected):
    path = sequence(tmp_path, runner(count), frameRate=rate, seqLength=count)
    assert shown(footage(empty, path)) == list(expected)


def test_a_file_of_the_whole_video_with_nobody_in_the_part(tmp_path, empty):
    with pytest.raises(BoxFileError, match=r"no box of a player inside the picture from 1\.00 to 2\.00 s"):
        footage(empty, sequence(tmp_path, runner(10), frameRate=30, seqLength=60), start=1)


def test_frames_that_cvats_step_left_out_are_filled(tmp_path, empty):
    boxes = "".join(
        f'<box frame="{n}" xtl="{n * 3.52}" ytl="9" xbr="300" ybr="40"/>' for n in range(1, 60, 2)
    )
    meta = "<meta><task><frame_filter>step=2</frame_filter><stop_frame>59</stop_frame></task></meta>"
    (tmp_path / "a.xml").write_text(f'<annotations>{meta}<track id="1">{boxes}</track></annotations>')
    assert shown(footage(empty, tmp_path / "a.xml", fps=15)) == list(range(2, 60, 2))


def test_a_variable_rate(tmp_path):
    steps = np.array([*range(20), *range(26, 46)])
    video = encode(tmp_path / "phone.mp4", grass(40), 30, times=steps / 30)
    held = [*range(20), *[19] * 6, *range(20, 40)]
    assert shown(footage(video, runner(40))) == held  # A tracker counts the file's frames.
    assert shown(footage(video, runner(46))) == list(range(46))  # FFmpeg's export repeats some, as we do.
    by_time = footage(video, label_studio(tmp_path, 30, 46 / 30)).tracks
    np.testing.assert_allclose(by_time.box[:, 0], np.linspace(0.1, 0.8, 46))


def test_joined_recordings(tmp_path):
    (tmp_path / "joined.ts").write_bytes(2 * encode(tmp_path / "a.ts", grass(30), 30).read_bytes())
    assert shown(footage(tmp_path / "joined.ts", runner(60), start=1.5)) == list(range(45, 60))


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_chosen_each_box_is_on_what_it_was_drawn_on(tmp_path, seed):
    random = np.random.default_rng(seed)
    rate, size = int(random.choice([24, 25, 30, 50])), [(240, 96), (96, 160), (129, 97)][seed % 3]
    lefts, frames = 30 + np.arange(rate) * 20 // rate, grass(rate, size)
    for frame, left in zip(frames, lefts, strict=True):
        frame[size[1] // 2 - 8 : size[1] // 2 + 8, left + size[0] // 5 :][:, :6] = 255
    write_video(tmp_path / "a.mp4", frames, Fraction(rate))
    corners = (lefts[:, None] + size[0] // 5) * [1, 0, 1, 0] + [0, size[1] // 2 - 8, 6, size[1] // 2 + 8]
    path = saved(
        tmp_path, Tracks.from_pixels(range(rate), 1, corners, size), ["mot", "cvat", "svi"][seed // 3], size
    )
    options = {"preset": "svi"} if seed % 2 else {"fps": int(random.choice([10, 20, 60]))}
    found = footage(tmp_path / "a.mp4", path, start=random.uniform(0.2, 0.5), duration=0.3, **options)
    assert len(found.tracks) == len(found.clip)
    for picture, box in zip(found.clip.frames, found.tracks.pixels(found.clip.size), strict=True):
        left, top, width, height = cv2.boundingRect((picture[..., 0] > 160).astype(np.uint8))
        np.testing.assert_allclose(box, [left, top, left + width, top + height], atol=1.5)


# Shapes


@pytest.mark.parametrize(
    ("stored", "left", "expected"), [((264, 200), 250, 333.33), ((1440, 1080), 1200, 1600)]
)
def test_pixels_of_an_anamorphic_video_are_its_stored_ones(tmp_path, stored, left, expected):
    video = encode(tmp_path / "ana.mp4", grass(2, stored), tags={"sample_aspect_ratio": Fraction(4, 3)})
    (path := tmp_path / "mot.txt").write_text(
        f"1,2,{left},150,10,30,1,-1,-1,-1\n2,2,{left},150,10,30,1,-1,-1,-1\n"
    )
    found = footage(video, path)
    assert found.tracks.pixels(found.clip.size)[0, :2] == pytest.approx([expected, 150], abs=0.01)
    assert footage(video, path, size=found.clip.size).tracks.pixels(found.clip.size)[0, 0] == pytest.approx(
        left
    )


def test_pixels_beyond_the_stored_width_are_those_shown(tmp_path):
    video = encode(tmp_path / "ana.mp4", grass(2, (264, 200)), tags={"sample_aspect_ratio": Fraction(4, 3)})
    own = Tracks([0, 1], 1, [[0.8, 0.5, 0.85, 0.7]] * 2)
    assert_same_boxes(footage(video, saved(tmp_path, own, "mot")).tracks, own)


@pytest.mark.parametrize("size", [(208, 120), (832, 480)])
def test_the_size_of_a_copy_is_taken_from_seqinfo(tmp_path, match, clip, size):
    path = sequence(tmp_path, match.tracks.players, imWidth=size[0], imHeight=size[1])
    assert_same_boxes(footage(clip, path).tracks, in_view(match.tracks.players))


def test_the_pictures_show_that_boxes_are_of_a_copy_of_a_common_size(tmp_path, match, clip):
    path = saved(tmp_path, match.tracks.players, "mot", (624, 360))
    assert_same_boxes(footage(clip, path).tracks, in_view(match.tracks.players))


def test_pixels_beyond_the_picture_are_refused(tmp_path, empty):
    with pytest.raises(BoxFileError, match=r"reach 444x300, in a picture taken to be 352x200.*`size="):
        footage(empty, saved(tmp_path, runner(60), "mot", (704, 400)))


def test_the_even_size_that_other_programs_see_in_our_odd_videos(tmp_path):
    write_video(tmp_path / "odd.mp4", grass(2, (129, 97)), Fraction(30))
    path = saved(
        tmp_path, Tracks.from_pixels([0, 1], 1, [[100, 60, 110, 90]] * 2, (130, 98)), "cvat", (130, 98)
    )
    np.testing.assert_allclose(
        footage(tmp_path / "odd.mp4", path).tracks.pixels((129, 97))[0], [100, 60, 110, 90]
    )


@pytest.mark.parametrize("format", ["svi", "cvat"])
def test_the_preset_crops_the_videos_boxes_but_not_its_own(tmp_path, format):
    video = encode(tmp_path / "square.mp4", grass(8, (104, 104)), 30)
    whole = Tracks(range(8), 1, [[0.25, 0.5, 0.5, 0.75]] * 8)
    found = footage(video, saved(tmp_path, whole, format, (104, 104)), preset="svi").tracks
    # Eight times as large, less 176 rows at the top.
    np.testing.assert_allclose(found.pixels((832, 480)), [[208, 240, 416, 448]] * 4)
    assert_same_boxes(footage(video, saved(tmp_path, found, format, (832, 480)), preset="svi").tracks, found)


def test_label_studio_with_the_preset(tmp_path, empty):
    tracks = footage(empty, label_studio(tmp_path), preset="svi").tracks
    # 352x200 covers 832x480 at a width of 845.
    assert (len(tracks), tracks.pixels((832, 480))[0, 0]) == (30, pytest.approx(84.5 - 6))


def test_a_scenes_own_boxes_are_of_its_picture(tmp_path, scene):
    folder = shutil.copytree(scene.folder, tmp_path / "scene")
    manifest = json.loads((folder / "scene.json").read_text()) | {"size": [832, 480], "frames": 3}
    (folder / "scene.json").write_text(json.dumps(manifest))
    write_boxes(folder / "boxes.txt", runner(3))
    video = encode(tmp_path / "wide.mp4", grass(3), 15)
    assert shown(footage(video, folder / "boxes.txt", preset="svi")) == [0, 1, 2]
    with pytest.raises(BoxFileError, match="boxes_on='clip'"):
        footage(video, shutil.copy(folder / "boxes.txt", tmp_path), preset="svi")


# Rotation


def as_stored(tracks, size, turn):
    """Each box as Pillow turns it."""
    boxes = []
    for left, top, right, bottom in tracks.pixels(size).round().astype(int):
        mask = PIL.Image.new("1", size)
        mask.paste(1, (left, top, right, bottom))
        boxes.append(mask.transpose(turn).getbbox())
    stored = mask.transpose(turn).size
    return Tracks.from_pixels(tracks.frame, tracks.id, boxes, stored), stored


@pytest.mark.parametrize(("matrix", "turn"), TURNS.values(), ids=TURNS)
def test_boxes_made_before_or_after_the_video_is_turned(tmp_path, match, pictures, matrix, turn):
    sideways = [np.asarray(PIL.Image.fromarray(picture).transpose(turn)) for picture in pictures[:3]]
    video = encode(tmp_path / "rot.mov", sideways, 15, matrix=matrix)
    true = match.tracks.players
    true = true[(true.frame < 3) & ((true.box > 0) & (true.box < 1)).all(axis=1)].sorted()
    for tracks, size in ((true, match.size), as_stored(true, match.size, turn)):
        for format in ("svi", "mot", "cvat"):
            assert_same_boxes(footage(video, saved(tmp_path, tracks, format, size)).tracks, true, atol=0.003)


def test_a_stated_size_shows_the_turn_where_the_pictures_do_not(tmp_path):
    video = encode(tmp_path / "rot.mov", grass(2), matrix=TURNS["90"][0])
    own = Tracks.from_pixels([0, 1], 1, [[60, 80, 70, 110]] * 2, SIZE)
    found = footage(video, saved(tmp_path, own, "cvat"))
    np.testing.assert_allclose(found.tracks.pixels(found.clip.size)[0], [90, 60, 120, 70])
    with pytest.raises(BoxFileError, match=r"264x200, which has not the shape of .*rot\.mov, 200x352"):
        footage(video, saved(tmp_path, own, "cvat", (264, 200)))


def test_a_turn_that_nothing_shows_is_taken_as_made_and_told(tmp_path, caplog):
    video = encode(tmp_path / "rot.mov", grass(2), matrix=TURNS["180"][0])
    assert shown(footage(video, runner(2))) == [0, 1]
    assert "give `boxes_on='stored'`" in caplog.text
    assert shown(footage(video, runner(2), boxes_on="stored")) == [96, 95]


def test_another_shape_is_stretched_only_on_the_users_word(tmp_path, empty):
    path = saved(tmp_path, runner(60), "cvat", (200, 352))
    with pytest.raises(BoxFileError, match=r"200x352, which has not the shape.*boxes_on='video'"):
        footage(empty, path)
    assert shown(footage(empty, path, boxes_on="video")) == list(range(60))
    assert shown(footage(empty, saved(tmp_path, runner(60), "mot", (640, 640)), size=(640, 640))) == list(
        range(60)
    )


@pytest.mark.parametrize(
    ("boxes", "made_on", "words"), [(None, "clip", "with `boxes=`"), (runner(2), "it", "Choose")]
)
def test_boxes_on_is_checked(empty, boxes, made_on, words):
    with pytest.raises(CounterplayError, match=words):
        footage(empty, boxes, boxes_on=made_on)


# Roles


def test_an_id_has_one_role_and_a_frame_one_ball(empty, caplog):
    flickering = runner(60).replace(role=np.where(np.arange(60) == 7, Role.BALL, Role.PLAYER))
    spare = Tracks(range(60), 2, [[0.9, 0.1, 0.91, 0.12]] * 60, role=Role.BALL)
    tracks = footage(
        empty, Tracks.concatenate([flickering, spare, runner(50).replace(id=3, role=Role.BALL)])
    ).tracks
    assert len(tracks.players) == 60
    assert tracks[tracks.role == Role.BALL].id.tolist() == [3] * 50 + [2] * 10
    assert ball_points(tracks, SIZE)[10] == (42.24, 135)
    assert "more than one ball" in caplog.text


def test_soccernets_referee_and_ball(tmp_path, empty):
    people = {1: (60, 80, 12, 30), 2: (250, 120, 12, 30), 3: (150, 150, 5, 5)}
    rows = [
        f"{n},{id},{x + n},{y},{w},{h},1,-1,-1,-1\n" for n in (1, 2, 3) for id, (x, y, w, h) in people.items()
    ]
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "gt.txt").write_text("".join(rows))
    (tmp_path / "seqinfo.ini").write_text(
        "[Sequence]\nframeRate=30\nseqLength=3\nimWidth=352\nimHeight=200\n"
    )
    roles = "trackletID_1= player team left;4\ntrackletID_2= referee;main\ntrackletID_3= ball;1\n"
    (tmp_path / "gameinfo.ini").write_text(f"[Sequence]\n{roles}")
    scene = track_clip(empty, tmp_path / "scene", boxes=tmp_path / "gt" / "gt.txt", duration=0.2)
    assert (scene.players, scene.referees) == ([1], [2])
    np.testing.assert_allclose(scene.tracks.of(2).pixels(SIZE)[0], [251, 120, 263, 150])
    ball = ball_of(scene).pixels(SIZE)[:3]
    np.testing.assert_allclose(
        (ball[:, :2] + ball[:, 2:]) / 2, [[152.5 + n, 152.5] for n in (1, 2, 3)], atol=0.01
    )


@pytest.mark.thorough
def test_a_thousand_ids_in_five_frames(tmp_path, empty):
    corners = np.tile(np.random.default_rng(0).uniform(0, 0.9, (200, 2)), (5, 1))
    crowd = Tracks(
        np.repeat(range(5), 200), range(1000), np.hstack([corners, corners + np.array([0.03, 0.1])])
    )
    assert track_clip(empty, tmp_path / "scene", boxes=crowd, duration=5 / 30).players == list(range(1000))
