import json
import os
import random
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from filelock import FileLock

from counterplay.core.errors import OutputError
from counterplay.io.digests import digest_of
from counterplay.io.outputs import (
    check_output,
    drafts,
    locked,
    output_file,
    output_folder,
    scratch_folder,
    staged_file,
    updated_folder,
)
from counterplay.io.outputs.ownership import LEDGER
from tests.kills import leftovers, states_at_each_rename


def tree(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = (path for path in files if not any(part.startswith(".") for part in path.parts))
    return {path.as_posix(): (folder / path).read_text() for path in shown}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_tree(target, text, *names, by="test", **options):
    with output_folder(target, by=by, **options) as draft:
        fill(draft, dict.fromkeys(names, text))


def write_file(target, text, by="test", **options):
    with output_file(target, by=by, **options) as draft:
        draft.write_text(text)


def test_a_file_appears_only_when_whole(tmp_path):
    target = tmp_path / "new" / "a.txt"
    with staged_file(target) as draft:
        draft.write_text("new")
        assert draft.name == "a.txt"
        assert not target.exists()
    assert os.listdir(target.parent) == ["a.txt"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "Disk full"), OutputError)]
)
def test_a_failure_leaves_the_old_outputs(tmp_path, failure, raised):
    write_tree(tmp_path, "old", "a.txt")
    with pytest.raises(raised), output_file(tmp_path / "a.txt", by="test") as draft:
        draft.write_text("new")
        raise failure
    for target in (tmp_path, tmp_path / "new" / "folder"):
        with pytest.raises(raised), output_folder(target, by="test") as draft:
            fill(draft, {"a.txt": "new"})
            raise failure
    assert tree(tmp_path) == {"a.txt": "old"}
    assert not leftovers(tmp_path)
    assert not (tmp_path / "new").exists()


def test_a_folder_replaces_its_own_files_and_keeps_the_others(tmp_path):
    target = tmp_path / "out"
    write_tree(target, "first", "a", "gone/1", "half/1", "edited")
    fill(target, {"mine": "kept", "half/mine": "kept", "edited": "kept"})
    write_tree(target, "second", "a", "b")
    assert tree(target) == {"a": "second", "b": "second"} | dict.fromkeys(
        ("mine", "half/mine", "edited"), "kept"
    )
    assert not (target / "gone").exists()
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("mine", ["a", "a/0", "a/0/notes"])
def test_a_folder_replaces_nothing_that_it_did_not_write(tmp_path, mine):
    write_tree(tmp_path, "first", "b")
    fill(tmp_path, {mine: "mine"})
    with pytest.raises(OutputError, match="in the way"):
        write_tree(tmp_path, "second", "a/0", "b")
    assert tree(tmp_path) == {mine: "mine", "b": "first"}


def test_a_file_is_replaced_only_by_its_command_and_only_while_unchanged(tmp_path):
    target = tmp_path / "a.txt"
    write_file(target, "first")
    write_file(target, "second")
    with pytest.raises(OutputError, match="`other` did not write"):
        write_file(target, "third", by="other")
    target.write_text("edited")
    with pytest.raises(OutputError, match=r"a\.txt has been changed since `test` wrote it"):
        write_file(target, "third")
    assert tree(tmp_path) == {"a.txt": "edited"}


@pytest.mark.parametrize("before", ["", "new"])
def test_nothing_is_lost_with_an_empty_file_or_an_equal_one(tmp_path, before):
    fill(tmp_path, {"a": before})
    write_file(tmp_path / "a", "new")
    assert tree(tmp_path) == {"a": "new"}


@pytest.mark.parametrize("spelling", ["out/a/1", "out/a/../a/1", "out/a/1#7", "out/a", "out", "link"])
def test_an_input_is_never_replaced_however_it_is_spelled(tmp_path, spelling):
    write_tree(tmp_path / "out", "first", "a/1")
    (tmp_path / "link").symlink_to(tmp_path / "out/a/1")
    with pytest.raises(OutputError, match="itself, which is an input"):
        write_tree(tmp_path / "out", "second", "a/1", inputs=[None, tmp_path / spelling])
    write_tree(tmp_path / "out", "second", "b", inputs=[tmp_path / spelling])
    assert tree(tmp_path / "out") == {"a/1": "first", "b": "second"}


def test_an_output_may_lie_inside_a_folder_that_is_read(tmp_path):
    for text in ("first", "second"):
        write_tree(tmp_path / "out", text, "a", inputs=[tmp_path])
    assert tree(tmp_path) == {"out/a": "second"}


@pytest.mark.parametrize("name", ["../theirs", "link/theirs", "{root}/theirs"])
def test_a_ledger_from_someone_else_reaches_nothing_outside_its_folder(tmp_path, name):
    fill(tmp_path, {"theirs": "kept"})
    entry = ["test", name.format(root=tmp_path), digest_of(tmp_path / "theirs")]
    fill(tmp_path / "out", {LEDGER: f"damaged\n{json.dumps(entry)}"})
    (tmp_path / "out" / "link").symlink_to(tmp_path)
    write_tree(tmp_path / "out", "new", "a")
    assert (tmp_path / "theirs").read_text() == "kept"


def test_a_ledger_that_is_not_ours_to_write_gets_a_neighbour(tmp_path):
    fill(tmp_path, {"theirs": "kept"})
    (tmp_path / LEDGER).symlink_to(tmp_path / "theirs")
    for text in ("first", "second"):
        write_file(tmp_path / "a", text)
    assert tree(tmp_path) == {"theirs": "kept", "a": "second"}


