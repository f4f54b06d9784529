"""What the README, docs and notebooks of Counterplay 0.1 show still works, unchanged."""

import dataclasses
import inspect
import json
import pkgutil
import re
import shutil
from functools import cache
from pathlib import Path
from typing import get_type_hints

import nbformat
import pytest
import yaml
from typer.testing import CliRunner

import counterplay
from counterplay import Play, convert_boxes, score_method
from counterplay.cli import app
from counterplay.courts import court_named
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.io.boxes import write_boxes
from counterplay.io.video import write_video
from counterplay.results import Store, read_runs
from tests.support import snippets
from tests.support.snippets import blocks

RELEASE = Path(__file__).with_name("release_0_1")
NAMES = yaml.safe_load((RELEASE / "names.yaml").read_text("utf-8"))
_, *_PARTS = re.split(r"^## (.*)", (RELEASE / "snippets.txt").read_text("utf-8"), flags=re.MULTILINE)
PAGES = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))
NOTEBOOKS = [page for page in PAGES if page.endswith(".ipynb")]

#: Commands that are only parsed.
COSTLY = re.compile(
    r"""^(doctor|edit|finetune)|--(lora|workers|judge)\ |--task\ spatial  # need a GPU or a server
    |^dataset|data/\ |--frames|--metrics\ all                           # take long
    |--score|--court\ nba|^positions\ scene/                            # another page runs the same work""",
    re.VERBOSE,
)
#: Sizes, rates and lengths that just hold the pixels, times and frames that a page names.
MATCHES = {
    "any other": ((440, 250), 4, 17),
    "calibration.md": ((176, 100), 15, 41),
    "mending.md": ((176, 100), 15, 41),
}
LANDMARKS = [
    "centre",
    "halfway_far",
    "centre_circle_near",
    "centre_circle_left",
    "centre_circle_right",
    "right_penalty_far_front",
]


def resolve(name):
    if name.endswith("()"):
        return get_type_hints(resolve(name[:-2]))["return"]
    return pkgutil.resolve_name(f"counterplay.{name}".rstrip("."))


def python_of(page):
    """The release calls `Rehearsal` private."""
    return [snippet for snippet in blocks(PAGES[page], "python") if "Rehearsal" not in snippet]


def commands_of(page):
    return [words for words in snippets.commands(PAGES[page]) if not COSTLY.search(" ".join(words))]


@pytest.mark.parametrize("name", NAMES["attributes"])
def test_attributes_exist(name):
    owner = resolve(name)
    fields = {field for base in getattr(owner, "__mro__", ()) for field in inspect.get_annotations(base)}
    missing = [each for each in NAMES["attributes"][name].split() if not hasattr(owner, each)]
    assert set(missing) <= fields


@pytest.mark.parametrize("name", NAMES["arguments"])
def test_arguments_exist(name):
    leading, _, keywords = (part.split() for part in NAMES["arguments"][name].partition("*"))
    signature = inspect.signature(resolve(name))
    assert list(signature.parameters)[: len(leading)] == leading
    signature.bind(*leading, **dict.fromkeys(keywords))


@pytest.mark.parametrize("name", NAMES["flags"])
def test_flags_exist(name):
    command, _ = snippets.command_of(name.split())
    assert {"--json", *NAMES["flags"][name].split()} <= snippets.flags_of(command)


def test_wan_has_its_settings():
    assert set(NAMES["wan_settings"].split()) <= set(resolve("simulate.wan.options.Options").model_fields)


def test_every_command_parses():
    commands = [words for text in PAGES.values() for words in snippets.commands(text)]
    assert len(commands) == 77
    for words in commands:
        snippets.parse(words)


def test_plays_and_results_load(tmp_path):
    plays = [play for text in PAGES.values() for play in snippets.plays(text)]
    assert len(plays) == 6
    for play in plays:
        (tmp_path / "play.yaml").write_text(play, "utf-8")
        assert Play.load(tmp_path / "play.yaml") != Play()
    (tmp_path / "runs.json").write_text(blocks(PAGES["results.md"], "json")[0])
    assert [run.name for run in read_runs(tmp_path / "runs.json")] == ["my-vlm", "my-retriever"]


