"""Auditing instruction files, and recording the findings that a person dismissed."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from govbot.core.audit.detect import Finding, find
from govbot.core.audit.instructions import without_fields
from govbot.core.audit.vocabulary import Lexicon, Vocabulary
from govbot.core.layout import SETTINGS_FILE
from govbot.core.text import decode, one_line
from govbot.model.audit_settings import VOCABULARY_FILE, Dismissal
from govbot.model.errors import BadInput, Problem, Unreadable
from govbot.service.project import Project
from govbot.settings.file import read_settings, read_toml

MAX_BYTES = 2**20
USUAL_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".cursorrules",
    ".cursor/rules",
    ".github/copilot-instructions.md",
)
_ENDINGS = (".md", ".mdc", ".txt", ".prompt")


class Audit(Struct):
    files: list[str] = []
    findings: list[Finding] = []
    dismissed: list[Finding] = []
    unused_dismissals: list[Dismissal] = []
    problems: list[Problem] = []


def audit(project: Project, given: Sequence[Path]) -> Audit:
    lexicon, settings, result = load_lexicon(project), project.settings, Audit()
    reasons = {dismissal.id: dismissal.reason for dismissal in settings.audit.dismissed}
    for name, path in _files(project, given).items():
        try:
            text = _read(path)
        except Unreadable as fault:
            result.problems.append(fault.at(name))
            continue
        result.files.append(name)
        text = without_fields(text) if project.layout.is_rule_file(name) else text
        for finding in find(name, text, lexicon, settings.policy_folder):
            if finding.id in reasons:
                result.dismissed.append(replace(finding, dismissed=reasons[finding.id]))
            else:
                result.findings.append(finding)
    used = {finding.id for finding in result.dismissed}
    unused = (dismissal for dismissal in settings.audit.dismissed if dismissal.id not in used)
    result.unused_dismissals = [dismissal for dismissal in unused if dismissal.path in result.files]
    return result


def dismiss(project: Project, result: Audit, finding_id: str, reason: str) -> Finding:
    """Add the dismissal to the end of the settings, leaving the rest of them as they were typed."""
    finding = next((finding for finding in result.findings if finding.id == finding_id), None)
    if not finding:
        raise BadInput(f"No open finding has the id {finding_id}. Name its file, as when you found it.")
    entry = {"id": finding.id, "path": one_line(finding.path), "reason": one_line(reason)}
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in entry.items())
    table, old = f"[[audit.dismissed]]\n{lines}", decode(project.read(SETTINGS_FILE) or b"")
    ending = "\r\n" if "\r\n" in old else "\n"
    new = ((old.rstrip() + ending * 2 if old else "") + table.replace("\n", ending)).encode()
    try:
        read_settings(new)
    except BadInput:
        raise BadInput(f"{SETTINGS_FILE} writes [audit] inline. Add this there yourself:\n{lines}") from None
    project.write({SETTINGS_FILE: new})
    return finding


def load_lexicon(project: Project) -> Lexicon:
    built_in = files("govbot.config").joinpath(Path(VOCABULARY_FILE).name).read_bytes()
    path = project.settings.audit.vocabulary
    own = project.read(path)
    if own is None and path != VOCABULARY_FILE:
        raise BadInput(f"{SETTINGS_FILE}: there is no {path}. Correct `audit.vocabulary`.")
    return Lexicon(read_toml(VOCABULARY_FILE, built_in, Vocabulary), read_toml(path, own or b"", Vocabulary))


def _files(project: Project, given: Sequence[Path]) -> dict[str, Path]:
    """By their names from the root. CLAUDE.md is often a link to AGENTS.md, and is then read once."""
    usual = () if given else (*USUAL_FILES, *project.layout.rule_files(project.files()))
    starts = given or [path for name in usual if _inside(path := project.root / name, project.root)]
    paths = [path.resolve() for start in starts for path in _expand(start)]
    if not paths:
        raise BadInput("There is nothing to audit. Name the files, as in `govbot audit prompts/support.md`.")
    return {
        (p.relative_to(project.root) if p.is_relative_to(project.root) else p).as_posix(): p for p in paths
    }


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


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}", "Check the path.") from None
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is over {MAX_BYTES // 2**20} MB", "Audit it in parts.")
    if "\0" in (text := decode(data)):
        raise Unreadable("it is not text", "Name a prompt or an instruction file.")
    return text
