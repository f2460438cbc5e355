"""Violations that were just ingested and that none of the current repository's rules claims."""

from collections import Counter

from govbot.core.lifecycle.claims import Claims
from govbot.model.history import Life, Name
from govbot.service.ingest import Ingested
from govbot.service.project import Project


def unclaimed(project: Project, ingested: Ingested) -> dict[str, int]:
    """Their counts by id, busiest first."""
    if not ingested.fired or project.name.lower() not in map(str.lower, ingested.repos):
        return {}
    from govbot.core.rulefile.compile import compile_rules

    rules = compile_rules(project.files(), project.settings).rules
    claims = Claims(
        Life(rule=r, born=None, names=[Name(r.slug)], definitions=[], severities=[]) for r in rules
    )
    strays: Counter[str] = Counter()
    for (tool, rule), count in ingested.fired.items():
        if not claims.of(tool, rule):
            strays[f"{tool}:{rule}" if tool else rule] += count
    return dict(strays.most_common())
