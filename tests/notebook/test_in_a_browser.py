"""The views inside a page of someone else's, light or dark."""

import shutil

import numpy as np
import pytest

from counterplay import Play, Scores, Simulation, show
from counterplay.results import ClipResult, Run, Store

pytestmark = pytest.mark.browser

#: Each text's colour as it comes out on the page's ground, found by painting the one over the other.
INKS = """ground =>
    [...document.querySelectorAll('.counterplay :is(p, td, th, h3, h4, span, summary):not(.player)')]
    .map(element => {
        const pen = document.createElement('canvas').getContext('2d');
        for (pen.fillStyle of [ground, getComputedStyle(element).color]) pen.fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    })"""


def luminance(colours):
    """As WCAG 2 defines it."""
    shares = np.asarray(colours) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]


@pytest.fixture(scope="module")
def page(scene, clip, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    clips = {"one": ClipResult("evaluated", {"holistic_video_miou": 0.5})}
    run = Run(name="wan", task="t7", split="all", protocol="strict-1", clips=clips, iou_over_time=[1, 0.5])
    store = Store(tmp_path_factory.mktemp("store") / "runs.db")
    store.add(run)
    simulation = Simulation(clip, clip, scene.tracks, Scores(0.8, 0.6, 0.7, iou_over_time=[1, 0.5]))
    things = [scene, show(scene, Play().move(3, [(0.2, (400, 230))])), simulation, run, store]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page(offline=True, viewport={"width": 500, "height": 800})
        page.set_content("<!doctype html><h3 id=own>Own</h3>" + "".join(one._repr_html_() for one in things))
        yield page


@pytest.mark.parametrize(("ground", "ink"), [(255, 33), (17, 255)], ids=["light", "dark"])
def test_every_text_can_be_read(page, ground, ink):
    page.evaluate(f"document.body.style.color = 'rgb({ink} {ink} {ink})'")
    ratios = (luminance(page.evaluate(INKS, f"rgb({ground} {ground} {ground})")) + 0.05) / (
        luminance([ground] * 3) + 0.05
    )
    assert len(ratios) > 50
    assert np.maximum(ratios, 1 / ratios).min() >= 4.5


def test_pictures_and_videos_load_offline_and_fit_a_narrow_page(page):
    page.wait_for_function("document.querySelector('video').videoWidth == 416")
    assert page.evaluate("[...document.images].map(picture => picture.naturalWidth)") == [416, 416]
    assert page.evaluate("document.documentElement.scrollWidth") <= 500


def test_the_style_stays_inside_the_views(page):
    weights = page.evaluate("[...document.querySelectorAll('h3')].map(h => getComputedStyle(h).fontWeight)")
    assert (weights[0], set(weights[1:])) == ("700", {"600"})
