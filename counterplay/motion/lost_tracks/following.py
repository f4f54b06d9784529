"""Following a player on, frame by frame, from where their track stops."""

from dataclasses import dataclass, field

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import clipped, feet, heights, iou, share_inside, standing_at
from counterplay.core.ground_paths import Course
from counterplay.core.pictures import pixels_of
from counterplay.core.tracks import Tracks
from counterplay.motion.letterbox import picture_of
from counterplay.motion.lost_tracks.plates import LocalBackground
from counterplay.motion.lost_tracks.sightings import PlayerFinder, Sighting
from counterplay.scene.folder import Scene


@dataclass(frozen=True)
class FollowingTuning:
    glimpse: float = 0.12  # the share of a body below which there is no sighting
    crowd: float = 1.75  # the share of a body above which there are two people
    patience: tuple[float, float] = (0.15, 1.0)  # seconds unseen: in the open, and behind someone
    behind: float = 0.35  # the covered share of a box that counts as being behind someone
    beside: float = 0.4  # body heights to either side of whoever hid the player, at which to look
    further: float = 0.1  # body heights up the picture, for the same
    leaving: float = 0.3  # the share of a box in the picture below which the player has left
    momentum: float = 0.25  # seconds over which the velocity is measured, and in which it adapts
    same_spot: float = 0.45  # body heights within which a new track is the player's
    early: float = 0.4  # seconds by which that track may start too soon
    same_box: float = 0.4  # the IoU that it must then have with the player's
    outwards: float = 0.05  # body heights towards an edge that show a player to be on the way out
    pull: float = 0.6  # the share of the way to the middle of what shows that a box moves in a frame


TUNING = FollowingTuning()


@dataclass(eq=False)
class Extension:
    """How a player goes on from one end of their track: forwards in time, or backwards from its start."""

    player: int
    #: The frame of that end, and 1 or -1.
    end: int
    step: int
    boxes: dict[int, Boxes] = field(default_factory=dict)
    sightings: dict[int, Sighting] = field(default_factory=dict)
    #: The id under which they are tracked again, which may be their own.
    successor: int | None = None
    #: They were given up in the picture, after the last of the `boxes`.
    is_lost: bool = False

    @property
    def last(self) -> int:
        """The furthest frame in which the player is known."""
        return self.end + self.step * len(self.boxes)

    def tracks(self, scene: Scene) -> Tracks:
        boxes = clipped(np.reshape(list(self.boxes.values()), (-1, 4)), scene.size)
        return Tracks.from_pixels(list(self.boxes), self.player, boxes, scene.size, seen=False)


def follow(scene: Scene, finder: PlayerFinder, end: int, step: int) -> Extension:
    """Until the player is tracked again, leaves the picture, or can no longer be told for sure."""
    track, extension, camera = finder.track, Extension(finder.player, end, step), scene.ground.camera
    plates, strangers = LocalBackground(scene, step), finder.strangers(end)
    stature = Course.of(track[np.abs(track.frame - end) <= 2 * scene.fps], scene.ground, scene.fps).stature
    recent = _leading_to(scene, track, end, step)
    point, velocity = feet(recent.pixels(scene.size)[-1]), _velocity(scene, recent)
    agility, unseen, hider = 1 / max(TUNING.momentum * scene.fps, 1), 0, None

    def box_at(frame: int, point: Array) -> Boxes:
        height = np.maximum(stature * scene.ground.body_height(frame, point), 4)
        return standing_at(point, finder.colours.aspect * height, height)

    for frame in range(end + step, scene.frame_count if step > 0 else -1, step):
        standing = feet(camera.carry(box_at(frame - step, point), frame - step, frame))
        expected = box_at(frame, standing + velocity)
        successors = _successors(scene, finder, extension, frame, expected, unseen)
        if successors or share_inside(expected, picture_of(scene)) < TUNING.leaving:
            extension.successor = successors[0] if len(successors) == 1 else None
            extension.is_lost = len(successors) > 1
            return extension
        seen = finder.look(frame, expected, plates, strangers)
        if seen.share <= TUNING.glimpse and hider is not None and hider in scene.tracks.at(frame).ids:
            # The player may come out on either side of whoever hid them.
            behind = feet(scene.tracks.of(hider).at(frame).pixels(scene.size)[0])
            for side in (-TUNING.beside, TUNING.beside):
                box = box_at(frame, behind + heights(expected) * np.array([side, -TUNING.further]))
                there = finder.look(frame, box, plates, strangers)
                if there.share > max(seen.share, TUNING.glimpse):
                    expected, seen = box, there
        unseen = 0 if seen.share > TUNING.glimpse else unseen + 1
        hider = hider if unseen and seen.neighbour is None else seen.neighbour
        is_hidden = hider in scene.tracks.at(frame).ids
        usual = max(1, np.median([earlier.share for earlier in extension.sightings.values()] or [1]))
        patience = TUNING.patience[is_hidden or seen.cover > TUNING.behind]
        if seen.share > TUNING.crowd * usual or unseen > patience * scene.fps:
            return _given_up(extension, unseen - 1)
        point = feet(expected)
        if not unseen:
            point += _correction(expected, seen, picture_of(scene))
            velocity += 2 * agility / (1 + agility) * (point - feet(expected))
        elif hider is not None and is_hidden:
            # The player must be right behind that one, and keeping up, or they would show.
            theirs = _leading_to(scene, scene.tracks.of(hider), frame, step)
            point[0] += agility * (feet(theirs.pixels(scene.size)[-1])[0] - point[0])
            velocity += agility * (_velocity(scene, theirs) - velocity)
        extension.boxes[frame], extension.sightings[frame] = box_at(frame, point), seen
        plates.followed[frame] = extension.boxes[frame], seen.place, seen.background
    return _given_up(extension, unseen) if unseen > TUNING.patience[0] * scene.fps else extension


