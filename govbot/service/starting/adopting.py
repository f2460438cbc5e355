"""Adopting the instruction files of the work tree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from govbot.core.adoption.adopt import Adoption, Origin, adopt
from govbot.core.adoption.sources import Source
from govbot.core.dates import day_of
from govbot.core.decisions import diff
from govbot.core.rulefile.compile import compile_rules
from govbot.model.errors import BadInput, Unreadable
from govbot.service.deciding import refuse_faults
from govbot.service.project import Project
from govbot.service.starting.owners import default_owner, owner_to_write

USUAL_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules", ".cursor/rules/**/*.mdc"),
    *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
)
MAX_BYTES = 256 * 2**10  # far more than an agent will read


@dataclass(frozen=True)
class Plan:
    adoption: Adoption
    diff: str
    unowned: bool


def instruction_files(project: Project) -> list[Path]:
    return [path for usual in USUAL_FILES for path in sorted(project.root.glob(usual)) if path.is_file()]


def plan_adoption(
    project: Project, given: Sequence[Path], owner: str | None, every_bullet: bool, today: date
) -> Plan:
    paths = dict.fromkeys(_in_repository(project, path) for path in given or instruction_files(project))
    if not paths:
        raise BadInput(f"There is no instruction file here. govbot looked for {', '.join(USUAL_FILES)}.")
    files = project.files()
    refuse_faults(compile_rules(files, project.settings))
    owner = owner_to_write(project, files, owner)
    origins = [Origin(_source(project, path, every_bullet), _blame(project, path), owner) for path in paths]
    try:
        adoption = adopt(origins, files, project.settings, today)
    except Unreadable as fault:
        raise BadInput(str(fault)) from None
    before = {**files, **{origin.source.path: origin.source.data for origin in origins}}
    return Plan(adoption, diff(before, dict(adoption.edits)), not (owner or default_owner(project, files)))


def _in_repository(project: Project, path: Path) -> str:
    """CLAUDE.md is often a link to AGENTS.md, and then the two are one file."""
    real = path.resolve()
    if not real.is_file():
        raise BadInput(f"{path} is not a file. Name instruction files, such as AGENTS.md.")
    if not real.is_relative_to(project.root) or ".git" in real.relative_to(project.root).parts:
        raise BadInput(f"{path} is outside this repository, or is a link that leads out of it.")
    relative = real.relative_to(project.root).as_posix()
    if project.layout.is_rule_file(relative):
        raise BadInput(
            f"{path} is the rule file itself. Name the files whose instructions should move to it."
        )
    if real.suffix.lower() not in (".md", ".mdc", ".markdown", ".txt") and not real.name.endswith("rules"):
        raise BadInput(f"{path} is not markdown. Name instruction files, such as AGENTS.md.")
    return relative


def _source(project: Project, path: str, every_bullet: bool) -> Source:
    data = project.read(path) or b""
    if len(data) > MAX_BYTES:
        raise BadInput(f"{path} is larger than {MAX_BYTES >> 10} KB. Split it.")
    try:
        return Source(path, data, every_bullet)
    except Unreadable as fault:
        raise BadInput(str(fault.at(path))) from None


def _blame(project: Project, path: str) -> dict[int, date]:
    """The day each line was written. A file that git does not track has none."""
    blamed = (
        project.git.call("blame", "--line-porcelain", "--no-textconv", "-w", "-M", "--", path)
        if project.git
        else None
    )
    times = re.findall(rb"(?m)^author-time (\d{1,11})$", blamed.stdout if blamed else b"")
    return {line: day_of(int(seconds)) for line, seconds in enumerate(times)}
