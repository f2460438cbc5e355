"""The files of one event, which all of its `code` rules share."""

from collections.abc import Iterator
from contextlib import contextmanager

from govbot.builtin_checks.base import Machine
from govbot.builtin_checks.sources import Source
from govbot.git.diffs import text_of

_LARGEST = 5 * 2**20
_KEPT_PARSED = 4 * 2**20  # bytes of files


class ChangedSources:
    """Rules take turns at the files. The first ones stay parsed, since the latest would never be next."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._room = machine, _KEPT_PARSED
        self._sources: dict[tuple[str, str], tuple[Source | None, bool]] = {}

    @contextmanager
    def opened(self, path: str, grammar: str) -> Iterator[Source | None]:
        """None if its content is not known, or is too large."""
        if (path, grammar) not in self._sources:
            self._sources[path, grammar] = self._read(path, grammar)
        source, is_kept = self._sources[path, grammar]
        yield source
        if source and not is_kept:
            source.release()

    def _read(self, path: str, grammar: str) -> tuple[Source | None, bool]:
        content = self._machine.content(path)
        if content is None or len(content) > _LARGEST:
            return None, False
        is_kept, self._room = self._room > 0, self._room - len(content)
        return Source(text_of(content), grammar), is_kept
