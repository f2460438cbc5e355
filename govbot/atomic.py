"""Replacing files so that none is ever seen half-written."""

import os
from collections.abc import Mapping
from pathlib import Path


def replace_files(contents: Mapping[Path, bytes], is_durable: bool = True) -> None:
    """Write every file beside its place before any is replaced. A cache need not wait for the disk."""
    drafts = {path: path.with_name(f".{path.name}.{os.urandom(6).hex()}.draft") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(contents[path])
                if is_durable:
                    file.flush()
                    os.fsync(file.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
