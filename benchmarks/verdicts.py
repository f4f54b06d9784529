"""How the verdict's models of passes and shots fare on real plays, and what a verdict costs.

python -m benchmarks.verdicts [SCENE...]    with calibrated scenes, it times verdicts on them

The plays are those of tracking/sportvu_val.npz, which all end in a score, so that nearly every pass arrived.
The ball's height is not in the file: it is held by whoever is within 1 m of it while it moves under 6 m/s. A
pass's rank is the share of the passer's other team-mates to whom the model finds it harder to pass.
"""

import sys
import time

import numpy as np

from counterplay import Play, Scene
from counterplay.courts import court_named
from counterplay.motion.attack import attacking_team
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.passage import Passage
from counterplay.motion.resolve import passages_of, resolve_play
from counterplay.motion.sides import own_goals
from counterplay.tactics.assessment import Pass, assess
from counterplay.tactics.passing import pass_chances, usual_flight, usual_rise
from counterplay.tactics.sports import sport_of
from counterplay.tactics.teams import velocities_at
from counterplay.tactics.verdict import verdict_of
from tests.support.data import nba_plays

FPS = 1 / 0.12


def passage_of(play: np.ndarray) -> Passage:
    ball, places, court = play[:, 0], play[:, 1:], court_named("nba")
    teams, keepers = np.repeat([0, 1], 5), np.zeros(10, bool)
    gaps = np.linalg.norm(places - ball[:, None], axis=-1)
    is_held = (gaps.min(axis=1) < 1) & (np.linalg.norm(np.gradient(ball, axis=0), axis=1) * FPS < 6)
    return Passage(
        fps=FPS,
        court=court,
        ids=np.arange(10),
        teams=teams,
        keepers=keepers,
        places=places,
        ball=np.column_stack([ball, np.ones(len(ball))]),
        holders=np.where(is_held, gaps.argmin(axis=1), NOBODY),
        goals=own_goals(court, places, teams, keepers),
    )


def other_passes(passage: Passage, ball: Pass, team: int) -> np.ndarray:
    """The chances of passes to the receiver, first, and to the other three, each where they stand."""
    frame, sport = round(ball.t * FPS), sport_of(passage.court)
    others = [
        each for each in np.flatnonzero(passage.teams == team) if each not in (ball.passer, ball.receiver)
    ]
    targets, origins = passage.places[frame, [ball.receiver, *others]], np.tile(ball.origin, (4, 1))
    metres = np.linalg.norm(targets - origins, axis=1)
    flights, defence = usual_flight(metres, sport), passage.teams != team
    places, speeds = passage.places[[frame] * 4], velocities_at(passage, np.full(4, frame))
    rises = usual_rise(metres, flights, sport)
    chances = pass_chances(origins, targets, flights, rises, places[:, defence], speeds[:, defence], sport)
    return chances.lane * chances.race


def real_plays() -> None:
    made, ranks, values = [], [], []
    for play in nba_plays("val"):
        passage = passage_of(play)
        assessment = assess(passage, team := attacking_team(passage))
        values += [assessment.finish.quality] if assessment.finish else []
        for ball in assessment.passes:
            chances = other_passes(passage, ball, team)
            made.append(ball.completion)
            ranks.append((chances[0] > chances[1:]).mean())
    print(f"{len(made)} passes are given a mean chance of {np.mean(made):.1%}.")
    print(f"{np.less(made, 0.5).mean():.1%} of them are given less than an even one.")
    print(f"Their mean rank is {np.mean(ranks):.2f}, where guessing gives 0.5.")
    print(f"{len(values)} best positions are worth {np.mean(values):.2f} points on average.")


def milliseconds(job, *arguments) -> float:
    times = []
    for _ in range(7):
        start = time.process_time()
        job(*arguments)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def speed(scene: Scene) -> None:
    """Of a pass, at the first moment after 1 s that the ball is held, to the team-mate furthest from it."""
    real, _ = passages_of(resolve_play(scene, Play()))
    frame = next(f for f in range(round(scene.fps), scene.frame_count) if real.holders[f] != NOBODY)
    team = real.teams[real.columns[real.holders[frame]]]
    gaps = np.linalg.norm(real.places[frame] - real.places[frame, real.columns[real.holders[frame]]], axis=1)
    stays = np.isfinite(real.places[-1, :, 0]) & (real.teams == team) & ~real.keepers
    receiver = int(real.ids[np.nanargmax(gaps * stays)])
    resolved = resolve_play(scene, Play().pass_to(receiver, frame / scene.fps).reacting())
    _, futures = passages_of(resolved)
    whole, one = milliseconds(verdict_of, resolved), milliseconds(assess, futures[0], team)
    print(
        f"{scene.folder.name}: {whole:.0f} ms a verdict of {len(futures)} futures, {one:.1f} ms an assessment"
    )


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        speed(Scene(folder))
    if not sys.argv[1:]:
        real_plays()
