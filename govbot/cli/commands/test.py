"""`govbot test`."""

from collections import Counter
from typing import Annotated

import typer

from govbot.checker.own_evidence import store_selftests
from govbot.checker.selftests import SelfTests, run_selftests
from govbot.cli.options import AsJson
from govbot.cli.output import complain, print_json, say
from govbot.text import one_line, plural
from govbot.work_tree import WorkTree

_MISTAKES = ("false_acceptance", "false_rejection", "error", "abstention")


def command(
    slugs: Annotated[list[str] | None, typer.Argument(help="The rules; all of them if absent.")] = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also change each argument, and expect a case to notice.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show that each rule can still fire, by running its cases.

    Exits 1 if a case gives another result, or none ran. Example: `govbot test --mutate`
    """

    work_tree = WorkTree()
    done = run_selftests(work_tree, slugs or [], mutate)
    if done.receipt:
        store_selftests(work_tree, done.receipt)
    marks: Counter[str] = Counter(one.mark for one in done.cases)
    if as_json:
        survivors = [{"rule": slug, "change": change} for slug, change in done.survivors]
        print_json(
            {f"{name}s": marks[name] for name in _MISTAKES}
            | {"cases": done.cases, "proven": done.proven, "unproven": done.unproven}
            | {"mutants": done.mutants, "survivors": survivors}
        )
    else:
        _print(done, marks, work_tree)
    if done.faults:
        complain("\n".join(done.faults))
        raise typer.Exit(2)
    raise typer.Exit(0 if 0 < len(done.cases) == marks["ok"] and not done.survivors else 1)


def _print(done: "SelfTests", marks: Counter[str], work_tree: WorkTree) -> None:
    for one in done.cases:
        if one.mark != "ok":
            say(f"{one.mark.replace('_', ' ')} {one.rule}: {one_line(one.case)} ({one.kind})", "red")
            say(f"  {one_line(one.says)}")
    for slug, change in done.survivors:
        say(f"unnoticed {slug}: every case still holds when {change}. Add one that does not.", "red")
    for slug in done.unproven:
        say(f"unproven {slug}: add a must_fail case to {work_tree.layout.cases_file(slug)}.", "yellow")
    if not done.cases:
        say("No case ran, so nothing is proven.", "red")
        return
    mistakes = ", ".join(plural(marks[name], name.replace("_", " ")) for name in _MISTAKES)
    proven = plural(len(done.proven), "rule")
    say(f"{plural(len(done.cases), 'case')}: {mistakes}. {proven} proven able to fire.")
    if done.mutants:
        say(f"The cases noticed {done.mutants - len(done.survivors)} of {plural(done.mutants, 'mutation')}.")
