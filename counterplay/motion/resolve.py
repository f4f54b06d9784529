"""Resolving a play: first the players' trajectories, then the ball's."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from counterplay.core.arguments import checked
from counterplay.core.tracks import Tracks
from counterplay.motion.ball.trajectory import script_ball
from counterplay.motion.changes import changed_frames
from counterplay.motion.checks import problems_of
from counterplay.motion.cues import cues_of
from counterplay.motion.field import Field
from counterplay.motion.lost_tracks.following import Extension
from counterplay.motion.lost_tracks.hidden import hidden_players
from counterplay.motion.lost_tracks.problems import lost_track_problems
from counterplay.motion.lost_tracks.search import Completion, complete_tracks
from counterplay.motion.passage import Passage
from counterplay.motion.problems import Problem
from counterplay.motion.reactions.scheduling import Occasion, Reactions
from counterplay.motion.schedule import Schedule
from counterplay.motion.to_boxes import to_boxes
from counterplay.motion.trajectories import Trajectories
from counterplay.plays.naming import lineup_for
from counterplay.plays.opening import PlaySource, play_for
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene
from counterplay.scene.lineup import Lineup
from counterplay.trackers.ball.storage import ball_of

_real_passages = WeakKeyDictionary[Scene, tuple[object, Passage]]()


def resolve_play(
    scene: Scene, play: PlaySource, *, sport: str | None = None, carried_ball: bool = True
) -> Trajectories:
    """Work out where a play has every player and the ball. Its problems are returned, and not logged.

    Args:
        scene: The scene that the play is for.
        play: A play, complete tracks, or the file of either.
        sport: It ranks below the play's own, and above the court's.
        carried_ball: Whether the ball goes along with a moved player. If not, it is looked for only when
            the play has passes or shots.
    """
    resolved = resolve_players(scene, play, sport)
    moves_real_players = resolved.stored_changes.keys() - resolved.copies.keys()
    if resolved.has_kicks or (carried_ball and moves_real_players):
        return with_ball(resolved, ball_of(scene))
    return resolved


def resolve_players(scene: Scene, source: PlaySource, sport: str | None = None) -> Trajectories:
    """Fit the play to the scene, move the players in metres, let the others react, and check the result."""
    asked = play_for(scene, source)
    play = asked if isinstance(asked, Play) else Play()
    sport = play.sport or sport or Field.of(scene).sport
    completion, schedule, reactions = _scheduled(scene, asked, sport)
    tracks = _boxes(schedule) if isinstance(asked, Play) else asked.players.sorted()
    changes = changed_frames(completion.scene, tracks)
    hidden = list(hidden_players(scene, completion, reactions.redrawn(changes, scene.frame_count)))
    # Finished boxes say who is there.
    kept = [each.extension for each in hidden if each.is_behind_opponent and play is asked]
    if kept:
        completion, schedule, reactions = _scheduled(scene, play, sport, kept)
        changes = changed_frames(completion.scene, tracks := _boxes(schedule))
    field = schedule.field
    if play is not asked:
        schedule.apply_boxes(tracks, changes)
    # Whoever reacts keeps to the limits, and may well leave the picture.
    problems = [
        each
        for each in problems_of(schedule, tracks)
        if each.player not in reactions.players or each.kind == "collision"
    ]
    # Unless they have dropped the old play, they are also back on their track where it ends.
    lasting = {
        each: away for each, away in changes.items() if each not in reactions.players - {*reactions.leaving}
    }
    told = {each.extension.player for each in hidden}
    problems += [
        it for it in lost_track_problems(scene, completion, tracks, lasting) if it.player not in told
    ]
    for each in hidden:
        problems += each.problems(scene, is_kept=each.extension in kept)
    lineup = lineup_for(scene, play)
    return Trajectories(
        play=play,
        is_boxes=play is not asked,
        field=field,
        sport=sport,
        instruction=play.instruction,
        copies={new: copy.of for new, copy in play.copies.items()},
        goals=play.goals,
        has_only_goals=bool(play.goals) and not (play.players or play.copies),
        quoted=play._caption,
        has_kicks=bool(play.ball),
        tracks=tracks,
        paths=schedule.paths,
        motions=schedule.motions,
        changes=changes,
        stored_changes=changes if field.scene is scene else changed_frames(scene, tracks),
        goal_boxes=schedule.goal_boxes,
        cues=reactions.with_cues(cues_of(play, schedule.motions)) if play is asked else {},
        reacting=reactions.players,
        hidden=frozenset(each.player for each in kept),
        futures=reactions.futures,
        problems=_reworded(lineup, sorted(problems, key=lambda problem: problem.start)),
        lineup=lineup,
    )


def _scheduled(
    scene: Scene,
    play: Play | Tracks,
    sport: str | None,
    hidden: Collection[Extension] = (),
    leaving: Collection[int] = (),
) -> tuple[Completion, Schedule, Reactions]:
    """Those whom the play changes are followed beyond their tracks, and so are these others."""
    completion = complete_tracks(scene, play, leaving, hidden)
    schedule = Schedule(field := replace(Field.of(scene), scene=completion.scene))
    if isinstance(play, Play):
        schedule.apply_play(play)
    if not (isinstance(play, Play) and play.react and (schedule.motions or play.ball)):
        return completion, schedule, Reactions()
    tracks, found = _boxes(schedule), ball_of(scene)
    ball = script_ball(field, play, tracks, changed_frames(field.scene, tracks), found, sport)
    occasion = Occasion(schedule, play, _real_passage(field, found, sport), ball)
    # A keeper's track tends to break off at the very dive that must not be seen.
    if occasion.leaving and not leaving:
        completion = complete_tracks(scene, play, occasion.leaving, hidden)
        if completion.scene is not field.scene:
            return _scheduled(scene, play, sport, hidden, occasion.leaving)
    return completion, schedule, occasion.react()


def _boxes(schedule: Schedule) -> Tracks:
    return to_boxes(schedule.field.scene, schedule.people, schedule.motions, schedule.goal_boxes)


def with_ball(players: Trajectories, real: Tracks) -> Trajectories:
    """Add the ball, given its `real` boxes."""
    # Who really had the ball after the play has sent it elsewhere has no say in where it was before.
    scene, kick = players.scene, min((event.t for event in players.play.ball), default=np.inf)
    before = np.arange(scene.frame_count) < kick * scene.fps
    changes = {
        each: away & (before | (each not in players.reacting)) for each, away in players.changes.items()
    }
    ball = script_ball(players.field, players.play, players.tracks, changes, real, players.sport)
    if ball is None:
        return replace(players, ball=None)
    ball = replace(ball, problems=_reworded(players.lineup, ball.problems))
    return replace(players, ball=ball, problems=players.problems + ball.problems)


def passages_of(resolved: Trajectories) -> tuple[Passage, list[Passage]]:
    """The real play, and the what-if: first as it is shown, and then with other ways to react to it."""
    field, scene = resolved.field, resolved.scene
    found = resolved.ball.real if resolved.ball else ball_of(scene.stored)
    shown = Passage.of(
        field, resolved.paths, resolved.ball or with_ball(resolved, found).ball, resolved.copies
    )
    others = [replace(shown, places=places) for places in resolved.futures]
    # As it is stored, so that the real play is the same whomever a play has had followed.
    filmed = field if scene is scene.stored else replace(field, scene=scene.stored)
    absent = dict(filmed.long_absences)
    real = _real_passage(filmed, found, resolved.sport).without(absent)
    # Someone who is missing from the real play must not count as a player more in the what-if.
    for player in absent.keys() & (resolved.changes.keys() - resolved.reacting):
        absent[player] = absent[player] & ~resolved.changes[player]
    absent |= {each: np.isnan(real.places[:, real.columns[each], 0]) for each in resolved.hidden}
    return real, [each.without(absent) for each in (shown, *others)]


def _real_passage(field: Field, found: Tracks, sport: str | None) -> Passage:
    """The last one is kept, since the reactions and the verdict of play after play ask for the same."""
    key = (field.calibration.digest if field.calibration else "", found.fingerprint(), sport)
    known, passage = _real_passages.get(field.scene, (None, None))
    if passage is None or known != key:
        ball = script_ball(field, Play(), field.scene.tracks.players, {}, found, sport)
        passage = Passage.of(field, field.real_paths, ball, {})
        for shared in (passage.places, passage.ball, passage.holders):
            shared.flags.writeable = False
        _real_passages[field.scene] = key, passage
    return passage


def _reworded(lineup: Lineup, problems: list[Problem]) -> list[Problem]:
    return [replace(problem, text=lineup.reworded(problem.text)) for problem in problems]


@checked
def script(scene: Scene, play: Play | Tracks | str | Path) -> Tracks:
    """Work out the players' tracks as a play would have them, and log its problems.

    Args:
        scene: The scene that the play is for.
        play: A play, complete tracks, or the file of either.

    Returns:
        Every player's boxes. Those whom the play does not name keep their real ones.

    Example:
        ```python
        late = script(scene, Play().delay(3, 0.5)).of(3)
        ```
    """
    resolved = resolve_players(scene, play)
    resolved.warn()
    return resolved.tracks
