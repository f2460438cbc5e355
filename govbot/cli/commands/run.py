"""`govbot run`."""

from pathlib import Path

import typer

from govbot.cli.options import AsJson, FleetFile, Reports
from govbot.cli.output import complain, note, print_json, say
from govbot.cli.reviews import print_outcome
from govbot.errors import describe


def command(fleet: FleetFile = None, reports: Reports = None, as_json: AsJson = False) -> None:
    """Run one cycle: fetch, ingest, review. It is safe to stop at any point and run again.

    Example: `govbot run --reports /var/reports`
    """
    from govbot.bot.operation import Operation
    from govbot.store.opening import open_store
    from govbot.work_tree import Project

    operation, results, status = Operation(Path.cwd(), fleet, reports or ()), [], 0
    operation.check()
    with open_store(Project()) as store:
        cycles = 0
        for cycled in operation.cycle(store):
            cycles += 1
            status = max(status, cycled.exit_status)
            for problem in cycled.gathered.problems:
                complain(f"{cycled.repo}: {problem}" if fleet else str(problem))
            if cycled.error:
                complain(f"{cycled.repo}: {describe(cycled.error)}")
            if as_json:
                results.append(cycled.as_data() | {"outcome": cycled.outcome})
            elif not cycled.error:
                say(f"{cycled.repo}: {cycled.summary}")
            if cycled.outcome and not as_json:
                print_outcome(cycled.outcome, in_full=not fleet)
    if not cycles:
        note("No repository had a turn. Check the fleet's `include` and `exclude`.")
    if as_json:
        print_json({"cycles": results})
    raise typer.Exit(status)
