"""The lock: the compiled rules as JSON, and the digests that identify them."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

import msgspec

from govbot.exact_json import EXACT_JSON
from govbot.rules.rule import Rule


class Lock(msgspec.Struct):
    """It holds no line numbers and no overall digest, so that reviews of different rules merge."""

    schema: str
    rules: tuple[Rule, ...]


def render_lock(rules: Iterable[Rule]) -> bytes:
    """In the form whose digest receipts hold, which must never change. `LockStyle` lays out the file."""
    lock = Lock("govbot.lock/1", tuple(sorted(rules, key=lambda rule: rule.slug)))
    return _spaced(EXACT_JSON.encode(lock))


def _spaced(json: bytes) -> bytes:
    return msgspec.json.format(json, indent=2) + b"\n"


def is_fresh(lock: bytes, rules: Iterable[Rule]) -> bool:
    """However a formatter has laid it out."""
    try:
        return _spaced(lock) == render_lock(rules)
    except msgspec.DecodeError, RecursionError:
        return False


def contract_version(rules: Iterable[Rule]) -> str:
    """The SHA-256 of the lock with two spaces for each level and a line for each item."""
    return f"sha256:{sha256(render_lock(rules)).hexdigest()}"


def definition_digest(rule: Rule, supports: Mapping[str, str] | None = None) -> str:
    """Identifies what decides whether the rule fires. Prose, owner, severity and dates are no part of it.

    What the lock holds comes first, and after a `+` come the other files that it rests on.
    """
    pinned = {name: pin.value for name, pin in rule.pinned.items()}
    written = sha256(EXACT_JSON.encode([rule.check, rule.arguments, rule.reported_as, pinned, rule.code]))
    rests_on = (supports or {}).get(rule.slug)
    return written.hexdigest()[:16] + (f"+{rests_on}" if rests_on else "")
