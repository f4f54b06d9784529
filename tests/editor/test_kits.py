import numpy as np
import pytest

from counterplay import Scene
from counterplay.editor.kits import kit_colours
from counterplay.overlays.previews import TEAM_COLOURS


@pytest.mark.parametrize(
    ("shirts", "are_told_apart"),
    [([(124, 32, 32), (53, 80, 48)], True), ([(235, 235, 235), (200, 205, 215)], False)],
)
def test_tags_have_the_colours_of_shirts_that_the_eye_tells_apart(scene, shirts, are_told_apart):
    dressed = Scene(scene.folder)
    frames = vars(dressed)["frames"] = np.full_like(scene.frames, (220, 160, 60))
    players = scene.tracks.players
    for frame, player, box in zip(players.frame, players.id, players.pixels(scene.size), strict=True):
        left, top, right, bottom = box.clip(0).astype(int)
        frames[frame, top : (top + bottom) // 2, left:right] = shirts[scene.teams[player]]
    assert kit_colours(dressed)[:2] == (shirts if are_told_apart else [TEAM_COLOURS[0], TEAM_COLOURS[1]])
