"""`govbot run`."""

from pathlib import Path
from typing import Annotated

import typer

from govbot.bot.operation import Operation
from govbot.cli.options import AsJson, FleetFile, Reports
from govbot.cli.output import complain, note, print_json, say
from govbot.cli.reviews import print_outcome
from govbot.errors import describe
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree


def command(
    fleet: FleetFile = None,
    reports: Reports = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Also open the prune, once a quarter has begun.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run one cycle: fetch, ingest, review. It is safe to stop at any point and run again.

    Example: `govbot run --reports reports/`
    """

    operation, results, status = Operation(Path.cwd(), fleet, reports or (), prunes=prune), [], 0
    operation.check()
    with open_store(WorkTree()) as store:
        cycles = 0
        for result in operation.cycle(store):
            cycles += 1
            status = max(status, result.exit_status)
            for problem in result.problems:
                complain(f"{result.repo}: {problem}" if fleet else problem)
            if result.error:
                complain(f"{result.repo}: {describe(result.error)}")
            if as_json:
                results.append(result.as_data() | {"outcome": result.outcome})
            elif not result.error:
                say(f"{result.repo}: {result.summary}")
            if result.outcome and not as_json:
                print_outcome(result.outcome, in_full=not fleet)
    if not cycles:
        note("No repository had a turn. Check the fleet's `include` and `exclude`.")
    if as_json:
        print_json({"cycles": results})
    raise typer.Exit(status)
