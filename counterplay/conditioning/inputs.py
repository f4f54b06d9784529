"""What a generator is told of a resolved play: its goals, a prompt and the first frame."""

from dataclasses import dataclass, replace

import numpy as np

from counterplay.conditioning.control import prompt_for_goals, prompt_for_tracks
from counterplay.core.arrays import Boxes, Image
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption, Target
from counterplay.motion.trajectories import Trajectories
from counterplay.plays.edits import Corners


@dataclass(frozen=True)
class GeneratorInputs:
    trajectories: Trajectories
    #: Only if the play has goals and no other edits, since ends alone cannot express those.
    goals: Caption | None
    prompt: str

    @property
    def players(self) -> list[int]:
        """Those of whom a generator is told, in the order of their colours."""
        return list(self.trajectories.goals) if self.goals else self.trajectories.tracks.ids

    @property
    def first_frame(self) -> Image:
        """Without those who are removed from the start, since a model carries on whoever it sees there."""
        scene = self.trajectories.scene
        removed = set(scene.tracks.players.at(0).ids) - set(self.trajectories.tracks.at(0).ids)
        if not removed:
            return scene.frames[0]
        traces = scene.mattes[0].traces_of(list(removed))
        return np.where(traces[..., None], scene.background[0], scene.frames[0])


def generator_inputs(resolved: Trajectories) -> GeneratorInputs:
    goals = caption_of(resolved) if resolved.has_only_goals else None
    prompt = prompt_for_goals(goals) if goals else plain_prompt(resolved.sport, resolved.instruction)
    return GeneratorInputs(resolved, goals, prompt)


def caption_of(resolved: Trajectories) -> Caption:
    """The goals as an entry of captions.json, whatever else the play holds."""
    scene, sport = resolved.scene, resolved.sport
    if quoted := resolved.quoted:
        # Left without words, it gets the benchmark's own, which are about basketball.
        needs_words = sport and not quoted.instruction
        return replace(quoted, instruction=plain_prompt(sport)) if needs_words else quoted

    def shares(box: Corners | Boxes) -> Boxes:
        # As many digits as captions.json keeps, so that the file draws the same control video.
        return Tracks.from_pixels(0, 0, box, scene.size).box[0].round(6)

    targets = []
    for player, goal in resolved.goals.items():
        track = (resolved.tracks if player in resolved.copies else scene.tracks).of(player)
        start, end = goal.start_box or track.pixels(scene.size)[0], resolved.goal_boxes[player]
        targets.append(Target(shares(start), shares(end), goal.jersey, goal.action))
    return Caption(resolved.instruction or plain_prompt(sport), tuple(targets))


def plain_prompt(sport: str | None, instruction: str = "") -> str:
    """T7's prompt for the sport, then the instruction."""
    return ". ".join(filter(None, [prompt_for_tracks(sport), instruction]))
