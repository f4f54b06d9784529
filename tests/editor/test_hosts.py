"""The same user's story in JupyterLab and through `counterplay edit`, in a real browser."""

import signal

import numpy as np
import pytest

from counterplay import Play, Scene
from counterplay.conditioning import script
from tests.editor.hosts import edit_command, jupyter_lab
from tests.editor.user import Hand

pytestmark = pytest.mark.browser

PLAYER, FRAME = 3, 30
MARKUP = "<img src=x onerror=alert(1)>"
FILE = "<b onclick=alert(2)>left & 'wide'.yaml"


@pytest.fixture
def folder(folder):
    return folder.rename(folder.with_name(MARKUP))


def box_of(tracks, frame, size):
    return tracks.of(PLAYER).at(frame).pixels(size)[0]


def feet_of(tracks, frame, size):
    left, _, right, bottom = box_of(tracks, frame, size)
    return np.array([(left + right) / 2, bottom])


def drag_undo_and_save(hand, folder, drop):
    """Drop the waypoint on a pixel, move it on and take that back. Returns the saved play's tracks."""
    hand.scrub(FRAME)
    hand.drag(hand.waypoint(PLAYER, 0), hand.on_screen(drop))
    hand.reads("Not saved")
    hand.drag(hand.waypoint(PLAYER, 0), hand.on_screen(drop + np.array([-50, 20])))
    hand.press("Undo")
    hand.has_undone()
    assert np.linalg.norm(hand.waypoint(PLAYER, 0) - hand.on_screen(drop)) < 1
    hand.save()
    tracks = script(Scene(folder), folder / FILE)
    assert np.linalg.norm(feet_of(tracks, FRAME, hand.size) - drop) < 2
    return tracks


def tell_the_story(hand, folder, match, narrow):
    hand.select(PLAYER)
    hand.click(feet_of(match.tracks, 0, match.size) + np.array([25, 12]))
    hand.fill("Waypoint 1 at", FRAME / match.fps)
    hand.reads("makes a new run from 0 to 2 s")
    hand.fill("File name", FILE)
    hand.save()
    assert hand.picture()[1][0] > 1.2 * match.size[0]
    tracks = drag_undo_and_save(hand, folder, np.array([165.0, 205.0]))

    hand.press("Preview")
    hand.sees(f"what-if {match.frame_count - 1}")
    hand.scrub(FRAME, "what-if")
    shown, empty = hand.shown(), match.background(FRAME)
    for where, is_there in ((tracks, True), (match.tracks, False)):
        left, top, right, bottom = box_of(where, FRAME, match.size).round().astype(int)
        covered = np.abs(shown - empty)[top:bottom, left:right].max(axis=2) > 60
        assert covered.mean() > 0.15 if is_there else covered.mean() < 0.05
    hand.press("Real")

    hand.page.set_viewport_size({"width": narrow, "height": 900})
    hand.page.wait_for_function("document.querySelector('.cp-stage').clientWidth < 330")
    drag_undo_and_save(hand, folder, np.array([215.0, 190.0]))
    hand.page.set_viewport_size({"width": 1280, "height": 900})

    hand.select(7)
    hand.press("Set goal")
    hand.click([250, 215])
    hand.fill("Jersey", MARKUP)
    hand.editor.get_by_text("Prompt and YAML").click()
    hand.reads(f"jersey: {MARKUP}")
    hand.reads(f"ends at the flag ({MARKUP})")
    assert hand.editor.locator(".cp-scene").text_content() == MARKUP
    assert hand.editor.get_by_label("File name").input_value() == FILE
    assert hand.editor.locator("img, [onclick]").count() == 0


def test_through_the_command(page, folder, match):
    with edit_command(folder) as (address, process):
        page.goto(address)
        hand = Hand(page, match.size)
        tell_the_story(hand, folder, match, narrow=340)

        process.send_signal(signal.SIGINT)
        output, notices = process.communicate()
        draft = folder / FILE.replace(".yaml", "-unsaved.yaml")
        assert (process.returncode, output) == (0, "")
        assert f"kept in {draft}" in notices
        assert Play.load(draft).goals[7].jersey == MARKUP
        hand.press("Undo")
        hand.reads("has stopped")


@pytest.mark.thorough
def test_in_jupyter_lab(page, folder, match):
    pytest.importorskip("jupyterlab")
    cells = [
        f"import counterplay\neditor = counterplay.edit_play({folder.name!r})\neditor",
        "print('Named', [*editor.play.players], [*editor.play.goals])\neditor.play = editor.play.remove(9)",
    ]
    with jupyter_lab(folder.parent, cells) as address:

        def run(number):
            """JupyterLab may ignore the keys while it is still starting."""
            cell = page.locator(".jp-CodeCell").nth(number)
            for _ in range(120):
                cell.locator(".cm-content").click()
                page.keyboard.press("Control+Enter")
                page.wait_for_timeout(1000)
                if cell.locator(".jp-InputPrompt").text_content() != "[ ]:":
                    break

        page.goto(address)
        page.get_by_text("(ipykernel) | Idle").wait_for()
        run(0)
        page.keyboard.press("Control+b")  # closes the file browser
        hand = Hand(page, match.size)
        tell_the_story(hand, folder, match, narrow=440)

        run(1)
        page.get_by_text(f"Named [{PLAYER}] [7]").wait_for()
        hand.reads("is painted out")
        # These keys would delete a cell, and undo typing in one.
        hand.select(PLAYER)
        for key in ("d", "d", "Control+z"):
            page.keyboard.press(key)
        hand.editor.get_by_text("is painted out").wait_for(state="detached")
        assert page.locator(".jp-CodeCell").count() == 2

        # What a saved notebook keeps follows the play, and is hidden while the editor is there.
        still = page.locator('[class^="cp-still"]')
        still.get_by_text("ends at").wait_for(state="attached")
        assert (still.locator("img").count(), still.is_visible()) == (1, False)
