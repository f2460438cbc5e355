"""Storing replays and self-tests. The bot makes its own, with the checks that execute nothing."""

import json
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import partial
from hashlib import sha256
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from govbot.builtin_checks import find_check
from govbot.builtin_checks.events import Outcome, Prepared, Rulebook
from govbot.checker.backtest import (
    REPLAYED,
    SAVED,
    Replayed,
    as_runs,
    can_replay,
    replay_with_branches,
    written_on,
)
from govbot.checker.cases import selftest_result
from govbot.checker.judging import with_time_limits
from govbot.checker.rulebook import rulebook
from govbot.checker.selftests import read_cases, try_cases
from govbot.checker.summaries import Summary, compare
from govbot.dates import day_of, today
from govbot.errors import BadInput
from govbot.evidence.ingest import ingest
from govbot.evidence.reports.receipts import as_receipt
from govbot.evidence.runs import Checklist, Result, Run, worth_keeping
from govbot.evidence.saving import replace_runs
from govbot.evidence.sources import in_memory
from govbot.git.command import Git
from govbot.git.log import continues
from govbot.git.replay import landed
from govbot.rules.comparison import Comparison
from govbot.rules.history import Life
from govbot.rules.records import Records
from govbot.rules.stored_records import work_tree_history
from govbot.settings.layout import RECEIPTS_FOLDER, Files, Layout
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree


class _Gathered(msgspec.Struct):
    commit: str = ""
    replayed: dict[str, tuple[str, date]] = {}  # each rule's definition, and from which day
    tested: str = ""  # a digest of the cases and their rules
    is_whole: bool = True  # False while a file could not be fetched
    comparisons: dict[str, Comparison] = {}


_SELFTEST = "self-test of the default branch"
_GATHERED = Cache("own evidence", _Gathered)
_BACKTESTED = Cache("comparisons of a backtest", dict[str, tuple[str, Comparison]])  # after its definition


def comparisons(store: Store, repo: str, lives: Mapping[str, Life]) -> dict[str, Comparison]:
    """From the cycle's replays or a saved backtest, whichever saw more of today's check."""
    gathered = _GATHERED.get(store, repo) or _Gathered()
    known = [(slug, (gathered.replayed[slug][0], one)) for slug, one in gathered.comparisons.items()]
    known += (_BACKTESTED.get(store, repo) or {}).items()
    return {
        slug: one
        for slug, (definition, one) in sorted(known, key=lambda pair: pair[1][1].size)
        if one.size
        and slug in lives
        and (definition, one.written) == (lives[slug].definitions[-1].digest, written_on(lives[slug]))
    }


def is_gathered(store: Store, repo: str, commit: str) -> bool:
    progress = _GATHERED.get(store, repo)
    return progress is not None and progress.commit == commit and progress.is_whole


def is_behind(store: Store, repo: str, git: Git, commit: str) -> bool:
    """Whether replays stop short of this commit. A cycle may have seen newer ones than a clone has."""
    progress = _GATHERED.get(store, repo)
    if progress and progress.commit == commit:
        return not progress.is_whole
    return not progress or git.is_ancestor(progress.commit, commit)


def gather_own(store: Store, repo: str, git: Git, commit: str | None, records: Records) -> None:
    """Replay the commits up to this one that are new to today's checks, and run the cases that changed."""
    if not commit or not records.commit:
        return
    if commit == records.commit and is_gathered(store, repo, commit):
        return
    before = _GATHERED.get(store, repo) or _Gathered()
    book = rulebook(records.rules, records.settings, records.commit)
    book = book._replace(rules=tuple(rule for rule in book.rules if rule.slug not in records.rules.faulty))
    # A light mirror fetches files as they are read, which the replay's own processes have no token for.
    read = [".gitattributes", *(rule.arguments["rule"] for rule in book.rules if "rule" in rule.arguments)]
    if any(find_check(rule.check).reads_lines for rule in book.rules) and git.is_partial:
        git.obtain([blob for _, blob in git.entries(records.commit, read).values()])
    progress = _replay_new(store, repo, git, commit, records, book, before)
    progress.tested = _run_cases(store, repo, git, records, book, before.tested)
    _GATHERED.put(store, repo, progress)


