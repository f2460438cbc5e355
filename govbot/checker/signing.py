"""Adding an override or an approval to the audit log."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from govbot.builtin_checks.events import Command, Event, Kind
from govbot.builtin_checks.signoffs import SUBJECT, Entry
from govbot.checker.audit_log import is_genuine
from govbot.checker.check import CheckOptions, find_rule, prepare_check
from govbot.checker.judging import evaluate, subjects_of
from govbot.checker.machine import LocalMachine
from govbot.errors import BadInput
from govbot.git.signatures import sign
from govbot.text import one_line
from govbot.work_tree import WorkTree


class SignOffRequest(NamedTuple):
    kind: Kind
    slug: str
    subjects: Sequence[str]
    machine: LocalMachine


def what_to_sign(
    work_tree: WorkTree, kind: Kind, name: str, base: str | None, line: str | None, subjects: Sequence[str]
) -> SignOffRequest:
    """The subjects given, or else what the rule objects to now."""
    pending = prepare_check(work_tree, CheckOptions(base))
    event, machine = pending.event, pending.machine
    rule = find_rule(machine.book, name)
    if kind == "approval" and rule.check != "approved":
        raise BadInput(f"{rule.slug} does not ask for approval. Use `govbot override` to make an exception.")
    if bad := [subject for subject in subjects if not SUBJECT.fullmatch(subject)]:
        raise BadInput(f"{bad[0]!r} is not a subject. Copy it whole from the hook's message.")
    if line is not None or not subjects:
        if line is not None:
            event = Event(frozenset({"command"}), commands=(Command(line, machine.now),))
        objections = [one for one in evaluate([rule], event, machine) if one.objects]
        if not objections:
            hint = "" if line else " Pass --base for changes already committed, or --command for a command."
            raise BadInput(f"{rule.slug} has no objection to this, so there is nothing to sign.{hint}")
        if kind == "approval" and objections[0].outcome.answer != "fail":
            raise BadInput(f"{rule.slug} cannot tell what needs approval. {objections[0].outcome.says}")
        subjects = [*subjects, *subjects_of(objections[0], event, machine)]
    return SignOffRequest(kind, rule.slug, subjects, machine)


def find_signer(work_tree: WorkTree, person: str | None, key: Path | None) -> tuple[str, Path]:
    """By default, the identity and the key that git signs with."""

    def configured(*name: str) -> str | None:
        return work_tree.git.answer("config", "--get", *name) if work_tree.git else None

    if (
        not key
        and configured("gpg.format") == "ssh"
        and (path := configured("--type=path", "user.signingkey"))
    ):
        key = Path(path)
    if not key:
        raise BadInput("There is no SSH key to sign with. Pass --key, such as ~/.ssh/id_ed25519.")
    if not (person := person or configured("user.email")):
        raise BadInput("git has no user.email. Pass --by with your name in the signers file.")
    return person, key


def sign_off(
    work_tree: WorkTree,
    request: SignOffRequest,
    reason: str,
    until: date,
    signer: tuple[str, Path],
) -> tuple[str, Entry]:
    """Add an entry to the log, if it would count, and give its path."""
    kind, slug, subjects, machine = request
    book, now, (person, key) = machine.book, datetime.now(UTC), signer
    longest = book.limits["sign_off_days"]
    if not reason.strip():
        raise BadInput("The reason is empty. Say why, for whoever reads the log.")
    if not 0 <= (until - now.date()).days <= longest:
        raise BadInput(f"--until must lie between today and {longest:g} days from now (check.sign_off_days).")
    entry = Entry(
        kind=kind,
        rule=slug,
        person=person,
        reason=one_line(reason),
        subjects=tuple(sorted(set(subjects))),
        signed_at=now,
        until=until,
    )
    entry = msgspec.structs.replace(entry, signature=sign(entry.signed_text, key))
    if not is_genuine(entry, machine):
        raise BadInput(
            f"{book.signers_file} at {(book.revision or 'HEAD')[:12]} does not give this key to {person}, so "
            f"the {kind} would not count. Merge a line `{person} <your public key>` into that file first."
        )
    path = f"{book.audit_folder}/{entry.file_name}"
    work_tree.write({path: msgspec.json.format(msgspec.json.encode(entry)) + b"\n"})
    return path, entry
