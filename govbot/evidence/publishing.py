"""Publishing receipts to a ref of origin, by command or at each push."""

import csv
import io
import random
import re
import shlex
import sys
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from govbot.dates import day_of
from govbot.errors import BadInput, Problem, Unreadable
from govbot.evidence.reports.context import ReportContext
from govbot.evidence.reports.read import read_report
from govbot.evidence.reports.receipts import as_receipt
from govbot.evidence.runs import Count, Run
from govbot.evidence.sources import Report, file_reports, find_reports
from govbot.forge.access import token_environment
from govbot.git import remote
from govbot.git.changes import listed_files
from govbot.git.command import Git, GitError
from govbot.git.commits import commit_tree, write_tree
from govbot.settings.layout import RECEIPTS_FOLDER, STATE_FOLDER
from govbot.work_tree import WorkTree

_OWN_CODE = re.compile(
    r"exit -?\d{1,3}|commit [0-9a-f]{0,12}|timed out|cannot start|crashed|too large|not found|abstained"
    r"|no (?:check|manifest|such policy|time)|bad (?:arguments|result)|content unknown|dated in the future"
    r"|outside the repository|unreadable (?:manifest|shell line|state)|false_(?:acceptance|rejection)"
    r"|error|abstention"
)
_PLACE = re.compile(r"(.+?)(:\d{1,7})?(?::.*)?")
_DIGEST = re.compile(r"(?:(?:git|sha256):)?(?:[0-9a-f]{1,64}|unborn)|")


def shareable(run: Run, tracked: Container[str], root: str) -> Run:
    """The run with no free text: any checker may have written its details and named its input."""
    results = tuple(
        replace(result, detail=_detail(result.detail.removeprefix(f"{root}/"), tracked))
        for result in run.results
    )
    return replace(run, results=results, subject=_digest(run.subject), version=_digest(run.version))


def _detail(text: str, tracked: Container[str]) -> str:
    if _OWN_CODE.fullmatch(text):
        return text
    place = _PLACE.fullmatch(text)
    return place[1] + (place[2] or "") if place and place[1] in tracked else ""


def _digest(text: str) -> str:
    return text if _DIGEST.fullmatch(text) else f"sha256:{sha256(text.encode()).hexdigest()}"


_STATE = f"{STATE_FOLDER}/published.json"
_ATTEMPTS = 40
_FILE_BYTES = 4 * 2**20


@dataclass
class Published:
    records: int = 0
    commit: str | None = None
    problems: list[Problem] = field(default_factory=list)


class _AlreadySent(msgspec.Struct):
    """Which local files the remote held at `commit`. It saves work, and nothing depends on it."""

    commit: str = ""
    stamps: dict[str, str] = {}


def publish(work_tree: WorkTree, paths: Sequence[str] = (), at: datetime | None = None) -> Published:
    if not work_tree.git or not work_tree.git.origin_url():
        raise BadInput("Receipts are published to the remote `origin`, and this folder has none.")
    git, done = Git(work_tree.root, token_environment(work_tree.git.origin_url())), Published()
    with FileLock(work_tree.state_folder() / "publish.lock"):
        for report in file_reports(find_reports(paths)):
            _keep_locally(work_tree, _items(report, work_tree, at, False, done.problems))
        try:
            _send(work_tree, git, done)
        except GitError as error:
            error.add_note(f"Nothing is lost: {RECEIPTS_FOLDER} keeps it all for the next `govbot publish`.")
            raise
    return done


def _items(
    report: Report | Problem, work_tree: WorkTree, at: datetime | None, is_own: bool, problems: list[Problem]
) -> list[Run | Count]:
    if isinstance(report, Problem):
        problems.append(report)
        return []
    context = ReportContext(report.name, work_tree.name, datetime.now(UTC), report.time, at, is_own)
    try:
        with report.open() as stream:
            items = list(read_report(stream, context))
    except Unreadable as fault:
        items = [fault.at(report.name)]
    problems += (item for item in items if isinstance(item, Problem))
    evidence = [item for item in items if not isinstance(item, Problem)]
    ours = [item for item in evidence if item.repo.lower() == work_tree.name.lower()]
    if len(ours) < len(evidence):
        problems.append(
            Problem(report.name, None, "runs of another repository were left out", "Publish them there.")
        )
    return ours


def _keep_locally(work_tree: WorkTree, items: Sequence[Run | Count]) -> None:
    """Reduced to what govbot keeps, and kept with the receipts in case the push fails."""
    files = {
        ".jsonl": b"".join(_line(item) for item in items if isinstance(item, Run)),
        ".csv": _table(items),
    }
    work_tree.write(
        {f"{RECEIPTS_FOLDER}/{_name(data)}{ending}": data for ending, data in files.items() if data}
    )


