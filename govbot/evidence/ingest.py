"""Reading reports into the store."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from hashlib import sha256

from govbot.dates import day_of
from govbot.errors import Problem, Unreadable
from govbot.evidence.claims import Claims
from govbot.evidence.copies import Copies
from govbot.evidence.doubts import BadRecord, Doubt, FewProblems
from govbot.evidence.merging import fold_sessions
from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.rows import Batch, batches
from govbot.evidence.runs import FINDINGS, Count, Run, Source
from govbot.evidence.saving import RunWriter, ingested_stamps
from govbot.evidence.sources import Report
from govbot.evidence.stored_doubts import record_doubts
from govbot.parallel import Progress, ahead
from govbot.rules.history import Life, Name
from govbot.store.database import Store
from govbot.work_tree import WorkTree
lazy from govbot.evidence.reports.read import read_report
lazy from govbot.rules.compile import compile_rules

_NEVER = 2**37
_WORTH_A_PROCESS = 8 * 2**20  # bytes


@dataclass
class Ingested:
    reports: int = 0
    unchanged: int = 0
    runs: int = 0
    new: int = 0
    without_passes: int = 0  # other tools' runs that vouch for nothing
    violations: int = 0
    repos: set[str] = field(default_factory=set)
    fired: Counter[tuple[str, str]] = field(default_factory=Counter)  # in this repository, by tool and id
    problems: list[Problem] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # those that the store did not know of
    failures: list[Problem] = field(default_factory=list)  # of the forge, which fail a cycle as doubts do not


@dataclass
class _Part(Ingested):
    """The same of one report."""

    first_at: int = _NEVER
    undated: list[Run] = field(default_factory=list)  # held back until it is known whether they are copies


def ingest(
    store: Store,
    reports: Iterable[Report],
    repo: str | None,
    repo_is_fixed: bool = False,
    at: datetime | None = None,
    progress: Progress | None = None,
    into: Ingested | None = None,
    sought: Iterable[str] = (),
) -> Ingested:
    """Store the reports' runs, and as doubts whatever of them cannot be read.

    `sought` are the identities of the places where they were looked for, which may once have been missing.
    """
    summary, now = into or Ingested(), datetime.now(UTC)
    wanted = _not_yet_ingested(store, reports, f"{repo} {repo_is_fixed} {at}", summary)
    writer, copies = RunWriter(store, now), Copies(store)
    doubts: dict[str, list[tuple[str | None, Doubt]]] = {identity: [] for identity in sought}
    earliest: dict[str, date] = {}
    done, total = 0, sum(report.size for report, _ in wanted)

    def show(before: int, position: int) -> None:
        if progress:
            progress(before + position, total)

    for report, key in wanted:
        context = report.context(repo, repo_is_fixed, at, now)
        try:
            part = _store(report, context, writer, copies, partial(show, done))
        except (Unreadable, OSError) as error:
            was_cleared = report.gets_cleared and isinstance(error, FileNotFoundError)
            part = _Part(problems=[] if was_cleared else [report.problem(error)])
        if report.stamp and not part.problems:
            writer.mark_ingested(key, report.stamp)
        repos = (_repo_of(problem, context) for problem in part.problems)
        doubts.setdefault(report.identity, []).extend(
            zip(repos, report.doubts(part.problems, now), strict=True)
        )
        earliest[report.identity] = day_of(part.first_at)
        _add(summary, part)
        done += report.size
        show(done, 0)

    # A kill must leave no doubt settled without its runs, and no report marked as read without its doubts.
    only_for = repo if repo_is_fixed else None
    summary.doubts += record_doubts(store, {key: met for key, met in copies.doubts.items() if met}, only_for)
    writer.flush()
    summary.doubts += record_doubts(store, doubts | copies.doubts, only_for, earliest)
    summary.new += writer.changed
    return summary


def _repo_of(problem: Problem, context: ReportContext) -> str | None:
    with suppress(Unreadable):
        return context.repo_of(problem.repo if isinstance(problem, BadRecord) else None)
    return context.repo


def _store(
    report: Report, context: ReportContext, writer: RunWriter, copies: Copies, show: Callable[[int], None]
) -> _Part:
    arrival = Source(report.day(context.now) if report.publisher else context.now.date(), report.publisher)
    part, steps = _Part(), _read(report, context, arrival)

    def followed() -> Iterator[Batch]:
        nonlocal part
        for batch, position, so_far in ahead(steps) if report.size > _WORTH_A_PROCESS else steps:
            part = so_far
            show(position)
            yield batch

    writer.add(followed())
    if kept := [run for run in part.undated if not copies.is_copy(run, report.name)]:
        writer.add(batches(iter(kept), arrival))
    return part


def _read(report: Report, context: ReportContext, arrival: Source) -> Iterator[tuple[Batch, int, _Part]]:
    """Each batch, with the bytes read and the tally so far."""
    part = _Part(reports=1)
    with report.open() as stream:
        items = _tallied(fold_sessions(read_report(stream, context)), part, context)
        for batch in batches(items, arrival):
            yield batch, stream.tell() if report.size else 0, part


def _not_yet_ingested(
    store: Store, reports: Iterable[Report], options: str, summary: Ingested
) -> list[tuple[Report, str]]:
    keyed = [(one, sha256(ascii((one.identity, options)).encode()).hexdigest()[:32]) for one in reports]
    files = {key: report for report, key in keyed if report.stamp}
    stamps = ingested_stamps(store, list(files))
    changed = [(report, key) for key, report in files.items() if stamps.get(key) != report.stamp]
    summary.unchanged += len(files) - len(changed)
    return changed + [(report, key) for report, key in keyed if not report.stamp]


def _tallied(items: Iterable[Item], part: _Part, context: ReportContext) -> Iterator[Run | Count]:
    here, problems = (context.repo or "").lower(), FewProblems(context.path)
    for item in items:
        if isinstance(item, Problem):
            problems.add(item)
            continue
        part.repos.add(item.repo)
        if item.at < part.first_at:
            part.first_at = item.at
        if isinstance(item, Count):
            part.runs += item.runs
            part.violations += item.violations
            if item.violations and item.repo.lower() == here:
                part.fired["", item.rule] += item.violations
            yield item
            continue
        part.runs += 1
        checklist = item.checklist
        if checklist.tool and not checklist.ids:
            part.without_passes += 1
        if item.results and checklist.origin != "selftest":
            for result in item.results:
                part.violations += result.violations
                if here and result.violations and item.repo.lower() == here:
                    part.fired[checklist.tool, result.rule] += result.violations
            if item.subject.startswith(FINDINGS):
                part.undated.append(item)
                continue
        yield item
    part.problems = problems.listed()


def _add(summary: Ingested, part: Ingested) -> None:
    summary.reports += part.reports
    summary.runs += part.runs
    summary.without_passes += part.without_passes
    summary.violations += part.violations
    summary.repos |= part.repos
    summary.fired.update(part.fired)
    summary.problems += part.problems


def unclaimed(work_tree: WorkTree, ingested: Ingested) -> dict[str, int]:
    """Their counts by id, busiest first."""
    if not ingested.fired or work_tree.name.lower() not in map(str.lower, ingested.repos):
        return {}
    rules = compile_rules(work_tree.files(), work_tree.settings).rules
    claims = Claims(
        Life(rule=r, born=None, names=[Name(r.slug)], definitions=[], severities=[]) for r in rules
    )
    strays: Counter[str] = Counter()
    for (tool, rule), count in ingested.fired.items():
        if not claims.of(tool, rule):
            strays[f"{tool}:{rule}" if tool else rule] += count
    return dict(strays.most_common())
