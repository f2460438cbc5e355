"""The store and work tree behind one dashboard. Every call may block, and may come from any thread."""

import os
from collections.abc import Sequence
from datetime import date
from threading import Lock

from govbot.bot.health import health
from govbot.dates import today
from govbot.evidence.gathering import work_tree_reports
from govbot.forge.access import forge_access
from govbot.forge.credentials import authorised
from govbot.git import remote
from govbot.git.command import Git
from govbot.git.remote import parse_remote
from govbot.instructions.files import find_files
from govbot.lifecycle.editing import Draft, Request, commit_command, draft_decisions, write_draft
from govbot.lifecycle.offending_lines import Offence, find_offence
from govbot.lifecycle.violations import FailedRun
from govbot.repository import repository_of
from govbot.reviews.loading import fetch
from govbot.reviews.sending import send_decisions
from govbot.rules.rule import Place
from govbot.store.database import Store
from govbot.store.repositories import revision
from govbot.tui.views.board import Board, load_board
from govbot.tui.views.detail import Detail
from govbot.tui.views.editor import editor_command
from govbot.tui.views.listing import read_owners
from govbot.work_tree import WorkTree

# ssh asks for passphrases and about new hosts on the terminal itself, unless it must use a program.
_NO_PROMPTS = {"SSH_ASKPASS": "false", "SSH_ASKPASS_REQUIRE": "force", "GCM_INTERACTIVE": "never"}


class Source:
    def __init__(
        self,
        store: Store,
        work_tree: WorkTree,
        is_fleet: bool = False,
        as_of: date | None = None,
        me: str = "",
    ) -> None:
        self.environment = dict(os.environ)  # the user's own, for their editor
        os.environ.update(_NO_PROMPTS)
        self.store = store
        self.work_tree = work_tree
        self.is_fleet = is_fleet
        self.as_of = as_of
        guess = work_tree.git.answer("config", "--get", "github.user") if work_tree.git and not me else ""
        self.me = read_owners(me or guess or "")
        self.sent: list[str] = []
        self._written: set[str] = set()
        self._seen: object = None
        self._loading = Lock()

    @property
    def day(self) -> date:
        return self.as_of or today()

    @property
    def repo(self) -> str | None:
        """None for a fleet."""
        return None if self.is_fleet else self.work_tree.name

    def load(self, only_if_changed: bool = False) -> Board | None:
        with self._loading:
            seen, self._seen = self._seen, None  # so that a failure is tried again
            self.work_tree = WorkTree(self.work_tree.root)  # its settings may have been edited
            stamp = self._stamp()
            is_same = only_if_changed and stamp == seen
            board = None if is_same else load_board(self.store, self.work_tree, self.day, self.is_fleet)
            self._seen = stamp
            return board

    def _stamp(self) -> object:
        """Changes whenever a board would, and costs far less."""
        work_tree = self.work_tree
        reports = work_tree_reports(work_tree)
        return (
            self.day,
            revision(self.store, self.repo),
            health(self.store, self.repo),
            work_tree.settings,
            work_tree.files(),
            [(file.path, file.data) for file in find_files(work_tree.tree(), work_tree.settings).values()],
            work_tree.git and work_tree.git.commit_of("HEAD"),
            [(one.name, one.stamp) for one in reports],
        )

    def fetch(self) -> bool:
        """Bring in published receipts and, with a token, open pull requests. False with no origin."""
        work_tree = WorkTree(self.work_tree.root)
        url = work_tree.git.origin_url() if work_tree.git else None
        if not url or not work_tree.layout.rule_files(work_tree.files()):
            return False
        access = forge_access(parse_remote(url))
        if access and access.has_credentials:
            fetch(self.store, repository_of(work_tree))  # which fetches the receipts too
        else:
            remote.fetch(authorised(Git(work_tree.root)), receipts_only=True)
        return True

    def offence(self, detail: Detail, failed: FailedRun) -> Offence:
        is_here = detail.tracked.status.repo.lower() == self.work_tree.name.lower()
        git = self.work_tree.git if is_here else None
        return find_offence(git, detail.records, detail.tracked.rule, *failed)

    def editor_command(self, place: Place) -> list[str]:
        return editor_command(self.environment, self.work_tree.path(place.path), place.line)

    def draft(self, requests: Sequence[Request]) -> Draft:
        return draft_decisions(self.store, self.work_tree, requests, self.day)

    def write(self, draft: Draft) -> str:
        write_draft(self.work_tree, draft)
        self._written.update(draft.edits)
        return self._how_to_commit()

    def send(self, draft: Draft) -> str:
        address = send_decisions(self.store, WorkTree(self.work_tree.root), draft.decisions)
        self.sent.append(f"Sent as {address}")
        return self.sent[-1]

    def outcomes(self) -> list[str]:
        """What was decided, to be left on the terminal."""
        return [*self.sent, *([self._how_to_commit()] if self._written else [])]

    def _how_to_commit(self) -> str:
        paths = sorted(self._written)
        if not self.work_tree.git:
            return f"Wrote {', '.join(paths)}."
        command = commit_command(self.work_tree, paths, self.work_tree.root)
        return f"The files are changed. To commit them, run this in the repository's top folder:\n  {command}"
