"""Reading reports into the store."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from hashlib import sha256

from govbot.errors import Problem, Unreadable
from govbot.evidence.claims import Claims
from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.read import read_report
from govbot.evidence.rows import Batch, batches
from govbot.evidence.runs import Count, Run
from govbot.evidence.saving import RunWriter, ingested_stamps
from govbot.evidence.sources import Report
from govbot.parallel import Progress, ahead
from govbot.rules.history import Life, Name
from govbot.store.database import Store
from govbot.work_tree import WorkTree

MAX_PROBLEMS = 20  # named for each report; more are only counted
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


def ingest(
    store: Store,
    reports: Iterable[Report | Problem],
    repo: str | None,
    repo_is_fixed: bool = False,
    at: datetime | None = None,
    progress: Progress | None = None,
    into: Ingested | None = None,
) -> Ingested:
    summary, now = into or Ingested(), datetime.now(UTC)
    wanted = _not_yet_ingested(store, reports, f"{repo} {repo_is_fixed} {at}", summary)
    writer = RunWriter(store, now)
    done, total = 0, sum(report.size for report, _ in wanted)

    def show(before: int, position: int) -> None:
        if progress:
            progress(before + position, total)

    for report, key in wanted:
        context = ReportContext(report.name, repo, now, cache(report.time), at, repo_is_fixed)
        try:
            part = _store(report, context, writer, partial(show, done))
        except Unreadable as fault:
            part = Ingested(problems=[fault.at(report.name)])
        except OSError as error:
            part = Ingested(
                problems=[Problem(report.name, None, f"this cannot be read: {error.strerror}", "")]
            )
        if report.stamp and not part.problems:
            writer.mark_ingested(key, report.stamp)
        _add(summary, part)
        done += report.size
        show(done, 0)
    writer.flush()
    summary.new += writer.changed
    return summary


def _store(
    report: Report, context: ReportContext, writer: RunWriter, show: Callable[[int], None]
) -> Ingested:
    part, steps = Ingested(), _read(report, context)

    def followed() -> Iterator[Batch]:
        nonlocal part
        for batch, position, so_far in ahead(steps) if report.size > _WORTH_A_PROCESS else steps:
            part = so_far
            show(position)
            yield batch

    writer.add(followed())
    return part


def _read(report: Report, context: ReportContext) -> Iterator[tuple[Batch, int, Ingested]]:
    """Each batch, with the bytes read and the tally so far."""
    part = Ingested(reports=1)
    with report.open() as stream:
        for batch in batches(_tallied(read_report(stream, context), part, context)):
            yield batch, stream.tell() if report.size else 0, part


def _not_yet_ingested(
    store: Store, reports: Iterable[Report | Problem], options: str, summary: Ingested
) -> list[tuple[Report, str]]:
    keyed: dict[str, Report] = {}
    for report in reports:
        if isinstance(report, Problem):
            summary.problems.append(report)
        else:
            keyed[sha256(ascii((report.identity or report.name, options)).encode()).hexdigest()[:32]] = report
    stamps = ingested_stamps(store, list(keyed))
    wanted = [(report, key) for key, report in keyed.items() if stamps.get(key) != report.stamp]
    summary.unchanged += len(keyed) - len(wanted)
    return wanted


def _tallied(items: Iterable[Item], part: Ingested, context: ReportContext) -> Iterator[Run | Count]:
    bad, here = 0, (context.repo or "").lower()
    for item in items:
        if isinstance(item, Run):
            part.runs += 1
            if not item.checklist.ids and item.checklist.tool:
                part.without_passes += 1
            if item.results and item.checklist.origin != "selftest":
                for result in item.results:
                    part.violations += result.violations
                    if here and result.violations and item.repo.lower() == here:
                        part.fired[item.checklist.tool, result.rule] += result.violations
        elif isinstance(item, Count):
            part.runs += item.runs
            part.violations += item.violations
            if item.violations and item.repo.lower() == here:
                part.fired["", item.rule] += item.violations
        else:
            if (bad := bad + 1) <= MAX_PROBLEMS:
                part.problems.append(item)
            continue
        part.repos.add(item.repo)
        yield item
    if bad > MAX_PROBLEMS:
        part.problems.append(
            Problem(context.path, None, f"{bad - MAX_PROBLEMS:,} more lines cannot be read", "")
        )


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
    from govbot.rules.compile import compile_rules

    rules = compile_rules(work_tree.files(), work_tree.settings).rules
    claims = Claims(
        Life(rule=r, born=None, names=[Name(r.slug)], definitions=[], severities=[]) for r in rules
    )
    strays: Counter[str] = Counter()
    for (tool, rule), count in ingested.fired.items():
        if not claims.of(tool, rule):
            strays[f"{tool}:{rule}" if tool else rule] += count
    return dict(strays.most_common())
