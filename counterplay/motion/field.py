"""A scene's ground in metres."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.ndimage import distance_transform_edt

from counterplay.core.arrays import Array, Boxes, Mask
from counterplay.core.boxes import heights
from counterplay.core.camera import Frames
from counterplay.core.errors import CourtError, PlayError
from counterplay.core.ground_paths import Course
from counterplay.core.tracks import Tracks
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.model import Court
from counterplay.courts.perspective import Perspective
from counterplay.courts.storage import calibration_of
from counterplay.motion.letterbox import picture_of
from counterplay.plays.places import Beside, Pair, Place, Units, written
from counterplay.scene.folder import Scene

#: Where a person would look smaller than this share of the smallest player, there is no ground.
_SMALLEST = 0.25
#: For a scene whose sport is unknown.
_TOP_SPEED = 10.5
#: Metres outside the court beyond which a place is a slip, most often pixels given as metres.
_FARTHEST = 15.0
#: In body heights. A smaller offset in pixels is most likely metres without the `units` line.
_LEAST_SHIFT = 0.2
#: Seconds without a box over which a player's place is still taken as known.
_LONGEST_BRIDGE = 1.0


@dataclass(frozen=True, eq=False)
class Field:
    """The court's metres if the scene is calibrated. If not, rough ones, found from people's heights."""

    scene: Scene
    calibration: Calibration | None

    @classmethod
    def of(cls, scene: Scene) -> Self:
        return cls(scene, calibration_of(scene))

    @property
    def court(self) -> Court | None:
        return self.calibration.court if self.calibration else None

    @property
    def sport(self) -> str | None:
        """In plain words, as a prompt has it."""
        return self.court.sport.replace("-", " ") if self.court else None

    @property
    def picture(self) -> Boxes:
        """The corners of what the camera shows, between any black bars."""
        return picture_of(self.scene)

    @property
    def top_speed(self) -> float:
        return self.court.top_speed if self.court else _TOP_SPEED

    @cached_property
    def perspective(self) -> Perspective:
        return Perspective(self.scene.ground, self.calibration)

    def locate(self, frames: Frames, pixels: Array) -> Array:
        return self.perspective.locate(frames, pixels)

    def project(self, frames: Frames, places: Array) -> Array:
        return self.perspective.project(frames, places)

    def course(self, track: Tracks) -> Course:
        """One person's smoothed course, in metres."""
        rough = Course.of(track, self.scene.ground, self.scene.fps)
        places = self.locate(rough.frames, self.scene.ground.project(rough.frames, rough.places))
        # Feet above the horizon are a flaw of the track.
        if (known := np.isfinite(places).all(axis=1)).any():
            places = replace(rough, frames=rough.frames[known], places=places[known]).place(rough.frames)
        steps = np.gradient(places, axis=0) if len(places) > 1 else np.zeros_like(places)
        return replace(rough, places=places, velocities=steps * self.scene.fps)

    def path(self, course: Course) -> Array:
        """A course as (frames, 2) metres for the whole scene, with NaN where it is unknown."""
        path = np.full((self.scene.frame_count, 2), np.nan)
        path[course.frames] = course.places
        return path

    def paths(self, tracks: Tracks, ids: Iterable[int]) -> dict[int, Array]:
        """The path of each of these ids that has any box."""
        return {each: self.path(self.course(track)) for each in ids if (track := tracks.of(each))}

    @cached_property
    def real_paths(self) -> dict[int, Array]:
        """Of the players and the referees."""
        return self.paths(self.scene.tracks, (*self.scene.players, *self.scene.referees))

    @cached_property
    def long_absences(self) -> dict[int, Mask]:
        """The frames in which a player's real path only joins two sightings that are far apart in time."""
        scene, absent = self.scene, dict[int, Mask]()
        for player in scene.players:
            for before, after in pairwise(scene.tracks.of(player).frame.tolist()):
                if after - before - 1 > _LONGEST_BRIDGE * scene.fps:
                    absent.setdefault(player, np.zeros(scene.frame_count, bool))[before + 1 : after] = True
        return absent

    def seen_places(self) -> Array:
        """(frames, players, 2): the real paths of the scene's players, with NaN in their long absences."""
        places = np.full((self.scene.frame_count, len(self.scene.players), 2), np.nan)
        for column, player in enumerate(self.scene.players):
            places[:, column] = self.real_paths.get(player, np.nan)
            places[self.long_absences.get(player, []), column] = np.nan
        return places

    @cached_property
    def surface(self) -> Array:
        """(n, 2) places that are surely playing surface: the court's corners, or else where players went."""
        if self.court:
            return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [self.court.length, self.court.width]
        places = np.concatenate(
            [self.real_paths[each] for each in self.scene.players if each in self.real_paths]
        )
        return places[np.isfinite(places).all(axis=1)]

    def place(self, value: Place, frame: int, units: Units) -> Array:
        """Where a play means. Pixels are those of `frame`. See `Play.blaming` for its errors."""
        if isinstance(value, Beside):
            place = self._named(value.at) + value.offset
        elif isinstance(value, str):
            place = self._named(value)
        elif units == "pixels":
            return self._seen_at(value, frame)
        else:
            place = np.array(value, float)
        if self.court and self.outside(place) > _FARTHEST:
            raise PlayError(
                f"{written(value)} is {self.outside(place):.0f} m off the court, which runs from [0, 0] to "
                f"[{self.court.length:g}, {self.court.width:g}]. Give metres"
            )
        return place

    def shift(self, offset: Pair, origin: Array, frame: int, units: Units) -> Array:
        """An offset from the place `origin`, in metres."""
        x, y = (self.project(frame, origin) if units == "pixels" else origin) + offset
        try:
            shift = self.place((x, y), frame, units) - origin
        except PlayError:
            raise PlayError(
                f"an offset of {written(offset)} {units} ends up far off the ground. Give a smaller one"
            ) from None
        if self.court and units == "pixels" and 0 < np.hypot(*offset) < _LEAST_SHIFT * self._least_height:
            raise PlayError(
                f"an offset of {written(offset)} pixels is next to none. For metres, add `units: metres`"
            )
        return shift

    def outside(self, places: Array) -> Array:
        """Metres outside the court. 0 if there is no court."""
        if self.court is None:
            return np.zeros(places.shape[:-1])
        radius, sides = self.court.corner_radius, np.array([self.court.length, self.court.width])
        return (np.linalg.norm(places - places.clip(radius, sides - radius), axis=-1) - radius).clip(0)

    def _named(self, name: str) -> Array:
        if self.court is None:
            raise PlayError(
                f"the name `{name}` needs a calibrated scene, and this one is not. "
                f"Give two numbers, or run `calibrate({str(self.scene.folder)!r})`"
            )
        zone = "_".join(name.lower().replace("-", " ").split())
        if zone in self.court.zones:
            return _middle(self.court, zone)
        try:
            return self.court.landmark(name)[:2].astype(float)
        except CourtError as error:
            if near := difflib.get_close_matches(zone, self.court.zones):
                raise CourtError(f"{error}. Zones with such a name: {', '.join(near)}") from None
            raise

    def _seen_at(self, value: Pair, frame: int) -> Array:
        pixel, (width, height) = np.array(value, float), self.scene.size
        if (np.abs(pixel / self.scene.size - 0.5) > 1).any() or ((pixel > 0) & (pixel < 1)).all():
            raise PlayError(
                f"{written(value)} is not a pixel in or near the {width}x{height} picture. "
                "See `draw_preview()`"
            )
        too_small = self.scene.ground.body_height(frame, pixel) < _SMALLEST * self._least_height
        if too_small or not np.isfinite(place := self.locate(frame, pixel)).all():
            cure = "Give the feet" + (", or add `units: metres` if these are metres" if self.court else "")
            raise PlayError(f"{written(value)} is too high in the picture to be ground. {cure}")
        if self.outside(place) > 2 and self.outside(pixel) < 2:
            raise PlayError(
                f"the pixel {written(value)} is off the court. If these are metres, add `units: metres`"
            )
        return place

    @cached_property
    def _least_height(self) -> float:
        """In pixels, of the player who looks smallest."""
        players = self.scene.tracks.players
        tall = heights(players.pixels(self.scene.size))
        return min(float(np.median(tall[players.id == player])) for player in players.ids)


def _middle(court: Court, zone: str) -> Array:
    """Its centre of area, unless it bends round that or another zone covers it. Then its roomiest spot."""
    polygon = court.zones[zone]
    following = np.roll(polygon, -1, axis=0)
    areas = polygon[:, 0] * following[:, 1] - polygon[:, 1] * following[:, 0]
    centre = areas @ (polygon + following) / (3 * areas.sum())
    if court.zone_at(centre) == zone:
        return centre
    axes = np.linspace(polygon.min(axis=0), polygon.max(axis=0), 41).T
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    inside = np.reshape([found == zone for found in court.zones_at(grid)], (41, 41))
    room = distance_transform_edt(np.pad(inside, 1), sampling=axes[:, 1] - axes[:, 0])[1:-1, 1:-1]
    return grid[np.argmax(room.ravel() - 0.1 * np.linalg.norm(grid - centre, axis=1))]
