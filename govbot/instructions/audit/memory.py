"""What one audit found out from git, kept so that the next has little to ask."""

from msgspec import Struct


class Memory(Struct):
    commit: str | None = None
