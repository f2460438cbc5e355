"""Telling which rule each of the audit's findings is about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from govbot.errors import Unreadable
from govbot.instructions.edit import take_out
from govbot.instructions.files import InstructionFiles
from govbot.instructions.gist import forbids
from govbot.instructions.statements import Spot
from govbot.rules.findings import Duplicate, OutdatedFinding, Stale, TooLong
from govbot.rules.outdated import Outdated
from govbot.rules.records import NO_RULE, Records
from govbot.rules.rule import Place, Statement


def by_rule(
    findings: Iterable[OutdatedFinding], files: InstructionFiles, records: Records
) -> dict[str, Outdated]:
    """A copy that has no entry goes with the rule of the first."""
    statements = {
        slug: one for slug, one in records.statements.rules.items() if slug in records.history.lives
    }
    spots = {
        slug: [
            Spot(files[p.path], one)
            for p in its.places
            for one in files[p.path].passages
            if one.line == p.line
        ]
        for slug, its in statements.items()
    }
    slugs = {place: slug for slug in spots for spot in spots[slug] for place in _lines(spot)}
    found: defaultdict[str, list[OutdatedFinding]] = defaultdict(list)
    for finding in findings:
        first = slugs.get(finding.first) if isinstance(finding, Duplicate) else None
        own = None if isinstance(finding, TooLong) else slugs.get(Place(finding.path, finding.line))
        found[own or first or NO_RULE].append(finding)
    return {
        slug: _outdated(its, statements[slug], spots[slug], files) if slug else Outdated(findings=its)
        for slug, its in found.items()
    }


def _outdated(
    findings: list[OutdatedFinding], statement: Statement, spots: Sequence[Spot], files: InstructionFiles
) -> Outdated:
    if statement.reworded:  # the entry does not quote what the findings are about
        return Outdated(findings=findings)
    stale = [one for one in findings if isinstance(one, Stale)]
    repeats = (one for one in findings if isinstance(one, Duplicate) and one.is_exact)
    all_gone = [Place(one.path, one.line) for one in stale if one.is_only_subject]
    return Outdated(
        findings=findings,
        renamed=[one for one in stale if one.kind == "path" and one.moved_to],
        copies=[
            place
            for one in repeats
            if one.first in statement.places and _can_go(place := Place(one.path, one.line), files)
        ],
        is_pointless=not statement.obstacle
        and all(
            set(_lines(spot)).intersection(all_gone) and not forbids(spot.passage.gists[0]) for spot in spots
        ),
    )


def _lines(spot: Spot) -> list[Place]:
    last = spot.file.document.blocks[spot.passage.blocks[-1]].end
    return [Place(spot.file.path, line) for line in range(spot.passage.line, last + 1)]


def _can_go(place: Place, files: InstructionFiles) -> bool:
    file = files[place.path]
    for passage in (one for one in file.passages if one.line == place.line and one.is_prose):
        with suppress(Unreadable):
            take_out(file.document, [passage])
            return not file.is_generated_at(passage) and not file.is_ignored_at(passage.blocks.start)
    return False
