"""Pooling the evidence for slugs that several repositories share. No proposal depends on it."""

from collections.abc import Iterable

from govbot.lifecycle.status import Pool, PooledStatus, Status
from govbot.text import plural


def pools(statuses: Iterable[Status | PooledStatus]) -> dict[str, Pool]:
    """The most widely shared first."""
    found: dict[str, Pool] = {}
    for status in statuses:
        pool = found.get(status.slug) or found.setdefault(status.slug, Pool())
        pool.repos += 1
        pool.firing += status.violations_90d > 0
        pool.silent += "silent" in status.flags
        pool.runs += status.runs_90d
        pool.violations += status.violations_90d
    shared = sorted(found.items(), key=lambda item: (-item[1].repos, item[0]))
    return {slug: pool for slug, pool in shared if pool.repos > 1}


def pool_sentence(pool: Pool) -> str:
    figures = f"{plural(pool.violations, 'violation')} in {plural(pool.runs, 'run')}"
    return f"in {pool.repos:,} repositories: fires in {pool.firing:,}, silent in {pool.silent:,}; {figures}"
