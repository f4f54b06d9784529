import sys
from collections import Counter
from fractions import Fraction
from itertools import groupby, product

import numpy as np
import pytest

from counterplay.core.installation import has_extra
from counterplay.core.tracks import Tracks
from counterplay.drawn import DrawnMatch
from counterplay.evaluate.what_if import track_players
from counterplay.io.video import Clip
from counterplay.metrics import video_miou
from counterplay.trackers import load_detector, pipeline
from counterplay.trackers.identity.numbers import numbers_in_boxes
from counterplay.trackers.identity.shirt_reading import number_chances

FPS = 4


@pytest.fixture(scope="module")
def drawn():
    """Each player's id is the number on their back."""
    match = DrawnMatch(seed=1, size=(1280, 720), fps=FPS, frames=8)
    return match, np.array(list(match.frames()))


def test_the_chance_of_each_number_is_the_sum_over_its_spellings():
    steps, expected = np.random.default_rng(0).dirichlet(np.ones(11), 4), Counter()
    for path in product(range(11), repeat=4):
        text = "".join(str(symbol - 1) for symbol, _ in groupby(path) if symbol)
        if 0 < len(text) < 3:
            expected[int(text)] += steps[range(4), path].prod()
    assert number_chances(steps) == pytest.approx([expected[number] for number in range(100)])


@pytest.mark.slow
@pytest.mark.parametrize("with_extra", [True, False])
def test_given_boxes_get_the_numbers_on_their_backs(drawn, with_extra, monkeypatch, caplog):
    if not with_extra:
        monkeypatch.setitem(sys.modules, "rapidocr", None)
    elif not has_extra("ocr"):
        pytest.skip("needs the ocr extra")
    match, frames = drawn
    numbers = numbers_in_boxes(frames, FPS, match.tracks.players, match.teams)
    given = {player: number for player, number in numbers.items() if number is not None}
    assert len(given) >= 2 and all(player == number for player, number in given.items())
    assert ["pip install '.[ocr]'" in notice for notice in caplog.messages] == ([] if with_extra else [True])


def test_people_too_small_to_read_have_no_number():
    specks = Tracks.from_pixels([0, 0], [1, 2], np.array([[5, 5, 9, 15], [30, 5, 34, 15]]), (64, 64))
    assert numbers_in_boxes(np.zeros((1, 64, 64, 3), np.uint8), 25, specks, {1: 0, 2: 0}) == {
        1: None,
        2: None,
    }


@pytest.mark.slow
def test_found_players_get_their_numbers(drawn):
    match, frames = drawn
    analysis = pipeline.analyse(Clip(frames, Fraction(FPS)), load_detector(), numbers=True)
    pairs = video_miou(match.tracks.players, analysis.tracks.players).pairs
    given = {true: analysis.people[found].number for true, found in pairs.items()}
    assert sum(true == number for true, number in given.items()) >= 2
    assert all(number in (true, None) for true, number in given.items())


@pytest.mark.thorough
def test_scoring_reads_no_numbers(drawn, monkeypatch):
    monkeypatch.setattr(pipeline, "with_numbers", lambda *_: pytest.fail("scores would depend on the extra"))
    assert len(track_players(Clip(drawn[1][:2], Fraction(FPS)), load_detector()).ids) > 5
