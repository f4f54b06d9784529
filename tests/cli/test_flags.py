import ast
import re
from pathlib import Path

import pytest
from typer.main import get_command

import counterplay
from counterplay.cli import app
from counterplay.cli.flags import in_flags

PACKAGE = Path(counterplay.__file__).parent


@pytest.mark.parametrize(
    ("python", "terminal"),
    [
        ("Give `first_frame=`, or `size=(1280, 720)`.", "Give --first-frame, or --size 1280x720."),
        ('Add `settings={"task": "t7"}`', "Add --set task=t7"),
        ("`force=True` or `videos=False`", "--force or --no-videos"),
        ("`start=2.5, duration=SECONDS`", "--start 2.5 --duration SECONDS"),
        ("`metrics=['goals', 'pictures']`", "--metrics goals,pictures"),
        ("Run `calibrate('my scene', court=NAME)`", "Run `counterplay calibrate 'my scene' --court NAME`"),
        ("`find_ball('scene', points=[(T, X, Y)])`", "`counterplay ball scene --at T X Y`"),
        ("with `track_clip()`.", "with `counterplay track`."),
    ],
)
def test_arguments_become_flags(python, terminal):
    assert in_flags(python) == terminal


@pytest.mark.parametrize("text", ["`hold: true`", "`len(x)`", "`a==b`", "`x=(`", "start=3", "`x=1) + (2`"])
def test_other_text_stays(text):
    assert in_flags(text) == text


def library_texts():
    """Every string outside the command line, but for docstrings and the flags in a subprocess's list."""
    for path in PACKAGE.rglob("*.py"):
        if "cli" not in path.relative_to(PACKAGE).parts:
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            unsaid = {node.value for node in nodes if isinstance(node, ast.Expr)}
            listed = (each for node in nodes if isinstance(node, ast.List) for each in node.elts)
            unsaid |= {each for each in listed if re.fullmatch(r"'--[a-z-]+'", ast.unparse(each))}
            for node in nodes:
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in unsaid:
                    yield f"{path.relative_to(PACKAGE)}:{node.lineno}", node.value


def flags_of(command):
    own = {flag for parameter in command.params for flag in [*parameter.opts, *parameter.secondary_opts]}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


def test_the_library_names_no_flag_and_each_argument_that_it_names_has_one():
    flags, texts = flags_of(get_command(app)), list(library_texts())
    named = [(place, flag) for place, text in texts for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)]
    assert [(place, flag) for place, flag in named if flag in flags] == []
    arguments = [(place, name) for place, text in texts for name in re.findall(r"`(\w+)=", text)]
    assert [
        (place, name)
        for place, name in arguments
        if not {in_flags(f"`{name}=`"), in_flags(f"`{name}=False`")} & flags
    ] == []
