"""Ingesting the files of the published ref."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial

from msgspec import structs

from govbot.dates import day_of, today
from govbot.evidence.days import Recorded
from govbot.evidence.doubts import DOUBTS_FOLDER, Doubt, read_published
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.saving import add_days
from govbot.evidence.sources import content_of, in_memory
from govbot.evidence.stored_doubts import record_doubts
from govbot.git.blobs import next_of, read_blobs
from govbot.git.command import Git
from govbot.git.log import Arrival, arrivals
from govbot.git.remote import RECEIPTS_REF
from govbot.settings.keys import SetAside
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.text import one_line
lazy from govbot.evidence.old_days import old_days
lazy from govbot.evidence.published_ref import day_of_file

LAST_READ = Cache("published", str)  # the last commit whose files were all read


def gather_published(store: Store, repo: str, git: Git, tip: str, into: Ingested) -> None:
    """Ingest the files that were published since the tip that was last read."""
    if (last := LAST_READ.get(store, repo)) != tip:
        _ingest(store, repo, git, arrivals(git, last if last and git.commit_of(last) else None, tip), into)
        LAST_READ.put(store, repo, tip)


def gather_last_year(
    store: Store, repo: str, git: Git, tip: str, set_aside: Sequence[SetAside], into: Ingested
) -> Callable[[], None]:
    """The same for a new store, which takes older days by their figures. The next reading is a whole one.

    Figures cannot be joined with other runs, so call what this gives once everything else is stored.
    """
    files = arrivals(git, None, tip)
    old = old_days(git, tip, {path: one.blob for path, one in files.items() if one.blob}, set_aside, today())
    days = {one.day for one in old.days}
    _ingest(store, repo, git, {path: files[path] for path in files if day_of_file(path) not in days}, into)
    if not days:
        LAST_READ.put(store, repo, tip)
    return partial(_add_old_days, store, repo, git, files, old, into)


def _add_old_days(
    store: Store, repo: str, git: Git, files: Mapping[str, Arrival], old: Recorded, into: Ingested
) -> None:
    if old.days and (shared := add_days(store, repo, old)):
        _ingest(store, repo, git, {path: files[path] for path in files if day_of_file(path) in shared}, into)


def _ingest(store: Store, repo: str, git: Git, new: Mapping[str, Arrival], into: Ingested) -> None:
    now = datetime.now(UTC)
    doubts = {f"{RECEIPTS_REF}:{path}": list[tuple[str | None, Doubt]]() for path in new}
    blobs = {path: one.blob for path, one in new.items() if one.blob}
    git.obtain(blobs.values() if git.is_partial else ())
    said = {path: blob for path, blob in blobs.items() if path.startswith(DOUBTS_FOLDER)}
    for path, (_, data) in zip(said, read_blobs(git, said.values()), strict=True):
        if doubt := read_published(data or b"", min(day_of(new[path].at), now.date())):
            doubt = structs.replace(doubt, publisher=one_line(new[path].author))
            doubts[f"{RECEIPTS_REF}:{path}"].append((repo, doubt))
            del blobs[path]
    # Reports are opened in order, so git unpacks the next ones while one is being read.
    with closing(read_blobs(git, blobs.values())) as contents:
        read, reports = partial(next_of, contents), []
        for path, blob in blobs.items():
            name, time = f"{RECEIPTS_REF}:{path}", datetime.fromtimestamp(new[path].at, UTC)
            content = partial(content_of, read, blob)
            reports.append(in_memory(name, content, partial(min, time, now), one_line(new[path].author)))
            del doubts[name]
        ingest(store, reports, repo, repo_is_fixed=True, into=into)
    into.doubts += record_doubts(store, doubts | {RECEIPTS_REF: []}, repo)
