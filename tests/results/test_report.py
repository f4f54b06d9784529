from fractions import Fraction
from html.parser import HTMLParser

import numpy as np
import pytest

from counterplay import score_method
from counterplay.io.video import write_video
from counterplay.results import ClipResult, Store
from counterplay.results.charts import ChartAxis
from tests.support.predictions import action, saved

MARKUP = '"></title></style><script>alert(1)</script>{{ 7 * 7 }}'


@pytest.fixture(scope="module")
def report(make_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_video(folder / "clip.mp4", [np.full((48, 64, 3), (255, 255, 0), np.uint8)] * 5, Fraction(10))
    everywhere = dict.fromkeys(["task", "split", "protocol", "reference", "generator", "source"], MARKUP)
    everywhere |= {"settings": {MARKUP: MARKUP}, "instruments": {MARKUP: MARKUP}, "notes": [MARKUP]}
    everywhere |= {"clips": {MARKUP: ClipResult("failed", {MARKUP: -3.0}, note=MARKUP)}}
    store = Store(folder / "results.db")
    store.add(make_run("<script>", [0.4, 0.8], iou_over_time=[1, 0.5, 0.25]))
    store.add(make_run("=1+1", [0.1, 0.3], iou_over_time=[1, 0.2, 0.1], kind="floor"))
    store.add(make_run("tracks", metric="hota"))
    exhibits = {MARKUP: (folder / "clip.mp4").read_bytes()}
    store.add(make_run(MARKUP, exhibits=exhibits, iou_over_time=[1, 0], **everywhere))
    store.report(folder / "report.html")
    return folder / "report.html"


def test_the_page_has_no_script_and_points_nowhere_else(report):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(report.read_text("utf-8"))
    assert not {"script", "link", "img", "iframe"} & {tag for tag, _ in tags}
    targets = [attributes[key] for _, attributes in tags for key in ("src", "href") if key in attributes]
    assert {target[:4] for target in targets} == {"#run", "#tas", "data"}


def test_an_empty_store_reports_the_published_figures(store, tmp_path):
    store.report(tmp_path / "report.html")
    assert "0.513" in (tmp_path / "report.html").read_text("utf-8")


def test_an_axis_holds_its_values_between_a_few_ticks():
    random = np.random.default_rng(0)
    for values in [[0.0], [1.0], *(random.normal(size=3) * 10 ** random.uniform(-5, 6) for _ in range(200))]:
        axis = ChartAxis.covering(values)
        assert 2 <= len(axis.ticks) <= 7
        assert all(0 <= axis.at(value) <= 100 for value in values)


def words_of(store, folder):
    store.report(folder / "report.html")
    words, parser = [], HTMLParser()
    parser.handle_data = words.append
    parser.feed((folder / "report.html").read_text("utf-8"))
    return " ".join(" ".join(words).split())


HARD = np.linspace(0.1, 0.8, 12)


@pytest.mark.parametrize(
    ("first", "metric", "words"),
    [
        (HARD + 0.02, "hota", "a clearly leads b. Clip by clip, the margin of a is 0.020 [0.020, 0.020]."),
        (HARD + 0.02, "hota", "It wins 12 and loses 0 of 12 clips. Only 12 clips."),
        (HARD + 0.02, "lpips_players", "b clearly leads a. Clip by clip, the margin of b is 0.020"),
        (HARD[::-1] + 0.02, "hota", "There is no clear lead between a and b."),
        (HARD[:2] + 0.5, "hota", "There are too few clips to tell a from b."),
    ],
)
def test_the_lead_is_judged_clip_by_clip(store, make_run, tmp_path, first, metric, words):
    store.add_all([make_run("a", first, metric), make_run("b", HARD[: len(first)], metric)])
    assert words in words_of(store, tmp_path)


def test_the_leaders_rival_is_not_its_own_other_seed(store, make_run, tmp_path):
    store.add_all(make_run("a", HARD + 0.1 + seed / 100, settings={"seed": seed}) for seed in range(2))
    store.add(make_run("frozen", HARD, kind="floor"))
    assert "a clearly leads frozen (a floor)." in words_of(store, tmp_path)


def test_every_lost_clip_is_listed_and_its_zero_is_among_the_worst(store, make_run, tmp_path):
    clips = {"good": ClipResult("evaluated", {"hota": 0.5})}
    clips |= {f"f{at}": ClipResult("failed", {"hota": 0}, note=f"Cause {at}.") for at in range(4)}
    clips |= {f"m{at}": ClipResult("missing", {"hota": 0}) for at in range(3)}
    store.add(make_run(clips=clips))
    words = words_of(store, tmp_path)
    assert all(f"failed f{at} Cause {at}." in words for at in range(4))
    assert "missing m0, m1, m2 Nothing was handed in" in words
    assert "Worst clips HOTA f0 0.000 failed" in words


def test_questions_are_not_called_clips_and_the_worst_show_their_replies(store, tmp_path):
    rows = [action(0, "A", "<b>B") | {"question": "Who shot?"}, action(1, "A", None)]
    for name in ("one", "two"):
        store.add(score_method("t2", predictions=saved(tmp_path / f"{name}.json", rows)))
    store.report(tmp_path / "report.html", task="t2")
    page = (tmp_path / "report.html").read_text("utf-8").partition("<body>")[2]
    assert "clip" not in page.lower()
    assert "Worst questions" in page
    assert "Who shot? &#39;&lt;b&gt;B&#39; for A" in page


def test_videos_stop_before_the_page_is_large_and_the_best_runs_keep_theirs(store, make_run, tmp_path):
    exhibits = {f"{at:07}": bytes(500_000) for at in range(2)}
    store.add_all(make_run(f"run {at}", [1 - at / 20] * 2, exhibits=exhibits) for at in range(15))
    store.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 8e6 < len(page) < 10e6
    cards = page.split('id="run-')[:0:-1]
    assert [card.count("<video") for card in cards] == [1] * 13 + [0] * 2
    assert "Videos left out to keep this page small: 2." in cards[-1]


@pytest.fixture
def page(browser, report):
    page, mishaps = browser.new_page(offline=True), []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda mishap: mishaps.append(mishap))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or mishaps.append(request))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert mishaps == []


