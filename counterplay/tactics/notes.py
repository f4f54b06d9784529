"""What a verdict takes for granted, and what the picture does not show that could change it."""

from collections.abc import Callable, Iterator

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.curves import runs_of
from counterplay.core.wording import counted
from counterplay.motion.passage import Passage
from counterplay.tactics import passing
from counterplay.tactics.assessment import Assessment, Place
from counterplay.tactics.shots import nearest_gaps
from counterplay.tactics.space import Moment
from counterplay.tactics.sports import sport_of
from counterplay.tactics.teams import Sides
from counterplay.tactics.wording import Wording

#: The (n, 2) places on the court that the camera does not show at a time.
Unseen = Callable[[float], Array]
#: The share of frames with the ball from which the real play is trusted.
_MOSTLY = 0.7
#: Seconds without the ball in which a pass could be played and arrive.
_GAP = 0.7


class Doubt(str):
    """A note that something unseen could overturn the verdict."""


def notes_on(words: Wording, real: Moment, what_if: Moment, unseen: Unseen) -> list[str]:
    """On a court with goals. Who is out of view is told from the real play, as a play can remove people."""
    return [
        direction(what_if.passage, what_if.sides, words.teams[0]),
        *_out_of_view(words, real, unseen),
        *_played_onside(words, real, unseen),
        *hidden_ball(real.passage),
        *_astray(words, what_if),
        *_rules(words, what_if),
    ]


def direction(passage: Passage, sides: Sides, attack: str) -> str:
    court, goal = passage.court, sides.goal
    assert court is not None and goal is not None
    end = "left" if goal[0] < court.length / 2 else "right"
    return f"The attack is taken to be {attack}'s, towards the {sport_of(court).goal} on the {end}."


def _out_of_view(words: Wording, moment: Moment, unseen: Unseen) -> Iterator[str]:
    sides = moment.sides
    seen = np.isfinite(moment.passage.places[moment.frame, :, 0])
    if strangers := int((seen & ~sides.attack & ~sides.defence).sum()):
        yield f"{counted(strangers, 'player')} of no known team {'is' if strangers == 1 else 'are'} left out."

    # Only a defender can spoil a pass or a shot.
    exposed = [
        (float(nearest_gaps(np.array(place), unseen(t))), t, what)
        for assessment in (words.comparison.what_if, words.comparison.real)
        for what, t, place in _places(words, assessment)
        if _missing(moment, t)[1]
    ]
    gap, t, what = min(exposed, key=lambda each: each[0], default=(np.inf, 0.0, ""))
    t = t if gap < words.sport.nearby else moment.frame / moment.passage.fps
    if not any(missing := _missing(moment, t)):
        return
    who = " and ".join(
        f"{count} of {team}" for count, team in zip(missing, words.teams, strict=True) if count
    )
    opening = f"At {t:.1f} s, {who} {'is' if sum(missing) == 1 else 'are'} out of view"
    if gap < words.sport.nearby:
        where = "at or beyond" if gap < words.sport.nearby / 4 else f"only {gap:.0f} m from"
        yield Doubt(f"{opening}. That could change the answer, since {what} {where} the picture's edge.")
    elif np.isfinite(gap):
        yield f"{opening}, but the play is at least {gap:.0f} m inside the picture's edge."
    else:
        yield f"{opening}."


def _missing(moment: Moment, t: float) -> list[int]:
    """How many of the attack and of the defence."""
    passage, sides = moment.passage, moment.sides
    seen = np.isfinite(passage.places[round(t * passage.fps), :, 0])
    size = sport_of(passage.court).team_size
    return [max(size - int((seen & side).sum()), 0) for side in (sides.attack, sides.defence)]


def _places(words: Wording, assessment: Assessment) -> Iterator[tuple[str, float, Place]]:
    """When and where the answer is decided, each with the start of a clause."""
    for ball in assessment.passes:
        yield f"the pass to {words.called(ball.receiver)} ends", ball.t, ball.target
    moved = [each for each in assessment.options if each.player in words.moved]
    for chance in filter(None, [assessment.finish, *(moved or assessment.options[:1])]):
        what = "the shot" if chance.player is None else words.called(chance.player)
        yield f"{what} is", chance.t, chance.place


def _played_onside(words: Wording, moment: Moment, unseen: Unseen) -> Iterator[str]:
    goal = moment.sides.goal
    assert goal is not None
    for ball in (*words.comparison.what_if.passes, *words.comparison.real.passes):
        if (call := ball.offside) and call.is_offside and _missing(moment, ball.t)[1] > call.assumes_keeper:
            depth = abs(call.line - goal[0]) - call.margin
            if (np.abs(unseen(ball.t)[:, 0] - goal[0]) < depth).any():
                yield Doubt(f"A defender out of view could be playing {words.called(ball.receiver)} onside.")
                return


def hidden_ball(real: Passage, *, with_gaps: bool = False) -> Iterator[str]:
    """If it is missing in much of the clip, or else `with_gaps` for long enough to hide a pass."""
    is_seen = np.isfinite(real.ball[:, 0])
    if 0 < is_seen.mean() < _MOSTLY:
        how = f"seen in only {is_seen.mean():.0%} of the clip"
    elif with_gaps and (gaps := [gap / real.fps for gap in runs_of(~is_seen) if len(gap) >= _GAP * real.fps]):
        how = "not seen " + " or ".join(f"from {gap[0]:.1f} to {gap[-1]:.1f} s" for gap in gaps)
    else:
        return
    yield Doubt(f"The {sport_of(real.court).ball} is {how}, so a real pass or shot may have been missed.")


def _astray(words: Wording, moment: Moment) -> Iterator[str]:
    if words.comparison.what_if.ending == "lost" and (
        shots := [it for it in moment.passage.kicks if it.is_shot]
    ):
        t, sport = shots[0].frame / moment.passage.fps, words.sport
        yield f"The `shoot` at {t:.1f} s is wide of that {sport.goal}, or is not {words.teams[0]}'s."


def _rules(words: Wording, moment: Moment) -> Iterator[str]:
    passes = (*words.comparison.real.passes, *words.comparison.what_if.passes)
    if any(each.offside and each.offside.assumes_keeper for each in passes):
        yield "The keeper is out of view, and for offside is taken to be on the goal line."
    if any(each.offside and each.offside.is_waived for each in passes):
        yield "A pass that is too close to call in both plays is taken to be onside."
    is_blocked = any(each.is_scripted and each.lane < passing.TUNING.shut for each in passes)
    if is_blocked and words.sport.name == "soccer":
        yield "A pass may clear a blocked lane with a greater `height`, or beat it with a shorter `flight`."
    if words.sport.name == "hockey":
        yield "Offside at the blue line, and icing, are not judged."
    if words.moved & set(moment.passage.ids[moment.sides.keepers].tolist()):
        yield "A keeper counts in the race to a pass, but shots are judged as if they stood in goal."
