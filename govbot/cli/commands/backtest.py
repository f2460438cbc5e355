"""`govbot backtest`."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated

import typer

from govbot.checker.backtesting import Backtest, BacktestOptions, backtest
from govbot.checker.what_if import WhatIf, what_if
from govbot.cli.options import AsJson, AsOf, day_option
from govbot.cli.output import note, paint, print_json, progress_bar, say, say_painted
from govbot.cli.replays import print_summary
from govbot.dates import day_of
from govbot.errors import BadInput
from govbot.rules.comparison import CAVEAT
from govbot.text import one_line, plural, shorten
from govbot.work_tree import WorkTree
lazy from govbot.checker.own_evidence import save_backtest
lazy from govbot.checker.sessions.saving import save_sessions
lazy from govbot.evidence.gathering import fetch_published

_UNREAD_SHOWN = 10
_SHALLOW = "This clone is shallow, so older commits are missing. Run `git fetch --unshallow`."


def command(
    slugs: Annotated[list[str] | None, typer.Argument(help="The rules. By default, all of them.")] = None,
    since: Annotated[date | None, day_option("--since", "Start at this UTC day.")] = None,
    last: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the last N commits.")] = None,
    hits: Annotated[bool, typer.Option("--hits", help="Print every line that breaks a rule.")] = False,
    sessions: Annotated[
        bool, typer.Option("--sessions", help="Replay your agents' past sessions instead of commits.")
    ] = False,
    save: Annotated[bool, typer.Option("--save", help="Store the result as replayed evidence.")] = False,
    asked: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME.VALUE=NEW", help="List the commits that a new value would affect."
        ),
    ] = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Run today's rules on past commits or agent sessions, to see how often each would have fired.

    Example: `govbot backtest --since 2026-01-01 --save`

    `--set` tries a new pinned value, and stores nothing.
    Example: `govbot backtest --set style.max_line_length=50`
    """

    if asked and save:
        raise BadInput("A value from --set is only tried, so its results cannot be saved. Leave out --save.")
    if asked and sessions:
        raise BadInput("--set works only on commits. Leave out --sessions.")
    if save and slugs:
        raise BadInput("--save stores the results of all rules together. Name no rule, or leave out --save.")
    work_tree, noun = WorkTree(), "session" if sessions else "commit"
    options = BacktestOptions(slugs or (), since, as_of, last, hits, sessions)
    if asked:
        _try_values(work_tree, asked, options, as_json)
        return
    with progress_bar("Replaying") as progress:
        done = backtest(work_tree, options, progress)
    saved, changed = _save(work_tree, done, sessions) if save else (0, False)
    _print_cautions(done)
    if as_json:
        figures = {f"{noun}s": len(done.runs), "rules": done.rules, "not_replayed": done.not_replayed}
        unread = {"unread": done.unread} if sessions else {}
        print_json(figures | unread | {"saved": saved, "store_changed": changed})
        return
    _print(done, noun)
    if save and done.runs and not saved:
        say(f"Nothing was saved: every {noun} is older than the `created_at` of each rule that was replayed.")
    elif saved:
        runs = plural(saved, "replayed run")
        say(f"Saved {runs}. See `govbot status`." if changed else f"The store already has these {runs}.")


def _try_values(work_tree: WorkTree, asked: list[str], options: BacktestOptions, as_json: bool) -> None:
    with progress_bar("Replaying") as progress:
        found = what_if(work_tree, asked, options, progress)
    if found.shallow:
        note(_SHALLOW)
    if as_json:
        print_json(found)
    else:
        say_painted(_what_if_lines(found))


def _what_if_lines(found: WhatIf) -> Iterator[str]:
    yield paint(f"With {' and '.join(map(str, found.set))}:\n")
    for rule in found.rules:
        yield paint(rule.slug, bold=True)
        yield from (paint(f"  {sentence}") for sentence in rule.sentences(found.commits))
        for one in rule.changes:
            about = f"  {one.commit[:10]} {one.day} {shorten(one_line(one.title), 72)}"
            place = (
                paint(f" ({one.place})", dim=True) if one.place and one.commit[:10] not in one.place else ""
            )
            yield paint(f"  {one.effect}", "red" if one.would_fail else "green") + paint(about) + place
            yield from (paint(f"      {one_line(line)}", dim=True) for line in one.lines)
        yield ""
    yield from map(paint, found.notes())


def _save(work_tree: WorkTree, done: Backtest, sessions: bool) -> tuple[int, bool]:
    if problem := fetch_published(work_tree):
        note(problem)
    return (
        save_sessions(work_tree, done.runs) if sessions else save_backtest(work_tree, done.runs, done.rules)
    )


def _print_cautions(done: Backtest) -> None:
    if done.shallow:
        note(_SHALLOW)
    for problem in done.unread[:_UNREAD_SHOWN]:
        note(str(problem))
    if done.unread:
        note(f"{plural(len(done.unread), 'record')} could not be read. All the others were read.")


def _print(done: Backtest, noun: str) -> None:
    if done.runs:
        days = [day_of(run.at) for run in done.runs]
        say(f"Replayed {plural(len(days), noun)}, {min(days)} to {max(days)}.\n")
    elif done.has_replayable:
        say(f"Nothing was replayed, so nothing was saved: there is no {noun} in that time.")
    else:
        judged = "diffs or commit messages" if noun == "commit" else "commands or edits"
        say(f"Nothing was replayed, so nothing was saved: no rule has a check on {judged}.")
    for rule in sorted(done.rules, key=lambda rule: -rule.hit):
        say(rule.slug, bold=True)
        print_summary(rule, len(done.runs), noun, rule.hits)
        say()
    if any(rule.comparison and rule.comparison.size for rule in done.rules):
        say(f"“Before” and “after” refer to the day on which the rule was written. {CAVEAT}", dim=True)
    for why in dict.fromkeys(done.not_replayed.values()):
        slugs = [slug for slug, cause in done.not_replayed.items() if cause == why]
        which = ", ".join(slugs) if len(slugs) < 4 else plural(len(slugs), "rule")
        say(f"Cannot replay {which}: {why}", dim=True)
