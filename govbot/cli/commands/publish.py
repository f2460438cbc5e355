"""`govbot publish`."""

from typing import Annotated

import typer

from govbot.cli.options import AsJson, At
from govbot.cli.output import exit_if_faults, print_json, say
from govbot.evidence.publishing import publish
from govbot.git.remote import RECEIPTS_REF
from govbot.text import plural
from govbot.work_tree import WorkTree


def command(
    paths: Annotated[
        list[str] | None, typer.Argument(help="Reports to publish too, such as a linter's.")
    ] = None,
    at: At = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only problems.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send this machine's receipts to a ref on `origin`, where `run` and the dashboard find them.

    Reports are first reduced to rule, count, path and line. Example: `govbot publish ruff.sarif`
    """

    done = publish(WorkTree(), paths or (), at)
    if as_json:
        print_json(done)
    elif not quiet:
        published = f"Published {plural(done.records, 'record')} to {RECEIPTS_REF}."
        say(published if done.commit else "Nothing new to publish.")
    exit_if_faults(done.problems)
