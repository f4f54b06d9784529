"""T8 goals, worded from nothing but what the tracks show."""

import numpy as np

from counterplay.conditioning.control import is_drawn
from counterplay.core.boxes import at_border, feet
from counterplay.core.camera import Ground
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption, Target

_ORDINALS = ("first", "second", "third")
#: In body heights. Whoever ends nearer than this to their start has gone nowhere.
_LEAST_MOVE = 0.5
#: Body heights a second: about 2 and 4 m/s.
_STEADY, _QUICK = 1.1, 2.2
#: A direction is named if this share of the move lies along it, which makes eight equal sectors.
_LEAST_SHARE = np.sin(np.pi / 8)


class _Movement:
    def __init__(self, track: Tracks, ground: Ground, fps: float) -> None:
        self.track, seconds = track, track.frame[-1] / fps
        # A point a second: from frame to frame, the bobbing of the feet would count as distance.
        points = track[np.linspace(0, len(track) - 1, max(round(seconds), 1) + 1).round().astype(int)]
        places = ground.locate(points.frame, feet(points.pixels(ground.camera.size)))
        #: From start to end on the ground: to the right, and away from the camera.
        self.shift = places[-1] - places[0]
        self.distance = float(np.linalg.norm(self.shift))
        #: Along the path.
        self.speed = np.linalg.norm(np.diff(places, axis=0), axis=1).sum() / seconds

    @property
    def wording(self) -> tuple[str, str]:
        """A verb, and the rest of the phrase."""
        if self.distance < _LEAST_MOVE:
            return "end", "near the starting point"
        across, along = self.shift / self.distance
        shares = {
            "to the right": across,
            "to the left": -across,
            "away from the camera": along,
            "towards the camera": -along,
        }
        pace = "slowly" if self.speed < _STEADY else "steadily" if self.speed < _QUICK else "quickly"
        return "move", f"{pace} " + " and ".join(way for way, share in shares.items() if share > _LEAST_SHARE)


def derive_goals(players: Tracks, ground: Ground, frame_count: int, fps: float) -> Caption | None:
    """For the one to three who end furthest from their start. None if nobody is in full view at both ends."""
    first, last = (_in_full_view(players.at(frame), ground) for frame in (0, frame_count - 1))
    moves = [_Movement(players.of(player), ground, fps) for player in sorted(first & last)]
    moves.sort(key=lambda move: -move.distance)
    chosen = [move for move in moves if move.distance >= _LEAST_MOVE][: len(_ORDINALS)] or moves[:1]
    sentences, targets = [], []
    for ordinal, move in zip(_ORDINALS, chosen, strict=False):
        verb, rest = move.wording
        sentences.append(f"The {f'{ordinal} ' if len(chosen) > 1 else ''}player {verb}s {rest}.")
        targets.append(Target(move.track.box[0], move.track.box[-1], action=f"{verb.capitalize()} {rest}"))
    return Caption(" ".join(sentences), tuple(targets)) if chosen else None


def _in_full_view(present: Tracks, ground: Ground) -> set[int]:
    size = ground.camera.size
    return set(present[present.seen & is_drawn(present.box) & ~at_border(present.pixels(size), size)].ids)
