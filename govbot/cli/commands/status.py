"""`govbot status`."""

from typing import Annotated, get_args

import typer

from govbot.cli.options import AsJson, AsOf
from govbot.cli.output import exit_if_faults, note, print_json, say, say_painted
from govbot.cli.statuses import pool_lines, status_lines
from govbot.core.lifecycle.filters import Filter
from govbot.core.lifecycle.pools import pools
from govbot.core.text import did_you_mean
from govbot.model.rule import SEVERITIES
from govbot.model.status import Flag
from govbot.service.project import Project, today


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
    from govbot.service.health import health
    from govbot.service.overviews import all_statuses
    from govbot.service.standings import assess_work_tree
    from govbot.service.stores import open_store

    wanted = Filter(
        owners=tuple(owner or ()),
        flags=_among(flag, get_args(Flag), "--flag"),
        severities=_among(severity, SEVERITIES, "--severity"),
        due=due,
    )
    project, day = Project(), as_of or today()
    files = project.files() if everywhere else project.files_with_rules()
    with open_store(project) as store:
        here = assess_work_tree(store, project, day, files) if project.layout.rule_files(files) else None
        statuses = wanted.apply(here.statuses if here and not everywhere else all_statuses(store, day))
        cycles = health(store, None if everywhere else project.name)
    shared = pools(statuses) if everywhere else {}
    if as_json:
        more = {"last_success": cycles.last_success} | ({"shared": shared} if everywhere else {})
        print_json({"as_of": day, "rules": statuses, **more}, indent=0 if everywhere else 2)
    else:
        say_painted(
            status_lines("All repositories" if everywhere else project.name, statuses, day, everywhere)
        )
        say_painted(pool_lines(shared))
        if cycles.last_success or cycles.last_failure:
            say(str(cycles), "red" if cycles.last_failure else None)
        if here and not here.groups:
            say(
                "No runs are stored yet. Make one with `govbot check`, or bring some in with `govbot ingest`."
            )
    for problem in here.unread if here else ():
        note(f"The evidence may be incomplete. {problem}")
    if here and here.ledger.history.cut_off:
        note(
            "This clone is shallow and could not be deepened, so rules may be older than shown, and none "
            "is proposed for lowering or deletion. Run `git fetch --unshallow`."
        )
    exit_if_faults(here.ledger.rules.faults if here else [])


def _among(values: list[str] | None, known: tuple[str, ...], option: str) -> tuple[str, ...]:
    chosen = tuple(part.strip().lower() for value in values or () for part in value.split(","))
    for value in chosen:
        if value not in known:
            hint = did_you_mean(value, known) or f"Choose from {', '.join(known)}."
            raise typer.BadParameter(f"{value!r} is not known. {hint}", param_hint=option)
    return chosen
