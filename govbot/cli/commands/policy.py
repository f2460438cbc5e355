"""Show the pinned policies, check decisions against them, and fill their values into prompts.

Example: `govbot policy show refunds`
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import asdict

from govbot.cli.options import AsJson
from govbot.cli.output import exit_if_faults, note, paint, print_json, say, say_painted
from govbot.errors import Problem
from govbot.policies.files import find_policy, judge_file, render_file
from govbot.policies.load import PolicyFile
from govbot.policies.values import spell
from govbot.policies.verify import Verification, verify
from govbot.policies.what_if import DecisionChanges, NewValue, changed_decisions, read_new_values
from govbot.rules.history import ValueChange
from govbot.rules.pinned import PolicyView, policy_views
from govbot.text import one_line, plural, shorten
from govbot.work_tree import WorkTree
lazy from govbot.lifecycle.tracking import work_tree_records
lazy from govbot.store.opening import open_store

command = typer.Typer(
    no_args_is_help=True,
    help=__doc__,
)

_NO_DECISIONS = "The file holds no decisions, so nothing was verified."

Name = Annotated[str, typer.Argument(help="The policy's name, such as refunds for policy/refunds.toml.")]


@command.command("list")
def list_policies(as_json: AsJson = False) -> None:
    """List each policy with its owner, its values and the rules that read them.

    Example: `govbot policy list`
    """
    work_tree = WorkTree()
    views, faults = _views(work_tree)
    if as_json:
        print_json({"policies": views})
    elif views:
        say_painted(["\n\n".join("\n".join(_summary(view, 60)) for view in views)])
    elif not faults:
        say(f"There are no policies. Add a JSON, TOML or YAML file to {work_tree.layout.policy_folder}/.")
    exit_if_faults(faults)


@command.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Show one policy: its values, its decision, its history and the rules that read it.

    Example: `govbot policy show refunds`
    """

    work_tree = WorkTree()
    policy = find_policy(work_tree, name)
    views, faults = _views(work_tree)
    for view in (view for view in views if view.name == policy.name):
        if as_json:
            print_json(view)
        else:
            say_painted([*_summary(view, 2_000), *_details(view)])
    exit_if_faults(faults)


