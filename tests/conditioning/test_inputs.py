"""Goals: as typed, as scripted, and to and from the benchmark's captions.json."""

import copy
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from counterplay import Play, Scene, Tracks, draw_preview
from counterplay.conditioning import script
from counterplay.conditioning.inputs import generator_inputs
from counterplay.core.errors import CounterplayError, PlayError
from counterplay.courts import court_named
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.io.svi.captions import write_captions
from counterplay.motion.resolve import resolve_players

SIZE = np.array([416, 240] * 2)
GOLDEN = Path(__file__).parents[1] / "golden" / "conditioning" / "t8_first_last"
TEXT = """\
sport: basketball  # 2 targets
instruction: "Jokić: #23 drives"
goals:
  7: {to: [210, 170], action: Drive, jersey: "#23"}
  3:
    box: [100, 120, 118, 165]
    jersey: 00
"""
BUILT = (
    Play(sport="basketball")
    .goal(7, np.array([210, 170]), action="Drive", jersey=23)
    .instruct("Jokić: #23 drives")
    .goal(3, box=(100, 120, 118, 165), jersey="#00")
)


def inputs_for(scene, play):
    return generator_inputs(resolve_players(scene, play))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "play.yaml"


def load(file, text, encoding="utf-8"):
    file.write_bytes(text.encode(encoding))
    return Play.load(file)


def with_tracks(scene, tracks):
    other = copy.copy(scene)
    other.tracks = tracks
    return other


def starting_at(scene, boxes):
    """The scene with these boxes, by id, and no others in its first frame."""
    first = Tracks(0, list(boxes), list(boxes.values()))
    return with_tracks(scene, Tracks.concatenate([first, scene.tracks[scene.tracks.frame > 0]]))


def captions(folder, **clips):
    def corners(box):
        return dict(zip(["x1", "y1", "x2", "y2"], map(float, box), strict=True))

    end = corners([0.5, 0.5, 0.54, 0.7])
    entries = {
        clip: {"player_specifications": [{"start_bbox": corners(box), "end_bbox": end} for box in starts]}
        for clip, starts in clips.items()
    }
    (folder / "captions.json").write_text(json.dumps(entries))
    return folder / "captions.json"


def test_typed_built_saved_and_recorded_goals_are_equal_and_keep_their_order(file):
    assert load(file, TEXT) == BUILT
    assert [(player, goal.jersey) for player, goal in BUILT.goals.items()] == [(7, "#23"), (3, "#00")]
    play = BUILT.instruct("=1+1 \N{BASKETBALL AND HOOP}\n- a: #2")
    play.save(file)
    assert Play.load(file) == play
    assert load(file, json.dumps({"play": play.content()})) == play
    assert Play().goal(1, (5, 5)).goal(2, (5, 5)) != Play().goal(2, (5, 5)).goal(1, (5, 5))


def test_a_builder_replaces_the_goal_with_an_edit_and_back():
    assert Play().goal(3, (9, 9)).remove(3) == Play().remove(3)
    assert Play().remove(3).goal(3, (9, 9)) == Play().goal(3, (9, 9))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"#23"', "#23", 4, "unquoted #"),
        ("00\n", "#0\n", 7, "unquoted #"),
        ('"Jokić: #23 drives"', "Player #23 drives", 2, "`instruction` is cut short"),
        ('"Jokić: #23 drives"', "Play: a drive", 2, "in quotes"),
        ('"Jokić: #23 drives"', "[a, b]", 2, "a text in quotes"),
        ("jersey: 00", "jersey:", 7, "`jersey` is blank"),
        ("goals", "goal", 3, "Did you mean `goals`?"),
        ("action", "acton", 4, "player 7: unknown key `acton`. Did you mean `action`?"),
        ("action: Drive", "path: []", 4, "go under `players:`"),
        ("to: [210, 170], ", "", 4, "where the run ends"),
        ("[210, 170]", "[210]", 4, "two numbers"),
        ("[210, 170]", "210,170", 4, "{to: [420, 310]}"),
        (", 165]", "]", 6, "four numbers"),
        ("118, 165", "18, 45", 5, "`box` is empty"),
        ("jersey: 00", "to: [1, 2]", 5, "both `to` and `box`"),
        ('{to: [210, 170], action: Drive, jersey: "#23"}', "[210, 170]", 4, "3: {to: [610, 280]}"),
        ("goals:", "players: {7: {remove: true}}\ngoals:", 5, "both a goal and an edit"),
        ("  7:", "  77:", 4, "no player 77"),
        ("[210, 170]", "[0.5, 0.7]", 4, "not a pixel"),
        ("[210, 170]", "[520, 170]", 4, "cannot be seen"),
        ("[210, 170]", "[210, -115]", 4, "too high"),
        ("[100, 120, 118, 165]", "[0.2, 0.5, 0.3, 0.7]", 6, "not in the pixels of the 416x240"),
    ],
)
def test_a_mistake_is_named_with_its_line(file, scene, old, new, line, words):
    with pytest.raises(PlayError) as error:
        script(scene, load(file, TEXT.replace(old, new)))
    assert f"{file}, line {line}" in str(error.value)
    assert words in str(error.value)


