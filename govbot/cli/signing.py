"""What `override` and `approve` share."""

from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Literal

import typer

from govbot.checker.signing import find_signer, sign_off, what_to_sign
from govbot.cli.options import AsJson, day_option, slugs_for
from govbot.cli.output import print_json, say
from govbot.dates import today
from govbot.work_tree import WorkTree

_USUAL_DAYS = 7


def signing_command(kind: Literal["override", "approval"], help: str) -> Callable[..., None]:
    def command(
        slug: Annotated[str, typer.Argument(help="The rule.", autocompletion=slugs_for)],
        reason: Annotated[str, typer.Option(help="Why. It is kept in the audit log.")],
        until: Annotated[
            date | None, day_option("--until", "Its last day. By default, a week from today.")
        ] = None,
        base: Annotated[
            str | None, typer.Option(metavar="REF", help="Sign for the changes since REF.")
        ] = None,
        line: Annotated[str | None, typer.Option("--command", help="Sign for this exact shell line.")] = None,
        subjects: Annotated[
            list[str] | None,
            typer.Option("--subject", help="Sign for what a hook refused, as it printed it."),
        ] = None,
        person: Annotated[str | None, typer.Option("--by", help="Who signs. By default, user.email.")] = None,
        key: Annotated[Path | None, typer.Option(help="An SSH key. By default, user.signingkey.")] = None,
        as_json: AsJson = False,
    ) -> None:

        work_tree = WorkTree()
        signer = find_signer(work_tree, person, key)
        request = what_to_sign(work_tree, kind, slug, base, line, subjects or [])
        usual = today() + timedelta(min(_USUAL_DAYS, request.machine.book.limits["sign_off_days"]))
        path, entry = sign_off(work_tree, request, reason, until or usual, signer)
        if as_json:
            print_json({"path": path, "entry": entry})
            return
        say(f"{entry.person} signed an {kind} of {entry.rule}, until {entry.until}, for exactly:")
        for subject in entry.subjects:
            name = subject.rpartition("@")[0]
            say(f"  {line if line and name == 'command' else _WORDS.get(name, name.removeprefix('file:'))}")
        say(f"Commit {path} with the change.")
        if work_tree.git and work_tree.git.answer("check-ignore", "--", path):
            say("git ignores that file, so add it with `git add -f`.")

    command.__doc__ = help
    return command


_WORDS = {"change": "the whole change, as it stands", "message": "a commit message", "command": "a command"}
