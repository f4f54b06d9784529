"""Everyone's sprites, each cut when first asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Self

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import at_border, grown
from counterplay.core.ground_paths import Course
from counterplay.core.parallel import cached_once, in_parallel
from counterplay.simulate.composite import despill
from counterplay.simulate.composite.source_clip import SourceClip
from counterplay.simulate.composite.sprites import Sprite, Stance, crowding, cut_sprite, evident_flaw


@dataclass(frozen=True)
class SamplingConfig:
    """Which frames of a player are cut out. Crowding is the share of a box that others cover."""

    stretches: int = 4  # no more of anyone's footage is used, however long the clip
    stretch_seconds: float = 2.0
    crowding_cost: float = 4  # of a stretch, against missing its pace by a body height a second
    hopeless: float = 1.5  # a frame that is evidently this much more flawed than the clearest goes uncut
    open_crowding: float = 0.15  # below it, a player is in the open
    crowding_per_second: float = 0.04  # the cost of distance in time, for a sprite that fills a hole
    loose_sprites: int = 96  # kept beside the stretches, to fill holes


_SAMPLING = SamplingConfig()


class SpriteCache:
    """With `filmed`, the cache of the same clip as it was filmed, only what was retouched is cut anew."""

    def __init__(self, clip: SourceClip, filmed: Self | None = None) -> None:
        self._clip, self._filmed = clip, filmed
        self.scene = scene = clip.scene
        sampled = scene.background[:: max(10, scene.frame_count // 9)]
        lower_halves = [picture[scene.size[1] // 2 :: 8, ::8].copy() for picture in sampled]
        self._surface = np.median(np.reshape(lower_halves, (-1, 3)), axis=0)
        self._track = cache(scene.tracks.of)
        self._course = cache(lambda person: Course.of(self._track(person), scene.ground, scene.fps))
        self._crowding = cache(self._measure_crowding)
        self._stance = lru_cache(2048)(self._stance_in)
        self._loose = cached_once(self._cut, _SAMPLING.loose_sprites)
        #: Each person's stretches by frame, as cut; and without the ground's colours, with a palette.
        self._raw: dict[int, dict[int, Sprite | None]] = {}
        self._clean: dict[int, tuple[list[Sprite], Array]] = {}

    def prepare(self, people: Iterable[int]) -> None:
        """Cut their stretches, in one pass through the clip."""
        frames = {person: self._promising(person) for person in people if person not in self._clean}
        wanted = sorted((frame, person) for person, own in frames.items() for frame in own)
        cut = dict(zip(wanted, in_parallel(lambda pair: self._cut(*pair[::-1]), wanted), strict=True))
        for person, own in frames.items():
            self._raw[person] = {frame: cut[frame, person] for frame in own}
            self._clean[person] = self._cleaned(list(filter(None, self._raw[person].values())))

    def of(self, person: int, also: Iterable[int] = ()) -> list[Sprite]:
        """The person's stretches, and those of the frames `also` that they are in."""
        self.prepare([person])
        sprites, palette = self._clean[person]
        others = set(also).intersection(self._track(person).frame.tolist()) - self._raw[person].keys()
        added = [self._unstained(sprite, palette) for sprite in self._sprites(person, others)]
        return sorted(sprites + added, key=lambda sprite: sprite.frame)

    def clearest(self, person: int, near: int, count: int) -> list[Sprite]:
        """Some in which they stand most alone, from as close to the frame `near` as may be."""
        frames = self._track(person).frame
        remoteness = _SAMPLING.crowding_per_second * np.abs(frames - near) / self.scene.fps
        return self._sprites(person, frames[np.argsort(self._crowding(person) + remoteness)[:count]].tolist())

    def frames_in_the_open(self, person: int, least_speed: float) -> int:
        is_open = self._crowding(person) < _SAMPLING.open_crowding
        return int((is_open & (self._speeds(person) >= least_speed)).sum())

    def stance(self, person: int, frame: int) -> tuple[Array, float]:
        """The pixel of ground that they are over, and how tall they are there."""
        course, ground = self._course(person), self.scene.ground
        foot = ground.project(frame, course.place(frame))
        return foot, float(course.stature * ground.body_height(frame, foot))

    def _promising(self, person: int) -> list[int]:
        """The frames of the stretches, less those in which they are too plainly hidden ever to be shown."""
        frames, size = self._stretches(person), self.scene.size
        flaws = {at: evident_flaw(self._stance(person, at), size) for at in frames}
        limit = min(flaws.values(), default=0) + _SAMPLING.hopeless
        return [frame for frame, flaw in flaws.items() if flaw < limit]

    def _stretches(self, person: int) -> list[int]:
        """All their frames; or of a long clip, a clear stretch at each of their paces."""
        frames = self._track(person).frame
        length = max(round(_SAMPLING.stretch_seconds * self.scene.fps), 1)
        if len(frames) <= _SAMPLING.stretches * length:
            return frames.tolist()
        stretches = np.array_split(np.arange(len(frames)), -(-len(frames) // length))
        crowded, fast = self._crowding(person), self._speeds(person)
        flaws, speeds = (np.array([values[rows].mean() for rows in stretches]) for values in (crowded, fast))
        chosen = []
        for pace in np.linspace(speeds.max(), speeds.min(), _SAMPLING.stretches):
            chosen.append(int(np.argmin(_SAMPLING.crowding_cost * flaws + np.abs(speeds - pace))))
            flaws[chosen[-1]] = np.inf
        return [frame for stretch in sorted(chosen) for frame in frames[stretches[stretch]].tolist()]

    def _cleaned(self, sprites: list[Sprite]) -> tuple[list[Sprite], Array]:
        if not sprites:
            return [], np.zeros((0, 3), np.float32)
        usual_flaw = np.median([sprite.flaw for sprite in sprites])  # neighbours must not colour the palette
        views = [(sprite.body, sprite.ground) for sprite in sprites if sprite.flaw <= usual_flaw]
        palette = despill.learn_palette(views, self._surface)
        return [self._unstained(sprite, palette) for sprite in sprites], palette

    def _unstained(self, sprite: Sprite, palette: Array) -> Sprite:
        body = despill.without_spill(sprite.body, sprite.ground, self._surface, palette)
        return sprite if body is sprite.body else replace(sprite, body=body)

    def _sprites(self, person: int, frames: Iterable[int]) -> list[Sprite]:
        raw = self._raw.get(person, {})
        cut = (raw[frame] if frame in raw else self._loose(person, frame) for frame in sorted(frames))
        return list(filter(None, cut))

    def _stance_in(self, person: int, frame: int) -> Stance:
        present = self.scene.tracks.at(frame)
        boxes = present.pixels(self.scene.size)
        box, others = boxes[present.id == person][0], boxes[present.id != person]
        velocity = self._course(person).velocity(frame)
        return Stance(person, frame, box, others, *self.stance(person, frame), velocity)

    def _cut(self, person: int, frame: int) -> Sprite | None:
        clip, stance = self._clip, self._stance(person, frame)
        if self._filmed and not clip.is_retouched(frame, grown(stance.box, 1.5, 0.25, 0.4)):
            if frame in (raw := self._filmed._raw.get(person, {})):
                return raw[frame]
            clip = self._filmed._clip
        return cut_sprite(stance, clip.layers(frame), self.scene.graphics)

    def _speeds(self, person: int) -> Array:
        return np.linalg.norm(self._course(person).velocity(self._track(person).frame), axis=1)

    def _measure_crowding(self, person: int) -> Array:
        tracks, size, own = self.scene.tracks, self.scene.size, self._track(person)
        others = tracks[(tracks.id != person) & np.isin(tracks.frame, own.frame)]
        boxes: Boxes = own.pixels(size)
        rows = np.searchsorted(own.frame, others.frame)
        covered = np.bincount(rows, crowding(boxes[rows], others.pixels(size)), len(own))
        return covered + at_border(boxes, size)
