"""The pages that are made from the code."""

import json
import re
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
        if rows := [f"| `{key}` | {means} |" for key, means in check.arguments]:
            yield f"docs/checks/{name}.md", _with_table(f"docs/checks/{name}.md", "| Argument | Is |", rows)


def _with_table(path, head, rows):
    before, _, table = (Path(__file__).parents[2] / path).read_text().partition(head)
    return "\n".join([before + head, "|---|---|", *rows, "", table.partition("\n\n")[2]])


def commands():
    found = get_command(build(COMMANDS)).commands
    parts = [
        f"{_MADE}# Commands",
        "Each works from any folder of the repository. The exit status is 0 when all is well, 1 for a\n"
        "finding, 2 for bad usage or input, and 3 if it could not finish. `govbot --install-completion`\n"
        "sets up your shell.",
    ]
    for panel, names in PANELS.items():
        parts += [f"## {panel}", *(part for name in names for part in _command(name, found[name]))]
    return "\n\n".join(parts) + "\n"


def _command(name, command):
    if children := getattr(command, "commands", None):
        for child, subcommand in children.items():
            yield from _command(f"{name} {child}", subcommand)
        return
    yield from (f"### govbot {name}", command.help)
    if rows := [f"| `{_spelling(one)}` | {one.help or ''} |" for one in command.params]:
        yield "\n".join(["| Takes | |", "|---|---|", *rows])


def _spelling(parameter):
    kind = parameter.type_descriptor.annotation
    choices = get_args(kind) if get_origin(kind) is Literal else kind if isinstance(kind, EnumType) else ()
    value = "\\|".join(choices) or parameter.metavar or parameter.opts[0].strip("-").upper()
    if parameter.param_type_name == "argument":
        value = value.rstrip(".") + "…" * (parameter.nargs == -1)
        return value if parameter.required else f"[{value}]"
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {value}"


def settings():
    parts = [
        f"{_MADE}# Settings",
        "They live in `govbot.toml` at the repository's root, and all are optional. An unknown key is an\n"
        "error. The forge, its token and the database are set in the [environment](deployment.md#the-forge).",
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
        rows.append(f"| `{field.name}` | {default} | {field.type.extra_json_schema['description']} |")
    heading = f"### `{title}`" if prefix else f"## {title}"
    return [heading, "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows]), *inner]