@pytest.mark.parametrize("name", [".lock", ".update/notes", ".draft-notes/a", ".draft-12345678"])
def test_hidden_files_that_only_look_like_ours_survive(tmp_path, name):
    fill(tmp_path, {name: "mine"})
    if name.startswith(".draft"):
        write_tree(tmp_path, "new", "a")
    else:
        with pytest.raises(OutputError, match="in the way"):
            write_tree(tmp_path, "new", "a")
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda folder: write_file(folder, "new"), "is a folder"),
        (lambda folder: write_tree(folder / "file", "new", "a"), "is a file"),
        (lambda folder: write_file(folder / "file" / "a.txt", "new"), "Cannot write"),
        (lambda folder: write_file(folder / "link", "new"), "in the way"),
        (lambda folder: check_output(folder, by="test", names=["link"]), "in the way"),
    ],
)
def test_a_target_of_the_wrong_kind(tmp_path, write, words):
    fill(tmp_path, {"file": ""})
    (tmp_path / "link").symlink_to("file")
    with pytest.raises(OutputError, match=words):
        write(tmp_path)


@pytest.mark.parametrize(("record", "by"), [("conditioning.json", "condition"), ("table.csv", "sweep")])
def test_the_first_releases_listing_still_shows_what_is_whose(tmp_path, record, by):
    fill(tmp_path, {record: "old", "frames/1": "old", "edited": "old"})
    listing = [[name, digest_of(tmp_path / name)] for name in tree(tmp_path)]
    fill(tmp_path, {".written.json": json.dumps(listing), "edited": "mine"})
    write_tree(tmp_path, "other", "other", by="questions make")
    write_tree(tmp_path, "new", record, by=by)
    assert tree(tmp_path) == {record: "new", "edited": "mine", "other": "other"}


@pytest.mark.parametrize("seed", range(20))
def test_no_order_of_runs_and_edits_loses_a_users_file(tmp_path, seed):
    dice, names, writers, expected = random.Random(seed), ["a", "b", "c/1", "c/2"], {}, {}
    for step in map(str, range(12)):
        writer, chosen = dice.choice(["user", "one", "one", "two"]), dice.sample(names, dice.randint(1, 2))
        if writer == "user":
            fill(tmp_path, dict.fromkeys(chosen, step))
        elif any(writers.get(name, writer) != writer for name in chosen):
            with pytest.raises(OutputError):
                write_tree(tmp_path, step, *chosen, by=writer)
            chosen = []
        else:
            write_tree(tmp_path, step, *chosen, by=writer)
            writers = {name: owner for name, owner in writers.items() if owner != writer}
        writers |= dict.fromkeys(chosen, writer)
        expected = {name: step if name in chosen else expected[name] for name in writers}
        assert tree(tmp_path) == expected


def test_a_kill_leaves_the_old_folder_or_the_new_and_what_is_edited_after_it_stays(tmp_path):
    work = tmp_path / "work"
    write_tree(work, "old", "a", "b/1", "gone")
    old, new = tree(work), {"a": "new", "b/1": "old", "c": "new"}

    def write():
        with output_folder(work, by="test") as draft:
            fill(draft, new)

    states = states_at_each_rename(work, write, tmp_path / "kills")
    assert len(states) == 1 + len(new)
    for state in states:
        fill(state, {"a": "edited"})
        with locked(state):
            assert tree(state) in (old | {"a": "edited"}, new | {"a": "edited"})
        assert not leftovers(state)


def test_a_mend_that_the_first_release_left_half_done_is_finished(tmp_path):
    fill(tmp_path, {"scene.json": "old", "boxes.txt": "new", ".update/scene.json": "new"})
    with updated_folder(tmp_path, by="test"):
        assert tree(tmp_path) == {"scene.json": "new", "boxes.txt": "new"}


def test_a_writer_waits_for_the_lock_or_says_that_it_is_held(tmp_path):
    writer = threading.Thread(target=write_tree, args=(tmp_path, "new", "a"))
    with FileLock(tmp_path / ".lock"):
        with pytest.raises(OutputError, match="Another run is writing"), locked(tmp_path, wait=False):
            pass
        writer.start()
        writer.join(0.2)
        assert tree(tmp_path) == {}
    writer.join()
    assert tree(tmp_path) == {"a": "new"}


def test_a_draft_is_cleared_once_its_process_is_dead_and_not_before(tmp_path):
    program = (
        "import sys; from counterplay.io.outputs import scratch_folder\n"
        "with scratch_folder(sys.argv[1]) as folder: print(folder, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], **pipes) as other:
        theirs = tmp_path / other.stdout.readline().strip()
        with scratch_folder(tmp_path):
            assert theirs.is_dir()
        other.kill()
    with scratch_folder(tmp_path):
        assert not theirs.exists()
    assert list(tmp_path.iterdir()) == []


def test_a_draft_that_another_process_clears_before_it_is_locked_is_made_again(tmp_path, monkeypatch):
    lock = drafts.FileLock

    @contextmanager
    def cleared_first(path):
        monkeypatch.setattr(drafts, "FileLock", lock)
        path.parent.rmdir()
        yield path.open("w")

    monkeypatch.setattr(drafts, "FileLock", cleared_first)
    with drafts.scratch_folder(tmp_path) as folder:
        assert folder.is_dir()
    assert list(tmp_path.iterdir()) == []
