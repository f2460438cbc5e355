"""Adopting the instruction files of the work tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from govbot.errors import BadInput
from govbot.instructions.adopt.entries import Adoption, adopt
from govbot.instructions.adopt.past import past_of
from govbot.instructions.agent_files import INSTRUCTION_GLOBS
from govbot.instructions.document import NotProse
from govbot.instructions.files import Tree, find_files
from govbot.instructions.loading import instruction_files
from govbot.instructions.owners import default_owner, owner_to_write
from govbot.rules.changes import diff
from govbot.rules.compile import refuse_faults
from govbot.settings.layout import is_prose
from govbot.work_tree import WorkTree


@dataclass(frozen=True)
class AdoptionPlan:
    adoption: Adoption
    diff: str
    unowned: bool
    cautions: list[str]


def plan_adoption(
    work_tree: WorkTree, given: Sequence[Path], owner: str | None, every_bullet: bool, today: date
) -> AdoptionPlan:
    tree, files = work_tree.tree(), dict(work_tree.files())
    only = {path for start in given for path in _named(work_tree, tree, start)} if given else None
    past = past_of(work_tree, files)
    records = past.records
    refuse_faults(records.rules)
    found = instruction_files(tree, records, only or ())
    if not found:
        raise BadInput(
            f"There is no instruction file here. govbot looked for {', '.join(INSTRUCTION_GLOBS)}."
        )
    wanted = (file for path, file in found.items() if (file.only != () if only is None else path in only))
    if faults := [
        str(file.fault.at(file.path))
        for file in wanted
        if file.fault and (only or isinstance(file.fault, NotProse))
    ]:
        raise BadInput(
            "\n".join([*faults, "Nothing was changed. To leave a file out, add it to `instructions.ignore`."])
        )
    index, is_whole = past.read(found)
    files |= work_tree.cases()
    owner = owner_to_write(work_tree, files, owner)
    adoption = adopt(index, records, files, tree.paths, today, only, owner, every_bullet)
    cautions = [
        "Some of the history is not in this clone, so instructions may be older than their entries say."
    ]
    return AdoptionPlan(
        adoption,
        diff(files, adoption.edits),
        bool(adoption.rules) and not (owner or default_owner(work_tree, files)),
        cautions * (not is_whole or records.history.cut_off),
    )


def prose_file(work_tree: WorkTree, path: Path) -> str:
    """The file's path from the root. A link, as CLAUDE.md often is, stands for its target."""
    relative = _from_root(work_tree, path)
    if work_tree.layout.is_generated(relative):
        raise BadInput(f"{path} is govbot's own file. Name an instruction file, such as AGENTS.md.")
    if not is_prose(relative):
        raise BadInput(f"{path} is not Markdown or plain text. Name an instruction file, such as AGENTS.md.")
    if work_tree.git and work_tree.git.answer("check-ignore", "--", relative):
        raise BadInput(f"git ignores {path}, so its words must not be copied into the rule file.")
    return relative


def _from_root(work_tree: WorkTree, path: Path) -> str:
    real = path.resolve()
    if not real.is_relative_to(work_tree.root) or ".git" in real.relative_to(work_tree.root).parts:
        raise BadInput(f"{path} is outside this repository, or is a link that leads out of it.")
    return real.relative_to(work_tree.root).as_posix()


def _named(work_tree: WorkTree, tree: Tree, start: Path) -> Iterator[str]:
    """A file, or a folder's instruction files. In a folder with none of the usual ones, all its prose."""
    if not start.exists():
        raise BadInput(f"There is no file or folder {start}. Name an instruction file, such as AGENTS.md.")
    if not start.is_dir():
        yield prose_file(work_tree, start)
        return
    folder = f"{_from_root(work_tree, start)}/".removeprefix("./")
    usual = [path for path in find_files(tree, work_tree.settings) if path.startswith(folder)]
    prose = (path for path in tree.paths if path.startswith(folder) and path.endswith((".md", ".mdc")))
    paths = usual or [path for path in prose if folder and not work_tree.layout.is_generated(path)]
    if not paths:
        raise BadInput(f"{start} holds no instruction file.")
    yield from paths
