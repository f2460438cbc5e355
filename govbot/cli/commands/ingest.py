"""`govbot ingest`."""

from typing import Annotated

import typer

from govbot.cli.options import AsJson, At
from govbot.cli.output import exit_if_faults, note, print_json, progress_bar, say
from govbot.errors import BadInput
from govbot.evidence.ingest import ingest, unclaimed
from govbot.evidence.sources import file_reports, identities, standard_input
from govbot.settings.layout import REPORT_ENDINGS
from govbot.store.opening import open_store
from govbot.store.repositories import names_of
from govbot.text import plural, shorten
from govbot.work_tree import WorkTree


def command(
    paths: Annotated[list[str], typer.Argument(help="Files, folders or globs; - is standard input.")],
    at: At = None,
    repo: Annotated[str | None, typer.Option(metavar="NAME", help="The repository they count for.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read checkers' reports into the store. Reading one again changes nothing.

    Example: `govbot ingest reports/`
    """

    work_tree = WorkTree()
    files = [path for path in paths if path != "-"]
    reports = file_reports(files)
    reports += [standard_input()] if "-" in paths else []
    if not reports:
        raise BadInput(f"No reports are there. In a folder, govbot reads {', '.join(REPORT_ENDINGS)}.")
    with open_store(work_tree) as store, progress_bar("Ingesting") as progress:
        current = repo or (work_tree.name if work_tree.is_repository else None)
        done = ingest(store, reports, current, bool(repo), at, progress, sought=identities(files))
        names = names_of(store, work_tree.name)
    strays = unclaimed(work_tree, done)
    if as_json:
        counts = ("reports", "unchanged", "runs", "new", "without_passes", "violations", "problems")
        print_json(
            {name: getattr(done, name) for name in counts}
            | {"repos": sorted(done.repos), "unclaimed": strays}
        )
    else:
        where = next(iter(done.repos)) if len(done.repos) == 1 else f"{len(done.repos):,} repositories"
        if done.reports:
            found = f"{plural(done.runs, 'run')} with {plural(done.violations, 'violation')}"
            say(f"Read {plural(done.reports, 'report')} for {where}: {found}; {done.new:,} new.")
        if done.without_passes:
            runs = plural(done.without_passes, "run")
            say(
                f"No pass is inferred from {runs} that looked broken or partial, or named no file or tool.",
                "yellow",
            )
        if done.unchanged:
            say(f"Skipped {plural(done.unchanged, 'report')} already ingested and unchanged.")
        others = sorted(name for name in done.repos if name.lower() not in names)
        if work_tree.is_repository and others:
            named = shorten(", ".join(others), 100)
            say(
                f"The runs of {named} do not count for this repository, {work_tree.name}. See --repo.",
                "yellow",
            )
        if strays:
            busiest = ", ".join(f"{name} ({count:,})" for name, count in list(strays.items())[:5])
            say(f"No rule claims {plural(sum(strays.values()), 'violation')}, kept all the same: {busiest}.")
    # The causes come last, where a failed job's log ends.
    told = {(problem.path, problem.line) for problem in done.problems}
    for doubt in done.doubts:
        note(doubt.summary if (doubt.source, doubt.line) in told else str(doubt))
    exit_if_faults(done.problems)
