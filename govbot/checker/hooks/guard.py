"""Judging an agent at each step of a turn. Hooks and the Python API both come here."""

import os
from _blake2 import blake2b  # hashlib's own, which spares a hook the loading of OpenSSL
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from shlex import join

from govbot.builtin_checks.events import Command, Event, Judged
from govbot.checker.edits import Edit
from govbot.checker.hooks.compiled import find_rulebook
from govbot.checker.hooks.replies import Ruling
from govbot.checker.judging import judge, new_run_id, subjects_of
from govbot.checker.machine import LocalMachine
from govbot.checker.results import explain, label, receipt
from govbot.checker.state import append_receipt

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

    def at_start(self) -> Ruling:
        """Run the startup rules. `reason` is for the agent's context."""
        from govbot.checker.hooks.sessions import begin

        def started(machine: LocalMachine) -> Event:
            begin(machine, self.session)
            return Event(frozenset({"start"}))

        return self._rule_on(started)

    def before_command(self, line: str, call_id: str | None = None) -> Ruling:
        """Judge a shell line that has not run yet. Calls with one `call_id` count as one run."""
        return self._rule_on(lambda at: Event(frozenset({"command"}), (), (Command(line, at.now),)), call_id)

    def before_edits(self, edits: Iterable[Edit], call_id: str | None = None, cwd: str = "") -> Ruling:
        """Judge edits that have not been made yet. Relative paths start at `cwd`, or else `folder`."""
        from govbot.checker.edits import changes_of

        def pending(machine: LocalMachine) -> Event:
            start = cwd or str(self.folder)
            changes, machine.pending = changes_of(machine.root, ((start, edit) for edit in edits))
            return Event(frozenset({"edit"}), changes)

        return self._rule_on(pending, call_id)

    def at_stop(self, call_id: str | None = None) -> Ruling:
        """Judge the work since `at_start`, and the done and uncertainty rules."""
        from govbot.checker.hooks.sessions import work_so_far

        return self._rule_on(lambda machine: work_so_far(machine, self.session), call_id)

    def _rule_on(self, find_event: Callable[[LocalMachine], Event], call_id: str | None = None) -> Ruling:
        root, book = find_rulebook(self.folder)
        if not book or not book.rules:
            lack = f"{book.rule_file} holds no rules" if book else f"{root} has no rule file"
            return Ruling(
                notice=" ".join([f"govbot checked nothing: {lack}.", *(book.faults if book else ())])
            )
        machine = LocalMachine(root, book)
        event = find_event(machine)
        results = judge(event, machine)
        notices = [f"govbot cannot read part of the rules: {fault}" for fault in book.faults]
        if results:
            session = self.session and blake2b(ascii(self.session).encode(), digest_size=8).hexdigest()
            whose = {"session": session, "agent": self.agent, "model": self.model}
            made = receipt(results, book.version, call_id or new_run_id(), machine.now, **whose)
            try:
                append_receipt(root, made | {"side_effects_before_result": "stop" in event.occasions})
            except OSError as error:
                notices.append(f"govbot could not write its receipt: {error.strerror}.")
        objections = sorted((one for one in results if one.objects), key=lambda one: not one.refuses())
        reasons = [_objection(one, event, machine) for one in objections]
        if "start" in event.occasions:
            reasons.append(_briefing(machine))
        notices += (f"govbot: {label(one)} {one.rule.slug}" for one in objections)
        allowed = not any(one.refuses() for one in results)
        retries = int(book.limits["stop_retries"])
        return Ruling(allowed, "\n\n".join(reasons), "\n".join(notices), tuple(results), root, retries)


def _briefing(machine: LocalMachine) -> str:
    """A stated rule reaches the agent through its instruction file, or if it is withheld, not at all."""
    book = machine.book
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
