"""Judging an agent at each step of a turn. Hooks and the Python API both come here."""

import os
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import filterfalse
from pathlib import Path
lazy from shlex import join

from govbot.builtin_checks.events import Command, Event, Judged, Prepared, Rulebook
from govbot.checker.edits import Edit, changes_of
from govbot.checker.hooks.compiled import find_rulebook
from govbot.checker.hooks.replies import Ruling
from govbot.checker.judging import judge, new_run_id, subjects_of
from govbot.checker.machine import LocalMachine
from govbot.checker.results import explain, label, opaque_id, receipt
from govbot.checker.state import append_receipt
from govbot.git.discovery import find_root, home_of
lazy from govbot.checker.hooks.steps import note_call
lazy from govbot.checker.hooks.turns import begin, is_new, work_so_far

_SUBJECTS_SHOWN = 20


class Guardrails:
    """The rules of the repository that holds `folder`. Each call reads them afresh, and leaves a receipt.

    One day's calls with the same `session` count as one run.
    """

    def __init__(
        self, folder: str | os.PathLike[str] = ".", session: str = "", agent: str = "", model: str = ""
    ) -> None:
        self.folder = Path(folder).absolute()
        self.session = session
        self.agent = agent
        self.model = model
        self.warned_of: Container[str] = ()  # the rules whose warnings are left out of `reason`

    def at_start(self) -> Ruling:
        """Run the startup rules. `reason` is for the agent's context."""

        def started(machine: LocalMachine) -> Event:
            if is_new(machine.root, self.session):  # and not resumed, or cut down to fit
                begin(machine, self.session)
            return Event(frozenset({"start"}))

        return self._rule_on(self.folder, started)

    def before_command(self, line: str, call_id: str | None = None, is_powershell: bool = False) -> Ruling:
        """Judge a shell line that has not run yet. Calls with one `call_id` count as one run."""

        def pending(machine: LocalMachine) -> Event:
            return Event(frozenset({"command"}), (), (Command(line, machine.now, is_powershell),))

        return self._rule_on(self.folder, pending, call_id)

    def before_edits(self, edits: Iterable[Edit], call_id: str | None = None, cwd: str = "") -> Ruling:
        """Judge edits that have not been made yet. Relative paths start at `cwd`, or else `folder`."""
        start, edits = cwd or str(self.folder), list(edits)

        def pending(machine: LocalMachine) -> Event:
            ours = (edit for edit in edits if len(roots) == 1 or machine.root in _holders(root, start, edit))
            changes, machine.pending = changes_of(machine.root, ((start, edit) for edit in ours))
            return Event(frozenset({"edit"}), changes)

        root = find_root(self.folder.resolve()) or self.folder.resolve()
        roots = dict.fromkeys(holder for edit in edits for holder in _holders(root, start, edit)) or [root]
        rulings = [self._rule_on(holder, pending, call_id) for holder in roots]
        return min(rulings, key=lambda ruling: (ruling.allowed, not ruling.reason))

    def at_stop(self, call_id: str | None = None) -> Ruling:
        """Judge the turn's work, which a shell may have done, and the done and uncertainty rules."""

        def done(machine: LocalMachine) -> Event:
            event, changed_nothing = work_so_far(machine, self.session)
            if changed_nothing:  # so whatever is red was red before
                machine.book = machine.book._replace(
                    rules=tuple(filterfalse(_asks_for_work, machine.book.rules))
                )
            return event

        return self._rule_on(self.folder, done, call_id)

    def _rule_on(
        self, folder: Path, find_event: Callable[[LocalMachine], Event], call_id: str | None = None
    ) -> Ruling:
        root, book = find_rulebook(folder)
        if not book or not book.rules:
            lack = f"{book.rule_file} holds no rules" if book else f"{root} has no rule file"
            return Ruling(
                notice=" ".join([f"govbot checked nothing: {lack}.", *(book.faults if book else ())])
            )
        machine = LocalMachine(root, book)
        event = find_event(machine)
        results = judge(event, machine)
        trouble = self._record(results, event, machine, call_id)
        # A rule that cannot run was named at the start. Refusing would keep the agent from correcting it.
        objections = sorted(
            (one for one in results if one.objects and not one.rule.fault), key=lambda one: not one.refuses()
        )
        is_allowed = not any(one.refuses() for one in objections)
        if is_allowed and event.occasions & {"command", "edit"} and any(r.check == "ran" for r in book.rules):
            note_call(machine, self.session, event)
        told = (one for one in objections if one.refuses() or one.rule.slug not in self.warned_of)
        reasons = [_objection(one, event, machine) for one in told]
        notices = [*trouble, *(f"govbot: {label(one)} {one.rule.slug}" for one in objections)]
        if "start" in event.occasions:
            mistakes = [
                f"govbot cannot apply part of the rules: {one}" for one in (*book.faults, *book.mistakes)
            ]
            reasons += (*mistakes, briefing(book))
            notices += mistakes
        return Ruling(
            is_allowed,
            "\n\n".join(reasons),
            "\n".join(notices),
            tuple(results),
            root,
            int(book.limits["stop_retries"]),
            "".join(trouble),
        )

    def _record(
        self, results: Sequence[Judged], event: Event, machine: LocalMachine, call_id: str | None
    ) -> list[str]:
        """Leave a receipt, and say so if that fails. The end of a turn may be all that tells of the model."""
        if not results and not (self.model and "stop" in event.occasions):
            return []
        session = self.session and opaque_id(self.session)
        whose = {"session": session, "agent": self.agent, "model": self.model}
        made = receipt(
            results,
            machine.book.version,
            opaque_id(call_id) if call_id else new_run_id(),
            machine.now,
            **whose,
        )
        try:
            append_receipt(machine.root, made | {"side_effects_before_result": "stop" in event.occasions})
        except OSError as error:
            return [f"govbot could not write its receipt, so this result is lost: {error.strerror}."]
        return []


