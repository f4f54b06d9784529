"""Which runs may be ranked together, and in what order."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from counterplay.core.showing import Shown
from counterplay.results.catalogue import describe, facts_of, place
from counterplay.results.conditions import UNSTATED, conditions, differing, lower_is_better
from counterplay.results.figures import Listing
from counterplay.results.flagging import unmeasured_realism
from counterplay.results.intervals import Estimate
from counterplay.results.merging import is_described_alike

League = Literal["measured", "sees_real_clip", "quoted"]
_LEAGUES: dict[str, League] = {"sees_real_clip": "sees_real_clip", "quoted": "quoted"}
_WHY_APART = {
    "sees_real_clip": "These runs saw the real clip, which the task does not allow. They are ranked apart.",
    "quoted": "Quoted figures, not measured here and not ranked.",
}


@dataclass(frozen=True)
class RankedRow:
    rank: int | None
    """None for a floor, a ceiling, a quoted figure, or a run that lacks pictures. Ties share a rank."""
    listing: Listing
    figure: Estimate


@dataclass(frozen=True)
class RankedTable(Shown):
    """The runs that agree on everything that bears on one metric, best first.

    Example:
        `Store().leaderboard(metric="hota")[0].rows`
    """

    metric: str
    league: League
    lower_is_better: bool
    conditions: dict[str, str]
    differs: list[str]
    """The conditions that keep it apart from other tables of its task and metric."""
    rows: list[RankedRow]
    repeats: list[int]
    """The ids of runs that have no row, since another row is the same work with the same figure."""
    shows_realism: bool = False
    """Whether realism stands in a column beside its metric, as it does if any rival in any table has one."""

    def __repr__(self) -> str:
        return f"RankedTable({self.title}, {self.league}, rows: {len(self.rows)})"

    @property
    def task(self) -> str:
        """The task that its runs share."""
        return self.conditions["task"]

    @property
    def title(self) -> str:
        """The task and the metric, in words."""
        direction = " (lower is better)" if self.lower_is_better else ""
        return f"{self.task} {describe(self.metric).title}{direction}"

    @property
    def is_headline(self) -> bool:
        """Whether its metric is the headline of any of its runs."""
        return any(row.listing.headline == self.metric for row in self.rows)

    @property
    def _realism_instruments(self) -> list[str]:
        """The versions and detectors behind its column of realism."""
        runs = (row.listing.run for row in self.rows if row.listing.realism and self.metric != "realism")
        return list(dict.fromkeys(run.instruments.get("realism", UNSTATED) for run in runs))

    def shown_realism(self, listing: Listing) -> str:
        """A run's cell in that column, with the number of its instrument if there are several."""
        if listing.realism is None:
            return "not measured"
        instruments = self._realism_instruments
        number = instruments.index(listing.run.instruments.get("realism", UNSTATED)) + 1
        return f"{listing.realism.mean:.3f}" + f" ({number})" * (len(instruments) > 1)

    @property
    def shown_conditions(self) -> dict[str, str]:
        """What its runs share, and what they leave unstated where other tables differ."""
        stated = {key: value for key, value in self.conditions.items() if key != "task"}
        return stated | {key: UNSTATED for key in self.differs if key not in stated}

    @property
    def cautions(self) -> list[str]:
        """What to know before reading the ranks, in sentences."""
        cautions = [_WHY_APART[self.league]] if self.league in _WHY_APART else []
        metric, task = describe(self.metric), facts_of(self.task)
        if metric.caution:
            cautions.append(metric.caution)
        if self.differs:
            cautions.append(f"Ranked apart from other tables, which differ in {', '.join(self.differs)}.")
        if len({row.figure.count for row in self.rows} - {0}) > 1:
            cautions.append(f"These means cover different numbers of {task.nouns}.")
        if any(row.rank is None and _competes(row.listing) for row in self.rows):
            cautions.append(
                f"A run with fewer {task.nouns} has no rank, since leaving out bad ones would raise it."
            )
        if not metric.needs_pictures and any(map(_has_values_by_rule, self.rows)):
            rule = (
                f"A failed or missing {task.noun} counts as {metric.lost_as}, by the strict protocol's rule."
            )
            has_unjudged = any(row.listing.run.summary.get("unjudged") for row in self.rows)
            cautions.append(rule + " A grade that the judge failed to give is left out." * has_unjudged)
        if len(instruments := self._realism_instruments) > 1:
            listed = "; ".join(f"({number}) {name}" for number, name in enumerate(instruments, 1))
            cautions.append(f"Realism by different versions or detectors is not comparable: {listed}.")
        unmeasured = [row.listing.run.name for row in self.rows if not row.listing.realism]
        if self.shows_realism and unmeasured:
            cautions.append(unmeasured_realism(unmeasured))
        if self.repeats:
            cautions.append(f"Runs that repeat a row are left out: {', '.join(map(str, self.repeats))}.")
        return cautions

    def as_json(self) -> dict[str, Any]:
        """The table as `results list --json` prints it."""
        rows = [
            {"rank": row.rank, "id": row.listing.id, "name": row.listing.run.name}
            | {"kind": row.listing.run.kind, "source": row.listing.run.source}
            | vars(row.figure)
            | vars(row.listing.tally)
            | {"realism": row.listing.realism and row.listing.realism.mean, "flag": row.listing.flag}
            | {"realism_instrument": row.listing.run.instruments.get("realism")}
            for row in self.rows
        ]
        return vars(self) | {"rows": rows}


