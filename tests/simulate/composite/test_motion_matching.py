import numpy as np

from counterplay.simulate.composite.motion_matching import MotionQuery, match_motion
from counterplay.simulate.composite.source_clip import SourceClip
from counterplay.simulate.composite.sprite_cache import SpriteCache


def test_sprites_that_were_forgiven_to_lead_on_from_the_clip_do_not_come_round_again(scene):
    sprites = SpriteCache(SourceClip(scene)).of(3)
    # But for the first twelve there is only one, and holding it would make a statue.
    flaws = dict.fromkeys(sprites[:12], 1.1) | {sprites[12]: 0.7}
    velocities, heights = np.tile(sprites[6].velocity, (60, 1)), np.full(60, sprites[6].height)
    chosen = match_motion(MotionQuery(3, velocities, heights, sprites[0], None), flaws, scene.fps)
    assert chosen[0].sprite in sprites[:12]
    assert {it.sprite for it in chosen[round(scene.fps) :]} == {sprites[12]}