def _holders(root: Path, start: str, edit: Edit) -> list[Path]:
    """The worktrees of this clone that an edit reaches, or else `root`. No other repository's rules count."""
    files = (Path(os.path.realpath(Path(start, path))) for path in (edit.path, edit.moved_from) if path)
    found = (find_root(file.parent) for file in files)
    return [one if one and one != root and home_of(one) == home_of(root) else root for one in found]


def _asks_for_work(rule: Prepared) -> bool:
    return rule.check in ("run", "feedback") or rule.category == "definition_of_done"


def briefing(book: Rulebook) -> str:
    """A stated rule reaches the agent through its instruction file, or if it is withheld, not at all."""
    unstated = [rule for rule in book.rules if not rule.is_stated]
    if len(unstated) == len(book.rules):
        opening, told = f"This repository's rules are in {book.rule_file}, and govbot checks them.", []
    else:
        opening, told = (
            "govbot checks this repository's rules.",
            [r for r in unstated if r.severity != "info"],
        )
    wanted = (r.description for r in unstated if r.category == "startup" or r in told)
    return "\n".join([opening, *(f"- {words}" for words in wanted if words)])


def _objection(judged: Judged, event: Event, machine: LocalMachine) -> str:
    lines = [*explain(judged), *(_way_out(judged, event, machine) if judged.refuses() else ())]
    return "\n  ".join([f"govbot: {label(judged)} {judged.rule.slug}: {judged.outcome.says}", *lines])


def _way_out(judged: Judged, event: Event, machine: LocalMachine) -> Sequence[str]:
    verb = "approve" if judged.rule.check == "approved" and judged.outcome.answer == "fail" else "override"
    if event.commands:
        what = ["--command", event.commands[0].line]
    else:
        subjects = list(dict.fromkeys(subjects_of(judged, event, machine)))[:_SUBJECTS_SHOWN]
        what = [word for subject in subjects for word in ("--subject", subject)]
    return (
        "Follow the rule, and do not work around it. If an exception is needed, ask the user to run this "
        "in their own terminal:",
        f"{join(['govbot', verb, judged.rule.slug, *what])} --reason '…'",
    )
