"""The picture of the editor in the README and the docs, on the drawn match. It needs Chromium."""

import shutil
import tempfile
import threading
from fractions import Fraction
from pathlib import Path

import imageio.v3 as iio
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from counterplay import Play, Scene, track_clip
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.editor.server import EditorServer
from counterplay.io.video import write_video

TARGET = Path(__file__).parents[1] / "docs" / "images" / "editor.png"
FRAME = 22


def drawn_scene(match: DrawnMatch, folder: Path) -> Scene:
    write_video(folder / "match.mp4", match.frames(), Fraction(match.fps))
    scene = track_clip(folder / "match.mp4", folder / "drawn-match", boxes=match.tracks.players)
    write_calibration(scene.folder / CALIBRATION, match.calibration)
    return scene


def two_runs() -> Play:
    play = Play(units="metres").move(2, [(2.4, (28.5, 5.6)), (4.8, (31.5, 5.0))])
    return play.move(1, [(3.0, (25.0, 18.0))])


def screenshot(address: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 670})
        page.set_default_timeout(120_000)
        page.goto(address)
        page.get_by_label("Choose by number").select_option("2")
        page.get_by_label("Time", exact=True).fill(str(FRAME))
        page.get_by_role("button", name="What-if").click()
        page.wait_for_selector(f'[data-picture="what-if {FRAME}"]')
        page.mouse.move(0, 0)
        return page.screenshot()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scene = drawn_scene(DrawnMatch(), Path(folder))
        with EditorServer(scene, two_runs()) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            picture = Image.fromarray(iio.imread(screenshot(server.url), mode="RGB"))
            server.shutdown()
    few_colours = picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    iio.imwrite(TARGET, np.asarray(few_colours.convert("RGB")), bits=8, optimize=True)
