"""Opening a rule at its line in the user's editor."""

import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from govbot.errors import BadInput
from govbot.lifecycle.tracking import Tracking
from govbot.rules.rule import Place

_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_COLON = ("subl", "zed", "hx", "helix")
_LINE = ("idea", "pycharm", "webstorm", "goland", "kate", "mate")


def place_to_edit(here: Tracking, slug: str, instruction: bool) -> Place:
    """The rule's entry, or else its `instruction`."""
    tracked = here.find(slug)
    if not instruction:
        return here.records.rules.places[tracked.rule.slug]
    if not tracked.statement or not tracked.statement.places:
        raise BadInput("No instruction file states this rule. Press e to open its entry in the rule file.")
    return tracked.statement.places[0]


def editor_command(environment: Mapping[str, str], file: Path, line: int) -> list[str]:
    """No shell reads it, and `file` is absolute, so no file's name can act as a command or an option."""
    name = "VISUAL" if environment.get("VISUAL", "").strip() else "EDITOR"
    try:
        editor = shlex.split(environment.get(name, ""))
    except ValueError as error:
        raise BadInput(f"${name} cannot be read: {error}.") from None
    if not editor:
        raise BadInput("No editor is set. Set $EDITOR, for example to `nano`, and start govbot again.")
    program = Path(editor[0]).stem
    if program in _GOTO:
        return [*editor, "--goto", f"{file}:{line}"]
    if program in _COLON:
        return [*editor, f"{file}:{line}"]
    return [*editor, *(("--line", str(line)) if program in _LINE else (f"+{line}",)), str(file)]


def run_editor(command: Sequence[str], environment: Mapping[str, str]) -> str:
    """Waits for it, and says what went wrong, if anything did."""
    try:
        status = subprocess.call(command, env=environment)
    except OSError as error:
        return f"The editor {command[0]} could not be started: {error.strerror}. Check $EDITOR."
    return f"The editor {command[0]} ended with exit status {status}." if status else ""