@pytest.mark.slow
def test_names_stay_text_in_a_browser(page):
    assert page.locator("td.run a:visible").all_inner_texts() == [MARKUP, "<script>", "=1+1"]
    assert page.locator("script").count() == 0


@pytest.mark.slow
def test_intervals_and_curves_are_drawn_where_their_numbers_say(page):
    card = page.locator(".card.measured", has_text="T7 Video mIoU")
    ticks = {tick.text_content(): tick.bounding_box() for tick in card.locator("th text").all()}
    bar = card.locator(".interval").first.evaluate("line => line.getBoundingClientRect().toJSON()")
    centres = [ticks[label]["x"] + ticks[label]["width"] / 2 for label in ("0.4", "0.8")]
    assert [bar["left"], bar["right"]] == pytest.approx(centres, abs=1)
    plot, curve = (
        card.locator(part).first.evaluate("part => part.getBoundingClientRect().toJSON()")
        for part in (".chart > svg", ".chart polyline")
    )
    assert (curve["top"], curve["height"]) == pytest.approx((plot["top"], 0.75 * plot["height"]), abs=1)


@pytest.mark.slow
def test_a_runs_name_id_and_kind_are_set_apart(page):
    assert page.locator("tr.floor .run").first.inner_text().strip() == "=1+1 #2 floor"


@pytest.mark.slow
def test_a_tab_shows_its_metric(page):
    page.locator("label", has_text="HOTA").click()
    assert page.locator("td.run a:visible").all_inner_texts() == [MARKUP, "tracks"]


@pytest.mark.slow
def test_an_exhibit_plays(page):
    page.locator("video").scroll_into_view_if_needed()
    colour = page.locator("video").evaluate(
        """async video => {
            await video.play();
            await new Promise(shown => video.requestVideoFrameCallback(shown));
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.drawImage(video, 0, 0);
            return [...canvas.getImageData(0, 0, 1, 1).data];
        }"""
    )
    assert colour == pytest.approx([255, 255, 0, 255], abs=12)


@pytest.mark.slow
def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    edges = page.locator("td:visible").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().right)"
    )
    assert max(edges) <= 380
