"""An entry of the benchmark's captions.json as a play."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from counterplay.core.boxes import iou
from counterplay.core.errors import PlayError
from counterplay.io.svi.captions import Caption, Captions
from counterplay.io.svi.splits import some_of
from counterplay.plays.edits import Goal
from counterplay.plays.play import Play
from counterplay.plays.yaml_files import YamlFile
from counterplay.scene.folder import Scene

_SAME_PLAYER = 0.5


@dataclass(frozen=True)
class CaptionChoice:
    """A captions.json, and the id that follows its `#`, if one does."""

    captions: Captions
    clip: str | None

    def entry(self, default: str | None = None) -> tuple[str, Caption]:
        """The chosen entry with its id; failing a choice, the only one, or the one named `default`."""
        ids, path = self.captions.ids, self.captions.path
        clip = self.clip or (ids[0] if len(ids) == 1 else default)
        if clip is not None and (caption := self.captions.get(clip)):
            return clip, caption
        if not ids:
            raise PlayError(f"{path} holds no clips.")
        problem = f"has no clip {self.clip}" if self.clip else f"holds {len(ids)} clips"
        raise PlayError(f"{path} {problem}. Choose from {some_of(ids)}, as in {path}#{ids[0]}.")

    def play(self, scene: Scene) -> Play:
        """The play whose goals are the caption's. Each target is the player on whom its start box lies."""
        clip, caption = self.entry(scene.folder.resolve().name)
        name, scale, goals = f"{self.captions.path}#{clip}", np.tile(scene.size, 2), {}
        if not caption.targets:
            problem = "has no player_specifications, so nobody has a goal"
            raise PlayError(f"{name} {problem}. Choose another clip.")
        for index, player in enumerate(_players(scene, caption, name)):
            target = caption.targets[index]
            if not target.is_scored:
                problem = "its end_bbox is empty. Give it one, or delete it"
                raise PlayError(f"{_named(name, caption, index)}: {problem}.")
            start, end = (tuple((box * scale).round(6)) for box in (target.start, target.end))
            goals[player] = Goal(box=end, start_box=start, action=target.action, jersey=target.jersey)
        play = Play(instruction=caption.instruction, goals=goals)
        play._source, play._caption = YamlFile(Path(name), {}, {}), caption
        return play


def choose_caption(file: str | Path) -> CaptionChoice | None:
    """Open `captions.json` or `captions.json#ID`. None if the file is something else."""
    chosen = None if os.path.lexists(file) else re.fullmatch(r"(.*\.json)#(.+)", str(file), re.IGNORECASE)
    if chosen:
        return CaptionChoice(Captions(Path(chosen[1])), chosen[2])
    return CaptionChoice(Captions(Path(file)), None) if _holds_captions(Path(file)) else None


def _players(scene: Scene, caption: Caption, name: str) -> list[int]:
    present = scene.tracks.players.at(0)
    overlaps = iou(np.array([target.start for target in caption.targets])[:, None], present.box)
    # As many pairs as can be made, and of those the closest.
    merits = np.where(overlaps >= _SAME_PLAYER, overlaps + len(overlaps), 0)
    pairs = dict(zip(*linear_sum_assignment(merits, maximize=True), strict=True))
    for index, row in enumerate(overlaps):
        if index not in pairs or not merits[index, pairs[index]]:
            best = row.max(initial=0)
            problem = (
                f"lies on player {present.id[row.argmax()]}, and so does another target's"
                if best >= _SAME_PLAYER
                else f"lies on no player (the best IoU is {best:.2f}, and {_SAME_PLAYER} is needed)"
            )
            raise PlayError(
                f"{_named(name, caption, index)}: in the first frame of {scene.folder}, its start_bbox "
                f"{problem}. Check that the scene is this clip, or track it with `boxes=`."
            )
    return [int(present.id[pairs[index]]) for index in range(len(overlaps))]


def _named(name: str, caption: Caption, index: int) -> str:
    jersey = caption.targets[index].jersey
    return f"{name}, target {index + 1}" + (f" ({jersey:.20})" if jersey else "")


def _holds_captions(path: Path) -> bool:
    """Told from its start, since a data set's file is large. Records of runs and box files are JSON too."""
    if path.suffix.lower() == ".json":
        with suppress(OSError), path.open("rb") as file:
            if b'"player_specifications"' in file.read(2**16).replace(b"\0", b""):  # in UTF-16 too
                return True
    return path.name == "captions.json"
