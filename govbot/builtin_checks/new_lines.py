"""The lines that a change really adds where a rule looks: not moved, and not in a generated file."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from govbot.builtin_checks.base import Machine, in_scope, is_written_by_reviews, names_exactly
from govbot.builtin_checks.events import Event, Outcome, Pattern, Prepared, out_of_scope
from govbot.git.diffs import Change, patch_between, text_of

CONTENT_UNKNOWN = Outcome("not_evaluated", "What was written is not known.", code="content unknown")
_ANY = Pattern("")


class NewLines:
    """`is_readable` narrows the rule's scope to the files that its check understands."""

    def __init__(
        self, rule: Prepared, event: Event, machine: Machine, is_readable: Callable[[str], object] = bool
    ) -> None:
        self._rule, self._machine, self._is_readable = rule, machine, is_readable
        self._origins = {
            self._as_seen(change): change for change in event.changes if self._is_searched(change.path)
        }
        # A file that leaves the scope as it changes may still be where a line came from.
        self._sources = tuple(
            change for change in event.changes if self._is_searched(change.moved_from or change.path)
        )

    @property
    def any_unknown(self) -> bool:
        return any(change.patch is None for change in self._origins)

    @property
    def any_undecoded(self) -> bool:
        return any("\ufffd" in (change.patch or "") and change.added for change in self._origins)

    def out_of_scope(self) -> Outcome | None:
        """The rule's result, if the change gave it no chance to be broken."""
        trigger = self._rule.patterns.get("trigger")
        if any(self.matching(trigger or _ANY)):
            return None
        nothing = "No added line matches `trigger`." if trigger else "No line was added where the rule looks."
        return CONTENT_UNKNOWN if self.any_unknown else out_of_scope(nothing)

    def matching(self, pattern: Pattern = _ANY) -> Iterator[tuple[Change, int, str]]:
        """Each with its file and number. A line that was removed once excuses one added line."""
        changes = [one for one in self._origins if one.patch and pattern.may_match(one.patch)]
        left: dict[str, int] = {}
        for change in changes:
            search = re.compile(pattern.source).search
            for number, line in change.added:
                if not search(line):
                    continue
                # Only a line that matched too, or a rule about white space could never fire on an old line.
                if (key := "".join(line.split())) not in left:
                    left[key] = sum(1 for old in _removed(self._sources).get(key, ()) if search(old))
                if left[key]:
                    left[key] -= 1
                    continue
                if self._is_generated(change.path):
                    break
                yield self._origins[change], number, line

    def _is_searched(self, path: str) -> bool:
        rule, book = self._rule, self._machine.book
        is_within = self._is_readable(path) and in_scope(rule, "in", path)
        return bool(is_within) and not is_written_by_reviews(rule, "in", path, book)

    def _is_generated(self, path: str) -> bool:
        return self._machine.is_generated(path) and not names_exactly(self._rule, "in", path)

    def _as_seen(self, change: Change) -> Change:
        """A file that is moved into the rule's scope brings all of its lines with it."""
        if not change.moved_from or self._is_searched(change.moved_from):
            return change
        return Change(change.path, patch_between("", text_of(self._machine.content(change.path) or b"")))


@lru_cache(maxsize=8)
def _removed(changes: tuple[Change, ...]) -> dict[str, list[str]]:
    """The lines that these take away, by their text without white space. Rules of one scope share it."""
    lines: dict[str, list[str]] = {}
    for change in changes:
        for line in change.dropped:
            lines.setdefault("".join(line.split()), []).append(line)
    return lines
