"""`govbot check`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from govbot.checker.check import (
    CheckOptions,
    check,
    git_of,
    made_stale,
    prepare_check,
    replay_trace,
    under_pre_commit,
)
from govbot.cli.checking import annotations, as_sarif, print_results, stale_warning
from govbot.cli.options import AsJson, AsOf
from govbot.cli.output import complain, note, print_json, say
from govbot.dates import today
from govbot.forge.access import in_ci
from govbot.lifecycle.warnings import lifecycle_warnings
from govbot.work_tree import WorkTree


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def command(
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Judge the changes since REF, by the rules of REF.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Judge only what is staged.")] = False,
    trace: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Also judge an agent's recorded turn.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Refuse for warn rules too.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show the rules that hold, too.")] = False,
    shape: Annotated[Format, typer.Option("--format", help="github adds annotations to text.")] = Format.TEXT,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Judge a change by the rules, and leave a receipt.

    Exits 1 if a block rule fails, errors or abstains. Example: `govbot check --base main`
    """

    work_tree, day = WorkTree(), as_of or today()
    traced = replay_trace(work_tree, trace) if trace else None
    scope = CheckOptions(base, staged, in_ci(), traced)
    if staged and not base and os.environ.get("PRE_COMMIT"):
        scope = under_pre_commit(git_of(work_tree), scope, os.environ)
    pending, base = prepare_check(work_tree, scope, as_of), scope.base
    results, receipt = check(work_tree, pending)
    advice = lifecycle_warnings(work_tree, pending.rules.rules, pending.settings.lifecycle, day)
    stale = made_stale(work_tree, pending)
    for warning in (*pending.notices, *advice, *map(stale_warning, stale)):
        note(warning)
    if as_json or shape == Format.JSON:
        print_json(receipt)
    elif shape == Format.SARIF:
        print_json(as_sarif(results, pending.rules))
    else:
        for line in annotations(results, pending.rules, stale) if shape == Format.GITHUB else ():
            say(line)
        print_results(results, len(pending.rules.rules), strict, verbose, base)
    for fault in pending.machine.book.faults:
        complain(f"In {base}: {fault}" if base else fault)
    raise typer.Exit(2 if pending.faults else 1 if any(one.refuses(strict) for one in results) else 0)
