"""`govbot init`."""

from typing import Annotated

import typer

from govbot.cli.commands.hook import AgentName
from govbot.cli.commands.install import command as install
from govbot.cli.options import NO_OWNER, Owner
from govbot.cli.output import note, say
from govbot.evidence.pre_push import start_publishing
from govbot.instructions.init import set_up
from govbot.work_tree import WorkTree


def command(
    owner: Owner = None,
    ci: Annotated[bool, typer.Option("--ci", help="Add GitHub workflows that check and review.")] = False,
    agent: Annotated[AgentName | None, typer.Option(help="Add this agent's hooks.")] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Have every clone publish its receipts.")
    ] = False,
) -> None:
    """Write the settings, and starter rules if there are no instructions. It overwrites nothing.

    Example: `govbot init --owner @acme/platform`
    """

    work_tree = WorkTree()
    done = set_up(work_tree, owner, ci)
    for path in done.created:
        say(f"Created {path}")
    for path in done.kept:
        say(f"Kept {path} as it is", dim=True)
    if agent:
        install(agent, publish=publish)
    elif publish:
        say(start_publishing(WorkTree()))
    if ci:
        say("For the workflows, set the repository variable GOVBOT_PACKAGE to what pip should install.")
    if done.unowned:
        note(NO_OWNER)
    if owner and done.owner_unset:
        note(f'To make {owner} the owner, set `default_owner = "{owner}"` in govbot.toml.')
    if done.to_adopt:
        say("Next: `govbot adopt` shows an entry for each of your agents' instructions.")
    else:
        say("Next: read AGENTS.md, then add a rule of your own with `govbot new`.")
