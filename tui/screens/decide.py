"""Deciding, first step: what to do and why, for all the chosen rules at once or for each in turn."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Button, Input, Static

from govbot.errors import BadInput
from govbot.lifecycle.editing import Draft, Request, decision_for
from govbot.lifecycle.status import Status
from govbot.lifecycle.tracking import Tracking
from govbot.rules.history import WEAKENING, Action
from govbot.rules.rule import Severity
from govbot.text import plural
from govbot.tui import text
from govbot.tui.background import load
from govbot.tui.screens.confirm import Confirm
from govbot.tui.screens.dialog import Dialog
from govbot.tui.text import ACTION_COLOURS, joined, line, prose
from govbot.tui.themes import BAD, LABEL, MUTED
from govbot.tui.views.source import Source
from govbot.tui.widgets.facts import Facts
from govbot.tui.widgets.table import Column, Table

_MOST_NAMED = 4


class Option(NamedTuple):
    label: str
    effect: str
    action: Action | None = None
    to: Severity | None = "info"


ACCEPT = Option("Accept", "do what govbot proposes for each rule")
_EACH = Option("Choose for each", "go through the rules one by one")
_SKIP = Option("Skip", "decide nothing about this rule now")
_DECISIONS = [
    Option("Keep", "leave it as it is, for another term", "keep"),
    Option("Lower to info", "stop telling agents, keep checking", "lower"),
    Option("Lower to warn", "report violations, but do not block", "lower", "warn"),
    Option("Withhold", "stop telling agents, same severity", "lower", None),
    Option("Restore", "bring back its words and severity", "restore"),
    Option("Delete", "remove the rule and stop checking", "delete"),
]


def option_for(action: Action | None) -> Option | None:
    return next((option for option in _DECISIONS if option.action == action), None)


class Decide(Dialog[str]):
    """Is dismissed with what was done, in words. Started on `ACCEPT`, it goes straight on to the diff."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", "Choose", key_display="↑↓"),
        Binding("escape", "back", "Back"),
    ]

    def __init__(
        self,
        source: Source,
        here: Tracking,
        statuses: Sequence[Status],
        first: Option | None,
        doubts: Callable[[], list[str]],
    ) -> None:
        super().__init__("")
        self._source, self._here, self._statuses, self._doubts = source, here, statuses, doubts
        self._first = first
        self._step: int | None = None  # which rule is being asked about, when choosing for each
        self._answers: dict[int, tuple[Option, str]] = {}  # by step, each with its reason
        columns: list[Column[Option]] = [
            Column("", 15, _label),
            Column("", 30, lambda option: line(option.effect, MUTED), grow=1),
            Column("", 8, lambda option: line("proposed" * (option == self._proposed), "bold")),
        ]
        self.table: Table[Option] = Table(lambda option: option.label, columns)
        self.table.can_focus = False

    @property
    def _asked(self) -> Sequence[Status]:
        return self._statuses if self._step is None else [self._statuses[self._step]]

    @property
    def _proposed(self) -> Option | None:
        proposals = {status.proposal for status in self._asked}
        return option_for(proposals.pop()) if len(proposals) == 1 else None

    def body(self) -> ComposeResult:
        yield from (Facts(), self.table)
        yield Static("Reason (Keep needs one. For the others it is optional.)", classes="hint")
        yield from (
            Input(placeholder="Choose with ↑ and ↓, type a reason, then press Enter", compact=True),
            Static(id="message"),
        )
        with HorizontalGroup(classes="buttons"):
            yield Button("Next", "primary", id="next", compact=True)
            yield Button("Cancel", action="screen.close", compact=True)

    def on_mount(self) -> None:
        self._ask_about_all(self._first)
        if self._first == ACCEPT:
            self._answer()

    def _ask_about_all(self, start: Option | None) -> None:
        self._step, count = None, len(self._statuses)
        can_accept = start == ACCEPT or (count > 1 and any(status.proposal for status in self._statuses))
        options = [*[ACCEPT] * can_accept, *[_EACH] * (count > 1), *_DECISIONS]
        heading = f"Decide on {plural(count, 'rule') if count > 1 else self._statuses[0].slug}"
        self._ask(heading, options, start or self._proposed or (ACCEPT if can_accept else _DECISIONS[0]))

    def _ask_about_one(self, step: int) -> None:
        self._step = step
        heading = f"Rule {step + 1:,} of {len(self._statuses):,}: {self._statuses[step].slug}"
        self._ask(heading, [*_DECISIONS, _SKIP], *self._answers.get(step, (self._proposed or _SKIP, "")))

    def _ask(self, heading: str, options: list[Option], start: Option, reason: str = "") -> None:
        self.query_one("#box").border_title = line(heading)
        self.query_one(Facts).show(_subject(self._asked))
        self.table.styles.height = len(options)
        self.table.show(options, from_top=True)
        self.table.move_to(options.index(start))
        self.query_one(Input).value = reason
        self.query_one(Input).focus()
        self._say("", MUTED)

    def action_move(self, rows: int) -> None:
        self.table.action_move(rows)

    def action_back(self) -> None:
        self.workers.cancel_group(self, "draft")
        if self._step is None:
            self.dismiss()
        elif self._step:
            self._ask_about_one(self._step - 1)
        else:
            self._ask_about_all(_EACH)

    @on(Input.Submitted)
    @on(Button.Pressed, "#next")
    def _answer(self) -> None:
        option, reason = self.table.rows[self.table.cursor], self.query_one(Input).value
        if option == _EACH:
            self._ask_about_one(0)
        elif self._step is None:
            asked = (status for status in self._statuses if status.proposal or option != ACCEPT)
            self._draft([Request(status.slug, option.action, reason, option.to) for status in asked])
        else:
            self._answer_for_one(self._step, option, reason)

    def _answer_for_one(self, step: int, option: Option, reason: str) -> None:
        try:  # now, so that nobody hears of a refusal only after the last rule
            if option != _SKIP:
                decision_for(self._here, _request(self._statuses[step], option, reason), "you")
        except BadInput as refusal:
            self._say(str(refusal), BAD)
            return
        self._answers[step] = option, reason
        if step + 1 < len(self._statuses):
            self._ask_about_one(step + 1)
        else:
            answers = ((self._statuses[step], *answer) for step, answer in self._answers.items())
            self._draft([_request(*answer) for answer in answers if answer[1] != _SKIP])

    def _draft(self, requests: list[Request]) -> None:
        if not requests:
            self._say("You skipped every rule, so there is nothing to change.", BAD)
            return
        self._say("Preparing the change…", MUTED)
        draft = partial(self._source.draft, requests)
        load(self, "draft", draft, self._confirm, partial(self._say, style=BAD))

    def _confirm(self, draft: Draft) -> None:
        self._say("", MUTED)
        weakens = any(decision.action in WEAKENING for decision in draft.decisions)
        cautions = list(dict.fromkeys([*draft.cautions, *(self._doubts() if weakens else ())]))
        if self.is_active:
            left_out = len(self._statuses) - len(draft.decisions)
            self.app.push_screen(Confirm(self._source, draft, cautions, left_out), self._finish)

    def _finish(self, done: str | None) -> None:
        if done:
            self.dismiss(done)

    def _say(self, message: str, style: str) -> None:
        self.query_one("#message", Static).update(prose(message, style))


def _request(status: Status, option: Option, reason: str) -> Request:
    """Choosing what is proposed for a rule accepts that proposal."""
    is_proposed = option == option_for(status.proposal)
    return Request(status.slug, None if is_proposed else option.action, reason, option.to)


def _label(option: Option) -> Content:
    return line(option.label, f"bold {ACTION_COLOURS[option.action] if option.action else LABEL}")


def _subject(statuses: Sequence[Status]) -> list[Content]:
    if len(statuses) == 1:
        return [line(statuses[0].reason)]
    named = [
        joined([line(one.slug).truncate(44, ellipsis=True), text.action(one.proposal) or line("not due")])
        for one in statuses[:_MOST_NAMED]
    ]
    rest = len(statuses) - _MOST_NAMED
    return [*named, line(f"and {rest:,} more", MUTED)] if rest > 0 else named
