"""The `commentary` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import counterplay
from counterplay.cli.terminal import Answer

WriterName = Annotated[
    str | None,
    Option(metavar="NAME", help="A language model to word it, or a URL. Default: a plain template."),
]
WriterModel = Annotated[str | None, Option(metavar="NAME", help="The model behind that URL.")]


def commentary(
    source: Annotated[
        Path, Argument(metavar="SCENE_OR_RUN", help="A calibrated scene, or a folder from `simulate`.")
    ],
    play: Annotated[Path | None, Option(help="With a scene, the what-if to tell.")] = None,
    writer: WriterName = None,
    writer_model: WriterModel = None,
) -> Answer:
    """Tell a real play or a what-if in words, with measured distances.

    --json has text, is_what_if, writer, warnings, notes and lines, each with its text, event, source and
    what was rejected.
    """
    told = counterplay.make_commentary(source, play=play, writer=writer, writer_model=writer_model)
    marks = {"model": "", "template": "  (template)" if told.writer else ""}
    lines = [f"{line.event.end:5.1f} s  {line.text}{marks[line.source]}" for line in told.lines]
    return {"text": told.text, **asdict(told)}, "\n".join(lines + told.notes)
