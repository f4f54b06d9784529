"""Who kicks, catches, shoots, contests or dives, and when, from the ball's path and goals' words."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from counterplay.bodies.actions import Act, Action
from counterplay.core.arrays import Array
from counterplay.core.curves import directions, runs_of
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.trajectory import BallScript
from counterplay.motion.changes import ChangedFrames


@dataclass(frozen=True)
class ActingConfig:
    """Lengths are metres."""

    looking_seconds: float = 0.5  # before and after a touch, to see where the ball comes from and goes
    least_flight: float = 1.5  # in that time. Less is a bounce or a tackle
    shot_height: float = 2.6  # that a filmed throw must reach to be a shot
    reach: float = 1.0  # beyond it, a filmed touch was more likely someone else's
    contest: float = 2.6  # from the shooter, within which an opponent goes up too
    dive: float = 4.0  # from a shot's line, within which a keeper dives
    before_the_end: float = 0.4  # seconds, at which a goal's action is done


_ACTING = ActingConfig()
#: The act, with the ball in the hands and at the feet, that a goal's words ask for.
_WORDS = {
    r"shoot|shot|lay.?up|dunk|jumper|[23].?p(oin)?t|free.?throw|score|kick|strike": (Act.JUMP_SHOT, Act.KICK),
    r"pass(es|ing)?\b|assist|hand.?off|cross(es|ing)?\b": (Act.CHEST_PASS, Act.KICK),
    r"catch|receiv": (Act.CATCH, Act.RECEIVE),
    r"block|contest|rebound": (Act.CONTEST, Act.CONTEST),
}


def ball_actions(
    ball: BallScript,
    fps: float,
    paths: Mapping[int, Array],
    changes: ChangedFrames,
    teams: Mapping[int, int | None],
    keepers: Container[int],
) -> dict[int, list[Action]]:
    """By player, in metres. A filmed touch is acted only by someone who was moved."""
    actions: dict[int, list[Action]] = defaultdict(list)
    scripted = min((kick.frame for kick in ball.kicks), default=np.inf)
    for player, frame, action in _touches(ball, fps):
        is_at_hand = (
            player in paths and np.linalg.norm(paths[player][frame] - action.ball[:2]) < _ACTING.reach
        )
        if frame >= scripted or (is_at_hand and player in changes and changes[player][frame]):
            actions[player].append(action)
    for kick in (kick for kick in ball.kicks if kick.is_shot and kick.frame + 1 < len(ball.points)):
        shooter = int(ball.holders[kick.frame])
        flight = np.arange(kick.frame + 1, min(kick.frame + round(kick.seconds * fps) + 1, len(ball.points)))
        for player, path in paths.items():
            if player == shooter or (
                teams.get(player) is not None and teams.get(player) == teams.get(shooter)
            ):
                continue
            gaps = np.nan_to_num(np.linalg.norm(ball.points[flight, :2] - path[flight], axis=1), nan=np.inf)
            origin = ball.points[kick.frame]
            if ball.in_hands and np.linalg.norm(path[kick.frame] - origin[:2]) < _ACTING.contest:
                actions[player].append(Action(Act.CONTEST, kick.frame / fps, origin, origin[:2]))
            elif not ball.in_hands and player in keepers and gaps.min(initial=np.inf) < _ACTING.dive:
                frame = flight[gaps.argmin()]
                actions[player].append(Action(Act.DIVE, frame / fps, ball.points[frame], origin[:2]))
    return dict(actions)


def goal_action(words: str, places: Array, end: float, *, in_hands: bool) -> list[Action]:
    """What a goal's words ask for at the `end` of these places, if that is more than running."""
    acts = next((acts for pattern, acts in _WORDS.items() if re.search(pattern, words.lower())), None)
    if acts is None:
        return []
    way, last = directions(places[-1] - places[0] + [1e-6, 0]), places[-1]
    ball = np.append(last + 0.3 * way, 2.3 if in_hands else 0.11)
    return [Action(acts[not in_hands], end - _ACTING.before_the_end, ball, last + 8 * way)]


def _touches(ball: BallScript, fps: float) -> Iterator[tuple[int, int, Action]]:
    """Each player who gets the ball or sends it off, the frame, and how."""
    points, reach = ball.points, max(round(_ACTING.looking_seconds * fps), 1)

    shots = {kick.frame: kick.is_shot for kick in ball.kicks}

    def farthest(frame: int, step: int) -> Array | None:
        """Where the ball is a moment earlier or later, if it is well away."""
        others = points[np.clip(frame + step * np.arange(reach + 1), 0, len(points) - 1), :2]
        gaps = np.nan_to_num(np.linalg.norm(others - points[frame, :2], axis=1))
        return others[gaps.argmax()] if gaps.max() > _ACTING.least_flight else None

    for player in sorted(set(ball.holders.tolist()) - {NOBODY}):
        for first, last in (run[[0, -1]].tolist() for run in runs_of(ball.holders == player)):
            is_first_time = not ball.in_hands and last - first < reach and last + 1 < len(points)
            if not is_first_time and (source := farthest(first, -1)) is not None:
                act = Act.CATCH if ball.in_hands else Act.RECEIVE
                yield player, first, Action(act, first / fps, points[first], source)
            if (target := farthest(last, 1)) is not None:
                is_high = shots.get(last, (points[last : last + 2 * reach, 2] > _ACTING.shot_height).any())
                act = (Act.JUMP_SHOT if is_high else Act.CHEST_PASS) if ball.in_hands else Act.KICK
                yield (
                    player,
                    last,
                    Action(
                        act,
                        last / fps,
                        points[last],
                        points[last, :2] + 8 * directions(target - points[last, :2]),
                    ),
                )
