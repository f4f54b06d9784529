"""Reading the code in a page of the docs, and the files that its reader is taken to have."""

import re
import shlex
from itertools import takewhile
from textwrap import dedent

from typer.main import get_command

from counterplay import Play, track_clip
from counterplay.cli import app
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.trackers import detectors

FENCED = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
CLI = get_command(app)


def blocks(text, language):
    return [dedent(code) for kind, code in FENCED.findall(text) if kind == language]


def plays(text):
    return [code for code in blocks(text, "yaml") if re.search(r"^(players|goals|copies|ball):", code, re.M)]


def commands(text):
    """The arguments of each `counterplay` in the shell blocks, also behind a launcher such as `srun`."""
    for line in "".join(blocks(text, "sh")).replace("\\\n", " ").splitlines():
        if "counterplay" in (words := shlex.split(line, comments=True)):
            arguments = words[words.index("counterplay") + 1 :]
            yield list(takewhile(lambda word: word not in ("&&", "|", ">"), arguments))


def command_of(words):
    """The command that the first words name, and the words after those."""
    command, words = CLI, list(words)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    return command, words


def flags_of(command):
    return {"--help"} | {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}


def parse(words):
    """Raises whatever the command line would, before it starts to work."""
    command, arguments = command_of(words)
    command.make_context(command.name, [word for word in arguments if word not in ("--help", "--version")])


def run(snippets, page, namespace):
    for number, code in enumerate(snippets, 1):
        exec(compile(code, f"{page}, snippet {number}", "exec"), namespace)
    return namespace


def furnish(folder, match):
    """Write clip.mp4, its calibrated scene/ with the match's own ids, and play.yaml."""
    track_clip(match.save(folder / "clip.mp4"), folder / "scene", boxes=match.tracks.players)
    write_calibration(folder / "scene" / CALIBRATION, match.calibration)
    Play().go_to(3, (match.size[0] / 2, match.size[1] * 0.7), by=1).remove(9).save(folder / "play.yaml")
    return folder


def replace_hub_detectors(monkeypatch, detector):
    monkeypatch.setattr(detectors, "HubDetector", lambda *_, **__: detector)
