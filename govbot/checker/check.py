"""One run of `govbot check`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from pathlib import Path

from govbot.builtin_checks.events import Command, Event, Judged, Occasion, Prepared, Rulebook
from govbot.builtin_checks.ran import steps_of
from govbot.checker.edits import Edit, changes_of
from govbot.checker.hooks.payloads import BadPayload, Payload, moment_of, tool_call
from govbot.checker.judging import changes_only_rules, judge, new_run_id, without_audit_log
from govbot.checker.machine import MAX_STATE_BYTES, LocalMachine
from govbot.checker.results import receipt
from govbot.checker.rulebook import rulebook
from govbot.checker.state import append_receipt
from govbot.dates import read_time
from govbot.errors import BadInput, Unreadable
from govbot.git.authors import agent_of
from govbot.git.changes import (
    committed_changes,
    messages_since,
    staged_changes,
    starting_point,
    work_tree_changes,
)
from govbot.git.command import Git
from govbot.git.diffs import Change, Message
from govbot.git.remote import known_default
from govbot.git.trees import CommitFiles
from govbot.rules.compile import compile_rules
from govbot.rules.findings import Stale
from govbot.rules.rule import RuleSet
from govbot.rules.support_history import with_supports
from govbot.settings.keys import Settings
from govbot.settings.layout import Layout
from govbot.text import decode, did_you_mean, slugify
from govbot.work_tree import WorkTree, settings_at
lazy from govbot.instructions.audit.removals import removed_names
lazy from govbot.instructions.files import find_files

_FIX = 'Write one object a line, such as {"command": "ls"}, or a hook\'s payload.'


def read_trace(name: str, data: bytes) -> list[Command | tuple[str, Edit]]:
    """The commands and edits in order, with each edit after the folder that it was made from."""
    acts: list[Command | tuple[str, Edit]] = []
    number = 0
    try:
        for number, line in enumerate(decode(data).split("\n"), 1):  # noqa: B007 (for the message)
            if line.strip() and (step := _step(line)):
                call = tool_call(step)
                if call.command is not None:
                    acts.append(Command(call.command, _time(step), call.is_powershell))
                acts += [(str(step.get("cwd") or ""), edit) for edit in call.edits]
    except Unreadable as fault:
        raise BadInput(str(fault.at(name, number))) from None
    except (ValueError, RecursionError, OverflowError, OSError) as error:
        raise BadInput(f"{name}:{number}: this is not a tool call: {error}. {_FIX}") from None
    if not acts:
        raise BadInput(f"{name} holds no command and no edit. {_FIX}")
    return acts


def _step(line: str) -> Payload | None:
    step = json.loads(line)
    if not isinstance(step, dict) or not step:
        raise BadPayload("it is not an object with a command or a tool_name")
    return step if "hook_event_name" not in step or moment_of(step) == "tool" else None


def _time(step: Payload) -> float | None:
    given = step.get("timestamp") or step.get("started_at")
    if isinstance(given, str):
        return read_time(given).timestamp()
    return datetime.fromtimestamp(given, UTC).timestamp() if isinstance(given, int | float) else None


@dataclass(frozen=True)
class CheckOptions:
    """What a run looks at, beyond the work tree against `HEAD`."""

    base: str | None = None
    staged: bool = False
    in_ci: bool = False
    traced: Sequence[Command | Change] | None = None
    until: str | None = None  # a commit to judge in place of the work tree


@dataclass
class PendingCheck:
    """An event, and the rules that are to judge it."""

    event: Event
    machine: LocalMachine
    rules: RuleSet
    settings: Settings
    notices: list[str] = field(default_factory=list)
    merge_base: str | None = None

    @property
    def faults(self) -> Sequence[str]:
        """Those of a base are no bar to the change that mends them."""
        book = self.machine.book
        return () if book.revision and changes_only_rules(self.event, book) else book.faults


def git_of(work_tree: WorkTree) -> Git:
    if not work_tree.git:
        raise BadInput(f"{work_tree.root} is not in a git repository, so it has no changes. Run `git init`.")
    return work_tree.git


def work_tree_rules(work_tree: WorkTree) -> tuple[RuleSet, Rulebook]:
    rules = compile_rules(work_tree.files_with_rules(), work_tree.settings)
    _refuse_if_empty(rules, work_tree.layout.rule_file)
    return rules, rulebook(with_supports(rules, work_tree.tree()), work_tree.settings)


def find_rule(book: Rulebook, name: str) -> Prepared:
    rules = {rule.slug: rule for rule in book.rules}
    if rule := rules.get(slugify(name)):
        return rule
    raise BadInput(f"There is no rule {name}. {did_you_mean(name, rules) or '`govbot status` lists them.'}")


def _refuse_if_empty(rules: RuleSet, name: str) -> None:
    if not rules.rules:
        empty = f"{name} holds no rules, so nothing can be checked. Add one with `govbot new`."
        raise BadInput("\n".join([*map(str, rules.faults), empty]))


def under_pre_commit(git: Git, scope: CheckOptions, environment: Mapping[str, str]) -> CheckOptions:
    """pre-commit may be asked for a range or for all files, and then nothing is staged."""
    if start := environment.get("PRE_COMMIT_FROM_REF"):
        return replace(
            scope,
            base=start,
            staged=False,
            until=_commit(git, environment.get("PRE_COMMIT_TO_REF") or "HEAD"),
        )
    head, is_commit = git.commit_of("HEAD"), "GIT_INDEX_FILE" in environment
    if is_commit or not head or staged_changes(git, head):
        return scope
    default = known_default(git)
    base = default if default and not git.is_ancestor(head, default) else git.commit_of("HEAD^")
    return replace(scope, base=base, staged=False)


def prepare_check(work_tree: WorkTree, scope: CheckOptions, as_of: date | None = None) -> PendingCheck:
    git, settings, notices, merge_base = git_of(work_tree), work_tree.settings, [], None
    if scope.base is None:
        rules, book = work_tree_rules(work_tree)
        event = _event(git, scope, starting_point(git))
    else:
        base = _commit(git, scope.base)
        event = _event(git, scope, merge_base := _merge_base(git, base, scope.base, scope.until))
        try:
            rules, settings = _rules_at(git, base, scope.base)
            if not rules.rules:
                notices.append(
                    f"{scope.base} has no {settings.rule_file}, so there is no rule to judge by yet."
                )
        except BadInput as fault:
            rules = RuleSet()
            if not changes_only_rules(event, rulebook(rules, settings)):
                raise BadInput(f"In {scope.base}: {fault}") from None
            notices.append(f"In {scope.base}: {fault} Only rules changed, so this is not refused.")
        book = rulebook(with_supports(rules, work_tree.tree(), CommitFiles(git, base)), settings, base)
    if scope.traced is not None:  # a change that the trace does not show may have come first
        event = event._replace(steps=steps_of(book.rules, (*event.changes, *scope.traced)))
    machine = LocalMachine(work_tree.root, book, judged_at="" if scope.staged else scope.until, as_of=as_of)
    return PendingCheck(without_audit_log(event, book), machine, rules, settings, notices, merge_base)


def made_stale(work_tree: WorkTree, pending: PendingCheck) -> list[Stale]:
    """What a branch removes or renames that an instruction still names."""
    changes = pending.event.changes
    if not pending.merge_base or not any(one.removed or one.moved_from or one.dropped for one in changes):
        return []
    git, until = git_of(work_tree), pending.machine.judged_at
    tree = CommitFiles(git, until) if until else work_tree.tree()
    found = removed_names(git, pending.merge_base, changes, tree, find_files(tree, pending.settings))
    dismissed = {one.id for one in work_tree.settings.audit.dismissed}
    return [one for one in found if one.id not in dismissed]


def _commit(git: Git, name: str) -> str:
    if commit := git.commit_of(name):
        return commit
    raise BadInput(f"git does not know {name!r}. Check its spelling, or fetch it; in CI, set fetch-depth: 0.")


def _merge_base(git: Git, base: str, name: str, until: str | None) -> str:
    tips = [until] if until else ["HEAD", *filter(None, [git.commit_of("MERGE_HEAD")])]
    if commit := git.answer("merge-base", base, *tips):
        return commit
    raise BadInput(f"HEAD and {name} share no commit here. In a shallow clone, run `git fetch --unshallow`.")


def _rules_at(git: Git, commit: str, name: str) -> tuple[RuleSet, Settings]:
    settings = settings_at(git, commit) or Settings()
    layout = Layout(settings)
    files = git.files(commit, layout.folders, layout.is_source)
    if not layout.rule_files(files):
        return RuleSet(), settings
    rules = compile_rules(files, settings)
    _refuse_if_empty(rules, layout.rule_file)
    return rules, settings


def _event(git: Git, scope: CheckOptions, since: str | None) -> Event:
    if scope.until and since:
        changes = committed_changes(git, since, scope.until)
    else:
        changes = (staged_changes if scope.staged else work_tree_changes)(git, since)
    occasions: set[Occasion] = {"check", "diff"}
    messages: tuple[Message, ...] = ()
    commands = [act for act in scope.traced or () if isinstance(act, Command)]
    if scope.base and since:
        occasions.add("commits")
        messages = messages_since(git, since, scope.until or "HEAD")
    if scope.traced is not None or not (scope.in_ci or scope.base or scope.staged):
        occasions |= {"start", "stop"}
    if scope.traced is not None:
        occasions |= {"command", "turn"}
        seen = {path for change in changes for path in change.paths}
        changes += tuple(act for act in scope.traced if isinstance(act, Change) and act.path not in seen)
    return Event(frozenset(occasions), changes, tuple(commands), messages)


def replay_trace(work_tree: WorkTree, path: Path) -> list[Command | Change]:
    with path.open("rb") as file:
        data = file.read(MAX_STATE_BYTES + 1)
    if len(data) > MAX_STATE_BYTES:
        raise BadInput(f"{path} is larger than {MAX_STATE_BYTES >> 20} MB. Check one turn at a time.")
    acts: list[Command | Change] = []
    for act in read_trace(str(path), data):
        acts += [act] if isinstance(act, Command) else changes_of(work_tree.root, [act], already_made=True)[0]
    return acts


def check(work_tree: WorkTree, pending: PendingCheck) -> tuple[list[Judged], dict[str, object]]:
    """The results and their receipt, which is also appended to the day's file."""
    results, machine = judge(pending.event, pending.machine), pending.machine
    made = receipt(
        results,
        machine.book.version,
        new_run_id(),
        machine.now,
        contract_id=work_tree.name,
        input_identity=f"git:{machine.judged_at or git_of(work_tree).commit_of('HEAD') or 'unborn'}",
        side_effects_before_result=bool(pending.event.commands),
        agent=agent_of(pending.event.messages),
    )
    append_receipt(work_tree.root, made)
    return results, made
