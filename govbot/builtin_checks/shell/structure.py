"""Matching a command by its program, subcommand, flags and operands, however it is spelled."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from govbot.builtin_checks.shell.programs import Words, past_options, simple_commands, spellings_of

# Programs that start another, each with the words that come before it. With none, it comes at once.
_RUNNERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "corepack", "cross-env", "dotenv"), ("",)),
    **dict.fromkeys(
        ("poetry", "pipenv", "pdm", "hatch", "pipx", "rye", "pixi", "conda", "doppler"), ("run",)
    ),
    **dict.fromkeys(("bundle", "asdf", "mise"), ("exec",)),
    **dict.fromkeys(("pnpm", "yarn"), ("exec", "dlx", "")),
    "npm": ("exec", "x"),
    "bun": ("x", "run"),
    "uv": ("run", "tool run"),
}
_RUNNERS_VALUES = (
    "-p --package -F --filter -C --dir --cwd --prefix --workspace -e -n --name "
    "--with --from --python --project "
    "--directory --extra --group --env-file"
)
_OWN_SUBCOMMANDS = frozenset(
    {"add", "env", "install", "link", "ls", "npm", "patch", "rm", "run", "test", "unlink"}
)
_MOST_SPELLINGS = 200
_ONLY_PRINT = ("echo", "printf")

# Other spellings of a flag or subcommand, by the words that come before it.
_SAME = {
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run", "-u": "--set-upstream"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message"},
    "git add": {"-A": "--all", "-f": "--force"},
    "git clean": {"-f": "--force"},
    "git checkout": {"-f": "--force"},
    "git branch": {"-d": "--delete", "-f": "--force", "-D": "--delete --force"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "chmod": {"-R": "--recursive"},
    "npm": {"i": "install", "add": "install", "-g": "--global", "rm": "uninstall", "remove": "uninstall"},
    "pnpm": {"i": "install", "-g": "--global"},
}
_TAKE_A_VALUE = {
    "git commit": ("-m", "--message", "-F", "-C", "-c"),
    "git push": ("-o",),
    "git log": ("-S", "-G", "--grep"),
    "grep": ("-e",),
    "rg": ("-e",),
}
_ONE_DASH_NAMES = ("terraform", "tofu", "go", "find", "java")  # whose `-force` is no bundle


class _Parts(NamedTuple):
    program: str
    flags: frozenset[str]
    operands: Words
    subcommands: Words  # the operands that may be its first, since any option before one may take a value


def runs(wanted: str, spellings: tuple[Words, ...]) -> bool:
    """Whether a command, or one that it starts, has all that `wanted` has. That may hold `a|b` and globs."""
    return any(_has(_parts(words), one) for words in through_runners(spellings) for one in _wanted(wanted))


@lru_cache(maxsize=1_024)
def _wanted(text: str) -> list[_Parts]:
    choices: list[Words] = [("*",) if text.startswith("-") else ()]
    for word in text.split():
        choices = [(*start, choice) for start in choices for choice in word.split("|")]
    return [_parts(("pip", *words[1:]) if words[0] == "pip3" else words) for words in choices]


def _has(command: _Parts, wanted: _Parts) -> bool:
    if wanted.program == "*":
        if command.program in _ONLY_PRINT:
            return False
    elif not fnmatchcase(command.program, wanted.program):
        return False
    if (
        wanted.subcommands[:1]
        and wanted.subcommands[0].isalpha()
        and wanted.subcommands[0] not in command.subcommands
    ):
        return False
    operands = iter(command.operands)
    in_order = all(any(fnmatchcase(given, one) for given in operands) for one in wanted.operands)
    return in_order and wanted.flags <= command.flags


@lru_cache(maxsize=1_024)
def _parts(words: Words) -> _Parts:
    program = words[0].removesuffix(".exe")
    flags: set[str] = set()
    operands: list[str] = []
    subcommands: list[str] = []
    rest, may_be_first, may_be_value = iter(words[1:]), True, False
    for word in rest:
        key = " ".join((program, *operands[: program == "git"]))
        same, with_values = _SAME.get(key, {}), _TAKE_A_VALUE.get(key, ())
        if word == "--":
            operands += rest
        elif word.startswith("-") and len(word) > 1 and not word.partition("=")[0].count(" "):
            names = _flags(word, program, with_values)
            flags.update(one for name in names for one in same.get(name, name).split())
            flags.update([word] if "=" in word else ())
            may_be_value = "=" not in word
            if names[-1] in with_values and word.endswith(names[-1].lstrip("-")):
                next(rest, None)
                may_be_value = False
        else:
            operands.append(same.get(word, word) if may_be_first else word)
            subcommands += operands[-1:] * may_be_first
            may_be_first, may_be_value = may_be_first and may_be_value, False
            if key == "git push" and word[:1] in ("+", ":"):
                flags.add("--force" if word[0] == "+" else "--delete")
    return _Parts(program, frozenset(flags), tuple(operands), tuple(subcommands))


def _flags(word: str, program: str, with_values: Words) -> list[str]:
    """`-rf` is two flags, and in `-mfix` the second letter starts a value."""
    name = word.partition("=")[0]
    if program in _ONE_DASH_NAMES:
        return ["-" + name.lstrip("-")]
    if name.startswith("--") or len(name) < 2:
        return [name]
    letters = [f"-{letter}" for letter in name[1:]]
    return letters[: next((n + 1 for n, letter in enumerate(letters) if letter in with_values), len(letters))]


@lru_cache(maxsize=1_024)
def through_runners(spellings: tuple[Words, ...]) -> list[Words]:
    found = list(spellings)
    for words in found:  # which grows as it goes
        if len(found) < _MOST_SPELLINGS:
            found += (one for started in _started_by(words) for one in started if one not in found)
    return found


def _started_by(words: Words) -> Iterator[tuple[Words, ...]]:
    if words[0] in ("sh", "bash") and "-c" in words[:-1]:  # after a runner, where nothing has opened it yet
        yield from simple_commands(words[words.index("-c") + 1])[0]
    for lead in map(str.split, _RUNNERS.get(words[0], ())):
        rest = words[past_options(words, _RUNNERS_VALUES) :]
        is_its_own = not lead and words[0] in ("pnpm", "yarn") and _OWN_SUBCOMMANDS.intersection(rest[:1])
        if list(rest[: len(lead)]) == lead and not is_its_own:
            rest = ("", *rest[len(lead) :])
            if rest := rest[past_options(rest, _RUNNERS_VALUES) :]:
                package = rest[0][0:1] + rest[0][1:].partition("@")[0]  # without its version
                yield tuple(spellings_of((package, *rest[1:])))
            return
