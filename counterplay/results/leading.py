"""Who leads a table, and how surely."""

from collections.abc import Callable
from dataclasses import dataclass

from counterplay.results.catalogue import facts_of
from counterplay.results.comparing import difference_of
from counterplay.results.intervals import Estimate, measured
from counterplay.results.methods import by_method
from counterplay.results.ranking import RankedRow, RankedTable
from counterplay.results.runs import Run


@dataclass(frozen=True)
class Lead:
    verdict: str
    #: The figures behind it.
    evidence: str
    is_clear: bool


def lead_of(table: RankedTable, read: Callable[[int], Run]) -> Lead | None:
    """The first run against the next method, or else the best floor. `read` gives a run with its clips."""
    if not (ranked := [row for row in table.rows if row.rank]):
        return None
    (seeds, *_), leader = by_method(row.listing for row in ranked), ranked[0]
    rivals = [row for row in ranked if not any(row.listing is one for one in seeds)]
    rivals += [row for row in table.rows if row.listing.run.kind == "floor"]
    if not rivals or not leader.listing.id or not rivals[0].listing.id:
        return None
    first, second = read(leader.listing.id), read(rivals[0].listing.id)
    names = _name(leader, rivals[0]), _name(rivals[0], leader)
    task = facts_of(table.task)
    if (found := difference_of(first, second, table.metric)) is None:
        evidence = f"They have no per-{task.noun} values in common, so nothing tells how sure the order is."
        return Lead(f"{names[0]} cannot be tested against {names[1]}.", evidence, is_clear=False)

    sign, metric = -1 if table.lower_is_better else 1, table.metric
    clips = measured(first.clips, metric) & measured(second.clips, metric)
    gains = [sign * (first.clips[name].values[metric] - second.clips[name].values[metric]) for name in clips]
    ends = [sign * end for end in (found.estimate.low, found.estimate.high) if end is not None]
    margin = Estimate(sign * found.estimate.mean, min(ends, default=None), max(ends, default=None))
    wins, losses = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    evidence = (
        f"{task.noun.capitalize()} by {task.noun}, the margin of {names[0]} is {margin}. "
        f"It wins {wins} and loses {losses} of {task.counted(len(gains))}."
    )
    if found.by_rule:
        evidence += f" In {found.by_rule} of them a {task.noun} failed or is missing, and is scored by rule."
    if found.better:
        ahead, behind = names if found.better == "first" else names[::-1]
        return Lead(f"{ahead} clearly leads {behind}.", evidence, is_clear=True)
    if found.too_few:
        verdict = f"There are too few {task.nouns} to tell {names[0]} from {names[1]}."
        return Lead(verdict, evidence, is_clear=False)
    return Lead(f"There is no clear lead between {names[0]} and {names[1]}.", evidence, is_clear=False)


def _name(row: RankedRow, other: RankedRow) -> str:
    run = row.listing.run
    name = f"{run.name} #{row.listing.id}" if run.name == other.listing.run.name else run.name
    return f"{name} (a floor)" if run.kind == "floor" else name
