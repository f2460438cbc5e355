"""Problems found in users' files, and the failures that end a command."""

import time
from typing import Literal

from msgspec import Struct

Level = Literal["fault", "error", "warning"]


class Problem(Struct, frozen=True):
    """Something wrong at a place. A `fault` is input that could not be read; the others are lint."""

    path: str
    line: int | None
    cause: str
    fix: str
    level: Level = "fault"

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.cause}. {self.fix}".strip()


class GovbotError(Exception):
    """An expected failure, worded for the person who will read it."""

    title = "Could not finish"
    exit_status = 3


class BadInput(GovbotError):
    title = "Bad input"
    exit_status = 2


class Unreadable(ValueError):
    """A value that cannot be read. Whoever knows its place turns it into a `Problem`."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}. {fix}".strip())
        self.cause = cause
        self.fix = fix

    def at(self, path: str, line: int | None = None) -> Problem:
        return Problem(path, line, self.cause, self.fix)


class ForgeError(GovbotError):
    title = "The forge failed"

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RateLimited(ForgeError):
    def __init__(self, until: float) -> None:
        super().__init__(
            f"The forge's rate limit is reached until {time.strftime('%H:%M', time.gmtime(until))} UTC."
        )
        self.until = until


def describe(error: Exception) -> str:
    """The message, and whatever was added to it on the way up."""
    return "\n".join([str(error), *getattr(error, "__notes__", ())])
