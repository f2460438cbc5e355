"""Reading a repository's rules and their history, each commit only once."""

from collections.abc import Callable

from msgspec.structs import replace

from govbot.git.command import Git
from govbot.git.log import continues
from govbot.git.remote import deepen
from govbot.rules.history import History
from govbot.rules.loading import add_work_tree, catch_up, from_the_start
from govbot.rules.records import Ledger
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.store.repositories import recall, remember
from govbot.work_tree import Project


def history_at(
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
        catch_up(ledger, git, commit)
    else:
        ledger = from_the_start(git, commit, settings, cut_off=not deepen(git))
    ledger = replace(ledger, settings=settings, commit=commit)
    if complete:
        complete(ledger)
    remember(store, repo, key, ledger)
    return ledger


def _reads_differently(one: Settings, other: Settings) -> bool:
    return any(
        getattr(one, key) != getattr(other, key) for key in ("rule_file", "policy_folder", "categories")
    )


def work_tree_history(store: Store, project: Project, files: Files) -> Ledger:
    """The committed history, with the work tree's changes as if they were committed today."""
    ledger = Ledger(settings=project.settings, rules=RuleSet(), history=History())
    if project.git and (head := project.git.commit_of("HEAD")):
        ledger = history_at(store, project.name, project.git, head, project.settings, "work tree")
    add_work_tree(ledger, files)
    return ledger
