"""The `govbot` command."""

import gc
import os
import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook", "claude" | "codex" | "cursor" | "gemini" as agent]:
            # This runs before each of an agent's tool calls, so it skips Typer and Python's own tidying up.
            gc.disable()
            from govbot.cli.hooking import run_hook

            os._exit(run_hook(agent))
        case arguments:
            from govbot.cli.app import run

            sys.exit(run(arguments))


if __name__ == "__main__":
    main()
