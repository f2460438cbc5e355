"""Ingesting a repository's own sources. Whatever they name, they count for that repository alone."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

lazy from pathspec import GitIgnoreSpec

from govbot.dates import today
from govbot.errors import BadInput, GovbotError, Problem
from govbot.evidence.doubts import Doubt, digest
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.loading import has_days
from govbot.evidence.published_files import LAST_READ, gather_last_year, gather_published
from govbot.evidence.sources import (
    ARTIFACTS,
    Report,
    content_of,
    file_reports,
    in_memory,
    local_receipts,
    unreadable,
)
from govbot.evidence.stored_doubts import record_doubts
from govbot.git.command import SYMLINK, Git
from govbot.git.log import commit_time, versions
from govbot.git.outbox import outbox_of
from govbot.git.remote import RECEIPTS_REF, Tips, fetch, known_default, last_fetched
from govbot.repository import Repository
from govbot.settings.keys import Settings
from govbot.settings.layout import REPORT_ENDINGS
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.work_tree import WorkTree, settings_at
lazy from govbot.evidence.artifacts import ingest_artifacts
lazy from govbot.forge.credentials import authorised

_SOURCES = "the committed sources"
_COMMITTED = Cache("committed", str)
_SETTINGS = Cache("settings", tuple[str | None, Settings])


def work_tree_reports(work_tree: WorkTree) -> list[Report]:
    return [*local_receipts(work_tree), *file_reports(work_tree.settings.sources, inside=work_tree.root)]


def gather_work_tree(store: Store, work_tree: WorkTree, into: Ingested) -> None:
    """Sources that are missing are filed under the work tree, so that one no longer named is no doubt."""
    reports, sought = work_tree_reports(work_tree), [str(work_tree.root)]
    ingest(store, reports, work_tree.name, repo_is_fixed=True, into=into, sought=sought)


def gather_at_hand(store: Store, work_tree: WorkTree) -> None:
    """Ingest what needs no network: the work tree's sources, and published receipts as last fetched."""
    gather_work_tree(store, work_tree, Ingested())
    if not (git := work_tree.git):
        return
    repo, tips = work_tree.name, last_fetched(git)
    if tips.receipts:
        gather_published(store, repo, git, tips.receipts, Ingested())
    elif not LAST_READ.get(store, repo):
        cause = "the team's receipts have not been fetched here, so run `govbot review --dry-run`"
        doubt = Doubt(digest(RECEIPTS_REF), RECEIPTS_REF, cause, today())
        may_lack_some = outbox_of(git).exists() or (not tips.default and _team_publishes(git))
        record_doubts(store, {RECEIPTS_REF: [(repo, doubt)] * may_lack_some}, repo)


def fetch_published(work_tree: WorkTree) -> str:
    """A replay can look silent where the team has seen violations. Gives why this failed, if it did."""
    try:
        if work_tree.git and work_tree.git.origin_url():
            fetch(authorised(work_tree.git), receipts_only=True)
    except GovbotError as error:
        return f"The team's receipts could not be fetched, so `status` may lack violations. {error}"
    return ""


def _team_publishes(git: Git) -> bool:
    """Whether origin's default branch is set up to, since only the network could say if anyone has."""
    if not git.origin_url() or not (tip := known_default(git)):
        return False
    with suppress(BadInput):
        if (settings := settings_at(git, tip)) and (settings.publish or settings.artifacts.workflows):
            return True
    return bool(git.answer("grep", "-l", "govbot", tip, "--", ".github/workflows", ".gitea/workflows"))


