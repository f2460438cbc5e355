"""`govbot audit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from govbot.cli.options import AsJson
from govbot.cli.output import exit_if_faults, note, paint, print_json, say, say_painted
from govbot.cli.sarif import SarifFinding, sarif_log
from govbot.errors import BadInput
from govbot.instructions.audit import auditing
from govbot.instructions.audit.auditing import Audit
from govbot.text import plural
from govbot.work_tree import WorkTree


def command(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files or folders. By default, the rule files and the agents' instruction files."
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if there is a finding.")] = False,
    dismiss: Annotated[str, typer.Option(metavar="ID", help="Record that a finding needs no pin.")] = "",
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it is dismissed.")] = "",
    shape: Annotated[
        Literal["text", "json", "sarif"], typer.Option("--format", help="How to print them.")
    ] = "text",
    as_json: AsJson = False,
) -> None:
    """Find instructions in which a vague word decides something real.

    Findings are candidates, so it exits 0 unless you ask otherwise. Example: `govbot audit AGENTS.md`
    """

    if bool(dismiss) != bool(reason.strip()):
        raise BadInput('A dismissal needs an id and a reason: --dismiss ID --reason "why".')
    work_tree = WorkTree()
    result = auditing.audit(work_tree, files or ())
    if dismiss:
        finding = auditing.dismiss(work_tree, result, dismiss, reason)
        note(f"Dismissed {finding.path}:{finding.line}, in govbot.toml.")
        result = auditing.audit(WorkTree(), files or ())
    if as_json or shape == "json":
        print_json(result)
    elif shape == "sarif":
        print_json(_as_sarif(result))
    else:
        say_painted(_lines(result))
        if result.findings:
            say('Pin each value, or dismiss it: add --dismiss ID --reason "why".', dim=True)
    for gone in result.unused_dismissals:
        note(f"The dismissal {gone.id} matches nothing in {gone.path} now. Remove it from govbot.toml.")
    exit_if_faults(result.problems)
    raise typer.Exit(1 if strict and result.findings else 0)


def _lines(result: "Audit") -> Iterator[str]:
    for finding in result.findings:
        yield paint(f"{finding.path}:{finding.line}", bold=True) + paint(f"  {finding.id}", dim=True)
        yield paint(f"  {finding.instruction}")
        for label, text in (
            ("Words", f"“{finding.words}”"),
            ("Decides", f"{finding.consequence} (“{finding.action}”)"),
            ("Missing", finding.missing),
            ("Drift", finding.drift),
            ("Pin", finding.pin),
        ):
            yield paint(f"  {label:<8} ", "cyan") + paint(text)
        yield ""
    dismissed = f", and {len(result.dismissed):,} dismissed" if result.dismissed else ""
    yield paint(
        f"{plural(len(result.findings), 'finding')} in {plural(len(result.files), 'file')}{dismissed}."
    )


def _as_sarif(result: "Audit") -> object:
    found = [*result.findings, *result.dismissed]
    results = (
        SarifFinding(
            rule_id=f"hidden-contract/{f.kind}",
            level="warning",
            message=f"“{f.words}” decides without {f.missing}: {f.instruction} {f.drift} {f.pin}",
            path=f.path,
            line=f.line,
            fingerprint=f.id,
            suppressed=f.dismissed or "",
        )
        for f in found
    )
    rules = {f"hidden-contract/{f.kind}": f"A vague judgement decides without {f.missing}" for f in found}
    return sarif_log(results, rules, complete=not result.problems)
