"""Finding a policy by its name, and reading a file of decisions a line at a time."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from govbot.errors import BadInput, Unreadable
from govbot.policies.load import PolicyFile, load_policy
from govbot.policies.verify import Verification, verify
from govbot.settings.layout import MAX_FILE_BYTES
from govbot.text import did_you_mean
from govbot.work_tree import WorkTree


def find_policy(work_tree: WorkTree, name: str) -> PolicyFile:
    """By its name or its path. Other policies are not parsed, so a fault in one stops nothing here."""
    files = {path: data for path, data in work_tree.files().items() if work_tree.layout.is_policy(path)}
    names = {path: PurePosixPath(path).stem for path in files}
    paths = [path for path in files if name in (path, names[path])]
    if not paths:
        known = f"The policies are {', '.join(names.values())}." if names else "Add one."
        fix = did_you_mean(name, names.values()) or known
        raise BadInput(f"There is no policy called {name} in {work_tree.layout.policy_folder}/. {fix}")
    if len(paths) > 1:
        raise BadInput(f"{' and '.join(paths)} are both the policy {name}. Rename one of them.")
    try:
        return load_policy(paths[0], files[paths[0]])
    except Unreadable as fault:
        raise BadInput(str(fault.at(paths[0]))) from None


def verify_file(policy: PolicyFile, path: Path) -> Verification:
    """`-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            return verify(policy, _lines(file, path), str(path))
    except OSError as error:
        raise BadInput(f"{path}: it cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise BadInput(f"{path}: it is neither UTF-8 nor UTF-16. Save the file as UTF-8.") from None
    except Unreadable as fault:
        raise BadInput(str(fault.at(policy.path))) from None


def _lines(file: IO[bytes], path: Path) -> Iterator[str]:
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    # A stray byte is kept as it is, so that it spoils its own line and no other.
    text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)), "surrogateescape")
    for number, line in enumerate(iter(partial(text.readline, MAX_FILE_BYTES + 1), ""), 1):
        if len(line) > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES // 2**20} MB"
            raise BadInput(f"{path}:{number}: this line is over {limit}. Write one decision on each line.")
        yield line
