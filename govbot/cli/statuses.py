"""The status list as text."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from govbot.cli.output import paint
from govbot.lifecycle.assess import lacks_evidence, totals
from govbot.lifecycle.measure import LEGEND, WEEKS
from govbot.lifecycle.pools import pool_sentence
from govbot.lifecycle.status import SETTLED_BY_REVIEW, Pool, Status
from govbot.lifecycle.wording import expiry, totals_sentence

PROPOSAL_COLOURS = {"restore": "magenta", "delete": "red", "lower": "yellow", "keep": "green"}
_WIDEST_COLUMN = 48


def wrapped(text: str, indent: int) -> str:
    """Wrapped for a terminal, and left whole for a pipe, where it may be searched."""
    margin = " " * indent
    if not sys.stdout.isatty():
        return margin + text
    width = min(shutil.get_terminal_size().columns, 120)
    return textwrap.fill(text, width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)


def status_lines(title: str, statuses: Sequence[Status], as_of: date, name_repos: bool) -> Iterator[str]:
    yield paint(f"{title} as of {as_of}", bold=True) + paint(f": {totals_sentence(totals(statuses))}")
    names = [f"{status.repo} {status.slug}" if name_repos else status.slug for status in statuses]
    width = min(max(map(len, names), default=0), _WIDEST_COLUMN)
    heading = ""
    for name, status in zip(names, statuses, strict=True):
        group = "Due for review" if status.due else "No evidence" if lacks_evidence(status) else "Not due"
        if group != heading:
            yield paint(f"\n{(heading := group)}", bold=True)
        proposal = paint(
            f"{status.proposal or '':<7}", PROPOSAL_COLOURS.get(status.proposal or ""), bold=True
        )
        yield f"  {proposal} " + paint(f"{name:<{width}}  {status.weeks}  {status.severity or '':<5}")
        ends = expiry(status.expires_at, as_of) if status.expires_at else ""
        flags = (flag for flag in status.flags if flag not in ("expired", "expiring"))
        yield paint(wrapped(" · ".join(filter(None, (status.owner, ends, *flags))), 10), "cyan")
        if (
            status.due
            or status.held
            or lacks_evidence(status)
            or SETTLED_BY_REVIEW.intersection(status.flags)
        ):
            yield paint(wrapped(status.reason, 10))
    if statuses:
        yield paint(f"\nLast {WEEKS} weeks: {LEGEND}", dim=True)


def pool_lines(shared: Mapping[str, Pool]) -> Iterator[str]:
    if shared:
        yield paint("\nShared slugs", bold=True)
    yield from (paint(f"  {slug} is {pool_sentence(pool)}") for slug, pool in shared.items())
