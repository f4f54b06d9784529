"""What the page does while Python or the browser is behind, and what it says that a scene cannot do."""

import threading
from functools import wraps

import numpy as np
import pytest

from counterplay import Play
from counterplay.core.boxes import feet, heights
from counterplay.core.tracks import Role
from counterplay.editor.tabs.play import PlayTab
from counterplay.editor.tabs.talk import TalkTab
from counterplay.talk.storyboard import Storyboard

pytestmark = pytest.mark.browser

LATE = Play().delay(3, 0.5)


@pytest.fixture
def hold(monkeypatch):
    """Keeps a tab's requests of one kind waiting until the event is set."""
    go_on = threading.Event()

    def hold(tab, action):
        answer = getattr(tab, action)

        @wraps(answer)
        def held(*arguments, **details):
            go_on.wait()
            return answer(*arguments, **details)

        monkeypatch.setattr(tab, action, held)
        return go_on

    yield hold
    go_on.set()


def test_a_click_means_the_picture_on_the_screen_while_another_is_on_its_way(
    visit, page, folder, match, hold
):
    Storyboard(parts=[{"show": "real"}, {"show": "freeze", "at": 2.8}]).save(folder / "play.talk.yaml")
    hand = visit(folder, LATE)
    hand.press("Talk")
    hand.sees("part 1 0")
    go_on = hold(TalkTab, "talk_pictures")
    hand.press("Part 2: Freeze")
    hand.press("Spotlight")
    for player in (3, 4):
        box = match.tracks.of(player).pixels(match.size)[0]
        hand.click(feet(box) - [0, heights(box) / 2])
    hand.click([40, 225])
    hand.sees("part 1 0")
    hand.reads("Loading…")
    go_on.set()
    hand.button("Remove spotlight").nth(2).wait_for()
    first, second, ground = (each.at[0] for each in Storyboard.load(folder / "play.talk.yaml").parts[1].draw)
    assert (first, second, ground.t) == (3, 4, 0)

    hand.reads("A (id 3)")
    hand.reads("Offside and Space need the court")
    assert [hand.button(name).is_enabled() for name in ("Offside", "Space", "Passes", "Ring")] == [0, 0, 0, 1]


def test_a_slow_undo_shows_and_the_redo_after_it_is_not_lost(visit, page, folder, hold):
    hand = visit(folder)
    hand.select(3)
    hand.press("Remove")
    hand.reads("Not saved")
    go_on = hold(PlayTab, "undo")
    hand.press("Undo")
    hand.reads("Undoing…")
    assert hand.button("Redo").is_enabled()
    hand.press("Redo")
    go_on.set()
    hand.editor.locator('[aria-label="Redo"]:disabled').wait_for()
    assert Play.load(folder / "play-unsaved.yaml").players[3].remove


def test_a_download_is_named_for_its_match(visit, page, folder, clip):
    (folder / "play-talk.mp4").write_bytes(clip.read_bytes())
    hand = visit(folder)
    hand.press("Talk")
    hand.editor.get_by_label("Earlier videos").select_option(label="play-talk.mp4")
    name = hand.editor.get_by_role("link", name="Download").get_attribute("download")
    assert name == f"{clip.stem}-scene-play-talk.mp4"


def test_only_the_gaps_in_the_ball_are_red_and_their_cause_is_in_sight(
    visit, page, folder, match, monkeypatch
):
    ball, gaps = match.tracks[match.tracks.role == Role.BALL], [*range(20, 24), *range(38, 42)]
    monkeypatch.setattr("counterplay.editor.acting.ball_of", lambda _: ball[~np.isin(ball.frame, gaps)])
    hand = visit(folder, Play().pass_to(3, 0.4))
    words = hand.editor.locator(".cp-messages").get_by_text("The real ball was not found").bounding_box()
    assert words["y"] + words["height"] <= 720
    lane = hand.editor.locator(".cp-lane").bounding_box()
    reds = [each.bounding_box() for each in hand.editor.locator(".cp-lane .cp-fault").all()]
    frames = [
        (red["x"] - lane["x"] + side) / lane["width"] * 44 for red in reds for side in (0, red["width"])
    ]
    assert frames[-4:] == pytest.approx([20, 23, 38, 41], abs=0.3)
    assert min(red["y"] for red in reds) >= lane["y"] + lane["height"]


def test_a_click_a_choice_or_a_key_changes_the_page_before_the_next_can_come(visit, page, folder):
    hand = visit(folder)
    page.evaluate("() => { window.requestAnimationFrame = () => 0; }")  # a browser too busy to paint
    chosen = hand.editor.locator('[data-player="3"].cp-chosen')

    hand.press("Mend tracks")
    assert hand.button("Add a person").count() == 1
    hand.press("Play")
    assert hand.button("Add a person").count() == 0
    hand.editor.get_by_label("Choose a player").select_option("3")
    assert chosen.count() == 1
    page.keyboard.press("Escape")
    assert chosen.count() == 0