@contextmanager
def gathering_remote(store: Store, repo: Repository, tips: Tips, into: Ingested) -> Iterator[None]:
    """Ingest its published receipts, committed reports and artifacts. Store any other runs in the block."""
    settings, finish = _settings(store, repo, tips.default), None
    if not tips.receipts:
        record_doubts(store, {RECEIPTS_REF: []}, repo.name)
    elif (
        repo.dry_run or LAST_READ.get(store, repo.name) or has_days(store, repo.name)
    ):  # a preview replays later
        gather_published(store, repo.name, repo.git, tips.receipts, into)
    else:
        finish = gather_last_year(store, repo.name, repo.git, tips.receipts, settings.set_aside, into)
    if tips.default and settings.sources:
        _gather_committed(store, repo, tips.default, settings.sources, into)
    else:
        record_doubts(store, {_SOURCES: []}, repo.name)
    if not settings.artifacts.workflows:
        record_doubts(store, {ARTIFACTS: []}, repo.name)
    else:
        ingest_artifacts(store, repo, tips, settings.artifacts, into)
    yield
    if finish:
        finish()


def _gather_committed(
    store: Store, repo: Repository, commit: str, sources: Sequence[str], into: Ingested
) -> None:
    """Ingest the reports on the default branch. A mirror has no work tree, and a clone's may lag."""
    git, last = repo.git, _COMMITTED.get(store, repo.name)
    if last == commit:
        return
    entries = git.entries(commit, [""])
    # These come first, so that today's version of a file settles the doubts of the one that it replaced.
    blobs = _overwritten(git, sources, last if last and git.commit_of(last) else None, commit, entries)
    already_read = repo.work_tree.settings.sources if repo.work_tree else ()
    at_hand = git.entries("HEAD", [""]) if repo.work_tree and git.commit_of("HEAD") else {}
    current, missing, replaced = [], [], {blob.path for blob in blobs}
    for source in sources:
        found = _reports_in(source, entries)
        if source in already_read:
            found = [path for path in found if at_hand.get(path) != entries[path] or path in replaced]
        elif not found:
            missing.append(
                unreadable(
                    Problem(source, None, "no report is committed there", "Check `sources`."), _SOURCES
                )
            )
        current += [_Blob(commit, path, entries[path][1], entries[path][0] == SYMLINK) for path in found]
    with git.blobs(blob.id for blob in (*blobs, *current)) as read:
        ingest(
            store, [_committed(git, read, blob) for blob in blobs], repo.name, repo_is_fixed=True, into=into
        )
        reports = [*(_committed(git, read, blob) for blob in current), *missing]
        ingest(store, reports, repo.name, repo_is_fixed=True, into=into, sought=[_SOURCES])
    _COMMITTED.put(store, repo.name, commit)


def _overwritten(
    git: Git, sources: Sequence[str], since: str | None, commit: str, present: Container[str]
) -> list[_Blob]:
    """The reports that were since replaced or removed, any of which may have held a violation."""
    past = [_Blob(*version) for version in versions(git, sources, since, commit)]
    latest = {blob.path: blob for blob in past}
    reports = {path for source in sources for path in _reports_in(source, latest)}
    current = {blob for path, blob in latest.items() if path in present}
    return [blob for blob in past if blob.path in reports and blob not in current]


def _reports_in(source: str, paths: Iterable[str]) -> list[str]:
    matched = GitIgnoreSpec.from_lines([f"/{source}"]).match_files(paths)
    return [path for path in matched if path == source or path.lower().endswith(REPORT_ENDINGS)]


class _Blob(NamedTuple):
    commit: str
    path: str
    id: str
    is_link: bool = False


def _committed(git: Git, read: Callable[[str], bytes], blob: _Blob) -> Report:
    def time() -> datetime:
        return commit_time(git, blob.path, blob.commit) or datetime.now(UTC)

    if blob.is_link:
        cause = "this is a symbolic link, which govbot does not follow"
        return unreadable(Problem(blob.path, None, cause, "Commit the report itself."), blob.path)
    return in_memory(blob.path, partial(content_of, read, blob.id), time)


def _settings(store: Store, repo: Repository, commit: str | None) -> Settings:
    known = None if repo.work_tree else _SETTINGS.get(store, repo.name)
    if known and known[0] == commit:
        return known[1]
    settings = repo.settings_at(commit)
    if not repo.work_tree:
        _SETTINGS.put(store, repo.name, (commit, settings))
    return settings
