"""A repository as the bot sees it: through git and its forge, never through its code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from govbot.core.decisions import Edits
from govbot.core.instructions.files import find_files
from govbot.core.layout import Files
from govbot.core.remotes import parse_remote
from govbot.git import remote
from govbot.git.commits import commit_tree, write_tree
from govbot.git.remote import Tips
from govbot.git.repository import Git, GitError
from govbot.model.access import ForgeAccess
from govbot.model.errors import BadInput
from govbot.model.history import Decision
from govbot.model.ledger import Ledger
from govbot.model.settings import Settings
from govbot.model.status import Standing
from govbot.service.checking.own_evidence import gather_own
from govbot.service.deciding import editable_files, edits_for
from govbot.service.ledgers import ledger_at
from govbot.service.project import Project, settings_at
from govbot.service.standings import Assessment, assess_ledger
from govbot.settings.operator import forge_access
from govbot.store.database import Store
from govbot.store.reading import run_groups

if TYPE_CHECKING:
    from govbot.forge.client import Clients
    from govbot.forge.hosted import Hosted


class NoRules(BadInput):
    pass


@dataclass
class Governed:
    name: str
    git: Git
    forge: "Hosted | None"
    has_origin: bool = True
    project: Project | None = None  # its work tree; a fleet's mirror has none
    dry_run: bool = False
    notes: list[str] = field(default_factory=list)
    before_writing: Callable[[], None] = field(default=lambda: None)  # raises if its lock was lost

    def fetch(self) -> Tips:
        """With no forge, govbot's branches are the local ones."""
        tips = self._fetch_origin() if self.has_origin else Tips(remote.local_default(self.git), {})
        return tips if self.forge else tips._replace(branches=remote.local_branches(self.git))

    def move_branch(self, name: str, commit: str | None, expected: str | None) -> None:
        self._authorise()
        move = remote.push if self.forge else remote.move_local
        move(self.git, f"refs/heads/{name}", commit, expected)

    def settings_at(self, commit: str | None) -> Settings:
        committed = settings_at(self.git, commit) if commit else None
        return committed or (self.project.settings if self.project else Settings())

    def files_at(self, commit: str, settings: Settings) -> Files:
        return editable_files(self.git, commit, settings)

    def edits_at(
        self,
        commit: str,
        decisions: Sequence[Decision],
        standings: Mapping[str, Standing],
        ledger: Ledger,
        files: Files,
    ) -> tuple[Files, Edits]:
        def read(path: str) -> bytes | None:
            return self.git.files(commit, [path], path.__eq__).get(path)

        return edits_for(decisions, standings, ledger, files, read, self.git)

    def ledger(self, store: Store, commit: str) -> Ledger:
        settings = self.settings_at(commit)
        self.files_at(commit, settings)  # this refuses a link or an outsize file, which history passes over
        return ledger_at(store, self.name, self.git, commit, settings, "default branch")

    def assess(self, store: Store, tips: Tips, as_of: date) -> tuple[str, Assessment]:
        """The default branch's commit, and its rules."""
        if tips.default:
            ledger = self.ledger(store, tips.default)
            if ledger.rules.rules or ledger.rules.problems or ledger.history.deleted:
                gather_own(store, self.name, self.git, tips.default, ledger)
                return tips.default, assess_ledger(store, self.name, ledger, as_of)
        if not self.dry_run or not self.project:
            name = self.settings_at(tips.default).rule_file
            raise NoRules(
                f"The default branch of {self.name} has no rules in {name}. Commit and push them first."
            )
        self._note("The default branch has no rules yet, so this preview uses the work tree's.")
        head, tree = self.git.commit_of("HEAD"), self.project.tree()
        files = {path: file.data for path, file in find_files(tree, self.project.settings).items()}
        files |= tree.read(
            [path for path in tree.paths if path.startswith(f"{self.project.layout.cases_folder}/")]
        )
        files |= self.project.files_with_rules()
        draft = commit_tree(self.git, write_tree(self.git, head, files), head, "Preview", sign=False)
        ledger = ledger_at(store, self.name, self.git, draft, self.project.settings, "preview")
        gather_own(store, self.name, self.git, head, ledger)
        return draft, Assessment(self.name, as_of, ledger, run_groups(store, self.name))

    def _fetch_origin(self) -> Tips:
        self._authorise()
        try:
            return remote.fetch(self.git)
        except GitError as error:
            if not self.dry_run:
                raise
            self._note(f"origin cannot be reached, so this goes by the last fetch. {error}")
            known = self.git.commit_of("refs/remotes/origin/HEAD") or remote.local_default(self.git)
            return remote.last_fetched(self.git)._replace(default=known)

    def _authorise(self) -> None:
        if self.forge:
            self.git.environment = self.forge.client.git_environment()

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def governed_here(project: Project, dry_run: bool = False, clients: "Clients | None" = None) -> Governed:
    if not project.git:
        raise BadInput(f"{project.root} is not a git repository, and reviews are made of commits.")
    url = project.git.origin_url()
    governed = Governed(project.name, project.git, None, bool(url), project, dry_run)
    access = forge_access(parse_remote(url)) if url else None
    if url and access and access.has_credentials:
        governed.forge = _hosted(access, url, project, clients)
    elif access and dry_run:
        governed.notes.append("There is no token, so this preview does not know of open pull requests.")
    elif access:
        raise BadInput(
            "Set GOVBOT_TOKEN, or GOVBOT_APP_ID and GOVBOT_APP_KEY, to open pull requests. "
            "Without them, use --dry-run, or GOVBOT_FORGE=none for local branches."
        )
    return governed


def _hosted(access: ForgeAccess, url: str, project: Project, clients: "Clients | None") -> "Hosted":
    from govbot.forge.client import Clients
    from govbot.forge.hosted import Hosted

    # The address decides, since `repo` is in the repository's own files. A mirror on disk has no address.
    named = parse_remote(url)
    on_disk = "/".join(PurePosixPath(url.rstrip("/").removesuffix(".git")).parts[-2:])
    name = named.name if named else project.name if "/" in project.name else on_disk
    return Hosted((clients or Clients()).of(access, name), name)
