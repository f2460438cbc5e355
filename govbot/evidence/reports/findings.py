"""Adding up what another tool reports, and keeping of it only rule, count, path and line."""

from functools import lru_cache

from govbot.dates import read_time
from govbot.evidence.reports.context import MAX_NAME, ReportContext
from govbot.evidence.runs import MAX_DETAIL, Checklist, Origin, Result, Run, Verdict, worth_keeping
from govbot.text import one_line

UNNAMED = "unnamed"


class Findings:
    """One run of one tool. A rule passes only if `ran` or `ran_all` covers it and the run is not `broken`."""

    def __init__(self, tool: str, origin: Origin = "inferred") -> None:
        self.tool = _tidy(tool)
        self.origin = origin
        self.broken = False
        self.time: str | None = None
        self._ids: set[str] = set()
        self._results: list[Result] = []

    def ran(self, *rules: str) -> None:
        self._ids.update(map(_tidy, rules))

    def ran_all(self, starting_with: str = "") -> None:
        self._ids.add(f"{starting_with and _tidy(starting_with)}*")

    def failed(self, rule: str, place: str = "", times: int = 1) -> None:
        detail = one_line(place[-MAX_DETAIL:])
        self._results.append(Result(_tidy(rule), "fail", times, detail=detail))

    def suppressed(self, rule: str, times: int = 1) -> None:
        self._results.append(Result(_tidy(rule), "pass", suppressed=times))

    def gave(self, rule: str, verdict: Verdict) -> None:
        self._results.append(Result(_tidy(rule), verdict))

    def as_run(self, context: ReportContext, part: str = "") -> Run:
        checklist = Checklist(() if self.broken else tuple(sorted(self._ids)), self.origin, self.tool)
        inside = read_time(self.time) if self.time and not context.at else None
        return context.run_of(checklist, worth_keeping(self._results), part, inside)


def place(path: str | None, line: int | str | None) -> str:
    return f"{path}:{line}" if path and line else path or ""


@lru_cache(maxsize=4_096)
def _tidy(name: str) -> str:
    """A final `*` goes, since in a checklist it would vouch for other ids."""
    return one_line(name[:MAX_NAME]).lower().rstrip("* ") or UNNAMED
