"""The `[audit]` table of `govbot.toml`."""

from typing import Annotated

from msgspec import Meta, Struct

VOCABULARY_FILE = "config/audit-vocabulary.toml"


class Dismissal(Struct, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="The finding's id, as `govbot audit` prints it.")]
    reason: Annotated[str, Meta(pattern=r"\S", description="Why it needs no pinned value.")]
    path: Annotated[str, Meta(description="Its file, so that govbot can say when it is gone.")] = ""


class AuditSettings(Struct, frozen=True, kw_only=True):
    vocabulary: Annotated[str, Meta(description="Words to add to the built-in ones.")] = VOCABULARY_FILE
    dismissed: Annotated[tuple[Dismissal, ...], Meta(description="Findings that were judged harmless.")] = ()
