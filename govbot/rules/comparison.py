"""How often a rule was broken before its words were written, and after."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct, field

CAVEAT = "This is a comparison, and does not show a cause."


class Rate(Struct):
    hit: int = 0
    in_scope: int = 0

    def __str__(self) -> str:
        if not self.in_scope:
            return "no data"
        return f"{self.hit:,} of {self.in_scope:,} ({self.hit / self.in_scope:.1%})"


class Comparison(Struct):
    """The day itself is on neither side, since its commits may have come before the words or after."""

    written: date
    before: Rate = field(default_factory=Rate)
    after: Rate = field(default_factory=Rate)
    agents_before: Rate = field(default_factory=Rate)
    agents_after: Rate = field(default_factory=Rate)

    @property
    def size(self) -> int:
        return self.before.in_scope + self.after.in_scope

    def count(self, day: date, is_hit: bool, is_agent_s: bool) -> None:
        """Add one run that had something in scope."""
        everyone, agents = (
            (self.before, self.agents_before) if day < self.written else (self.after, self.agents_after)
        )
        for rate in [everyone, *[agents] * is_agent_s] if day != self.written else ():
            rate.hit += is_hit
            rate.in_scope += 1

    def sentences(self, noun: str = "commit") -> Iterator[str]:
        before = f"{self.before} before it was written on {self.written}"
        yield f"{noun}s in scope that broke it: {before}, and {self.after} after"
        if self.agents_before.in_scope + self.agents_after.in_scope > 0 and noun == "commit":
            yield f"agents' commits alone: {self.agents_before} before, and {self.agents_after} after"
