"""Overrides and approvals: what exactly is signed for, and when an entry of the audit log counts."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from hashlib import sha256
from typing import Annotated, Literal

import msgspec

from govbot.builtin_checks.base import Machine
from govbot.builtin_checks.events import Command, Cover, Event, Kind
from govbot.git.diffs import Change, Message
from govbot.text import decode, one_line

SUBJECT = re.compile(r"(?:file:.+|command|message|change)@[0-9a-f]{64}", re.DOTALL)
_OTHERS_NAMED = 3


class Entry(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    schema: Literal["govbot.signoff/1"] = "govbot.signoff/1"
    kind: Kind
    rule: str
    person: str
    reason: str
    subjects: tuple[str, ...]
    signed_at: Annotated[datetime, msgspec.Meta(tz=True)]
    until: date
    signature: str = ""

    @property
    def signed_text(self) -> bytes:
        """The same however the file is indented, or its lines end."""
        return msgspec.json.encode(msgspec.structs.replace(self, signature=""), order="sorted")

    @property
    def file_name(self) -> str:
        slug = re.sub(r"[^a-z0-9]+", "-", self.rule)[:60]
        return (
            f"{self.signed_at:%Y-%m-%d}-{self.kind}-{slug}-{sha256(self.signed_text).hexdigest()[:10]}.json"
        )


def subject_of(target: Change | Command | Message | None, event: Event, machine: Machine) -> str:
    """Names exactly one command, message or state of a file; or with no target, all of the event."""
    if isinstance(target, Command):
        return _subject("command", target.line.strip())
    if isinstance(target, Message):
        return _subject("message", target.text.strip())
    if isinstance(target, Change):
        content = None if target.removed else machine.content(target.path)
        if content is None:  # removed, or a submodule
            return _subject(f"file:{target.path}", "removed" if target.removed else f"patch {target.patch}")
        # A checkout may change line endings.
        digest = sha256(content.replace(b"\r\n", b"\n")).hexdigest()
        return _subject(f"file:{target.path}", f"content {digest} {target.moved_from}")
    parts: list[Change | Command] = [*event.changes, *event.commands]
    return _subject("change", "\n".join(sorted(subject_of(part, event, machine) for part in parts)))


def _subject(name: str, text: str) -> str:
    digest = sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"{name.encode(errors='backslashreplace').decode()}@{digest}"


def read_entries(log: Mapping[str, bytes]) -> tuple[dict[str, Entry], list[str]]:
    """The entries by path, and a note for each file that is not one."""
    entries, notes = {}, []
    for path, data in sorted(log.items()):
        try:
            entries[path] = msgspec.json.decode(decode(data), type=Entry)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            notes.append(f"{path} counts for nothing: it cannot be read ({one_line(str(error))}).")
    return entries, notes


def cover(
    entries: Iterable[tuple[str, Entry]],
    deadlines: Mapping[str, float],
    day: date,
    longest: float,
    is_genuine: Callable[[Entry], bool],
) -> Cover:
    """What one rule's entries cover. `deadlines` gives the time by which each subject must be signed for."""
    covered: set[str] = set()
    accepted, refused, others = [], [], []
    for path, entry in entries:
        named = deadlines.keys() & entry.subjects
        in_time = {subject for subject in named if entry.signed_at.timestamp() <= deadlines[subject]}
        if not named:
            others.append(f"{path} counts for nothing here: it is for another change.")
        elif objection := _objection(entry, bool(in_time), day, longest, is_genuine):
            refused.append(f"{path} counts for nothing: {objection}.")
        else:
            covered |= in_time
            accepted.append(
                f"{entry.kind.title()} by {entry.person} until {entry.until}: {one_line(entry.reason)}"
            )
    unmet = others[-_OTHERS_NAMED:] if deadlines.keys() - covered else []
    return Cover(frozenset(covered), (*accepted, *refused, *unmet))


def _objection(
    entry: Entry, in_time: bool, day: date, longest: float, is_genuine: Callable[[Entry], bool]
) -> str:
    if not is_genuine(entry):
        return f"it was edited, or not signed with a key that the signers file gives {one_line(entry.person)}"
    if entry.until < day:
        return f"it expired on {entry.until}"
    if (entry.until - entry.signed_at.date()).days > longest:
        return f"it lasts longer than the {longest:g} days allowed"
    return "" if in_time else "it was signed afterwards"
