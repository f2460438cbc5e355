"""The languages that ast-grep parses, and which files are written in each."""

from collections.abc import Iterable

from govbot.errors import Unreadable
from govbot.text import did_you_mean

ENDINGS = {
    "bash": "sh bash",
    "c": "c h",
    "cpp": "cpp cc cxx hpp hh hxx h",
    "csharp": "cs",
    "css": "css",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf",
    "html": "html htm",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "markdown": "md markdown",
    "nix": "nix",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake",
    "rust": "rs",
    "scala": "scala",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts tsx",
    "yaml": "yml yaml",
    "zig": "zig",
}
_OTHER_NAMES = {"golang": "go", "c++": "cpp", "c#": "csharp", "shell": "bash", "terraform": "hcl"}


def read_languages(text: str) -> list[str]:
    """Each may be given by its name or its files' ending."""
    found = []
    for name in text.replace("`", "").replace(",", " ").lower().split() or [text]:
        by_ending = grammar_of(f".{name}", ENDINGS)
        if not (language := name if name in ENDINGS else _OTHER_NAMES.get(name, by_ending)):
            fix = did_you_mean(name, ENDINGS) or f"Use `added_lines`, or one of {', '.join(ENDINGS)}."
            raise Unreadable(f"is {name}, which ast-grep does not know", fix)
        found.append(language)
    return found


def endings_of(languages: Iterable[str]) -> tuple[str, ...]:
    return tuple(ending for one in languages for ending in ENDINGS[one].split())


def grammar_of(path: str, languages: Iterable[str]) -> str:
    """The one to parse this file with, or nothing if it is in none of these languages."""
    ending = path.rpartition(".")[2].lower()
    language = next((one for one in languages if ending in ENDINGS[one].split()), "")
    return "tsx" if language and ending == "tsx" else language
