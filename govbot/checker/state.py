"""The checker's files under `.govbot/`, which several hooks may write at once."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from govbot.atomic import replace_files


def state_path(root: Path, name: str) -> Path:
    """Where a file is kept, with its folder made."""
    path = root / ".govbot" / name
    if not (root / ".govbot/.gitignore").exists() or not path.parent.is_dir() or path.resolve() != path:
        from govbot.work_tree import WorkTree

        work_tree = WorkTree(root)
        work_tree.path(f"{work_tree.state_folder().name}/{name}").parent.mkdir(exist_ok=True)
    return path


def append_receipt(root: Path, receipt: Mapping[str, object]) -> None:
    """In one write to a file opened for appending, so that lines never mix."""
    path = state_path(root, f"receipts/{str(receipt['evaluated_at'])[:10]}.jsonl")
    with path.open("a+b", buffering=0) as file:
        # A full disk may have cut the last line short, and this one must not be lost with it.
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        start = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(start + json.dumps(receipt, separators=(",", ":")).encode() + b"\n")


def save(root: Path, name: str, value: object) -> None:
    replace_files({state_path(root, name): json.dumps(value).encode()}, is_durable=False)


def load(root: Path, name: str) -> dict[str, object]:
    """Nothing if it is missing or damaged: all of it can be worked out again."""
    try:
        value = json.loads((root / ".govbot" / name).read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def session_file(session: str, purpose: str = "start") -> str:
    name = "".join(char if char.isascii() and char.isalnum() else "-" for char in session)
    return f"sessions/{name[:100]}.{purpose}.json"