class Leaderboard(list[RankedTable], Shown):
    """Tables by task and metric."""


def rank(listings: Iterable[Listing], metrics: Collection[str] = ()) -> Leaderboard:
    """Tables by task and metric, for these metrics or for all."""
    boards: dict[tuple[str, str], dict[Any, list[Listing]]] = defaultdict(lambda: defaultdict(list))
    for listing in listings:
        run = listing.run
        for name in listing.figures:
            if not metrics or name in metrics:
                league = _LEAGUES.get(run.kind, "measured")
                boards[run.task.upper(), name][league, tuple(conditions(run, name).items())].append(listing)
    tables = Leaderboard()
    for task, name in sorted(boards, key=lambda board: (board[0], place(board[1]))):
        groups = boards[task, name]
        differs = differing([dict(shared) for league, shared in groups if league != "quoted"])
        has_realism = name != "realism" and any(one.realism for group in groups.values() for one in group)
        for league, shared in sorted(groups, key=lambda key: ["measured", *_LEAGUES].index(key[0])):
            members, repeats = _without_repeats(groups[league, shared], name)
            falling = lower_is_better(members[0].run, name)
            apart, rows = [] if league == "quoted" else differs, _rows(members, name, falling)
            beside = has_realism and (league != "quoted" or any(one.realism for one in members))
            tables.append(RankedTable(name, league, falling, dict(shared), apart, rows, repeats, beside))
    return tables


def _without_repeats(listings: list[Listing], metric: str) -> tuple[list[Listing], list[int]]:
    """One piece of work has several runs if two judges saw it, or if Counterplay 0.1 stored it again."""
    kept: dict[tuple[str, Estimate], list[Listing]] = defaultdict(list)
    repeats = set()
    for listing in sorted(listings, key=lambda one: -len(one.figures)):
        rivals = kept[listing.run.name, listing.figures[metric]]
        if listing.id and any(is_described_alike(listing.run, rival.run) for rival in rivals):
            repeats.add(listing.id)
        else:
            rivals.append(listing)
    return [listing for listing in listings if listing.id not in repeats], sorted(repeats)


def _rows(listings: list[Listing], metric: str, falling: bool) -> list[RankedRow]:
    most = max(one.figures[metric].count for one in listings) if describe(metric).needs_pictures else 0

    def standing(listing: Listing) -> tuple[bool, float]:
        figure = listing.figures[metric]
        return 0 < figure.count < most or _is_partly_judged(
            listing, metric
        ), figure.mean if falling else -figure.mean

    rows, ranks, competitors = [], dict[float, int](), 0
    for listing in sorted(listings, key=standing):
        lacks_clips, score = standing(listing)
        competes = _competes(listing) and not lacks_clips
        competitors += competes
        position = ranks.setdefault(score, competitors) if competes else None
        rows.append(RankedRow(position, listing, listing.figures[metric]))
    return rows


def _is_partly_judged(listing: Listing, metric: str) -> bool:
    """Under the strict rules, a prediction that makes its judge fail must not win a rank by it."""
    run, items = listing.run, sum(filter(None, vars(listing.tally).values()))
    has_gaps = bool(run.summary.get("unjudged")) and listing.figures[metric].count < items
    return has_gaps and run.protocol.startswith("strict")


def _competes(listing: Listing) -> bool:
    return listing.run.kind in ("entry", "sees_real_clip")


def _has_values_by_rule(row: RankedRow) -> bool:
    evaluated = row.listing.tally.evaluated
    return row.listing.run.protocol.startswith("strict") and row.figure.count > (evaluated or 0)
