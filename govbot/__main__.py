"""The `govbot` command."""

import gc
import io
import os
import sys

lazy from govbot.cli.app import run
lazy from govbot.cli.hooking import run_hook


def main() -> None:
    match sys.argv[1:]:
        case ["hook", "claude" | "codex" | "copilot" | "cursor" | "gemini" as agent, *rest] if rest in (
            [],
            ["--user"],
        ):
            # This runs before each of an agent's tool calls, so it skips Typer and Python's own tidying up.
            gc.disable()
            run_hook(agent, bool(rest))
            os._exit(0)
        case arguments:
            # Imports and reports make many objects and little garbage, so searching for it is mostly waste.
            gc.set_threshold(200_000, 5, 5)
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="replace")  # not every encoding has the charts' characters
            status = run(arguments)
            gc.freeze()  # or it would all be searched once more on the way out
            sys.exit(status)


if __name__ == "__main__":
    main()
