"""Finding the command, running it, and turning failures into messages and exit statuses."""

import ast
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from importlib.resources import files
from typing import Annotated, Any

import typer
from typer.main import get_command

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


COMMANDS = {name: panel for panel, names in PANELS.items() for name in names}
_HELP = ["-h", "--help"]
_HIDDEN = ("hook",)  # agents call it, not people


def _command(name: str) -> Any:
    return import_module(f"{commands.__name__}.{name}").command


def build(names: Iterable[str], load: Callable[[str], Any] = _command) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": _HELP},
    )
    app.callback()(_govbot)
    for name in names:
        if isinstance(command := load(name), typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=COMMANDS[name])
        else:
            app.command(name, rich_help_panel=COMMANDS[name], hidden=name in _HIDDEN)(command)
    return app


def _summary(name: str) -> Callable[[], None]:
    """A command's help alone, read from its source. Importing every command would take most of a second."""
    module = ast.parse(files(commands).joinpath(f"{name}.py").read_bytes())
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "command")

    def listed() -> None: ...

    listed.__doc__ = ast.get_docstring(next(functions, module))
    return listed


def _with_plain_help(command: Any) -> Any:
    """Typer would show each parameter's Python type, such as `<bool>` or `<list[str]>`."""
    parameters = command.get_params(typer.Context(command, help_option_names=_HELP))  # `--help` too
    for one in (one for one in parameters if not one.type_descriptor.choices):
        if one.param_type_name == "argument":
            one.display_type_rich = lambda ctx: None  # its `metavar` is its name, and cannot hide the type
        elif one.metavar is None:
            one.metavar = "" if one.is_flag else one.opts[0].strip("-").upper()
    for subcommand in getattr(command, "commands", {}).values():
        _with_plain_help(subcommand)
    return command


def run(arguments: Sequence[str]) -> int:
    completing = os.environ.get("_TYPER_COMPLETE_ARGS") or os.environ.get("COMP_WORDS", "")
    asked = next((word for word in arguments or completing.split()[1:] if word != "--"), "")
    app = build([asked]) if asked in COMMANDS else build(COMMANDS, _summary)
    try:
        _with_plain_help(get_command(app))(args=list(arguments), prog_name="govbot")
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
        complain("This is a bug in govbot. Please report it with the lines above.")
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
    """Give each coding-agent rule an owner, an expiry date and a history of its violations.

    Start with `govbot demo`, and try each command's example in its sample repository.

    Exit status: 0 all is well, 1 a problem was found, 2 bad usage or input, 3 could not finish.
    """
