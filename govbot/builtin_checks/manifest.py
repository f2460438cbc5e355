"""`manifest`: files are as a `sha256sum` list or an in-toto statement says."""

import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath

import msgspec

from govbot.builtin_checks.base import Argument, Check, CheckError, Machine, in_scope, turn_phase_and_check
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.text import decode

_SUM = re.compile(r"(?P<digest>[0-9a-fA-F]{64}) [ *]?(?P<name>.+)")


class _Digest(msgspec.Struct):
    sha256: str


class _Subject(msgspec.Struct):
    name: str
    digest: _Digest


class _Statement(msgspec.Struct):
    subject: list[_Subject]


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    manifest = rule.arguments["manifest"]
    data = machine.read(manifest)
    if data is None:
        raise CheckError("no manifest", f"There is no {manifest}.")
    try:
        entries = list(_entries(decode(data)))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        return abstain("unreadable manifest", f"{manifest} cannot be read: {error}.")
    # `sha256sum` is run either from the root or beside the list.
    folder = "" if any(machine.modified(name) is not None for name, _ in entries) else dirname(manifest)
    located = ((normpath(join(folder, name)), digest) for name, digest in entries)
    listed = [(path, digest) for path, digest in located if in_scope(rule, "in", path)]
    expected = {p for p in machine.files() if in_scope(rule, "in", p)} if "in" in rule.globs else set()
    unlisted = sorted(expected - {path for path, _ in listed} - {manifest})
    if not listed and not unlisted:
        return out_of_scope("No file is listed, or should be.")
    findings = [Finding("not in the manifest", path) for path in unlisted]
    for path, digest in listed:
        if (actual := machine.sha256(path)) != digest.lower():
            findings.append(Finding("differs" if actual else "listed, but missing", path))
    return verdict(findings, f"A file is not as {manifest} says.", f"Every file is as {manifest} says.")


def _entries(text: str) -> Iterator[tuple[str, str]]:
    if text.lstrip().startswith("{"):
        yield from (
            (one.name, one.digest.sha256) for one in msgspec.json.decode(text, type=_Statement).subject
        )
        return
    for number, line in enumerate(text.splitlines(), 1):
        if match := _SUM.fullmatch(line.strip()):
            yield match["name"], match["digest"]
        elif line.strip() and not line.startswith("#"):
            raise ValueError(f"line {number} is not a SHA-256 and a name")


CHECK = Check(
    evaluate,
    turn_phase_and_check,
    violated_when="a file differs from its recorded digest",
    arguments={
        "manifest": Argument("path", "the output of `sha256sum`, or an in-toto statement", "required"),
        "in": Argument(
            "scope", "globs of the files that must be listed; if absent, only the listed ones are compared"
        ),
    },
)
