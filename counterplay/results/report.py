"""The report: one HTML page with no script, which asks nothing of the network."""

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

import jinja2

from counterplay.results.catalogue import REALISM_PARTS, describe, facts_of
from counterplay.results.charts import axis_of, chart_of
from counterplay.results.figures import Listing, protocol_label
from counterplay.results.intervals import FEW_CLIPS
from counterplay.results.leading import lead_of
from counterplay.results.pillars import PILLARS, across_tasks
from counterplay.results.ranking import RankedTable
from counterplay.results.runs import Run
from counterplay.results.shortfalls import losses, worst

#: Videos are added while the page stays under this many bytes, so that it can be mailed.
_LARGEST = 9_000_000
#: Of a run's reasons for losing clips, and of the clips that it lost for one reason.
_MOST_LISTED = 50
#: The markup around a video, at most.
_FIGURE_BYTES = 600


def render(
    tables: Sequence[RankedTable],
    listings: Sequence[Listing],
    sizes: Mapping[int, Mapping[str, int]],
    read: Callable[[int, Iterable[str]], Run],
) -> str:
    """`sizes` has the bytes of each run's exhibits, and `read` gives a run with those that are named."""
    boards: dict[str, dict[str, list[RankedTable]]] = defaultdict(lambda: defaultdict(list))
    for table in tables:
        if table.metric not in REALISM_PARTS:
            boards[table.task][table.metric].append(table)
    bare = cache(lambda run_id: read(run_id, ()))
    leads = {id(table): lead_of(table, bare) for table in tables if table.metric not in REALISM_PARTS}

    def page(shown: Mapping[int, list[str]]) -> str:
        whole = [
            replace(one, run=read(one.id, shown[one.id]) if one.id in shown else bare(one.id))
            for one in listings
            if one.id
        ]
        return template.render(listings=whole)

    content = {
        "boards": boards,
        "lead_of": lambda table: leads[id(table)],
        "few_clips": FEW_CLIPS,
        "filmed": sizes,
        "pillars": PILLARS,
        "methods": across_tasks(tables),
        "most_listed": _MOST_LISTED,
        "now": datetime.now(UTC),
    }
    template = templates().get_template("report.html", globals=content)
    text = page({})
    shown = _exhibits_within(_LARGEST - len(text.encode()), tables, sizes)
    return page(shown) if shown else text


def templates(*packages: str) -> jinja2.Environment:
    """The report's templates and those of `packages`. Every value put into one is escaped."""
    pages = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (__package__, *packages)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"base64": lambda content: base64.b64encode(content).decode(), "setting": _setting}
    helpers = describe, facts_of, protocol_label, axis_of, chart_of, losses, worst
    pages.globals |= {each.__name__: each for each in helpers} | {"realism_parts": REALISM_PARTS}
    return pages


def _exhibits_within(
    room: int, tables: Sequence[RankedTable], sizes: Mapping[int, Mapping[str, int]]
) -> dict[int, list[str]]:
    """Every run's worst clip before any run's second worst, and the best-ranked runs first."""
    ranks = {
        row.listing.id: row.rank
        for table in tables
        for row in table.rows
        if row.rank and row.listing.headline == table.metric
    }
    queue = sorted(
        (place, ranks.get(run_id, len(sizes) + 1), -run_id, clip)
        for run_id, clips in sizes.items()
        for place, clip in enumerate(clips)
    )
    shown = defaultdict(list)
    for _, _, negated, clip in queue:
        if (cost := sizes[-negated][clip] * 4 // 3 + _FIGURE_BYTES) <= room:
            room -= cost
            shown[-negated].append(clip)
    return dict(shown)


def _setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
