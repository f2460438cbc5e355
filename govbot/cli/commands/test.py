"""`govbot test`."""

from collections import Counter
from itertools import groupby
from operator import itemgetter
from typing import Annotated

import typer

from govbot.checker.own_evidence import store_selftests
from govbot.checker.selftests import SelfTests, run_selftests
from govbot.cli.options import AsJson
from govbot.cli.output import complain, print_json, progress_bar, say
from govbot.cli.replays import print_summary
from govbot.dates import today
from govbot.lifecycle.gate import Gate, run_gate
from govbot.text import one_line, plural
from govbot.work_tree import WorkTree

_MISTAKES = ("false_acceptance", "false_rejection", "error", "abstention")


def command(
    slugs: Annotated[list[str] | None, typer.Argument(help="The rules. By default, all of them.")] = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also change each argument, and expect a case to notice.")
    ] = False,
    replay: Annotated[
        bool,
        typer.Option("--replay", help="Also replay history, and require enough cases to prove each check."),
    ] = False,
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many commits to replay.")] = 1_000,
    as_json: AsJson = False,
) -> None:
    """Show that each rule can still fire, by running its cases.

    Exits 1 if a case gives another result, if none ran, or with --replay if a check is not proven.
    Example: `govbot test --mutate`
    """

    work_tree = WorkTree()
    done = run_selftests(work_tree, slugs or [], mutate or replay)
    if done.receipt:
        store_selftests(work_tree, done.receipt)
    gate = None
    if replay and not done.faults:
        with progress_bar("Replaying") as progress:
            gate = run_gate(work_tree, slugs or [], done, last, today(), progress)
    marks: Counter[str] = Counter(one.mark for one in done.cases)
    if as_json:
        survivors = [{"rule": slug, "change": change} for slug, change in done.survivors]
        print_json(
            {f"{name}s": marks[name] for name in _MISTAKES}
            | {"cases": done.cases, "proven": done.proven, "unproven": done.unproven}
            | {"mutants": done.mutants, "survivors": survivors}
            | ({"replay": gate} if gate else {})
        )
    else:
        _print(done, marks, work_tree)
        if gate:
            _print_gate(gate)
    if done.faults:
        complain("\n".join(done.faults))
        raise typer.Exit(2)
    holds = not any(one.lacks for one in gate.verdicts) if gate else 0 < len(done.cases) == marks["ok"]
    raise typer.Exit(0 if holds and not (mutate and done.survivors) else 1)


def _print_gate(gate: Gate) -> None:
    for verdict in gate.verdicts:
        say()
        say(f"{verdict.slug}: {'not proven' if verdict.lacks else 'proven'}", bold=True)
        for lack in verdict.lacks:
            say(f"  {lack}", "red")
        if not verdict.replay:
            say("  commits cannot be replayed by this check", dim=True)
            continue
        print_summary(verdict.replay, gate.commits, "commit", verdict.sample)
        if not verdict.replay.in_scope:
            say("  No commit was in its scope. See whether its globs and `trigger` are right.", "yellow")
    say()
    if gate.passed_over:
        say(
            f"Passed over, since a person or another tool judges them: {', '.join(gate.passed_over)}",
            dim=True,
        )
    proven = sum(not verdict.lacks for verdict in gate.verdicts)
    say(f"{proven:,} of {plural(len(gate.verdicts), 'check')} proven, on {plural(gate.commits, 'commit')}.")
    if any(verdict.sample for verdict in gate.verdicts):
        say(
            "Read the lines above: each should break its rule. `govbot backtest SLUG --hits` prints them all."
        )


def _print(done: SelfTests, marks: Counter[str], work_tree: WorkTree) -> None:
    for one in done.cases:
        if one.mark != "ok":
            say(f"{one.mark.replace('_', ' ')} {one.rule}: {one_line(one.case)} ({one.kind})", "red")
            say(f"  {one_line(one.says)}")
    for slug, survivors in groupby(done.survivors, itemgetter(0)):
        (_, change), *others = survivors
        more = f" `--json` lists {len(others):,} more." * bool(others)
        say(f"unnoticed {slug}: every case still holds when {change}. Add one that does not.{more}", "red")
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
