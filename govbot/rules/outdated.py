"""The audit's findings as they bear on one rule, and what a review can correct of them."""

import re
from collections.abc import Iterable

from msgspec import Struct

from govbot.rules.findings import Duplicate, OutdatedFinding, Stale
from govbot.rules.rule import Place

Renames = tuple[tuple[str, str], ...]  # each path as an instruction spells it, and as it should


class Outdated(Struct, kw_only=True, omit_defaults=True):
    findings: list[OutdatedFinding] = []
    renamed: list[Stale] = []  # the paths whose new place git shows, in text that govbot may edit
    copies: list[Place] = []  # later exact copies, which can go without a loss
    is_pointless: bool = False  # all that it names is gone, and it forbids none of it

    @property
    def is_stale(self) -> bool:
        return any(isinstance(one, Stale) for one in self.findings)

    @property
    def is_duplicate(self) -> bool:
        return any(isinstance(one, Duplicate) for one in self.findings)

    @property
    def renames(self) -> Renames:
        return tuple(dict.fromkeys((one.reference, one.moved_to or "") for one in self.renamed))


def with_renames(line: str, renames: Iterable[tuple[str, str]]) -> str:
    """A longer path that only starts or ends alike is left as it is."""
    new = dict(renames)
    whole = rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, new))})(?![\w*-]|\.\w|/[\w.*])"
    return re.sub(whole, lambda found: new[found[0]], line) if new else line
