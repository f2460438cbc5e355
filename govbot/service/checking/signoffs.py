"""Reading and writing the audit log of overrides and approvals."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec

from govbot.core.signoffs import Cover, Entry, Kind, cover, read_entries
from govbot.core.text import decode, one_line
from govbot.git.signatures import is_signed_by, sign
from govbot.model.errors import BadInput
from govbot.service.checking.workspace import Workspace
from govbot.service.project import Project, today


def signed(workspace: Workspace, kind: Kind, slug: str, deadlines: Mapping[str, float]) -> Cover:
    book = workspace.book
    paths = (path for path in workspace.files_in(book.audit_folder) if path.endswith(".json"))
    entries, notes = read_entries({path: workspace.read(path) or b"" for path in paths})
    found = cover(
        ((path, entry) for path, entry in entries.items() if (entry.kind, entry.rule) == (kind, slug)),
        deadlines,
        workspace.as_of or today(),
        book.limits["sign_off_days"],
        lambda entry: _is_genuine(entry, workspace),
    )
    return Cover(found.subjects, (*found.notes, *notes))


def _is_genuine(entry: Entry, workspace: Workspace) -> bool:
    # Never the work tree's signers, to which an agent could add a key.
    path = workspace.book.signers_file
    signers = decode(workspace.trusted(path, "HEAD").get(path, b"")).replace("\r\n", "\n")
    return is_signed_by(entry.signed_text, entry.signature, entry.person, signers.encode())


def find_signer(project: Project, person: str | None, key: Path | None) -> tuple[str, Path]:
    """By default, the identity and the key that git signs with."""

    def configured(*name: str) -> str | None:
        return project.git.answer("config", "--get", *name) if project.git else None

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
    project: Project,
    workspace: Workspace,
    kind: Kind,
    slug: str,
    subjects: Iterable[str],
    reason: str,
    until: date,
    signer: tuple[str, Path],
) -> tuple[str, Entry]:
    """Add an entry to the log, if it would count, and give its path."""
    book, now, (person, key) = workspace.book, datetime.now(UTC), signer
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
    if not _is_genuine(entry, workspace):
        raise BadInput(
            f"{book.signers_file} at {(book.revision or 'HEAD')[:12]} does not give this key to {person}, so "
            f"the {kind} would not count. Merge a line `{person} <your public key>` into that file first."
        )
    path = f"{book.audit_folder}/{entry.file_name}"
    project.write({path: msgspec.json.format(msgspec.json.encode(entry)) + b"\n"})
    return path, entry
