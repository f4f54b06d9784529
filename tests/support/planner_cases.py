"""What the tests share with `benchmarks/planner.py`."""

from functools import cache

import numpy as np

from counterplay.drawn import DrawnMatch
from counterplay.motion.planner import Mover, plan_runs, shortfall_of

FPS, TOP_SPEED, BODY_WIDTH = 15, 10.5, 0.5


@cache
def people(seed, dense):
    """(11, 81, 2). Dense play has them on a ninth of the ground, at a third of the speed."""
    match = DrawnMatch(seed, size=(64, 36))
    return np.array([match.positions(person) for person in range(1, 12)]) / (3 if dense else 1)


def sprint(start, velocity, frames, rng):
    """A run within the limits, by plain physics: towards two far spots in turn, at a random effort."""
    places, effort, turn = [start], rng.uniform(0.1, 0.95), rng.integers(frames)
    aims = rng.normal(size=(2, 2))
    for frame in range(frames - 1):
        aim = aims[int(frame > turn)]
        push = 7 * (effort * aim / np.linalg.norm(aim) - velocity / TOP_SPEED)
        velocity = velocity + push * min(1, 6.5 / np.linalg.norm(push)) / FPS
        places.append(places[-1] + velocity / FPS)
    return np.array(places)


def nearest(places, others):
    return np.linalg.norm(places - others, axis=-1).min()


def is_possible(places):
    """The limits of docs/guides/plays.md, worked out apart from the planner's own code."""
    steps = np.diff(places, axis=0) * FPS
    speeds, changes = np.linalg.norm(steps, axis=1), np.linalg.norm(np.diff(steps, axis=0), axis=1) * FPS
    gains, between = np.diff(speeds) * FPS, np.linalg.norm(steps[1:] + steps[:-1], axis=1) / 2
    return (
        speeds.max() <= TOP_SPEED
        and changes.max() <= 7
        and (gains <= 7 * (1 - between / TOP_SPEED) + 0.02).all()
    )


def reachable_goal(seed):
    """A mover whose goal ends a run that is possible and meets nobody, and the others' paths."""
    rng = np.random.default_rng(seed)
    while True:
        everyone = people(int(rng.integers(4)), dense=seed % 2)[rng.permutation(11), : rng.integers(30, 82)]
        start, velocity = everyone[0, 0], (everyone[0, 1] - everyone[0, 0]) * FPS
        run = sprint(start, velocity, everyone.shape[1], rng)
        if nearest(run, everyone[1:]) >= BODY_WIDTH:
            return Mover(start, velocity, run[-1]), everyone[1:]


def outcome(mover, others):
    run = plan_runs({1: mover}, others, others.shape[1], FPS, TOP_SPEED)[1]
    if not is_possible(run):
        return "beyond the limits"
    if nearest(run, others) < BODY_WIDTH:
        return "collides"
    missed = np.linalg.norm(run[-1] - mover.goal)
    return (
        "reached"
        if missed <= 0.05
        else "reported short"
        if abs(shortfall_of(run, mover.goal) - missed) < 1e-6
        else "short"
    )


def out_of_reach(seed):
    mover, others = reachable_goal(seed)
    way = mover.goal - mover.start
    goal = mover.start + way / np.linalg.norm(way) * (TOP_SPEED * others.shape[1] / FPS + 1)
    return Mover(mover.start, mover.velocity, goal), others
