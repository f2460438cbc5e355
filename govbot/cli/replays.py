"""Printing what a replay found of one rule, for `backtest` and `test --replay`."""

from collections.abc import Sequence

from govbot.checker.summaries import Line, Summary
from govbot.cli.output import paint, say, say_painted
from govbot.text import one_line, plural, shorten


def print_summary(rule: Summary, runs: int, noun: str, lines: Sequence[Line] | None) -> None:
    """With no `lines`, it gives the latest examples."""
    silence = plural(rule.longest_silence_days, "day")
    say(f"  hit {rule.hit:,} of {plural(rule.in_scope, noun)} in scope; longest silence {silence}")
    if rule.comparison and rule.comparison.size:
        say_painted(paint(f"  {sentence}") for sentence in rule.comparison.sentences(noun))
    for one in rule.examples if lines is None else ():
        place = f" ({one.place})" if one.place else ""
        say(f"  {one.commit[:10]} {one.day} {shorten(one_line(one.title), 50)}{place}", dim=True)
    say_painted(
        paint(f"  {one.commit[:10]} {one.day} {one_line(one.place)}  ", dim=True) + paint(one_line(one.text))
        for one in lines or ()
    )
    if rule.too_strict:
        would = "It would" if rule.severity == "block" else "At block it would"
        say(
            f"  {would} have stopped {rule.hit / runs:.0%} of merged commits, so it may be too broad.",
            "yellow",
        )
    if last := rule.last_error:
        causes = "its check failed, or a file is missing or does not parse"
        say(f"  {plural(rule.errors, noun)} gave no result: {causes}.", "red")
        say(f"  The latest is {last.commit[:10]}" + f": {one_line(last.place)}" * bool(last.place), "red")
