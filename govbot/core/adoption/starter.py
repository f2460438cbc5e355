"""Five rules to start with, fitted to what a repository holds."""

import re
from collections.abc import Callable

from govbot.core.adoption.drafts import Draft
from govbot.core.adoption.naming import guards_harm
from govbot.core.adoption.suggest import FORCE_PUSH, JUDGEMENT, Check

Read = Callable[[str], str | None]  # a file at the repository's root, if it is there

_GUIDES = ("CONTRIBUTING.md", "README.md", "README.rst", "README")
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "Cargo.toml",
    "go.mod",
    "Gemfile",
    "pom.xml",
)
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


def starter_rules(read: Read, is_installed: Callable[[str], bool]) -> list[Draft]:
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


def _done(tests: str | None) -> Draft:
    if tests:
        check: Check = {"check": "run", "run": tests}
        return _rule("done/tests-pass", check, f"`{tests}` passes before you say that a task is done.")
    check = {"check": "added_lines", "pattern": "^(<{7}|>{7}) "}
    return _rule("done/no-conflict-markers", check, "Leave no merge conflict unresolved.")


def _approval(manifests: tuple[str, ...]) -> Draft:
    if manifests:
        words = f"Ask before you change {' or '.join(manifests)}, where the dependencies are declared."
        return _rule("approval/dependencies", {"check": "approved", "paths": manifests}, words)
    check: Check = {"check": "approved", "pattern": FORCE_PUSH}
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


def _rule(slug: str, check: Check, words: str) -> Draft:
    deterrent = {"deterrent": "yes"} if guards_harm(words, slug.partition("/")[0]) else {}
    return Draft(slug, {"severity": "warn", **check, **deterrent}, words)
