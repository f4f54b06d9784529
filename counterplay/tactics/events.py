"""An attack's passes and its end, from a play's own kicks and from who is seen to have the ball.

On footage a ball that flies past someone can look held, and one that is hidden stays with whoever had it.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from counterplay.core.arrays import Array
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.trajectory import Kick
from counterplay.motion.passage import Passage
from counterplay.tactics.passing import usual_flight, usual_rise
from counterplay.tactics.sports import Sport, sport_of
from counterplay.tactics.teams import Sides

Ending = Literal["shot", "kept", "lost"]


@dataclass(frozen=True)
class EventTuning:
    held: float = 0.4  # seconds after which someone has the ball, whatever it did
    won: float = 0.9  # the same for an opponent, who is often merely beside it
    beyond_reach: float = 1.2  # metres beyond a player's reach within which their own ball mostly stays
    turn: float = 5.0  # m/s by which a shorter touch must change its velocity
    glance: float = 0.2  # seconds over which that is measured
    shortest: float = 2.0  # metres, below which it has changed hands without a pass
    fastest: float = 45.0  # m/s, beyond which one of the two only seemed to have the ball
    slack: float = 6.0  # metres of a pass in which it may seem to be with the one or the other
    flights: tuple[float, float] = (0.7, 2.5)  # times the usual, beyond which the kick was not seen
    unseen: float = 1.0  # seconds beyond the usual for which a hidden ball is still taken for one pass
    shot_speed: float = 11.0  # m/s towards the goal
    shot_seconds: float = 1.5  # in which that speed must get it there; from afar, a slower ball is a pass
    aim: float = 0.3  # radians beside the posts within which it is aimed at the goal
    followed: float = 2.0  # seconds for which a loose ball is watched
    at_rim: float = 1.0  # metres within which the line of sight to a shot passes the rim
    arc: float = 3.4  # metres from the floor that a shot rises above, and an overhead pass does not
    raised: float = 2.2  # metres from the floor at which a shot leaves the hands, at least
    take_off: float = 0.3  # seconds before a jump shot; in the air, a shooter seems further from the camera
    on_target: float = 3.0  # metres from the goal's mouth within which a play's `shoot` is a shot


TUNING = EventTuning()


@dataclass(frozen=True, eq=False)
class Delivery:
    """A pass. Players are columns of the passage."""

    frame: int
    passer: int | None
    receiver: int
    origin: Array
    target: Array
    seconds: float
    #: Metres above the straight line.
    rise: float
    is_scripted: bool = False


@dataclass(frozen=True, eq=False)
class Attack:
    passes: list[Delivery]
    ending: Ending
    #: The column of the last to have the ball, and their first and last frame with it.
    carrier: int | None
    frames: tuple[int, int]
    #: Where it is shot from.
    origin: Array | None = None


@dataclass(frozen=True)
class _Spell:
    column: int
    first: int
    last: int


def attack_of(passage: Passage, sides: Sides, start: int = 0) -> Attack | None:
    """What the attack does from the frame `start` until it shoots or loses the ball. None if it never has it.

    If it is over by then, it is the end of it that is told.
    """
    stop = passage.kicks[0].frame + 1 if passage.kicks else len(passage.holders)
    has_it = (passage.holders[:, None] == passage.ids) & np.isfinite(passage.places[..., 0])
    is_held = np.isfinite(passage.ball[:, 0]) & (passage.holders != NOBODY)
    holders = np.where(is_held & has_it.any(axis=1), passage.holders, NOBODY)
    attacks = _seen_attacks(passage, sides, holders[:stop])
    if passage.kicks:
        lead_up = attacks[-1].passes if attacks and attacks[-1].ending == "kept" else []
        attack: Attack | None = _scripted(passage, sides, lead_up)
    else:
        attack = next((each for each in attacks if each.frames[1] >= start), attacks[-1] if attacks else None)
        # The frames in which it is with an attacker whom the play has removed.
        left = np.flatnonzero(
            is_held & (holders == NOBODY) & np.isin(passage.holders, passage.ids[sides.attack])
        )
        if attack is None and len(left):
            attack = Attack([], "lost", None, (0, int(left[0])))
        elif attack and attack.ending == "kept" and (left > attack.frames[1]).any():
            attack = replace(attack, ending="lost")
    if attack is None:
        return None
    passes = [each for each in attack.passes if each.frame + each.seconds * passage.fps > start]
    first, last = attack.frames
    return replace(attack, passes=passes, frames=(min(max(first, start), last), last))


def _seen_attacks(passage: Passage, sides: Sides, holders: Array) -> list[Attack]:
    spells, sport = _spells(passage, sides, holders), sport_of(passage.court)
    attacks, passes = [], list[Delivery]()
    for index, spell in enumerate(spells):
        if not sides.attack[spell.column]:
            continue
        following = spells[index + 1] if index + 1 < len(spells) else None
        is_kept = following is None or sides.attack[following.column]
        until = following.first if following else len(holders) - 1
        frames, goal = (spell.first, spell.last), sides.goal
        # Whoever gets their own ball back has a rebound, and not a pass.
        is_caught = following is not None and bool(is_kept) and following.column != spell.column
        if goal is not None and _is_shot(passage, spell, until, goal, is_caught=is_caught):
            jump = round(TUNING.take_off * passage.fps) * (sport.name == "basketball")
            attacks.append(
                Attack(passes, "shot", spell.column, (spell.first, max(spell.last - jump, spell.first)))
            )
        elif following is None or not is_kept:
            attacks.append(Attack(passes, "kept" if is_kept else "lost", spell.column, frames))
        else:
            passes = passes + _seen_pass(passage, spell, following, sport)
            continue
        passes = []
    return attacks


def _spells(passage: Passage, sides: Sides, holders: Array) -> list[_Spell]:
    """Each time that someone truly has the ball."""
    edges = [0, *(np.flatnonzero(np.diff(holders)) + 1).tolist(), len(holders)]
    spells: list[_Spell] = []
    for first, end in pairwise(edges):
        column = passage.columns.get(int(holders[first]))
        if column is None or not (sides.attack[column] or sides.defence[column]):
            continue
        spell, seconds = _Spell(column, first, end - 1), (end - first) / passage.fps
        if _stays_away(passage, spell):
            is_true = False
        elif sides.defence[column]:
            is_true = seconds >= TUNING.won
        else:
            is_true = seconds >= TUNING.held or _turns(passage, spell)
        is_again = bool(spells) and spells[-1].column == column
        if is_again and (first - spells[-1].last) / passage.fps < TUNING.held:
            spells[-1] = replace(spells[-1], last=spell.last)
        elif is_true:
            spells.append(spell)
    return spells


def _stays_away(passage: Passage, spell: _Spell) -> bool:
    """As a ball does that bounces between someone and the camera."""
    frames = slice(spell.first, spell.last + 1)
    gaps = np.linalg.norm(passage.ball[frames, :2] - passage.places[frames, spell.column], axis=1)
    return bool(np.median(gaps) > sport_of(passage.court).reach + TUNING.beyond_reach)


def _turns(passage: Passage, spell: _Spell) -> bool:
    """Whether the ball leaves otherwise than it came. Where that cannot be seen, it is taken to."""
    ball, span = _filmed(passage), max(round(TUNING.glance * passage.fps), 1)
    if spell.first < span or spell.last + span >= len(ball):
        return True
    change = (ball[spell.last + span] - ball[spell.last]) - (ball[spell.first] - ball[spell.first - span])
    return not np.hypot(*change) * passage.fps / span < TUNING.turn


def _seen_pass(passage: Passage, spell: _Spell, following: _Spell, sport: Sport) -> list[Delivery]:
    target = passage.places[following.first, following.column]
    metres = float(np.hypot(*(target - passage.places[spell.last, spell.column])))
    if spell.column == following.column or metres < TUNING.shortest:
        return []
    usual, seen = float(usual_flight(metres, sport)), (following.first - spell.last) / passage.fps
    if metres > TUNING.slack + TUNING.fastest * seen:
        return []
    seconds = float(np.clip(seen, *np.multiply(TUNING.flights, usual)))
    flying = passage.ball[spell.last + 1 : following.first, 2]
    if len(flying) and np.isfinite(flying).mean() > 0.5:
        ends = np.nanmean(passage.ball[[spell.last, following.first], 2])
        rise = max(float(np.nanmax(flying) - ends), 0)
    elif seen > usual + TUNING.unseen:
        return []  # it was out of sight for so long that it may have gone any way
    else:
        seconds, rise = usual, 0
    # Height is the least sure thing about a filmed ball.
    rise = max(rise, float(usual_rise(np.array(metres), np.array(seconds), sport)))
    origin = passage.places[spell.last, spell.column]
    return [Delivery(spell.last, spell.column, following.column, origin, target, seconds, rise)]


def _is_shot(passage: Passage, spell: _Spell, until: int, goal: Array, *, is_caught: bool) -> bool:
    """Whether the ball goes at the goal after this spell. If `is_caught`, a team-mate has it at `until`."""
    sport, filmed = sport_of(passage.court), _filmed(passage)
    frames = np.arange(spell.last + 1, min(until, spell.last + round(TUNING.followed * passage.fps)) + 1)
    frames = frames[np.isfinite(filmed[frames, 0])]
    # As filmed, since a moved player's ball only finds its way back to the real one.
    origin = filmed[spell.last]
    if len(frames) < 2 or not np.hypot(*(goal - origin)) < sport.shooting:
        return False
    if sport.name == "basketball":
        # A shot that is blocked gets nowhere, but it leaves from over the head.
        is_raised = (
            passage.ball[spell.last, 2] > TUNING.raised
            and (filmed[frames[-1]] - origin) @ (goal - origin) > 0
        )
        return _nears_rim(passage, frames, goal) or (
            not is_caught and (is_raised or _arcs(passage, frames, origin, goal))
        )
    early = frames[frames <= frames[0] + 2 * TUNING.glance * passage.fps][-1]
    way, to_goal = filmed[early] - origin, goal - origin
    distance = max(float(np.hypot(*to_goal)), 1e-6)
    speed = way @ to_goal / distance * passage.fps / (early - spell.last)
    astray = abs(np.arctan2(way[0] * to_goal[1] - way[1] * to_goal[0], way @ to_goal))
    is_aimed = astray < np.arctan2(_half_mouth(passage), distance) + TUNING.aim
    # A through ball is aimed there too, but does not get there.
    gets_there = ((filmed[frames] - origin) @ to_goal).max() / distance**2 > (0.9 if is_caught else 0.5)
    is_hard = speed > max(TUNING.shot_speed, distance / TUNING.shot_seconds)
    return bool(is_hard and is_aimed and gets_there)


def _nears_rim(passage: Passage, frames: Array, goal: Array) -> bool:
    assert passage.court
    rim = np.append(goal, passage.court.landmarks["left_rim"][2])
    offsets = np.column_stack([_filmed(passage)[frames], passage.ball[frames, 2]]) - rim
    if passage.camera is not None:
        sights = offsets + rim - passage.camera[frames]
        offsets = np.cross(offsets, sights / np.linalg.norm(sights, axis=1, keepdims=True))
    return bool((np.linalg.norm(offsets, axis=1) < TUNING.at_rim).any())


def _arcs(passage: Passage, frames: Array, origin: Array, goal: Array) -> bool:
    """Whether it is seen above the rim's height on the way there, as a shot is that the clip cuts off."""
    points, way = np.column_stack([_filmed(passage)[frames], passage.ball[frames, 2]]), goal - origin
    if passage.camera is not None:
        # Where the line of sight meets the upright plane that a shot would fly in.
        eyes, across = passage.camera[frames], np.array([-way[1], way[0], 0])
        with np.errstate(divide="ignore", invalid="ignore"):
            depths = (np.append(origin, 0) - eyes) @ across / ((points - eyes) @ across)
            points = eyes + depths[:, None] * (points - eyes)
    along = (points[:, :2] - origin) @ way
    return bool(((points[:, 2] > TUNING.arc) & (along > 0) & (along < way @ way)).any())


