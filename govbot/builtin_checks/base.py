"""The interface of a check, and what several of them share."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol
from unicodedata import normalize
lazy from datetime import date

from govbot.builtin_checks.events import Cover, Event, Globs, Kind, Occasion, Outcome, Prepared, Rulebook
from govbot.named_tuple import NamedTuple
lazy from govbot.policies.load import PolicyFile

# A `scope` is globs outside which the rule is silent. A `timeout` says nothing of the rule, as an `age` does.
ArgumentKind = Literal[
    "globs",
    "scope",
    "pattern",
    "path",
    "command",
    "commands",
    "timeout",
    "age",
    "occasions",
    "policy",
    "language",
    "snippet",
    "rule file",
]
GLOBS: tuple[ArgumentKind, ...] = ("globs", "scope")


class CheckError(Exception):
    """The check could not do its work. `code` is for the receipt, and so holds nothing of the input."""

    def __init__(self, code: str, says: str) -> None:
        super().__init__(says)
        self.code = code


class Machine(Hashable, Protocol):
    """All that a check may ask of the machine. Paths are from the repository's root."""

    book: Rulebook
    root: Path
    now: float
    as_of: "date | None"  # noqa: UP037 (or a hook would import datetime)
    written_by_hand: dict[str, int]  # files already known not to be generated, and by how many first lines

    def read(self, path: str) -> bytes | None:
        """A file of the work tree, or None if it is not there."""

    def content(self, path: str) -> bytes | None:
        """A changed file as the event leaves it."""

    def is_generated(self, path: str) -> bool:
        """Whether a tool writes this changed file."""

    def set_time_limit(self, seconds: float) -> None:
        """For the rest of this rule's check, or 0 for none."""

    def modified(self, path: str) -> float | None: ...

    def sha256(self, path: str) -> str | None: ...

    def files(self) -> list[str]:
        """Those that git tracks or would track."""

    def files_in(self, folder: str) -> list[str]: ...

    def run(self, argv: Sequence[str], seconds: float, stdin: bytes = b"") -> tuple[int, str, str]:
        """The exit status, and the end of the standard output and standard error."""

    def trusted(self, path: str, revision: str | None = None) -> dict[str, bytes]:
        """The files at or below `path`, from where the rules came from."""

    def trusted_file(self, path: str) -> bytes | None:
        """One such file, which is read only once."""

    def policy(self, name: str) -> PolicyFile: ...

    def call_function(self, rule: Prepared, event: Event) -> Outcome: ...

    def signed(self, kind: Kind, slug: str, subjects: Mapping[str, float]) -> Cover:
        """Which of the subjects a valid entry covers, made no later than the time given for each."""


class Argument(NamedTuple):
    """A field of a rule that its check reads. Lint, mutation and the check's page all follow from this."""

    kind: ArgumentKind
    means: str
    need: Literal["required", "one of", "optional"] = "optional"


class Check(NamedTuple):
    evaluate: Callable[[Prepared, Event, Machine], Outcome]
    occasions: Callable[[Prepared], Iterable[Occasion]]
    violated_when: str
    arguments: Mapping[str, Argument] = {}
    not_replayed: str = "it reads the work tree"  # why, if its occasions are not ones that git records
    runs_code: bool = False  # of the project's, which the bot never does
    reads_lines: bool = False  # and so a replay must fetch the files
    # Raises `Unreadable` if arguments that each can be read make no sense together.
    verify: Callable[[Mapping[str, Any]], object] | None = None


EXCEPT = Argument("globs", "globs to leave out")
TRIGGER = Argument("pattern", "a pattern; the rule is in scope only where an added line matches it")


def shared[T](event: Event, machine: Machine, key: Hashable, make: Callable[[], T]) -> T:
    """What `make` gives, which is made only once for all the rules that judge these changes."""
    made = _made_for(event.changes, machine)
    value: T = made[key] if key in made else made.setdefault(key, make())
    return value


@lru_cache(maxsize=1)
def _made_for(*_: Hashable) -> dict[Hashable, Any]:
    return {}


def turn_phase(rule: Prepared) -> tuple[Occasion]:
    return ("start",) if rule.category == "startup" else ("stop",)


def turn_phase_and_check(rule: Prepared) -> tuple[Occasion, ...]:
    return (*turn_phase(rule), "check")


def matches(globs: Globs, path: str) -> bool:
    """As in `.gitignore`, the last glob that matches decides."""
    path = composed(path)
    for pattern, includes in reversed(globs):
        if pattern.search(path):
            return includes
    return False


def matching(globs: Globs, paths: Collection[str]) -> list[str]:
    """Those that match. A search for each glob's plain text spares most of a large tree."""
    literals = {text for pattern, includes in globs if includes for text in pattern.literals}
    likely = {path for text in literals for path in paths if text in path or not path.isascii()}
    return sorted(path for path in likely if matches(globs, path))


def composed(text: str) -> str:
    """macOS tools may spell é as two characters."""
    if text.isascii():
        return text

    return normalize("NFC", text)


def in_scope(rule: Prepared, name: str, path: str) -> bool:
    """Whether `path` is within the globs of this argument, if it is given, and outside `except`."""
    globs = rule.globs
    within = name not in globs or matches(globs[name], path)
    return within and not ("except" in globs and matches(globs["except"], path))


def is_written_by_reviews(rule: Prepared, name: str, path: str, book: Rulebook) -> bool:
    """Rules, cases and instructions spell out what they forbid, so only a glob that names one reaches it."""
    spells_it_out = book.generated.search(path) or (rule.is_stated and book.instructions.search(path))
    return spells_it_out and not names_exactly(rule, name, path)


def names_exactly(rule: Prepared, name: str, path: str) -> bool:
    return any(glob.lstrip("/") == path for glob in rule.lists.get(name, ()))


def is_review(event: Event, book: Rulebook) -> bool:
    """Whether a change is to the rules, and to nothing else but the instructions that state them."""
    paths = [path for change in event.changes for path in change.paths]
    others = (path for path in paths if not book.generated.search(path))
    return all(map(book.instructions.search, others)) and any(map(book.generated.search, paths))
