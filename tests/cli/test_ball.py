"""The `ball` command."""

import pytest

from counterplay import Scene
from tests.support.ball import centres, true_ball


@pytest.mark.slow
def test_points_are_kept_until_forgotten(cli, short_match):
    truth = centres(true_ball(short_match), Scene("scene")).round(1).tolist()
    cli.answer("ball", "scene", "--at", 0.1, *truth[1], "--at", 0.4, *truth[4])
    answer = cli.answer("ball", "--at", 0.7, *truth[7], "scene", "-o", "ball.png")
    assert answer["points"] == [[frame / 10, *truth[frame]] for frame in (1, 4, 7)]
    assert answer["found"] >= 7
    assert (cli.folder / "ball.png").read_bytes().startswith(b"\x89PNG")
    assert cli.answer("ball", "scene", "--forget")["points"] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--at", 9, 10, 10], "no moment at 9 s"),
        (["--at", "nan", 10, 10], "no moment"),
        (["--at", 0, -5, 10], "not a pixel"),
        (["--at", 0, 0.5, 0.5], "not a pixel"),
        (["--at", 0, 10], "Give seconds, x and y"),
        (["--at", 0, 10, 10, "--at", 0.01, 50, 50], "one ball"),
        (["-o", "ball.jpg"], ".png"),
    ],
)
def test_mistakes_are_named(cli, arguments, words):
    assert words in cli.refusal("ball", "scene", *arguments)
