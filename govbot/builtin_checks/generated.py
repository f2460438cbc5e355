"""Telling a file that a tool writes, as forges do: by its top lines, or by `.gitattributes`."""

import re
from fnmatch import fnmatchcase

_TOP_BYTES = 1_500
# A comment that says so of its own file, and not one that only speaks of generated things.
_NOTICE = rb"""(?imx) ^[ \t]* (?: \# | // | /?\*+ | <!-- | -- | ; | % | \"{3} ) [^\w@\n]* (?:
    .{0,80} (?<![\w`'"]) @generated\b
    | (?: this[ ] (?:\w+[ ])? (?:file|code|module) [ ] (?:is|was|has[ ]been) [ ] | code[ ] | file[ ] )?
      (?: auto(?:matically)?[- ]? generated (?: [ ](?:by|from|with|using|file)\b | \W*$ | [^\w\n]+do[ ]not )
        | generated\b .{0,200} \bdo[ ]not[ ](?:edit|modify) )
    | (?: this[ ]file[ ](?:is|was)[ ] | code[ ] ) generated\b
    | do[ ]not[ ](?:edit|modify) [^\w\n]* \n (?: [^\w\n]* \n )? [^\w\n]* (?:auto-?)? generated\b
    | generated[ ]by[ ]the[ ]protocol[ ]buffer
)"""


def has_notice(content: bytes) -> bool:
    top = content[:_TOP_BYTES]
    return b"generated" in top.lower() and re.search(_NOTICE, top) is not None


def notice_lines(content: bytes) -> int:
    """How many of its first lines are searched for a notice."""
    return content.count(b"\n", 0, _TOP_BYTES) + 1


def is_marked(path: str, attributes: bytes) -> bool:
    """Whether the last line of the root's `.gitattributes` that has a say calls it `linguist-generated`."""
    lines = attributes.decode(errors="replace").splitlines() if b"linguist-generated" in attributes else []
    for glob, *settings in (line.split() for line in reversed(lines) if "linguist-generated" in line):
        if _fits(path, glob):
            return not {"linguist-generated", "linguist-generated=true"}.isdisjoint(settings)
    return False


def _fits(path: str, glob: str) -> bool:
    if "/" not in glob:
        return fnmatchcase(path.rpartition("/")[2], glob)
    glob = glob.lstrip("/")
    is_deep_enough = "**" in glob or path.count("/") == glob.count("/")
    return is_deep_enough and any(fnmatchcase(path, one) for one in (glob, glob.replace("**/", "")))
