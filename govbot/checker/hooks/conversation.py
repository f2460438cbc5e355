"""What to do at each moment of an agent's session, and what it has been told so far."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from govbot.checker.hooks import payloads
from govbot.checker.hooks.compiled import find_rulebook
from govbot.checker.hooks.guard import Guardrails, briefing
from govbot.checker.hooks.payloads import Moment, Payload
from govbot.checker.hooks.replies import Ruling
from govbot.checker.machine import LocalMachine
from govbot.checker.state import load, save, session_file
lazy from govbot.checker.hooks import turns
lazy from govbot.checker.hooks.background import publish_soon
lazy from govbot.checker.hooks.turns import begin, begun_by, end, has_made

_WARNED_LATER = ("gemini", "cursor")  # these take context only after a tool has run
_ONLY_A_WARNING = "This is a warning, and you are told only once. Correct it if you should, then finish."


class Conversation:
    """One call. `root` is the worktree that the agent is in, and `project` the one it was started in."""

    def __init__(self, agent: str, payload: Payload, root: Path, project: Path, cwd: Path) -> None:
        self._agent, self._payload, self._root, self._project, self._cwd = agent, payload, root, project, cwd
        self._session, self._subagent = payloads.session_of(payload), payloads.subagent_of(payload)
        self._file = session_file(f"{self._subagent}{self._session}", "told")
        self._told: dict[str, Any] = load(project, self._file)

    def rule_on(self, moment: Moment) -> Ruling:
        if moment == "after tool":
            owed = self._told.get("owed", "")
            self._remember(owed="")
            return Ruling(reason=owed)
        if moment == "prompt":
            return self._begin(is_prompt=True)._replace(reason="")
        if moment == "subagent start":
            return self._begin(is_prompt=False)
        guard = Guardrails(self._root, self._session, self._agent, payloads.model_of(self._payload, moment))
        if moment == "start":
            if self._payload.get("source") == "resume":  # a person has had the work tree since
                self._end_turn(self._roots())
            ruling = guard.at_start()
            if ruling.root:
                self._remember(warned_of=[])  # its context is new, or was cut down
            return ruling._replace(allowed=True)
        guard.warned_of = self._told.get("warned_of", ())
        return self._before_tool(guard) if moment == "tool" else self._at_stop(guard, moment)

    def _begin(self, is_prompt: bool) -> Ruling:
        """Its reason is the briefing."""
        root, book = find_rulebook(self._root)
        if not book or not book.rules:
            return Ruling()
        is_made = not is_prompt and root != self._project and has_made(self._project, self._session, root)
        begin(LocalMachine(root, book), self._session, self._subagent, is_prompt, is_made)
        return Ruling(reason=briefing(book), root=root)

    def _before_tool(self, guard: Guardrails) -> Ruling:
        call, call_id = payloads.tool_call(self._payload), payloads.call_id(self._payload)
        if self._root != self._project:  # it may have just moved there
            self._begin(is_prompt=False)
            self._remember(visited=sorted({*self._told.get("visited", ()), str(self._root)}))
        if call.command is not None:
            ruling = guard.before_command(call.command, call_id, call.is_powershell)
        elif call.edits:
            ruling = guard.before_edits(call.edits, call_id, str(self._cwd))
        else:
            return Ruling()
        self._note_warnings(ruling)
        if ruling.allowed and ruling.reason and self._agent in _WARNED_LATER:
            is_kept = self._remember(owed=f"{self._told.get('owed', '')}\n\n{ruling.reason}".strip())
            return ruling._replace(reason="" if is_kept or self._agent == "gemini" else ruling.reason)
        return ruling

    def _at_stop(self, guard: Guardrails, moment: Moment) -> Ruling:
        roots, rulings = [self._root], []
        if moment == "subagent stop":
            # In a worktree that it shares, its work is judged with the main agent's.
            if not self._subagent or turns.begun_by(self._root, self._session) != self._subagent:
                return Ruling()
        else:
            roots = self._roots()
        for root in roots:
            guard.folder = root
            rulings.append(guard.at_stop(payloads.call_id(self._payload)))
        ruling = self._bounded(min(rulings, key=lambda one: (one.allowed, not one.reason)))
        if not ruling.reason and ruling.root:
            self._end_turn(roots)
            with suppress(OSError):
                self._publish(ruling.root)
        return ruling

    def _roots(self) -> list[Path]:
        """The worktree that the agent is in, and those that it has been in during this turn."""
        others = {self._project, *map(Path, self._told.get("visited", ()))} - {self._root}
        return [self._root, *sorted(root for root in others if begun_by(root, self._session) == "")]

    def _end_turn(self, roots: list[Path]) -> None:
        self._remember(visited=[])
        with suppress(OSError):
            for root in roots:
                end(root, self._session)

    def _bounded(self, ruling: Ruling) -> Ruling:
        """A turn is sent back a few times for a refusal, and once for a warning."""
        loops = self._payload.get("loop_count")
        before = loops if isinstance(loops, int) else self._told.get("sent_back", 0)
        owed = self._told.get("owed", "")  # if the tool that it was warned of never ran
        if before < ruling.stop_retries and (self._note_warnings(ruling) or owed or not ruling.allowed):
            is_counted = self._remember(sent_back=before + 1, owed="")
            if is_counted or not self._payload.get("stop_hook_active", True):
                parts = (owed, ruling.reason, _ONLY_A_WARNING * ruling.allowed)
                return ruling._replace(reason="\n\n".join(filter(None, parts)))
        self._remember(sent_back=0)
        ending = "The turn ends with rules still broken.\n" * (not ruling.allowed)
        return ruling._replace(allowed=True, reason="", notice=ending + ruling.notice)

    def _note_warnings(self, ruling: Ruling) -> bool:
        """Whether the ruling has any that are new."""
        known = self._told.get("warned_of", [])
        broken = (
            one
            for one in ruling.results
            if one.objects and one.outcome.answer == "fail" and not one.refuses()
        )
        new = [one.rule.slug for one in broken if one.rule.slug not in known]
        self._remember(warned_of=[*known, *new])
        return bool(new)

    def _remember(self, **changes: object) -> bool:
        """Whether it could be kept."""
        told = {key: value for key, value in (self._told | changes).items() if value}
        if told != self._told:
            self._told = told
            try:
                save(self._project, self._file, told)
            except OSError:
                return False
        return True

    def _publish(self, root: Path) -> None:
        _, book = find_rulebook(root)
        if book and book.publishes:
            publish_soon(root)
