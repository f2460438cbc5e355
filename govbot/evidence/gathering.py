"""Ingesting a repository's own sources. Whatever they name, they count for that repository alone."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from msgspec import structs
lazy from pathspec import GitIgnoreSpec

from govbot.dates import day_of, today
from govbot.errors import BadInput, Problem, Unreadable
from govbot.evidence.days import Recorded
from govbot.evidence.doubts import DOUBTS_FOLDER, Doubt, digest, read_published
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.loading import read_recorded
from govbot.evidence.saving import move_violations
from govbot.evidence.sources import (
    ARTIFACTS,
    Report,
    file_reports,
    in_memory,
    local_receipts,
    unreadable,
)
from govbot.evidence.stored_doubts import record_doubts
from govbot.git.blobs import read_blobs
from govbot.git.command import SYMLINK, Git, GitError, within_limit
from govbot.git.log import arrivals, commit_time, commit_times, versions
from govbot.git.outbox import outbox_of
from govbot.git.remote import RECEIPTS_REF, Tips, known_default, last_fetched
from govbot.repository import Repository
from govbot.settings.keys import SetAside, Settings
from govbot.settings.layout import REPORT_ENDINGS
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.text import one_line
from govbot.work_tree import WorkTree, settings_at
lazy from govbot.evidence.artifacts import ingest_artifacts

_SOURCES = "the committed sources"
_PUBLISHED = Cache("published", str)  # the last commit whose reports were read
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
    elif not _PUBLISHED.get(store, repo):
        cause = "the team's receipts have not been fetched here, so run `govbot review --dry-run`"
        doubt = Doubt(digest(RECEIPTS_REF), RECEIPTS_REF, cause, today())
        may_lack_some = outbox_of(git).exists() or (not tips.default and _team_publishes(git))
        record_doubts(store, {RECEIPTS_REF: [(repo, doubt)] * may_lack_some}, repo)


def _team_publishes(git: Git) -> bool:
    """Whether origin's default branch is set up to, since only the network could say if anyone has."""
    if not git.origin_url() or not (tip := known_default(git)):
        return False
    with suppress(BadInput):
        if (settings := settings_at(git, tip)) and (settings.publish or settings.artifacts.workflows):
            return True
    return bool(git.answer("grep", "-l", "govbot", tip, "--", ".github/workflows", ".gitea/workflows"))


def gather_remote(store: Store, repo: Repository, tips: Tips, into: Ingested) -> None:
    """Ingest its published receipts, committed reports and artifacts."""
    if tips.receipts:
        gather_published(store, repo.name, repo.git, tips.receipts, into)
    else:
        record_doubts(store, {RECEIPTS_REF: []}, repo.name)
    settings = _settings(store, repo, tips.default)
    if tips.default and settings.sources:
        _gather_committed(store, repo, tips.default, settings.sources, into)
    else:
        record_doubts(store, {_SOURCES: []}, repo.name)
    if not settings.artifacts.workflows:
        record_doubts(store, {ARTIFACTS: []}, repo.name)
    else:
        ingest_artifacts(store, repo, tips, settings.artifacts, into)


def gather_published(store: Store, repo: str, git: Git, tip: str, into: Ingested) -> None:
    """Ingest the files that were published since the tip that was last read."""
    last = _PUBLISHED.get(store, repo)
    if last == tip:
        return
    new, now = arrivals(git, last if last and git.commit_of(last) else None, tip), datetime.now(UTC)
    doubts = {f"{RECEIPTS_REF}:{path}": list[tuple[str | None, Doubt]]() for path in new}
    blobs = {path: one.blob for path, one in new.items() if one.blob}
    git.obtain(blobs.values() if git.is_partial else ())
    said = {path: blob for path, blob in blobs.items() if path.startswith(DOUBTS_FOLDER)}
    for path, (_, data) in zip(said, read_blobs(git, said.values()), strict=True):
        if doubt := read_published(data or b"", min(day_of(new[path].at), now.date())):
            doubt = structs.replace(doubt, publisher=one_line(new[path].author))
            doubts[f"{RECEIPTS_REF}:{path}"].append((repo, doubt))
            del blobs[path]
    with closing(read_blobs(git, blobs.values())) as contents:
        read, reports = partial(_next_of, contents), []
        for path, blob in blobs.items():
            name, time = f"{RECEIPTS_REF}:{path}", datetime.fromtimestamp(new[path].at, UTC)
            content = partial(_content, read, blob)
            reports.append(in_memory(name, content, partial(min, time, now), one_line(new[path].author)))
            del doubts[name]
        ingest(store, reports, repo, repo_is_fixed=True, into=into)
    into.doubts += record_doubts(store, doubts | {RECEIPTS_REF: []}, repo)
    _PUBLISHED.put(store, repo, tip)


def _next_of(contents: Iterator[tuple[str, bytes | None]], blob: str) -> bytes:
    """Reports are opened in order, so git unpacks the next ones while one is being read."""
    data = next((data for name, data in contents if name == blob), None)
    if data is None:
        raise GitError(f"git cannot read the object {blob}. Run `git fsck`.")
    return data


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
    return in_memory(blob.path, partial(_content, read, blob.id), time)


def _content(read: Callable[[str], bytes], blob: str) -> bytes:
    try:
        return within_limit("this report", read(blob))
    except BadInput as error:
        raise Unreadable(str(error).rstrip(".")) from None


def _settings(store: Store, repo: Repository, commit: str | None) -> Settings:
    known = None if repo.work_tree else _SETTINGS.get(store, repo.name)
    if known and known[0] == commit:
        return known[1]
    settings = repo.settings_at(commit)
    if not repo.work_tree:
        _SETTINGS.put(store, repo.name, (commit, settings))
    return settings


def read_dated(store: Store, repo: str, git: Git | None, set_aside: Sequence[SetAside]) -> Recorded:
    """What is recorded, once no violation is dated before the commit that it judged."""
    recorded = read_recorded(store, repo, set_aside)
    first = {commit: day.day for day in reversed(recorded.days) for commit, _ in day.failed_commits}
    made, now = commit_times(git, first) if git and first else {}, datetime.now(UTC).timestamp()
    if late := {
        f"git:{commit}": at for commit, at in made.items() if first[commit] < day_of(at) and at <= now
    }:
        move_violations(store, repo, late)
        return read_recorded(store, repo, set_aside)
    return recorded
