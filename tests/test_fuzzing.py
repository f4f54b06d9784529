"""A damaged file gives a result or an error of ours. `python -m benchmarks.fuzz` tries many more."""

from collections import Counter

import pytest

from counterplay import CounterplayError
from counterplay.motion.resolve import resolve_players
from tests.support.fuzz import Readers


@pytest.mark.parametrize("cases", [40, pytest.param(300, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("kind", Readers.KINDS)
def test_damage_gives_a_result_or_a_clear_error(match, calibrated_scene, tmp_path, kind, cases):
    readers = Readers(match, calibrated_scene, tmp_path)
    readers.use_samples(kind)
    outcomes = Counter(readers.outcome(kind, seed) for seed in range(cases))
    assert outcomes.keys() == {"result", "refused"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("copies: {" + "9" * 30 + ": {of: 3, offset: [0, 20]}}", "named by their id"),
        ("goals: {5: {box: [200, 100, 215, 1e308]}}", "`box` must be four numbers"),
        ("players: {3: {go_to: {at: centre, offset: [1e308, 1]}}}", "`go_to` must be two numbers"),
    ],
)
def test_a_number_too_large_to_calculate_with_is_refused(calibrated_scene, tmp_path, text, words):
    (tmp_path / "play.yaml").write_text(text)
    with pytest.raises(CounterplayError, match=f"play.yaml, line 1.*{words}"):
        resolve_players(calibrated_scene, tmp_path / "play.yaml")
