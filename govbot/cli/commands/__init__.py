"""One module for each command. It offers `command`, a function or a Typer group."""
