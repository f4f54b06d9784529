"""The manual's snippets run, its commands parse, and all that the Python reference shows is documented.

Each page's Python runs in one namespace, in a folder with the drawn match as `clip.mp4`, its calibrated
`scene/` and a `play.yaml`. `make docs` checks the links within the site.
"""

import ast
import inspect
import pkgutil
import re
import shutil
from pathlib import Path

import pytest

import counterplay
from counterplay import Play, Storyboard
from counterplay.drawn import DrawnMatch
from tests.support import snippets
from tests.support.snippets import blocks

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
PUBLIC = re.findall(r"^::: (\S+)", PAGES["docs/reference/python.md"], re.MULTILINE)
#: Those for training import torch.
_NAMES = [
    pytest.param(name, marks=[pytest.mark.slow] * bool(re.search("finetune|toy", name))) for name in PUBLIC
]


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    """The default match, as small and short as the pages' pixels and times allow."""
    return snippets.furnish(tmp_path_factory.mktemp("docs"), DrawnMatch(size=(520, 300), fps=4, frames=13))


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if blocks(text, "python")])
def test_snippets_run(page, furnished, blob_detector, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(furnished, tmp_path / "reader"))
    snippets.replace_hub_detectors(monkeypatch, blob_detector)
    snippets.run(blocks(PAGES[page], "python"), page, {})


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_plays_parse(page, tmp_path):
    for words in snippets.commands(PAGES[page]):
        snippets.parse(words)
    # A command within a sentence may be incomplete.
    for mention in re.findall(r"`counterplay ([^`]+)`", snippets.FENCED.sub("", PAGES[page])):
        command, words = snippets.command_of(mention.removesuffix("...").split())
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= snippets.flags_of(command), mention
    for play in snippets.plays(PAGES[page]):
        (tmp_path / "play.yaml").write_text(play, "utf-8")
        Play.load(tmp_path / "play.yaml")
    for storyboard in (code for code in blocks(PAGES[page], "yaml") if code.startswith("parts:")):
        (tmp_path / "talk.yaml").write_text(storyboard, "utf-8")
        Storyboard.load(tmp_path / "talk.yaml")


def test_the_readmes_links_lead_somewhere():
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES["README.md"])
    assert targets
    assert [target for target in targets if not (ROOT / target).exists()] == []


def test_the_reference_has_all_that_the_package_exports():
    assert {f"counterplay.{name}" for name in counterplay.__all__} <= set(PUBLIC)


@pytest.mark.slow
@pytest.mark.parametrize("name", _NAMES)
def test_public_names_are_documented(name):
    public = pkgutil.resolve_name(name)
    docstring = public.__doc__ or ""
    # A dataclass or a named tuple with no docstring is given its signature as one.
    assert docstring and not docstring.startswith(f"{public.__name__}(")
    if inspect.isfunction(public):
        signature = inspect.signature(public)
        sections = {
            "Args": signature.parameters,
            "Returns": signature.return_annotation not in (None, "None"),
        }
        needed = {section for section, applies in sections.items() if applies} | {"Example"}
        found = re.findall(r"^ *(Args|Returns|Yields|Example)s?:$", docstring, re.MULTILINE)
        assert needed <= {section.replace("Yields", "Returns") for section in found}
        assert [
            each for each in signature.parameters if not re.search(rf"^ *\**{each}:", docstring, re.M)
        ] == []


@pytest.mark.parametrize("name", _NAMES)
def test_docstring_examples_pass_arguments_that_exist(name):
    """They are fragments, and many need a GPU or a data set, so they are not run."""
    for example in blocks(inspect.getdoc(pkgutil.resolve_name(name)) or "", "python"):
        for call in (node for node in ast.walk(ast.parse(example)) if isinstance(node, ast.Call)):
            if (called := ast.unparse(call.func).removeprefix("counterplay.")) in counterplay.__all__:
                keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
                inspect.signature(getattr(counterplay, called)).bind(*call.args, **keywords)