@command.command("verify")
def verify_decisions(
    name: Name,
    file: Annotated[
        Path, typer.Argument(help="Decisions, one JSON object on each line; `-` for standard input.")
    ],
    asked: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="VALUE=NEW", help="List the decisions that a new value would change."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that the decisions which a model declared are the ones that the policy gives.

    Exits 0 only if there is at least one and all match.
    Example: `govbot policy verify refunds decisions.jsonl`

    `--set` tries a new value, and changes nothing.
    Example: `govbot policy verify refunds decisions.jsonl --set low_max_usd=150`
    """

    policy = find_policy(WorkTree(), name)
    is_ok = _what_if(policy, file, asked, as_json) if asked else _verify(policy, file, as_json)
    raise typer.Exit(0 if is_ok else 1)


@command.command()
def render(
    file: Annotated[Path, typer.Argument(help="The prompt; `-` for standard input.")],
    as_json: AsJson = False,
) -> None:
    """Print a prompt with each `${policy.value}` filled in.

    Exits 2, and prints none of it, if no policy holds one of the names.
    Example: `govbot policy render prompts/support.md`
    """

    text = render_file(WorkTree(), file)
    if as_json:
        print_json({"text": text})
    elif sys.stdout.isatty():
        say("\n".join(text.splitlines()))
    else:  # a program reads it, so every other character stays as it was
        sys.stdout.buffer.write(text.encode())


def _verify(policy: PolicyFile, file: Path, as_json: bool) -> bool:
    result = judge_file(policy, file, partial(verify, policy))
    if as_json:
        print_json({"policy": policy.name, "version": policy.version, "ok": result.ok, **asdict(result)})
    else:
        say_painted(paint(line) for line in _outcomes(result, f"{policy.name} {policy.version}"))
    exit_if_faults(problem for problem in result.problems if problem.level == "fault")
    return result.ok


def _what_if(policy: PolicyFile, file: Path, asked: Sequence[str], as_json: bool) -> bool:
    values = read_new_values(asked, [policy], f"{policy.name}.")
    result = judge_file(policy, file, partial(changed_decisions, policy, values))
    for name in result.not_read:
        note(f"The decision does not read {name}. For rules that read it, use `govbot backtest --set`.")
    if as_json:
        about = {"policy": policy.name, "version": policy.version, "set": values}
        print_json({**about, "changed": len(result.changes), **asdict(result)})
    else:
        say_painted(paint(line) for line in _changed(result, values, file))
    exit_if_faults(result.problems)
    return result.checked > 0


def _views(work_tree: WorkTree) -> tuple[list[PolicyView], list[Problem]]:
    files = work_tree.files()
    if not any(map(work_tree.layout.is_policy, files)):
        return [], []
    with open_store(work_tree) as store:
        records = work_tree_records(store, work_tree, files)
    return policy_views(records), records.rules.faults


def _summary(view: PolicyView, width: int) -> Iterator[str]:
    about = one_line(f"version {view.version or 'missing'}, owned by {view.owner or 'nobody'}")
    yield paint(view.name, bold=True) + paint(f"  {about}  ") + paint(view.path, dim=True)
    for value in view.values:
        readers = [*value.rules, *["its decision"] * value.read_by_decision]
        changed = f"; last changed {value.changes[-1].day}" if len(value.changes) > 1 else ""
        yield paint(f"  {value.name}", "cyan") + paint(f" = {shorten(one_line(spell(value.value)), width)}")
        yield paint(f"    read by {', '.join(readers) or 'nothing'}{changed}", dim=True)


def _details(view: PolicyView) -> Iterator[str]:
    if isinstance(view.decision, dict):
        yield paint("\nDecision", bold=True)
        for key, value in view.decision.items():
            yield paint(f"  {key:<9}", "cyan") + paint(one_line(spell(value)))
    yield paint("\nHistory", bold=True)
    for change in reversed(view.changes):
        what = f"{change.name.removeprefix(f'{view.name}.')} {_change(change)}"
        by = f"{change.author} {change.commit[:10]}" if change.commit else "not committed"
        yield paint(f"  {change.day}  {one_line(what)}  ") + paint(by, dim=True)
        if change.commit:
            yield paint(f"              {one_line(change.subject)}", dim=True)


def _change(change: ValueChange) -> str:
    if change.new is None:
        return f"removed; it was {spell(change.old)}"
    how = "set" if change.old is None else f"changed from {spell(change.old)}"
    return f"{how} to {spell(change.new)} in version {change.version or 'missing'}"


def _outcomes(result: Verification, policy: str) -> Iterator[str]:
    if not result.checked and not result.unreadable:
        yield _NO_DECISIONS
        return
    listed = [str(problem) for problem in result.problems if problem.level == "error"]
    yield from listed
    if more := result.checked - result.matched - len(listed):
        yield f"… and {more:,} more."
    names = ("matched", "mismatched", "stale", "wrong_record", "abstained", "unreadable")
    counts = ", ".join(f"{getattr(result, name):,} {name}" for name in names if getattr(result, name))
    yield f"{plural(result.checked, 'decision')} checked against {policy}: {counts}."


def _changed(result: DecisionChanges, values: Sequence[NewValue], file: Path) -> Iterator[str]:
    if not result.checked and not result.unreadable:
        yield _NO_DECISIONS
        return
    moves: Counter[str] = Counter()
    for change in result.changes:
        move = f"from {_decided(change.old)} to {_decided(change.new)}"
        moves[move] += 1
        record = "" if change.record_id is None else f"{shorten(one_line(spell(change.record_id)), 60)} "
        yield f"{file}:{change.line}: {record}would change {move}"
    share = f"{len(result.changes):,} of {plural(result.checked, 'decision')}"
    counts = ", ".join(f"{count:,} {move}" for move, count in moves.most_common())
    yield f"With {' and '.join(map(str, values))}:"
    yield f"{share} would change: {counts}." if counts else f"{share} would change."
    if result.unreadable:
        yield f"{plural(result.unreadable, 'line')} could not be read."


def _decided(result: Any) -> str:
    return "no result" if result is None else one_line(spell(result))
