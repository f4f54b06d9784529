"""The command line, run in this process on clips just large enough to track."""

import json
import shutil
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from counterplay import track_clip
from counterplay.cli import app
from counterplay.drawn import DrawnMatch
from counterplay.io.boxes import write_boxes
from counterplay.io.video import write_video
from counterplay.trackers import detectors


class Terminal:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def answer(self, *arguments):
        """The one JSON object that is all of stdout."""
        result = self.run(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        self.notices = result.stderr
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        """The one message of a command that exits with 2 and changes nothing on disk."""
        before = self.contents()
        result = self.run(*arguments, "--json")
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.count("Error") == 1
        assert self.contents() == before
        message = result.stderr.splitlines()[-1]
        assert message.startswith("Error: ")
        return message

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}


@pytest.fixture(scope="session")
def short_match():
    return DrawnMatch(size=(416, 240), fps=10, frames=8)


@pytest.fixture(scope="session")
def workspace(short_match, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    write_video(folder / "clip.mp4", short_match.frames(), Fraction(10))
    write_boxes(folder / "true.txt", short_match.tracks.players)
    (folder / "play.yaml").write_text("players:\n  7: {remove: true}\n")
    track_clip(folder / "clip.mp4", folder / "scene", boxes=folder / "true.txt")
    simulate = ["simulate", folder / "scene", "--play", folder / "play.yaml", "-o", folder / "out"]
    Terminal(folder).answer(*simulate)
    return folder


@pytest.fixture
def cli(workspace, blob_detector, tmp_path, monkeypatch):
    """Works in a folder with clip.mp4, true.txt, play.yaml, and an earlier scene/ and out/."""
    shutil.copytree(workspace, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(detectors, "HubDetector", lambda name, device: {"blobs": blob_detector}[name])
    return Terminal(tmp_path)
