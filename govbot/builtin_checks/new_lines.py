"""The lines that a change really adds where a rule looks: not moved, and not in a generated file."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from govbot.builtin_checks.base import Machine, in_scope, is_written_by_reviews, names_exactly, shared
from govbot.builtin_checks.events import Event, Outcome, Pattern, Prepared, out_of_scope
from govbot.git.diffs import Change, patch_between, text_of

CONTENT_UNKNOWN = Outcome(
    "not_evaluated", "A changed file is too large, or its content is not known.", code="content unknown"
)
_ANY = Pattern("")


class NewLines:
    """Of `rule` it reads only the scope. `endings` narrow that to the files that a check understands."""

    def __init__(self, rule: Prepared, event: Event, machine: Machine, endings: Sequence[str]) -> None:
        self._rule, self._machine, self._endings = rule, machine, endings
        searched = {change for change in event.changes if self._is_searched(change.path)}
        self._origins = {self._as_seen(change): change for change in event.changes if change in searched}
        # A file that leaves the scope as it changes may still be where a line came from.
        self._sources = [
            change
            for change in event.changes
            if (self._is_searched(change.moved_from) if change.moved_from else change in searched)
        ]
        self.any_unknown = any(change.patch is None for change in self._origins)

    @property
    def any_undecoded(self) -> bool:
        return any("\ufffd" in (change.patch or "") and change.added for change in self._origins)

    def out_of_scope(self, trigger: Pattern | None) -> Outcome | None:
        """A rule's result, if the change gave it no chance to be broken."""
        if any(self.matching(trigger)) if trigger else self._has_any:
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
                    left[key] = sum(1 for old in self._removed.get(key, ()) if search(old))
                if left[key]:
                    left[key] -= 1
                    continue
                if self._is_generated(change.path):
                    break
                yield self._origins[change], number, line

    @cached_property
    def numbers(self) -> dict[Change, tuple[int, ...]]:
        """For each file that gains a line, those of its lines that are not blank."""
        found: dict[Change, list[int]] = {}
        for change, number, line in self.matching():
            found.setdefault(change, []).extend([number] if line.strip() else ())
        return {change: tuple(numbers) for change, numbers in found.items()}

    @cached_property
    def _has_any(self) -> bool:
        """One line settles it, so the files that need not be read for a notice are tried first."""
        known = (change for change in self._origins if change.path in self._machine.written_by_hand)
        lines = ("".join(line.split()) for change in known for _, line in change.added)
        return any(line not in self._removed for line in lines) or any(self.matching())

    @cached_property
    def _removed(self) -> dict[str, list[str]]:
        """The lines that are taken away, by their text without white space."""
        lines: dict[str, list[str]] = {}
        for change in self._sources:
            for line in change.dropped:
                lines.setdefault("".join(line.split()), []).append(line)
        return lines

    def _is_searched(self, path: str) -> bool:
        if self._endings and path.rpartition(".")[2].lower() not in self._endings:
            return False
        rule, book = self._rule, self._machine.book
        return in_scope(rule, "in", path) and not is_written_by_reviews(rule, "in", path, book)

    def _is_generated(self, path: str) -> bool:
        return self._machine.is_generated(path) and not names_exactly(self._rule, "in", path)

    def _as_seen(self, change: Change) -> Change:
        """A file that is moved into the rule's scope brings all of its lines with it."""
        if not change.moved_from or self._is_searched(change.moved_from):
            return change
        return Change(change.path, patch_between("", text_of(self._machine.content(change.path) or b"")))


def new_lines(rule: Prepared, event: Event, machine: Machine, endings: tuple[str, ...] = ()) -> NewLines:
    """Rules of one scope share them."""
    scope = rule.lists.get("in"), rule.lists.get("except"), rule.is_stated, endings
    return shared(event, machine, scope, lambda: NewLines(rule, event, machine, endings))
