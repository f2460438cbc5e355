"""The cases that come with a suggested check, made from its instruction's own examples."""

import json
import re
from collections.abc import Iterator

from govbot.instructions.adopt.suggest import Check

_Case = tuple[str, str, str]  # kind, name, and the line that sets it up


def cases_for(check: Check, words: str) -> bytes:
    """A cases file, or nothing for a check that only the repository's own code can make fail."""
    make = {"paths": _paths, "command": _commands, "added_lines": _added_lines}.get(str(check["check"]))
    cases = list(make(check, words)) if make else []
    return "\n".join(
        f'[[case]]\nkind = "{kind}"\nname = {_text(name)}\n{line}\n' for kind, name, line in cases
    ).encode()


def _paths(check: Check, words: str) -> Iterator[_Case]:
    for glob in check["paths"]:
        yield "must_fail", f"a change to {glob}", _writing(_file_in(glob), "changed")
    file = _file_in(check["paths"][0])
    yield "must_fail", "an edit", f"{_writing(file, 'old', 'files')}\n{_writing(file, 'changed')}"
    yield "must_fail", "a removal", f"{_writing(file, 'old', 'files')}\nremove = [{_text(file)}]"
    yield "must_pass", "a change elsewhere", _writing("elsewhere/unrelated", "changed")


def _commands(check: Check, words: str) -> Iterator[_Case]:
    lines = [f"git commit {one}" if one.startswith("-") else one for one in check["commands"]]
    spellings = [*lines, f"cd src && {lines[0]}", f"CI=1 {lines[0]}"]
    yield from (("must_fail", line, f"command = {_text(line)}") for line in spellings)
    yield from (("must_pass", line, f"command = {_text(line)}") for line in check.get("allow", ()))
    yield "must_pass", "only speaking of it", "command = " + _text(f"echo 'about {lines[0]}'")


def _added_lines(check: Check, words: str) -> Iterator[_Case]:
    spellings = ([code, f"{code}(1)"] for code in _named(words))
    found = (
        next((line for line in lines if re.search(str(check["pattern"]), line)), "") for lines in spellings
    )
    lines = list(dict.fromkeys(filter(None, found)))
    files = [_file_in(glob) for glob in check.get("in", ()) if not glob.startswith("!")] or ["src/example"]
    yield from (("must_fail", f"{line} in {file}", _writing(file, line)) for file in files for line in lines)
    for line in lines[:1]:
        yield "must_fail", "indented", _writing(files[0], f"    {line}")
        yield "must_fail", "after other code", _writing(files[0], f"total = 1\n{line}")
    yield "must_pass", "other code", _writing(files[0], "total = 1")
    if "except" in check and lines:
        yield "must_pass", "prose that names it", _writing(f"{files[0]}.md", lines[0])


def _named(words: str) -> list[str]:
    """Its pieces of code, and its plain words, since a tool is often named without backticks."""
    return [code.strip() or word.lower() for code, word in re.findall(r"`([^`]+)`|(\w+)", words)]


def _file_in(glob: str) -> str:
    path = re.sub(r"(?<!\\)\[(\w)[^]]*\]", r"\1", glob.lstrip("/").replace("**/", ""))
    return re.sub(r"(?<!\\)\*+|/$", lambda part: "/example" if part[0] == "/" else "example", path).replace(
        "\\", ""
    )


def _writing(path: str, line: str, key: str = "write") -> str:
    return f"{key} = {{ {_text(path)} = {_text(line)} }}"


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # which TOML reads the same way
