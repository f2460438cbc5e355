"""Sending this machine's evidence to a ref on `origin`, so that a team needs no server."""

import csv
import io
import random
import shlex
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec
from filelock import FileLock

from govbot.core.dates import day_of
from govbot.core.layout import RECEIPTS_FOLDER, STATE_FOLDER
from govbot.core.reports.context import Context
from govbot.core.reports.read import read_report
from govbot.core.reports.receipts import as_receipt
from govbot.core.reports.sharing import shareable
from govbot.git import remote
from govbot.git.changes import listed_files
from govbot.git.commits import commit_tree, write_tree
from govbot.git.repository import Git, GitError
from govbot.model.errors import BadInput, Problem, Unreadable
from govbot.model.evidence import Count, Run
from govbot.service.project import Project
from govbot.service.sources import Report, file_reports, find_reports
from govbot.settings.operator import token_environment

_STATE = f"{STATE_FOLDER}/published.json"
_ATTEMPTS = 40
_FILE_BYTES = 4 * 2**20
_HOOK = "{command} publish --quiet </dev/null || true"


@dataclass
class Published:
    records: int = 0
    commit: str | None = None
    problems: list[Problem] = field(default_factory=list)


class _State(msgspec.Struct):
    """Which local files the remote held at `commit`. It saves work, and nothing depends on it."""

    commit: str = ""
    stamps: dict[str, str] = {}


def publish(project: Project, paths: Sequence[str] = (), at: datetime | None = None) -> Published:
    if not project.git or not project.git.origin_url():
        raise BadInput("Receipts are published to the remote `origin`, and this folder has none.")
    git, done = Git(project.root, token_environment(project.git.origin_url())), Published()
    with FileLock(project.state_folder() / "publish.lock"):
        for report in file_reports(find_reports(paths)):
            _keep_locally(project, _items(report, project, at, False, done.problems))
        try:
            _send(project, git, done)
        except GitError as error:
            error.add_note(f"Nothing is lost: {RECEIPTS_FOLDER} keeps it all for the next `govbot publish`.")
            raise
    return done


def _items(
    report: Report | Problem, project: Project, at: datetime | None, is_own: bool, problems: list[Problem]
) -> list[Run | Count]:
    if isinstance(report, Problem):
        problems.append(report)
        return []
    context = Context(report.name, project.name, datetime.now(UTC), report.time, at, is_own)
    try:
        with report.open() as stream:
            items = list(read_report(stream, context))
    except Unreadable as fault:
        items = [fault.at(report.name)]
    problems += (item for item in items if isinstance(item, Problem))
    evidence = [item for item in items if not isinstance(item, Problem)]
    ours = [item for item in evidence if item.repo.lower() == project.name.lower()]
    if len(ours) < len(evidence):
        problems.append(
            Problem(report.name, None, "runs of another repository were left out", "Publish them there.")
        )
    return ours


def _keep_locally(project: Project, items: Sequence[Run | Count]) -> None:
    """Reduced to what govbot keeps, and kept with the receipts in case the push fails."""
    files = {
        ".jsonl": b"".join(_line(item) for item in items if isinstance(item, Run)),
        ".csv": _table(items),
    }
    project.write(
        {f"{RECEIPTS_FOLDER}/{_name(data)}{ending}": data for ending, data in files.items() if data}
    )


def _send(project: Project, git: Git, done: Published) -> None:
    tip = remote.fetch(git, receipts_only=True).receipts
    state = _read_state(project)
    if not (tip and state.commit and git.is_ancestor(state.commit, tip)):
        state = _State()
    by_day: defaultdict[str, set[bytes]] = defaultdict(set)
    tables, tracked = {}, set(listed_files(git, untracked_too=False))
    for report in file_reports(find_reports(project.local_receipts(), inside=project.root)):
        if isinstance(report, Report) and state.stamps.get(Path(report.name).name) == report.stamp:
            continue
        before = len(done.problems)
        items = _items(report, project, None, True, done.problems)
        for run in (item for item in items if isinstance(item, Run)):
            by_day[f"{day_of(run.at):%Y/%m/%d}"].add(_line(shareable(run, tracked, project.root.as_posix())))
        if table := _table(items):
            tables[f"counts/{_name(table)}.csv"] = table
        if isinstance(report, Report) and len(done.problems) == before:
            state.stamps[Path(report.name).name] = report.stamp
    if tip := _push(git, tip, by_day, tables, done):
        state.commit = tip
        project.write({_STATE: msgspec.json.encode(state)})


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


def _read_state(project: Project) -> _State:
    try:
        return msgspec.json.decode(project.read(_STATE) or b"{}", type=_State)
    except msgspec.DecodeError:
        return _State()


def install_pre_push(project: Project) -> str:
    """Publish on every push, since what a hook stopped on a laptop never shows on a clean main."""
    hook, is_usual_place = _pre_push_hook(project)
    if is_usual_place and not hook.exists():
        line = _HOOK.format(command=f"{shlex.quote(sys.executable)} -P -m govbot")
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n# A failure to publish never stops a push.\n{line}\n")
        hook.chmod(0o755)
    if publishes_on_push(project):
        return "Each `git push` now publishes this machine's receipts."
    line = _HOOK.format(command="govbot")
    return f"You have hooks of your own, so add this line to your pre-push hook: {line}"


def publishes_on_push(project: Project) -> bool:
    hook, _ = _pre_push_hook(project)
    return hook.is_file() and b"govbot publish" in hook.read_bytes()


def _pre_push_hook(project: Project) -> tuple[Path, bool]:
    if not project.git:
        raise BadInput("A pre-push hook needs a git repository.")
    # The last value is the one that govbot passes to keep hooks from running.
    chosen = project.git.text("config", "--type=path", "--get-all", "core.hooksPath").splitlines()[:-1]
    folder = chosen[-1] if chosen else f"{project.git.text('rev-parse', '--git-common-dir')}/hooks"
    return project.root / folder / "pre-push", not chosen
