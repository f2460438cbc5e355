"""What an agent's session is answerable for, and how often it has been sent back."""

from contextlib import suppress
from pathlib import Path

from govbot.builtin_checks.events import Event, Occasion
from govbot.builtin_checks.signoffs import subject_of
from govbot.checker.machine import LocalMachine
from govbot.checker.state import load, save, session_file
from govbot.git.changes import messages_since, work_tree_changes
from govbot.git.command import Git
from govbot.git.discovery import is_root

_KEPT_SECONDS = 30 * 86_400


def begin(machine: LocalMachine, session: str) -> None:
    """Note the work that was there already, so that the agent is not told to undo a person's edits."""
    name = session_file(session)
    if "found" in load(machine.root, name) or not is_root(machine.root):  # resumed, or no git
        return
    head = machine.git.commit_of("HEAD")
    event = Event(frozenset(), work_tree_changes(machine.git, head))
    save(machine.root, name, {"head": head, "found": _subjects(event, machine)})
    _forget_old((machine.root / ".govbot" / name).parent, machine.now)


def _subjects(event: Event, machine: LocalMachine) -> list[str]:
    return [subject_of(change, event, machine) for change in event.changes]


def _forget_old(folder: Path, now: float) -> None:
    for file in folder.iterdir():
        with suppress(OSError):
            if now - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()


def work_so_far(machine: LocalMachine, session: str) -> Event:
    """The work tree and the session's own commits. A shell can write files with no edit hook."""
    if not is_root(machine.root):
        return Event(frozenset({"stop"}))
    git, kept = machine.git, load(machine.root, session_file(session))
    since = _before_own_commits(git, kept.get("head"))
    messages = messages_since(git, since) if since else ()
    occasions: set[Occasion] = {"stop", "diff", "commits"} if messages else {"stop", "diff"}
    event = Event(frozenset(occasions), work_tree_changes(git, since), messages=messages)
    if not (found := kept.get("found")) or not isinstance(found, list):
        return event
    pairs, earlier = zip(event.changes, _subjects(event, machine), strict=True), set(found)
    return event._replace(changes=tuple(change for change, subject in pairs if subject not in earlier))


def _before_own_commits(git: Git, start: object) -> str | None:
    """Commits that a remote has may be other people's, pulled since the start. CI judges those."""
    if isinstance(start, str) and start.isalnum() and git.is_ancestor(start, "HEAD"):
        own = git.text("rev-list", "--first-parent", "--parents", "HEAD", "--not", start, "--remotes")
        since = "HEAD"
        for _, *parents in map(str.split, own.splitlines()):
            if len(parents) != 1:  # a merge brings in others' work too
                break
            since = parents[0]
        return since
    return git.commit_of("HEAD")