def test_a_text_in_an_old_encoding_is_refused_not_garbled(file):
    with pytest.raises(PlayError, match=r"line 2.*UTF-8"):
        load(file, TEXT, "cp1250")


def test_a_late_entrant_can_have_no_goal(scene):
    late = with_tracks(scene, scene.tracks[(scene.tracks.id != 7) | (scene.tracks.frame >= 15)])
    with pytest.raises(PlayError, match=r"player 7.*come into view at 1\.00 s"):
        inputs_for(late, BUILT)


@pytest.mark.parametrize("seed", range(8))
def test_one_runs_from_the_real_box_to_the_goal(scene, match, seed):
    random = np.random.default_rng(seed)
    by_feet, by_box = random.choice(match.tracks.players.at(0).ids, 2, replace=False)
    x, y = random.uniform([60, 140], [350, 220])
    play = Play().goal(by_feet, (x, y)).goal(by_box, box=(x - 20, y - 50, x, y))
    asked = inputs_for(scene, play)
    left, _, right, bottom = asked.goals.targets[0].end * SIZE
    assert [(left + right) / 2, bottom] == pytest.approx([x, y], abs=1e-3)
    assert asked.goals.targets[1].end * SIZE == pytest.approx([x - 20, y - 50, x, y], abs=1e-3)
    for player, target in zip([by_feet, by_box], asked.goals.targets, strict=True):
        run = asked.trajectories.tracks.of(player)
        assert target.start == pytest.approx(match.tracks.of(player).box[0], abs=1e-5)
        assert run.frame[[0, -1]].tolist() == [0, 44]
        assert run.box[[0, -1]] == pytest.approx(np.array([target.start, target.end]), abs=1e-5)
        assert np.abs(np.diff(run.pixels((416, 240)), axis=0)).max() < 20


@pytest.mark.parametrize(
    ("play", "has_goals", "prompt"),
    [
        (Play().remove(3), False, "a realistic sports game video"),
        (Play(sport="soccer").remove(3), False, "a realistic soccer game video"),
        (BUILT.remove(3), False, "a realistic basketball game video. Jokić: #23 drives"),
        (Play(sport="soccer").goal(3, (99, 170)), True, "Instructions: a realistic soccer game video"),
        (BUILT, True, "Instructions: Jokić: #23 drives"),
    ],
)
def test_what_a_generator_is_told(scene, play, has_goals, prompt):
    asked = inputs_for(scene, play)
    assert (asked.goals is not None) == has_goals
    assert asked.prompt.partition(" Player_specifications: ")[0] == prompt


@pytest.mark.parametrize("play", [Play().remove(3), Play().goal(3, (99, 170))], ids=["paths", "goals"])
def test_the_prompt_names_the_sport_of_the_play_or_else_of_the_court(match, scene, tmp_path, play):
    folder = shutil.copytree(scene.folder, tmp_path / "scene")
    assert "a realistic sports game video" in inputs_for(scene, play).prompt
    write_calibration(folder / CALIBRATION, replace(match.calibration, court=court_named("soccer")))
    assert "a realistic soccer game video" in inputs_for(Scene(folder), play).prompt
    named = Play.from_content(play.content() | {"sport": "futsal"})
    assert "a realistic futsal game video" in inputs_for(Scene(folder), named).prompt


