"""Turning publishing on: in the settings that every clone follows, and at this clone's pushes."""

import re
import shlex
import sys
from pathlib import Path

from govbot.errors import BadInput
from govbot.settings.layout import SETTINGS_FILE
from govbot.text import decode, encode_like, line_ending
from govbot.work_tree import WorkTree

_HOOK = "{command} publish --quiet </dev/null || true"


def start_publishing(work_tree: WorkTree) -> str:
    """What a hook stopped on a laptop never shows on a clean main."""
    hook, is_usual_place = _pre_push_hook(work_tree)
    if not work_tree.settings.publish:
        before = work_tree.read(SETTINGS_FILE) or b""
        text = re.sub(r"(?m)^[ \t]*publish[ \t]*=.*\n?", "", decode(before))
        work_tree.write({SETTINGS_FILE: encode_like(before, f"publish = true{line_ending(text)}{text}")})
    if is_usual_place and not hook.exists():
        line = _HOOK.format(command=f"{shlex.quote(sys.executable)} -P -m govbot")
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n# A failure to publish never stops a push.\n{line}\n")
        hook.chmod(0o755)
    chosen = (
        f"{SETTINGS_FILE} now has `publish = true`, so in every clone agents' hooks publish after a turn."
    )
    if publishes_on_push(work_tree):
        return f"{chosen} Here, each `git push` does too."
    return (
        f"{chosen} To publish at each push too, add this to your pre-push hook: "
        f"{_HOOK.format(command='govbot')}"
    )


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
