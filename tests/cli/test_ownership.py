"""What every command with an output owes to the files that are there already, also when it is killed."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from filelock import FileLock
from typer.main import get_command

from counterplay import Delete, Play, Scene, make_questions, mend_tracks, mends_of, positions_of, track_clip
from counterplay.cli import app
from counterplay.core.errors import OutputError, SceneError
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.io.outputs import locked
from counterplay.io.outputs.ownership import LEDGER
from counterplay.io.pictures import write_png
from counterplay.results import ClipResult, Run, Store
from counterplay.trackers.ball.storage import given_points
from counterplay.workflows import demo, tracking
from tests.compatibility.freeze import FROZEN
from tests.kills import leftovers, states_at_each_rename
from tests.support.calibration import clicks

GOLDEN = Path(__file__).parents[1] / "golden" / "t7"
OUT = Path("o")
#: By command: its arguments, in which {} takes one value and then another, so that the output changes.
COMMANDS = {
    "track": ("clip.mp4 --boxes true.txt --duration {} -o o/scene", 0.4, 0.5),
    "simulate": ("scene --play {} -o o/run", "play.yaml", "other.yaml"),
    "preview": ("scene --at {} -o o/moment.png", 0, 0.5),
    "courts": ("{} -o o/court.png", "tennis", "badminton"),
    "positions": ("{} -o o/positions.csv", "scene", "mended"),
    "calibrate": ("frame.png --points {} -o o/overlay.png", "exact.json", "rough.json"),
    "ball": ("scene --at 0.2 {} 150 -o o/ball.png", 100, 200),
    "convert": ("true.txt --size {} -o o/boxes.xml", "416x240", "832x480"),
    "condition": ("scene --play {} -o o/inputs", "play.yaml", "other.yaml"),
    "sweep": ("scene --player 3 --vary delay={} --no-videos -o o/sweep", "0.1,0.2,0.3", 0.1),
    "suggest": ("long --player 7 --weigh 3 --best 1 --seed {} -o o/best", 1, 2),
    "talk": ("out --storyboard {} --width 320 -o o/talk.mp4", "real.yaml", "what_if.yaml"),
    "replay": ("scene {} -o o/play.yaml", "first.csv", "second.csv"),
    "mend carry": ("mended {} -o o/play.yaml", "play.yaml", "other.yaml"),
    "questions make": ("scene --per-category 1 --seed {} -o o/quiz", 1, 2),
    "questions export": ("{} -o o/for_training", "quiz_1", "quiz_2"),
    "questions score": ("{} --no-store -o o/predictions.json", "right.json", "wrong.json"),
    "score": (
        "t7 --reference golden/gt --tracks golden/pred --protocol {} --no-store -o o/s",
        "strict",
        "official",
    ),
    "results report": ("--store {} -o o/report.html", "first.db", "second.db"),
    "results export": ("--store {} -o o/table.csv", "first.db", "second.db"),
    "results table": ("--store {} -o o/table.tex", "first.db", "second.db"),
}
#: They resume or write as they go, and have such tests beside their others.
RESUMABLE = {"answer", "bench", "dataset", "doctor", "finetune", "index"}


@pytest.fixture(scope="module")
def workspace(workspace, short_match, calibrated_scene, tmp_path_factory):

    folder = shutil.copytree(workspace, tmp_path_factory.mktemp("ownership") / "workspace")
    shutil.copytree(GOLDEN, folder / "golden")
    shutil.copytree(calibrated_scene.folder, folder / "long")
    write_calibration(folder / "scene" / CALIBRATION, short_match.calibration)
    scene = Scene(folder / "scene")
    mend_tracks(shutil.copytree(scene.folder, folder / "mended"), Delete(2))
    write_png(folder / "frame.png", short_match.frame(0))
    for name, player in (("play", 7), ("other", 4)):
        Play().remove(player).save(folder / f"{name}.yaml", scene)
    for show in ("real", "what_if"):
        (folder / f"{show}.yaml").write_text(f"parts: [{{show: {show}, from: 0, until: 0.2}}]")
    for name, noise in (("exact", 0), ("rough", 0.3)):
        points = {"court": "drawn", "points": clicks(short_match, 0, noise=noise)}
        (folder / f"{name}.json").write_text(json.dumps(points))
    for name, reply in (("right", "A"), ("wrong", "B")):
        entry = {"category": "localization", "question": "?", "answer": "A", "vlm_answer": reply}
        (folder / f"{name}.json").write_text(json.dumps([entry]))
    for seed in (1, 2):
        make_questions(scene.folder, folder / f"quiz_{seed}", per_category=1, seed=seed)
    table = positions_of(scene)[["time", "id", "team", "x", "y"]]
    for name, shift in (("first", 0.0), ("second", 0.5)):
        table.assign(x=table.x + shift).to_csv(folder / f"{name}.csv", index=False)
        clips = {"1": ClipResult("evaluated", {"hota": shift})}
        Store(folder / f"{name}.db").add(
            Run(name=name, task="t7", split="test", protocol="strict-1", clips=clips)
        )
    return folder


def line(command, run):
    arguments, *values = COMMANDS[command]
    return f"{command} {arguments.format(values[run])}".split()


def shown(folder=OUT):
    """The files that are not hidden."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not any(part[0] == "." for part in path.parts)}