def test_no_shirt_number_is_invented(scene):
    assert inputs_for(scene, Play().goal(3, (99, 170))).goals.targets[0].specification["jersey_number"] == ""
    assert inputs_for(scene, Play().remove(3)).goals is None


def test_goals_come_back_from_captions_json(scene, tmp_path):
    first = inputs_for(scene, BUILT)
    write_captions(tmp_path / "mine.json", {"1": first.goals})
    second = inputs_for(scene, tmp_path / "mine.json")
    assert list(second.trajectories.play.goals) == [7, 3]
    assert second.prompt == first.prompt
    np.testing.assert_allclose(second.trajectories.tracks.box, first.trajectories.tracks.box, atol=1e-5)
    plain, marked = draw_preview(scene), draw_preview(scene, play=tmp_path / "mine.json")
    assert (plain != marked).any(axis=2).sum() > 200


def test_the_official_prompt_survives_a_tracker_and_a_saved_play(scene, file):
    tracked = {9: [0.21, 0.41, 0.29, 0.66], 2: [0.7, 0.36, 0.77, 0.6], 5: [0, 0.5, 0.06, 0.75]}
    clip = starting_at(scene, tracked)
    asked = inputs_for(clip, GOLDEN / "captions.json")
    assert list(asked.trajectories.play.goals) == [9, 2, 5]
    asked.trajectories.play.save(file)
    official = json.loads((GOLDEN / "case.json").read_text())["prompt"]
    assert asked.prompt == inputs_for(clip, file).prompt == official


def test_an_entry_is_quoted_as_it_stands(scene, tmp_path):
    path = captions(tmp_path, only=[scene.tracks.of(3).box[0] + 1e-9])
    players = json.loads(path.read_text())["only"]["player_specifications"]
    assert inputs_for(scene, path).prompt.endswith(json.dumps(players))


def test_targets_are_matched_all_at_once(scene, tmp_path):
    """The first target fits player 1 best, but the second fits nobody else."""
    clip = starting_at(scene, {1: [0.30, 0.5, 0.40, 0.7], 2: [0.33, 0.5, 0.43, 0.7]})
    path = captions(tmp_path, only=[[0.31, 0.5, 0.41, 0.7], [0.28, 0.5, 0.38, 0.7]])
    assert list(inputs_for(clip, path).trajectories.play.goals) == [2, 1]


def test_an_entry_is_chosen_by_id_or_by_the_scenes_name(scene, tmp_path):
    starts = {"007": [scene.tracks.of(7).box[0]], scene.folder.name: [scene.tracks.of(3).box[0]]}
    path = captions(tmp_path, **starts)
    assert list(inputs_for(scene, path).trajectories.play.goals) == [3]
    assert list(inputs_for(scene, f"{path}#007").trajectories.play.goals) == [7]


HIS, NOBODYS = [0.3, 0.5, 0.4, 0.7], [0.35, 0.5, 0.45, 0.7]


@pytest.mark.parametrize(
    ("clips", "choice", "words"),
    [
        ({"a": [HIS], "b": [HIS]}, "", r"holds 2 clips.*captions\.json#a"),
        ({"a": [HIS]}, "#b", "has no clip b"),
        ({}, "", "holds no clips"),
        ({"a": []}, "", "nobody has a goal"),
        ({"a": [HIS, NOBODYS]}, "", r"#a, target 2.*best IoU is 0\.33"),
        ({"a": [HIS, HIS]}, "", "player 1, and so does another"),
    ],
)
def test_captions_that_do_not_fit(scene, tmp_path, clips, choice, words):
    with pytest.raises(CounterplayError, match=words):
        script(starting_at(scene, {1: HIS}), f"{captions(tmp_path, **clips)}{choice}")
