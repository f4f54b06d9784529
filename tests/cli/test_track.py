import json
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest

from counterplay import Scene
from counterplay.core.boxes import iou
from counterplay.drawn import DrawnMatch
from counterplay.io.boxes import read_boxes, write_boxes
from counterplay.io.video import read_clip, write_video

pytestmark = pytest.mark.slow


def difference(first, second):
    return np.abs(np.asarray(first, int) - second).mean()


def test_the_answer_and_the_scenes_files(cli, short_match):
    answer = cli.answer("track", "clip.mp4", "-o", "new/scene")
    assert (answer["frames"], answer["fps"], answer["size"]) == (8, 10, [416, 240])
    assert (answer["detector"], answer["other_shots"]) == ("counterplay", [])
    assert "Detecting players" in cli.notices
    promised = {"scene.json", "clip.mp4", "boxes.txt", "background.mp4", "preview.png", "play.yaml"}
    assert promised <= {path.name for path in Path("new/scene").iterdir()}
    found = read_boxes(Path("new/scene/boxes.txt"))
    assert 8 <= answer["players"] == len(found.ids) <= 11
    assert (iou(short_match.tracks.players.at(4).box[:, None], found.at(4).box).max(axis=1) > 0.4).sum() >= 8


def test_start_and_duration_choose_the_part_that_boxes_count_from(cli, short_match):
    true = short_match.tracks.players
    write_boxes(Path("part.txt"), true[true.frame >= 3].replace(frame=true.frame[true.frame >= 3] - 3))
    options = ["--start", 0.3, "--duration", 0.4, "--boxes", "part.txt"]
    answer = cli.answer("track", "clip.mp4", "-o", "part", *options)
    assert (answer["frames"], answer["start"], answer["players"], answer["detector"]) == (4, 0.3, 10, None)
    assert "part.txt goes on to frame 4" in cli.notices
    assert np.argmin([difference(Scene("part").frames[0], frame) for frame in short_match.frames()]) == 3
    np.testing.assert_allclose(read_boxes(Path("part/boxes.txt")).at(3).box, true.at(6).box, atol=1e-6)


def test_the_longest_shot_is_taken_and_the_others_are_listed(cli, short_match):
    play = list(short_match.frames())
    other = [255 - frame[::-1] for frame in play]
    write_video(Path("cuts.mp4"), [*other[:4], *play, *other[:5]], Fraction(10))
    true = short_match.tracks.players
    write_boxes(Path("cuts.txt"), true.replace(frame=true.frame + 4))
    answer = cli.answer("track", "cuts.mp4", "-o", "shot", "--boxes", "cuts.txt")
    assert (answer["frames"], answer["start"], answer["other_shots"]) == (8, 0.4, [[0, 0.4], [1.2, 1.7]])
    assert "0.00-0.40 s, 1.20-1.70 s" in cli.notices
    assert difference(Scene("shot").frames[0], play[0]) < 4
    assert Path("shot/boxes.txt").read_text() == Path("true.txt").read_text()


def test_a_folder_of_frames(cli, short_match):
    Path("frames").mkdir()
    for index in range(4):
        PIL.Image.fromarray(short_match.frame(index)).save(f"frames/{index + 8}.png")
    assert "--fps" in cli.refusal("track", "frames", "-o", "new", "--boxes", "true.txt")
    assert "another output" in cli.refusal("track", "frames", "-o", "frames", "--fps", 10)
    answer = cli.answer("track", "frames", "-o", "new", "--fps", 29.97, "--boxes", "true.txt")
    assert (answer["frames"], answer["fps"]) == (4, 30000 / 1001)
    assert difference(Scene("new").frames[3], short_match.frame(3)) < 4


@pytest.mark.parametrize(
    ("count", "frames"), [(8, 4), pytest.param(180, 81, marks=pytest.mark.thorough)], ids=["short", "long"]
)
def test_the_svi_preset(cli, count, frames):
    write_video(Path("fast.mp4"), DrawnMatch(size=(208, 120), fps=30, frames=count).frames(), Fraction(30))
    write_boxes(Path("svi.txt"), DrawnMatch(frames=frames).tracks.players)
    answer = cli.answer("track", "fast.mp4", "-o", "svi", "--preset", "svi", "--boxes", "svi.txt")
    assert (answer["frames"], answer["fps"], answer["size"]) == (frames, 15, [832, 480])
    assert ("only 4 of the 81" in cli.notices) == (frames == 4)
    assert Path("svi/boxes.txt").read_text() == Path("svi.txt").read_text()