def restore(state):
    shutil.rmtree(OUT, ignore_errors=True)
    shutil.copytree(state, OUT)


def test_every_command_with_an_output_is_tried():
    """`edit` writes its scenes as `track` does, and `results study` never writes over a study."""

    def with_output(group, prefix=""):
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from with_output(command, f"{name} ")
            elif any("-o" in parameter.opts for parameter in command.params):
                yield prefix + name

    assert set(with_output(get_command(app))) == {*COMMANDS, *RESUMABLE, "demo", "edit", "results study"}


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_foreign_and_edited_files_survive(cli, command):
    cli.answer(*line(command, 0))
    written = shutil.copytree(OUT, "written")
    names = sorted(shown())
    for name in {names[0], names[len(names) // 2], names[-1]}:
        for is_alone in (True, False):
            restore(written)
            if is_alone:
                shutil.rmtree(OUT)
                name.parent.mkdir(parents=True)
            name.write_text('{"experiment": "mine"}')
            assert cli.run(*line(command, 1)).exit_code in (0, 2)
            assert name.read_text() == '{"experiment": "mine"}', name


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_at_each_rename_leaves_the_old_or_the_new_and_the_next_run_clears_up(cli, command):
    OUT.mkdir()
    first = states_at_each_rename(OUT, lambda: cli.answer(*line(command, 0)), Path("kills/first"))
    for folder in [OUT, *filter(Path.is_dir, OUT.iterdir())]:
        (folder / "notes.md").write_text("mine")
    old = shown()
    again = states_at_each_rename(OUT, lambda: cli.answer(*line(command, 1)), Path("kills/again"))
    new = shown()
    assert old != new
    for state in again:
        restore(state)
        assert all(content in (old.get(name), new.get(name)) for name, content in shown().items())
        for folder in filter(Path.is_dir, OUT.glob("[!.]*")):
            with locked(folder):
                assert shown() in (old, new)
    # States that differ only within a draft are the same to the next run.
    for state in {
        repr([*shown(state).values(), *state.rglob(".update")]): state for state in first + again
    }.values():
        restore(state)
        cli.answer(*line(command, 1))
        # Only a second run can have set an earlier camera aside.
        optional = {
            name for name in new if name.name == "notes.md" or (state in first and ".old" in name.name)
        }
        assert shown().keys() | optional == new.keys()
        assert state in first or all(name.read_text() == "mine" for name in new if name.name == "notes.md")
        assert not leftovers(OUT)


@pytest.mark.slow
def test_the_demo_recovers_from_kills_and_keeps_an_edited_play(cli, short_match, monkeypatch):
    monkeypatch.setattr(demo, "DrawnMatch", lambda: short_match)
    OUT.mkdir()
    states = states_at_each_rename(OUT, lambda: cli.answer("demo", "-o", OUT), Path("kills"))
    whole = shown().keys()
    # With the clip alone, and with all but the run's record.
    for state in (next(state for state in states if shown(state)), states[-1]):
        restore(state)
        cli.answer("demo", "-o", OUT)
        assert (shown().keys(), leftovers(OUT)) == (whole, [])
    (OUT / "demo_play.yaml").write_text("players: {}")
    assert "has been changed" in cli.refusal("demo", "-o", OUT)


@pytest.mark.slow
def test_a_process_that_is_killed_while_it_moves_a_scene_in(cli):
    program = (
        "import os, sys; from counterplay.cli import main\n"
        "def hook(event, paths):\n"
        "    if event == 'os.rename' and os.fspath(paths[1]) == 'o/scene/clip.mp4': os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(hook); main()"
    )
    cli.answer(*line("track", 0))
    assert subprocess.run([sys.executable, "-c", program, *line("track", 1)]).returncode == -9
    scene = Scene(OUT / "scene")
    assert len(scene.frames) == len(scene.background) == scene.tracks.frame.max() + 1 == 5
    assert not leftovers(OUT)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("run.json", "simulate scene --play play.yaml -o o"),
        ("scene.json", "track clip.mp4 --boxes true.txt -o o"),
        ("run.json", "score t7 --reference golden/gt --tracks golden/pred --no-store -o o"),
    ],
)
def test_a_strangers_record_does_not_make_a_folder_ours(cli, name, arguments):
    OUT.mkdir()
    (OUT / name).write_text('{"experiment": "mine"}')
    assert f"already holds {name}" in cli.refusal(*arguments.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("track clip.mp4 --boxes scene/boxes.txt -o scene", "boxes.txt itself"),
        ("simulate scene --play out/boxes.txt -o out", "boxes.txt itself"),
        ("simulate scene --play out/run.json -o out", "run.json itself"),
        ("convert true.txt -o scene/boxes.txt", "`convert` did not write"),
        ("results report --store first.db -o second.db", "second.db"),
        ("results export --store first.db --format csv -o golden/c1.txt", "c1.txt"),
        ("track clip.mp4 --boxes true.txt -o mended", "1 mend of"),
    ],
)
def test_inputs_mends_and_other_commands_outputs_are_refused(cli, arguments, words):
    shutil.copyfile("true.txt", "golden/c1.txt")
    assert words in cli.refusal(*arguments.split())


