import json

import numpy as np
import pytest

from counterplay.core.errors import CourtError
from counterplay.courts.calibration.point_files import given_points, read_points
from counterplay.courts.catalogue import COURTS, court_named

SIZE = (1280, 720)
CVAT = """<annotations><image width="1280" height="720">
<points label="(52.5,34)" points="640.00,360.00"/><points label="halfway_far" points="650,100"/>
</image></annotations>"""


@pytest.fixture
def read(tmp_path):
    def points(text, court=None, encoding="utf-8"):
        (tmp_path / "p").write_text(text, encoding=encoding)
        return read_points(tmp_path / "p").points(court, SIZE)

    return points


def court_of(places, sport=None, asked=None, **more):
    keypoints = [{"world": place, "pixel": [9, 9]} for place in places]
    return given_points({"sport": sport, "keypoints": keypoints, **more}, "p").points(asked, SIZE).court


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "centre: [640, 360]\nhalfway_far: [0650, 100]",
        "size: [640, 360]\npoints:\n\tCenter: [320, 180]\n\tfar halfway: {pixel: [325, 50]}",
        json.dumps([{"name": "centre", "pixel": [640, 360]}, {"world": [52.5, 68], "pixel": [650, 100]}]),
        CVAT,
    ],
)
def test_every_layout_gives_the_same_points(read, text, encoding):
    points = read(text, "soccer", encoding)
    assert points.world.tolist() == [[52.5, 34, 0], [52.5, 68, 0]]
    assert points.pixels.tolist() == [[640, 360], [650, 100]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no points"),
        ("centre: [640, 360", "line 1 is neither JSON nor YAML"),
        ("```yaml\ncentre: [640, 360]\n```", "Delete the ``` lines"),
        ("centre: [1, 2]\ncentre: [3, 4]", "`centre` is given twice"),
        ('{"centre": [1, 2], "centre": [3, 4]}', "`centre` is given twice"),
        ("centre: [640,5, 360,5]", "centre, pixel"),
        ('{"centre": [NaN, 3]}', "centre, pixel"),
        ("centr: [640, 360]", "Did you mean centre"),
        ("centre: [0.5, 0.5]", "fractions"),
        ("centre: [3000, 360]", "centre is at .* far outside"),
        ("size: [720, 720]\ncentre: [640, 360]", "another shape"),
        ("size: large\ncentre: [640, 360]", "`size` cannot be used"),
        ("centre: 640, 360", "centre, pixel: write it as two numbers in square brackets"),
        ("time: 2\npoints: {centre: [640, 360]}", "`time` is not a key.*mean `at`"),
        ("time: 2\ncentre: [640, 360]", "`time` is not a key.*mean `at`"),
        ("Cuort: nba\npoints: {centre: [640, 360]}", "mean `court`"),
        ("points: {centre: [640, 360]}\nhalfway_far: [650, 100]", "`halfway_far` .* under `points`"),
        ("frame: 30\ncentre: [640, 360]", "`at: 2`"),
        ("centre: {pixel: [640, 360], at: 2}", "unknown key `at`"),
        (CVAT[:-5], "XML cannot be read"),
        (CVAT.replace("650,100", "1,2;3,4"), "halfway_far holds several points"),
        ("<annotations/>", "points on 0 images"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, tmp_path, text, cause):
    with pytest.raises(CourtError, match=cause) as error:
        read(text, "soccer")
    assert str(tmp_path / "p") in str(error.value)


def test_remarks_and_a_data_sets_own_keys_are_let_be(read, caplog):
    assert len(read("note: hi\nmarked_by: me\ncentre: [640, 360]", "soccer").pixels) == 1
    assert court_of([(28, 15)], asked="fiba", check={}, anything=1, time=2).name == "fiba"
    assert "`time` is not read" in caplog.text
    assert "anything" not in caplog.text


def test_no_landmark_is_taken_for_a_misspelt_key():
    for court in map(court_named, COURTS):
        names = dict.fromkeys([*court.landmarks, *court.aliases], (9, 9))
        assert len(given_points(names, "p").content.points) == len(names)


def test_names_alone_need_a_court(read):
    with pytest.raises(CourtError, match="`court="):
        read("centre: [640, 360]")
    assert read("court: soccer:100x64\ncentre: [640, 360]", "soccer").world.tolist() == [[50, 32, 0]]


@pytest.mark.parametrize(
    ("places", "size"),
    [
        ([(100, 64), (83.5, 52.16), (83.5, 11.84), (89, 32)], (100, 64)),
        ([(0, 0), (0, 68), (50, 0), (50, 68)], (100, 68)),
        ([(0, 13.84), (16.5, 13.84), (16.5, 54.16), (11, 34)], (105, 68)),
    ],
)
def test_a_pitch_takes_the_size_that_its_points_show(places, size):
    court = court_of(places, "soccer")
    assert (court.length, court.width) == pytest.approx(size)


def test_a_stated_pitch_size_is_used_and_one_that_cannot_be_told_is_asked_for():
    places = np.random.default_rng(0).uniform(1, 60, (6, 2)).tolist()
    assert court_of(places, "soccer", frame="metres; pitch 105.156 x 67.666 (115 x 74 yd)").length == 105.156
    with pytest.raises(CourtError, match="soccer:100x64"):
        court_of(places, "soccer")


def test_the_rule_book_is_told_from_the_metres(caplog):
    places = [(28, 15), (22.2, 5.05), (22.2, 9.95), (28, 5.05)]
    assert court_of(places, "basketball").name == court_of(places).name == "fiba"
    assert court_of(places, "basketball", asked="nba").name == "nba"
    assert "off the markings of nba" in caplog.text
