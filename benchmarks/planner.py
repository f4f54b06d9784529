"""Seeded random goals among the drawn match's players and among a denser crowd.

There are ten other players. A straight run would collide on the way to some goals, and those are counted. A
goal out of reach must be reported, with the distance left.
"""

import time
from collections import Counter

import numpy as np

from tests.support.planner_cases import (
    BODY_WIDTH,
    nearest,
    out_of_reach,
    outcome,
    reachable_goal,
)

if __name__ == "__main__":
    goals = [reachable_goal(seed) for seed in range(200)]
    blocked = [nearest(np.linspace(m.start, m.goal, o.shape[1]), o) < BODY_WIDTH for m, o in goals]
    began = time.process_time()
    print("Reachable:", Counter(outcome(*goal) for goal in goals))
    print(
        f"{(time.process_time() - began) / len(goals):.2f} s each; a straight run collides in {sum(blocked)}"
    )
    print("Out of reach:", Counter(outcome(*out_of_reach(seed)) for seed in range(200, 250)))
