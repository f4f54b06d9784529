"""Each notebook runs top to bottom. Only the values of its first cell are changed, to shorten it."""

import re
import shlex
import shutil

import nbformat
import numpy as np
import pytest
from nbclient.exceptions import CellExecutionError
from typer.main import get_command

from counterplay import Play, Scene, positions_of
from counterplay.cli import app
from counterplay.courts.storage import calibration_of
from counterplay.drawn import DrawnMatch
from tests.notebook.kernel import ROOT, execute, view_in

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
BLOBS = "from tests.conftest import BlobDetector; DETECTOR = BlobDetector()"


def read(number):
    (path,) = (path for path in NOTEBOOKS if path.name.startswith(f"{number}_"))
    return nbformat.read(path, as_version=4)


class Ran:
    def __init__(self, number, folder, *changes):
        notebook = read(number)
        next(cell for cell in notebook.cells if cell.cell_type == "code").source += "\n" + "\n".join(changes)
        self._cells = execute(notebook, folder)
        nbformat.write(notebook, folder / "executed.ipynb")
        assert (folder / "executed.ipynb").stat().st_size < 6e6
        # A view that fails prints its error, and the notebook runs on.
        assert "error" not in {output.output_type for cell in self._cells for output in cell.outputs}

    def cell(self, words):
        return next(cell for cell in self._cells if words in cell.source)

    def view(self, words):
        return view_in(self.cell(words), "execute_result")


def figure(view, name):
    return float(re.search(rf"{name} ([-+]?\d\.\d+)", view.text)[1])


def test_they_are_stored_without_outputs_and_begin_with_the_readers_clip():
    assert len(NOTEBOOKS) == 5
    for path in NOTEBOOKS:
        cells = nbformat.read(path, as_version=4).cells
        code = [cell for cell in cells if cell.cell_type == "code"]
        assert not any(cell.outputs or cell.execution_count for cell in code)
        assert code[0].source.startswith("CLIP = None")


def test_their_links_open_in_a_jupyter_that_was_started_in_their_folder():
    text = "".join(cell.source for path in NOTEBOOKS for cell in nbformat.read(path, as_version=4).cells)
    assert set(re.findall(r"\]\(([^)#]+)", text)) <= {path.name for path in NOTEBOOKS}
    pages = re.findall(r"`(docs/.*?)`", text)
    assert pages
    assert all((ROOT / page).is_file() for page in pages)


def test_the_commands_for_a_gpu_are_well_formed():
    text = "\n".join(cell.source for cell in read(4).cells).replace("\\\n", "")
    lines = re.findall(r"(?:^|-m )counterplay (.*)", text, re.MULTILINE)
    assert len(lines) == 5
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        get_command(app).commands[name].make_context(name, arguments)


@pytest.mark.network
@pytest.mark.thorough
def test_a_first_what_if_where_a_play_was_saved_for_another_clip(scene, tmp_path):
    earlier = shutil.copytree(scene.folder, tmp_path / "runs/first_what_if/scene")
    Play().remove(3).save(earlier / "play.yaml", scene)
    ran = Ran(1, tmp_path, "SECONDS = 2")

    assert "Detecting players" in view_in(ran.cell("track_clip"), "display_data").text
    assert re.search(
        r"\(team 0\)( #\d+| id \d+)+ \w+ \(team 1\)( #\d+| id \d+)+", ran.view("track_clip").text
    )
    play = ran.view("play.remove")
    assert len(play.pictures) == 1
    assert re.search(r"runs to .* is painted out", play.text)
    assert "application/vnd.jupyter.widget-view+json" in ran.cell("edit_play").outputs[-1].data
    result = ran.view("simulate_play")
    assert len(result.videos[0]) == 30
    assert figure(result, "Video mIoU") > 0.6
    assert len(result.curves) >= 2


