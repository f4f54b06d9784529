"""The commentary on a scene or a run, as text or as a talk's freezes."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterplay.commentary.events import Event, events_of
from counterplay.commentary.writing import Line, Writer, lines_about, load_writer
from counterplay.core.arguments import checked
from counterplay.core.errors import TalkError
from counterplay.core.notices import warning_once
from counterplay.core.tracks import Tracks
from counterplay.courts.storage import required_calibration
from counterplay.motion.attack import attacking_team
from counterplay.motion.passage import Passage
from counterplay.motion.resolve import passages_of, resolve_play
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene
from counterplay.simulate.run_files import RECORD
from counterplay.tactics.notes import direction, hidden_ball
from counterplay.tactics.sports import sport_of
from counterplay.tactics.teams import Sides
from counterplay.tactics.verdict import first_change, moved_by
from counterplay.talk.cuts import cut_of
from counterplay.talk.drawings import Drawing
from counterplay.talk.runs import open_run
from counterplay.talk.story import Story
from counterplay.talk.storyboard import Footage, Part

_NOTHING = "Nothing to comment on: nobody is seen to run, to pass or to have the ball."
#: Of a run, through which its arrow curves.
_SPOTS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Commentary:
    """What `make_commentary` has to say.

    Attributes:
        lines: One for each event, in the order in which they end.
        is_what_if: Whether it is of a what-if, from the moment of choice, or of the real play.
        writer: The language model's name, or None.
        warnings: Why it may not tell all that happened, or all that the play asks for.
        notes: Which way the attack is taken to go, if a figure depends on that.

    Example:
        `make_commentary("scene").text`
    """

    lines: list[Line]
    is_what_if: bool
    writer: str | None
    warnings: list[str]
    notes: list[str]

    @property
    def text(self) -> str:
        """All the lines, as a paragraph."""
        return " ".join(line.text for line in self.lines)


@warning_once()
@checked
def make_commentary(
    source: Scene | str | Path,
    *,
    play: Play | Tracks | str | Path | None = None,
    writer: str | Path | None = None,
    writer_model: str | None = None,
) -> Commentary:
    """Tell a play's runs, passes and shot in words, with distances that are measured in the scene.

    Args:
        source: A calibrated scene, for its real play; or a folder from `simulate_play`, for its what-if.
        play: With a scene, the what-if to tell. No video is made.
        writer: A language model to word it, or an endpoint's URL. Words with a number that fails the check
            are asked for again, and then replaced by the template's. By default all are the template's.
        writer_model: The model behind that URL.

    Returns:
        The lines, each with its event and who worded it.

    Example:
        ```python
        print(make_commentary("scene", play=Play().delay(3, 0.5)).text)
        ```
    """
    is_run = not isinstance(source, Scene) and (Path(source) / RECORD).is_file()
    if is_run and play is not None:
        raise TalkError(f"{source} is a run, which has its play. Leave out `play=`, or give the scene.")
    if isinstance(source, Scene) or not is_run:
        scene = source if isinstance(source, Scene) else Scene(source)
        required_calibration(scene, "commentary")
        resolved = resolve_play(scene, Play() if play is None else play)
        resolved.warn()
        lineup = resolved.lineup
    else:
        story = open_run(Path(source))
        required_calibration(story.scene, "commentary")
        resolved, lineup = story.resolved, story.lineup
    real, (what_if, *_) = passages_of(resolved)
    if is_what_if := is_run or play is not None:
        told, start = what_if, first_change(real, what_if) or 0
    else:
        told, start = real, 0
    events, notes = events_of(told, start, sorted(moved_by(resolved))), []
    if any(event.figures.keys() & {"goal", "offside"} for event in events):
        attack = attacking_team(told, start)
        notes.append(direction(told, Sides.of(told, attack), lineup.team_name(attack)))
    doubts = [*map(str, hidden_ball(real, with_gaps=True))] + [_NOTHING] * (not events)
    for doubt in doubts:
        log.warning(doubt)

    def called(player: int) -> str:
        team = lineup.teams.get(player)
        side = f" ({lineup.team_name(team)})" if lineup.has_numbers and team is not None else ""
        return lineup.person(player) or lineup.shirt(player) or lineup.called(player) + side

    model = load_writer(writer, writer_model)
    lines = lines_about(events, called, sport_of(real.court), model)
    warnings = [each.text for each in resolved.problems] + doubts
    return Commentary(lines, is_what_if, model.name if model else None, warnings, notes)


class Commentator:
    """Stops a talk's footage at each event, with its line as the caption."""

    def __init__(self, writer: Writer | None) -> None:
        self._writer, self._lines = writer, dict[tuple[Story, Footage], list[Line]]()

    def interrupted(self, story: Story, part: Part) -> Iterator[Part]:
        """A part that does not play, or that has a caption of its own, is left whole."""
        plays = part.show in ("real", "what_if", "ghost") and part.caption is None
        if not plays or (cut := cut_of(story, part)) is None:
            yield part
            return
        fps, played = story.scene.fps, cut.first

        def until(frame: int) -> Part:
            return part.model_copy(update={"start": played / fps, "until": frame / fps})

        for line in self._lines_of(story, cut.footage):
            if not cut.first <= (frame := round(line.event.end * fps)) <= cut.last:
                continue
            if frame > played:
                yield until(frame)
            played = frame
            drawings = (*_drawings(line.event, cut.version.passage), *part.draw)
            stop = Part(show="freeze", at=frame / fps, of=cut.footage, usual=False, zoom=part.zoom)
            yield stop.model_copy(update={"caption": line.text, "draw": drawings, "follow": part.follow})
        if played < cut.last or played == cut.first:
            yield until(cut.last)

    def _lines_of(self, story: Story, footage: Footage) -> list[Line]:
        if (story, footage) not in self._lines:
            passage = story.versions[footage].passage
            events = (
                events_of(passage) if footage == "real" else events_of(passage, story.choice, story.moved)
            )
            lines = lines_about(events, story.names.called, sport_of(passage.court), self._writer)
            self._lines[story, footage] = lines
        return self._lines[story, footage]


def _drawings(event: Event, passage: Passage) -> list[Drawing]:
    """Whom it names, and the way that the ball or the runner came."""
    first, last = (round(seconds * passage.fps) for seconds in (event.start, event.end))
    paths = [passage.places[:, passage.columns[each]] for each in event.players]
    wanted: list[dict[str, object]] = [{kind: each} for each in event.players for kind in ("ring", "name")]
    if event.kind == "run":
        wanted.insert(0, {"arrow": paths[0][np.linspace(first, last, _SPOTS).astype(int)].tolist()})
    elif event.passer is not None:
        wanted.insert(0, {"arrow": [paths[0][first].tolist(), paths[1][last].tolist()]})
    return list(map(Drawing.model_validate, wanted))
