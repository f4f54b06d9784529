"""Which item goes to which worker, and what becomes of it when the worker dies."""

from collections import Counter, deque
from collections.abc import Collection

from counterplay.cluster.ray_worker import STAGES

#: An item is given up when so many workers have died with it in hand.
MOST_DEATHS = 3


class Backlog:
    """Items by their number. A worker holds several, so one that saw a death is from then on done alone."""

    def __init__(self, items: int, workers: int) -> None:
        self._waiting, self._workers = deque(range(items)), workers
        self._deaths: Counter[int] = Counter()

    def next_for(self, in_hand: Collection[int]) -> int | None:
        """The item that a worker with these in hand should take on, if any."""
        if not self._waiting:
            return None
        if in_hand and (
            len(in_hand) >= STAGES
            or len(self._waiting) < self._workers  # the last few go to whoever is free first
            or any(self._deaths[item] for item in (*in_hand, self._waiting[0]))
        ):
            return None
        return self._waiting.popleft()

    def take_back(self, in_hand: Collection[int]) -> list[int]:
        """What a dead worker held waits again. Returns the items that are given up instead."""
        self._deaths.update(in_hand)
        again = [item for item in in_hand if self._deaths[item] < MOST_DEATHS]
        self._waiting.extendleft(sorted(again, reverse=True))
        return [item for item in in_hand if item not in again]
