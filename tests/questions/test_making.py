import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from counterplay import CounterplayError, Play, Tracks, make_questions, score_method
from counterplay.core.boxes import feet
from counterplay.courts.catalogue import court_named
from counterplay.metrics.questions import read_questions
from counterplay.metrics.spatial import answer_score
from counterplay.questions import making
from counterplay.questions.asking import zone_question
from counterplay.questions.ball import ball_point
from counterplay.questions.frame_facts import FrameFacts
from counterplay.results.catalogue import SPATIAL_CATEGORIES
from tests.questions.oracle import BALL, true_reply

NO_BOXES = np.zeros((0, 4))


def made_with(ball, scene, folder, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(making, "ball_of", lambda _: ball)
        made = make_questions(scene, folder, **options)
    return made, json.loads(made.file.read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("questions")


@pytest.fixture(scope="module")
def entries(match, calibrated_scene, folder):
    return made_with(match.tracks.of(BALL), calibrated_scene, folder, per_category=24)[1]


@pytest.mark.parametrize("category", SPATIAL_CATEGORIES)
def test_the_truth_agrees(match, entries, category):
    asked = [entry for entry in entries if entry["category"] == category]
    scores = [answer_score(category, entry["answer"], true_reply(match, entry)) for entry in asked]
    assert np.mean(scores) >= (0.9 if category.startswith(("distance", "localization")) else 1)


def test_letters_are_balanced_and_nothing_is_asked_twice(entries):
    assert len({(entry["image_id"], entry["question"]) for entry in entries}) == len(entries)
    kinds = [(entry["category"], len(re.findall("^[A-D]: ", entry["question"], re.M))) for entry in entries]
    right = Counter(zip(kinds, (entry["answer"] for entry in entries), strict=True))
    for kind in {kind for kind in kinds if kind[1]}:
        assert np.ptp([right[kind, letter] for letter in "ABCD"[: kind[1]]]) <= 1


@pytest.mark.parametrize("part", ["pelvis", "head", "left hand", "right hand", "left foot", "right foot"])
def test_the_truth_agrees_about_each_part(match, entries, part):
    asked = [entry for entry in entries if f"the {part} of Player" in entry["question"]]
    scores = [answer_score(entry["category"], entry["answer"], true_reply(match, entry)) for entry in asked]
    assert len(scores) >= 3
    assert np.mean(scores) >= 0.9


def test_the_truth_agrees_about_players_own_sides(match, entries):
    asked = [entry for entry in entries if "To their left" in entry["question"]]
    assert len(asked) >= 10
    assert [entry["answer"] for entry in asked] == [true_reply(match, entry) for entry in asked]


def test_the_conventions_are_stated_and_no_height_is_assumed(entries):
    for entry in entries:
        preamble, *rest = entry["question"].splitlines()
        assert "a player's own for body parts" in preamble
        assert "0.95" not in preamble
        assert ("origin" in rest[0]) == (entry["category"] == "localization")
    heights = [entry for entry in entries if entry["category"].endswith("height")]
    assert len({entry["answer"] for entry in heights if "pelvis" in entry["question"]}) > 1


def test_both_layouts_hold_the_same_questions_and_their_pictures(entries, folder):
    for entry, chat in zip(entries, json.loads((folder / "sharegpt.json").read_text()), strict=True):
        assert list(entry) == ["image_id", "question", "answer", "category"]
        user = {"role": "user", "content": f"<image> {entry['question']}"}
        assert chat == {
            "messages": [user, {"role": "assistant", "content": entry["answer"]}],
            "images": [entry["image_id"]],
        }
    for name in {entry["image_id"] for entry in entries}:
        with Image.open(folder / name) as picture:
            assert picture.size == (1280, 738)


@pytest.mark.slow
def test_a_ball_that_was_not_found_is_not_asked_about_and_a_seed_repeats(match, calibrated_scene, tmp_path):
    (made, first), (_, again), (_, other) = (
        made_with(match.tracks[:0], calibrated_scene, tmp_path, per_category=1, seed=seed)
        for seed in (1, 1, 2)
    )
    assert made.not_asked == {name: "the ball was not found" for name in SPATIAL_CATEGORIES if "ball" in name}
    assert not any("the ball" in entry["question"] for entry in first)
    assert first == again != other


@pytest.mark.parametrize(
    ("sport", "height", "flying"),
    [
        ("soccer", lambda t: 0.11 + 0 * t, False),
        ("soccer", lambda t: 2 - 4.905 * t**2, True),
        pytest.param("soccer", lambda t: 0.11 + abs(3 * t), None, id="a bounce"),
        pytest.param("basketball", lambda t: 1.2 + 0 * t, None, id="carried"),
        pytest.param("badminton", lambda t: 2 - 4.905 * t**2, None, id="drag"),
    ],
)
def test_the_ball_is_placed_only_where_one_camera_can_tell(match, sport, height, flying):
    camera = replace(match.calibration, court=replace(match.calibration.court, sport=sport))
    frames = np.arange(13)
    times = (frames - 6) / 15
    points = np.column_stack([28 + 4 * times, 12 + times, height(times)])
    found = ball_point(camera, 6, 15, frames, camera.project(frames, points), NO_BOXES)
    assert (found and found[2]) is flying
    assert found is None or found[0] == pytest.approx(points[6], abs=0.01)


def test_a_zone_that_also_holds_him_is_no_option_and_edges_are_left_out():
    pitch = court_named("soccer")
    (draft,) = zone_question(pitch, "zone", "him", np.array([3, 34]), 0.3)
    assert draft.answer == "The left goal area"
    assert not any("left" in option for option in draft.wrong)
    assert not list(zone_question(pitch, "zone", "him", np.array([5.4, 34]), 0.3))


def test_goals_become_questions_that_score_t8_takes(calibrated_scene, tmp_path):
    play = Play(units="metres").goal(3, (28, 12)).goal(4, (56 * 2 / 3, 14)).goal(7, (38.2, 19))
    made = make_questions(calibrated_scene, tmp_path / "q", play=play)
    assert list(made.not_asked) == ["player 4"]
    asked = read_questions(made.file)
    assert [one.options[one.gold] for one in asked] == ["The middle third", "The right third"]
    assert asked[0].start_box == pytest.approx(calibrated_scene.tracks.of(3).box[0], abs=1e-5)
    replies = [{"type": one.type, "id": one.id, "answer": asked[0].gold} for one in asked]
    (tmp_path / "replies.json").write_text(json.dumps(replies))
    (tmp_path / "tracks").mkdir()
    (tmp_path / "tracks/scene.txt").write_text((calibrated_scene.folder / "boxes.txt").read_text())
    run = score_method(
        "t8", tmp_path / "q", tracks=tmp_path / "tracks", questions=made.file, judge=tmp_path / "replies.json"
    )
    assert (run.summary["total_correct"], run.summary["total_count"]) == (1, 2)


def test_refusals_write_nothing(scene, calibrated_scene, tmp_path):
    for source, options, message in [
        (scene, {}, "not calibrated"),
        (calibrated_scene, {"per_category": 0}, "1 or more"),
        (calibrated_scene, {"play": Play().remove(3)}, "no goals"),
    ]:
        with pytest.raises(CounterplayError, match=message):
            make_questions(source, tmp_path / "q", **options)
    assert not (tmp_path / "q").exists()


@pytest.mark.slow
def test_replacing_a_different_set_is_announced(match, calibrated_scene, tmp_path, caplog):
    for seed, announced in [(0, False), (0, False), (1, True)]:
        made_with(match.tracks.of(BALL), calibrated_scene, tmp_path, per_category=1, seed=seed)
        assert ("no longer fit" in caplog.text) == announced


def facts_of(match, boxes, ball=()):
    people = Tracks.from_pixels(0, np.arange(1, len(boxes) + 1), np.array(boxes, float), match.size)
    paths = {
        each: match.calibration.locate(0, feet(np.array(box, float)))[None]
        for each, box in enumerate(boxes, 1)
    }
    found = Tracks.from_pixels(0, BALL, np.reshape(ball, (-1, 4)), match.size)
    return FrameFacts.at(0, match.calibration, match.fps, people, paths, found)


def test_someone_behind_another_is_boxed_but_not_asked_about(match):
    box = match.tracks.players.at(0).pixels(match.size)[2]
    facts = facts_of(match, [box, box - [1, 2, 1, 2], np.add(box, [40, 0, 40, 0])])
    assert (list(facts.boxes), list(facts.standing)) == ([1, 2, 3], [1, 3])


@pytest.mark.parametrize("tall", [14, 60])
def test_no_number_covers_the_ball(match, tmp_path, tall):
    facts = facts_of(match, [(200, 120, 220, 120 + tall)], [208, 114, 212, 118])
    making.write_picture(tmp_path / "marked.jpg", np.zeros((240, 416, 3), np.uint8), facts)
    marked = np.array(Image.open(tmp_path / "marked.jpg").resize(match.size))
    assert marked[115:117, 209:211].max() < 60
    assert (marked[:119].max(axis=2) > 150).sum() > 10  # the number is still shown
