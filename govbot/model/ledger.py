"""Everything that a repository's files and their history say about its rules."""

from datetime import date

from msgspec import Struct

from govbot.model.history import History
from govbot.model.rule import RuleSet
from govbot.model.settings import Settings


class Ledger(Struct, kw_only=True):
    settings: Settings
    rules: RuleSet
    history: History
    commit: str | None = None
    digest: str = ""  # of the rule and policy files
    owners: dict[str, str] = {}  # by rule file, for rules that name no owner
    first_seen: dict[str, date] = {}  # for rules that are in no commit
