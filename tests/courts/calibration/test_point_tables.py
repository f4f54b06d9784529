import pytest

from counterplay.core.errors import CourtError
from counterplay.courts.calibration.point_files import read_points

NAMED = "name,x,y\ncentre,640.5,360\nhalfway_far,650,100\n"


@pytest.fixture
def read(tmp_path):
    def points(text, court="soccer", encoding="utf-8"):
        (tmp_path / "points.csv").write_text(text, encoding=encoding)
        return read_points(tmp_path / "points.csv").points(court, (1280, 720))

    return points


def test_four_landmarks_of_a_basketball_court(read):
    rows = "right_far_elbow,150,106\nright_near_elbow,180,138\nfar_right_corner,237,71\n"
    points = read(f"name,x,y\n{rows}right_lane_near_baseline,313,126\n", "nba")
    assert points.pixels.tolist() == [[150, 106], [180, 138], [237, 71], [313, 126]]
    assert points.world[2] == pytest.approx([28.65, 15.24, 0], abs=0.06)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        NAMED.replace(",", ";").replace(".", ","),
        NAMED.replace(",", " "),
        f"Marked: Tuesday, by me\n\n{NAMED}near_left_corner,,\n,,\n",
        NAMED.partition("\n")[2],
        'Y (px)\tLandmark\tX (px)\tnote\n360\t"centre"\t640.5\tsure\n100\thalfway_far\t650\n',
        "pixel_x,pixel_y,court_x,court_y\n640.5,360,52.5,34\n650,100,52.5,68\n",
        "x,y,world_x,world_y,name\n640.5,360,52.5,34\n650,100,,,halfway_far\n",
        "x,y,z,u,v\n52.5,34,0,640.5,360\n52.5,68,,650,100\n",
        "x (m),y (m),x (px),y (px)\n52.5,34,640.5,360\n52.5,68,650,100\n",
        "label,x,y,width,height\ncentre,320.25,180,640,360\nhalfway_far,325,50,640,360\n",
    ],
)
def test_every_table_gives_the_same_points(read, text, encoding):
    points = read(text, encoding=encoding)
    assert points.world.tolist() == [[52.5, 34, 0], [52.5, 68, 0]]
    assert points.pixels.tolist() == [[640.5, 360], [650, 100]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,x,y\n", "holds no points"),
        (NAMED + "centre,1,2\n", "line 4: centre is given twice"),
        (NAMED.replace(",100", ","), "line 3: y is '', not a number"),
        (NAMED.replace("centre", ""), "line 2: .*no name"),
        (
            NAMED.replace("x,y", "row,column"),
            "line 1: no columns are named x and y; it has name, row, column",
        ),
        ("x,y\n640,360\n", "no column gives each point's landmark or place; it has x, y"),
        ("640,360,52.5,34\n", "no line above names the columns"),
        ("x,y,X,Y\n640,360,52.5,34\n", "x, X have one name"),
        ("u,v,x (ft),y (ft)\n640,360,47,25\n", r"x \(ft\) is not in metres"),
        ("name,x,y,time\ncentre,640,360,0\nhalfway_far,650,100,2\n", "time differs from row to row"),
    ],
)
def test_what_is_in_doubt_is_refused_by_name(read, text, cause):
    with pytest.raises(CourtError, match=cause):
        read(text)
