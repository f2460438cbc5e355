"""Rules and runs in memory, for the code that decides without git, a database or a forge."""

from govbot.evidence.runs import Checklist, Result, RunGroup
from govbot.git.diffs import Commit
from govbot.rules.compile import compile_rules
from govbot.rules.following import advance
from govbot.rules.history import History
from govbot.rules.records import Records
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from tests.support.repo import RULES, ago

SLUG = "forbidden/no-print"


def records_of(*rules, then=None):
    """Rules written 200 days ago. `then` gives later versions of the rule file, by day."""
    records = Records(settings=Settings(), rules=RuleSet(), history=History())
    for day, text in {ago(200): "".join(rules), **(then or {})}.items():
        compiled = compile_rules({RULES: text.encode()}, records.settings)
        advance(records.history, records.rules, compiled, Commit(str(day), day, "Tester", ""))
        records.rules = compiled
    return records


def runs(day, count=1, slugs=(SLUG,), origin="live", verdict=None):
    """That many like runs. A `verdict` is for the first of their rules."""
    results = (Result(slugs[0], verdict, int(verdict == "fail")),) if verdict else ()
    return RunGroup(day, Checklist(slugs, origin), "", results, count, 0)