def _scripted(passage: Passage, sides: Sides, lead_up: list[Delivery]) -> Attack:
    passes, last = list(lead_up), len(passage.holders) - 1
    carrier, since = None, 0
    for kick in passage.kicks:
        holder = kick.kicker if kick.kicker is not None else int(passage.holders[kick.frame])
        carrier, origin = passage.columns.get(holder, carrier), passage.ball[kick.frame, :2]
        arrival = min(kick.frame + round(kick.seconds * passage.fps), last)
        target = np.array(kick.target) if kick.target else passage.ball[arrival, :2]
        if carrier is not None and sides.defence[carrier]:
            return Attack(passes, "lost", None, (kick.frame, kick.frame))
        if kick.is_shot and _is_on_target(passage, sides, target):
            return Attack(passes, "shot", carrier, (kick.frame, kick.frame), origin)
        receiver = _receiver(passage, sides, kick, arrival, target)
        if receiver is None or sides.defence[receiver]:
            return Attack(passes, "lost", carrier, (min(since, kick.frame), kick.frame))
        if np.isfinite(met := passage.places[arrival, receiver]).all() and not kick.is_shot:
            target = met  # the ball that is drawn only guesses at a run that leaves the picture
        heights = passage.ball[kick.frame : arrival + 1, 2]
        rise = max(float(np.fmax.reduce(heights) - heights[0]), 0)
        if receiver != carrier:
            passes.append(Delivery(kick.frame, carrier, receiver, origin, target, kick.seconds, rise, True))
        carrier, since = receiver, arrival
    return Attack(passes, "kept", carrier, (since, last))


