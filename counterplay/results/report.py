"""The report: one HTML page with no script, which asks nothing of the network."""

import base64
import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import jinja2

from counterplay.results.catalogue import TASKS, describe
from counterplay.results.charts import axis_of, chart_of
from counterplay.results.figures import Listing, protocol_label
from counterplay.results.ranking import RankedTable


def render(tables: Sequence[RankedTable], listings: Sequence[Listing]) -> str:
    """Listings show their exhibits if their runs hold them."""
    boards: dict[str, dict[str, list[RankedTable]]] = defaultdict(lambda: defaultdict(list))
    for table in tables:
        boards[table.task][table.metric].append(table)
    page = templates().get_template("report.html")
    titles = {name: task.title for name, task in TASKS.items()}
    return page.render(boards=boards, listings=listings, task_titles=titles, now=datetime.now(UTC))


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
    pages.globals |= {each.__name__: each for each in (describe, protocol_label, axis_of, chart_of)}
    return pages


def _setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
