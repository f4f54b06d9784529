"""MkDocs hooks: the command reference from the command line's own help, and the changelog as a page."""

import html
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from typer import Context
from typer.main import get_command

import counterplay
from counterplay.cli import app


def on_files(files: Files, config: MkDocsConfig) -> None:
    changelog = Path(config.config_file_path).with_name("CHANGELOG.md").read_text("utf-8")
    files.append(File.generated(config, "changelog.md", content=changelog.replace("](docs/", "](")))


def on_page_markdown(markdown: str, **_: Any) -> str:
    if "<!-- commands -->" not in markdown:
        return markdown
    root = Context(get_command(app), info_name="counterplay")
    return markdown.replace("<!-- commands -->", "\n\n".join(_subcommands(root, level=2)))


def _subcommands(parent: Context, level: int) -> Iterator[str]:
    for name, command in sorted(getattr(parent.command, "commands", {}).items()):
        context = Context(command, parent, name)
        yield f"{'#' * level} {context.command_path.removeprefix('counterplay ')}"
        yield f"```text\n{context.command_path} {' '.join(command.collect_usage_pieces(context))}\n```"
        yield _escaped(command.help)
        yield _in_python(command)
        for usage, meaning in filter(None, (option.get_help_record(context) for option in command.params)):
            yield f"`{usage}`\n:   {_escaped(meaning)}"
        yield _escaped(command.epilog)
        yield from _subcommands(context, level + 1)


def _in_python(command: Any) -> str:
    """Links to the public functions that the command calls."""
    source = inspect.getsource(inspect.unwrap(command.callback)) if command.callback else ""
    names = [name for name in counterplay.__all__ if name.islower() and f"counterplay.{name}(" in source]
    links = ", ".join(f"[`{name}`][counterplay.{name}]" for name in names)
    return links and f"In Python: {links}."


def _escaped(text: str | None) -> str:
    """Help is plain text, in which `<ID>` is no tag and `*.pt` no emphasis."""
    pieces = inspect.cleandoc(text or "").replace("\b\n", "").split("`")
    pieces[::2] = (html.escape(piece, quote=False).replace("*", r"\*") for piece in pieces[::2])
    return "`".join(pieces)
