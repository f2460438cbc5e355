"""How far the artifacts have been read."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from msgspec import Struct

from govbot.settings.keys import ArtifactSettings

# An artifact is listed when its upload ends, which can be after newer ones were.
_OVERLAP = timedelta(hours=6)


class ArtifactProgress(Struct, frozen=True, omit_defaults=True):
    """It is published, and a change to its shape makes every repository read its artifacts again."""

    trusted: ArtifactSettings
    before: datetime  # every artifact older than this has been tried
    also: tuple[int, ...] = ()  # and so have these newer ones
    again: dict[int, datetime] = {}  # those whose download failed, and when they were made

    @property
    def start(self) -> datetime:
        return min([self.before, *self.again.values()])

    def unread(self, made: Mapping[int, datetime]) -> list[int]:
        """Oldest first, since those expire first. Second tries come last, so that they hold up no other."""
        tried = set(self.also)
        new = [number for number, at in made.items() if at >= self.before and number not in tried]
        return [*sorted(new, key=lambda number: (made[number], number)), *sorted(self.again.keys() & made)]

    def after(
        self, made: Mapping[int, datetime], left: Collection[int], failed: Collection[int]
    ) -> ArtifactProgress:
        """Once all that were listed have been tried, but for those `left`."""
        again = {*failed, *(self.again.keys() & left)}
        untried = set(left) - again
        newest = max(made.values(), default=self.before)
        before = max(self.before, min([newest - _OVERLAP, *(made[number] for number in untried)]))
        also = sorted(number for number, at in made.items() if at >= before and number not in untried)
        return ArtifactProgress(self.trusted, before, tuple(also), {one: made[one] for one in sorted(again)})
