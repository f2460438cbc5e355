"""Finding the entries of the audit log that count."""

from collections.abc import Mapping

from govbot.builtin_checks.base import Machine
from govbot.builtin_checks.events import Cover, Kind
from govbot.builtin_checks.signoffs import Entry, cover, read_entries
from govbot.dates import today
from govbot.git.signatures import is_signed_by
from govbot.text import decode


def signed(machine: Machine, kind: Kind, slug: str, deadlines: Mapping[str, float]) -> Cover:
    book = machine.book
    paths = (path for path in machine.files_in(book.audit_folder) if path.endswith(".json"))
    entries, notes = read_entries({path: machine.read(path) or b"" for path in paths})
    found = cover(
        ((path, entry) for path, entry in entries.items() if (entry.kind, entry.rule) == (kind, slug)),
        deadlines,
        machine.as_of or today(),
        book.limits["sign_off_days"],
        lambda entry: is_genuine(entry, machine),
    )
    return Cover(found.subjects, (*found.notes, *notes))


def is_genuine(entry: Entry, machine: Machine) -> bool:
    # Never the work tree's signers, to which an agent could add a key.
    path = machine.book.signers_file
    signers = decode(machine.trusted(path, "HEAD").get(path, b"")).replace("\r\n", "\n")
    return is_signed_by(entry.signed_text, entry.signature, entry.person, signers.encode())
