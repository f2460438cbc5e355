"""Reading a repository's rules and their history, each commit only once."""

from collections.abc import Callable

from msgspec.structs import replace

from govbot.git.command import Git
from govbot.git.trees import WorkTreeFiles
from govbot.rules.history import History
from govbot.rules.loading import add_work_tree, catch_up, from_the_start, rewind
from govbot.rules.records import Records
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from govbot.settings.layout import Files
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.work_tree import WorkTree

_HISTORY = Cache("history", Records)


def known_of[T](cache: Cache[T], store: Store, repo: str, line: str) -> T | None:
    """What is known of a line of history, or else of the work tree's, most of which it usually shares."""
    return cache.of(line).get(store, repo) or cache.of("work tree").get(store, repo)


def history_at(
    store: Store,
    repo: str,
    git: Git,
    commit: str,
    settings: Settings,
    line: str,
    complete: Callable[[Records], None] | None = None,
) -> Records:
    own = _HISTORY.of(line).get(store, repo)
    records = own or known_of(_HISTORY, store, repo, "work tree")
    if records and (records.history.cut_off or _reads_differently(records.settings, settings)):
        records = None
    if records and own and records.commit == commit and records.settings == settings:
        return records
    if records and rewind(records, git, commit):
        catch_up(records, git, commit)
    else:
        records = from_the_start(git, commit, settings, cut_off=git.is_shallow())
    records = replace(records, settings=settings, commit=commit)
    if complete:
        complete(records)
    _HISTORY.of(line).put(store, repo, records)
    return records


def _reads_differently(one: Settings, other: Settings) -> bool:
    return any(
        getattr(one, key) != getattr(other, key) for key in ("rule_file", "policy_folder", "categories")
    )


def work_tree_history(store: Store, work_tree: WorkTree, files: Files, tree: WorkTreeFiles) -> Records:
    """The committed history, with the work tree's changes as if they were committed today."""
    records = Records(settings=work_tree.settings, rules=RuleSet(), history=History())
    if work_tree.git and (head := work_tree.git.commit_of("HEAD")):
        records = history_at(store, work_tree.name, work_tree.git, head, work_tree.settings, "work tree")
    add_work_tree(records, files, tree)
    return records
