"""Starting a repository off: its settings, and starter rules fitted to what it holds."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files as package_files

from govbot.errors import BadInput
from govbot.instructions.adopt.drafts import EntryDraft
from govbot.instructions.adopt.naming import guards_harm
from govbot.instructions.adopt.suggest import FORCE_PUSH, JUDGEMENT, Check
from govbot.instructions.files import find_files
from govbot.instructions.new import state_rules
from govbot.instructions.owners import default_owner, owner_to_write
from govbot.instructions.workflows import workflows
from govbot.settings.layout import MAX_FILE_BYTES, SETTINGS_FILE
from govbot.work_tree import WorkTree

Read = Callable[[str], str | None]  # a file at the repository's root, if it is there

_GUIDES = ("CONTRIBUTING.md", "README.md", "README.rst", "README")
_MANIFESTS = (
    *("package.json", "pyproject.toml", "requirements.txt"),
    *("Cargo.toml", "go.mod", "Gemfile", "pom.xml"),
)
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


def starter_rules(read: Read, is_installed: Callable[[str], bool]) -> list[EntryDraft]:
    guide = next((name for name in _GUIDES if read(name) is not None), "the code around your task")
    manifests = tuple(name for name in _MANIFESTS if read(name) is not None)
    tests = next((command for command in _test_commands(read) if is_installed(command.split()[0])), None)
    return [
        _rule("startup/read-first", JUDGEMENT, f"Read {guide} before you change anything."),
        _rule(
            "forbidden/no-private-keys",
            {"check": "added_lines", "pattern": "-----BEGIN [A-Z ]*PRIVATE KEY-----"},
            "Never add a private key to the repository.",
        ),
        _done(tests),
        _rule(
            "uncertainty/ask-when-unsure",
            JUDGEMENT,
            "When a task can be read in two ways, ask. Say what you assumed wherever you could not ask.",
        ),
        _approval(manifests),
    ]


def _done(tests: str | None) -> EntryDraft:
    if tests:
        check: Check = {"check": "run", "run": tests}
        return _rule("done/tests-pass", check, f"`{tests}` passes before you say that a task is done.")
    check = {"check": "added_lines", "pattern": "^(<{7}|>{7}) "}
    return _rule("done/no-conflict-markers", check, "Leave no merge conflict unresolved.")


def _approval(manifests: tuple[str, ...]) -> EntryDraft:
    if manifests:
        words = f"Ask before you change {' or '.join(manifests)}, where the dependencies are declared."
        return _rule("approval/dependencies", {"check": "approved", "paths": manifests}, words)
    check: Check = {"check": "approved", "commands": FORCE_PUSH}
    return _rule("approval/force-push", check, "Ask before you force-push.")


def _test_commands(read: Read) -> list[str]:
    runner = next((name for lock, name in _NODE_RUNNERS.items() if read(lock) is not None), "npm")
    python = "uv run pytest" if read("uv.lock") is not None else "pytest"
    signs = (
        ("Makefile", r"(?m)^test *:(?!=)", "make test"),
        ("package.json", r'"test"\s*:\s*"(?!echo )', f"{runner} run test"),
        ("Cargo.toml", "", "cargo test"),
        ("go.mod", "", "go test ./..."),
        ("pyproject.toml", r"\[tool\.pytest", python),
        ("pytest.ini", "", python),
    )
    return [command for name, sign, command in signs if (text := read(name)) and re.search(sign, text)]


def _rule(slug: str, check: Check, words: str) -> EntryDraft:
    deterrent = {"deterrent": "yes"} if guards_harm(words, slug.partition("/")[0]) else {}
    return EntryDraft(slug, {"severity": "warn", **check, **deterrent}, words)


_NO_OWNER = b'# default_owner = ""'


@dataclass(frozen=True)
class SetUp:
    created: list[str]
    kept: list[str]
    unowned: bool
    owner_unset: bool  # the settings were there already, and name another owner or none
    to_adopt: bool


def set_up(work_tree: WorkTree, owner: str | None, package: str | None) -> SetUp:
    """Write what is missing. With a `package` for them to install, that includes the workflows."""
    if not work_tree.git:
        raise BadInput("govbot reads a rule's history from git. Run `git init` first.")
    files, has_settings = work_tree.files(), _exists(work_tree, SETTINGS_FILE)
    owner = owner or owner_to_write(work_tree, files, None)
    named = f'default_owner = "{owner}"'.encode() if owner else _NO_OWNER
    settings = (package_files("govbot.config") / "init-govbot.toml").read_bytes()
    wanted = {SETTINGS_FILE: settings.replace(_NO_OWNER, named)}
    if package is not None:
        wanted |= workflows(package, work_tree.layout)
    new = {path: data for path, data in wanted.items() if not _exists(work_tree, path)}
    has_rules = work_tree.layout.rule_files(files)
    to_adopt = any(
        file.passages or file.fault for file in find_files(work_tree.tree(), work_tree.settings).values()
    )
    if not has_rules and not to_adopt:
        new |= _starter_files(work_tree, owner_to_write(work_tree, files, owner) if has_settings else None)
    work_tree.write(new)
    return SetUp(
        created=list(new),
        kept=[path for path in wanted if path not in new] + has_rules,
        unowned=not (has_rules or owner or default_owner(work_tree, files)),
        owner_unset=has_settings and bool(owner) and owner != work_tree.settings.default_owner,
        to_adopt=to_adopt,
    )


def _starter_files(work_tree: WorkTree, owner: str | None) -> dict[str, bytes]:
    def read(name: str) -> str | None:
        path = work_tree.root / name  # a README is often a link, and nothing of its text is copied
        if not path.is_file():
            return None
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(MAX_FILE_BYTES)

    drafts = starter_rules(read, lambda program: bool(shutil.which(program)))
    owned = (draft._replace(fields={**draft.fields, "owner": owner}) if owner else draft for draft in drafts)
    return state_rules(work_tree, list(owned), None, {})[1]


def _exists(work_tree: WorkTree, path: str) -> bool:
    return (work_tree.root / path).exists() or (work_tree.root / path).is_symlink()
