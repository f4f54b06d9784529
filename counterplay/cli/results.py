"""The `results` commands. They import the store late, so that `--help` answers at once."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from counterplay import results
from counterplay.cli import studies
from counterplay.cli.flags import in_flags
from counterplay.cli.options import Json, Output, StoreUrl, only
from counterplay.cli.terminal import Answer, Commands
from counterplay.core.errors import OutputError

if TYPE_CHECKING:
    from counterplay.results.comparing import Difference, RunComparison
    from counterplay.results.figures import Listing

app = Commands(
    no_args_is_help=True, rich_markup_mode=None, help="Rank, compare, tabulate and study scored runs."
)

OneRun = Annotated[str, Argument(help="An id if there is such an id, or else the newest run of that name.")]
SomeRuns = Annotated[list[str] | None, Argument(help="Ids or names. Default: every run.")]
Task = Annotated[list[str] | None, Option(metavar="NAME", help="Only this task. May be repeated.")]
Metric = Annotated[list[str] | None, Option(metavar="NAME", help="Only this metric. May be repeated.")]


@app.command("list")
def list_runs(task: Task = None, metric: Metric = None, store: StoreUrl = None) -> Answer:
    """Show the runs, ranked by their headline metric. --json has runs and leaderboards."""
    from counterplay.results.escaping import printable
    from counterplay.results.exporting import to_text

    opened = results.Store(store, create=False)
    listings = opened.list(task=task)
    tables = [one for one in opened.leaderboard(task=task, metric=metric) if metric or one.is_headline]
    blocks = [to_text(tables)] if tables else []
    if bare := [f"{one.id} {one.run.name}" for one in listings if not one.figures]:
        blocks.append(printable(f"Runs with no figure: {', '.join(bare)}"))
    chosen = f" for {', '.join(task)}" if task else ""
    blocks.append(f"Runs in {opened}{chosen}: {len(listings)}")
    result = {"runs": [one.as_json() for one in listings], "leaderboards": [one.as_json() for one in tables]}
    return result, "\n\n".join(blocks)


@app.command()
def show(run: OneRun, store: StoreUrl = None) -> Answer:
    """Show how one run was made, its figures and worst clips. --json has its fields, figures and clips."""
    opened = results.Store(store, create=False)
    (listing,) = opened.list([run])
    whole = opened.get(listing.id or run)
    clips = {name: asdict(clip) for name, clip in whole.clips.items()}
    result = listing.as_json() | {"clips": clips, "exhibits": list(whole.exhibits)}
    return result, _describe(listing, whole)


@app.command()
def compare(first: OneRun, second: OneRun, metric: Metric = None, store: StoreUrl = None) -> Answer:
    """Show first minus second, paired over their common clips.

    --json has comparable, differences, gaps (the clips that each run lacks), unshared (its own metrics)
    and flags (why real footage outscores it).
    """
    differences = results.Store(store, create=False).compare(first, second, metric=metric)
    rows = [{"metric": one.metric} | asdict(one.estimate) | vars(one) for one in differences]
    result = {
        "first": first,
        "second": second,
        "comparable": not any(one.mismatches for one in differences),
        "differences": [{key: value for key, value in row.items() if key != "estimate"} for row in rows],
        "gaps": list(map(asdict, differences.gaps)),
        "unshared": differences.unshared,
        "flags": differences.flags,
    }
    if differences.first == differences.second:  # then only their ids tell them apart
        differences.first, differences.second = first, second
    return result, _contrast(differences)


@app.command()
def report(
    runs: SomeRuns = None,
    output: Annotated[Path, Output(help="The HTML file to write.")] = Path("report.html"),
    task: Task = None,
    store: StoreUrl = None,
) -> Answer:
    """Write one self-contained page: who leads, leaderboards and the worst clips. --json has report."""
    results.Store(store, create=False).report(output, runs or (), task=task)
    return {"report": output}, str(output)


@app.command()
def remove(
    run: Annotated[int, Argument(metavar="ID", help="The run's id; a name is not taken.")],
    store: StoreUrl = None,
) -> Answer:
    """Delete one run for good. --json has removed."""
    results.Store(store, create=False).remove(run)
    return {"removed": run}, f"Removed run {run}."


@app.command("import")
def import_runs(
    path: Annotated[Path, Argument(help="A JSON file, or a folder of official results or with run.json.")],
    name: Annotated[str | None, Option(metavar="RUN", help="Default: the folder's, or the file's.")] = None,
    split: Annotated[
        list[str] | None, Option(metavar="NAME", help="What was scored, such as basketball/test_100.")
    ] = None,
    store: StoreUrl = None,
) -> Answer:
    """Add results that were scored elsewhere. --json has runs, each with its id and name."""
    runs = results.read_runs(path, name=name, split=only("--split", split))
    opened = results.Store(store)
    ids = opened.add_all(runs)
    added = [{"id": run_id, "name": run.name} for run_id, run in zip(ids, runs, strict=True)]
    lines = [f"Kept {one['name']!r} in {opened} as run {one['id']}." for one in added]
    return {"runs": added}, "\n".join(lines) or f"{path} holds no runs."


@app.command()
def export(
    runs: SomeRuns = None,
    output: Annotated[Path | None, Output(help="A .csv, .json, .md or .tex file. Default: stdout.")] = None,
    forms: Annotated[
        list[str] | None,
        Option("--format", metavar="NAME", help="csv, json, markdown or latex. Default: by suffix."),
    ] = None,
    task: Task = None,
    metric: Metric = None,
    clips: Annotated[bool, Option("--clips", help="CSV of per-clip values, not of means.")] = False,
    store: StoreUrl = None,
    as_json: Json = False,
) -> Answer | bytes:
    """Write the leaderboards as CSV, Markdown or LaTeX, or whole runs as JSON.

    --json has file and format. Without -o it is the JSON export, or has text and format.
    """
    form = _form(forms, output, "json" if as_json and not clips else "csv")
    opened = results.Store(store, create=False)
    text = opened.export(form, runs or (), task=task, metric=metric, clips=clips)
    if output:
        opened.write(output, text)
        return {"file": output, "format": form}, str(output)
    return ({"text": text, "format": form}, text) if as_json and form != "json" else text.encode()


@app.command()
def table(
    runs: SomeRuns = None,
    output: Annotated[Path | None, Output(help="A .tex, .md or .csv file. Default: stdout.")] = None,
    forms: Annotated[
        list[str] | None,
        Option("--format", metavar="NAME", help="latex, markdown or csv. Default: by suffix, or markdown."),
    ] = None,
    task: Task = None,
    metric: Metric = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="TRAIT", help="Break a metric down by action, speed, crowding, camera or question."),
    ] = None,
    store: StoreUrl = None,
    as_json: Json = False,
) -> Answer | bytes:
    """Write a paper's table: a row for each method, a column for each metric, and the best in bold.

    --json has file and format, or without -o text and format.
    """
    form, opened = _form(forms, output, "markdown"), results.Store(store, create=False)
    text = opened.table(form, runs or (), task=task, metric=metric, by=only("--by", by))
    if output:
        opened.write(output, text)
        return {"file": output, "format": form}, str(output)
    return ({"text": text, "format": form}, text) if as_json else text.encode()


app.command()(studies.study)
app.command()(studies.votes)


def _form(forms: list[str] | None, output: Path | None, printed: str) -> str:
    """The format that was asked for, or else that of the file, or else that which is `printed`."""
    from counterplay.results.exporting import FORMS

    if form := only("--format", forms) or (FORMS.get(output.suffix.lower()) if output else printed):
        return form
    raise OutputError(f"Cannot tell a format from {output}. Use {', '.join(FORMS)}, or give --format.")


def _describe(listing: "Listing", run: results.Run) -> str:
    from counterplay.results.catalogue import facts_of
    from counterplay.results.exporting import aligned
    from counterplay.results.figures import protocol_label
    from counterplay.results.shortfalls import losses, worst

    counts = (f"{count} {status}" for status, count in vars(listing.tally).items() if count is not None)
    facts = [("run", f"{listing.id} {run.name}"), ("kind", listing.mark), ("task", run.task)]
    facts += [("split", run.split), ("reference", run.reference or ""), ("protocol", protocol_label(run))]
    facts += [("generator", run.generator or ""), *run.instruments.items(), *run.settings.items()]
    facts += [(f"{part} digest", digest) for part, digest in run.fingerprints.items()]
    facts += [(nouns := facts_of(run.task).nouns, ", ".join(counts)), ("flagged", listing.flag or "")]
    facts += [("note", in_flags(note)) for note in run.notes]
    facts += [(loss.status, f"{', '.join(loss.clips)}: {loss.reason}") for loss in losses(run)]
    blocks = [aligned([(key, str(value)) for key, value in facts if value != ""], "ll")]
    if headline := listing.headline:
        blocks.append(aligned([(metric, str(figure)) for metric, figure in listing.figures.items()], "ll"))
        shown = list(dict.fromkeys([headline, "realism"] if listing.realism else [headline]))
        rows = [(f"Worst {nouns}", *shown, "")]
        for name, clip in worst(run, headline):
            values = (f"{clip.values[key]:.3f}" if key in clip.values else "not measured" for key in shown)
            rows.append((name, *values, clip.note or ""))
        if rows[1:]:
            blocks.append(aligned(rows, f"l{'r' * len(shown)}l"))
    return "\n\n".join(blocks)


def _contrast(comparison: "RunComparison") -> str:
    from counterplay.results.catalogue import facts_of
    from counterplay.results.escaping import printable
    from counterplay.results.exporting import aligned

    nouns = facts_of(comparison.task).nouns

    def verdict(one: "Difference") -> str:
        if one.mismatches:
            return "NOT COMPARABLE"
        if one.better:
            return f"{getattr(comparison, one.better)} is better"
        return f"too few {nouns} to tell" if one.too_few else "no clear difference"

    rows: list[tuple[str, ...]] = [
        ("Metric", "Difference", "95% interval", nouns.capitalize(), "By rule", "Left out", "")
    ]
    for one in comparison:
        counts = map(str, (one.estimate.count, one.by_rule, one.left_out))
        rows.append((one.metric, f"{one.estimate.mean:+.3f}", one.estimate.interval, *counts, verdict(one)))
    title = printable(f"{comparison.first} minus {comparison.second}")
    return "\n".join([title, aligned(rows, "lrlrrrl"), *map(printable, comparison.cautions)])
