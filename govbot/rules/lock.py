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
    lock = Lock("govbot.lock/1", tuple(sorted(rules, key=lambda rule: rule.slug)))
    return msgspec.json.format(EXACT_JSON.encode(lock), indent=2) + b"\n"


def is_fresh(lock: bytes, rules: Iterable[Rule]) -> bool:
    return lock.replace(b"\r\n", b"\n") == render_lock(rules)


def contract_version(rules: Iterable[Rule]) -> str:
    """The lock's SHA-256, which any checker can work out for its receipts."""
    return f"sha256:{sha256(render_lock(rules)).hexdigest()}"


def definition_digest(rule: Rule, supports: Mapping[str, str] | None = None) -> str:
    """Identifies what decides whether the rule fires. Prose, owner, severity and dates are no part of it.

    What the lock holds comes first, and after a `+` come the other files that it rests on.
    """
    pinned = {name: pin.value for name, pin in rule.pinned.items()}
    written = sha256(EXACT_JSON.encode([rule.check, rule.arguments, rule.reported_as, pinned, rule.code]))
    rests_on = (supports or {}).get(rule.slug)
    return written.hexdigest()[:16] + (f"+{rests_on}" if rests_on else "")
