"""What the tracker has found in a shot, before anyone is painted out."""

from dataclasses import dataclass

from counterplay.core.arrays import Mask
from counterplay.core.camera import Ground
from counterplay.core.tracks import Tracks
from counterplay.scene.folder import Person
from counterplay.trackers.scenery.surface import Surface


@dataclass(frozen=True)
class Analysis:
    tracks: Tracks
    people: dict[int, Person]
    ground: Ground
    surface: Surface
    graphics: Mask
    #: Others who move about near the play, with negative ids. They must not be taken for a player's shadow.
    onlookers: Tracks
    ball: Tracks
    #: The ids of those who were taken for players, and may be referees.
    doubtful: tuple[int, ...] = ()
