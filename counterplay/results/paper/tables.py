"""What stands in a paper's table, whatever its format."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean, stdev

from counterplay.results.catalogue import REALISM_PARTS, TaskFacts, describe, facts_of, place
from counterplay.results.conditions import conditions, differing, lower_is_better
from counterplay.results.figures import Listing, protocol_label
from counterplay.results.intervals import FEW_CLIPS, Estimate
from counterplay.results.methods import by_method, method_name
from counterplay.results.pillars import PILLAR_TASKS

DECIMALS = 3
#: Columns only when they are asked for, since each says much the same as one that is shown.
_ON_REQUEST = {
    *("avg_frame_miou", "macro_accuracy", "gt_box_siglip_mean", "detection_rate", "mota", "idf1"),
    *("lpips_background", "psnr_background", "ssim_background", *REALISM_PARTS),
}
#: The kinds of run from top to bottom, each with the heading that sets it apart.
SECTIONS = {
    "ceiling": "Ceiling",
    "entry": "Methods",
    "floor": "Floors",
    "sees_real_clip": "Saw the real clip",
    "quoted": "Published, not measured here",
}


@dataclass(frozen=True)
class Column:
    #: Its name in a CSV file.
    key: str
    title: str
    metric: str
    lower_is_better: bool
    figure_of: Callable[[Listing], Estimate | None]


@dataclass(frozen=True)
class Cell:
    mean: float
    #: The sample standard deviation over seeds. None for one seed.
    spread: float | None
    #: Whether it covers fewer clips or seeds than it might, and so cannot be the best.
    is_partial: bool = False
    is_best: bool = False


@dataclass(frozen=True)
class MethodRow:
    name: str
    #: One run for each seed.
    seeds: Sequence[Listing]
    cells: list[Cell | None]

    @property
    def kind(self) -> str:
        return self.seeds[0].run.kind

    @property
    def flag(self) -> str | None:
        """That of its first flagged seed."""
        return next((one.flag for one in self.seeds if one.flag), None)


@dataclass(frozen=True)
class PaperTable:
    caption: str
    columns: list[Column]
    rows: list[MethodRow]
    notes: list[str] = field(default_factory=list)

    @property
    def listings(self) -> list[Listing]:
        return [one for row in self.rows for one in row.seeds]


def comparable_groups(listings: Sequence[Listing], metrics: Sequence[str]) -> list[list[Listing]]:
    """Runs that may share a table. Published figures join each group on their task and sport."""
    groups: list[list[Listing]] = []
    for listing in listings:
        if listing.run.kind != "quoted" and listing.figures:
            fitting = (group for group in groups if not differences([listing], group, metrics))
            if (group := next(fitting, None)) is None:
                groups.append(group := [])
            group.append(listing)
    for listing in (one for one in listings if one.run.kind == "quoted"):
        homes = [group for group in groups if _is_about(listing, group[0])]
        if listing.id and not homes:
            groups.append([listing])
        for group in homes:
            group.append(listing)
    return groups


def table_of_metrics(group: Sequence[Listing], metrics: Sequence[str]) -> PaperTable:
    """With the `metrics` that its stored runs have, or else with the main ones."""
    found = dict.fromkeys(name for one in group if one.id for name in one.figures)
    main = sorted([name for name in found if name not in _ON_REQUEST] or found, key=place)
    chosen = [name for name in metrics if name in found] if metrics else main
    return table_of(group, [metric_column(group, name) for name in chosen])


def metric_column(group: Sequence[Listing], metric: str) -> Column:
    falling = any(lower_is_better(one.run, metric) for one in group)
    return Column(metric, describe(metric).title, metric, falling, lambda one: one.figures.get(metric))


def table_of(group: Sequence[Listing], columns: list[Column], subject: str = "Results") -> PaperTable:
    figures = {id(one): [column.figure_of(one) for column in columns] for one in group}
    shown = [one for one in group if any(figures[id(one)])]
    most = [
        max((figure.count for figure in down if figure), default=0)
        for down in zip(*figures.values(), strict=True)
    ]
    methods = by_method(shown)
    sources = list(dict.fromkeys(one.run.source for one in shown if one.run.kind == "quoted"))
    names = Counter(_label(seeds, sources) for seeds in methods)
    rows = []
    for seeds in methods:
        across = zip(columns, most, zip(*(figures[id(one)] for one in seeds), strict=True), strict=True)
        name = _label(seeds, sources)
        name += f" #{seeds[0].id}" if names[name] > 1 and seeds[0].id else ""
        rows.append(MethodRow(name, seeds, [_cell(*each) for each in across]))
    sign = 1 if columns and columns[0].lower_is_better else -1
    order = list(SECTIONS)
    rows.sort(key=lambda row: (order.index(row.kind), sign * row.cells[0].mean if row.cells[0] else 1e200))
    for at, column in enumerate(columns):
        _mark_best([row for row in rows if row.kind == "entry"], at, column)
    cautions = dict.fromkeys(filter(None, (describe(column.metric).caution for column in columns)))
    task = facts_of(group[0].run.task)
    notes = [*_notes(rows, sources, task), *cautions, *_how_measured(group, columns, task)]
    return PaperTable(_caption(group, rows, subject), columns, rows, notes)


def differences(ours: Sequence[Listing], theirs: Sequence[Listing], metrics: Sequence[str]) -> list[str]:
    """The conditions that keep two sets of measured runs from sharing a table."""
    found = []
    for one, other in product(ours, theirs):
        if "quoted" not in (one.run.kind, other.run.kind):
            found += differing([_scope(one), _scope(other)])
            for name in (name for name in one.figures if name in other.figures):
                if not metrics or name in metrics:
                    found += differing([conditions(one.run, name), conditions(other.run, name)])
    return list(dict.fromkeys(found))


def _scope(listing: Listing) -> dict[str, str]:
    run = listing.run
    return {
        "task": run.task.upper(),
        "split": run.split,
        "reference": run.reference or "",
        "protocol": run.protocol,
    }


def _is_about(quoted: Listing, other: Listing) -> bool:
    """A split is `SPORT/NAME` where its sport is known, and a published one may be the sport alone."""
    sport, slash, _ = other.run.split.partition("/")
    is_near = quoted.run.split in (other.run.split, sport) or (not slash and quoted.id is None)
    return is_near and quoted.run.task.upper() == other.run.task.upper()


def _label(seeds: Sequence[Listing], sources: Sequence[str | None]) -> str:
    if (run := seeds[0].run).kind == "quoted":
        return f"{run.name} ({run.split}) [{sources.index(run.source) + 1}]"
    return method_name(seeds)


def _cell(column: Column, most: int, seeds: Sequence[Estimate | None]) -> Cell | None:
    if not (figures := [figure for figure in seeds if figure]):
        return None
    means = [figure.mean for figure in figures]
    lacks_clips = describe(column.metric).needs_pictures and any(0 < one.count < most for one in figures)
    return Cell(fmean(means), stdev(means) if means[1:] else None, lacks_clips or len(figures) < len(seeds))


def _mark_best(rows: Sequence[MethodRow], at: int, column: Column) -> None:
    """Figures that are printed alike are best together. It takes two to compare."""
    present = [(row, cell) for row in rows if (cell := row.cells[at])]
    if len(present) < 2:
        return
    rivals = [(row, cell) for row, cell in present if not cell.is_partial]
    best = (min if column.lower_is_better else max)(
        (round(cell.mean, DECIMALS) for _, cell in rivals), default=None
    )
    for row, cell in rivals:
        if not (row.flag and column.metric in ("realism", *REALISM_PARTS)):
            row.cells[at] = replace(cell, is_best=round(cell.mean, DECIMALS) == best)


def _clips(group: Sequence[Listing]) -> int:
    tallies = (vars(one.tally).values() for one in group if one.run.kind != "quoted")
    return max((sum(filter(None, tally)) for tally in tallies), default=0)


def _caption(group: Sequence[Listing], rows: Sequence[MethodRow], subject: str) -> str:
    task, split = group[0].run.task.upper(), group[0].run.split
    facts = facts_of(task)
    if task in PILLAR_TASKS:
        task = f"{facts.title.lower()} ({task})"
    data = [facts.counted(clips)] if (clips := _clips(group)) else []
    if split != "all":  # the name of a whole folder
        data.append(f"the {split} split")
    caption = f"{subject} for {task}" + f" on {' of '.join(data)}" * bool(data) + "."
    has_bold = any(cell and cell.is_best for row in rows for cell in row.cells)
    return caption + " The best method in each column is in bold." * has_bold


def _how_measured(group: Sequence[Listing], columns: Sequence[Column], task: TaskFacts) -> Iterator[str]:
    if 0 < (clips := _clips(group)) < FEW_CLIPS:
        yield f"With only {task.counted(clips)}, the figures and their order are uncertain."
    measured = [one for one in group if one.run.kind != "quoted"]
    instruments = {
        key: value
        for column in columns
        for one in measured
        if column.metric in one.figures
        for key, value in conditions(one.run, column.metric).items()
        if key in one.run.instruments and key not in ("footage", "questions")  # which are only digests
    }
    listed = "; ".join(f"{key}: {value}" for key, value in instruments.items())
    yield f"Protocol: {protocol_label(group[0].run)}." + f" Measured with {listed}." * bool(listed)


def _notes(rows: Sequence[MethodRow], sources: Sequence[str | None], task: TaskFacts) -> list[str]:
    notes = []
    if seeded := [f"{len(row.seeds)} of {row.name}" for row in rows if len(row.seeds) > 1]:
        notes.append(f"± is the standard deviation over seeds: {', '.join(seeded)}.")
    notes += [f"† {row.name}: {row.flag}" for row in rows if row.flag]
    if any(cell and cell.is_partial for row in rows for cell in row.cells):
        notes.append(f"‡ Over fewer {task.nouns} or seeds than the others, and so never in bold.")
    for row in rows:
        if lost := sum((one.tally.failed or 0) + (one.tally.missing or 0) for one in row.seeds):
            is_strict = row.seeds[0].run.protocol.startswith("strict")
            effect = ", which the box scores count as 0" if is_strict and task.box_metrics else ""
            notes.append(
                f"{task.nouns.capitalize()} of {row.name} that failed or are missing{effect}: {lost}."
            )
    if sources:
        listed = "; ".join(f"[{number}] {source}" for number, source in enumerate(sources, 1))
        notes.append(f"Published figures have their authors' clips and instruments. From: {listed}.")
    return notes
