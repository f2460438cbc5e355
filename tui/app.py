"""The dashboard: starting it, its keys, and loading what it shows."""

import gc
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SuspendNotSupported, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer

from govbot.errors import BadInput
from govbot.lifecycle.status import Status
from govbot.lifecycle.wording import NO_RUNS
from govbot.rules.history import ACTIONS, Action
from govbot.text import printable
from govbot.tui.background import load
from govbot.tui.screens.decide import ACCEPT, Decide, Option, option_for
from govbot.tui.screens.page import Page
from govbot.tui.screens.policies import PoliciesScreen
from govbot.tui.screens.reading import Reading, described_keys, help_entries
from govbot.tui.screens.reviews import ReviewsScreen
from govbot.tui.screens.rule import RuleScreen
from govbot.tui.screens.rules import RulesScreen
from govbot.tui.screens.violations import ViolationsScreen
from govbot.tui.text import prose
from govbot.tui.themes import DARK, LIGHT
from govbot.tui.views.agenda import Proposed, open_reviews
from govbot.tui.views.board import Board, first_rules
from govbot.tui.views.editor import place_to_edit, run_editor
from govbot.tui.views.source import Source

POLL_SECONDS = 2.0
_FETCH_SECONDS = 300
_REST = 5  # times as long as a load took, so that a busy fleet is not reloaded without pause


