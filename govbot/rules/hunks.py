"""The hunks of a unified diff, in time that grows only with the file."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import chain

_LONG_FILE, _SHORT_RANGE = 2_000, 50  # lines


class _Bisecting(SequenceMatcher[str]):
    """difflib searches all that is left for each match, which takes many seconds on a monorepo's lock."""

    a: Sequence[str]
    b: Sequence[str]
    b2j: dict[str, list[int]]

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        """In a long range, a line near the middle that the new file has only once will do."""
        if ahi and bhi and ahi - alo > _SHORT_RANGE:
            middle = (alo + ahi) // 2
            for i in chain(range(middle, ahi), range(alo, middle)):
                places = self.b2j.get(self.a[i], ())
                if len(places) == 1 and blo <= places[0] < bhi:
                    return self._widened(i, places[0], range(alo, ahi), range(blo, bhi))
        return super().find_longest_match(alo, ahi, blo, bhi)

    def _widened(self, i: int, j: int, old: range, new: range) -> Match:
        while i - 1 in old and j - 1 in new and self.a[i - 1] == self.b[j - 1]:
            i, j = i - 1, j - 1
        size = 1
        while i + size in old and j + size in new and self.a[i + size] == self.b[j + size]:
            size += 1
        return Match(i, j, size)


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """As `difflib.unified_diff` writes them, which takes no other matcher."""
    matcher = _Bisecting if len(old) > _LONG_FILE else SequenceMatcher
    for hunk in matcher(None, old, new).get_grouped_opcodes():
        yield f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@"
        for tag, i, i_end, j, j_end in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[i:i_end])
            yield from (f"+{line}" for line in new[j:j_end] if tag != "equal")


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
