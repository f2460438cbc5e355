"""`govbot hook`."""

from typing import Annotated, Literal

import typer

from govbot.cli.hooking import run_hook

AgentName = Literal["claude", "codex", "copilot", "cursor", "gemini"]
Agent = Annotated[AgentName, typer.Argument(help="The coding agent.")]


def command(
    agent: Agent,
    user: Annotated[bool, typer.Option("--user", help="Answer only where `install --user` was run.")] = False,
) -> None:
    """Answer one call of an agent's hook, read from standard input. `govbot install` sets this up.

    Example: `echo '{"hook_event_name": "Stop"}' | govbot hook claude`
    """
    run_hook(agent, user)
