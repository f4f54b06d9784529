"""A planted secret appears in no output, store, log or error of any command."""

import json
import logging
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import pytest
from PIL import Image
from typer.main import get_command
from typer.testing import CliRunner

import counterplay
from counterplay.cli import app
from counterplay.core import secrets
from counterplay.results import Store
from tests.finetune.small_data import write_small_data
from tests.judge_server import completion, server, waits  # noqa: F401
from tests.leaky import KEY, MARK, Leaky
from tests.support import plugins

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore:.*expires soon")

SETTINGS = (
    f"--generator leaky --set api_key={KEY} --set endpoint=https://me:{MARK}-1@paid/v1?token={MARK}-2 "
    f"""--set 'headers={{"Authorization": "Bearer {MARK}-3"}}' --set max_tokens=77"""
)
SIMULATE = f"simulate scene --play play.yaml -o mine {SETTINGS}"
BENCH = f"bench t7 data --split ids.txt -o videos --detector blobs {SETTINGS}"


class Watch:
    """Runs commands, each knowing no secret beforehand, and searches all that they leave."""

    def __init__(self, folder, caplog):
        self._folder, self._caplog = folder, caplog

    def run(self, line, *statuses):
        """All that the command said. The status must be one of `statuses`, or 0; 1 is a traceback."""
        secrets._protected.clear()
        result = CliRunner().invoke(app, shlex.split(line))
        said = result.stdout + result.stderr
        if not isinstance(result.exception, SystemExit | None):
            said += "".join(traceback.format_exception(result.exception))
        self.check(said)
        assert result.exit_code in (statuses or [0]), said
        return said

    def check(self, said):
        assert MARK not in said + self._caplog.text
        assert holding_the_secret(self._folder) == []


def holding_the_secret(folder):
    return [
        path
        for path in folder.rglob("*")
        if MARK in path.name or (path.is_file() and MARK.encode() in path.read_bytes())
    ]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Apart from the watched folder, since the generator's file holds its key."""
    plugins.install(Leaky, folder := tmp_path_factory.mktemp("plugins"))
    return folder


@pytest.fixture
def watch(cli, installed, tmp_path, monkeypatch, caplog):
    """The command line's folder, with a data set of two clips, and with the cache and the store in it."""
    for part, file in {
        "clips": "clip.mp4",
        "backgrounds": "scene/background.mp4",
        "bboxes": "true.txt",
    }.items():
        (home := tmp_path / "data/T7/soccer" / part).mkdir(parents=True)
        for clip in ("01", "02"):
            shutil.copy(file, home / f"{clip}{Path(file).suffix}")
    Path("ids.txt").write_text("01\n02\n")
    monkeypatch.syspath_prepend(installed)
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(secrets, "_protected", set())
    caplog.set_level(logging.DEBUG)
    return Watch(tmp_path, caplog)


@pytest.mark.slow
def test_simulate(watch):
    assert "calling with ***" in watch.run(SIMULATE)
    watch.run(f"{SIMULATE} --json")
    settings = json.loads(Path("mine/run.json").read_text())["settings"]
    assert (settings["api_key"], settings["max_tokens"]) == ("***", "77")
    assert settings["endpoint"] == "https://me:***@paid/v1?token=***"
    for moment in ("loading", "always"):
        assert "402 for /***" in watch.run(f"{SIMULATE} --set fails={moment}", 1, 2)


@pytest.mark.slow
def test_bench_and_all_that_is_made_of_its_run(watch):
    assert "402 for /***" in watch.run(f"{BENCH} --set fails=always", 2)
    assert "402 for /***" in watch.run(f"{BENCH} --set fails=once --name gap --json")
    watch.run(BENCH)
    watch.run(f"score t7 --reference data --split ids.txt --videos videos --detector blobs -o scored "
              f"--name again --setting apiKey={KEY} --setting url=https://paid/?key={MARK}-4")  # fmt: skip
    for line in ("list", "show gap", "show again", "compare gap leaky", "report", "export -o runs.json"):
        watch.run(f"results {line}")
        watch.run(f"results {line} --json")
    for form in ("csv", "csv --clips", "json", "markdown", "latex"):
        watch.run(f"results export --format {form}")
    assert "***" in Path("report.html").read_text()

    exported = Path("runs.json").read_text()
    assert '"api_key": "***"' in exported
    with tempfile.TemporaryDirectory() as elsewhere:
        (old := Path(elsewhere, "old.json")).write_text(exported.replace("***", KEY))
        watch.run(f"results import {old} --store other.db --json")


@pytest.mark.parametrize(
    "mistake",
    [
        f"--set api_key {MARK}word",
        f"--set api_key= {MARK}word",
        f"--set api_key = {MARK}word",
        f"--set api_key:{MARK}word",
        f"--set 'api_key {MARK}word'",
        f"--set={MARK}-5",
        f"--set api_key={MARK}word",  # which this generator does not take
        f"--set token={MARK}-6 --set token={MARK}-7",
        f"api_key={MARK}",
        f"--api-key {MARK}word",
        f"--api-key={MARK}word",
        f"--seed password={MARK}",
        f"--generator https://me:{MARK}@paid/v1",
        f"--play https://paid/play.yaml?token={MARK}",
    ],
)
def test_a_mistaken_argument(watch, mistake):
    assert "Error" in watch.run(f"simulate scene --play play.yaml -o mine {mistake}", 2)


def leaves(command, words=()):
    if not hasattr(command, "commands"):
        return [(" ".join(words), command)]
    return [leaf for name, each in command.commands.items() for leaf in leaves(each, (*words, name))]