def _given_up(extension: Extension, guessed: int) -> Extension:
    """Without the last frames, in which the player was not seen."""
    for _ in range(guessed):
        extension.boxes.popitem()
        extension.sightings.popitem()
    extension.is_lost = True
    return extension


def is_leaving(scene: Scene, player: int, end: int, step: int) -> bool:
    """Whether the box in the frame `end` touches an edge of the picture and is on its way out through it."""
    boxes = _leading_to(scene, scene.tracks.of(player), end, step).pixels(scene.size)
    outwards = np.array([-1, -1, 1, 1])
    touches = (boxes[-1] - picture_of(scene)) * outwards > -0.004 * max(scene.size)
    # The side that is cut off stands still, so the opposite one tells.
    travel = np.roll(boxes[-1] - boxes[0], 2) * outwards / heights(boxes[-1])
    return bool((touches & (travel > TUNING.outwards)).any())


def _leading_to(scene: Scene, track: Tracks, end: int, step: int) -> Tracks:
    """The last few boxes on the way to that end, in that order."""
    ages = step * (end - track.frame)
    return track[(ages >= 0) & (ages <= TUNING.momentum * scene.fps)][::step]


def _velocity(scene: Scene, rows: Tracks) -> Array:
    """Pixels a frame from the first of these boxes to the last, without the camera's part."""
    first, last = rows.frame[[0, -1]]
    start, end = scene.ground.camera.carry(rows.pixels(scene.size)[[0, -1]], np.array([first, last]), last)
    return (end - start).reshape(2, 2).mean(axis=0) / max(abs(last - first), 1)


def _correction(expected: Boxes, seen: Sighting, picture: Boxes) -> Array:
    """The least shift that puts what shows inside the box, and a pull to its middle if much does."""
    rows, columns = pixels_of(seen.body)
    points = np.column_stack([columns + seen.place[1].start, rows + seen.place[0].start]) + 0.5
    low, high = np.percentile(points, [3, 97], axis=0)
    before, after = low - expected[:2], high - expected[2:]
    least = np.where(after < before, np.clip(0, after, before), (before + after) / 2)
    # A player may be lying or crouching, so it is the lowest part that stands on the ground.
    middle = np.array([(before[0] + after[0]) / 2, after[1] + 0.03 * heights(expected)])
    whole = min(seen.share, 1) * (1 - seen.cover) * share_inside(expected, picture) ** 4
    return least + TUNING.pull * whole * (middle - least)


def _successors(
    scene: Scene, finder: PlayerFinder, extension: Extension, frame: int, expected: Boxes, unseen: int
) -> list[int]:
    """The tracks that may be the player's from here on: their own, or new ones here in the same kit."""
    present = scene.tracks.players.at(frame)
    if extension.player in present.id:
        return [extension.player]
    boxes, own, successors = present.pixels(scene.size), scene.tracks.of(extension.player), []
    distances = np.linalg.norm((boxes - expected).reshape(-1, 2, 2).mean(axis=1), axis=1) / heights(expected)
    for person in present.id[distances < TUNING.same_spot + unseen / scene.fps].tolist():
        track = scene.tracks.of(person)
        start, together = track.frame[:: extension.step][0], np.intersect1d(track.frame, own.frame)
        if len(together):  # two boxes on one person, for a moment
            overlap = iou(track.box[np.isin(track.frame, together)], own.box[np.isin(own.frame, together)])
            is_new = len(together) <= TUNING.early * scene.fps and overlap.min() > TUNING.same_box
        else:
            is_new = start == frame
        if is_new and finder.is_dressed_like(person):
            successors.append(person)
    return successors
