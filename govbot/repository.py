"""A repository as the bot sees it: through git and its forge, never through its code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from govbot.errors import BadInput
from govbot.forge.access import ForgeAccess, forge_access, has_no_forge, in_ci
from govbot.git import remote
from govbot.git.command import Git, GitError
from govbot.git.commits import commit_tree, write_tree
from govbot.git.remote import Tips, parse_remote
from govbot.settings.keys import Settings
from govbot.work_tree import WorkTree, settings_at
lazy from govbot.forge.api import Forge
lazy from govbot.forge.client import Clients

type _AnyForge = Forge | None  # named in the dataclass, it would have every command import PyGithub


@dataclass
class Repository:
    name: str
    git: Git
    forge: _AnyForge
    has_origin: bool = True
    work_tree: WorkTree | None = None  # its work tree; a fleet's mirror has none
    dry_run: bool = False
    notes: list[str] = field(default_factory=list)
    before_writing: Callable[[], None] = field(default=lambda: None)  # raises if its lock was lost

    def fetch(self) -> Tips:
        """With no forge, govbot's branches are the local ones."""
        tips = self._fetch_origin() if self.has_origin else Tips(remote.local_default(self.git), {})
        return tips if self.forge else tips._replace(branches=remote.local_branches(self.git))

    def deepen(self) -> None:
        """Fetch the history that a shallow clone lacks. A mirror has it all."""
        if self.work_tree and self.git.is_shallow():
            self._authorise()
            remote.deepen(self.git)

    def move_branch(self, name: str, commit: str | None, expected: str | None) -> None:
        self._authorise()
        move = remote.push if self.forge else remote.move_local
        move(self.git, f"refs/heads/{name}", commit, expected)

    def fetch_commit(self, commit: str) -> None:
        self._authorise()
        remote.fetch_commit(self.git, commit)

    def note_account(self, login: str) -> None:
        """So that a later account takes this one's pull requests for its own. Only a writer can add it."""
        self._authorise()
        commit = commit_tree(self.git, write_tree(self.git, None, {}), None, f"{login}\n", sign=False)
        remote.push(self.git, remote.ACCOUNTS_REFS + quote(login.lower()).replace(".", "%2E"), commit, None)

    def settings_at(self, commit: str | None) -> Settings:
        committed = settings_at(self.git, commit) if commit else None
        return committed or (self.work_tree.settings if self.work_tree else Settings())

    def _fetch_origin(self) -> Tips:
        self._authorise()
        try:
            return remote.fetch(self.git)
        except GitError as error:
            if not self.dry_run:
                raise
            self.note(f"origin cannot be reached, so this goes by the last fetch. {error}")
            known = remote.known_default(self.git) or self.git.commit_of("HEAD")
            return remote.last_fetched(self.git)._replace(default=known)

    def _authorise(self) -> None:
        if self.forge:
            self.git.environment = self.forge.client.git_environment()

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def repository_of(work_tree: WorkTree, dry_run: bool = False, clients: Clients | None = None) -> Repository:
    if not work_tree.git:
        raise BadInput(f"{work_tree.root} is not a git repository, and reviews are made of commits.")
    url = work_tree.git.origin_url()
    repo = Repository(work_tree.name, work_tree.git, None, bool(url), work_tree, dry_run)
    access = forge_access(parse_remote(url)) if url else None
    if url and access and access.has_credentials:
        repo.forge = _hosted(access, url, work_tree, clients)
    elif access and dry_run:
        repo.notes.append("There is no token, so this preview does not know of open pull requests.")
    elif access:
        raise BadInput(
            "Set GOVBOT_TOKEN, or GOVBOT_APP_ID and GOVBOT_APP_KEY, to open pull requests. "
            "Without them, use --dry-run, or GOVBOT_FORGE=none for local branches."
        )
    elif in_ci() and not dry_run and not has_no_forge():
        raise BadInput(
            "govbot does not know this repository's forge, and a review made on a runner would reach nobody. "
            "Set GOVBOT_FORGE to github or gitea, and GOVBOT_API_URL to its API."
        )
    return repo


def _hosted(access: ForgeAccess, url: str, work_tree: WorkTree, clients: Clients | None) -> Forge:
    # The address decides, since `repo` is in the repository's own files. A mirror on disk has no address.
    named = parse_remote(url)
    on_disk = "/".join(PurePosixPath(url.rstrip("/").removesuffix(".git")).parts[-2:])
    name = named.name if named else work_tree.name if "/" in work_tree.name else on_disk
    return Forge((clients or Clients()).of(access, name), name)
