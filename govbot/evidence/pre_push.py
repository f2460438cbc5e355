"""The git hook that publishes a machine's receipts at each push."""

import shlex
import sys
from pathlib import Path

from govbot.errors import BadInput
from govbot.work_tree import WorkTree

_HOOK = "{command} publish --quiet </dev/null || true"


def install_pre_push(work_tree: WorkTree) -> str:
    """Publish on every push, since what a hook stopped on a laptop never shows on a clean main."""
    hook, is_usual_place = _pre_push_hook(work_tree)
    if is_usual_place and not hook.exists():
        line = _HOOK.format(command=f"{shlex.quote(sys.executable)} -P -m govbot")
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n# A failure to publish never stops a push.\n{line}\n")
        hook.chmod(0o755)
    if publishes_on_push(work_tree):
        return "Each `git push` now publishes this machine's receipts."
    line = _HOOK.format(command="govbot")
    return f"You have hooks of your own, so add this line to your pre-push hook: {line}"


def publishes_on_push(work_tree: WorkTree) -> bool:
    hook, _ = _pre_push_hook(work_tree)
    return hook.is_file() and b"govbot publish" in hook.read_bytes()


def _pre_push_hook(work_tree: WorkTree) -> tuple[Path, bool]:
    if not work_tree.git:
        raise BadInput("A pre-push hook needs a git repository.")
    # The last value is the one that govbot passes to keep hooks from running.
    chosen = work_tree.git.text("config", "--type=path", "--get-all", "core.hooksPath").splitlines()[:-1]
    folder = chosen[-1] if chosen else f"{work_tree.git.text('rev-parse', '--git-common-dir')}/hooks"
    return work_tree.root / folder / "pre-push", not chosen
