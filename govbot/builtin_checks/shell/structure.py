"""Matching a command by its program, subcommand, flags and operands, however it is spelled."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from govbot.builtin_checks.shell.programs import (
    GIT_OPTIONS,
    SHELLS,
    Words,
    past_options,
    scripts_of,
    simple_commands,
    spellings_of,
)
from govbot.builtin_checks.shell.scan import Simple
from govbot.named_tuple import NamedTuple

# Programs that start another, each with the words that come before it. With none, it comes at once.
_RUNNERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "corepack", "cross-env", "dotenv"), ("",)),
    **dict.fromkeys(
        ("poetry", "pipenv", "pdm", "hatch", "pipx", "rye", "pixi", "conda", "doppler"), ("run",)
    ),
    **dict.fromkeys(("bundle", "asdf"), ("exec",)),
    "mise": ("exec", "x"),
    "pnpm": ("exec", "dlx", ""),
    "yarn": ("exec", "dlx", "run", ""),
    "npm": ("exec", "x"),
    "bun": ("x", "run"),
    "uv": ("run", "tool run"),
}
_RUNNERS_VALUES = (
    "-p --package -F --filter -C --dir --cwd --prefix --workspace -e -n --name "
    "--with --from --python --project "
    "--directory --extra --group --env-file"
)
# What takes a value for one runner may not for another: pnpm's `-w` does not.
_OWN_VALUES = {
    **dict.fromkeys(("npm", "npx"), "-w --registry --cache --loglevel --userconfig"),
    **dict.fromkeys(
        ("uv", "uvx"),
        "-w -i -f -P --only-group --no-group --no-extra --with-requirements --with-editable --index "
        "--default-index --index-url --extra-index-url --index-strategy --find-links --upgrade-package "
        "--reinstall-package --refresh-package --resolution --prerelease --exclude-newer --link-mode "
        "--python-platform --cache-dir --config-file --color",
    ),
}
_UP_TO_DASHES = ("doppler", "mise")  # all that comes before `--` is their own
_OWN_SUBCOMMANDS = frozenset(
    {"add", "env", "install", "link", "ls", "npm", "patch", "rm", "run", "test", "unlink"}
)
_MOST_SPELLINGS = 200
_ONLY_TEXT = ("echo", "printf", "grep", "egrep", "fgrep", "rg", "ag", "git grep")

# Other spellings of a flag or subcommand, by the words that come before it.
_SAME = {
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run", "-u": "--set-upstream"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message"},
    "git add": {"-A": "--all", "-f": "--force", "-n": "--dry-run"},
    **{f"git {name}": {"-f": "--force", "-n": "--dry-run"} for name in ("clean", "mv", "rm", "worktree")},
    **{f"git {name}": {"-f": "--force"} for name in ("checkout", "fetch", "pull", "submodule", "switch")},
    "git tag": {"-d": "--delete", "-f": "--force", "-a": "--annotate", "-m": "--message"},
    "git branch": {"-d": "--delete", "-f": "--force", "-D": "--delete --force"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "chmod": {"-R": "--recursive"},
    "npm": {"i": "install", "add": "install", "-g": "--global", "rm": "uninstall", "remove": "uninstall"},
    "pnpm": {"i": "install", "-g": "--global"},
}
_TAKE_A_VALUE = {
    "git commit": ("-m", "--message", "-F", "-C", "-c"),
    **dict.fromkeys(("git merge", "git stash", "git tag"), ("-m", "--message")),
    "git clean": ("-e", "--exclude"),
    "git grep": ("-e",),
    "git push": ("-o",),
    "make": ("-C", "-f"),
    "git log": ("-S", "-G", "--grep"),
    "grep": ("-e",),
    "rg": ("-e",),
}
_TAKE_NONE = dict.fromkeys(
    ("npm", "pnpm", "yarn"), ("-s", "--silent", "-q", "--quiet", "-g", "--global", "--verbose", "--json")
)
_ONE_DASH_NAMES = ("terraform", "tofu", "go", "find", "java")  # whose `-force` is no bundle
# How many operands are subcommands, if not one. A build tool takes any number of targets.
_DEPTHS = {
    **dict.fromkeys(("prisma", "gh", "aws"), 2),
    **dict.fromkeys(("make", "gmake", "ninja", "rake", "gradle", "gradlew", "mvn", "mvnw"), 1_000),
}
# Any other program, such as a script, may ignore `--help` and do its work.
_HEED_HELP = "alembic aws cargo docker gh git helm kubectl npm pip pnpm poetry prisma terraform tofu uv yarn"


class _Parts(NamedTuple):
    program: str
    key: str  # its name in the tables above
    flags: frozenset[str]  # and each known value, as `--name=value`
    operands: Words
    subcommands: Words  # the operands that may be one, since any option before them may take a value


def runs(wanted: str, spellings: tuple[Words, ...]) -> bool:
    """Whether a command, or one that it starts, has all that `wanted` has. That may hold `a|b` and globs."""
    commands = _own_words(spellings) if wanted.startswith("-") else _all_started(spellings)
    for one in _wanted(wanted):
        name = "" if _is_glob(one.program) else one.program  # whose absence spares reading the other words
        for words in commands:
            if name in words[0] and _has(_parts(words), one):
                return True
    return False


def excuses(allowed: Words, spellings: tuple[Words, ...]) -> bool:
    wanted = [each for text in allowed for one in _wanted(text) for each in _singly(one)]
    commands = (_singly(_parts(words)) for words in _all_started(spellings))
    return any(all(any(_has(each, one) for one in wanted) for each in command) for command in commands)


def _singly(command: _Parts) -> list[_Parts]:
    """`rm` acts on each operand alone, so each needs an excuse."""
    if command.key != "rm" or not command.operands:
        return [command]
    return [command._replace(operands=(one,), subcommands=(_plain(one),)) for one in command.operands]


@lru_cache(maxsize=1_024)
def _wanted(text: str) -> list[_Parts]:
    choices: list[Words] = [("*",) if text.startswith("-") else ()]
    for word in text.split():
        choices = [(*start, choice) for start in choices for choice in word.split("|")]
    found = []
    for program, *rest in choices:
        if program == "pip3" or (program == "python3" and rest):
            program = program[:-1]
        parts = _parts((program, *rest))
        # `git checkout .` does what `git checkout -- .` does, so `--` counts only if no path is named.
        found.append(
            parts
            if rest[-1:] == ["--"] or rest[-2:] == ["--", "*"]
            else parts._replace(flags=parts.flags - {"--"})
        )
        if (
            program in ("python", *SHELLS)
            and rest
            and "." in rest[0]
            and rest[0][0] != "-"
            and not _is_glob(rest[0])
        ):
            found += _wanted(" ".join((_plain(rest[0]), *rest[1:])))  # the script, however it is started
    return found


def _has(command: _Parts, wanted: _Parts) -> bool:
    if not _is_program(command, wanted) or _only_asks_for_help(command, wanted):
        return False
    depth = 1 if wanted.flags else _DEPTHS.get(command.key, 1)  # `gh api -X DELETE` has one subcommand
    named = wanted.operands[: min(len(wanted.subcommands), depth)]
    if any(one.isalpha() and one not in command.subcommands for one in named):
        return False
    operands = (_meanings(given, command.key) for given in command.operands)
    in_order = all(
        any(_among(one if _is_glob(one) else _plain(one), given) for given in operands)
        for one in wanted.operands
    )
    return in_order and all(_among(flag, command.flags) for flag in wanted.flags)


def _is_program(command: _Parts, wanted: _Parts) -> bool:
    if wanted.program == "*":
        return command.key not in _ONLY_TEXT
    if wanted.program == "python" and not (wanted.operands or wanted.flags):
        return command.program == "python"  # the rule may be there to ask for `python3`
    return _among(wanted.program, (command.program, _unversioned(command.program)))


def _only_asks_for_help(command: _Parts, wanted: _Parts) -> bool:
    """Beside any other word, `--help` could be a value, or meant for a program that this one starts."""
    return (
        command.flags == {"--help"}
        and not wanted.flags
        and len(command.operands) == len(wanted.operands)
        and "run" not in command.operands[:-1]
        and _unversioned(command.program) in _HEED_HELP.split()
    )


def _among(glob: str, words: Words | frozenset[str]) -> bool:
    return glob in words or (_is_glob(glob) and any(fnmatchcase(word, glob) for word in words))


def _is_glob(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word


def _meanings(operand: str, key: str) -> Words:
    """As it is written, as a path, and in a push as the branch that it changes."""
    if key != "git push":
        return operand, _plain(operand)
    target = operand.removeprefix("+").rpartition(":")[2]
    return operand, _plain(operand), target, target.removeprefix("refs/heads/")


def _plain(path: str) -> str:
    return path.rstrip("/").removeprefix("./") or path


def _unversioned(program: str) -> str:
    name = program.rstrip("0123456789.")
    return name if name in ("python", "pip") else program


@lru_cache(maxsize=1_024)
def _parts(words: Words) -> _Parts:
    program = words[0].removesuffix(".exe")
    if "/" in _plain(program):  # but `./test` is not `test`
        program = _plain(program)
    key = name = program.rpartition("/")[2]
    named_at = past_options(words, GIT_OPTIONS) if name == "git" else 0
    flags: set[str] = set()
    operands: list[str] = []
    subcommands: list[str] = []
    rest, depth, may_be_value = enumerate(words[1:], 1), _DEPTHS.get(name, 1), False
    for at, word in rest:
        key = f"git {word}" if at == named_at else key
        same, with_values = _SAME.get(key, {}), _TAKE_A_VALUE.get(key, ())
        if word == "--":
            flags.add(word)
            operands += (one for _, one in rest)
        elif word.startswith("-") and len(word) > 1 and not word.partition("=")[0].count(" "):
            names = _flags(word, name, with_values)
            flags.update(one for flag in names for one in same.get(flag, flag).split())
            may_be_value = "=" not in word and word not in _TAKE_NONE.get(key, ())
            if names[-1] in with_values:
                joined = word.partition("=")[2] if word.startswith("--") else word[len(names) + 1 :]
                if value := joined or ("" if "=" in word else next(rest, (0, ""))[1]):
                    flags.add(f"{same.get(names[-1], names[-1])}={value}")
                may_be_value = False
            elif "=" in word:
                flags.add(word)
        else:
            operands.append(same.get(word, word) if depth > 0 else word)
            subcommands += [_plain(operands[-1])] * (depth > 0)
            is_toolchain = name in ("cargo", "rustup") and word.startswith("+")
            depth, may_be_value = depth - (not may_be_value and not is_toolchain), False
            if key == "git push" and word[:1] in ("+", ":"):
                flags.add("--force" if word[0] == "+" else "--delete")
    return _Parts(program, key, frozenset(flags), tuple(operands), tuple(subcommands))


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
    return _followed(spellings, _started_by)


@lru_cache(maxsize=1_024)
def _all_started(spellings: tuple[Words, ...]) -> list[Words]:
    return _followed(spellings, _started_by, _handed_on_by)


@lru_cache(maxsize=1_024)
def _own_words(spellings: tuple[Words, ...]) -> list[Words]:
    """Each command without the one that it starts, which alone knows its flags from its values."""
    found = _all_started(spellings)
    own = []
    for words in found:
        tails = (one for one in found if 1 < len(one) < len(words) and words[1 - len(one) :] == one[1:])
        own.append(words[: len(words) - max((len(one) - 1 for one in tails), default=0)])
    return own


def _followed(
    spellings: tuple[Words, ...], *steps: Callable[[Words], Iterator[tuple[Words, ...]]]
) -> list[Words]:
    found = list(spellings)
    for words in found:  # which grows as it goes
        if len(found) < _MOST_SPELLINGS:
            found += (one for step in steps for started in step(words) for one in started if one not in found)
    return found


def _started_by(words: Words) -> Iterator[tuple[Words, ...]]:
    if words[0] in SHELLS:  # after a runner, where nothing has opened it yet
        for script in scripts_of(words, Simple()):
            yield from simple_commands(script)[0]
    for lead in map(str.split, _RUNNERS.get(words[0], ())):
        values = f"{_RUNNERS_VALUES} {_OWN_VALUES.get(words[0], '')}"
        rest = words[past_options(words, values) :]
        is_its_own = not lead and words[0] in ("pnpm", "yarn") and _OWN_SUBCOMMANDS.intersection(rest[:1])
        if list(rest[: len(lead)]) == lead and not is_its_own:
            start = rest.index("--") + 1 if words[0] in _UP_TO_DASHES and "--" in rest else len(lead)
            rest = ("", *rest[start:])
            if rest := rest[past_options(rest, values) :]:
                package = rest[0][0:1] + rest[0][1:].partition("@")[0]  # without its version
                yield tuple(spellings_of((package, *rest[1:])))
            return


def _handed_on_by(words: Words) -> Iterator[tuple[Words, ...]]:
    """The script or module that an interpreter runs, and what yarn does in a workspace."""
    if words[:2] == ("yarn", "workspace"):
        yield (("yarn", *words[3:]),)
    is_python = _unversioned(words[0]) == "python"
    if not is_python and words[0] not in (*SHELLS, "source", "."):
        return
    with_values = ("-W", "-X", "-m", "-c") if is_python else ("-o", "-O")
    rest = iter(words[1:])
    for word in rest:
        if not word.startswith("-"):
            yield tuple(spellings_of((word if "/" in word else f"./{word}", *rest)))
            return
        names = _flags(word, words[0], with_values)
        if any(name in (("-", "-c") if is_python else ("-c", "-s", "-n")) for name in names):
            return  # it runs text, or only checks the syntax
        value = (word[len(names) + 1 :] or next(rest, "")) if names[-1] in with_values else ""
        if is_python and names[-1] == "-m":
            yield tuple(spellings_of((value, *rest)))
