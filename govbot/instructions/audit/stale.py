"""Wording what is known to be gone as findings, for an audit and for a change alike."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from govbot.instructions.audit.memory import Removal
from govbot.instructions.audit.paths import Home, PathIndex, is_ignored, respell
from govbot.instructions.audit.references import CODE_SPAN, Name, Reference, references_in
from govbot.instructions.audit.wording import Wording
from govbot.instructions.files import InstructionFile, InstructionFiles, Tree
from govbot.instructions.sentences import sentences
from govbot.rules.findings import Stale, finding_id
from govbot.text import one_line, shorten

_LONGEST_QUOTE = 300
_ITEM = re.compile(r"\n\s*(?:[-*+]|\d+[.)]) |; |(?:,| [—–-]) (?=see |as in |e\.g)")
_BRANCH = re.compile("[├└]")
_ASIDE = re.compile(r" \([^()]*\)")


def references_by_file(files: InstructionFiles) -> dict[InstructionFile, list[Reference]]:
    found = {file: references_in(file) for file in files.values() if not file.fault and file.only != ()}
    return {file: references for file, references in found.items() if references}


def is_found(reference: Reference, home: Home, index: PathIndex) -> bool:
    """Whether an agent finds the path as it is written, or by its name if that is all it is given."""
    if any(map(index.has, home.places(reference))) or index.has_module(reference.name):
        return True
    is_loose = reference.setting == "block" or ("/" not in reference.text and reference.setting != "link")
    return is_loose and bool(index.ending_in(reference.name))


def in_right_case(reference: Reference, home: Home, index: PathIndex) -> str | None:
    if (reference.setting == "prose" and "." not in reference.name) or index.ending_in(reference.name):
        return None
    right = next(filter(None, map(index.in_other_case, home.places(reference))), None)
    if not right:
        return None
    parts = reference.name.split("/")
    steps_up = parts.count("..")
    name = "/".join(parts[:steps_up] + right.split("/")[steps_up - len(parts) :])
    return reference.text.replace(reference.name, name, 1)


def stale_in(
    file: InstructionFile,
    references: Sequence[Reference],
    removals: Mapping[Reference, Removal],
    miscased: Mapping[Reference, str],
    tree: Tree,
    index: PathIndex,
) -> Iterator[Stale]:
    """Of the references that are gone or miscased, those that would mislead an agent."""
    if not removals and not miscased:
        return
    home, wording = Home.of(file), Wording(file)
    mentions: dict[Name, list[Reference]] = defaultdict(list)
    for reference in references:
        if reference in miscased:
            is_both = miscased[reference] in file.document.lines[reference.line - 1]  # "A.md or a.md"
            is_wrong = not is_both and not wording.is_example(reference)
        elif not (removal := removals.get(reference)):
            continue
        elif reference.kind == "path":
            is_wrong = _misleads(reference, removal, file, index)
        else:  # a library or a tool may offer a symbol that the code has stopped using
            is_wrong = not removal.is_borrowed or not wording.recommends(reference)
        if is_wrong:
            mentions[reference.named].append(reference)

    def is_ignored_path(reference: Reference) -> bool:
        was_at = [removals[reference].old] if reference in removals else []
        return reference.kind == "path" and is_ignored(tree, [*home.places(reference), *was_at])

    meant = (one for alike in mentions.values() for one in wording.meant(alike) if not is_ignored_path(one))
    stale = sorted(meant, key=lambda reference: (reference.line, reference.column))
    gone = {one for one in stale if one in removals and not (removals[one].may_live_on or wording.bans(one))}
    for reference in {(one.line, one.text): one for one in stale if not _is_label(one, stale)}.values():
        line, removal = file.document.lines[reference.line - 1], removals.get(reference, Removal())
        moved_to = miscased.get(reference) or _new_text(reference, removal, home, index)
        if _BRANCH.search(line) and "/" in (moved_to or "").rstrip("/"):
            moved_to = None  # its place in a drawing of folders says where it is
        alike = sum((one.line, one.text) == (reference.line, reference.text) for one in stale)
        yield Stale(
            id=finding_id("stale", file.path, reference.kind, reference.name),
            path=file.path,
            line=reference.line,
            instruction=shorten(one_line(line), _LONGEST_QUOTE),
            reference=reference.text,
            kind=reference.kind,
            removed_by=removal.commit,
            removed_on=removal.day,
            commit_subject=removal.subject,
            # Replacing it must not also change a longer name that holds it.
            moved_to=moved_to if line.count(reference.text) == alike else None,
            is_wrong_case=reference in miscased,
            is_only_subject=_names_only(file, reference.line, references, gone),
        )


def _is_label(reference: Reference, stale: Sequence[Reference]) -> bool:
    """Whether it is only the text of a link that is stale too, as in `[a.md](docs/a.md)`."""
    links = (one for one in stale if one.line == reference.line and one.setting == "link")
    return any(link.name.endswith(f"/{reference.name}") for link in links)


def _misleads(reference: Reference, removal: Removal, file: InstructionFile, index: PathIndex) -> bool:
    """A path that could start from another folder misleads only if it moved there, and nothing says so."""
    others = index.ending_in(reference.name) if reference.setting != "link" else set()
    scope = file.scope.folder if removal.old.startswith(file.scope.folder) else ""
    if not any(other.startswith(scope) or other == removal.new for other in others):
        return True
    if removal.new not in others or removal.old not in Home.of(file).places(reference):
        return False
    folder = removal.new.removesuffix(reference.name).rstrip("/").rpartition("/")[2]
    return not re.search(rf"(?i)\b{re.escape(folder)}\b", file.text)


def _new_text(reference: Reference, removal: Removal, home: Home, index: PathIndex) -> str | None:
    if not removal.new or not re.fullmatch(r"[^\s`]+", removal.new) or not removal.new.isprintable():
        return None
    if reference.kind != "path":
        return reference.text.removesuffix(reference.name) + removal.new
    return respell(reference, home, removal.old, removal.new) if index.has(removal.new) else None


def _names_only(
    file: InstructionFile, line: int, references: Sequence[Reference], gone: Collection[Reference]
) -> bool:
    """Whether the passage at this line names nothing else, in code, in a link or in plain words."""
    document = file.document
    passage = next((one for one in reversed(file.passages) if one.line <= line), None)
    if not passage or not passage.is_prose or line > (end := document.blocks[passage.blocks[-1]].end):
        return False
    named = [reference for reference in references if passage.line <= reference.line <= end]
    if not all(one in gone and (one.kind, one.setting) != ("symbol", "prose") for one in named):
        return False
    texts = {reference.text for reference in named}
    spans = (span[0].strip("` ").removesuffix("()") for span in CODE_SPAN.finditer(passage.quote))
    # "Keep commits small. See `docs/git.md`" has something left to say.
    parts = (part for item in _ITEM.split(_ASIDE.sub("", passage.words)) for part in sentences(item))
    is_all_about = all(any(text in part for text in texts) for part in parts)
    return is_all_about and texts.issuperset(spans) and "://" not in passage.quote
