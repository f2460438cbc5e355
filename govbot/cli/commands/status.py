"""`govbot status`."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, get_args

import typer

from govbot.bot.health import health
from govbot.cli import output
from govbot.cli.options import AsJson, AsOf
from govbot.cli.output import note, print_json, say, say_painted
from govbot.cli.statuses import pool_lines, status_lines
from govbot.dates import today
from govbot.instructions.lint import untracked_sentence
from govbot.lifecycle.fleet import all_as_json, all_statuses
from govbot.lifecycle.pools import pools
from govbot.lifecycle.status import Filter, Flag, Status
from govbot.lifecycle.tracking import cache_default_rules, track_work_tree
from govbot.lifecycle.wording import NO_RUNS
from govbot.rules.rule import SEVERITIES
from govbot.store.database import Store
from govbot.store.opening import open_store
from govbot.text import did_you_mean
from govbot.work_tree import WorkTree


def command(
    owner: Annotated[list[str] | None, typer.Option(help="Only this owner's rules.")] = None,
    flag: Annotated[list[str] | None, typer.Option(help="Only rules with this flag, such as silent.")] = None,
    severity: Annotated[list[str] | None, typer.Option(help="Only block, warn or info rules.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Only rules that are due.")] = False,
    everywhere: Annotated[bool, typer.Option("--all", help="Every repository in the store.")] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show every rule, with what needs attention first, and why.

    Example: `govbot status --owner @acme/platform --flag silent`
    """

    flags, severities = _among(flag, get_args(Flag), "--flag"), _among(severity, SEVERITIES, "--severity")
    wanted = Filter(owners=tuple(owner or ()), flags=flags, severities=severities, due=due)
    work_tree, day = WorkTree(), as_of or today()
    files = work_tree.files() if everywhere else work_tree.files_with_rules()
    with open_store(work_tree) as store:
        here = track_work_tree(store, work_tree, day, files) if work_tree.layout.rule_files(files) else None
        if here:
            cache_default_rules(store, work_tree, here.records)
        if everywhere:
            _print_all(store, day, wanted, as_json)
        elif here:
            untracked = here.records.statements.untracked
            _print(store, work_tree.name, day, wanted.apply(here.statuses), as_json, here.doubts, untracked)
    if here and not here.recorded.days and not as_json and not everywhere:
        say(NO_RUNS)
    for doubt in here.doubts if here else ():
        note(doubt)
    output.exit_if_faults(here.records.rules.faults if here else [])


def _print_all(store: Store, day: date, wanted: Filter, as_json: bool) -> None:

    if as_json and wanted == Filter():
        with output.progress_bar("Assessing") as progress:
            lists, shared = all_as_json(store, day, progress)
        about = {"as_of": day, "last_success": health(store).last_success, "shared": shared}
        output.print_json_with_lists(about, "rules", lists)
        return
    with output.progress_bar("Assessing") as progress:
        statuses = wanted.apply(all_statuses(store, day, progress))
    _print(store, None, day, statuses, as_json)


def _print(
    store: Store,
    repo: str | None,
    day: date,
    statuses: list[Status],
    as_json: bool,
    doubts: Sequence[str] = (),
    untracked: Mapping[str, int] | None = None,
) -> None:

    cycles, shared = health(store, repo), pools(statuses)
    if as_json:
        about: dict[str, object] = {"as_of": day, "rules": statuses, "last_success": cycles.last_success}
        own = {"doubts": doubts, "untracked": sum((untracked or {}).values())}
        print_json(about | (own if repo else {"shared": shared}))
        return
    say_painted(status_lines(repo or "All repositories", statuses, day, name_repos=not repo))
    say_painted(pool_lines(shared))
    if untracked:
        say(f"{untracked_sentence(untracked)}. Run `govbot adopt --write`.", "yellow")
    if cycles.last_success or cycles.last_failure:
        say(str(cycles), "red" if cycles.last_failure else None)


def _among(values: list[str] | None, known: tuple[str, ...], option: str) -> tuple[str, ...]:
    chosen = tuple(part.strip().lower() for value in values or () for part in value.split(","))
    for value in chosen:
        if value not in known:
            hint = did_you_mean(value, known) or f"Choose from {', '.join(known)}."
            raise typer.BadParameter(f"{value!r} is not known. {hint}", param_hint=option)
    return chosen
