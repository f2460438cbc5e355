"""Publishing receipts, and the doubts met in reading them, to a ref of origin."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from govbot.dates import SECONDS_A_DAY, day_of
from govbot.errors import BadInput, Problem
from govbot.evidence.clearing import clear
from govbot.evidence.doubts import BadRecord, Doubt, digest
from govbot.evidence.parcel import Parcel, counts_tables, name_for, read_evidence, receipt_line
from govbot.evidence.published_ref import as_files, push
from govbot.evidence.runs import Count, Run
from govbot.evidence.sharing import shareable_doubt
from govbot.evidence.sources import file_reports, identities, local_receipts
from govbot.forge.credentials import authorised
from govbot.git import remote
from govbot.git.changes import listed_files
from govbot.git.command import Git, GitError
from govbot.git.outbox import publishing_from
from govbot.settings.layout import RECEIPTS_FOLDER, STATE_FOLDER
from govbot.work_tree import WorkTree
lazy from govbot.store.opening import open_store
lazy from govbot.store.repositories import names_of

_STATE = f"{STATE_FOLDER}/published.json"


@dataclass
class Published:
    records: int = 0
    commit: str | None = None
    problems: list[Problem] = field(default_factory=list)


class _Sent(msgspec.Struct):
    stamp: str = ""
    runs: set[str] = set()  # each by `_gist`


class _State(msgspec.Struct):
    """What this machine has published. Without it, publishing is slower and settles no doubt."""

    last_file: str = ""  # if the ref has lost it, the ref was reset and all must be sent again
    sent: dict[str, _Sent] = {}  # by local file
    doubts: dict[str, list[Doubt]] = {}  # by report
    settled: set[str] = set()  # the doubts that are still to be taken off the remote

    def note(self, identity: str, met: list[Doubt], evidence: Sequence[Run | Count] = ()) -> bool:
        """Make these a report's doubts, and say whether any is new."""
        earliest = day_of(min(item.at for item in evidence)) if evidence else None
        before = {doubt.id: doubt for doubt in self.doubts.pop(identity, [])}
        now = {name: doubt for name, doubt in before.items() if not doubt.is_settled_by(earliest)}
        now |= {doubt.id: doubt for doubt in met}
        self.doubts |= {identity: list(now.values())} if now else {}
        self.settled = (self.settled | before.keys()) - now.keys()
        return not now.keys() <= before.keys()


def publish(work_tree: WorkTree, paths: Sequence[str] = (), at: datetime | None = None) -> Published:
    if not work_tree.git or not work_tree.git.origin_url():
        raise BadInput("Receipts are published to the remote `origin`, and this folder has none.")
    git, done = authorised(work_tree.git), Published()
    with FileLock(work_tree.home.state_folder() / "publish.lock"):
        state, now = _read_state(work_tree), datetime.now(UTC)
        for identity in identities(paths):
            state.note(identity, [])
        for report in file_reports(paths):
            evidence, problems = read_evidence(report, report.context(work_tree.name, False, at, now))
            ours, others = _ours(evidence, work_tree)
            if others:
                problems.append(_left_out(others, report.name))
            unread = [one for one in problems if not isinstance(one, BadRecord) or one.content]
            state.note(report.identity, report.doubts(unread, now), evidence)
            done.problems += problems
            _keep_locally(work_tree, ours)
        if paths:
            work_tree.home.write({_STATE: msgspec.json.encode(state)})
        try:
            _send(work_tree, git, state, done)
        except GitError as error:
            error.add_note(f"Nothing is lost: {RECEIPTS_FOLDER} keeps it all for the next `govbot publish`.")
            raise
    return done


def _ours(
    evidence: Sequence[Run | Count], work_tree: WorkTree
) -> tuple[list[Run | Count], list[Run | Count]]:
    """Those of this repository, under any name that it has had, and the rest."""
    names = {work_tree.name.lower()}
    if any(item.repo.lower() not in names for item in evidence):
        with open_store(work_tree) as store:
            names = names_of(store, work_tree.name)
    ours = [one for one in evidence if one.repo.lower() in names]
    return ours, [one for one in evidence if one.repo.lower() not in names]


def _left_out(others: Sequence[Run | Count], path: str) -> Problem:
    """If they have violations it is a doubt, since their name may be one that this repository had."""
    found = (result for one in others for result in (one.results if isinstance(one, Run) else [one]))
    fired = tuple(sorted({one.rule for one in found if one.violations}))
    cause, content = "runs of another repository were left out", digest(others) if fired else ""
    return BadRecord(path, None, cause, "Publish them there.", content=content, rules=fired)


def _keep_locally(work_tree: WorkTree, items: Sequence[Run | Count]) -> None:
    """Reduced to what govbot keeps, and kept with the receipts in case the push fails."""
    lines = b"".join(receipt_line(item) for item in items if isinstance(item, Run))
    files = [(lines, ".jsonl"), *((table, ".csv") for table in counts_tables(items))]
    work_tree.home.write(
        {f"{RECEIPTS_FOLDER}/{name_for(data)}{ending}": data for data, ending in files if data}
    )


def _send(work_tree: WorkTree, clone: Git, state: _State, done: Published) -> None:
    git, now = publishing_from(clone), datetime.now(UTC)
    tip = remote.fetch(git, receipts_only=True).receipts
    earlier = state.sent if tip and state.last_file and git.entries(tip, [state.last_file]) else {}
    parcel, tracked = Parcel(), set(listed_files(clone, untracked_too=False))
    reports, state.sent = local_receipts(work_tree), {}
    for report in reports:
        sent = state.sent[report.identity] = earlier.get(report.identity) or _Sent()
        if report.stamp and sent.stamp == report.stamp:
            continue
        items, problems = read_evidence(report, report.context(work_tree.name, True, None, now))
        done.problems += problems if state.note(report.identity, report.doubts(problems, now), items) else []
        gists = {_gist(item): item for item in items if isinstance(item, Run)}
        news: list[Run | Count] = [run for gist, run in gists.items() if gist not in sent.runs]
        news += (item for item in items if isinstance(item, Count))
        parcel.add(news, tracked, work_tree.root.as_posix())
        sent.stamp, sent.runs = report.stamp, set(gists)
    state.last_file = max(as_files(parcel), default=state.last_file)
    parcel.doubts = dict.fromkeys(state.settled)
    for doubt in chain.from_iterable(state.doubts.values()):
        parcel.doubts[doubt.id] = shareable_doubt(doubt, tracked)
    tip, files = push(git, tip, parcel)
    done.commit = tip if files else None
    done.records = sum(data.count(b"\n") - path.endswith(".csv") for path, data in files.items() if data)
    if tip:
        state.settled = set()
        work_tree.home.write({_STATE: msgspec.json.encode(state)})
        whole = (one for one in reports if one.identity not in state.doubts and one.name not in tracked)
        clear(work_tree, list(whole), now)


def _gist(run: Run) -> str:
    """A session that has only gone on for longer is not sent again."""
    if run.session and not any(result.violations for result in run.results):
        run = replace(run, at=run.at // SECONDS_A_DAY)
    return name_for(msgspec.msgpack.encode(run))


def _read_state(work_tree: WorkTree) -> _State:
    try:
        return msgspec.json.decode(work_tree.home.read(_STATE) or b"{}", type=_State)
    except msgspec.DecodeError:
        return _State()
