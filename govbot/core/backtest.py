"""What today's rules would have made of past commits."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from govbot.core.dates import day_of
from govbot.model.checking import Prepared
from govbot.model.evidence import Checklist, Result, Run
from govbot.model.history import Life

SAVED, REPLAYED = "backtest:", "replay:"  # how the runs of a person's backtest, and of a cycle, are named
_EXAMPLES = 3


class Replayed(NamedTuple):
    sha: str
    at: int
    title: str
    results: tuple[Result, ...]  # one for each rule, passes too
    is_first: bool  # of the repository, so it only brings in what was there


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
        errors=sum(result.verdict in ("error", "not_evaluated") for result in results),
        longest_silence_days=max((later - earlier).days for earlier, later in pairwise(marks)),
        too_strict=len(hits) * 10 > len(commits),
        examples=[Example(c.sha, day_of(c.at), c.title, r.detail) for c, r in reversed(hits[-_EXAMPLES:])],
    )


def as_runs(
    commits: Iterable[Replayed], lives: Mapping[str, Life], repo: str, prefix: str, version: str
) -> list[Run]:
    """A run for each commit, with the rules that existed by then."""
    runs = []
    for commit in (one for one in commits if not one.is_first):
        day = day_of(commit.at)
        if results := [result for result in commit.results if written_on(lives[result.rule]) <= day]:
            results.sort(key=attrgetter("rule"))
            slugs = tuple(result.rule for result in results)
            digests = tuple((slug, lives[slug].definitions[-1].digest) for slug in slugs)
            kept = tuple(result for result in results if result.verdict != "pass")
            checklist = Checklist(slugs, "replayed", "", digests)
            runs.append(
                Run(repo, prefix + commit.sha, commit.at, checklist, kept, version, f"git:{commit.sha}")
            )
    return runs


def written_on(life: Life) -> date:
    return life.rule.created_at or life.born or life.definitions[0].day
