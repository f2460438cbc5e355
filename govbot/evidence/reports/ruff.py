"""What ruff's ids say about its run, in SARIF and in JUnit alike."""

import re
from collections.abc import Iterable

from govbot.evidence.reports.findings import Findings

_COULD_NOT_READ = ("", "invalid-syntax", "syntax-error", "io-error", "e902", "e999")
_CODE = re.compile(r"[a-z]+\d+")


def admit_finding(rule: str, found: Findings) -> bool:
    """Whether this is a violation, and not a file that ruff could not read. Marks the run where need be."""
    unread = rule.lower() in _COULD_NOT_READ
    # With --preview F401 is reported as unused-import, and a rule that claims the code would seem to pass.
    found.broken |= unread or not _CODE.fullmatch(rule.lower())
    return not unread


def withhold_names(help_pages: Iterable[str], found: Findings) -> None:
    """Where F401 fired, a rule that claims it as unused-import must not pass. Its page bears that name."""
    for page in help_pages:
        found.gave(page.rstrip("/").rpartition("/")[2], "not_evaluated")
