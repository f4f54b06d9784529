"""One journey through every tab, a restart and an export: in Chromium, in Firefox and in JupyterLab."""

import threading
from contextlib import ExitStack

import numpy as np
import pytest

from counterplay import Play, Scene
from counterplay.courts.storage import calibration_of
from counterplay.editor.server import EditorServer
from counterplay.io.video import read_clip
from counterplay.mending import Swap, mends_of
from counterplay.talk.storyboard import Storyboard
from tests.editor.browsers import in_each_browser
from tests.editor.hosts import jupyter_lab, run_cell
from tests.editor.user import Hand

pytestmark = pytest.mark.browser

WAYPOINT = [150, 105]


class Journey:
    """Each step is checked in the scene's files, and not only on the page."""

    def __init__(self, page, folder, match, downloads):
        self.page, self.folder, self.match, self.downloads = page, folder, match, downloads
        self.talk_file = folder / "play.talk.yaml"
        # The usual talk has five parts, and would take much longer to make and to watch.
        parts = [{"show": "freeze", "seconds": 0.5}, {"show": "what_if", "until": 0.5}]
        Storyboard(parts=parts).save(self.talk_file)

    def go(self, reopen, restart):
        """`reopen` shows the editor afresh, and `restart` does so with a new Python and the unsaved play."""
        self.hand = Hand(self.page, self.match.size)
        self.draw_the_play()
        self.calibrate(reopen)
        self.mend()
        self.draw_on_the_talk()
        self.leave_a_change_unsaved()
        restart()
        self.find_everything_again()
        self.export()

    def moves(self, player, name="play-unsaved.yaml"):
        return Play.load(self.folder / name).players[player].moves

    def draw_the_play(self):
        hand, step = self.hand, lambda kind: self.hand.editor.locator(f'[data-step="{kind}"]')
        hand.drag(hand.shape('[data-player="3"] .cp-tag'), hand.on_screen(np.array(WAYPOINT)))
        hand.reads("Not saved")
        hand.fill("Waypoint 1 at", 1)
        hand.reads("from 0 to 1 s")
        hand.press("Wait")
        step("hold").wait_for()
        before = self.moves(3)
        hand.press("Mark")
        self.page.mouse.click(*hand.shape('[data-player="7"] .cp-tag'))
        hand.retrace(step("mark"), lambda: self.moves(3), before)
        hand.fill("Move 2 ends at", 1.25)
        step("mark").get_by_text("from 1.25 s").wait_for()
        hand.scrub(12)
        hand.editor.locator('[data-marked="7"]').first.wait_for(state="attached")
        run, wait, mark = self.moves(3)
        ground = self.match.calibration.locate(0, np.array(WAYPOINT))
        assert run.path[0].to == pytest.approx(self.match.calibration.project(8, ground), abs=2)
        assert (wait.until, mark.mark) == (1.25, 7)

        hand.editor.locator(".cp-cards").evaluate("cards => cards.scrollTo(0, cards.scrollHeight)")
        assert hand.button("Wait").evaluate(
            """button => {
                const { x, y, width, height } = button.getBoundingClientRect();
                return document.elementFromPoint(x + width / 2, y + height / 2) === button;
            }"""
        )
        hand.press("Delete move 2")
        step("hold").wait_for(state="detached")
        assert self.moves(3) == (run, mark)
        hand.save()
        hand.scrub(0)

    def calibrate(self, reopen):
        hand, truth = self.hand, self.match.calibration
        hand.press("Calibrate, to draw from above")
        hand.editor.get_by_label("Choose the court").select_option("drawn")
        pixels = {name: truth.project(0, at) for name, at in truth.court.landmarks.items() if not at[2]}
        in_view = {name: at for name, at in pixels.items() if (np.abs(at / hand.size - 0.5) < 0.46).all()}
        for count, (name, pixel) in enumerate(in_view.items()):
            if count == 2:  # the clicks so far are not the page's to lose
                reopen()
                hand.sees("real 0")
                hand.press("Calibrate")
            hand.editor.locator(f'[data-view="court"] [data-landmark="{name}"] circle').click()
            hand.reads("Now click")
            hand.click(pixel)
            hand.editor.locator(f'[data-view="frame"] [data-landmark="{name}"]').wait_for()
        hand.press("Fit the camera")
        hand.retrace(hand.editor.locator(".cp-paint"), self.fit, None)
        last, places = self.match.frame_count - 1, np.array([[28, 12.5], [32, 16], [25, 9]])
        found = calibration_of(Scene(self.folder)).locate(last, truth.project(last, places))
        assert np.abs(found - places).max() < 0.5
        self.landmarks = len(in_view)

    def fit(self):
        calibration = calibration_of(Scene(self.folder))
        return calibration and calibration.digest

    def mend(self):
        hand = self.hand
        hand.press("Mend tracks")
        for player in (3, 4):
            hand.select(player)
        hand.press("Swap from 0.00 s")
        listed = hand.editor.locator(".cp-cards").get_by_text("Swapped 3 and 4")
        hand.retrace(listed, lambda: mends_of(self.folder), [])
        assert mends_of(self.folder) == [Swap(3, 4)]

    def draw_on_the_talk(self):
        hand = self.hand
        hand.press("Talk")
        hand.editor.locator('[data-picture^="part 1"]').wait_for()
        hand.press("Spotlight")
        hand.editor.locator('.cp-target[data-player="8"] .cp-box').click()
        hand.retrace(hand.button("Remove spotlight"), self.drawings, [])
        assert self.drawings() == [(8,)]

    def drawings(self):
        return [drawing.at for drawing in Storyboard.load(self.talk_file).parts[0].draw]

    def leave_a_change_unsaved(self):
        self.hand.press("Play")
        self.hand.select(2)
        self.hand.press("Remove")
        self.hand.reads("is painted out")

    def find_everything_again(self):
        hand = self.hand
        hand.reads("is painted out")
        hand.editor.locator('[data-view="court"] [data-player="3"]').wait_for()
        hand.save()
        assert [move.move for move in self.moves(4, "play.yaml")] == ["path", "mark"]
        assert self.moves(2, "play.yaml")[0].remove
        hand.press("Calibrate")
        hand.editor.locator("[data-mark]").nth(self.landmarks - 1).wait_for()
        hand.press("Talk")
        hand.button("Remove spotlight").wait_for()

    def export(self):
        self.hand.press("Make the talk")
        video = self.hand.editor.locator("video")
        self.page.wait_for_function("video => video.ended", arg=video.element_handle())
        (kept,) = self.folder.glob("*talk*.mp4")
        clip = read_clip(kept)
        assert video.evaluate("video => [video.videoWidth, video.videoHeight]") == list(clip.size)
        assert video.evaluate("video => video.currentTime") == pytest.approx(1.1, abs=0.2)
        assert self.hand.download(self.downloads) == kept.read_bytes()


