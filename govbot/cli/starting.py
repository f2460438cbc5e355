"""What `init`, `adopt` and `new` share."""

from typing import Annotated

import typer

from govbot.errors import Unreadable
from govbot.settings.file import read_owner

NO_OWNER = "Nobody owns these rules yet. Set `default_owner` in govbot.toml, or add a CODEOWNERS line."


def _owner(text: str) -> str:
    try:
        return read_owner(text)
    except Unreadable as fault:
        raise typer.BadParameter(str(fault)) from None


Owner = Annotated[
    str | None, typer.Option("--owner", parser=_owner, metavar="@WHO", help="The user or team who reviews.")
]
