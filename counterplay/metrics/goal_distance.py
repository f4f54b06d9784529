"""How far each player ends from their goal."""

from collections.abc import Mapping

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.tracks import Tracks
from counterplay.metrics.video_miou import pair_whole_tracks, paired_miou

#: A tracker may take a moment to pick a player up.
_OPENING_SECONDS = 0.3
_LEAST_OVERLAP = 0.25


def goal_distances(
    goals: Mapping[int, Array], asked: Tracks, found: Tracks, paths: Mapping[int, Array], fps: float
) -> dict[int, float | None]:
    """Metres from each goal to the end of the found track that starts as that player. None if it is lost.

    `asked` says where the players start, and `paths` has the (frames, 2) places of each found track.
    """
    distances: dict[int, float | None] = dict.fromkeys(goals)
    for player, goal in goals.items():
        follower = _follower(player, asked, found, fps)
        if follower is not None and follower in paths and np.isfinite(end := paths[follower][-1]).all():
            distances[player] = float(np.linalg.norm(end - goal))
    return distances


def _follower(player: int, asked: Tracks, found: Tracks, fps: float) -> int | None:
    """Everyone is paired, so that a neighbour's track is not taken for the player's."""
    opening = asked.of(player).frame[: round(_OPENING_SECONDS * fps) + 1]
    asked, found = (tracks[np.isin(tracks.frame, opening)] for tracks in (asked, found))
    pairs = pair_whole_tracks(asked, found)
    if player in pairs and paired_miou(asked.of(player), found.of(pairs[player]), pairs) >= _LEAST_OVERLAP:
        return pairs[player]
    return None