def _send(work_tree: WorkTree, git: Git, done: Published) -> None:
    tip = remote.fetch(git, receipts_only=True).receipts
    state = _read_state(work_tree)
    if not (tip and state.commit and git.is_ancestor(state.commit, tip)):
        state = _AlreadySent()
    by_day: defaultdict[str, set[bytes]] = defaultdict(set)
    tables, tracked = {}, set(listed_files(git, untracked_too=False))
    for report in file_reports(find_reports(work_tree.local_receipts(), inside=work_tree.root)):
        if isinstance(report, Report) and state.stamps.get(Path(report.name).name) == report.stamp:
            continue
        before = len(done.problems)
        items = _items(report, work_tree, None, True, done.problems)
        for run in (item for item in items if isinstance(item, Run)):
            by_day[f"{day_of(run.at):%Y/%m/%d}"].add(
                _line(shareable(run, tracked, work_tree.root.as_posix()))
            )
        if table := _table(items):
            tables[f"counts/{_name(table)}.csv"] = table
        if isinstance(report, Report) and len(done.problems) == before:
            state.stamps[Path(report.name).name] = report.stamp
    if tip := _push(git, tip, by_day, tables, done):
        state.commit = tip
        work_tree.write({_STATE: msgspec.json.encode(state)})


def _push(
    git: Git, tip: str | None, by_day: Mapping[str, set[bytes]], tables: Mapping[str, bytes], done: Published
) -> str | None:
    """Files are only ever added, under their own digest, so losing a race means only building again."""
    attempts = 0
    while files := _missing(git, tip, by_day, tables):
        commit = commit_tree(git, write_tree(git, tip, files), tip, "Add receipts\n", sign=False)
        try:
            remote.push(git, remote.RECEIPTS_REF, commit, tip)
        except GitError as error:
            attempts += 1
            time.sleep(random.uniform(0, min(0.05 * attempts, 2)))
            earlier, tip = tip, remote.fetch(git, receipts_only=True).receipts
            if attempts == _ATTEMPTS or (tip == earlier and "lock" not in str(error)):
                raise
        else:
            done.commit = commit
            done.records = sum(data.count(b"\n") - path.endswith(".csv") for path, data in files.items())
            return commit
    return tip


def _missing(
    git: Git, tip: str | None, by_day: Mapping[str, set[bytes]], tables: Mapping[str, bytes]
) -> dict[str, bytes]:
    there = git.files(tip, [*by_day, *tables], lambda _: True) if tip and (by_day or tables) else {}
    lines = {line for data in there.values() for line in data.splitlines(keepends=True)}
    files = {path: data for path, data in tables.items() if path not in there}
    for day, mine in by_day.items():
        files |= {f"{day}/{_name(data)}.jsonl": data for data in _in_files(sorted(mine - lines))}
    return files


def _in_files(lines: Iterable[bytes]) -> list[bytes]:
    files: list[bytearray] = []
    for line in lines:
        if not files or len(files[-1]) + len(line) > _FILE_BYTES:
            files.append(bytearray())
        files[-1] += line
    return list(map(bytes, files))


def _line(run: Run) -> bytes:
    return msgspec.json.encode(as_receipt(run)) + b"\n"


def _table(items: Iterable[Run | Count]) -> bytes:
    counts = (item for item in items if isinstance(item, Count))
    rows = sorted(
        (datetime.fromtimestamp(c.at, UTC).isoformat(), c.rule, c.violations, c.runs) for c in counts
    )
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [("date", "rule", "violations", "runs"), *rows] if rows else []
    )
    return text.getvalue().encode()


def _name(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


def _read_state(work_tree: WorkTree) -> _AlreadySent:
    try:
        return msgspec.json.decode(work_tree.read(_STATE) or b"{}", type=_AlreadySent)
    except msgspec.DecodeError:
        return _AlreadySent()


_HOOK = "{command} publish --quiet </dev/null || true"


def install_pre_push(work_tree: WorkTree) -> str:
    """Publish on every push, since what a hook stopped on a laptop never shows on a clean main."""
    hook, is_usual_place = _pre_push_hook(work_tree)
    if is_usual_place and not hook.exists():
        line = _HOOK.format(command=f"{shlex.quote(sys.executable)} -P -m govbot")
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n# A failure to publish never stops a push.\n{line}\n")
        hook.chmod(0o755)
    if publishes_on_push(work_tree):
        return "Each `git push` now publishes this machine's receipts."
    line = _HOOK.format(command="govbot")
    return f"You have hooks of your own, so add this line to your pre-push hook: {line}"


def publishes_on_push(work_tree: WorkTree) -> bool:
    hook, _ = _pre_push_hook(work_tree)
    return hook.is_file() and b"govbot publish" in hook.read_bytes()


def _pre_push_hook(work_tree: WorkTree) -> tuple[Path, bool]:
    if not work_tree.git:
        raise BadInput("A pre-push hook needs a git repository.")
    # The last value is the one that govbot passes to keep hooks from running.
    chosen = work_tree.git.text("config", "--type=path", "--get-all", "core.hooksPath").splitlines()[:-1]
    folder = chosen[-1] if chosen else f"{work_tree.git.text('rev-parse', '--git-common-dir')}/hooks"
    return work_tree.root / folder / "pre-push", not chosen
