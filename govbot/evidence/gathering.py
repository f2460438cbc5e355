"""Ingesting a repository's own sources. Whatever they name, they count for that repository alone."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from govbot.errors import BadInput, Problem, Unreadable
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.sources import Report, file_reports, find_reports, in_memory
from govbot.git.command import SYMLINK, Git, within_limit
from govbot.git.log import commit_time, versions
from govbot.git.remote import RECEIPTS_REF, Tips, last_fetched
from govbot.repository import Repository
from govbot.settings.keys import Settings
from govbot.settings.layout import REPORT_ENDINGS
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.work_tree import WorkTree

_PUBLISHED = Cache("published", str)  # the last commit whose reports were all read
_COMMITTED = Cache("committed", str)
_SETTINGS = Cache("settings", tuple[str | None, Settings])


def work_tree_reports(work_tree: WorkTree) -> Sequence[Report | Problem]:
    return file_reports(
        find_reports([*work_tree.local_receipts(), *work_tree.settings.sources], inside=work_tree.root),
        may_deepen=False,
    )


def gather_work_tree(store: Store, work_tree: WorkTree, into: Ingested) -> None:
    if reports := work_tree_reports(work_tree):
        ingest(store, reports, work_tree.name, repo_is_fixed=True, into=into)


def gather_at_hand(store: Store, work_tree: WorkTree) -> list[Problem]:
    """Ingest what needs no network: the work tree's sources, and published receipts as last fetched."""
    gathered = Ingested()
    gather_work_tree(store, work_tree, gathered)
    if work_tree.git and (tip := last_fetched(work_tree.git).receipts):
        gather_published(store, work_tree.name, work_tree.git, tip, gathered)
    return gathered.problems


def gather_remote(store: Store, repo: "Repository", tips: Tips, into: Ingested) -> None:
    """Ingest its published receipts, committed reports and artifacts."""
    if tips.receipts:
        gather_published(store, repo.name, repo.git, tips.receipts, into)
    settings = _settings(store, repo, tips.default)
    if tips.default and settings.sources:
        _gather_committed(store, repo, tips.default, settings.sources, into)
    if settings.artifacts.workflows and repo.forge:
        from govbot.evidence.artifacts import ingest_artifacts

        ingest_artifacts(store, repo.name, repo.forge, settings.artifacts, into)
    elif settings.artifacts.workflows:
        into.problems.append(
            Problem("GitHub Actions artifacts", None, "they need a token", "Set GOVBOT_TOKEN.")
        )


def gather_published(store: Store, repo: str, git: Git, tip: str, into: Ingested) -> None:
    """Ingest the published files that were added since the tip that was last read whole."""
    last = _PUBLISHED.get(store, repo)
    if last == tip:
        return
    old = git.entries(last, [""]) if last and git.commit_of(last) else {}
    new = {path: entry for path, entry in git.entries(tip, [""]).items() if old.get(path) != entry}
    if _ingest_blobs(store, repo, git, _at(tip, new), f"{RECEIPTS_REF}:", into):
        _PUBLISHED.put(store, repo, tip)


def _gather_committed(
    store: Store, repo: "Repository", commit: str, sources: Sequence[str], into: Ingested
) -> None:
    """Ingest the reports on the default branch. A mirror has no work tree, and a clone's may lag."""
    git, last = repo.git, _COMMITTED.get(store, repo.name)
    if last == commit:
        return
    entries, faults = git.entries(commit, [""]), len(into.problems)
    already_read = repo.work_tree.settings.sources if repo.work_tree else ()
    at_hand = git.entries("HEAD", [""]) if repo.work_tree and git.commit_of("HEAD") else {}
    wanted: dict[str, tuple[str, str]] = {}
    for source in sources:
        found = {path: entries[path] for path in _reports_in(source, entries)}
        if source in already_read:
            found = {path: entry for path, entry in found.items() if at_hand.get(path) != entry}
        elif not found:
            into.problems.append(Problem(source, None, "no report is committed there", "Check `sources`."))
        wanted |= found
    _ingest_blobs(store, repo.name, git, _at(commit, wanted), "", into)
    # What is wrong with a report that was overwritten cannot be mended now, so it holds nothing back.
    earlier = _overwritten(git, sources, last if last and git.commit_of(last) else None, commit, entries)
    _ingest_blobs(store, repo.name, git, earlier, "", Ingested())
    if len(into.problems) == faults:
        _COMMITTED.put(store, repo.name, commit)


def _overwritten(
    git: Git, sources: Sequence[str], since: str | None, commit: str, present: Container[str]
) -> list["_Blob"]:
    """The reports that were since replaced or removed, any of which may have held a violation."""
    past = [_Blob(*version) for version in versions(git, sources, since, commit)]
    latest = {blob.path: blob for blob in past}
    reports = {path for source in sources for path in _reports_in(source, latest)}
    current = {blob for path, blob in latest.items() if path in present}
    return [blob for blob in past if blob.path in reports and blob not in current]


def _reports_in(source: str, paths: Iterable[str]) -> list[str]:
    from pathspec import GitIgnoreSpec

    matched = GitIgnoreSpec.from_lines([f"/{source}"]).match_files(paths)
    return [path for path in matched if path == source or path.lower().endswith(REPORT_ENDINGS)]


class _Blob(NamedTuple):
    commit: str
    path: str
    id: str
    is_link: bool = False


def _at(commit: str, entries: Mapping[str, tuple[str, str]]) -> list[_Blob]:
    return [_Blob(commit, path, blob, mode == SYMLINK) for path, (mode, blob) in entries.items()]


def _ingest_blobs(
    store: Store, repo: str, git: Git, blobs: Sequence[_Blob], prefix: str, into: Ingested
) -> bool:
    def content(read: Callable[[str], bytes], blob: _Blob) -> bytes:
        if blob.is_link:
            raise Unreadable(
                "this is a symbolic link, which govbot does not follow", "Commit the report itself."
            )
        try:
            return within_limit("this report", read(blob.id))
        except BadInput as error:
            raise Unreadable(str(error).rstrip(".")) from None

    def report(read: Callable[[str], bytes], blob: _Blob) -> Report:
        made = in_memory(prefix + blob.path, partial(content, read, blob), partial(committed, blob))
        return replace(made, identity=f"{blob.commit}:{blob.path}")

    def committed(blob: _Blob) -> datetime:
        return commit_time(git, blob.path, blob.commit) or datetime.now(UTC)

    before = len(into.problems)
    if blobs:
        with git.blobs(blob.id for blob in blobs) as read:
            ingest(store, [report(read, blob) for blob in blobs], repo, repo_is_fixed=True, into=into)
    return len(into.problems) == before


def _settings(store: Store, repo: "Repository", commit: str | None) -> Settings:
    known = None if repo.work_tree else _SETTINGS.get(store, repo.name)
    if known and known[0] == commit:
        return known[1]
    settings = repo.settings_at(commit)
    if not repo.work_tree:
        _SETTINGS.put(store, repo.name, (commit, settings))
    return settings
