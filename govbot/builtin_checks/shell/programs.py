"""The commands that a line runs, seen through keywords, assignments, wrappers and other shells."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from govbot.builtin_checks.shell.scan import Scanner, Simple, Unclear, from_powershell

Words = tuple[str, ...]

MAX_LINE = 1_000_000

_KEYWORDS = frozenset(
    {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"}
)
_HEADERS = frozenset({"for", "select", "case"})
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"})
# Programs that run the rest of their words, with those of their options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "coproc", "nohup", "setsid"), ""),
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "time": "-f -o",
    "timeout": "-k -s --signal --kill-after",
    "xargs": "-a -d -E -I -L -n -P -s",
}
GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"
_MAX_WRAPPERS = 20
_MAX_SCRIPTS = 200


@lru_cache(maxsize=1_024)
def simple_commands(line: str, is_powershell: bool = False) -> tuple[tuple[tuple[Words, ...], ...], str]:
    """The spellings of each command, as written and unwrapped; and why there may be more, if so."""
    if len(line) > MAX_LINE:
        return (), f"it is longer than {MAX_LINE:,} characters"
    commands: list[tuple[Words, ...]] = []
    scripts, doubt = [from_powershell(line) if is_powershell else line], ""
    for count, script in enumerate(scripts):  # which grows as shells within shells are found
        if count == _MAX_SCRIPTS:
            return tuple(commands), f"it holds more than {_MAX_SCRIPTS} scripts"
        found: list[Simple] = []
        try:
            Scanner(script, found).commands()
        except Unclear as unclear:
            doubt = str(unclear)
        for simple in found:
            if spellings := tuple(spellings_of(_without_keywords(simple.words))):
                commands.append(spellings)
                scripts += scripts_of(spellings[-1], simple)
                doubt = "it has too many wrappers" if len(spellings) >= _MAX_WRAPPERS else doubt
    return tuple(commands), doubt


def _without_keywords(words: list[str]) -> Words:
    start = 0
    while start < len(words) and (words[start] in _KEYWORDS or words[start] == "function"):
        start += 2 if words[start] == "function" else 1
    return () if _HEADERS.intersection(words[start : start + 1]) else tuple(words[start:])


def spellings_of(words: Words) -> Iterator[Words]:
    for _ in range(_MAX_WRAPPERS):
        if not words:
            return
        yield words
        program = words[0].rpartition("/")[2]
        if _is_assignment(words[0]):
            words = words[next((n for n, word in enumerate(words) if not _is_assignment(word)), len(words)) :]
        elif program != words[0]:
            words = (program, *words[1:])
        else:
            words = _wrapped(words)


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _wrapped(words: Words) -> Words:
    program = words[0]
    if program == "find":
        return next((words[n + 1 :] for n, word in enumerate(words) if word in ("-exec", "-execdir")), ())
    if program.startswith("python") and words[1:2] == ("-m",):
        return words[2:]
    if program == "pip3":
        return ("pip", *words[1:])
    if program == "git" and words[1:] and words[1].startswith("-"):
        return ("git", *words[past_options(words, GIT_OPTIONS) :])
    if program not in _WRAPPERS or (program == "command" and words[1:2] in (("-v",), ("-V",))):
        return ()
    start = past_options(words, _WRAPPERS[program])
    return _without_keywords(list(words[start + (program == "timeout") :]))


def past_options(words: Words, taking_a_value: str) -> int:
    start = 1
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in taking_a_value.split() else 1
    return start


def scripts_of(words: Words, simple: Simple) -> list[str]:
    """The text that this command hands to a shell."""
    if words[0] == "eval":
        return [" ".join(words[1:])]
    if words[0] not in SHELLS:
        return []
    operands = [
        word
        for before, word in pairwise(words)
        if not word.startswith(("-", "+")) and not (before[:1] in "-+" and before[-1:] in ("o", "O"))
    ]
    if any(word.startswith("-") and not word.startswith("--") and "c" in word for word in words):
        return operands[:1]
    if operands and "-s" not in words:
        return []  # it runs a file
    source = simple.piped_from or Simple()
    echoed = [" ".join(source.words[1:])] if source.words[:1] in (["echo"], ["printf"]) else []
    return [*simple.input, *source.input, *echoed]
