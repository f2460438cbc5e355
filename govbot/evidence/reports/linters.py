"""What a linter's findings say about its run, whichever format it wrote them in."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from govbot.evidence.reports import ruff
from govbot.evidence.reports.context import ReportContext
from govbot.evidence.reports.findings import UNNAMED, Findings, place
from govbot.evidence.runs import Run

# Their rules come and go with their arguments, so only a list of those loaded shows that one ran.
LIST_WHAT_THEY_LOADED = ("semgrep", "opengrep", "codeql")
# ESLint reports a rule that it could not load as if the code had broken it.
ESLINT_NO_SUCH_RULE = re.compile(rb"Definition for rule \S+ was not found")
ESLINT_IGNORED_FILE = re.compile(rb'"?File ignored ')
_ESLINT_UNUSED_COMMENT = re.compile(rb'"?Unused (?:eslint-|inline config)')
_ESLINT_NOT_PARSED = re.compile(rb'"?Parsing error')
# The ids by which linters say that they could not read or compile a file.
_NOT_READ = re.compile(
    r"""(?:.*[/:])?(?:syntax|parse|typecheck|fatal|cant-?read|missing-?handler|invalid-syntax|syntax-check)
    | (?:.*[/:])?(?:(?:css)?syntax|pars(?:e|er|ing)|compil(?:e|er|ation)|io|internal|astroid)[-_ .]?errors?
    | (?:internal-?error|fs)/.* | deserialize | configuration  # Biome
    | e0\d{3} | f00\d\d | e902 | e999  # rustc, Pylint and Flake8
    | sc10(?:09|72|73|88|89) | dl1000  # ShellCheck and Hadolint
    | com\.puppycrawl\.tools\.checkstyle\.(?:checker|treewalker)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# In Checkstyle XML, and in what is converted from it, these tools put their name before the id.
_TOOL_IN_ID = re.compile(r"(eslint(?=\.rules\.)|ShellCheck\b)(?:\.rules)?\.?(.*)")

_Outcome = Literal["failed", "suppressed", "not loaded"]


def may_hide_violations(rule: str) -> bool:
    """Whether a finding with this id could be any rule's, or is a file that was not checked."""
    return rule == UNNAMED or bool(_NOT_READ.fullmatch(rule))


class LinterReport:
    """A report with no place to say that its tool succeeded. It holds a run for each tool that it names.

    A tool's quiet rules pass only if it is seen to have checked a file, and nothing in the report is broken.
    """

    def __init__(self) -> None:
        self.broken = False
        self._by_tool: dict[str, Findings] = {}
        self._times: Counter[tuple[str, str, _Outcome]] = Counter()
        self._places: dict[tuple[str, str, _Outcome], str] = {}

    def checked_a_file(self, tool: str) -> Findings:
        name = next(iter(tool.lower().split()), UNNAMED)
        if name not in self._by_tool:
            self._by_tool[name] = found = Findings(name)
            if found.tool not in (UNNAMED, *LIST_WHAT_THEY_LOADED):
                found.ran_all()
        return self._by_tool[name]

    def add(
        self,
        tool: str,
        rule: str | None,
        path: str | None,
        line: int | str | None,
        message: bytes = b"",
        *,
        help_page: str | None = None,
        is_suppressed: bool = False,
    ) -> None:
        if not rule and (ESLINT_IGNORED_FILE.match(message) or _ESLINT_UNUSED_COMMENT.match(message)):
            return
        if not rule and (tool == "eslint" or _ESLINT_NOT_PARSED.match(message)):
            self.broken = True
            return
        outcome: _Outcome = "not loaded" if ESLINT_NO_SUCH_RULE.search(message) else "failed"
        key = tool, rule or "", "suppressed" if is_suppressed else outcome
        self._times[key] += 1
        if key not in self._places:
            self._places[key] = place(path, line)
            if tool == "ruff" and help_page:
                ruff.withhold_names([help_page], self.checked_a_file(tool))

    def runs(self, context: ReportContext) -> Iterator[Run]:
        for key, times in self._times.items():
            self._count(*key, self._places[key], times)
        runs = list(self._by_tool.values()) or [Findings(UNNAMED)]
        is_broken = self.broken or any(found.broken for found in runs)
        for found in runs:
            found.broken = is_broken
            yield found.as_run(context)

    def _count(self, tool: str, rule: str, outcome: _Outcome, where: str, times: int) -> None:
        if named := _TOOL_IN_ID.fullmatch(rule):
            tool, rule = named.groups()
        found = self.checked_a_file(tool)
        if outcome == "not loaded":
            found.gave(rule, "error")
        elif outcome == "suppressed":
            found.suppressed(rule, times)
        elif found.tool != "ruff" or ruff.admit_finding(rule, found):
            found.failed(rule, where, times)
            found.broken |= may_hide_violations(rule or UNNAMED)