def _receiver(passage: Passage, sides: Sides, kick: Kick, arrival: int, target: Array) -> int | None:
    """Of a ball that is played to a spot, it is an attacker who is there to meet it."""
    if not kick.is_shot:
        return passage.columns.get(int(passage.holders[arrival]) if kick.receiver is None else kick.receiver)
    gaps = np.nan_to_num(np.linalg.norm(passage.places[arrival] - target, axis=1), nan=np.inf)
    gaps[~sides.attack] = np.inf
    return int(gaps.argmin()) if gaps.min() < TUNING.on_target else None


def _is_on_target(passage: Passage, sides: Sides, target: Array) -> bool:
    if (goal := sides.goal) is None or passage.court is None:
        return True
    depth, aside = np.abs(target - goal)
    # A pixel in the top of the net is ground far behind it.
    is_behind = (target[0] - goal[0]) * (goal[0] - passage.court.length / 2) > 0
    reach = TUNING.on_target + _half_mouth(passage) + depth * is_behind
    return bool((is_behind or depth < TUNING.on_target) and aside < reach)


def _half_mouth(passage: Passage) -> float:
    return {"soccer": 3.66, "hockey": 0.92}.get(sport_of(passage.court).name, 0)


def _filmed(passage: Passage) -> Array:
    return passage.ball[:, :2] if passage.filmed_ball is None else passage.filmed_ball
