"""Filling pinned values into a prompt."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from govbot.errors import Problem
from govbot.policies.load import Pin
from govbot.policies.values import IN_WORDS, REFERENCE, spelled
from govbot.text import did_you_mean

_MAYBE_ESCAPED = re.compile(rf"\\?{REFERENCE.pattern}")


class Reference(NamedTuple):
    name: str
    line: int

    @property
    def policy(self) -> str:
        return self.name.partition(".")[0]


def references(text: str) -> Iterator[Reference]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        yield from (Reference(name, number) for name in dict.fromkeys(IN_WORDS.findall(line)))


def unknown_values(path: str, text: str, known: Mapping[str, Pin]) -> list[Problem]:
    return [not_held(path, one, known) for one in references(text) if spelled(one.name, known) is None]


def not_held(path: str, reference: Reference, known: Mapping[str, Pin]) -> Problem:
    name = reference.name
    fix = did_you_mean(name, known) or f"Add it to a policy. If it is only text, write \\${{{name}}}."
    return Problem(path, reference.line, f"no policy holds the value {name}", fix, "error")


def fill_prompt(text: str, known: Mapping[str, Pin]) -> str:
    """In one pass, so that a value which looks like a reference stays as it is."""

    def filled(match: re.Match[str]) -> str:
        value = match[0][1:] if match[0].startswith("\\") else spelled(match[1], known)
        return match[0] if value is None else value

    return _MAYBE_ESCAPED.sub(filled, text)
