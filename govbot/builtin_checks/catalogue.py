"""What each check takes, in words. The manual's pages and the drafting prompt are both made from this."""

from typing import NamedTuple

from govbot.builtin_checks import find_check


class Entry(NamedTuple):
    name: str
    violated_when: str
    arguments: list[tuple[str, str]]  # each with what it is


def describe(name: str) -> Entry:
    check = find_check(name)
    one_of = " or ".join(f"`{key}`" for key, one in check.arguments.items() if one.need == "one of")
    needs = {"required": "; required", "one of": f"; {one_of} is required", "optional": ""}
    arguments = [(key, one.means + needs[one.need]) for key, one in check.arguments.items()]
    return Entry(name, check.violated_when, arguments)
