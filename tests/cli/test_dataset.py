import json
from pathlib import Path

import pytest

COMMAND = ["dataset", "clip.mp4", "-o", "data", "--sport", "soccer", "--size", "416x240", "--frames", 9]
SETTINGS = {"sport": "soccer", "size": [416, 240], "fps": 15, "frames": 9}
VIDEO = {"name": "a.mp4", "digest": "0" * 64, "stretches": [{"first": 0, "stop": 9, "clip": "0000000"}]}
MANIFEST = {
    "format": "counterplay-dataset",
    "version": 1,
    "settings": SETTINGS,
    "detector": "counterplay",
    "videos": [VIDEO],
}


@pytest.mark.slow
def test_it_answers_with_what_the_folder_holds(cli):
    answer = cli.answer(*COMMAND, "true.txt")
    assert answer["t7"] == {"train": 1, "test": 0, "val": 0}
    assert (answer["skipped"], list(answer["failed"])) == ({"too_short": 0.2}, ["true.txt"])
    assert "frames are repeated" in cli.notices
    assert "nothing is in test and val" in cli.notices
    assert "1 train, 0 test, 0 val" in cli.run(*COMMAND).stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--size", "420x240"], "multiples of 16"),
        (["--frames", 80], "one more than a multiple of 4"),
        (["--fps", 0], "--fps is 0"),
        (["--sport", "a/b"], "plain words"),
        (["-o", "true.txt"], "is a file"),
    ],
)
def test_bad_flags_are_refused(cli, flags, words):
    assert words in cli.refusal(*COMMAND, *flags)


@pytest.mark.slow
def test_a_run_that_made_no_clip_does_not_bind_its_folder(cli):
    assert cli.run(*COMMAND, "--frames", "81").exit_code == 2
    assert cli.answer(*COMMAND)["t7"]["train"] == 1


def test_nothing_is_written_if_no_video_opens(cli):
    assert "true.txt is not a video" in cli.refusal("dataset", "true.txt", *COMMAND[2:])


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("T7/basketball/splits/train.txt", 69003, "already holds T7"),
        ("dataset.json", {"images": []}, "not written by this command"),
        ("dataset.json", MANIFEST | {"version": 2}, "Upgrade Counterplay"),
        ("dataset.json", MANIFEST | {"videos": 3}, "is damaged"),
        (
            "dataset.json",
            MANIFEST | {"settings": SETTINGS | {"size": [832, 480]}},
            "832x480, not --size 416x240",
        ),
        (
            "dataset.json",
            MANIFEST | {"detector": "best.pt"},
            "--detector best.pt, not --detector counterplay",
        ),
    ],
)
def test_a_folder_that_it_cannot_go_on_with_is_left_alone(cli, name, content, words):
    Path("data", name).parent.mkdir(parents=True)
    Path("data", name).write_text(json.dumps(content))
    assert words in cli.refusal(*COMMAND)
