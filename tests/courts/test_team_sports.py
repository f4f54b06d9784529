"""Soccer, basketball and hockey with no clicks. The pictures are drawn here, through OpenCV's camera."""

import json
import logging

import cv2
import numpy as np
import pytest

from counterplay import Scene, Tracks, calibrate, simulate_play, track_clip
from counterplay.core.boxes import feet
from counterplay.core.camera import Camera
from counterplay.core.errors import CounterplayError, CourtError, CourtNotFoundError
from counterplay.courts import calibration_of, court_named
from counterplay.courts.calibration.point_files import read_points
from counterplay.courts.finding.line_network import SeenLines, classes_of, line_classes
from counterplay.courts.finding.proposals import propose
from counterplay.courts.finding.team_sports import KeyFrame, find_cameras
from counterplay.io.pictures import write_png
from counterplay.io.video import write_video
from counterplay.io.video.reading import stream_frames
from tests.support.cameras import rotation_towards
from tests.support.data import DATA

SIZE = (704, 396)
GRID = np.array([(x, y) for x in np.linspace(0.1, 0.9, 7) for y in np.linspace(0.1, 0.9, 7)]) * SIZE
#: From the court's middle: where the camera is and where it aims. Then its focal length.
VIEWS = {
    "soccer": ((0, -60, 19), (33, 2), 900),
    "basketball": ((0, -27, 10), (8, 1.5), 1100),
    "hockey": ((0, -25, 12), (-17, 1), 750),
}


class View:
    def __init__(self, name, centre=None, aim=None, focal=None):
        self.court = court_named(name)
        usual, middle = VIEWS[self.court.sport], self.court.landmark("centre")
        self.centre, self.aim = middle + (centre or usual[0]), middle + np.array([*(aim or usual[1]), 0])
        self.turn = rotation_towards(self.aim - self.centre)
        focal = focal or usual[2]
        self.lens = np.array([[focal, 0, SIZE[0] / 2], [0, focal, SIZE[1] / 2], [0, 0, 1]])
        self.to_pixels = self.lens @ np.column_stack([self.turn[:, :2], -self.turn @ self.centre])

    def pixels(self, points, z=0.0):
        points = np.column_stack([points, np.full(len(points), z)])
        return cv2.projectPoints(points, self.turn, -self.turn @ self.centre, self.lens, None)[0][:, 0]

    def people(self, height=1.85):
        places = self.court.landmark("centre")[:2] + np.multiply(VIEWS[self.court.sport][1], 0.8)
        places = places + np.random.default_rng(0).uniform(-4, 4, (6, 2))
        feet, heads = self.pixels(places), self.pixels(places, height)
        half = (feet - heads)[:, 1] / 6
        return np.column_stack([feet[:, 0] - half, heads[:, 1], feet[:, 0] + half, feet[:, 1]])

    def picture(self):
        """The court from above at 24 px a metre, in a speckled crowd."""
        court, look, rng = self.court, self.court.look, np.random.default_rng(0)
        margin = 0 if court.sport == "hockey" else court.length / 18
        size = (np.array([court.length, court.width]) + 60) * 24
        ground = cv2.resize(rng.integers(0, 110, (90, 130, 3), np.uint8), size.astype(int), None, 0, 0, 0)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * [court.length, court.width]

        def at(places):
            return [np.int32(16 * (24 * (places + 30) - 0.5))]

        cv2.fillPoly(ground, at(corners + np.sign(corners - 1) * margin), look.surround, shift=4)
        cv2.fillPoly(ground, at(court.lines.get("boards", corners)), look.surface, shift=4)
        for zone, colour in reversed(look.fills.items()):
            cv2.fillPoly(ground, at(court.zones[zone]), colour, shift=4)
        for name, line in court.lines.items():
            colour, width = look.paints.get(name, ((245, 245, 245), court.line_width))
            cv2.polylines(ground, at(line), False, colour, round(24 * width), cv2.LINE_AA, 4)
        to_metres = np.array([[1 / 24, 0, 0.5 / 24 - 30], [0, 1 / 24, 0.5 / 24 - 30], [0, 0, 1]])
        tripled = np.array([[3, 0, -0.5], [0, 3, -0.5], [0, 0, 1]]) @ self.to_pixels @ to_metres
        picture = cv2.warpPerspective(ground, tripled, np.multiply(SIZE, 3))
        return cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)

    def error(self, cameras, frame=0):
        """The worst metres over the part of the picture that shows the court."""
        places = cv2.perspectiveTransform(GRID[None], np.linalg.inv(self.to_pixels))[0]
        return np.linalg.norm(cameras.locate(frame, GRID) - places, axis=1)[self.court.contains(places)].max()