@pytest.mark.slow
@pytest.mark.thorough
def test_goals_and_sweeps(tmp_path):
    ran = Ran(2, tmp_path, "SECONDS = 2.4", BLOBS)

    folder = tmp_path / "runs/goals_and_sweeps"
    found, true = calibration_of(Scene(folder / "drawn_from_0")), DrawnMatch().calibration
    pixels = np.array([[100.0, 400], [700, 250]])
    assert np.abs(found.locate(30, pixels) - true.locate(30, pixels)).max() < 0.3
    assert len(ran.view("calibrate(").pictures) == 3
    assert len(ran.view(".goal(").pictures) == 2
    ((runner, goal),) = Play.load(folder / "goal/run.json").goals.items()
    ends = positions_of(folder / "drawn_from_0").query(f"frame == 35 and role == 'player' and id != {runner}")
    assert np.linalg.norm(ends[["x", "y"]].to_numpy() - goal.feet, axis=1).min() > 1.5
    assert len(ran.view("simulate_play").videos[0]) == 36
    sweep = ran.view("sweep_play")
    assert "of 6 plays, measured in metres" in sweep.text
    assert len(sweep.videos[0]) == 36
    assert "goes to" in ran.view("best").text


@pytest.mark.thorough
def test_a_clip_of_ones_own_gets_the_editor_and_not_the_drawn_matchs_landmarks(clip, tmp_path):
    notebook = read(2)
    notebook.cells[1].source += f"\nCLIP, SECONDS = {str(clip)!r}, 1\n{BLOBS}"
    with pytest.raises(CellExecutionError, match="is not calibrated"):
        execute(notebook, tmp_path)
    (cell,) = (cell for cell in notebook.cells if "edit_play" in cell.source)
    assert "application/vnd.jupyter.widget-view+json" in cell.outputs[-1].data


@pytest.mark.slow
@pytest.mark.thorough
def test_scoring_baselines(tmp_path):
    ran = Ran(3, tmp_path, "STARTS, SECONDS = [0, 2], 1", BLOBS)

    assert "2 evaluated, 0 failed" in ran.view("method =").text
    board = ran.view("leaderboard")
    ceiling = figure(board, r"ceiling #\d ceiling")
    cutout, frozen = (figure(board, rf"{name} #\d floor flagged") for name in ("cutout", "frozen"))
    assert min(ceiling, cutout) > frozen + 0.2
    difference = ran.view("compare")
    assert figure(difference, "Video mIoU") == pytest.approx(cutout - frozen, abs=0.002)
    assert "too few clips to tell" in difference.text  # two; the notebook itself has three


@pytest.mark.training
@pytest.mark.thorough
def test_finetuning_with_a_clip_of_ones_own(clip, tmp_path):
    ran = Ran(4, tmp_path, f"CLIP, FRAMES = {str(clip)!r}, 33", "STEPS, LORA_STEPS, PLAYS = 2, 2, 2", BLOBS)

    toy = ran.view("train_toy")
    assert figure(toy, "Before training") < 0.05
    assert len(toy.videos[0]) == 13
    assert "'train': 1" in ran.cell("make_dataset").outputs[-1].text
    assert len(list(tmp_path.glob("runs/finetuning/data/T7/soccer/clips/**/*.mp4"))) == 1


@pytest.mark.slow
@pytest.mark.thorough
def test_from_a_clip_to_the_best_run(tmp_path):
    ran = Ran(5, tmp_path, "SECONDS, WEIGH = 2, 20", BLOBS)

    found = ran.view("suggest_plays")
    assert re.search(r"20 plays weighed for blue 7 .* real [\d.]+% As filmed", found.text)
    assert len(found.pictures) == 1
    folder = tmp_path / "runs/best_run"
    assert Play.load(folder / "best/run.json").ball == Play.load(folder / "suggestions/plays/1.yaml").ball
    assert len(ran.view("simulate_play").videos[0]) == 30
    assert "Best first for blue" in ran.view("sweep_play").text
