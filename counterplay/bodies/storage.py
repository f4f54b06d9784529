"""A scene's bodies, each made when it is first needed and kept in the scene's `bodies` layer."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

import numpy as np

from counterplay.bodies.appearance import Appearance, learn_appearance
from counterplay.bodies.exposure import ShirtLevels
from counterplay.bodies.fitting import Fit, fit_poses
from counterplay.bodies.footage import Footage
from counterplay.bodies.lamps import fit_lamps
from counterplay.bodies.look import Look
from counterplay.bodies.outfit import Outfit
from counterplay.bodies.views import best_views
from counterplay.core.arrays import Array
from counterplay.core.errors import OutputError, SceneError
from counterplay.core.parallel import cached_once, together
from counterplay.core.progress import steps
from counterplay.courts.perspective import Perspective
from counterplay.courts.storage import calibration_of
from counterplay.scene.folder import Scene, changing
from counterplay.scene.layers import read_layer, write_layer
from counterplay.trackers.revision import TRACKER_REVISION

_LAYER = "bodies"
#: Change it when fits or looks would come out differently. Those that are stored are then made again.
_REVISION = "2"
#: How many team-mates are tried for a kit that is known.
_LENDERS = 2

Record = TypeVar("Record", Fit, Look, Outfit)


class Bodies:
    """The fitted poses and the looks of a scene's people."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.perspective = scene, Perspective(scene.ground, calibration_of(scene))
        self.footage = cache(self._load_footage)
        self._stored, self._is_new = self._read(), False
        self.fit, self.look = cache(self._fit), cache(self._look)
        self._shirts = cache(lambda: ShirtLevels.of(self.footage()))
        self._appearance, self._lamps = cache(self._learn), cache(lambda: fit_lamps(self.footage()))

    def prepare(self, people: Iterable[int], *, looks: bool = True) -> None:
        """Make and store what is missing."""
        people = list(people)
        missing = [
            each for each in people if self._key(each, "seen" if looks else "fit.scale") not in self._stored
        ]
        for person in steps(missing, "Fitting bodies") if missing else ():
            (self.look if looks else self.fit)(person)
        if self._is_new:
            self._write()

    def gains(self, person: int, places: Array) -> Array:
        """How much brighter than their look the person is at each of these places."""
        return self._shirts().gains(person, self._mates(person), places)

    def _mates(self, person: int) -> list[int]:
        """A goalkeeper's kit is their own, so they have none and are nobody's."""
        people = self.scene.manifest.people.items()
        teams = {each: it.team for each, it in people if it.team is not None and not it.goalkeeper}
        return [each for each in teams if teams[each] == teams.get(person) and each != person]

    def _fit(self, person: int) -> Fit:
        if fit := self._recalled(person, Fit):
            return fit
        return self._kept(person, fit_poses(self.footage(), person))

    def _learn(self, person: int) -> Appearance:
        if (look := self._recalled(person, Look)) and (outfit := self._recalled(person, Outfit)):
            return Appearance(look, outfit, float(self._stored[self._key(person, "seen")]))
        learnt = learn_appearance(
            self.footage(), best_views(self.footage(), person, self.fit(person)), self._lamps()
        )
        self._stored[self._key(person, "seen")] = np.array(learnt.seen)
        return Appearance(self._kept(person, learnt.look), self._kept(person, learnt.outfit), learnt.seen)

    def _look(self, person: int) -> Look:
        if (own := self._appearance(person)).is_known:
            return own.look
        mates = sorted(self._mates(person), key=lambda mate: -(self.footage().crowding(mate) < 0.05).sum())
        lender = next((it for it in map(self._appearance, mates[:_LENDERS]) if it.is_known), None)
        return (own.in_kit_of(lender) if lender else own).look

    def _load_footage(self) -> Footage:
        scene = self.scene
        together(lambda: (scene.frames, scene.mattes), lambda: scene.background)
        matte = cached_once(scene.mattes.__getitem__, 8)
        return Footage(scene.frames, scene.background, scene.tracks, matte, self.perspective, scene.fps)

    def _key(self, person: int, name: str) -> str:
        """A body outlives neither its track nor the calibration whose metres it is in."""
        calibration = self.perspective.calibration
        made_for = (_REVISION, TRACKER_REVISION, calibration and calibration.digest)
        return "{} {} {}/{}/{}.{}".format(*made_for, person, self.scene.tracks.of(person).fingerprint(), name)

    def _recalled(self, person: int, kind: type[Record]) -> Record | None:
        prefix = self._key(person, f"{kind.__name__.lower()}.")
        values: dict[str, Any] = {each.name: self._stored.get(prefix + each.name) for each in fields(kind)}
        if any(each is None for each in values.values()):
            return None
        return kind(**{name: each if each.ndim else each.item() for name, each in values.items()})

    def _kept(self, person: int, record: Record) -> Record:
        prefix, self._is_new = self._key(person, f"{type(record).__name__.lower()}."), True
        self._stored |= {
            prefix + each.name: np.asarray(getattr(record, each.name)) for each in fields(record)
        }
        return record

    def _read(self) -> dict[str, Array]:
        try:
            layer = read_layer(self.scene.stored, _LAYER)
        except SceneError:  # nothing in it is lost by making it again
            return {}
        current = self._key(0, "").split("/")[0]
        return (
            {}
            if not layer or layer.is_stale
            else {k: v for k, v in layer.arrays.items() if k.startswith(current)}
        )

    def _write(self) -> None:
        # A scene that is read-only, busy or changed meanwhile has them made again next time.
        with suppress(OSError, OutputError, SceneError), changing(self.scene.stored, wait=False):
            write_layer(self.scene.stored, _LAYER, self._read() | self._stored)
        self._is_new = False
