"""`govbot hook`."""

from typing import Annotated, Literal

import typer

from govbot.cli.hooking import run_hook

Agent = Annotated[Literal["claude", "codex", "cursor", "gemini"], typer.Argument(help="The coding agent.")]


def command(agent: Agent) -> None:
    """Answer one call of an agent's hook, read from standard input. `govbot install` sets this up.

    Example: `echo '{"hook_event_name": "Stop"}' | govbot hook claude`
    """
    raise typer.Exit(run_hook(agent))
