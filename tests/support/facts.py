"""Rules and runs in memory, for the code that decides without git, a database or a forge."""

from itertools import chain, count, groupby
from operator import itemgetter

import msgspec

from govbot.dates import SECONDS_A_DAY, day_of
from govbot.evidence.days import Recorded, add_up
from govbot.evidence.rows import batches
from govbot.evidence.runs import Checklist, Result, Run, Source
from govbot.git.diffs import Commit
from govbot.rules.compile import compile_rules
from govbot.rules.following import advance
from govbot.rules.history import History
from govbot.rules.records import Records
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from tests.support.repo import RULES, ago

SLUG = "forbidden/no-print"
_numbers = count()


def records_of(*rules, then=None):
    """Rules written 200 days ago. `then` gives later versions of the rule file, by day."""
    records = Records(settings=Settings(), rules=RuleSet(), history=History())
    for day, text in {ago(200): "".join(rules), **(then or {})}.items():
        compiled = compile_rules({RULES: text.encode()}, records.settings)
        advance(records.history, records.rules, compiled, Commit(str(day), day, "Tester", ""))
        records.rules = compiled
    return records


def runs(day, count=1, slugs=(SLUG,), origin="live", verdict=None, definition=None, **more):
    """That many like runs. A `verdict` is for the first of their rules."""
    results = (Result(slugs[0], verdict, int(verdict == "fail")),) if verdict else ()
    checklist = Checklist(slugs, origin, "", ((slugs[0], definition),) if definition else ())
    at = (day - day_of(0)).days * SECONDS_A_DAY
    return [Run("shop", str(next(_numbers)), at, checklist, results, **more) for _ in range(count)]


def recorded(*groups, doubts=()):
    """The daily figures of these lists of runs."""
    [batch] = batches(chain(*groups), Source())
    checklists = {
        n: msgspec.msgpack.decode(content, type=Checklist) for n, content in batch.checklists.items()
    }
    rows = [[bytes(cell) if isinstance(cell, bytearray) else cell for cell in row] for row in batch.runs]
    by_day = groupby(sorted(rows, key=itemgetter(3)), lambda row: day_of(row[3]))
    return Recorded([add_up(day, its, [], checklists) for day, its in by_day], checklists, list(doubts))
