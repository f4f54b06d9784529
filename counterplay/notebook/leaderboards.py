"""Scored runs: one by itself, two compared, or many ranked."""

from collections.abc import Sequence

from counterplay import results
from counterplay.notebook.pages import page
from counterplay.results.charts import Line, plot
from counterplay.results.comparing import RunComparison
from counterplay.results.conditions import lower_is_better
from counterplay.results.figures import Listing, figures_of, tally_of
from counterplay.results.ranking import RankedTable

_MOST_CLIPS, _MOST_ROWS = 5, 25


def run_html(run: results.Run) -> str:
    listing = Listing(None, run, tally_of(run), figures_of(run))
    headline = listing.headline or ""
    sign = -1 if lower_is_better(run, headline) else 1
    worst = sorted(run.clips.items(), key=lambda clip: sign * clip[1].values.get(headline, -sign * 1e9))
    chart = plot([Line(run.name, "entry0", run.iou_over_time)]) if len(run.iou_over_time) > 1 else None
    return page("run", listing=listing, worst=worst[:_MOST_CLIPS], chart=chart)


def leaderboard_html(tables: Sequence[RankedTable]) -> str:
    """The tables of measured headline figures stand open, and the others are folded away."""
    first = [table for table in tables if table.is_headline and table.league != "quoted"] or list(tables[:1])
    folded = [table for table in tables if not any(table is one for one in first)]
    return page("leaderboard", tables=tables, first=first, folded=folded, most_rows=_MOST_ROWS)


def store_html(store: "results.Store") -> str:
    if not store.list():
        return page("plain", text=f"{store} holds no runs.", cautions=[])
    return leaderboard_html(store.leaderboard())


def comparison_html(comparison: RunComparison) -> str:
    return page("comparison", comparison=comparison, cautions=comparison.cautions)