def write_sideways(path, frames):
    """As a phone does: stored on its side, with a tag that turns it upright."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 10, {"crf": "14"})
        stream.width, stream.height = frames[0].shape[:2]
        stream.set_display_matrix([0, 1 << 16, 0, -(1 << 16), 0, 0, 0, 0, 1 << 30])
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(frame)))))
        container.mux(stream.encode())


@pytest.mark.parametrize(
    ("size", "name"),
    [((209, 121), "l'été 50% [odd].mp4"), ((240, 320), "Zürich 縦.mp4"), ((240, 320), "IMG.MOV")],
)
def test_videos_as_people_have_them_go_through_track_and_simulate(cli, size, name):
    match = DrawnMatch(size=size, fps=10, frames=5)
    frames, folder = list(match.frames()), Path(Path(name).stem)
    if name.endswith(".MOV"):
        write_sideways(name, frames)
    else:
        write_video(Path(name), frames, Fraction(10))
    write_boxes(Path("own.txt"), match.tracks.players)
    assert cli.answer("track", name, "-o", folder, "--boxes", "own.txt")["size"] == list(size)
    assert json.loads((folder / "scene.json").read_bytes())["source"]["name"] == name
    video = cli.answer("simulate", folder, "--play", "play.yaml", "-o", f"{folder} out")["video"]
    result, body = read_clip(Path(video)), match.mattes(2) == 7
    assert (result.size, len(result), result.fps) == (size, 5, 10)
    without = match.with_paths({7: None}).frame(2)
    assert difference(result.frames[2], without) < 6
    assert difference(result.frames[2][body], without[body]) < 0.5 * difference(
        frames[2][body], without[body]
    )


def test_tracking_again_renews_the_starter_play_but_never_an_edited_one(cli):
    again = ["track", "clip.mp4", "-o", "scene", "--boxes", "true.txt", "--duration"]
    cli.answer(*again, 0.3)
    starter = Path("scene/play.yaml")
    assert "lasts 0.30 s" in starter.read_text()
    edited = starter.read_bytes() + "# mon idée\n".encode("cp1252")
    starter.write_bytes(edited)
    assert cli.answer(*again, 0.2)["frames"] == 2
    assert starter.read_bytes() == edited
    assert "Kept your" in cli.notices


@pytest.mark.parametrize("output", ["scene", "new/deep/scene"])
@pytest.mark.parametrize("share", [0, 0.6], ids=["empty", "truncated"])
def test_a_broken_video(cli, share, output):
    data = Path("clip.mp4").read_bytes()
    Path("broken.mp4").write_bytes(data[: int(share * len(data))])
    assert "broken.mp4" in cli.refusal("track", "broken.mp4", "-o", output)


@pytest.mark.parametrize("picture", ["pitch", "black"])
def test_a_clip_without_players(cli, picture):
    frame = np.full((120, 208, 3), (60, 140, 60) if picture == "pitch" else 0, np.uint8)
    write_video(Path("nobody.mp4"), [frame] * 4, Fraction(10))
    assert "No players were found in nobody.mp4" in cli.refusal("track", "nobody.mp4", "-o", "scene")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.mp4 -o new/scene", "absent.mp4"),
        ("play.yaml -o scene", "play.yaml"),
        ("clip.mp4 -o scene --start 5", "past the end"),
        ("clip.mp4 -o scene --start -1", "--start"),
        ("clip.mp4 -o scene --duration 0", "--duration"),
        ("clip.mp4 -o scene --duration 0.1", "at least 2 frames"),
        ("clip.mp4 -o scene --fps nan", "--fps"),
        ("clip.mp4 -o scene --preset hd", "Choose from: svi"),
        ("clip.mp4 -o scene --preset svi --fps 30", "Leave --fps out"),
        ("clip.mp4 -o scene --boxes true.txt --detector blobs", "not both"),
        ("clip.mp4 -o scene --boxes absent.txt", "absent.txt"),
        ("clip.mp4 -o scene --boxes play.yaml", "play.yaml, line 1"),
        ("clip.mp4 -o scene --detector runs/best.pt", "runs/best.pt do not exist"),
        ("clip.mp4 -o true.txt", "is a file"),
        ("clip.mp4 -o true.txt/scene", "Cannot write"),
        ("clip.mp4 -o .", "another output folder"),
        ("clip.mp4 -o out", "already holds boxes.txt"),
        ("scene/clip.mp4 -o scene", "itself"),
        pytest.param(f"clip.mp4 -o {'x' * 300}", "too long", id="long output"),
        pytest.param(f"clip.mp4 -o new/{'x' * 300}/scene", "too long", id="long new output"),
        pytest.param(f"{'x' * 300} -o scene", "too long", id="long input"),
    ],
)
def test_a_mistake(cli, arguments, words):
    assert words in cli.refusal("track", *arguments.split())
