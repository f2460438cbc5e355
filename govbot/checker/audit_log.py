"""Finding the entries of the audit log that count."""

from collections.abc import Mapping

from govbot.builtin_checks.base import World
from govbot.builtin_checks.events import Cover, Kind
from govbot.builtin_checks.signoffs import Entry, cover, read_entries
from govbot.dates import today
from govbot.git.signatures import is_signed_by
from govbot.text import decode


def signed(workspace: World, kind: Kind, slug: str, deadlines: Mapping[str, float]) -> Cover:
    book = workspace.book
    paths = (path for path in workspace.files_in(book.audit_folder) if path.endswith(".json"))
    entries, notes = read_entries({path: workspace.read(path) or b"" for path in paths})
    found = cover(
        ((path, entry) for path, entry in entries.items() if (entry.kind, entry.rule) == (kind, slug)),
        deadlines,
        workspace.as_of or today(),
        book.limits["sign_off_days"],
        lambda entry: is_genuine(entry, workspace),
    )
    return Cover(found.subjects, (*found.notes, *notes))


def is_genuine(entry: Entry, workspace: World) -> bool:
    # Never the work tree's signers, to which an agent could add a key.
    path = workspace.book.signers_file
    signers = decode(workspace.trusted(path, "HEAD").get(path, b"")).replace("\r\n", "\n")
    return is_signed_by(entry.signed_text, entry.signature, entry.person, signers.encode())