class Dashboard(App[None]):
    TITLE = "govbot"
    CSS_PATH = "dashboard.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide"), (170, "-very-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (38, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "go('rules')", "Rules", False, id="rules", tooltip="Show all rules, most urgent first"),
        Binding("2", "go('policies')", "Policies", False, id="policies", tooltip="Show the pinned values"),
        Binding(
            "3", "go('reviews')", "Reviews", False, id="reviews", tooltip="Show open, future and past reviews"
        ),
        Binding("r", "reload", "Refresh", False, id="refresh", tooltip="Fetch runs and pull requests now"),
        Binding("t", "theme", "Light or dark", False, id="theme", tooltip="Switch between light and dark"),
        Binding("exclamation_mark", "notices", "Notices", False, id="notices", tooltip="Read every notice"),
        Binding("question_mark", "help", "Help", id="help", tooltip="Explain the keys, marks and flags"),
        Binding("q", "quit", "Quit", id="quit", tooltip="Close the dashboard"),
        Binding(
            "ctrl+p", "command_palette", "Commands", False, id="palette", tooltip="Find a command by name"
        ),
    ]

    def __init__(self, source: Source, light: bool = False) -> None:
        super().__init__()
        self.source = source
        self.board: Board | None = None
        self._failures: dict[str, str] = {}
        self._is_fetching = False
        self._poll: Timer | None = None
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = (LIGHT if light else DARK).name

    def get_default_screen(self) -> RulesScreen:
        self.rules = RulesScreen()
        return self.rules

    def on_mount(self) -> None:
        def start(board: Board | None = None) -> None:
            self._show(board)
            self.call_after_refresh(self.action_reload)

        if self.source.is_fleet and not self.source.as_of:
            work = partial(first_rules, self.source.store, self.source.day)
            load(self, "board", work, start, lambda _: start())
        else:
            self.action_reload()
        self.set_interval(_FETCH_SECONDS, self._fetch)

    def action_reload(self) -> None:
        self._load(then_fetch=True)

    def _load(self, only_if_changed: bool = False, then_fetch: bool = False) -> None:
        started = time.monotonic()

        def finish(board: Board | None, failure: str = "") -> None:
            stale = "This page is out of date. " if self.board else ""
            self._failures["load"] = failure and stale + failure
            self._show(board)
            if self._poll:
                self._poll.stop()
            pause = max(POLL_SECONDS, _REST * (time.monotonic() - started))
            self._poll = self.set_timer(pause, partial(self._load, only_if_changed=True))
            if then_fetch:
                self._fetch()

        work = partial(self.source.load, only_if_changed)
        load(self, "board", work, finish, partial(finish, None), replaces=False)

    def _fetch(self) -> None:
        def finish(has_origin: bool, failure: str = "") -> None:
            self._is_fetching = False
            self._failures["fetch"] = failure and f"Runs or pull requests may be missing. {failure}"
            if has_origin:
                self._load()

        if not self._is_fetching:
            self._is_fetching = True
            load(self, "fetch", self.source.fetch, finish, partial(finish, True))

    def _show(self, board: Board | None) -> None:
        self.board = board or self.board
        for page in self.screen_stack:
            if isinstance(page, Page) and page.is_mounted:
                page.show_header()
                if board:
                    page.show(board)

    def notices(self) -> list[str]:
        notices = self._doubts()
        if (board := self.board) and board.health.last_failure:
            notices.append(f"The bot's latest cycle failed: {board.health.last_failure}")
        if (
            board
            and board.statuses
            and board.here
            and not board.here.recorded.days
            and not self.source.is_fleet
        ):
            notices.append(NO_RUNS)
        return notices

    def _doubts(self) -> list[str]:
        return [*filter(None, self._failures.values()), *(self.board.doubts if self.board else ())]

    def _cautions(self) -> list[str]:
        """All that someone should know of the evidence before weakening a rule on it."""
        cautions = self._doubts()
        if self._is_fetching:
            cautions.append("govbot is still fetching published runs. They could contain a violation.")
        if self.source.as_of:
            cautions.append(f"This decision is dated {self.source.as_of}. It ignores later violations.")
        return cautions

    def action_go(self, name: str) -> None:
        repo = self.screen.repository() if isinstance(self.screen, Page) else self.rules.repository()
        while len(self.screen_stack) > 1:
            self.pop_screen()
        if name != "rules":
            self.push_screen(PoliciesScreen(repo) if name == "policies" else ReviewsScreen(repo))

    def open_rule(self, repo: str, slug: str) -> None:
        self.push_screen(RuleScreen(repo, slug))

    def open_policies(self, repo: str, read_by: str) -> None:
        self.push_screen(PoliciesScreen(repo, read_by))

    def open_violations(self, repo: str, slug: str, first: int = 0) -> None:
        self.push_screen(ViolationsScreen(repo, slug, first))

    def is_here(self, status: Status) -> bool:
        """Whether the rule is in the work tree, and so can be changed. If not, it says where it can."""

        def refer(proposed: list[Proposed]) -> None:
            addresses = [one.address for one in proposed if one.slug == status.slug]
            pull = f" You can also answer its pull request: {addresses[0]}" if addresses else ""
            self._tell(f"To change this rule, run govbot in a clone of {status.repo}.{pull}")

        if not self.board or not self.board.is_whole:
            self._tell("The rules are still loading.")
        elif self.board.work_tree(status.repo):
            return True
        else:
            load(
                self, "refer", partial(open_reviews, self.source.store, self.board, None, status.repo), refer
            )
        return False

    def edit(self, status: Status, instruction: bool) -> None:
        if not self.is_here(status) or not self.board or not self.board.here:
            return
        try:
            command = self.source.editor_command(place_to_edit(self.board.here, status.slug, instruction))
            with self.suspend():
                failure = run_editor(command, self.source.environment)
        except BadInput as refusal:
            failure = str(refusal)
        except SuspendNotSupported:
            failure = "An editor cannot be opened from this terminal."
        if failure:
            self._tell(failure)
        self._load(only_if_changed=True)

    def decide(self, statuses: Sequence[Status], action: Action | None) -> None:
        self._decide(statuses, option_for(action))

    def accept(self, statuses: Sequence[Status]) -> None:
        if any(status.proposal for status in statuses):
            self._decide(statuses, ACCEPT)
        else:
            self._tell("There is no proposal to accept. Press d to make your own decision.")

    def _decide(self, statuses: Sequence[Status], first: Option | None) -> None:
        def finish(done: str | None) -> None:
            if done:
                self.rules.table.marked -= set(map(self.rules.table.key, statuses))
                self._tell(done)
                self._load()

        if all(map(self.is_here, statuses)) and self.board and self.board.here:
            self.push_screen(Decide(self.source, self.board.here, statuses, first, self._cautions), finish)

    def _tell(self, message: str) -> None:
        self.notify(printable(message), markup=False, timeout=12)

    def action_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_help(self) -> None:
        self.push_screen(Reading("Help", list(help_entries(self))))

    def action_notices(self) -> None:
        self.push_screen(
            Reading("Notices", [prose(one) for one in self.notices() or ["There are no notices."]])
        )

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        for key in described_keys(screen):
            if key.id != "palette":
                run = partial(self.run_action, key.action, screen.active_bindings[key.key].node)
                yield SystemCommand(key.description, f"{key.tooltip} ({self.get_key_display(key)})", run)
        if isinstance(screen, RulesScreen | RuleScreen):
            for action in ACTIONS:
                hint = "Give a reason, then see the change before it is made"
                yield SystemCommand(
                    f"{action.capitalize()} rule", hint, partial(screen.action_decide, action)
                )


# A key is handed between threads many times before it is painted. While a fleet loads, each hand-over
# waits this long for the interpreter's lock, and the usual 5 ms add up to a stutter.
_SWITCH_SECONDS = 0.0002


def launch(source: Source, light: bool = False) -> bool:
    """Whether it ended well."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # what the imports made need never be searched for garbage
    dashboard = Dashboard(source, light)
    dashboard.run()
    return not dashboard.return_code
