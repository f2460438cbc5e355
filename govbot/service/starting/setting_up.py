"""The files that start a repository off. One that is already there is never touched."""

import shutil
from dataclasses import dataclass
from importlib.resources import files as package_files

from govbot.core.adoption.drafts import add_sections, render
from govbot.core.adoption.sources import pointer
from govbot.core.adoption.starter import starter_rules
from govbot.core.layout import MAX_FILE_BYTES, SETTINGS_FILE
from govbot.model.errors import BadInput
from govbot.service.project import Project
from govbot.service.starting.adopting import instruction_files
from govbot.service.starting.owners import default_owner, owner_to_write

_WORKFLOWS = {
    ".github/workflows/govbot-check.yml": "workflow-check.yml",
    ".github/workflows/govbot-cycle.yml": "workflow-cycle.yml",
}
_NO_OWNER = b'# default_owner = ""'


@dataclass(frozen=True)
class SetUp:
    created: list[str]
    kept: list[str]
    unowned: bool
    to_adopt: bool


def set_up(project: Project, owner: str | None, ci: bool) -> SetUp:
    if not project.git:
        raise BadInput("govbot reads a rule's history from git. Run `git init` first.")
    files, rule_file = project.files(), project.layout.rule_file
    owner = owner_to_write(project, files, owner)
    # The settings name an owner only where nothing outranks them. Otherwise each rule does.
    in_settings = owner and not default_owner(project, files) and not _exists(project, SETTINGS_FILE)
    named = f'default_owner = "{owner}"'.encode() if in_settings else _NO_OWNER
    wanted = {SETTINGS_FILE: _template("init-govbot.toml").replace(_NO_OWNER, named)}
    has_rules = project.layout.rule_files(files)
    if not has_rules:
        wanted |= _starter_files(project, None if in_settings else owner)
    instructions = instruction_files(project)
    if not instructions:
        wanted["AGENTS.md"] = f"{pointer('AGENTS.md', rule_file)}\n".encode()
    if ci:
        wanted |= {path: _template(name) for path, name in _WORKFLOWS.items()}
    new = {path: data for path, data in wanted.items() if not _exists(project, path)}
    project.write(new)
    unowned = not (has_rules or owner or default_owner(project, files))
    return SetUp(
        list(new), [path for path in wanted if path not in new] + has_rules, unowned, bool(instructions)
    )


def _starter_files(project: Project, owner: str | None) -> dict[str, bytes]:
    def read(name: str) -> str | None:
        path = project.root / name  # a README is often a link, and nothing of its text is copied
        if not path.is_file():
            return None
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(MAX_FILE_BYTES)

    drafts = starter_rules(read, lambda program: bool(shutil.which(program)))
    owned = (draft._replace(fields={**draft.fields, "owner": owner}) if owner else draft for draft in drafts)
    return add_sections([render(draft, {}, project.settings) for draft in owned], {}, project.settings)


def _exists(project: Project, path: str) -> bool:
    return (project.root / path).exists() or (project.root / path).is_symlink()


def _template(name: str) -> bytes:
    return (package_files("govbot.config") / name).read_bytes()
