"""Which of a player's sprites are fit to show, judged against their others."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.simulate.composite.sprites import UNFIT, Sprite


@dataclass(frozen=True)
class OutlierConfig:
    """The flaw of being unlike the player's usual sprite. Each measure is free up to its `_slack`."""

    usual_percentile: float = 40  # the sprites up to this, by flaw, say what is usual
    area: float = 4  # for the log of the ratio
    area_slack: float = 0.25
    colour: float = 4  # for the Hellinger distance between colour histograms
    colour_slack: float = 0.08
    recent_colour_slack: float = 0.33  # from the familiar frames, if there are `least_recent`
    least_recent: int = 3
    crown: float = 3  # for the log of the ratio
    crown_slack: float = 0.35
    loose: float = 150  # for a squared body height
    loose_slack: float = 0.001
    loose_most: float = 0.9
    above_best: float = 0.3  # where all are unfit, those within this of the best are used
    forgiven: float = 1.5  # in the familiar frames


_OUTLIER = OutlierConfig()


def fit_sprites(sprites: list[Sprite], familiar: Container[int] = ()) -> dict[Sprite, float]:
    """The whole, unhidden ones that look like the player, with their flaws; failing that, the least flawed.

    More is forgiven in the `familiar` frames, which lead on from what the viewer has just seen.
    """
    if len(sprites) < 2:
        return {sprite: sprite.flaw for sprite in sprites}
    config, flaws = _OUTLIER, np.array([sprite.flaw for sprite in sprites])
    best = flaws <= np.percentile(flaws, config.usual_percentile)
    areas = np.array([sprite.pose[..., 3].sum() + 1e-6 for sprite in sprites])
    flaws += config.area * np.maximum(np.abs(np.log(areas / np.median(areas[best]))) - config.area_slack, 0)
    # Odd colours are a piece of the boards, or a team-mate whom the tracker took for this player.
    colours = np.sqrt([sprite.colours for sprite in sprites])
    oddness = np.linalg.norm(colours - np.median(colours[best], axis=0), axis=1)
    flaws += config.colour * np.maximum(oddness - np.median(oddness[best]) - config.colour_slack, 0)
    recent = np.array([sprite.frame in familiar and sprite.flaw < UNFIT for sprite in sprites])
    if recent.sum() >= config.least_recent:
        change = np.linalg.norm(colours - np.median(colours[recent], axis=0), axis=1)
        flaws += config.colour * np.maximum(change - config.recent_colour_slack, 0)
    # Dark hair is lost against dark boards, which leaves the shoulders at the top.
    crowns = np.array([sprite.crown for sprite in sprites])
    widening = np.log(crowns / np.percentile(crowns, config.usual_percentile))
    flaws += config.crown * np.maximum(widening - config.crown_slack, 0)
    # A piece of a painted line, or a leg that has come off. A stick is loose in most of a player's sprites.
    loose = np.array([sprite.loose for sprite in sprites])
    flaws += np.clip(config.loose * (loose - 2 * np.median(loose) - config.loose_slack), 0, config.loose_most)
    limit, judged = flaw_limit(flaws), zip(sprites, flaws.tolist(), strict=True)
    return {it: flaw for it, flaw in judged if flaw < limit + config.forgiven * (it.frame in familiar)}


def flaw_limit(flaws: Array) -> float:
    return max(UNFIT, float(flaws.min()) + _OUTLIER.above_best)
