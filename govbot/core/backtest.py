"""What today's rules would have made of past commits."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from govbot.core.dates import day_of
from govbot.model.checking import Prepared
from govbot.model.evidence import Checklist, Result, Run
from govbot.model.status import Standing

RUN_PREFIX = "backtest:"
_EXAMPLES = 3


class Replayed(NamedTuple):
    sha: str
    at: int
    title: str
    results: tuple[Result, ...]  # one for each rule, passes too
    is_first: bool  # of the repository, so it only brings in what was there


class Window(NamedTuple):
    """The days for which a rule's replays are saved, and the digest of the check that made them."""

    since: date
    before: date
    definition: str


class Example(Struct, frozen=True):
    commit: str
    day: date
    title: str
    place: str


class Summary(Struct, kw_only=True):
    slug: str
    severity: str
    in_scope: int
    hit: int
    violations: int
    errors: int
    longest_silence_days: int
    too_strict: bool  # it would have stopped more than a tenth of the commits
    examples: list[Example]


def can_replay(rule: Prepared) -> bool:
    return bool(rule.occasions & {"diff", "commits"}) and not rule.fault


def why_not_replayed(rule: Prepared) -> str:
    reasons = {
        "command": "git does not record commands",
        "approved": "past commits had no approvals to show",
        "external": "another tool reports it",
        "judgement": "it takes judgement",
        **dict.fromkeys(("run", "function"), "it runs code"),
    }
    return rule.fault or reasons.get(rule.check, "it reads the work tree")


def summarise(rules: Sequence[Prepared], commits: Sequence[Replayed]) -> list[Summary]:
    return [_summary(rule, number, commits) for number, rule in enumerate(rules)]


def _summary(rule: Prepared, number: int, commits: Sequence[Replayed]) -> Summary:
    results = [commit.results[number] for commit in commits]
    hits = [(commit, result) for commit, result in zip(commits, results, strict=True) if result.violations]
    times = [commit.at for commit in commits]
    marks = sorted(map(day_of, [min(times), *(commit.at for commit, _ in hits), max(times)]))
    return Summary(
        slug=rule.slug,
        severity=rule.severity,
        in_scope=sum(result.verdict in ("pass", "fail") for result in results),
        hit=len(hits),
        violations=sum(result.violations for result in results),
        errors=sum(result.verdict == "error" for result in results),
        longest_silence_days=max((later - earlier).days for earlier, later in pairwise(marks)),
        too_strict=len(hits) * 10 > len(commits),
        examples=[Example(c.sha, day_of(c.at), c.title, r.detail) for c, r in reversed(hits[-_EXAMPLES:])],
    )


def window_of(standing: Standing, today: date) -> Window:
    since, before = standing.status.created_at or today, standing.evidence.first_live or today + timedelta(1)
    return Window(since, before, standing.life.definitions[-1].digest)


def is_missed(summary: Summary, standing: Standing) -> bool:
    """Whether history has a hit from the time of live runs, in what they show as a quiet period."""
    live, quiet = standing.evidence.first_live, standing.status.quiet_since or date.min
    return bool(live and summary.examples and summary.examples[0].day >= max(live, quiet))


def runs_to_save(
    commits: Iterable[Replayed], windows: Mapping[str, Window], repo: str, version: str
) -> list[Run]:
    runs = []
    for commit in (one for one in commits if not one.is_first):
        day = day_of(commit.at)
        within = (r for r in commit.results if windows[r.rule].since <= day < windows[r.rule].before)
        if results := sorted((r for r in within if r.verdict != "error"), key=lambda result: result.rule):
            slugs = tuple(result.rule for result in results)
            checklist = Checklist(slugs, "replayed", "", tuple((s, windows[s].definition) for s in slugs))
            kept = tuple(result for result in results if result.verdict != "pass")
            runs.append(
                Run(repo, RUN_PREFIX + commit.sha, commit.at, checklist, kept, version, f"git:{commit.sha}")
            )
    return runs
