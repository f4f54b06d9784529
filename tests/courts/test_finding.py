import json

import cv2
import numpy as np
import PIL.Image
import pytest

from counterplay.core.errors import CourtError
from counterplay.courts.catalogue import court_named
from counterplay.courts.finding import find_court, guess_court
from tests.support.cameras import rotation_towards
from tests.support.data import DATA

SIZE = np.array([960, 540])
#: Where the camera is, its focal length, and the net's height.
VIEWS = {
    "pickleball": ((21, 5, 5), 900, 0.9),
    "volleyball": ((8, -13, 7), 750, 2.43),
    "tennis": ((39, 9, 11), 950, 1.0),
    "badminton": ((19, 10, 6), 800, 1.55),
}


def rendered(name, bend=0.0):
    """The court in perspective behind a net and some players, and the true pixels of its landmarks."""
    court, (camera, focal, net), rng = court_named(name), VIEWS[name], np.random.default_rng(0)
    turn = rotation_towards(court.landmark("centre") - camera)
    lens = np.array([[focal, 0, SIZE[0] / 2], [0, focal, SIZE[1] / 2], [0, 0, 1]])

    def pixels(points):
        points = np.array([(*point, 0)[:3] for point in points], float)
        return cv2.projectPoints(points, turn, -turn @ camera, lens, np.array([bend, 0, 0, 0]))[0][:, 0]

    picture = np.full((*SIZE[::-1] * 2, 3), (60, 110, 150), np.uint8)
    tape = [(court.length / 2, y, net) for y in (-0.3, court.width + 0.3)]
    for line in [*court.lines.values(), tape]:
        points = (pixels(np.linspace(*line, 30)) * 2 - 0.5) * 16
        cv2.polylines(picture, [points.astype(np.int32)], False, (235, 235, 235), 3, cv2.LINE_AA, 4)
    for x, y in (2 * pixels(rng.random((4, 2)) * [court.length, court.width])).astype(int).tolist():
        cv2.rectangle(picture, (x - 22, y - 130), (x + 22, y), (200, 50, 40), cv2.FILLED)
    cv2.rectangle(picture, (40, 40), (400, 140), (255, 255, 255), 3)
    picture = cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA) + rng.normal(0, 3, (*SIZE[::-1], 1))
    truth = dict(zip(court.landmarks, pixels(court.landmarks.values()), strict=True))
    return picture.clip(0, 255).astype(np.uint8), truth


def worst_miss(found, truth):
    assert {"far_left_corner", "far_right_corner", "near_left_corner", "near_right_corner"} <= found.keys()
    return max(np.linalg.norm(found[name] - truth[name]) for name in found.keys() & truth.keys())


@pytest.mark.parametrize(
    ("name", "bend"),
    [
        ("pickleball", 0),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [("volleyball", 0), ("badminton", 0), ("tennis", -0.1)]
        ),
    ],
)
def test_a_rendered_court_is_found(name, bend):
    picture, truth = rendered(name, bend)
    assert worst_miss(find_court(picture, court_named(name)), truth) < 1.5


@pytest.mark.slow
@pytest.mark.parametrize("name", VIEWS)
def test_the_sport_is_told_from_its_lines(name):
    assert guess_court(rendered(name)[0]).name == name


@pytest.mark.slow
def test_the_wrong_sport_is_refused_and_the_right_one_named():
    with pytest.raises(CourtError, match=r"no whole pickleball court.*those of badminton"):
        find_court(rendered("badminton")[0], court_named("pickleball"))


@pytest.mark.slow
def test_pictures_without_a_whole_court_are_refused(match):
    noise = np.random.default_rng(0).integers(0, 256, (90, 320, 3), np.uint8)
    for picture in (match.frame(0), noise, np.zeros((1, 40, 3), np.uint8), rendered("tennis")[0][:330]):
        with pytest.raises(CourtError, match="no whole court"):
            guess_court(picture)


def test_only_net_sports_are_sought():
    with pytest.raises(CourtError, match="Only the courts of tennis"):
        find_court(np.zeros((90, 160, 3), np.uint8), court_named("nba"))


def sample(name):
    path = DATA / "courts" / f"{name}.json"
    if not path.exists():
        pytest.skip("The real calibration samples are absent.")
    content = json.loads(path.read_text())
    return np.array(PIL.Image.open(path.with_name(content["image"]))), content


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["tennis_courtsi", "badminton_courtsi", "badminton_denmark", "table_tennis_courtsi"]
)
def test_real_courts_are_found_within_five_pixels(name):
    picture, content = sample(name)
    court = court_named(content["sport"])
    truth = {court.landmark_name(point["name"]): point["pixel"] for point in content["keypoints"]}
    assert worst_miss(find_court(picture, court), truth) < 5


@pytest.mark.slow
def test_half_a_badminton_court_is_no_table():
    with pytest.raises(CourtError, match="no whole court"):
        guess_court(sample("badminton_denmark")[0][335:])
