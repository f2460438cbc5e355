"""Recognising text that another tool writes, and would write again over any edit."""

import re

from govbot.instructions.document import Document

_SAYS_GENERATED = re.compile(
    r"(?im)^\W*(?:(?:this (?:\w+ )?(?:file|document) (?:is|was|has been) )"
    r"(?:auto(?:matically)?[- ]?)?generated"
    r"|(?:code |auto(?:matically)?[- ]?)?generated (?:by|from|with|file\b(?!s))|auto-?generated\W*$"
    r"|do not (?:edit|modify)(?: this file)?(?: (?:directly|manually|by hand))?\s*(?:[.!:,—-]|$))"
    r"|@generated\b"
)
_TOP_LINES = 8
_MARK = re.compile(
    r"(?im)^[ \t]*(?:<!--(.{1,200}?)-->|#+ *((?:BEGIN|END) (?-i:[A-Z]{2}).*)|<(/?laravel-boost-\w+)>)"
)
_EDGE = re.compile(r"(?<![a-z])(?:(begin|start)|end)(?![a-z])")
_NOT_A_TOOL = re.compile(r"prettier|ignore|lint|manual|custom")


def says_it_is_generated(document: Document, managed: set[int]) -> bool:
    """By a notice at its top. An instruction about other generated files is not one."""
    top = (b for b in document.blocks[:4] if b.kind not in ("item", "step") and b.start not in managed)
    return any(_SAYS_GENERATED.search("".join(document.lines[b.start : b.end][:_TOP_LINES])) for b in top)


def managed_lines(document: Document) -> set[int]:
    """The lines between a pair of marks such as `<!-- BEGIN tool -->` and `<!-- END tool -->`."""
    opened: dict[str, int] = {}
    managed: set[int] = set()
    for number, line in enumerate(document.lines):
        if not (mark := _MARK.match(line)):
            continue
        text = (mark[1] or mark[2] or ("end " if mark[3][0] == "/" else "begin ") + mark[3]).lower()
        edge, name = _EDGE.search(text), "".join(re.findall(r"[a-z0-9]+", _EDGE.sub("", text))[:1])
        if edge and edge[1] and not _NOT_A_TOOL.search(text):
            opened.setdefault(name, number)
        elif edge and not edge[1] and opened and (name in opened or not name):
            managed.update(range(opened.pop(name) if name else opened.popitem()[1], number + 1))
    return managed
