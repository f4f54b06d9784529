"""Several moves in turn."""

import random
import re
from itertools import pairwise

import numpy as np
import pytest

from counterplay import Play, Swap, carry_play, check_play, mend_tracks
from counterplay.core.errors import PlayError
from counterplay.motion.resolve import resolve_players
from counterplay.plays.opening import play_for
from counterplay.plays.wording import in_words
from tests.support.shirts import numbered

FPS, METRES = 15, Play(units="metres")
CENTRE = np.array([28, 12.5])
TEXT = """\
units: metres
players:
  3:
    - {hold: true, until: 0.8}
    - go_to: centre
      by: 2
    - {mark: 7, distance: 2}
"""
BUILT = METRES.hold(3, until=0.8).then().go_to(3, "centre", by=2).then().mark(3, 7, distance=2)


def load(folder, text):
    (folder / "play.yaml").write_text(text)
    return Play.load(folder / "play.yaml")


def near(match, player, frame, step):
    return tuple((match.positions(player)[frame] + CENTRE + step).tolist())


def test_typed_built_and_saved_lists_are_equal(tmp_path):
    assert load(tmp_path, TEXT) == BUILT == Play.from_content(BUILT.content())
    assert load(tmp_path, BUILT.text_at(tmp_path / "play.yaml")) == BUILT
    assert load(tmp_path, TEXT.replace("mark: 7", "mark: 8")) != BUILT
    assert load(tmp_path, "players: {3: [{delay: 1}]}") == Play().delay(3, 1)
    assert repr(BUILT) == "Play(metres, 3: hold then go_to then mark)"
    assert in_words(BUILT)[0][1].startswith(
        "stands still until 0.8 s, then goes to centre by 2 s, then marks"
    )


