"""A built-in check for an instruction, only where it plainly gives one.

The whole instruction must fit a known form. A check that covered half of it would let the other half be
retired on silence that says nothing about it.
"""

import re
from collections.abc import Callable, Collection, Iterator

from govbot.builtin_checks.arguments import read_globs
from govbot.builtin_checks.base import matches
from govbot.builtin_checks.shell.programs import simple_commands
from govbot.builtin_checks.shell.structure import runs
from govbot.instructions.scope import EVERYWHERE, Scope
from govbot.instructions.sentences import NEGATIVE, as_one_order, is_instruction, sentences
from govbot.rules.rule import ArgumentValue

Check = dict[str, ArgumentValue]  # `check` and its arguments

JUDGEMENT: Check = {"check": "judgement"}
FORCE_PUSH = ("git push --force", "git push --force-with-lease")

_PROGRAMS = (
    "npm|npx|pnpm|yarn|bun|pip|pip3|pipenv|poetry|conda|uv|git|cargo|make|docker|kubectl|terraform|rm|sudo"
    "|pytest|mvn|gradle|grep|rg|curl|wget"
)
_NOT = rf"{NEGATIVE}:?"
_CODES = r"(?P<codes>`[^`]+`(?:(?:,|,? or|,? and) `[^`]+`)*)"
_TOOL = rf"`[^`]+`|{_PROGRAMS}"
_FILES_IN = r"(?:(?:any )?(?:files?|anything|code) (?:in|under|inside) )?(?:the )?"
_FINISHING = (
    r"(?:you )?(?:finish(?:ing)?|commit(?:ting)?|push(?:ing)?|(?:every|each) commit|(?:are|you're) done|"
    r"(?:submitting|opening|creating) (?:a |the |your )?(?:pr|pull request|changes)|"
    r"considering (?:the |your |a )?(?:work|task) (?:done|complete))"
    r"(?: (?:a|the|your) (?:task|work|changes?))?"
)
_REASON = re.compile(r"`[^`]*`|( [—–-] |; | \(|,? (?:because|since) )")
_QUALIFIES = re.compile(
    r"\b(?:unless|except\w*|only|if|when\w*|without|outside|but|however|otherwise|fine|ok(?:ay)?|allowed|"
    r"acceptable|by hand|manually|directly|existing|also|too|nor|same)\b",
    re.IGNORECASE,
)
_REMEDY = re.compile(r"use (?:the |a )?\S+(?: instead)?\.?|(?:use|run|edit) .* instead\.?", re.IGNORECASE)
_NEEDS_A_SHELL = re.compile(r"[|&;<>$*…{}]|\.\.\.|^\w+=|^cd ")
_CHANGES_THINGS = re.compile(
    r"\b(?:fix|fmt|format|write|install|add|update|sync|gen\w*|migrate|deploy|publish|release|clean|rm|git|"
    r"black|isort|prettier|pre-commit|changeset|tidy|dev|watch|start|serve)\b"
)
_FILE_NAME = re.compile(
    r".*/.*|\.[\w.-]+|[\w*.-]+\.(?:json|ya?ml|toml|lock|md|txt|sh|py|[jt]sx?|rs|go|sql|cfg|ini)"
)
_BARE_NAMES = {"print": r"\bprint\(", "eval": r"\beval\(", "debugger": r"\bdebugger\b"}


def suggest_check(text: str, scope: Scope = EVERYWHERE, tracked: Collection[str] = ()) -> Check:
    claim, asides = _claim_and_asides(text)
    if any(_QUALIFIES.search(a) or (is_instruction(a) and not _REMEDY.fullmatch(a)) for a in asides):
        return JUDGEMENT
    forms = ((re.fullmatch(form, claim, re.IGNORECASE), make) for form, make in _FORMS.items())
    check = next((found for match, make in forms if match and (found := make(match))), JUDGEMENT)
    recommended = _recommended(claim, asides)
    if "pattern" in check and any(re.search(str(check["pattern"]), code) for code in recommended):
        return JUDGEMENT
    # "Use uv, not pytest" allows `uv run pytest`, though it does not spell that out.
    meant = (
        (code, [code, *(f"{code} run {one}" for one in check.get("commands", ()))]) for code in recommended
    )
    if allowed := [code for code, lines in meant if any(_is_forbidden(check, line) for line in lines)]:
        if not _commands(allowed) or any(
            _is_forbidden({"commands": tuple(allowed)}, one) for one in check["commands"]
        ):
            return JUDGEMENT
        check = check | {"allow": tuple(allowed)}
    within = _within(check, scope)
    written = zip(check.get("paths", ()), within.get("paths", ()), strict=False)
    return JUDGEMENT if any(_is_elsewhere(name, glob, tracked) for name, glob in written) else within


def _is_elsewhere(name: str, glob: str, tracked: Collection[str]) -> bool:
    """Whether the file that an instruction names exists, but not where its check would look."""
    here, anywhere = read_globs((glob,)), read_globs((f"**/{name.removeprefix('/')}",))
    named = [path for path in tracked if matches(anywhere, path)]
    return bool(named) and not any(matches(here, path) for path in named)


def _within(check: Check, scope: Scope) -> Check:
    """The check narrowed to where its instruction applies, if it can be."""
    only_excludes = scope.globs and all(glob.startswith("!") for glob in scope.globs)
    if (
        scope.on_request or only_excludes or any(re.search(r"[?*+!]\(", glob) for glob in scope.globs)
    ):  # not a .gitignore glob
        return JUDGEMENT
    if check["check"] == "added_lines":
        # Prose may name what code may not do.
        narrowed: Check = {"in": scope.paths} if scope.paths else {}
        return check | narrowed | ({} if scope.globs else {"except": ("*.md",)})
    if check["check"] == "paths" and scope.folder and not scope.globs:
        inside = (path.removeprefix("/").removeprefix(f"{scope.folder}/") for path in check["paths"])
        return check | {"paths": tuple(scope.below(f"**/{p}" if p[:1] == "*" else p) for p in inside)}
    return JUDGEMENT if scope.paths else check