def test_score_and_simulate_leave_each_others_records_and_the_official_scorers_files(cli):
    cli.answer(*line("score", 0))
    assert "already holds run.json" in cli.refusal("simulate", "scene", "--play", "play.yaml", "-o", "o/s")
    theirs = [OUT / "s" / name for name in ("feature_sim/summary.json", "eval_results/1/1.txt")]
    for has_ledger in (True, False):
        for path in theirs:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("theirs")
        if not has_ledger:
            (OUT / "s" / LEDGER).unlink()
        cli.answer(*line("score", has_ledger))
        assert [path.read_text() for path in theirs] == ["theirs", "theirs"]


@pytest.mark.slow
def test_folders_of_the_first_release_are_replaced_unless_a_file_is_newer(cli):
    old = shutil.copytree(FROZEN / "v1", "old", copy_function=shutil.copyfile)
    assert "2 mends of" in cli.refusal("track", "clip.mp4", "--boxes", "true.txt", "-o", Path(old, "scene"))
    runs = {
        "scene": "track clip.mp4 --boxes true.txt --duration 0.4",
        "out": "simulate mended --play other.yaml",
    }
    for (folder, arguments), name in zip(runs.items(), ("preview.png", "compare.mp4"), strict=True):
        Path(folder, LEDGER).unlink()
        edited = shutil.copytree(folder, f"edited-{folder}")
        later = Path(folder, name).stat().st_mtime + 60
        os.utime(Path(edited, name), (later, later))
        assert name in cli.refusal(*arguments.split(), "-o", edited)
        cli.answer(*arguments.split(), "-o", folder)


@pytest.mark.slow
def test_a_mend_made_while_the_scene_is_tracked_again_is_kept(cli, monkeypatch):
    introduce = tracking._add_preview_and_starter
    monkeypatch.setattr(
        tracking, "_add_preview_and_starter", lambda *new: (mend_tracks("scene", Delete(2)), introduce(*new))
    )
    with pytest.raises(OutputError, match="mend"):
        track_clip("clip.mp4", "scene", boxes="true.txt", duration=0.4)
    assert (mends_of("scene"), len(Scene("scene").background)) == ([Delete(2)], 8)


@pytest.mark.slow
def test_track_waits_for_the_scenes_lock_and_the_old_scene_cannot_be_mixed_with_the_new(cli):
    old = Scene("scene")
    options = {"boxes": "true.txt", "duration": 0.4}
    tracker = threading.Thread(target=track_clip, args=("clip.mp4", "scene"), kwargs=options)
    with FileLock("scene/.lock"):
        tracker.start()
        while tracker.is_alive() and not list(Path("scene").glob(".draft-*/new/ball.json")):
            tracker.join(0.05)
        tracker.join(0.3)
        assert Scene("scene").frame_count == 8
    tracker.join()
    assert Scene("scene").frame_count == 4
    for part in ("frames", "background", "mattes", "tracks"):
        with pytest.raises(SceneError, match="changed since it was opened"):
            getattr(old, part)


@pytest.mark.slow
def test_points_on_the_ball_stay_with_their_clip(cli):
    cli.answer("ball", "scene", "--at", 0.2, 100, 150)
    cli.answer("track", "clip.mp4", "--boxes", "true.txt", "-o", "scene")
    assert given_points(Scene("scene")) == {2: (100, 150)}
    cli.answer("track", "clip.mp4", "--boxes", "true.txt", "--duration", 0.4, "-o", "scene")
    assert given_points(Scene("scene")) == {}
    assert json.loads(Path("scene/ball.old.json").read_text())["points"] == {"2": [100, 150]}


def test_a_scenes_own_preview_can_be_drawn_again(cli):
    before = Path("scene/preview.png").read_bytes()
    cli.answer("preview", "scene", "--at", 0.5, "-o", "scene/preview.png")
    assert Path("scene/preview.png").read_bytes() != before
