"""Finding the command, running it, and turning failures into messages and exit statuses."""

import pkgutil
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated

import typer

from govbot import __version__
from govbot.cli import commands
from govbot.cli.output import complain
from govbot.errors import GovbotError, describe

PANELS = {
    "Start": ("demo", "init", "adopt", "new", "install", "doctor"),
    "Rules": ("lint", "lock", "audit", "policy"),
    "Check": ("check", "hook", "test", "backtest", "override", "approve"),
    "Evidence": ("ingest", "publish", "status", "show", "tui"),
    "Decide": ("review", "keep", "lower", "delete", "restore", "prune"),
    "Operate": ("run", "serve", "health"),
}


def command_names() -> list[str]:
    present = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    return [name for names in PANELS.values() for name in names if name in present]


def build(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_govbot)
    for name in names:
        command = import_module(f"{commands.__name__}.{name}").command
        panel = next(panel for panel, members in PANELS.items() if name in members)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
    return app


def run(arguments: Sequence[str]) -> int:
    names = command_names()
    # Only the command asked for is imported.
    app = build([arguments[0]] if arguments and arguments[0] in names else names)
    try:
        app(args=list(arguments), prog_name="govbot")
    except SystemExit as ending:
        return int(ending.code or 0)
    except GovbotError as error:
        complain(describe(error))
        return error.exit_status
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        return GovbotError.exit_status
    except Exception:
        sys.excepthook(*sys.exc_info())  # a bug, which must not look like a finding
        complain("This is a fault in govbot. Please report it with the lines above.")
        return GovbotError.exit_status
    return 0


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"govbot {__version__}")
        raise typer.Exit


def _govbot(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Give each coding-agent rule an owner, an expiry date and a firing history.

    Start with `govbot demo`. Exit status: 0 fine, 1 a finding, 2 bad usage or input, 3 could not finish.
    """