def test_every_command_given_a_url_in_the_wrong_place(watch):
    url = f"postgresql://me:{MARK}@host/db"
    for words, _ in leaves(get_command(app)):
        assert "Error" in watch.run(f"{words} {url} {url} {url} {url} {url} {url} --no-such={url}", 2)
    for line in (
        f"track {url} -o new",
        f"sweep {url} --vary delay=0,1 -o new",
        f"edit {url} --no-browser",
        f"condition scene --play {url} -o new",
        f"score t7 --reference {url} --baseline frozen",
        f"results import {url}",
    ):
        assert "me:***@host" in watch.run(line, 2)


STORE_COMMANDS = [
    *(BENCH, "score t7 --reference data --baseline frozen", "questions score quiz.json", "results list"),
    *("results show 1", "results compare 1 2", "results report", "results export", "results delete 1"),
    *("results import runs.json", "results table", "results votes study.key.json votes.json"),
]


def test_every_command_with_a_store(watch, monkeypatch):
    with_store = [words for words, command in leaves(get_command(app)) if "store" in options_of(command)]
    assert len(with_store) == len(STORE_COMMANDS) + 1  # and finetune, which has a test of its own
    Path("runs.json").write_text("[]")
    for line in STORE_COMMANDS:
        monkeypatch.delenv("COUNTERPLAY_STORE", raising=False)
        watch.run(f"{line} --store me:{MARK}@host/db", 2)
        monkeypatch.setenv("COUNTERPLAY_STORE", f"host=db password={MARK}")
        watch.run(f"{line} --json", 2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        watch.run(f"results list --store postgresql://me:{MARK}@127.0.0.1:{deaf.getsockname()[1]}/db", 2)


def options_of(command):
    return [parameter.name for parameter in command.params]


@pytest.mark.slow
def test_keys_in_the_environment(watch, monkeypatch):
    for name in ("HF_TOKEN", "COUNTERPLAY_JUDGE_KEY", "PGPASSWORD"):
        monkeypatch.setenv(name, f"{MARK}-{name}")
    monkeypatch.setenv("COUNTERPLAY_STORE", f"postgresql://me:{MARK}@host/db")
    for line in ("doctor --json", "condition scene --play play.yaml -o conditions"):
        watch.run(line)
    watch.run("sweep scene --player 7 --vary delay=0,0.1 -o swept --no-videos")


@pytest.mark.slow
def test_finetune(watch, small_wan, tmp_path):
    data = write_small_data(tmp_path / "small", frames=9)
    line = f"finetune {data} -o tuned --model {small_wan} --device cpu"
    assert "store's URL" in watch.run(f"{line} --frames 9 --detector blobs --store me:{MARK}@host/db", 2)


@pytest.mark.parametrize("flags", ["", "--json -o written"])
def test_a_judge_whose_server_quotes_the_request(watch, server, monkeypatch, flags):
    monkeypatch.setenv("COUNTERPLAY_JUDGE_KEY", f"{MARK}-8")
    Image.new("RGB", (64, 48)).save("a.png")
    asked = {"image_id": "a.png", "answer": "B", "category": "relational_reasoning_player_line"}
    Path("quiz.json").write_text(json.dumps([asked | {"question": text} for text in "123"]))
    line = f"questions score quiz.json --judge {server.url}?key={MARK}-9 --judge-model seer {flags}"
    server.script += [401]
    assert "key=***" in watch.run(line, 2)
    server.script += [400, completion(f"You sent {MARK}-8 and {MARK}-9. Answer: B")]
    watch.run(line)
    assert server.requests[-1][:2] == (f"/v1/chat/completions?key={MARK}-9", f"Bearer {MARK}-8")
    watch.run("results export --format json")


@pytest.mark.thorough
def test_python_and_notebooks(watch, blob_detector, capsys):
    settings = {"api_key": KEY, "auth": ("me", f"{MARK}-1")}

    def simulate(**more):
        return counterplay.simulate_play(
            "scene", "play.yaml", "mine", generator="leaky", settings=settings | more
        )

    def bench(**more):
        options = {"generator": "leaky", "split": "ids.txt", "detector": blob_detector}
        return counterplay.run_benchmark("t7", "data", "videos", settings=settings | more, **options)

    for job, moments in ((simulate, "loading always"), (bench, "loading preparing always")):
        for moment in moments.split():
            secrets._protected.clear()
            with pytest.raises(Exception, match="402") as raised:
                job(fails=moment)
            watch.check("".join(traceback.format_exception(raised.value)))
    store, run = Store(), bench(fails="once")
    store.add(run)
    for shown in (simulate(), run, store):
        watch.check(f"{shown!r} {shown._repr_html_()} {vars(shown)}")
    assert settings["api_key"] == KEY


@pytest.mark.ray
@pytest.mark.thorough
def test_rays_workers_and_logs(watch, installed):
    pytest.importorskip("ray")
    program = (
        "from counterplay.cli import main; from counterplay.trackers import detectors; "
        "from tests.conftest import BlobDetector; "
        "detectors.HubDetector = lambda name, device: BlobDetector(); "
        "main()"
    )
    imports = os.pathsep.join(map(str, [Path(__file__).parents[2], installed]))
    with tempfile.TemporaryDirectory() as logs:  # short, since Ray's sockets go there too
        result = subprocess.run(
            [sys.executable, "-c", program, *shlex.split(f"{BENCH} --set fails=once --workers 1 --json")],
            env=os.environ | {"PYTHONPATH": imports, "RAY_TMPDIR": logs},
            capture_output=True,
            text=True,
        )
        assert "402 for /***" in result.stdout, result.stderr
        watch.check(result.stdout + result.stderr)
        assert list(Path(logs).rglob("worker-*"))
        assert holding_the_secret(Path(logs)) == []
