"""Options that many commands share."""

import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from govbot.dates import read_day, read_time
from govbot.errors import GovbotError, Unreadable
from govbot.settings.file import read_owner
lazy from govbot.rules.compile import compile_rules
lazy from govbot.work_tree import WorkTree

NO_OWNER = "Nobody owns these rules yet. Set `default_owner` in govbot.toml, or add a CODEOWNERS line."


def _owner(text: str) -> str:
    try:
        return read_owner(text)
    except Unreadable as fault:
        raise typer.BadParameter(str(fault)) from None


Owner = Annotated[
    str | None, typer.Option("--owner", parser=_owner, metavar="@WHO", help="The user or team who reviews.")
]


def _day(text: str) -> date:
    try:
        return read_day(text)
    except Unreadable as fault:
        raise typer.BadParameter(str(fault)) from None


def _time(text: str) -> datetime:
    try:
        return read_time(text)
    except Unreadable as fault:
        raise typer.BadParameter(str(fault)) from None


def duration(text: str | timedelta) -> timedelta:
    if isinstance(text, timedelta):
        return text
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhd])[a-z]*", text.strip().lower())
    if not match or not float(match[1]):
        raise typer.BadParameter(f"{text!r} is not a length of time. Write one such as 90s, 15m, 6h or 1d.")
    return timedelta(seconds=float(match[1]) * {"s": 1, "m": 60, "h": 3_600, "d": 86_400}[match[2]])


def slugs_for(incomplete: str) -> list[str]:
    """For the shell's completion."""
    try:
        work_tree = WorkTree()
        return [
            s for s in compile_rules(work_tree.files(), work_tree.settings).places if s.startswith(incomplete)
        ]
    except GovbotError:
        return []


def day_option(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=_day, metavar="DAY", help=help)
    return option


AsOf = Annotated[date | None, day_option("--as-of", "Act as if today were this UTC day.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else on standard output.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print what would be done, and change nothing.")]
At = Annotated[
    datetime | None, typer.Option("--at", parser=_time, metavar="TIME", help="When these runs happened.")
]
FleetFile = Annotated[
    Path | None, typer.Option("--fleet", metavar="FILE", help="Work on the repositories in this file.")
]
Reports = Annotated[
    list[str] | None,
    typer.Option("--reports", metavar="PATH", help="Also ingest this file, folder or glob in each cycle."),
]
