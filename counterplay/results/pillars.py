"""One method across SVI-Bench's nine tasks, which its paper arranges in four pillars."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from counterplay.results.ranking import RankedRow, RankedTable

#: By task, each metric that may stand for it, the preferred first, with its best possible value.
PILLARS: dict[str, dict[str, dict[str, float]]] = {
    "Dynamic scene understanding": {
        "T1": {"final_holistic_score": 5},
        "T2": {"accuracy": 1},
        "T3": {"R@10": 100},
    },
    "Causal reasoning": {
        "T4": {"answer_score": 5},
        "T5": {"accuracy": 1},
        "T6": {"coverage_rate": 1},
    },
    "Strategic simulation": {
        "T7": {"holistic_video_miou": 1},
        "T8": {"goal_accuracy": 1, "last_frame_miou": 1},
    },
    "Agentic synthesis": {"T9": {"accuracy": 100}},
}
PILLAR_TASKS = {name: task for tasks in PILLARS.values() for name, task in tasks.items()}


@dataclass(frozen=True)
class Standing:
    """A method's row in one table."""

    table: RankedTable
    row: RankedRow
    #: The metric's best possible value.
    best: float

    @property
    def field(self) -> int:
        """How many runs the table ranks."""
        return sum(row.rank is not None for row in self.table.rows)

    def at(self, value: float) -> float:
        """Per cent of the way to the best possible."""
        return round(min(max(100 * value / self.best, 0), 100), 1)


def across_tasks(tables: Sequence[RankedTable]) -> dict[str, dict[str, list[Standing]]]:
    """By task, the standings of each method that has run two tasks or more. Those with most come first.

    Runs of one name are one method, and its newest run in each table stands for it.
    """
    methods: dict[str, dict[str, list[Standing]]] = defaultdict(lambda: defaultdict(list))
    for table in tables:
        metrics = PILLAR_TASKS.get(table.task, {})
        stored = sorted((row for row in table.rows if row.listing.id), key=lambda row: row.listing.id or 0)
        for name, row in {row.listing.run.name: row for row in stored}.items():
            if table.metric == next((metric for metric in metrics if metric in row.listing.figures), None):
                methods[name][table.task].append(Standing(table, row, metrics[table.metric]))
    several = [name for name in methods if len(methods[name]) > 1]
    return {name: dict(methods[name]) for name in sorted(several, key=lambda one: (-len(methods[one]), one))}
