"""The `[check]` table of `govbot.toml`."""

from msgspec import Struct


class CheckSettings(Struct, frozen=True, kw_only=True):
    pass
