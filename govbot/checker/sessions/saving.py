"""Keeping replayed sessions as evidence, which outlasts the transcripts that it came from."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from filelock import FileLock

from govbot.checker.backtest import Replayed, written_on
from govbot.checker.own_evidence import Saved
from govbot.dates import day_of
from govbot.errors import Problem
from govbot.evidence.reports.context import ReportContext
from govbot.evidence.reports.receipts import as_receipt, read_receipts
from govbot.evidence.runs import Checklist, Result, Run, worth_keeping
from govbot.evidence.saving import replace_runs
from govbot.rules.history import Life
from govbot.rules.stored_records import work_tree_history
from govbot.settings.layout import RECEIPTS_FOLDER
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree

_FILE = f"{RECEIPTS_FOLDER}/sessions.jsonl"  # with the receipts, so that `publish` takes it

_Results = dict[str, tuple[str, Result]]  # by slug, each after the definition that gave it


def save_sessions(work_tree: WorkTree, runs: Sequence[Replayed]) -> Saved:
    if not runs:
        return Saved()
    home = work_tree.home
    with FileLock(home.state_folder() / "sessions.lock"), open_store(work_tree) as store:
        lives = work_tree_history(store, work_tree, work_tree.files(), work_tree.tree()).history.lives
        before = home.path(_FILE).read_bytes() if home.path(_FILE).is_file() else b""
        saved, damaged = _read(before, work_tree.name)
        names = [f"session:{one.session}:{day_of(one.at)}" for one in runs]
        for name, one in zip(names, runs, strict=True):
            saved[name] = _as_run(work_tree.name, name, one, lives, saved.get(name))
        kept = {name: run for name, run in saved.items() if run.checklist.ids}
        ours = [kept[name] for name in names if name in kept]
        after = damaged + msgspec.json.Encoder().encode_lines(map(as_receipt, kept.values()))
        if after != before:
            home.write({_FILE: after})
        replace_runs(store, work_tree.name, names, ours)
    return Saved(len(ours), after != before)


def _read(data: bytes, repo: str) -> tuple[dict[str, Run], bytes]:
    """The runs by id, and the lines that are not runs. Those stay, since each may hide a violation."""
    now, lines = datetime.now(UTC), dict(enumerate(data.splitlines(), 1))
    items = list(read_receipts(lines.items(), ReportContext(_FILE, repo, now, lambda: now)))
    damaged = b"".join(lines[one.line] + b"\n" for one in items if isinstance(one, Problem) and one.line)
    return {one.run_id: one for one in items if isinstance(one, Run)}, damaged


def _as_run(repo: str, name: str, day: Replayed, lives: Mapping[str, Life], earlier: Run | None) -> Run:
    """With the rules that existed by then and could be judged, and the violations that were seen before."""
    results: _Results = {
        one.rule: (lives[one.rule].definitions[-1].digest, one)
        for one in day.results
        if one.verdict != "not_evaluated" and written_on(lives[one.rule]) <= day_of(day.at)
    }
    times = [day.at] * any(one.violations for _, one in results.values())
    if earlier and (standing := _standing_violations(earlier, results)):
        results |= standing
        times.append(earlier.at)
    slugs = tuple(sorted(results))
    checklist = Checklist(slugs, "replayed", "", tuple((slug, results[slug][0]) for slug in slugs))
    at, kept = (
        min(max(times, default=day.at), int(time.time())),
        worth_keeping([r for _, r in results.values()]),
    )
    return Run(repo, name, at, checklist, kept, session=day.session, agent=day.agent, model=day.model)


def _standing_violations(earlier: Run, results: _Results) -> _Results:
    """Those that the new results lack, though the rule is the same. A subagent's file may be gone."""
    definitions, standing = dict(earlier.checklist.definitions), {}
    for old in earlier.results:
        definition = definitions.get(old.rule, "")
        now_defined, new = results.get(old.rule, (definition, Result(old.rule, "pass")))
        if now_defined == definition and old.violations > new.violations:
            standing[old.rule] = definition, old
    return standing
