"""`govbot audit`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from govbot.cli.options import AsJson
from govbot.cli.output import exit_if_faults, note, paint, print_json, say, say_painted
from govbot.cli.sarif import SarifFinding, sarif_log
from govbot.errors import BadInput
from govbot.instructions.audit import auditing
from govbot.instructions.audit.auditing import Audit, AuditFinding
from govbot.instructions.audit.detect import Vague
from govbot.rules.findings import Duplicate, Stale
from govbot.text import plural, shorten
from govbot.work_tree import WorkTree

_WIDTH = 100
_MOST_COPIES = 3  # shown for one file, which may be a copy of another from top to bottom
_MEANINGS = {
    "stale": "An instruction names something that the repository no longer has",
    "duplicate": "An instruction is stated again for the same agents and files",
    "too_long": "An agent does not load all of an instruction file",
}


def command(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files or folders. By default, the rule files and the agents' instruction files."
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if there is a finding.")] = False,
    dismiss: Annotated[str, typer.Option(metavar="ID", help="Record that a finding needs no change.")] = "",
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it is dismissed.")] = "",
    shape: Annotated[
        Literal["text", "json", "sarif"], typer.Option("--format", help="How to print them.")
    ] = "text",
    as_json: AsJson = False,
) -> None:
    """Find instructions that are stale, repeated, cut off or vague.

    It needs no set-up, and exits 0 unless you ask otherwise. Example: `govbot audit`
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
            say('Fix each one, or dismiss it: add --dismiss ID --reason "why".', dim=True)
    for sentence in result.unknown:
        note(sentence)
    for gone in result.unused_dismissals:
        note(f"The dismissal {gone.id} matches nothing in {gone.path} now. Remove it from govbot.toml.")
    exit_if_faults(result.problems)
    raise typer.Exit(1 if strict and result.findings else 0)


def _lines(result: Audit) -> Iterator[str]:
    alike: dict[str, list[AuditFinding]] = {}
    for finding in result.findings:
        alike.setdefault(finding.id, []).append(finding)
    copies: Counter[str] = Counter()
    for finding, *others in alike.values():
        copies[finding.path] += isinstance(finding, Duplicate)
        if isinstance(finding, Duplicate) and copies[finding.path] > _MOST_COPIES:
            continue
        place = f"{finding.path}:{', '.join(dict.fromkeys(str(one.line) for one in (finding, *others)))}"
        yield (
            paint(place, bold=True)
            + paint(f"  {finding.type}", "yellow")
            + paint(f"  {finding.id}", dim=True)
        )
        yield from (f"  {line}" for line in _details(finding))
        yield ""
    for path, count in copies.items():
        if count > _MOST_COPIES:
            yield paint(f"{count - _MOST_COPIES:,} more in {path} are duplicates. --json lists them all.")
    types = Counter(finding.type for finding, *_ in alike.values())
    counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in types.items())
    dismissed = f", and {len({one.id for one in result.dismissed}):,} dismissed" if result.dismissed else ""
    total = f"{plural(len(alike), 'finding')} in {plural(len(result.files), 'file')}"
    yield paint(f"{total} ({counts}){dismissed}." if counts else f"{total}{dismissed}.")


def _details(finding: AuditFinding) -> Iterator[str]:
    if isinstance(finding, Vague):
        yield paint(finding.instruction)
        decides = f"“{finding.words}” decides “{finding.action}” without {finding.missing}."
        yield paint(f"{decides} {finding.drift}", "cyan")
        yield paint(finding.pin, "cyan")
        return
    yield paint(_excerpt(finding.instruction, finding.reference if isinstance(finding, Stale) else ""))
    yield paint(finding.says, "cyan")
    if isinstance(finding, Stale) and finding.commit_subject:
        yield paint(f"“{shorten(finding.commit_subject, _WIDTH)}”", dim=True)


def _excerpt(text: str, name: str) -> str:
    """One line's worth, with the name in it."""
    start = text.find(name) - _WIDTH // 3
    is_cut_off = start > 0 and text.find(name) + len(name) >= _WIDTH
    return shorten(f"…{text[start:]}" if is_cut_off else text, _WIDTH)


def _as_sarif(result: Audit) -> object:
    results, rules = [], {}
    for finding in (*result.findings, *result.dismissed):
        if isinstance(finding, Vague):
            rule = f"hidden-contract/{finding.kind}"
            rules[rule] = f"A vague judgement decides without {finding.missing}"
            message = (
                f"“{finding.words}” decides without {finding.missing}: "
                f"{finding.instruction} {finding.drift} {finding.pin}"
            )
        else:
            rule, message = finding.type, finding.says
            rules[rule] = _MEANINGS[rule]
        place = (finding.path, finding.line)
        results.append(SarifFinding(rule, "warning", message, *place, finding.id, finding.dismissed or ""))
    return sarif_log(results, rules, complete=not result.problems)