def found_in(view, people=None, **options):
    frame = KeyFrame(0, view.picture(), view.people() if people is None else people)
    return find_cameras([frame], Camera.fixed(SIZE, 1), **options).cameras


@pytest.mark.slow
@pytest.mark.parametrize("name", ["soccer", "nba", "fiba", "ncaa", "nhl"])
def test_the_court_is_told_and_its_camera_found(name):
    cameras = found_in(view := View(name))
    assert cameras.court.name == name
    assert view.error(cameras) < 0.01 * view.court.length


def test_a_pitchs_size_is_told_where_it_shows():
    cameras = found_in(View("soccer:100x64", aim=(22, 0), focal=600))
    assert (cameras.court.length, cameras.court.width) == pytest.approx((100, 64), abs=1)


@pytest.mark.parametrize("seed", range(6))
def test_exact_points_on_named_lines_give_the_camera_despite_stray_ones(seed):
    rng = np.random.default_rng(seed)
    court = court_named(["soccer", "fiba", "nhl"][seed % 3])
    centre, aim, focal = VIEWS[court.sport]
    aim = (aim[0] * rng.choice([-1, 1]) * rng.uniform(0.85, 1.1), aim[1])
    view = View(court.name, tuple(centre * rng.uniform(0.8, 1.25, 3)), aim, focal * rng.uniform(0.85, 1.1))
    pixels, classes = [], []
    for line, kind in zip(court.lines.values(), classes_of(court), strict=True):
        steps = np.linspace(0, len(line) - 1, 30)
        seen = view.pixels(np.column_stack([np.interp(steps, range(len(line)), axis) for axis in line.T]))
        pixels += list(inside := seen[(np.abs(seen / SIZE - 0.5) < 0.5).all(axis=1) & (kind >= 0)])
        classes += [kind] * len(inside)
    pixels = np.array(pixels)
    pixels[::7] = rng.uniform(0, SIZE, pixels[::7].shape)
    seen = SeenLines(SIZE, pixels, np.ones(len(pixels)), np.eye(len(line_classes()))[classes])
    assert view.error(propose(seen, [court])[0]) < 0.006 * court.length


def test_a_court_on_which_people_would_be_giants_is_refused():
    view = View("soccer")
    with pytest.raises(CourtNotFoundError, match=r"people would be 3\.[56] m tall"):
        found_in(view, view.people(height=3.6))


def test_two_lines_are_not_enough():
    with pytest.raises(CourtNotFoundError):
        found_in(View("soccer", aim=(0, 31), focal=4200), np.zeros((0, 4)))


def test_another_sport_than_the_one_named_is_refused():
    with pytest.raises(CourtNotFoundError, match="those of basketball, not soccer"):
        found_in(View("nba"), court="soccer")


def test_another_league_than_the_one_named_is_refused():
    with pytest.raises(CourtNotFoundError, match="those of ncaa, not nba"):
        found_in(View("ncaa"), court=court_named("nba"))
    assert found_in(View("fiba"), court=court_named("FIBA")).court.name == "fiba"


def test_a_sports_name_leaves_the_league_to_the_picture(tmp_path):
    write_png(tmp_path / "court.png", View("fiba").picture())
    done = calibrate(tmp_path / "court.png", court="Basketball")
    assert (done.calibration.court.name, done.doubt) == ("fiba", None)
    assert done.lines_px < 1


@pytest.mark.parametrize("shape", [(300, 500), (1, 40), (700, 9)])
def test_a_picture_with_no_court_says_how_to_mark_one(tmp_path, shape):
    write_png(tmp_path / "noise.png", np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8))
    with pytest.raises(CourtError, match=r"noise.png cannot be calibrated with no points.*points=FILE"):
        calibrate(tmp_path / "noise.png", court="soccer")


