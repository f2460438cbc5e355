"""What the dashboard says about one violation."""

from collections.abc import Iterator
from datetime import UTC, datetime

from textual.content import Content

from govbot.checker.backtest import Hit
from govbot.git.whereabouts import Located
from govbot.lifecycle.offending_lines import Lack, Offence, commit_named
from govbot.lifecycle.violations import FailedRun
from govbot.text import plural
from govbot.tui.text import joined, line, prose
from govbot.tui.themes import BAD, LABEL, MUTED, WARNING
from govbot.tui.widgets.facts import Entry

_MOST_BRANCHES, _MOST_LINES = 3, 200
_LACKS: dict[Lack, str] = {
    "attempt": "This was an agent's attempt in a session, not a commit. "
    "govbot does not store what the agent wrote or ran, so there are no lines to show.",
    "no commit": "The report does not name a commit, so govbot cannot find the lines.",
    "other repository": "The lines are not in this clone. To see them, run `govbot tui` in a clone of "
    "the rule's repository.",
    "commit missing": "This commit is not in this clone, so the lines cannot be shown. Try `git fetch`. "
    "A commit that was squashed or rebased may no longer exist.",
    "files missing": "The lines are not in this clone, which has only part of the history or of the files.",
    "cannot repeat": "govbot cannot run this kind of check on a past commit, so it cannot show the lines.",
    "not in the commit": "The check does not find the same violation in this commit, so no lines are shown. "
    "It was probably in work that was not yet committed, or the check has changed since then.",
}


def when(one: FailedRun) -> str:
    return f"{datetime.fromtimestamp(one.run.at, UTC):%Y-%m-%d %H:%M}"


def where(one: FailedRun) -> Content:
    """The start of its commit's hash, or what it was in place of a commit."""
    if name := commit_named(one.run):
        return line(name[:10], LABEL)
    return line("session" if one.run.session else "", MUTED)


def summary(one: FailedRun) -> Content:
    result = one.result
    parts = [
        where(one),
        line(result.detail),
        line(f"×{result.violations:,}" if result.violations > 1 else "", "bold"),
        line(f"{result.waived:,} overridden" if result.waived else "", WARNING),
        line(one.run.agent, MUTED),
    ]
    return joined(parts, "  ")


def about(one: FailedRun, offence: Offence | None) -> Iterator[Entry]:
    """What the store knows comes at once, and what git knows once there is an `offence`."""
    run, result = one
    overridden = f", {result.waived:,} overridden" if result.waived else ""
    if offence and offence.commit:
        yield from _commit(offence.commit)
    elif name := commit_named(run):
        yield "Commit", line(name, LABEL)
    yield "Agent", line(run.agent) or line("not known", MUTED)
    yield "Model", line(run.model) or line("not known", MUTED)
    first = f", first at {result.detail}" if result.detail else ""
    yield "Found", line(plural(result.violations, "violation") + overridden + first)
    yield "Run", line(run.run_id + ", replayed afterwards" * one.is_replayed, MUTED)
    yield Content()
    if not offence:
        yield line("Looking for the lines…", MUTED)
    elif offence.lack:
        yield line(_LACKS[offence.lack], WARNING)
    else:
        yield from map(_hit, offence.hits[:_MOST_LINES])
        if rest := offence.hits[_MOST_LINES:]:
            yield line(f"and {len(rest):,} more", MUTED)


def _commit(commit: Located) -> Iterator[Entry]:
    yield "Commit", joined([line(commit.sha[:10], LABEL), line(f"by {commit.author}", MUTED)], " ")
    yield "Subject", line(commit.subject, "bold")
    named, rest = commit.branches[:_MOST_BRANCHES], commit.branches[_MOST_BRANCHES:]
    yield "Branch", line(", ".join(named) + f" and {len(rest):,} more" * bool(rest)) or line("none", MUTED)
    if commit.merge:
        yield "Merged in", line(commit.merge)


def _hit(hit: Hit) -> Content:
    place = f"{hit.path}:{hit.line}" if hit.line else hit.path
    return joined([line(place, LABEL), prose(hit.text, BAD)], "  ")
