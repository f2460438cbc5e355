"""Where linters keep their settings, and which of those bear on one of their rules."""

import json
import re
import tomllib
from functools import lru_cache
from posixpath import basename
from typing import Any

from govbot.text import decode

# A `run` rule that starts one of these rests on its settings. A tool in `reported_as` may be any.
LINTERS = frozenset(
    {
        "ruff",
        "flake8",
        "pylint",
        "mypy",
        "pyright",
        "bandit",
        "eslint",
        "biome",
        "oxlint",
        "stylelint",
        "semgrep",
    }
    | {
        "golangci-lint",
        "rubocop",
        "shellcheck",
        "hadolint",
        "yamllint",
        "markdownlint",
        "gitleaks",
        "conftest",
    }
)
_SHARED = ("pyproject.toml", "Cargo.toml", "package.json", "setup.cfg", "tox.ini")
_FILED_UNDER = {"golangci-lint": "golangci", "opengrep": "semgrep"}
_ELSEWHERE = {
    "biome": ("biome.{json,jsonc}",),
    "checkstyle": ("checkstyle.xml",),
    "codeql": ("/.github/codeql/",),
    "conftest": ("*.rego",),
    "pyright": ("pyrightconfig.json",),
    "ruff": ("*.toml",),  # its settings may extend a file of any name
}

_RUFF_SELECTORS = ("select", "extend-select", "ignore", "extend-ignore")
_RUFF_SELECTS = re.compile(rb"(?m)^(?:\[lint[].]|lint\.|(?:extend-)?select *=)")
_RUFF_NO_EFFECT = re.compile(r"format|analyze|.*fix.*|output-format|cache-dir|required-version")
# The settings that bear only on rules whose codes begin so.
_RUFF_ONLY_FOR = {
    "line-length": "e5 w5 i0 sim up",
    "isort": "i0",
    "mccabe": "c9",
    "pep8-naming": "n8",
    "pycodestyle": "e w",
    "pydocstyle": "d",
    "pyflakes": "f",
    "pylint": "pl",
    "pyupgrade": "up",
    "flake8-annotations": "ann",
    "flake8-bandit": "s",
    "flake8-bugbear": "b",
    "flake8-pytest-style": "pt",
    "flake8-quotes": "q",
    "flake8-tidy-imports": "tid",
    "flake8-type-checking": "tc",
}


def linter_of(claim: str) -> tuple[str, str] | None:
    """The tool and its id. A test has no settings: if it is switched off, it is not listed as run."""
    tool, _, reported = map(str.strip, claim.replace("junit:org.ruff.", "ruff:").partition(":"))
    return (tool, reported) if reported and tool != "junit" and re.fullmatch(r"[\w-]+", tool) else None


def settings_globs(tool: str) -> tuple[str, ...]:
    """A file such as `eslint.json` is more often a tool's report than its settings."""
    name = _FILED_UNDER.get(tool, tool)
    named = (f".{name}*", f"{name}.config.*", f"{name}rc", f"{name}.{{toml,yml,yaml,ini}}")
    return (*named, *_SHARED, *_ELSEWHERE.get(name, ()), "!/.github/workflows/*")


def settings_in(tool: str, reported: str, path: str, data: bytes) -> bytes:
    """As much of a file as bears on the rule, or all of it where govbot cannot tell."""
    name, file = _FILED_UNDER.get(tool, tool), basename(path)
    if file in _SHARED and name.encode() not in data:
        return b""
    try:
        if file in ("setup.cfg", "tox.ini"):
            sections = re.split(rb"(?m)^(?=\[)", data)
            return b"".join(one.strip() for one in sections if name.encode() in one.partition(b"]")[0])
        if file == "package.json":
            found = {key: value for key, value in json.loads(data).items() if key.startswith(name)}
        elif file == "pyproject.toml":
            found = _toml(data).get("tool", {}).get(name, {})
        elif file == "Cargo.toml":
            tables = (_toml(data), _toml(data).get("workspace", {}))
            found = {
                key: value for one in tables for key, value in one.get("lints", {}).get(name, {}).items()
            }
        elif file in ("ruff.toml", ".ruff.toml"):
            found = _toml(data)
        elif name == "ruff" and file.endswith(".toml"):
            if not _RUFF_SELECTS.search(data):
                return b""
            found = _toml(data)
        else:
            return data
        if name == "ruff" and re.fullmatch(r"[a-z]+\d*\*?", reported):
            found = _ruff_settings(found, reported.rstrip("*"))
    except ValueError, AttributeError, TypeError, RecursionError:
        return data
    return json.dumps(found, sort_keys=True, default=str).encode() if found else b""


@lru_cache(maxsize=64)
def _toml(data: bytes) -> dict[str, Any]:
    return tomllib.loads(decode(data))


def _ruff_settings(table: dict[str, Any], code: str) -> dict[str, Any]:
    def overlapping(selectors: list[str]) -> list[str]:
        names = {one.lower() for one in selectors}
        return sorted(
            one for one in names if one == "all" or code.startswith(one) or one.startswith(code) or "-" in one
        )

    kept: dict[str, Any] = {}
    for key, value in (table | table.get("lint", {})).items():
        if key in _RUFF_SELECTORS:
            # An empty `select` still turns the default rules off.
            kept |= {key: overlapping(value)} if key == "select" or overlapping(value) else {}
        elif key.endswith("per-file-ignores"):
            files = {glob: overlapping(codes) for glob, codes in value.items() if overlapping(codes)}
            kept |= {key: files} if files else {}
        elif (
            key != "lint"
            and not _RUFF_NO_EFFECT.fullmatch(key)
            and overlapping(_RUFF_ONLY_FOR.get(key, "all").split())
        ):
            kept[key] = value
    return kept