def test_a_builder_adds_only_straight_after_then():
    assert BUILT.players[3].until == 0.8
    assert BUILT.delay(3, 1) == BUILT.then().pass_to(7, 1).delay(3, 1).model_copy(update={"ball": ()})
    assert BUILT.delay(3, 1) == METRES.delay(3, 1)
    # Taking one half out of a swap leaves what the other does afterwards.
    assert Play().swap(3, 5).then().hold(3, start=2).pace(5, 2) == Play().hold(3, start=2).pace(5, 2)
    with pytest.raises(PlayError, match="they have none"):
        BUILT.then().hold(4)
    with pytest.raises(PlayError, match="a goal takes the whole clip"):
        BUILT.then().goal(3, "centre")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (", until: 0.8", "", "line 5, player 3, move 2: the `hold` before it has no end"),
        ("by: 2", "by: 0.5", "line 6, player 3, move 2: 0.5 s is too early"),
        ("by: 2", "by: 9", "line 6, player 3, move 2: 9 s is past the end"),
        ("by: 2", "bye: 2", "line 6, player 3, move 2: unknown key `bye`. Did you mean `by`?"),
        ("centre", "sentre", "line 5, player 3, move 2: "),
        ("mark: 7", "mark: 70", "line 7, player 3, move 3: the scene has no player 70"),
        ("mark: 7", "mark: 3", "line 7, player 3, move 3: nobody can mark themselves"),
        ("mark: 7", "from: 0.5, mark: 7", "line 7, player 3, move 3: `from` must come after 0.8 s"),
        ("mark: 7, distance: 2", "swap: 7", "line 7, player 3, move 3: a swap exchanges two real runs"),
        ("mark: 7, distance: 2", "delay: 0", "line 7, player 3, move 3: this move changes nothing"),
        ("mark: 7, distance: 2", "t: 3, to: centre", "Put waypoints under `path:`"),
        ("{mark: 7, distance: 2}", "mark", "line 7, player 3, move 3: each move in a list must be like"),
        ("hold: true, until: 0.8", "remove: true", "line 5, player 3, move 2: no move can follow `remove`"),
        ("distance: 2}", "distance: 2}\n  7: {mark: 3}", "3 marks 7 marks 3, so nobody leads"),
        ("  3:\n", "  4: []\n  3:\n", "line 3, player 4: the list of moves is empty"),
        ("  3:\n", "  4:\n    - hold: true\n      until: 9\n  3:\n", "line 5, player 4: 9 s is past the end"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_move(calibrated_scene, tmp_path, old, new, words):
    with pytest.raises(PlayError, match=re.escape(words)):
        check_play(calibrated_scene, load(tmp_path, TEXT.replace(old, new)))


def test_they_hold_then_go_then_mark(match, calibrated_scene):
    spot = near(match, 3, 0, [1, 1])
    play = METRES.hold(3, until=0.8).then().go_to(3, spot, by=2).then().mark(3, 7)
    resolved = resolve_players(calibrated_scene, play)
    path = resolved.paths[3]
    assert np.linalg.norm(path[12] - path[11]) < 0.01
    assert path[30] == pytest.approx(spot, abs=0.01)
    assert np.linalg.norm(path[44] - path[30]) > 0.3
    assert np.flatnonzero(resolved.cues[3].opponents(45)[7]).tolist() == list(range(30, 45))


def test_a_move_starts_on_arrival_or_is_said_never_to(match, calibrated_scene):
    spot = near(match, 3, 0, [1.5, 0])
    path = resolve_players(calibrated_scene, METRES.go_to(3, spot).then().remove(3)).paths[3]
    gaps = np.linalg.norm(path - spot, axis=1)
    *before, last = gaps[np.isfinite(gaps)]
    assert last <= 0.3 < min(before)
    problems = check_play(calibrated_scene, METRES.go_to(3, (0, 0)).then().hold(3))
    assert any("so move 2 never starts" in problem.text for problem in problems)
    cut_short = check_play(calibrated_scene, METRES.go_to(3, (0, 0)).then().hold(3, start=1))
    assert "unreachable" not in [problem.kind for problem in cut_short]


def test_later_moves_that_are_made_from_the_real_run(match, calibrated_scene):
    real, waiting = match.positions(3) + CENTRE, METRES.hold(3, until=0.4).then()
    ends = {
        "offset": (waiting.offset(3, (0, 1)), real[44] + [0, 1]),
        "delay": (waiting.delay(3, 0.6), real[44 - 9]),
        "back": (METRES.offset(3, (0, 1)).then().offset(3, (0, 0), start=1), real[44]),
        # One second at the real pace, and 29 frames at half of it.
        "pace": (METRES.offset(3, (0, 0)).then().pace(3, 0.5, start=1), real[29:31].mean(axis=0)),
    }
    for name, (play, end) in ends.items():
        assert resolve_players(calibrated_scene, play).paths[3][44] == pytest.approx(end, abs=0.3), name


def test_two_may_mark_each_other_at_different_times(calibrated_scene):
    first = METRES.mark(3, 7).then().go_to(3, "centre", start=1)
    play = first.hold(7, until=1).then().mark(7, 3)
    paths = resolve_players(calibrated_scene, play).paths
    elsewhere = resolve_players(calibrated_scene, play.mark(3, 7).then().hold(3, start=1)).paths
    assert np.allclose(paths[7][:16], elsewhere[7][:16])
    assert np.linalg.norm(paths[7][44] - elsewhere[7][44]) > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_no_move_starts_with_a_jump(match, calibrated_scene, seed):
    rng = random.Random(seed)
    player, play, starts = rng.randint(1, 5), METRES, [0.2, rng.uniform(0.7, 1.3), rng.uniform(1.8, 2.3)]
    for start in starts:
        spot = near(match, player, round(start * FPS), [rng.uniform(-2, 2), rng.uniform(-2, 2)])
        name, *values = rng.choice(
            [("hold",), ("go_to", spot), ("mark", 8), ("offset", (1, -1)), ("pace", 1.2), ("delay", 0.5)]
        )
        earlier, play = (
            play,
            getattr(play.then() if play.players else play, name)(player, *values, start=start),
        )
    path = resolve_players(calibrated_scene, play).paths[player]
    before = resolve_players(calibrated_scene, earlier).paths[player]
    frames = [int(start * FPS) for start in starts[1:]]
    assert np.allclose(path[: frames[1] + 1], before[: frames[1] + 1], atol=0.05)
    for frame in frames:
        velocities = np.diff(path[frame - 1 : frame + 4], axis=0) * FPS
        # 7 m/s² is the limit, of which 1.3 times is borne.
        assert max(np.linalg.norm(b - a) * FPS for a, b in pairwise(velocities)) < 1.3 * 7, play


def test_every_move_follows_names_and_mends(calibrated_scene, tmp_path):
    scene = numbered(calibrated_scene, tmp_path / "scene")
    typed = TEXT.replace("3:", "red 4:").replace("mark: 7", "mark: blue 7")
    assert play_for(scene, load(tmp_path, typed)).players == BUILT.players
    with pytest.raises(PlayError, match="line 6, red 4, move 2: 9 s is past the end"):
        play_for(scene, load(tmp_path, typed.replace("by: 2", "by: 9")))
    bound = Play.from_content(BUILT.content(scene))
    mend_tracks(scene.folder, Swap(3, 4), Swap(7, 8))
    carried = carry_play(scene.folder, bound)
    assert carried.players == load(tmp_path, TEXT.replace("3:", "4:").replace("k: 7", "k: 8")).players
