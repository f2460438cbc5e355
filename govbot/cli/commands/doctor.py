"""`govbot doctor`."""

import typer

from govbot.bot.doctor import examine
from govbot.cli.options import AsJson, AsOf, FleetFile
from govbot.cli.output import paint, print_json, say, say_painted
from govbot.dates import today
from govbot.work_tree import WorkTree

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


def command(fleet: FleetFile = None, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """Check git, the rules, hooks, sources, the database and the token, and say what to correct.

    Exits 1 for a problem, and 0 for warnings alone. Example: `govbot doctor`
    """

    found = []
    for one in examine(WorkTree(), as_of or today(), fleet):
        found.append(one)
        if not as_json:
            say_painted(
                [paint(f"{one.level:<8}", _COLOURS[one.level]) + paint(f"{one.subject:<9} {one.finding}")]
            )
            if one.fix:
                say(f"{'':<18}{one.fix}", bold=True)
    if as_json:
        print_json({"checks": found})
    raise typer.Exit(1 if any(one.level == "problem" for one in found) else 0)