@pytest.fixture
def journey(page, short_folder, short_match, downloads):
    return Journey(page, short_folder, short_match, downloads)


# The other tests of the page use Chromium.
@pytest.mark.parametrize(
    "browser", [pytest.param("chromium", marks=pytest.mark.thorough), "firefox"], indirect=True
)
def test_on_its_own_page(journey, page, short_folder):
    with ExitStack() as running:

        def start():
            server = running.enter_context(EditorServer(short_folder))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            running.callback(server.shutdown)
            return server.url

        def restart():
            running.close()
            journey.hand.press("Undo")
            journey.hand.reads("has stopped")
            page.wait_for_url(start())

        page.goto(start())
        journey.go(page.reload, restart)


@pytest.mark.thorough
@in_each_browser
def test_in_jupyter_lab(journey, page, short_folder):
    pytest.importorskip("jupyterlab")
    cell = "import counterplay\ncounterplay.edit_play('short')"

    def restart():
        page.get_by_role("menuitem", name="Kernel").click()
        page.get_by_text("Restart Kernel and Run All Cells…").click()
        page.get_by_role("dialog").get_by_text("Restart", exact=True).click()
        journey.hand.press("Open it")

    with jupyter_lab(short_folder.parent, [cell]) as address:
        page.goto(address)
        page.get_by_text("(ipykernel) | Idle").wait_for()
        run_cell(page, 0)
        page.keyboard.press("Control+b")  # closes the file browser
        journey.go(lambda: run_cell(page, 0), restart)