def _replay_new(
    store: Store, repo: str, git: Git, commit: str, records: Records, book: Rulebook, before: _Gathered
) -> _Gathered:
    lives = records.history.lives
    slugs = [rule.slug for rule in book.rules if can_replay(rule)]
    wanted = {slug: (lives[slug].definitions[-1].digest, written_on(lives[slug])) for slug in slugs}
    if not wanted:
        return _Gathered(commit)
    is_known = before.is_whole and wanted.items() <= before.replayed.items()
    goes_on = is_known and (before.commit == commit or continues(git, before.commit, commit))
    after = before.commit if goes_on else None
    first = today() - timedelta(records.settings.lifecycle.replay_days)
    commits = dropwhile(lambda one: not after and day_of(one.at) < first, landed(git, commit, after))
    replayed = replay_with_branches(git, book, list(commits))
    latest = (
        min(int(git.text("log", "-1", "--format=%ct", after)), int(time.time())) if after and replayed else 0
    )
    since = None if after else int(datetime(*first.timetuple()[:3], tzinfo=UTC).timestamp())
    runs = as_runs(replayed, lives, repo, REPLAYED, latest)
    replace_runs(
        store, repo, [run.run_id for run in runs], runs, None if since is None else (REPLAYED, since)
    )
    lacks_files = any(result.verdict == "not_evaluated" for one in replayed for result in one.results)
    so_far = before.comparisons if goes_on else {}
    comparisons = {
        slug: compare(so_far.get(slug) or Comparison(wanted[slug][1]), number, replayed)
        for number, slug in enumerate(slugs)
    }
    return _Gathered(commit, wanted, is_whole=not (lacks_files and git.is_partial), comparisons=comparisons)


def _run_cases(store: Store, repo: str, git: Git, records: Records, book: Rulebook, tested: str) -> str:
    """Gives the digest of what was run."""
    layout, lives = Layout(records.settings), records.history.lives
    rules = {
        layout.cases_file(r.slug): r for r in book.rules if r.occasions and not find_check(r.check).runs_code
    }
    files = git.files(book.revision or "", [layout.cases_folder], rules.__contains__) if rules else {}
    digests = {rules[path].slug: lives[rules[path].slug].definitions[-1].digest for path in files}
    digest = sha256(msgspec.msgpack.encode([files, digests])).hexdigest()[:24]
    if digest != tested:
        results = (
            with_time_limits(partial(_results, rules, files, git.folder, book), git.folder) if files else []
        )
        slugs = tuple(sorted(result.rule for result in results))
        checklist = Checklist(slugs, "selftest", "", tuple((slug, digests[slug]) for slug in slugs))
        run = Run(repo, _SELFTEST, int(time.time()), checklist, worth_keeping(results))
        replace_runs(store, repo, [_SELFTEST], [run] * bool(results))
    return digest


def _results(rules: Mapping[str, Prepared], files: Files, home: Path, book: Rulebook) -> list[Result]:
    results = []
    for path, data in files.items():
        try:
            outcome = selftest_result(list(try_cases(rules[path], read_cases(path, data), home, book)))
        except BadInput:
            outcome = Outcome("error", "", code="error")
        results += (
            [Result(rules[path].slug, outcome.answer, int(outcome.answer == "fail"))] if outcome else []
        )
    return results


_REPLAYS = f"{RECEIPTS_FOLDER}/replayed.jsonl"


class Saved(NamedTuple):
    runs: int = 0
    changed: bool = False


def save_backtest(work_tree: WorkTree, commits: Sequence[Replayed], summaries: Sequence[Summary]) -> Saved:
    if not commits:
        return Saved()
    with open_store(work_tree) as store:
        lives = work_tree_history(store, work_tree, work_tree.files(), work_tree.tree()).history.lives
        runs = as_runs(commits, lives, work_tree.name, SAVED)
        compared = {
            one.slug: (lives[one.slug].definitions[-1].digest, one.comparison)
            for one in summaries
            if one.comparison
        }
        _BACKTESTED.put(store, work_tree.name, compared)
        lines = msgspec.json.Encoder().encode_lines(map(as_receipt, runs))
        saved = work_tree.home.path(_REPLAYS)
        changed = bool(runs) and not (saved.is_file() and saved.read_bytes() == lines)
        if runs:  # with the receipts, so that `publish` takes them to wherever the bot runs
            replace_runs(store, work_tree.name, [run.run_id for run in runs], runs)
            work_tree.home.state_folder()
            work_tree.home.write({_REPLAYS: lines})
    return Saved(len(runs), changed)


def store_selftests(work_tree: WorkTree, made: dict[str, object]) -> None:
    """So that `status` shows the result at once."""
    report = in_memory("the self-tests", json.dumps(made).encode, lambda: datetime.now(UTC))
    with open_store(work_tree) as store:
        if problems := ingest(store, [report], work_tree.name).problems:
            raise BadInput("\n".join(map(str, problems)))
