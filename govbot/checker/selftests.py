"""Running rules against their cases, each in a scratch folder, through the checks that judge real work."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from msgspec.structs import replace

from govbot.builtin_checks import find_check
from govbot.builtin_checks.arguments import read_path, read_seconds
from govbot.builtin_checks.base import CheckError
from govbot.builtin_checks.events import Command, Event, Judged, Occasion, Prepared, Rulebook
from govbot.builtin_checks.ran import steps_of
from govbot.checker.cases import Case, CaseFile, Tried, mark, mutants, selftest_result
from govbot.checker.check import find_rule, work_tree_rules
from govbot.checker.edits import Edit, changes_of
from govbot.checker.judging import evaluate, new_run_id
from govbot.checker.machine import LocalMachine
from govbot.checker.results import opaque_id, receipt
from govbot.checker.rulebook import prepare
from govbot.checker.state import append_receipt
from govbot.errors import BadInput, Unreadable
from govbot.git.changes import listed_files
from govbot.git.command import Git
from govbot.git.diffs import Message
from govbot.git.discovery import is_root
from govbot.settings.file import read_toml
from govbot.work_tree import WorkTree


@dataclass
class SelfTests:
    cases: list[Tried] = field(default_factory=list)
    proven: list[str] = field(default_factory=list)
    unproven: list[str] = field(default_factory=list)  # no case made them fire
    mutants: int = 0
    survivors: list[tuple[str, str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    receipt: dict[str, object] | None = None


def run_selftests(work_tree: WorkTree, names: Sequence[str], mutate: bool) -> SelfTests:
    rules, book = work_tree_rules(work_tree)
    wanted = {find_rule(book, name).slug for name in names}
    done, results = SelfTests(faults=list(book.faults)), []
    for rule, prepared in zip(rules.rules, book.rules, strict=True):
        if (wanted and rule.slug not in wanted) or not prepared.occasions:
            continue
        try:
            path = work_tree.layout.cases_file(rule.slug)
            cases = read_cases(path, work_tree.read(path) or b"")
            tried = list(try_cases(prepared, cases, work_tree.root, book))
        except BadInput as fault:
            done.faults.append(str(fault))
            continue
        done.cases += tried
        if rule.check == "judgement":  # an opinion is no evidence
            continue
        if not (result := selftest_result(tried)):
            done.unproven.append(rule.slug)
            continue
        results.append(Judged(prepared, result))
        if result.answer == "pass":
            done.proven.append(rule.slug)
            for change, mutant in mutants(rule) if mutate else ():
                done.mutants += 1
                if all(one.mark == "ok" for one in try_cases(prepare(mutant), cases, work_tree.root, book)):
                    done.survivors.append((rule.slug, change))
    done.faults += _orphans(work_tree, book)
    if results:
        more = {"contract_id": work_tree.name, "govbot_origin": "selftest"}
        done.receipt = receipt(results, book.version, new_run_id(), time.time(), **more)
        append_receipt(work_tree.root, done.receipt)
    return done


def read_cases(path: str, data: bytes) -> Sequence[Case]:
    cases = read_toml(path, data, CaseFile).case
    for number, case in enumerate(cases, 1):
        try:
            for name in (*case.files, *case.ages, *case.links, *case.links.values(), *case.rename.values()):
                read_path(name)
            for age in case.ages.values():
                read_seconds(age)
        except Unreadable as fault:
            raise BadInput(f"{path}: a value in case {number} {fault}") from None
    return cases


def _orphans(work_tree: WorkTree, book: Rulebook) -> list[str]:
    """Cases that a renamed rule left behind would otherwise stop running, unnoticed."""
    expected = {work_tree.layout.cases_file(rule.slug) for rule in book.rules}
    found = LocalMachine(work_tree.root, book).files_in(work_tree.layout.cases_folder)
    strays = (path for path in found if path.endswith(".toml") and path not in expected)
    return [f"{path} belongs to no rule. Name it after the rule's slug, or remove it." for path in strays]


def try_cases(rule: Prepared, cases: Sequence[Case], home: Path, book: Rulebook) -> Iterator[Tried]:
    for number, case in enumerate(cases, 1):
        name = case.name or f"case {number}"
        try:
            with _scratch(home, find_check(rule.check).runs_code) as root:
                machine = LocalMachine(root, book, home=home)
                [judged] = evaluate([rule], _stage(case, rule, machine), machine)
        except (OSError, CheckError) as error:
            raise BadInput(f"{name} of {rule.slug} cannot be set up: {error}") from None
        outcome, given = judged.outcome, opaque_id(repr(replace(case, name="", kind="must_pass")))
        yield Tried(rule.slug, name, case.kind, outcome.answer, mark(case.kind, outcome), outcome.says, given)


@contextmanager
def _scratch(home: Path, with_files: bool) -> Iterator[Path]:
    with TemporaryDirectory(prefix="govbot-") as folder:
        root = Path(folder).resolve()
        for path in listed_files(Git(home)) if with_files and is_root(home) else ():
            if (home / path).is_file():
                shutil.copy(home / path, _place(root, path))
        yield root


def _place(root: Path, path: str) -> Path:
    file = root / path
    if not Path(os.path.realpath(file)).is_relative_to(root):
        raise CheckError("outside", f"{path} leads out of the case's folder.")
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def _stage(case: Case, rule: Prepared, machine: LocalMachine) -> Event:
    """Set the scene, and make the case's edits as an agent would."""
    root = machine.root
    for path, text in case.files.items():
        _place(root, path).write_bytes(text.encode())
    for path, target in case.links.items():
        _place(root, path).symlink_to(root / target)
    edits = [Edit(path, text) for path, text in case.write.items()]
    edits += (Edit(path, removes=True) for path in case.remove)
    edits += (Edit(new, replacements=(), moved_from=old) for old, new in case.rename.items())
    changes, contents = changes_of(root, (("", edit) for edit in edits))
    for change in changes:
        if change.removed or change.moved_from:
            (root / (change.moved_from or change.path)).unlink(missing_ok=True)
    for path, data in contents.items():
        _place(root, path).write_bytes(data)
    for path, age in case.ages.items():
        os.utime(_place(root, path), (machine.now - read_seconds(age),) * 2)
    earlier, later = (
        () if line is None else (Command(line, machine.now),) for line in (case.earlier_command, case.command)
    )
    messages = () if case.message is None else (Message("", case.message),)
    steps = steps_of([rule], (*earlier, *changes, *later))
    return Event(frozenset(get_args(Occasion)), changes, (*earlier, *later), messages, steps=steps)
