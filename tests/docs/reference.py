"""The pages that are made from the code."""

import json
import re
from collections import defaultdict
from enum import EnumType
from pathlib import Path
from typing import Literal, get_args, get_origin

import msgspec
from msgspec import inspect
from typer.main import get_command

from govbot.bot.members import Fleet
from govbot.builtin_checks import BUILT_IN_CHECKS
from govbot.builtin_checks.catalogue import describe
from govbot.cli.app import COMMANDS, PANELS, build
from govbot.evidence.reports.receipts import receipt_schema
from govbot.settings.keys import Settings

_MADE = "<!-- Made by `make docs`. Edit the code, not this page. -->\n"
_SHARED_BY = 3  # commands, from which an option is described once for them all
_EXAMPLE = re.compile(r"Example: `[^`]*`|`--set` tries [^.]*\.")  # the option's own line says what it does


def pages():
    return {
        "docs/commands.md": commands(),
        "docs/settings.md": settings(),
        "docs/receipt.schema.json": json.dumps(receipt_schema(), indent=2) + "\n",
        **dict(check_pages()),
    }


def check_pages():
    """These are written by hand, but for one table each."""
    checks = {name: describe(name) for name in BUILT_IN_CHECKS}
    listed = [f"| [`{name}`](checks/{name}.md) | {check.violated_when} |" for name, check in checks.items()]
    yield "docs/checks.md", _with_table("docs/checks.md", "| Check | Is violated when |", listed)
    for name, check in checks.items():
        if rows := list(_argument_rows(check.arguments)):
            yield f"docs/checks/{name}.md", _with_table(f"docs/checks/{name}.md", "| Argument | Is |", rows)


def _argument_rows(arguments):
    """Where one of several is required, only the first of them says so."""
    said = set()
    for key, means in arguments:
        start, _, need = means.rpartition("; ")
        yield f"| `{key}` | {start if need in said and need.endswith(' is required') else means} |"
        said.add(need)


def _with_table(path, head, rows):
    before, _, table = (Path(__file__).parents[2] / path).read_text().partition(head)
    return "\n".join([before + head, "|---|---|", *rows, "", table.partition("\n\n")[2]])


def commands():
    found = get_command(build(COMMANDS)).commands
    panels = {
        panel: dict(leaf for name in names for leaf in _leaves(name, found[name]))
        for panel, names in PANELS.items()
    }
    everything = {name: command for panel in panels.values() for name, command in panel.items()}
    takers = defaultdict(list)
    for name, command in everything.items():
        for option in _options(command):
            takers[option].append(name)
    shared = {option: names for option, names in takers.items() if len(names) >= _SHARED_BY}
    parts = [
        f"{_MADE}# Commands",
        "Each works from any folder of the repository, and its `--help` gives an example. The exit status\n"
        "is 0 when all is well, 1 for a finding, 2 for bad usage or input, and 3 if it could not finish.\n"
        "`govbot --install-completion` sets up your shell.",
        "## Shared options",
        "\n".join(f"{option} For {_some_of(names, everything)}." for option, names in shared.items()),
    ]
    for panel, members in panels.items():
        parts.append(f"## {panel}")
        first_with = {}
        for name, command in members.items():
            own = "\n".join(option for option in _options(command) if option not in shared)
            first = first_with.setdefault(own, name) if own.count("\n") > 1 else name
            parts += [_usage(name, command), " ".join(_EXAMPLE.sub("", command.help).split())]
            parts.append(own if first == name else f"It takes the same options as `{first}`.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _leaves(name, command):
    children = getattr(command, "commands", None)
    if not children:
        return [(name, command)]
    return [leaf for child, one in children.items() for leaf in _leaves(f"{name} {child}", one)]


def _usage(name, command):
    arguments = (_spelling(one) for one in command.params if one.param_type_name == "argument")
    return f"### `{' '.join([name, *arguments])}`"


def _options(command):
    options = (one for one in command.params if one.param_type_name != "argument")
    return [f"- `{_spelling(one)}`: {one.help}" for one in options]


def _some_of(names, everything):
    others = [name for name in everything if name not in names]
    listed = ", ".join(f"`{name}`" for name in min(names, others, key=len))
    return listed if len(names) <= len(others) else f"all commands but {listed}"


def _spelling(parameter):
    kind = parameter.type_descriptor.annotation
    choices = get_args(kind) if get_origin(kind) is Literal else kind if isinstance(kind, EnumType) else ()
    value = "|".join(choices) or parameter.metavar or parameter.opts[0].strip("-").upper()
    if parameter.param_type_name == "argument":
        value = value.rstrip(".") + "…" * (parameter.nargs == -1)
        return value if parameter.required else f"[{value}]"
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {value}"


def settings():
    parts = [
        f"{_MADE}# Settings",
        "They live in `govbot.toml` at the repository's root. Each key is shown with its default, and an\n"
        "unknown key is an error. The forge, its token and the database are set in the\n"
        "[environment](deployment.md#the-forge).",
        *_tables("govbot.toml", "", inspect.type_info(Settings)),
        *_tables("The fleet file", "", inspect.type_info(Fleet)),
    ]
    return "\n\n".join(parts) + "\n"


def _tables(title, prefix, struct):
    rows, inner = [], []
    for field in struct.fields:
        bare = field.type.type if isinstance(field.type, inspect.Metadata) else field.type
        table = getattr(bare, "item_type", bare)
        if isinstance(table, inspect.StructType):
            name = prefix + field.name
            inner += _tables(f"[{name}]" if table is bare else f"[[{name}]]", f"{name}.", table)
            continue
        default = "required" if field.default is msgspec.NODEFAULT else f"`{json.dumps(field.default)}`"
        default = re.sub(r"\.0`$", "`", default)
        rows.append(f"- `{field.name}` ({default}): {field.type.extra_json_schema['description']}")
    heading = f"### `{title}`" if prefix else f"## {title}"
    return [heading, "\n".join(rows), *inner]
