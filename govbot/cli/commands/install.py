"""`govbot install`."""

import re
import shutil
from typing import Annotated

import typer

from govbot.checker.hooks.install import install, install_for_user, installed_launcher
from govbot.checker.hooks.places import ROOT_ONLY, SETTINGS_FILES, chosen_clones, user_settings
from govbot.cli.commands.hook import Agent
from govbot.cli.output import note, say
from govbot.evidence.pre_push import start_publishing
from govbot.work_tree import WorkTree

_NEXT = {
    "claude": "Start a new Claude Code session to load them.",
    "codex": "Codex skips them until you trust them in /hooks.",
    "copilot": "Copilot CLI runs them once the folder is trusted.",
    "cursor": "Cursor runs them once the workspace is trusted.",
    "gemini": "Gemini CLI warns of new hooks on its next start.",
}


def command(
    agent: Agent,
    launcher: Annotated[
        str | None, typer.Option(help="How the agent starts govbot, such as 'uv run govbot'.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take govbot's hooks out again.")] = False,
    publish: Annotated[
        bool, typer.Option("--publish", help="Have every clone publish its receipts.")
    ] = False,
    user: Annotated[
        bool, typer.Option("--user", help="Use your own settings, so that they also run from a sub-folder.")
    ] = False,
) -> None:
    """Have a coding agent run the rules, through its hooks. Its other settings are kept.

    Example: `govbot install claude`
    """

    if launcher is not None and not re.search(r"govbot\S*$", launcher):
        raise typer.BadParameter("it must end in govbot.", param_hint="--launcher")
    if remove and publish:
        raise typer.BadParameter("it cannot go with --remove.", param_hint="--publish")
    work_tree, path = WorkTree(), user_settings(agent) if user else SETTINGS_FILES[agent]
    launcher = launcher or installed_launcher(work_tree, agent, user) or "govbot"
    changed = (install_for_user if user else install)(work_tree, agent, None if remove else launcher)
    whose = " for this repository" * user
    if remove:
        say(
            f"Removed govbot's hooks{whose} from {path}."
            if changed
            else f"{path} has no hook of govbot's{whose}."
        )
        return
    say(
        f"Added govbot's hooks{whose} to {path}. {_NEXT[agent]}"
        if changed
        else f"{path} already has govbot's hooks{whose}."
    )
    if launcher == "govbot" and not shutil.which(launcher):
        note("govbot is not on PATH, so the agent will not find it. Put it there, or pass --launcher.")
    if agent in ROOT_ONLY and str(work_tree.home.root) not in chosen_clones(agent):
        say(f"Started in a sub-folder, it runs no hook until you also run `govbot install {agent} --user`.")
    if publish:
        say(start_publishing(work_tree))
    elif not work_tree.settings.publish:
        say(
            "Receipts stay on this machine until `govbot publish`. With --publish, every clone sends its own."
        )
