"""`govbot backtest`."""

from datetime import date
from typing import Annotated

import typer

from govbot.checker.backtest import Backtest, Summary, backtest
from govbot.cli.options import AsJson, AsOf, day_option
from govbot.cli.output import note, print_json, progress_bar, say
from govbot.dates import day_of
from govbot.text import one_line, plural, shorten
from govbot.work_tree import WorkTree


def command(
    since: Annotated[date | None, day_option("--since", "Start at this UTC day.")] = None,
    last: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the last N commits.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Store the result as replayed evidence.")] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Judge past commits by today's rules, to see how often each would have fired.

    Example: `govbot backtest --since 2026-01-01 --save`
    """

    work_tree = WorkTree()
    with progress_bar("Replaying") as progress:
        done = backtest(work_tree, since, as_of, last, progress)
    saved, changed = 0, False
    if save:
        from govbot.checker.own_evidence import save_backtest

        saved, changed = save_backtest(work_tree, done)
    if done.shallow:
        note("This clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
    if as_json:
        figures = {"commits": len(done.commits), "rules": done.rules, "not_replayed": done.not_replayed}
        print_json(figures | {"saved": saved, "store_changed": changed})
        return
    _print(done)
    if save and done.commits and not saved:
        say("Nothing was saved: every commit is older than the `created_at` of each rule that was replayed.")
    elif saved:
        runs = plural(saved, "replayed run")
        say(f"Saved {runs}. See `govbot status`." if changed else f"The store already has these {runs}.")


def _print(done: "Backtest") -> None:
    if done.commits:
        days = [day_of(commit.at) for commit in done.commits]
        say(f"Replayed {plural(len(days), 'commit')}, {min(days)} to {max(days)}.\n")
    elif done.has_replayable:
        say("Nothing was replayed, so nothing was saved: there is no commit in that time.")
    else:
        say("Nothing was replayed, so nothing was saved: no rule has a check on diffs or commit messages.")
    for rule in sorted(done.rules, key=lambda rule: -rule.hit):
        _print_rule(rule, len(done.commits))
    for why in dict.fromkeys(done.not_replayed.values()):
        slugs = [slug for slug, cause in done.not_replayed.items() if cause == why]
        say(
            f"Cannot replay {', '.join(slugs) if len(slugs) < 4 else plural(len(slugs), 'rule')}: {why}",
            dim=True,
        )


def _print_rule(rule: "Summary", commits: int) -> None:
    say(rule.slug, bold=True)
    silence = plural(rule.longest_silence_days, "day")
    say(f"  hit {rule.hit:,} of {plural(rule.in_scope, 'commit')} in scope; longest silence {silence}")
    for example in rule.examples:
        say(
            f"  {example.commit[:10]} {example.day} {shorten(one_line(example.title), 50)} ({example.place})",
            dim=True,
        )
    if rule.too_strict:
        would = "It would" if rule.severity == "block" else "At block it would"
        say(
            f"  {would} have stopped {rule.hit / commits:.0%} of merged commits. Check that it is meant to.",
            "yellow",
        )
    if rule.errors:
        say(
            f"  {plural(rule.errors, 'commit')} gave no result: its check failed, or git lacks a file.", "red"
        )
    say()
