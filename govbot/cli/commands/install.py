"""`govbot install`."""

import re
import shutil
from typing import Annotated

import typer

from govbot.checker.hooks.install import SETTINGS_FILES, install
from govbot.cli.commands.hook import Agent
from govbot.cli.output import note, say
from govbot.evidence.pre_push import install_pre_push, publishes_on_push
from govbot.work_tree import WorkTree

_NEXT = {
    "claude": "Start a new Claude Code session to load them.",
    "codex": "Codex skips them until you trust them in /hooks.",
    "cursor": "Cursor runs them once the workspace is trusted.",
    "gemini": "Gemini CLI warns of new hooks on its next start.",
}


def command(
    agent: Agent,
    launcher: Annotated[
        str, typer.Option(help="How the agent starts govbot, such as 'uv run govbot'.")
    ] = "govbot",
    remove: Annotated[bool, typer.Option("--remove", help="Take govbot's hooks out again.")] = False,
    publish: Annotated[
        bool, typer.Option("--publish", help="Also publish receipts on each git push.")
    ] = False,
) -> None:
    """Have a coding agent run the rules, through its hooks. Its other settings are kept.

    Example: `govbot install claude`
    """

    if not re.search(r"govbot\S*$", launcher):
        raise typer.BadParameter("it must end in govbot.", param_hint="--launcher")
    if remove and publish:
        raise typer.BadParameter("it cannot go with --remove.", param_hint="--publish")
    work_tree, path = WorkTree(), SETTINGS_FILES[agent]
    changed = install(work_tree, agent, None if remove else launcher)
    if remove:
        say(f"Removed govbot's hooks from {path}." if changed else f"{path} has no hook of govbot's.")
        return
    added = f"Added govbot's hooks to {path}. {_NEXT[agent]}"
    say(added if changed else f"{path} already has govbot's hooks.")
    if launcher == "govbot" and not shutil.which(launcher):
        note("govbot is not on PATH, so the agent will not find it. Put it there, or pass --launcher.")
    if publish:
        say(install_pre_push(work_tree))
    elif not (work_tree.git and publishes_on_push(work_tree)):
        say("Receipts stay on this machine until `govbot publish`. With --publish, each git push sends them.")
