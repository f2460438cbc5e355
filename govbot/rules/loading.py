"""Reading a repository's rules with their history from git."""

from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from govbot.dates import today
from govbot.errors import BadInput
from govbot.git.command import Git
from govbot.git.diffs import Commit
from govbot.git.log import before_first, snapshots
from govbot.rules.compile import compile_rules
from govbot.rules.following import advance
from govbot.rules.history import History
from govbot.rules.records import Ledger
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.work_tree import Project, settings_at


def uncached_ledger(project: Project, files: Files) -> Ledger:
    """The rules and their history alone, for a command that should leave no database behind."""
    git, settings = project.git, project.settings
    ledger = Ledger(settings=settings, rules=RuleSet(), history=History())
    if git and (head := git.commit_of("HEAD")):
        if project.layout.rule_files(files):  # with none, whoever removed them wants to start again
            ledger = from_the_start(git, head, settings, cut_off=False)
        ledger.commit, ledger.history.cut_off = head, git.is_shallow()
    add_work_tree(ledger, files)
    return ledger


def add_work_tree(ledger: Ledger, files: Files) -> None:
    if ledger.digest != (digest := _digest(files, Layout(ledger.settings))):
        rules = compile_rules(files, ledger.settings)
        advance(ledger.history, ledger.rules, rules, Commit("", today(), "the work tree", ""))
        ledger.rules, ledger.digest = rules, digest


def from_the_start(git: Git, commit: str, settings: Settings, cut_off: bool) -> Ledger:
    """Where the settings once named another rule file, history begins with that one."""
    ledger = Ledger(settings=settings, rules=RuleSet(), history=History(cut_off=cut_off))
    if before := before_first(git, settings.rule_file, commit):
        with suppress(BadInput):  # settings that cannot be read name no file
            old = settings_at(git, before) or Settings()
            if old.rule_file != settings.rule_file and git.entries(before, [old.rule_file]):
                ledger = replace(from_the_start(git, before, old, cut_off), settings=settings, commit=before)
    catch_up(ledger, git, commit)
    return ledger


def catch_up(ledger: Ledger, git: Git, commit: str) -> None:
    files, layout = None, Layout(ledger.settings)
    for change, files in snapshots(git, layout, ledger.commit, commit, today()):
        rules = compile_rules(files, ledger.settings)
        advance(ledger.history, ledger.rules, rules, change)
        ledger.rules = rules
    if files is not None:
        ledger.digest = _digest(files, layout)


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
