"""One rule's figures for one day, from the sets of runs that passed it or had another result."""

from collections.abc import Iterable, Sequence

from govbot.evidence.days import Found, Listed, RunDay, bits
from govbot.evidence.runs import Origin
from govbot.lifecycle.status import Day


def count_day(
    recorded: RunDay,
    vouching: Iterable[tuple[Listed, Origin]],
    found: Sequence[tuple[Listed, Origin, Found, int]],
) -> Day:
    """Runs of the `vouching` lists pass, unless their own receipt has a result among those `found`."""
    day = Day(recorded.day)
    other: dict[int, int] = {}  # by list, its runs with a result other than a pass
    idle: dict[int, int] = {}
    counted: dict[str, int] = {}  # by id, the runs whose violations have been added
    failed = erred = abstained = suppressed = 0
    for listed, origin, one, runs in sorted(found, key=_most_first) if len(found) > 1 else found:
        result = one.result
        if result.suppressed:
            day.suppressed += result.suppressed * (runs & ~suppressed).bit_count()
            suppressed |= runs
        if result.verdict == "pass":
            continue
        other[id(listed)] = other.get(id(listed), 0) | bits(one.runs)
        if result.verdict == "fail":
            new = (runs & ~counted.get(result.rule, 0)).bit_count()  # a run has its largest count
            counted[result.rule] = counted.get(result.rule, 0) | runs
            day.violations += result.violations * new
            day.waived += result.waived * new
            failed |= runs
        elif result.verdict == "not_applicable":
            idle[id(listed)] = idle.get(id(listed), 0) | runs
        elif origin != "replayed":
            erred |= runs if result.verdict == "error" else 0
            abstained |= runs if result.verdict == "abstain" else 0
    passed = {"live": 0, "inferred": 0, "replayed": 0}
    nothing = dict(passed) if idle else passed
    for listed, origin in vouching:
        passed[origin] |= bits(listed.runs) & ~other.get(id(listed), 0)
        if idle:
            nothing[origin] |= idle.get(id(listed), 0)
    clean = passed["live"] | passed["inferred"]
    if erred or abstained:
        # A rerun that passes has judged the same change. A session's next call judges something else.
        unsettled = ~failed & (~clean | bits(recorded.sessions))
        erred, abstained = erred & unsettled, abstained & unsettled & ~erred
        day.errors, day.abstained = erred.bit_count(), abstained.bit_count()
    taken = failed | erred | abstained
    is_live = clean or erred or abstained or any(origin != "replayed" for _, origin, _, _ in found)
    day.clean_runs = (clean if is_live else passed["replayed"]) & ~taken
    if is_live:
        day.passes = (day.clean_runs & passed["live"]).bit_count()
        day.inferred = day.clean_runs.bit_count() - day.passes
    else:
        day.replayed = day.clean_runs.bit_count()
    if idle:
        rest = ~(taken | day.clean_runs)
        day.not_applicable = (nothing["live"] & rest).bit_count()
        indirect = nothing["inferred"] if is_live else nothing["replayed"]
        day.out_of_scope = (indirect & rest & ~nothing["live"]).bit_count()
    day.fails, day.agents = failed.bit_count(), (day.clean_runs & bits(recorded.agents)).bit_count()
    return day


def _most_first(found: tuple[Listed, Origin, Found, int]) -> tuple[int, int]:
    return -found[2].result.violations, -found[2].result.waived
