"""Reading a repository's rules with their history from git."""

from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from govbot.dates import today
from govbot.errors import BadInput
from govbot.git.command import Git
from govbot.git.diffs import Commit
from govbot.git.log import before_first, continues, snapshots
from govbot.git.trees import WorkTreeFiles
from govbot.rules.compile import compile_rules
from govbot.rules.following import advance
from govbot.rules.history import History
from govbot.rules.records import Records
from govbot.rules.rule import RuleSet
from govbot.rules.support_history import SupportHistory, with_supports
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.work_tree import WorkTree, settings_at


def read_records_afresh(work_tree: WorkTree, files: Files) -> Records:
    """The rules and their history alone, for a command that should leave no database behind."""
    git, settings = work_tree.git, work_tree.settings
    records = Records(settings=settings, rules=RuleSet(), history=History())
    if git and (head := git.commit_of("HEAD")):
        if work_tree.layout.rule_files(files):  # with none, whoever removed them wants to start again
            records = from_the_start(git, head, settings, cut_off=False)
        records.commit, records.history.cut_off = head, git.is_shallow()
    add_work_tree(records, files, work_tree.tree())
    return records


def add_work_tree(records: Records, files: Files, tree: WorkTreeFiles) -> None:
    digest = _digest(files, Layout(records.settings))
    is_edited = digest != records.digest
    rules = with_supports(compile_rules(files, records.settings) if is_edited else records.rules, tree)
    if is_edited or rules.supports != records.rules.supports:
        advance(records.history, records.rules, rules, Commit("", today(), "the work tree", ""))
        records.rules, records.digest = rules, digest


def from_the_start(git: Git, commit: str, settings: Settings, cut_off: bool) -> Records:
    """Where the settings once named another rule file, history begins with that one."""
    records = Records(settings=settings, rules=RuleSet(), history=History(cut_off=cut_off))
    if before := before_first(git, settings.rule_file, commit):
        with suppress(BadInput):  # settings that cannot be read name no file
            old = settings_at(git, before) or Settings()
            if old.rule_file != settings.rule_file and git.entries(before, [old.rule_file]):
                records = replace(from_the_start(git, before, old, cut_off), settings=settings, commit=before)
    catch_up(records, git, commit)
    return records


def rewind(records: Records, git: Git, commit: str) -> bool:
    """Whether the records can go on to `commit`. They go back over commits that changed no rule, if need be.

    So an amend or another branch does not cost the whole history.
    """
    reached = records.commit
    if not reached or reached == commit or continues(git, reached, commit):
        return bool(reached)
    fork = git.answer("merge-base", reached, commit)
    if not fork or not all(fork == tip or continues(git, fork, tip) for tip in (reached, commit)):
        return False
    since = Records(settings=records.settings, rules=records.rules, history=History(), commit=fork)
    catch_up(since, git, reached)
    if not since.history.steps:
        records.commit = fork
    return not since.history.steps


def catch_up(records: Records, git: Git, commit: str) -> None:
    files, layout, supports = None, Layout(records.settings), SupportHistory(git, records.commit, commit)

    def step(rules: RuleSet, change: Commit) -> None:
        rules = supports.at(rules, change.sha)
        advance(records.history, records.rules, rules, change)
        records.rules = rules

    if records.commit and records.commit != commit:
        supports.at(records.rules, records.commit)
    for change, files in snapshots(git, layout, records.commit, commit, today()):
        for earlier in supports.changes_before(change.sha):
            step(records.rules, earlier)
        step(compile_rules(files, records.settings), change)
    for later in supports.changes_before(None):
        step(records.rules, later)
    if files is not None:
        records.digest = _digest(files, layout)


def _digest(files: Files, layout: Layout) -> str:
    sources = sorted((path, data) for path, data in files.items() if layout.is_source(path))
    return sha256(msgspec.msgpack.encode(sources)).hexdigest()


def editable_files(git: Git, commit: str, settings: Settings) -> Files:
    """The rule files, their cases and the lock, with all that compiling them takes."""
    layout = Layout(settings)

    def is_wanted(path: str) -> bool:
        return (
            layout.is_source(path) or path == layout.lock_file or path.startswith(f"{layout.cases_folder}/")
        )

    return git.files(commit, layout.folders, is_wanted)
