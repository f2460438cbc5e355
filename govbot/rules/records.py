"""Everything that a repository's files and their history say about its rules."""

from datetime import date

from msgspec import Struct, field

from govbot.rules.findings import OutdatedFinding
from govbot.rules.history import History
from govbot.rules.outdated import Outdated
from govbot.rules.rule import IdleGlob, RuleSet, Statements
from govbot.settings.keys import Settings

NO_RULE = ""


class Records(Struct, kw_only=True):
    settings: Settings
    rules: RuleSet
    history: History
    commit: str | None = None
    digest: str = ""  # of the rule and policy files
    statements: Statements = field(default_factory=Statements)
    owners: dict[str, str] = {}  # by rule file or instruction file, for rules that name no owner
    first_seen: dict[str, date] = {}  # for rules that are in no commit
    idle_globs: dict[str, list[IdleGlob]] = {}  # by slug
    outdated: dict[str, Outdated] = {}  # by slug, or `NO_RULE`
    has_hooks: bool = False  # govbot's, for some agent

    @property
    def loose_findings(self) -> list[OutdatedFinding]:
        """What the audit found outside any rule."""
        return self.outdated[NO_RULE].findings if NO_RULE in self.outdated else []
