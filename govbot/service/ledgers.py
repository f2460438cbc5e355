"""Reading a repository's rules and their history, each commit only once."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from govbot.core.history import advance
from govbot.core.layout import CODEOWNERS_FILES, Files, Layout
from govbot.core.rulefile.compile import compile_rules
from govbot.core.rulefile.owners import file_owners
from govbot.git.log import before_first, continues, snapshots
from govbot.git.remote import deepen
from govbot.git.repository import Git
from govbot.git.trees import CommitTree
from govbot.model.errors import BadInput
from govbot.model.history import Commit, History
from govbot.model.ledger import Ledger
from govbot.model.rule import RuleSet
from govbot.model.settings import Settings
from govbot.service.instructions import read_statements
from govbot.service.project import Project, settings_at, today
from govbot.store.database import Store
from govbot.store.repositories import first_seen, recall, remember


def work_tree_ledger(store: Store, project: Project, files: Files) -> Ledger:
    """The committed history, with the work tree's changes as if they were committed today."""
    git, settings = project.git, project.settings
    head = git.commit_of("HEAD") if git else None
    if git and head:
        ledger = _history_at(store, project.name, git, head, settings, "work tree")
    else:
        ledger = Ledger(settings=settings, rules=RuleSet(), history=History())
    _add_work_tree(ledger, files)
    ledger.statements = read_statements(store, project.name, git, project.tree(), ledger, "work tree")
    ledger.owners = file_owners(files, settings, ledger.history.stated_in)
    first_step = 1 if ledger.history.cut_off else 0
    lives = ledger.history.lives
    if new := {
        slug for slug, life in lives.items() if not life.born and life.definitions[0].step > first_step
    }:
        ledger.first_seen = first_seen(store, project.name, new, today())
    return ledger


def uncached_ledger(project: Project, files: Files) -> Ledger:
    """The rules and their history alone, for a command that should leave no database behind."""
    git, settings = project.git, project.settings
    ledger = Ledger(settings=settings, rules=RuleSet(), history=History())
    if git and (head := git.commit_of("HEAD")):
        if project.layout.rule_files(files):  # with none, whoever removed them wants to start again
            ledger = _from_the_start(git, head, settings, cut_off=False)
        ledger.commit, ledger.history.cut_off = head, git.is_shallow()
    _add_work_tree(ledger, files)
    return ledger


def _add_work_tree(ledger: Ledger, files: Files) -> None:
    if ledger.digest != (digest := _digest(files, Layout(ledger.settings))):
        rules = compile_rules(files, ledger.settings)
        advance(ledger.history, ledger.rules, rules, Commit("", today(), "the work tree", ""))
        ledger.rules, ledger.digest = rules, digest


def ledger_at(store: Store, repo: str, git: Git, commit: str, settings: Settings, line: str) -> Ledger:
    """`line` names the branch being followed, since each keeps its own place in the cache."""

    def complete(ledger: Ledger) -> None:
        ledger.statements = read_statements(store, repo, git, CommitTree(git, commit), ledger, line)
        codeowners = git.files(commit, CODEOWNERS_FILES, CODEOWNERS_FILES.__contains__)
        rule_files = {place.path: b"" for place in ledger.rules.places.values()}
        ledger.owners = file_owners(codeowners | rule_files, settings, ledger.history.stated_in)

    return _history_at(store, repo, git, commit, settings, line, complete)


def _history_at(
    store: Store,
    repo: str,
    git: Git,
    commit: str,
    settings: Settings,
    line: str,
    complete: Callable[[Ledger], None] | None = None,
) -> Ledger:
    key = f"history of {line}"
    ledger = recall(store, repo, key, Ledger)
    if ledger and (ledger.history.cut_off or _reads_differently(ledger.settings, settings)):
        ledger = None
    if ledger and ledger.commit == commit and ledger.settings == settings:
        return ledger
    if ledger and ledger.commit and (ledger.commit == commit or continues(git, ledger.commit, commit)):
        _catch_up(ledger, git, commit)
    else:
        ledger = _from_the_start(git, commit, settings, cut_off=not deepen(git))
    ledger = replace(ledger, settings=settings, commit=commit)
    if complete:
        complete(ledger)
    remember(store, repo, key, ledger)
    return ledger


def _from_the_start(git: Git, commit: str, settings: Settings, cut_off: bool) -> Ledger:
    """Where the settings once named another rule file, history begins with that one."""
    ledger = Ledger(settings=settings, rules=RuleSet(), history=History(cut_off=cut_off))
    if before := before_first(git, settings.rule_file, commit):
        with suppress(BadInput):  # settings that cannot be read name no file
            old = settings_at(git, before) or Settings()
            if old.rule_file != settings.rule_file and git.entries(before, [old.rule_file]):
                ledger = replace(_from_the_start(git, before, old, cut_off), settings=settings, commit=before)
    _catch_up(ledger, git, commit)
    return ledger


def _catch_up(ledger: Ledger, git: Git, commit: str) -> None:
    files, layout = None, Layout(ledger.settings)
    for change, files in snapshots(git, layout, ledger.commit, commit, today()):
        rules = compile_rules(files, ledger.settings)
        advance(ledger.history, ledger.rules, rules, change)
        ledger.rules = rules
    if files is not None:
        ledger.digest = _digest(files, layout)


def _reads_differently(one: Settings, other: Settings) -> bool:
    return any(
        getattr(one, key) != getattr(other, key) for key in ("rule_file", "policy_folder", "categories")
    )


def _digest(files: Files, layout: Layout) -> str:
    sources = sorted((path, data) for path, data in files.items() if layout.is_source(path))
    return sha256(msgspec.msgpack.encode(sources)).hexdigest()
