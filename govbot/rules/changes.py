"""Edits to the rule files as a whole, with the lock to match."""

from collections.abc import Mapping

from govbot.rules.compile import compile_rules, parse_rule_files
from govbot.rules.edit import Changes, edit_rules
from govbot.rules.hunks import hunks
from govbot.rules.lock import render_lock
from govbot.rules.lock_style import style_of
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import decode

Edits = dict[str, bytes | None]  # new content by path; None removes the file


def apply_changes(
    files: Files, changes: Mapping[str, Changes | None], settings: Settings
) -> dict[str, bytes]:
    """The rule files with these changes, and the lock to match where there is one."""
    edited = {
        path: edit_rules(files[path], parsed, changes)
        for path, parsed in parse_rule_files(files, settings).items()
        if any(section.rule.slug in changes for section in parsed.sections)
    }
    return with_lock(files, edited, settings)


def with_lock(files: Files, edited: Files, settings: Settings) -> dict[str, bytes]:
    """The edits that change something, and the lock to match where there is one."""
    lock_file = Layout(settings).lock_file
    if lock_file in files:
        lock = render_lock(compile_rules({**files, **edited}, settings).rules)
        edited = {**edited, lock_file: style_of(files[lock_file]).apply(lock)}
    return {path: data for path, data in edited.items() if data != files.get(path)}


def diff(before: Files, edits: Mapping[str, bytes | None]) -> str:
    lines: list[str] = []
    for path, data in edits.items():
        old, new = (decode(side or b"").splitlines() for side in (before.get(path), data))
        names = (f"a/{path}" if path in before else "/dev/null", "/dev/null" if data is None else f"b/{path}")
        if changed := list(hunks(old, new)):
            lines += (f"--- {names[0]}", f"+++ {names[1]}", *changed)
    return "".join(f"{line}\n" for line in lines)
