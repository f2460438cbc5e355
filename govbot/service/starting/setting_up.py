"""The files that start a repository off. Nothing that is already written is changed."""

import shutil
from dataclasses import dataclass
from importlib.resources import files as package_files

from govbot.core.adoption.starter import starter_rules
from govbot.core.instructions.files import find_files
from govbot.core.layout import MAX_FILE_BYTES, SETTINGS_FILE
from govbot.model.errors import BadInput
from govbot.service.project import Project
from govbot.service.starting.owners import default_owner, owner_to_write
from govbot.service.starting.writing import state_rules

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
    owner_unset: bool  # the settings were there already, and name another owner or none
    to_adopt: bool


def set_up(project: Project, owner: str | None, ci: bool) -> SetUp:
    if not project.git:
        raise BadInput("govbot reads a rule's history from git. Run `git init` first.")
    files, has_settings = project.files(), _exists(project, SETTINGS_FILE)
    owner = owner or owner_to_write(project, files, None)
    named = f'default_owner = "{owner}"'.encode() if owner else _NO_OWNER
    wanted = {SETTINGS_FILE: _template("init-govbot.toml").replace(_NO_OWNER, named)}
    if ci:
        wanted |= {path: _template(name) for path, name in _WORKFLOWS.items()}
    new = {path: data for path, data in wanted.items() if not _exists(project, path)}
    has_rules = project.layout.rule_files(files)
    to_adopt = any(
        file.passages or file.fault for file in find_files(project.tree(), project.settings).values()
    )
    if not has_rules and not to_adopt:
        new |= _starter_files(project, owner_to_write(project, files, owner) if has_settings else None)
    project.write(new)
    return SetUp(
        created=list(new),
        kept=[path for path in wanted if path not in new] + has_rules,
        unowned=not (has_rules or owner or default_owner(project, files)),
        owner_unset=has_settings and bool(owner) and owner != project.settings.default_owner,
        to_adopt=to_adopt,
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
    return state_rules(project, list(owned), None, {})[1]


def _exists(project: Project, path: str) -> bool:
    return (project.root / path).exists() or (project.root / path).is_symlink()


def _template(name: str) -> bytes:
    return (package_files("govbot.config") / name).read_bytes()
