"""Expected figures are typed in from the rule books' tables, and not taken from the code."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from counterplay.core.errors import CourtError
from counterplay.courts.catalogue import COURTS, court_named
from counterplay.courts.chart import label_boxes
from counterplay.courts.top_view import TopView
from counterplay.drawn.stadium import _markings
from tests.support.data import DATA

FOOT = 0.3048
LANDMARKS = {
    "nba": {
        "far_right_corner": (94 * FOOT, 50 * FOOT, 0),
        "left_rim": (5.25 * FOOT, 25 * FOOT, 10 * FOOT),
        "left_near_elbow": (19 * FOOT, 17 * FOOT, 0),
        "right_three_top": (65 * FOOT, 25 * FOOT, 0),
        "left_three_far_break": (4.327, 47 * FOOT, 0),
        "left_backboard_far_top": (4 * FOOT, 28 * FOOT, 13 * FOOT),
        "centre_circle_near": (47 * FOOT, 19 * FOOT, 0),
    },
    "fiba": {
        "right_rim": (26.425, 7.5, 3.05),
        "left_far_elbow": (5.8, 9.95, 0),
        "left_three_near_break": (2.99, 0.9, 0),
        "left_backboard_near_bottom": (1.2, 6.6, 2.9),
    },
    "ncaa": {"left_lane_near_baseline": (0, 19 * FOOT, 0), "left_three_near_break": (3.011, 1.019, 0)},
    "soccer": {
        "left_penalty_near_front": (16.5, 13.84, 0),
        "right_goal_area_far_goal_line": (105, 43.16, 0),
        "right_penalty_mark": (94, 34, 0),
        "left_penalty_arc_far": (16.5, 41.312, 0),
        "left_goal_near_post_top": (0, 30.34, 2.44),
        "centre_circle_far": (52.5, 43.15, 0),
    },
    "soccer:100x64": {"right_penalty_far_front": (83.5, 52.16, 0), "halfway_far": (50, 64, 0)},
    "nhl": {
        "left_near_faceoff_spot": (31 * FOOT, 20.5 * FOOT, 0),
        "right_far_neutral_spot": (120 * FOOT, 64.5 * FOOT, 0),
        "left_blue_line_far": (74.5 * FOOT, 85 * FOOT, 0),
        "right_goal_far_post_top": (189 * FOOT, 45.5 * FOOT, 4 * FOOT),
        "left_goal_line_near": (11 * FOOT, 1.753, 0),
    },
    "iihf": {"left_far_faceoff_spot": (10, 22, 0), "left_near_neutral_spot": (24.36, 8, 0)},
    "iihf:60x26": {"right_goal": (56, 13, 0)},
    "tennis": {
        "far_left_corner": (0, 0, 0),
        "near_right_singles_corner": (23.77, 9.6, 0),
        "far_service_left": (5.485, 1.37, 0),
        "net_top_left": (11.885, -0.914, 1.07),
        "net_top_centre": (11.885, 5.485, 0.914),
    },
    "badminton": {
        "far_left_singles_corner": (0, 0.46, 0),
        "near_t": (8.68, 3.05, 0),
        "far_long_service_right": (0.76, 6.1, 0),
        "net_top_right": (6.7, 6.1, 1.55),
    },
    "table-tennis": {"near_right": (2.74, 1.525, 0), "net_top_right": (1.37, 1.6775, 0.1525)},
    "pickleball": {"far_kitchen_right": (4.575, 6.1, 0), "net_top_left": (6.705, -0.305, 0.914)},
    "volleyball": {"left_attack_far": (6, 9, 0), "antenna_top_near": (9, 0, 3.23)},
    "volleyball-women": {"net_top_far": (9, 9, 2.24)},
}


def along(line, step=0.02):
    lengths = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
    return np.column_stack(
        [np.interp(np.arange(step / 2, lengths[-1], step), lengths, axis) for axis in line.T]
    )


@pytest.mark.parametrize("name", LANDMARKS)
def test_landmarks_are_where_the_rules_put_them(name):
    for landmark, point in LANDMARKS[name].items():
        assert_allclose(court_named(name).landmark(landmark), point, atol=0.004, err_msg=landmark)


@pytest.mark.parametrize("name", COURTS)
def test_a_court_hangs_together(name):
    court = court_named(name)
    paint = np.vstack([along(line) for line in court.lines.values()])
    unpainted = ("centre", "_mark", "_spot", "post_foot")
    for landmark, point in court.landmarks.items():
        assert court.landmark_name(landmark) == landmark
        if point[2] == 0 and not any(word in landmark.replace("centre_", "") for word in unpainted):
            assert np.linalg.norm(paint - point[:2], axis=1).min() < court.line_width + 0.02, landmark
    assert all(court.landmark_name(alias) == meant for alias, meant in court.aliases.items())
    assert court.contains(paint, court.line_width).all()
    places = np.random.default_rng(0).random((1000, 2)) * [court.length, court.width]
    if not court.corner_radius:  # a zone follows round boards only to within 5 mm
        places = np.vstack([places, [point[:2] for point in court.landmarks.values()]])
    assert None not in court.zones_at(places[court.contains(places)])


@pytest.mark.parametrize("path", sorted((DATA / "courts").glob("*.json")), ids=lambda path: path.stem)
def test_the_samples_names_are_landmarks(path):
    sample = json.loads(path.read_text())
    court = court_named(sample["sport"].replace("soccer", "soccer:105.156x67.6656"))
    for point in sample["keypoints"]:
        # The soccer sample has its markings in yards.
        assert_allclose(
            court.landmark(point["name"]), point["world"], atol=0.05 if court.length > 99 else 1e-6
        )


def test_the_drawn_court_has_the_lines_that_are_painted_and_no_others():
    court = court_named("drawn")
    lines = np.vstack([along(line) for line in court.lines.values()]) - [28, 12.5]
    assert (_markings(*lines.T, 0.01, 0.01) > 0.99).all()
    places = np.random.default_rng(0).uniform([-29, -14], [29, 14], (6000, 2))
    chalk = places[(_markings(*places.T, 0.01, 0.01) > 0.5) & (np.hypot(*places.T) > 0.2)]
    assert len(chalk) > 80
    assert max(np.linalg.norm(lines - place, axis=1).min() for place in chalk) < 0.07


@pytest.mark.parametrize(
    ("name", "place", "zone"),
    [
        ("nba", (3, 7.6), "left_paint"),
        ("nba", (27.5, 0.4), "right_near_corner_three"),
        ("nba", (8.7, 7.6), "left_midrange"),
        ("nba", (9, 7.6), "left_top"),
        ("nba", (7, 14), "left_far_wing"),
        ("soccer", (102, 34), "right_goal_area"),
        ("soccer", (16, 14), "left_penalty_area"),
        ("soccer", (16, 13), "left_third"),
        ("soccer", (50, -1), None),
        ("soccer", (np.nan, np.nan), None),
        ("nhl", (23, 3), "neutral_zone"),
        ("nhl", (0.5, 0.5), None),
        ("tennis", (18, 3), "near_forecourt"),
        ("tennis", (5, 3), "far_midcourt"),
        ("tennis", (25, 3), "near_backcourt"),
        ("pickleball", (5, 1), "far_kitchen"),
    ],
)
def test_zones(name, place, zone):
    assert court_named(name).zone_at(place) == zone


def test_containing_minds_margins_and_round_corners():
    places = [(0.5, 0.5), (30, 0.5), (30, -0.5), (np.nan, 1)]
    assert court_named("nhl").contains(places).tolist() == [False, True, False, False]
    assert court_named("nhl").contains(places, 1).tolist() == [False, True, True, False]
    assert court_named("soccer").contains(places, -1).tolist() == [False] * 4


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Table Tennis", "table-tennis"),
        ("table_tennis", "table-tennis"),
        (" NBA ", "nba"),
        ("soccer: 100.50 X 64 m", "soccer:100.5x64"),
        ("hockey", "nhl"),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert court_named(typed).name == court_named(name).name == name


def test_a_name_that_could_mean_several_things_is_resolved_aloud(caplog):
    assert court_named("BasketBall").name == "nba"
    assert court_named("soccer").landmark_name("Penalty Mark") == "right_penalty_mark"
    assert "fiba" in caplog.text
    assert "right_penalty_mark" in caplog.text


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("tenis", "Did you mean tennis"),
        ("", "The courts are: nba"),
        ("soccer:40x20", "fit from 59x43"),
        ("soccer:68x105", "length and then its width"),
        ("soccer:nanxinf", "Cannot read the size"),
        ("soccer:", "Cannot read the size"),
        ("tennis:20x10", "one size"),
        ("iihf:200x85", "metres"),
    ],
)
def test_bad_court_names(typed, says):
    with pytest.raises(CourtError, match=says):
        court_named(typed)


def test_landmark_names_are_forgiving_but_never_guessed():
    court = court_named("nba")
    assert court.landmark_name("Far left elbow") == "left_far_elbow"
    assert court.landmark_name("center") == "centre"
    with pytest.raises(CourtError, match=r"mean left_\w+_elbow or left_\w+_elbow.*counterplay courts nba"):
        court.landmark("left elbow")
    with pytest.raises(CourtError, match="mean left_rim"):
        court.landmark("lefft_rim")


@pytest.mark.parametrize("name", ["nba", "tennis"])
def test_the_view_from_above_has_the_camera_at_the_bottom(name):
    court = court_named(name)
    view = TopView(court, (300, 240))
    corners = view.pixels([court.landmark(corner) for corner in ("far_left", "near_right")])
    assert (corners[0] > 0).all()
    assert (corners[0] < corners[1]).all()
    assert_allclose(corners.mean(axis=0), [150, 120])
    picture = view.picture()
    assert picture.shape == (240, 300, 3)
    x, y = view.pixels(along(next(iter(court.lines.values())), 0.5)).astype(int).T
    assert np.median(picture[y, x].min(axis=1)) > min(court.look.surface) + 40


@pytest.mark.parametrize("seed", range(3))
def test_labels_stay_in_the_picture_and_apart(seed):
    dots = np.random.default_rng(seed).uniform(0, 600, (20, 2))
    labels = label_boxes(dots, np.tile([110, 24], (20, 1)), (600, 600))
    assert ((labels >= 0) & (labels <= 600)).all()
    overlap = np.minimum(labels[:, None, 2:], labels[:, 2:]) > np.maximum(labels[:, None, :2], labels[:, :2])
    assert overlap.all(axis=-1).sum() == len(labels)
