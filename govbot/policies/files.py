"""Finding a policy by its name, and reading the files that a policy is used on: decisions and prompts."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from govbot.errors import BadInput, Unreadable
from govbot.policies.load import PolicyFile, load_policy
from govbot.policies.prompts import fill_prompt, references, unknown_values
from govbot.policies.values import pins
from govbot.settings.layout import MAX_FILE_BYTES
from govbot.text import decode, did_you_mean
from govbot.work_tree import WorkTree

_LIMIT = f"{MAX_FILE_BYTES // 2**20} MB"


def find_policy(work_tree: WorkTree, name: str) -> PolicyFile:
    """By its name or its path. Other policies are not parsed, so a fault in one stops nothing here."""
    names = _policy_names(work_tree)
    paths = [path for path in names if name in (path, names[path])]
    if not paths:
        known = f"The policies are {', '.join(names.values())}." if names else "Add one."
        fix = did_you_mean(name, names.values()) or known
        raise BadInput(f"There is no policy called {name} in {work_tree.layout.policy_folder}/. {fix}")
    if len(paths) > 1:
        raise BadInput(f"{' and '.join(paths)} are both the policy {name}. Rename one of them.")
    try:
        return load_policy(paths[0], work_tree.read(paths[0]) or b"")
    except Unreadable as fault:
        raise BadInput(str(fault.at(paths[0]))) from None


def _policy_names(work_tree: WorkTree) -> dict[str, str]:
    """By path."""
    return {path: PurePosixPath(path).stem for path in work_tree.files() if work_tree.layout.is_policy(path)}


def render_file(work_tree: WorkTree, path: Path) -> str:
    """The prompt with its values filled in, from the policies that it names."""
    with _opened(path) as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"{path}: it is over {_LIMIT}. Split it.")
    try:
        text = decode(data)
    except Unreadable as fault:
        raise BadInput(str(fault.at(str(path)))) from None
    named = {one.policy for one in references(text)}.intersection(_policy_names(work_tree).values())
    known = pins({name: find_policy(work_tree, name) for name in sorted(named)})
    if problems := unknown_values(str(path), text, known):
        raise BadInput("\n".join(map(str, problems)))
    return fill_prompt(text, known)


def judge_file[T](policy: PolicyFile, path: Path, judge: Callable[[Iterator[str], str], T]) -> T:
    """Give `judge` the lines of a file of decisions, and its name."""
    try:
        with _opened(path) as file:
            return judge(_lines(file, path), str(path))
    except UnicodeError:
        raise BadInput(f"{path}: it is neither UTF-8 nor UTF-16. Save the file as UTF-8.") from None
    except Unreadable as fault:
        raise BadInput(str(fault.at(policy.path))) from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """`-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            yield file
    except OSError as error:
        raise BadInput(f"{path}: it cannot be read: {error.strerror}. Check the path.") from None


def _lines(file: IO[bytes], path: Path) -> Iterator[str]:
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    # A stray byte is kept as it is, so that it spoils its own line and no other.
    text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)), "surrogateescape")
    for number, line in enumerate(iter(partial(text.readline, MAX_FILE_BYTES + 1), ""), 1):
        if len(line) > MAX_FILE_BYTES:
            raise BadInput(f"{path}:{number}: this line is over {_LIMIT}. Write one decision on each line.")
        yield line
