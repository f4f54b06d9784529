import numpy as np
import pytest

from counterplay import CounterplayError
from counterplay.motion import predict_players
from tests.support.data import DATA, nba_plays
from tests.support.man_to_man import COURTS, man_to_man, sent

TEAMS = [0] * 5 + [1] * 5 + [None]
sports = pytest.mark.parametrize("sport", COURTS)


def positions_of(passage, hidden=slice(5, 10), seconds=1):
    positions = np.concatenate([passage.places, passage.ball[:, None, :2]], axis=1)
    positions[round(seconds * passage.fps) :, hidden] = np.nan
    return positions


@sports
@pytest.mark.parametrize("seed", range(6))
def test_any_players_with_any_gaps_are_filled_in_without_a_jump(sport, seed):
    random = np.random.default_rng(seed)
    real = man_to_man(sport, seed, fps=random.choice([5, 8.33, 15, 30, 59.94]), seconds=random.uniform(1, 12))
    chosen = random.permutation(11)[: random.integers(1, 12)]
    positions = positions_of(real, hidden=[])[:, chosen]
    for path in positions.swapaxes(0, 1):
        first, last = sorted(random.integers(0, len(path) + 1, 2))
        path[max(first, 1) if last == len(path) else first : last] = np.nan
        path[random.integers(last, len(path) + 1) + 1 :] = np.nan
    given = positions.copy()

    found = predict_players(positions, [TEAMS[each] for each in chosen], real.fps, COURTS[sport])

    assert np.array_equal(positions, given, equal_nan=True)
    assert np.array_equal(found[np.isfinite(given)], given[np.isfinite(given)])
    assert real.court.contains(found, margin=3).all()
    speeds = np.linalg.norm(np.diff(found[:, chosen != 10], axis=0), axis=2) * real.fps
    assert speeds.max(initial=0) < real.court.top_speed


@sports
def test_a_marker_follows_the_future_that_is_given(sport):
    real = man_to_man(sport)
    play = sent(real, 1, (3, -3), start=1.2)
    stays, follows = (
        predict_players(positions_of(each), TEAMS, 25, COURTS[sport])[-1, 6] for each in (real, play)
    )
    assert (follows - stays) @ (1, -1) / np.sqrt(2) > 1


def test_the_order_the_labels_the_end_and_the_rate_do_not_matter():
    real = sent(man_to_man("basketball", fps=50), 1, (3, -3), start=1.2)
    positions, order = positions_of(real, seconds=0.98), np.random.default_rng(0).permutation(11)
    expected = predict_players(positions, TEAMS, 50, "nba")
    shuffled = predict_players(positions[:, order], [TEAMS[each] for each in order], 50, "nba")
    assert shuffled == pytest.approx(expected[:, order], abs=1e-3)
    mirror = np.array([real.court.length, 0])
    assert mirror + [-1, 1] * predict_players(
        mirror + [-1, 1] * positions, TEAMS, 50, "nba"
    ) == pytest.approx(expected, abs=1e-3)
    assert predict_players(positions[::2], TEAMS, 25, "nba") == pytest.approx(expected[::2], abs=0.01)
    assert predict_players(positions, [1] * 5 + [0] * 5 + [None], 50, "nba") == pytest.approx(
        expected, abs=1e-3
    )


@sports
def test_each_seed_gives_its_own_future_from_the_same_past(sport):
    positions = positions_of(man_to_man(sport), hidden=slice(None))
    first, again, other = (
        predict_players(positions, TEAMS, 25, COURTS[sport], seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    apart = np.linalg.norm(first - other, axis=2).mean(axis=1)
    assert apart[24] == 0
    assert apart[25] < 0.1 < 0.5 < apart[-1]


def test_someone_never_seen_stays_unknown_and_changes_nothing():
    positions = positions_of(man_to_man("basketball"))
    without = predict_players(positions[:, 1:], TEAMS[1:], 25, "nba")
    positions[:, 0] = np.nan
    found = predict_players(positions, TEAMS, 25, "nba")
    assert np.isnan(found[:, 0]).all()
    assert found[:, 1:] == pytest.approx(without)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"positions": np.zeros((5, 2))}, r"shape \(5, 2\)"),
        ({"positions": "here"}, "must be numbers"),
        ({"positions": np.full((5, 2, 2), 900)}, "far off the court"),
        ({"teams": [0]}, "1 entries for the 2 paths"),
        ({"teams": [0, 2]}, "has 2"),
        ({"teams": [None, None]}, "only one ball"),
        ({"fps": 0}, "`fps` is 0"),
        ({"court": "tennis"}, "no model of how players move in tennis"),
        ({"model": "missing.onnx"}, "missing.onnx does not exist"),
    ],
)
def test_bad_arguments_are_named(change, words):
    with pytest.raises(CounterplayError, match=words):
        predict_players(
            **{"positions": np.ones((5, 2, 2)), "teams": [0, 1], "fps": 25, "court": "nba"} | change
        )


def test_a_file_that_is_no_movement_network_is_refused(tmp_path):
    from counterplay.models.onnx_graphs import PACKAGED

    (tmp_path / "text.onnx").write_text("not a network")
    for model, words in [
        (tmp_path / "text.onnx", "cannot be read"),
        (PACKAGED / "ball_network.onnx", "not a movement"),
    ]:
        with pytest.raises(CounterplayError, match=words):
            predict_players(np.ones((5, 2, 2)), [0, 1], 25, "nba", model=model)


def test_real_defenders_are_foreseen_far_better_than_by_a_marking_rule():
    """On these games a man-marking rule misses by 1.49 m, and standing still by 3.1 m."""
    if not (DATA / "tracking" / "sportvu_val.npz").exists():
        pytest.skip("needs the SportVU plays")
    misses = []
    for real in [play[-50:-9] for play in nba_plays("val") if len(play) >= 50][::4]:
        holders = np.linalg.norm(real[:, 1:] - real[:, :1], axis=2).argmin(axis=1)
        defence, given = slice(6, 11) if np.median(holders) < 5 else slice(1, 6), real.copy()
        given[8:, defence] = np.nan
        found = predict_players(given, [None, *TEAMS[:10]], 1 / 0.12, "nba")
        misses.append(np.linalg.norm(found - real, axis=2)[8:, defence].mean())
    assert np.mean(misses) < 0.85
