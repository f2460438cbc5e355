"""The `[audit]` table of `govbot.toml`."""

from msgspec import Struct


class AuditSettings(Struct, frozen=True, kw_only=True):
    pass
