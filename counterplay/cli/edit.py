"""The `edit` command."""

import logging
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from counterplay.cli.options import Json
from counterplay.cli.terminal import answer

log = logging.getLogger(__name__)


def edit(
    scene: Annotated[Path, Argument(help="A scene folder.")],
    play: Annotated[
        Path | None, Option(help="The play to open. Default: the one that you last saved or wrote.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="On 127.0.0.1. Default: any free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    as_json: Json = False,
) -> None:
    """Draw plays, calibrate and mend tracks in your browser. Ctrl+C stops it.

    JSON: `url`.
    """
    from counterplay.editor.server import EditorServer

    with EditorServer(scene, play, port) as server, suppress(KeyboardInterrupt):
        answer({"url": server.url}, f"The editor is at {server.url}\nCtrl+C stops it.", as_json=as_json)
        if not no_browser:
            # A terminal's own browser would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    if draft := server.session.close().file.draft:
        log.warning("The changes that you had not saved are kept in %s.", draft)
