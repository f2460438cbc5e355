"""The commands and patches that are spelled out in the JavaScript by which Codex calls its tools."""

import re
from typing import NamedTuple

_STRING = r"""(?:"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`\\]*(?:\\.[^`\\]*)*`)"""
_TOKEN = re.compile(
    rf"""(?P<key>(?:\b(?:cmd|command)|"cmd"|"command")\s*:\s*)?(?P<raw>String\.raw)?(?P<text>{_STRING})"""
    r"(?P<more>\s*[+.])?|\btools\.(?P<tool>exec_command|shell_command|apply_patch)\b|//[^\n]*",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_SUBSTITUTION = re.compile(r"(?<!\\)\$\{")


class Script(NamedTuple):
    commands: list[str]
    patches: list[str]
    has_more: bool  # calls whose arguments only running it would give


def read_script(source: str) -> Script:
    commands, patches, calls = [], [], 0
    for token in _TOKEN.finditer(source):
        calls += bool(token["tool"])
        literal = token["text"]
        if not literal or token["more"] or (literal[0] == "`" and _SUBSTITUTION.search(literal)):
            continue
        text = literal[1:-1] if token["raw"] else _ESCAPE.sub(_unescaped, literal[1:-1])
        if token["key"]:
            commands.append(text)
        elif text.lstrip().startswith("*** Begin Patch") and "*** End Patch" in text:
            patches.append(text)
    return Script(commands, patches, calls > len(commands) + len(patches)) if calls else Script([], [], False)


def _unescaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2] or escape[3]:
        return chr(int(code, 16))
    return _ESCAPED.get(escape[4], escape[4])
