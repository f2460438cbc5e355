"""`govbot backtest`."""

from datetime import date
from typing import Annotated

import typer

from govbot.checker.backtesting import Backtest, BacktestOptions, backtest
from govbot.cli.options import AsJson, AsOf, day_option
from govbot.cli.output import note, print_json, progress_bar, say
from govbot.cli.replays import print_summary
from govbot.dates import day_of
from govbot.errors import BadInput
from govbot.rules.comparison import CAVEAT
from govbot.text import plural
from govbot.work_tree import WorkTree

_UNREAD_SHOWN = 10


def command(
    slugs: Annotated[list[str] | None, typer.Argument(help="The rules; all of them if absent.")] = None,
    since: Annotated[date | None, day_option("--since", "Start at this UTC day.")] = None,
    last: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the last N commits.")] = None,
    hits: Annotated[bool, typer.Option("--hits", help="Print every hit, with its line.")] = False,
    sessions: Annotated[
        bool, typer.Option("--sessions", help="Replay your agents' transcripts, in place of commits.")
    ] = False,
    save: Annotated[bool, typer.Option("--save", help="Store the result as replayed evidence.")] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Judge past commits, or agents' past sessions, by today's rules, to see how often each would have fired.

    Example: `govbot backtest --since 2026-01-01 --save`
    """

    if save and slugs:
        raise BadInput("--save stores the results of every rule together. Name no rule, or leave it out.")
    work_tree, noun = WorkTree(), "session" if sessions else "commit"
    with progress_bar("Replaying") as progress:
        done = backtest(work_tree, BacktestOptions(slugs or (), since, as_of, last, hits, sessions), progress)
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


def _save(work_tree: WorkTree, done: Backtest, sessions: bool) -> tuple[int, bool]:
    from govbot.checker.own_evidence import save_backtest
    from govbot.checker.sessions.saving import save_sessions

    return (
        save_sessions(work_tree, done.runs) if sessions else save_backtest(work_tree, done.runs, done.rules)
    )


def _print_cautions(done: Backtest) -> None:
    if done.shallow:
        note("This clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
    for problem in done.unread[:_UNREAD_SHOWN]:
        note(str(problem))
    if done.unread:
        note(f"{plural(len(done.unread), 'record')} could not be read. The rest was.")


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
        say(f"Before and after is by the day that a rule's words were written. {CAVEAT}", dim=True)
    for why in dict.fromkeys(done.not_replayed.values()):
        slugs = [slug for slug, cause in done.not_replayed.items() if cause == why]
        which = ", ".join(slugs) if len(slugs) < 4 else plural(len(slugs), "rule")
        say(f"Cannot replay {which}: {why}", dim=True)
