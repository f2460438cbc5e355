"""Which rules an id in a report speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from fnmatch import fnmatchcase
from typing import NamedTuple

from govbot.evidence.reports.findings import UNNAMED
from govbot.evidence.runs import Checklist
from govbot.rules.history import Life

_RUFF_IN_JUNIT = "org.ruff."
_WRITE_THEIR_OWN_FORMAT = ("junit", "conftest")


class Claim(NamedTuple):
    """A rule's claim on an id, from one day to another."""

    slug: str
    since: date
    until: date


class Claims:
    def __init__(self, lives: Iterable[Life]) -> None:
        self._by_name: defaultdict[str, list[Claim]] = defaultdict(list)
        self._by_glob: list[tuple[str, str, Claim]] = []
        self._found: dict[tuple[str, str], list[Claim]] = {}
        for life in lives:
            rule = life.rule
            for name in life.names:
                self._by_name[name.slug].append(Claim(rule.slug, name.since, name.until))
            for alias in rule.aliases:
                self._by_name[alias].append(Claim(rule.slug, date.min, date.max))
            for reported in rule.reported_as:
                tool, colon, glob = reported.partition(":")
                if colon:
                    claim = Claim(rule.slug, life.names[0].since, date.max)
                    self._by_glob.append((tool.strip(), glob.strip(), claim))
                else:
                    self._by_name[reported].append(Claim(rule.slug, date.min, date.max))
        self._by_glob += [
            ("junit", _RUFF_IN_JUNIT + glob, claim) for tool, glob, claim in self._by_glob if tool == "ruff"
        ]

    def of(self, tool: str, reported: str) -> list[Claim]:
        """The rules that a result with this id counts for."""
        if not self._by_glob:
            return self._by_name.get(reported, [])
        found = self._found.get((tool, reported))
        if found is None:
            # A receipt or a table may spell another tool's id in full, as `ruff:f401`.
            its_tool, its_id = (tool, reported) if tool else reported.partition(":")[::2]
            found = self._found[tool, reported] = self._by_name.get(reported, []) + [
                claim
                for tool_glob, id_glob, claim in self._by_glob
                if its_id and _claims(tool_glob, id_glob, its_tool, its_id)
            ]
        return found

    def on(self, day: date, tool: str, reported: str) -> Iterable[str]:
        """The slugs of the rules that a result with this id counts for on that day."""
        return {claim.slug for claim in self.of(tool, reported) if claim.since <= day <= claim.until}

    def checked_by(self, checklist: Checklist) -> dict[str, list[Claim]]:
        """The rules that pass in a run of this checklist unless a result says otherwise."""
        checked: defaultdict[str, list[Claim]] = defaultdict(list)
        for reported in checklist.ids if checklist.tool != UNNAMED else ():
            if checklist.tool and reported.endswith("*"):
                # Only a rule that names the tool takes its silence as a pass.
                of_tool = ((glob, claim) for tool, glob, claim in self._by_glob if tool == checklist.tool)
                claims = [claim for glob, claim in of_tool if _literal_start(glob).startswith(reported[:-1])]
            else:
                claims = self.of(checklist.tool, reported)
            for claim in claims:
                if claim not in checked[claim.slug]:
                    checked[claim.slug].append(claim)
        return checked


def _claims(tool_glob: str, id_glob: str, tool: str, reported: str) -> bool:
    if tool == UNNAMED and tool_glob not in _WRITE_THEIR_OWN_FORMAT:
        tool = tool_glob  # the finding could be any linter's, and must not be lost
    if not _matches(tool, tool_glob):
        return False
    by_ruff = tool == "ruff" or reported.startswith(_RUFF_IN_JUNIT)
    if by_ruff and reported.startswith(id_glob) and reported[len(id_glob) :].isdigit():
        return True  # as in ruff's own settings, E7 stands for E711 and the like
    return any(_matches(name, id_glob) for name in (reported, *_shorter_names(tool, reported)))


def _shorter_names(tool: str, reported: str) -> list[str]:
    """What else a rule may call this id. Missing its finding would make a false pass."""
    if tool == "checkstyle":  # which writes a check's class, the id given to it, or CLASS#ID
        parts = reported.split("#")
        classes = [part.rpartition(".")[2] for part in parts]
        return [*parts, *classes, *(name.removesuffix("check") for name in classes)]
    return [] if tool == "junit" else [reported.rpartition("/")[0]]  # SARIF may narrow one, as `CA5350/md5`


def _matches(text: str, glob: str) -> bool:
    return text == glob or fnmatchcase(text, glob)


def _literal_start(glob: str) -> str:
    return re.split(r"[*?[]", glob)[0]


def digests_by_rule(checklist: Checklist, claims: Claims) -> dict[str, str]:
    return {claim.slug: digest for name, digest in checklist.definitions for claim in claims.of("", name)}