def test_the_drawn_matchs_small_pitch_is_not_taken_for_a_full_one(scene):
    assert calibration_of(scene) is None
    with pytest.raises(CourtError, match="click four or more landmarks"):
        calibrate(scene, court="soccer")


@pytest.mark.thorough
def test_track_calibrates_a_pan_and_never_replaces_the_users_own(tmp_path, caplog):
    views = [View("fiba", aim=(x, 1.5)) for x in np.linspace(5.5, 8.5, 16)]
    frames, boxes = [view.picture() for view in views], np.array([view.people() for view in views])
    for frame, people in zip(frames, boxes.round().astype(int), strict=True):
        for row, (left, top, right, bottom) in enumerate(people):
            frame[top:bottom, left:right] = (200, 30, 30) if row % 2 else (20, 20, 20)
    write_video(clip := tmp_path / "pan.mp4", frames, 8)
    numbers, ids = np.indices(boxes.shape[:2]).reshape(2, -1)
    tracks = Tracks.from_pixels(numbers, ids + 1, boxes.reshape(-1, 4), SIZE)

    def track(**options):
        return track_clip(clip, tmp_path / "scene", boxes=tracks, **options)

    scene = track()
    cameras = calibration_of(scene)
    assert max(view.error(cameras, frame) for frame, view in enumerate(views)) < 0.3
    assert (scene.folder / "calibration.png").is_file()

    with caplog.at_level(logging.WARNING):
        scene = track(court="none")
    assert calibration_of(scene) is None
    assert "calibration" not in caplog.text
    assert not list(scene.folder.glob("calibration*"))

    names = ["right_far_elbow", "right_near_elbow", "right_three_top", "far_right_corner"]
    pixels = views[0].pixels([views[0].court.landmark(name)[:2] for name in names])
    own = (
        calibrate(scene, dict(zip(names, pixels.tolist(), strict=True)), court="fiba").written[1].read_bytes()
    )
    assert (track().folder / "calibration.json").read_bytes() == own


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"court": "fibba"}, "Did you mean fiba"),
        ({"clock": "Q3 11:40", "start": 2}, "`clock=` or `start=`"),
        ({"clock": "Q3 11:40"}, "has no index"),
        ({"index": "somewhere"}, "Give one with `clock=`"),
    ],
)
def test_track_refuses_bad_options_before_any_work(clip, tmp_path, options, message):
    with pytest.raises(CounterplayError, match=message):
        track_clip(clip, tmp_path / "scene", **options)
    assert not (tmp_path / "scene").exists()


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the third-party data")
class TestRealPictures:
    def test_a_world_cup_frame_agrees_with_its_published_homography(self):
        path = DATA / "courts" / "soccer_worldcup2014.json"
        cameras = calibrate(path.with_suffix(".jpg"), court="soccer").calibration
        assert cameras.size == tuple(json.loads(path.read_bytes())["size"])
        assert np.median(read_points(path).points(None, cameras.size).ground_errors(cameras)) < 1

    @pytest.mark.thorough
    def test_a_raw_clip_and_a_play_with_a_shirt_and_a_landmark_give_a_video_also_over_an_older_scene(
        self, tmp_path
    ):
        """Shirt 92 is one of the two that are labelled in the clip's first frame."""
        (play := tmp_path / "play.yaml").write_text("players:\n  green 92: {go_to: right_far_elbow}\n")
        track_clip(DATA / "clips" / "basketball_nba_pan.mp4", tmp_path / "out" / "scene", duration=1)
        done = simulate_play(DATA / "clips" / "basketball_fiba.mp4", play, tmp_path / "out")
        scene = Scene(tmp_path / "out" / "scene")
        (player,) = (player for player, number in scene.numbers.items() if number == 92)
        last = done.tracks.of(player)[-1:]
        place = calibration_of(scene).locate(last.frame, feet(last.pixels(scene.size)))
        assert place[0] == pytest.approx((28 - 5.8, 7.5 + 2.45), abs=0.5)

    @pytest.mark.parametrize("name", ["closeup_03", "closeup_04"])
    def test_a_close_up_is_refused(self, tmp_path, name):
        write_png(tmp_path / "frame.png", next(iter(stream_frames(DATA / "footage" / f"{name}.mp4"))))
        with pytest.raises(CourtError, match="cannot be calibrated"):
            calibrate(tmp_path / "frame.png")
