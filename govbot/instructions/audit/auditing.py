"""Auditing instruction files, and recording the findings that a person dismissed."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from govbot.errors import BadInput, Problem, Unreadable
from govbot.instructions.audit.detect import AuditFinding, find
from govbot.instructions.audit.splitting import without_fields
from govbot.instructions.audit.vocabulary import Lexicon, Vocabulary
from govbot.instructions.document import MAX_BYTES
from govbot.instructions.files import InstructionFile, find_files, read_file
from govbot.instructions.scope import EVERYWHERE
from govbot.settings.file import read_settings, read_toml
from govbot.settings.keys import VOCABULARY_FILE, Dismissal
from govbot.settings.layout import SETTINGS_FILE
from govbot.text import decode, one_line
from govbot.work_tree import WorkTree

_ENDINGS = (".md", ".mdc", ".txt", ".prompt")


class Audit(Struct):
    files: list[str] = []
    findings: list[AuditFinding] = []
    dismissed: list[AuditFinding] = []
    unused_dismissals: list[Dismissal] = []
    problems: list[Problem] = []


def audit(work_tree: WorkTree, given: Sequence[Path]) -> Audit:
    lexicon, settings, result = load_lexicon(work_tree), work_tree.settings, Audit()
    reasons = {dismissal.id: dismissal.reason for dismissal in settings.audit.dismissed}
    for name, text in _texts(work_tree, given, result.problems):
        result.files.append(name)
        for finding in find(name, text, lexicon, settings.policy_folder):
            if finding.id in reasons:
                result.dismissed.append(replace(finding, dismissed=reasons[finding.id]))
            else:
                result.findings.append(finding)
    used = {finding.id for finding in result.dismissed}
    unused = (dismissal for dismissal in settings.audit.dismissed if dismissal.id not in used)
    result.unused_dismissals = [dismissal for dismissal in unused if dismissal.path in result.files]
    return result


def dismiss(work_tree: WorkTree, result: Audit, finding_id: str, reason: str) -> AuditFinding:
    """Add the dismissal to the end of the settings, leaving the rest of them as they were typed."""
    finding = next((finding for finding in result.findings if finding.id == finding_id), None)
    if not finding:
        raise BadInput(f"No open finding has the id {finding_id}. Name its file, as when you found it.")
    entry = {"id": finding.id, "path": one_line(finding.path), "reason": one_line(reason)}
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in entry.items())
    table, old = f"[[audit.dismissed]]\n{lines}", decode(work_tree.read(SETTINGS_FILE) or b"")
    ending = "\r\n" if "\r\n" in old else "\n"
    new = ((old.rstrip() + ending * 2 if old else "") + table.replace("\n", ending)).encode()
    try:
        read_settings(new)
    except BadInput:
        raise BadInput(f"{SETTINGS_FILE} writes [audit] inline. Add this there yourself:\n{lines}") from None
    work_tree.write({SETTINGS_FILE: new})
    return finding


def load_lexicon(work_tree: WorkTree) -> Lexicon:
    built_in = files("govbot.config").joinpath(Path(VOCABULARY_FILE).name).read_bytes()
    path = work_tree.settings.audit.vocabulary
    own = work_tree.read(path)
    if own is None and path != VOCABULARY_FILE:
        raise BadInput(f"{SETTINGS_FILE}: there is no {path}. Correct `audit.vocabulary`.")
    return Lexicon(read_toml(VOCABULARY_FILE, built_in, Vocabulary), read_toml(path, own or b"", Vocabulary))


def _texts(work_tree: WorkTree, given: Sequence[Path], problems: list[Problem]) -> Iterator[tuple[str, str]]:
    """Each file's name from the root, and its text with what instructs nobody left blank."""
    if given:
        named = dict.fromkeys(path.resolve() for start in given for path in _expand(start))
        found = [_read(path, work_tree.root) for path in named]
    else:
        own = work_tree.files()
        found = [*find_files(work_tree.tree(), work_tree.settings).values()]
        found += (read_file(path, own[path]) for path in work_tree.layout.rule_files(own))
    if not found:
        raise BadInput("There is nothing to audit. Name the files, as in `govbot audit prompts/support.md`.")
    for file in (file for file in found if file.only != ()):
        if file.fault:
            problems.append(file.fault.at(file.path))
        elif work_tree.layout.is_rule_file(file.path):
            yield file.path, without_fields(file.text)
        else:
            yield file.path, file.text if given else file.tracked_text


def _expand(start: Path) -> Iterator[Path]:
    if not start.is_dir():
        yield start
        return
    for path in sorted(start.rglob("*")):
        foreign = not {".git", ".venv", "node_modules"}.isdisjoint(path.relative_to(start).parts)
        if path.suffix.lower() in _ENDINGS and not foreign and path.is_file() and _inside(path, start):
            yield path


def _inside(path: Path, folder: Path) -> bool:
    """A link that nobody named must not bring other files' sentences into a report."""
    return path.exists() and path.resolve().is_relative_to(folder.resolve())


def _read(path: Path, root: Path) -> InstructionFile:
    name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    try:
        with path.open("rb") as stream:
            return read_file(name, stream.read(MAX_BYTES + 1))
    except OSError as error:
        fault = Unreadable(f"it cannot be read: {error.strerror}", "Check the path.")
        return InstructionFile(name, b"", {name}, EVERYWHERE, fault=fault)
