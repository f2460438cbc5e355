"""YAML read as people mean it.

PyYAML's own constructors follow YAML 1.1: the country `NO` is false, `010` is 8, `12:30` is 750,
fractions are binary floats, and the last of two equal keys wins. So it only parses here.
"""

import re
from decimal import Decimal
from typing import Any

import yaml

from govbot.errors import Unreadable
from govbot.text import one_line

MAX_EXPANDED = 2**19  # characters, once every alias is written out

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]*(_[0-9]+)*)")
_FRACTION = re.compile(rf"({_WHOLE.pattern}(\.[0-9]+)?|[-+]?\.[0-9]+)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)


def parse_yaml(text: str) -> Any:
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cause = one_line(", ".join(filter(None, (error.context, error.problem))))
        fix = 'Put a name that starts with @ in quotes: "@team".' if "'@'" in cause else "Fix its syntax."
        raise Unreadable(f"this policy does not parse: {line}{cause}", fix) from None
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    return root and _YamlReader(text).read(root)


class _YamlReader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.room = MAX_EXPANDED

    def read(self, node: yaml.Node) -> Any:
        self.room -= 1 + len(node.value)
        if self.room < 0:
            raise Unreadable(f"its aliases expand past {MAX_EXPANDED:,} characters", "Use fewer of them.")
        # A tag that is not YAML's own would be dropped, and `!important` with it.
        if node.tag.rpartition(":")[2] not in ("str", "seq", "map"):
            raise _fault(node, f"has the tag {node.tag}", "Remove it, or put the value in quotes.")
        if isinstance(node, yaml.MappingNode):
            return self._table(node)
        if isinstance(node, yaml.ScalarNode):
            quoted = node.style or self.text.startswith("!!str", node.start_mark.index)
            return node.value if quoted else _scalar(node.value)
        return [self.read(item) for item in node.value]

    def _table(self, node: yaml.MappingNode) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault(key, "has a key that is not a name", "Write `name: value`.")
            if key.value in table:
                raise _fault(key, f"sets {key.value} a second time", "Keep one of them.")
            self.room -= len(key.value)
            table[key.value] = self.read(value)
        merged = table.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise _fault(node, "merges something that is not a table", "Write `<<: *table`.")
            table = base | table
        return table


def _scalar(text: str) -> Any:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _FRACTION.fullmatch(text):
        return Decimal(text)
    if _NOT_FINITE.fullmatch(text):
        return Decimal(text.replace(".", ""))
    return _WORDS.get(text.lower(), text)


def _fault(node: yaml.Node, cause: str, fix: str) -> Unreadable:
    return Unreadable(f"line {node.start_mark.line + 1} {cause}", fix)
