"""Auditing instruction files, and recording the findings that a person dismissed."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from govbot.errors import BadInput, Problem, Unreadable
from govbot.instructions.audit.detect import Vague, find
from govbot.instructions.audit.outdated import Memory, find_outdated
from govbot.instructions.audit.splitting import without_fields
from govbot.instructions.audit.vocabulary import Lexicon, Vocabulary
from govbot.instructions.document import MAX_BYTES
from govbot.instructions.files import InstructionFile, InstructionFiles, Tree, find_files, read_file
from govbot.instructions.scope import EVERYWHERE
from govbot.policies.load import Pin
from govbot.policies.values import pins
from govbot.rules.compile import compile_rules
from govbot.rules.findings import OutdatedFinding
from govbot.settings.file import read_settings, read_toml
from govbot.settings.keys import VOCABULARY_FILE, Dismissal, Settings
from govbot.settings.layout import SETTINGS_FILE, Layout
from govbot.text import decode, one_line
from govbot.work_tree import WorkTree

_ENDINGS = (".md", ".mdc", ".txt", ".prompt")


AuditFinding = OutdatedFinding | Vague


class Audit(Struct):
    files: list[str] = []
    findings: list[AuditFinding] = []  # the stale first, and the vague last
    dismissed: list[AuditFinding] = []
    unused_dismissals: list[Dismissal] = []
    unknown: list[str] = []
    problems: list[Problem] = []


def audit(work_tree: WorkTree, given: Sequence[Path]) -> Audit:
    lexicon, settings, tree, git = (
        load_lexicon(work_tree),
        work_tree.settings,
        work_tree.tree(),
        work_tree.git,
    )
    loaded = find_files(tree, settings)
    chosen = _chosen(work_tree, given, loaded)
    read = {file.path: file for file in chosen if not file.fault}
    # A file may repeat another, or be cut short by it. One from outside names nothing of this repository's.
    files = loaded | {path: file for path, file in read.items() if not Path(path).is_absolute()}
    outdated = find_outdated(git, git.commit_of("HEAD") if git else None, tree, files, Memory())
    found: list[AuditFinding] = [finding for finding in outdated.findings if finding.path in read]
    pinned = _pinned(tree, settings)
    for path, file in read.items():
        found += find(path, file.tracked_text, lexicon, settings.policy_folder, pinned)
    reasons = {dismissal.id: dismissal.reason for dismissal in settings.audit.dismissed}
    ids = {finding.id for finding in found}
    unused = [one for one in settings.audit.dismissed if one.id not in ids and one.path in read]
    return Audit(
        files=list(read),
        findings=[finding for finding in found if finding.id not in reasons],
        dismissed=[replace(one, dismissed=reasons[one.id]) for one in found if one.id in reasons],
        unused_dismissals=[] if outdated.unknown else unused,  # a fuller clone may still need them
        unknown=outdated.unknown,
        problems=[file.fault.at(file.path) for file in chosen if file.fault],
    )


def unstated_rules(path: str, data: bytes) -> InstructionFile:
    """A rule file as agents may read it: the words of the entries with no `stated_in`, on their own lines."""
    file = read_file(path, data)
    file.text, file.scope, file.is_loaded = without_fields(file.text), EVERYWHERE, False
    return file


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


def vague_in(tree: Tree, settings: Settings) -> list[Vague]:
    """In the files that agents load, less what was dismissed."""
    loaded = [file for file in find_files(tree, settings).values() if not file.fault and file.only != ()]
    if not loaded:
        return []
    path, dismissed = settings.audit.vocabulary, {one.id for one in settings.audit.dismissed}
    lexicon = _lexicon(VOCABULARY_FILE, tree.read([path]).get(path))
    folder, pinned = settings.policy_folder, _pinned(tree, settings)
    found = (one for file in loaded for one in find(file.path, file.tracked_text, lexicon, folder, pinned))
    return [one for one in found if one.id not in dismissed]


def _pinned(tree: Tree, settings: Settings) -> dict[str, Pin]:
    policies = tree.read(list(filter(Layout(settings).is_policy, tree.paths)))
    return pins(compile_rules(policies, settings).policies)


def load_lexicon(work_tree: WorkTree) -> Lexicon:
    path = work_tree.settings.audit.vocabulary
    return _lexicon(path, work_tree.read(path))


def _lexicon(path: str, own: bytes | None) -> Lexicon:
    built_in = files("govbot.config").joinpath(Path(VOCABULARY_FILE).name).read_bytes()
    if own is None and path != VOCABULARY_FILE:
        raise BadInput(f"{SETTINGS_FILE}: there is no {path}. Correct `audit.vocabulary`.")
    return Lexicon(read_toml(VOCABULARY_FILE, built_in, Vocabulary), read_toml(path, own or b"", Vocabulary))


def _chosen(work_tree: WorkTree, given: Sequence[Path], loaded: InstructionFiles) -> list[InstructionFile]:
    if given:
        named = dict.fromkeys(path.resolve() for start in given for path in _expand(start))
        found = [_as_named(_read(path, work_tree.root), loaded) for path in named]
    else:
        own = work_tree.files()
        found = [*loaded.values(), *(read_file(path, own[path]) for path in work_tree.layout.rule_files(own))]
    if not found:
        raise BadInput("There is nothing to audit. Name the files, as in `govbot audit prompts/support.md`.")
    return [
        unstated_rules(file.path, file.data)
        if work_tree.layout.is_rule_file(file.path) and not file.fault
        else file
        for file in found
        if file.only != ()
    ]


def _as_named(file: InstructionFile, loaded: InstructionFiles) -> InstructionFile:
    """A file that the user names is read whole, even where it is generated or the settings ignore it."""
    known = loaded.get(file.path)
    file.names, file.scope = (known.names, known.scope) if known else (file.names, EVERYWHERE)
    file.is_generated, file.managed = False, set()
    return file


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
