"""`govbot init`."""

from typing import Annotated

import typer

from govbot.cli.commands.hook import AgentName
from govbot.cli.commands.install import command as install
from govbot.cli.options import NO_OWNER, Owner
from govbot.cli.output import note, say
from govbot.errors import BadInput
from govbot.evidence.pre_push import start_publishing
from govbot.instructions.init import set_up
from govbot.instructions.package import Package, installed_package, named_package
from govbot.instructions.workflows import CHECK_WORKFLOW, CYCLE_WORKFLOW
from govbot.work_tree import WorkTree


def command(
    owner: Owner = None,
    ci: Annotated[bool, typer.Option("--ci", help="Add GitHub workflows that check and review.")] = False,
    spec: Annotated[
        str | None,
        typer.Option("--package", metavar="SPEC", help="What the workflows install, if not this govbot."),
    ] = None,
    agent: Annotated[AgentName | None, typer.Option(help="Add this agent's hooks.")] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Have every clone publish its receipts.")
    ] = False,
) -> None:
    """Write the settings, and starter rules if there are no instructions. It overwrites nothing.

    Example: `govbot init --owner @acme/platform`
    """

    if spec is not None and not ci:
        raise BadInput("--package says what the workflows install. Add --ci to write them.")
    package = named_package(spec) if spec is not None else installed_package() if ci else None
    done = set_up(WorkTree(), owner, package.spec if package else None)
    for path in done.created:
        say(f"Created {path}")
    for path in done.kept:
        say(f"Kept {path} as it is", dim=True)
    if agent:
        install(agent, publish=publish)
    elif publish:
        say(start_publishing(WorkTree()))
    if package and {CHECK_WORKFLOW, CYCLE_WORKFLOW} & {*done.created}:
        _explain_workflows(package)
    if spec and {CHECK_WORKFLOW, CYCLE_WORKFLOW} & {*done.kept}:
        note("--package changes no workflow that was there already. Edit GOVBOT_PACKAGE in it.")
    if done.unowned:
        note(NO_OWNER)
    if owner and done.owner_unset:
        note(f'To make {owner} the owner, set `default_owner = "{owner}"` in govbot.toml.')
    if done.to_adopt:
        say("Next: `govbot adopt` shows an entry for each of your agents' instructions.")
    else:
        say("Next: read AGENTS.md, then add a rule of your own with `govbot new`.")


def _explain_workflows(package: Package) -> None:
    if package.obstacle:
        note(
            f"GitHub's runners cannot install {package.spec or 'govbot'}: {package.obstacle}. "
            "In both workflows, GOVBOT_PACKAGE must be something that they can fetch, "
            "such as git+https://HOST/OWNER/govbot@COMMIT."
        )
    else:
        say(f"The workflows install {package.spec}, which they must be able to read with no login.")
    say("On GitHub, under Settings, Actions, General, let GitHub Actions create pull requests.")
