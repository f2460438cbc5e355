"""The checker's files under `.govbot/`, which several hooks may write at once."""

import errno
import json
import os
from collections.abc import Mapping
from pathlib import Path

from govbot.atomic import replace_files
from govbot.git.discovery import home_of


def state_path(root: Path, name: str) -> Path:
    """Where a file is kept, with its folder made."""
    path, ignore = root / ".govbot" / name, root / ".govbot/.gitignore"
    if path.resolve() != path:
        raise OSError(errno.ELOOP, f".govbot/{name} is a symbolic link or lies behind one")
    if not os.path.lexists(ignore) or not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_files({ignore: b"*\n"} if not os.path.lexists(ignore) else {}, is_durable=False)
    return path


def append_receipt(root: Path, receipt: Mapping[str, object]) -> None:
    """In one write to a file opened for appending, so that lines never mix."""
    path = state_path(home_of(root), f"receipts/{str(receipt['evaluated_at'])[:10]}.jsonl")
    line = json.dumps(receipt, separators=(",", ":")).encode() + b"\n"
    if not _append(path, line):
        _append(path, line)


def _append(path: Path, line: bytes) -> bool:
    """False if `publish` cleared the file away meanwhile."""
    with path.open("a+b", buffering=0) as file:
        # A crash may have cut the last line short, and this one must not be lost with it.
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        line = line if file.read(1) in (b"", b"\n") else b"\n" + line
        if (written := file.write(line)) < len(line):
            file.truncate(file.tell() - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        try:
            return os.path.samestat(os.fstat(file.fileno()), path.stat())
        except FileNotFoundError:
            return False


def save(root: Path, name: str, value: object) -> None:
    replace_files({state_path(root, name): json.dumps(value).encode()}, is_durable=False)


def load(root: Path, name: str) -> dict[str, object]:
    """Nothing if it is missing or damaged: all of it can be worked out again."""
    try:
        value = json.loads((root / ".govbot" / name).read_bytes())
    except OSError, ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def session_file(session: str, purpose: str) -> str:
    name = "".join(char if char.isascii() and char.isalnum() else "-" for char in session)
    return f"sessions/{name[:100]}.{purpose}.json"