def _claim_and_asides(text: str) -> tuple[str, list[str]]:
    first, *later = map(as_one_order, sentences(text))
    ends = [match for match in _REASON.finditer(first) if match[1]]
    bounds = zip([0, *(end.end() for end in ends)], [*(end.start() for end in ends), len(first)], strict=True)
    claim, *reasons = (first[start:end].rstrip(".!)") for start, end in bounds)
    # "(in tests)" narrows the claim, as a reason does not.
    narrowed = any(re.match(r"(?:in|on|for|under|at|to) ", reason, re.IGNORECASE) for reason in reasons)
    return "" if narrowed else claim, reasons + later


def _recommended(claim: str, asides: list[str]) -> list[str]:
    preferred = re.search(rf"\buse ({_TOOL}),? (?:and )?(?:not|never|instead|rather)", claim, re.IGNORECASE)
    first = [preferred[1].strip("` ")] if preferred else []
    return first + [code for text in asides for code in _codes(text)]


def _is_forbidden(check: Check, line: str) -> bool:
    commands = simple_commands(line)[0]
    return any(runs(wanted, spellings) for wanted in check.get("commands", ()) for spellings in commands)


def _codes(text: str) -> Iterator[str]:
    return (code.strip() for code in re.findall(r"`([^`]+)`", text))


def _paths(match: re.Match[str]) -> Check | None:
    paths = tuple(code.removeprefix("./") for code in _codes(match["codes"]))
    named = match["kind"] or all(_FILE_NAME.fullmatch(p) or re.fullmatch(r"[A-Z]+|\w+file", p) for p in paths)
    plain_globs = not any(
        re.search(r"[\s<>{}\[\]$~:@]|^[!#]|\.\.|(?:^|/)\.(?:/|$)|\\", path) for path in paths
    )
    return {"check": "paths", "paths": paths} if named and plain_globs else None


def _run(match: re.Match[str]) -> Check | None:
    command = match["command"].strip()
    changes = _CHANGES_THINGS.search(command) and "--check" not in command
    return None if changes or _NEEDS_A_SHELL.search(command) else {"check": "run", "run": command}


def _commands(lines: list[str]) -> Check | None:
    if any(_NEEDS_A_SHELL.search(line) or re.search(r"[\"'\\^\[?]", line) for line in lines):
        return None
    return {"check": "command", "commands": tuple(" ".join(line.split()) for line in lines)}


def _banned(match: re.Match[str]) -> Check | None:
    """Commands or pieces of code, whichever they all plainly are."""
    codes = list(_codes(match["codes"])) or re.findall(
        r"\w+", re.sub(r"\b(?:or|and)\b", "", match["codes"].lower())
    )
    if all(re.match(rf"(?:{_PROGRAMS})(?: |$)|--\w", code) for code in codes):
        return _commands(codes)
    patterns = [pattern for code in codes if (pattern := _code_pattern(code))]
    return {"check": "added_lines", "pattern": _either(patterns)} if len(patterns) == len(codes) else None


def _code_pattern(code: str) -> str | None:
    if code in _BARE_NAMES:
        return _BARE_NAMES[code]
    # A plain word such as `any` is in too many innocent lines.
    if (
        _FILE_NAME.fullmatch(code)
        or not re.search(r"\w[.(!]|[@#] ?\w", code)
        or re.search(r"\.\.\.|[…<]", code)
    ):
        return None
    code = code.removesuffix(")") if code.endswith("()") else code
    start, end = (r"\b" if edge.isalnum() else "" for edge in (code[0], code[-1]))
    return start + _literal(code) + end


def _literal(text: str) -> str:
    return re.sub(r"\\([ #-])", r"\1", re.escape(" ".join(text.split())))


def _either(patterns: list[str]) -> str:
    return patterns[0] if len(patterns) == 1 else f"({'|'.join(patterns)})"


_FORMS: dict[str, Callable[[re.Match[str]], Check | None]] = {
    rf"{_NOT} (?:edit(?:ing)?|modify(?:ing)?|chang(?:e|ing)|touch(?:ing)?|commit(?:ting)?)"
    rf"(?: or (?:edit|modify))? {_FILES_IN}{_CODES}(?P<kind> (?:files?|folders?|director(?:y|ies)))?": _paths,
    rf"(?:always:? |you must |make sure to )?run `(?P<command>[^`]+)` before {_FINISHING}": _run,
    rf"before {_FINISHING},? (?:always )?run `(?P<command>[^`]+)`": _run,
    rf"{_NOT} run(?:ning)? {_CODES}": lambda match: _commands(list(_codes(match["codes"]))),
    rf"{_NOT} (?:(?:use|using|call|calling|add|leave|commit) )?{_CODES}"
    r"(?: (?:calls?|statements?))?(?: in committed code| anywhere)?": _banned,
    rf"{_NOT} (?:use|using) (?P<codes>{_PROGRAMS})": _banned,
    rf"(?:always:? |only )?use (?:{_TOOL}),? (?:and )?(?:not|never(?: use)?|instead of|rather than) "
    rf"(?P<codes>`[^`]+`(?: or `[^`]+`)?|(?:{_PROGRAMS})(?: or (?:{_PROGRAMS}))?)": _banned,
    rf"{_NOT} force[- ]push(?:ing|es)?": lambda _: {"check": "command", "commands": FORCE_PUSH},
}