def write_split(folder):
    """One clip in the benchmark's layout for each sport, and a generator's video of it."""
    short = DrawnMatch(size=(416, 240), fps=10, frames=5)
    home = folder / "data/T7/basketball"
    for part in ("clips", "backgrounds", "bboxes"):
        (home / part).mkdir(parents=True)
    short.save(home / "clips/0000001.mp4")
    write_video(home / "backgrounds/0000001.mp4", map(short.background, range(short.frame_count)), 10)
    write_boxes(home / "bboxes/0000001.txt", short.tracks.players)
    shutil.copytree(home, home.with_name("soccer"))
    short.save(folder / "videos/wan/0000001/generated.mp4")


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    """A folder with the files that the pages read, for each drawn match that they need."""

    @cache
    def folder_for(size, fps, frames):
        match = DrawnMatch(size=size, fps=fps, frames=frames)
        folder = snippets.furnish(tmp_path_factory.mktemp("release"), match)
        shutil.copy(folder / "play.yaml", folder / "scene/play.yaml")
        marks = match.calibration.court.landmarks
        points = {name: match.calibration.project(0, marks[name]).ravel().tolist() for name in LANDMARKS}
        (folder / "points.yaml").write_text(yaml.safe_dump({"court": "drawn", "points": points}))
        Play().goal(3, (size[0] / 2, size[1] * 0.7)).save(folder / "goals.yaml")
        rows = [f"{time},7,{26 + 3 * time},{10 + time}\n" for time in range(4)]
        (folder / "goal.csv").write_text("".join(["time,player,x,y\n", *rows]))
        boxes = shutil.copy(folder / "scene/boxes.txt", folder / "copy.txt")
        for name in ("gt/gt.txt", "tracker.txt"):
            convert_boxes(boxes, folder / name, to_format="mot", size=(1280, 720))
        convert_boxes(boxes, folder / "cvat/annotations.xml", size=(1280, 720))
        shutil.make_archive(folder / "annotations", "zip", folder / "cvat")
        return folder, match

    return folder_for


@pytest.fixture
def variables(page, furnished, blob_detector, tmp_path, monkeypatch):
    """Do what the page's prose says has been done, and return the variables that it takes for granted."""
    folder, match = furnished(*MATCHES.get(page, MATCHES["any other"]))
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "reader"))
    snippets.replace_hub_detectors(monkeypatch, blob_detector)
    if "data/T7" in PAGES[page] or "videos/wan" in PAGES[page]:
        write_split(Path())
    if page == "README.md":
        shutil.rmtree("scene")
    elif page == "notebooks.md":
        shutil.rmtree("scene")
        DrawnMatch(size=(416, 240), frames=5).save("clip.mp4")
    elif page == "calibration.md":
        Path("scene", CALIBRATION).unlink()
    elif page == "plays.md":
        basketball = dataclasses.replace(match.calibration, court=court_named("nba"))
        write_calibration(Path("scene", CALIBRATION), basketball)
    elif page == "tracking-data.md":
        Path("play.yaml").unlink()
    elif page == "results.md":
        score_method("t7", "data/T7/basketball", videos="videos/wan", output="videos/wan")
        Store().add(score_method("t7", "data/T7/basketball", baseline="frozen"))
    elif page == "conditioning.md":
        shutil.copy("copy.txt", "boxes.txt")
    if "SCENE" in PAGES[page]:
        Path("scene").rename("SCENE")
    return {"counterplay": counterplay, "detections": match.tracks.players.to_detections((1280, 720))}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if page not in NOTEBOOKS and python_of(page)])
def test_snippets_run(page, variables):
    snippets.run(python_of(page), page, variables)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)])
def test_commands_run(page, variables):
    for words in commands_of(page):
        result = CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False)
        assert result.exit_code == 0, (words, result.stderr)
        keys = NAMES["keys"].get(words[0]) or NAMES["keys"].get(" ".join(words[:2]), "")
        assert set(keys.split()) <= set(json.loads(result.stdout)), words


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_notebooks_run(name, blob_detector, tmp_path, monkeypatch):
    settings, *rest = code = blocks(PAGES[name], "python")
    path = Path(__file__).parents[2] / "notebooks" / name
    cells = nbformat.read(path, as_version=4).cells if path.exists() else []
    if code == [f"{cell.source}\n" for cell in cells if cell.cell_type == "code"]:
        pytest.skip("Today's notebook has the same code, and tests/notebook runs it.")
    monkeypatch.chdir(tmp_path)
    snippets.replace_hub_detectors(monkeypatch, blob_detector)
    shorter = "SECONDS, STARTS = 2.4, [0, 2]; STEPS = LORA_STEPS = PLAYS = 2"
    snippets.run([settings, shorter, *rest], name, {})
