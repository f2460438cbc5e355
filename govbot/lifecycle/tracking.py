"""One repository's rules as of a day: its records and its runs put through the lifecycle."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from govbot.checker.hooks.places import SETTINGS_FILES, runs_govbot
from govbot.checker.idle_globs import find_idle_globs
from govbot.checker.own_evidence import comparisons, gather_own, is_behind
from govbot.dates import today
from govbot.errors import BadInput
from govbot.evidence.days import Recorded
from govbot.evidence.gathering import gather_at_hand
from govbot.evidence.misdated import read_dated
from govbot.forge.access import named_forge
from govbot.git.command import Git
from govbot.git.remote import known_default
from govbot.git.trees import CommitFiles, WorkTreeFiles
from govbot.instructions.stored_statements import read_instructions
from govbot.lifecycle.assess import assess, assess_lives
from govbot.lifecycle.holds import open_doubts
from govbot.lifecycle.status import Status, TrackedRule
from govbot.lifecycle.stored_statuses import DEFAULT_RULES
from govbot.rules.owners import file_owners
from govbot.rules.records import Records
from govbot.rules.stored_records import history_at, work_tree_history
from govbot.settings.keys import Settings
from govbot.settings.layout import CODEOWNERS_FILES, Files
from govbot.store.database import Store
from govbot.store.repositories import first_seen
from govbot.text import did_you_mean, slugify
from govbot.work_tree import WorkTree, settings_at


def work_tree_records(store: Store, work_tree: WorkTree, files: Files, audits: bool = True) -> Records:
    """The committed history, with the work tree's changes as if they were committed today."""
    git, tree = work_tree.git, work_tree.tree()
    records = work_tree_history(store, work_tree, files, tree)
    _add_tree(store, work_tree.name, git, tree, records, "work tree", audits)
    records.owners = file_owners(files, work_tree.settings, named_forge(), records.history.stated_in)
    first_step = 1 if records.history.cut_off else 0
    lives = records.history.lives
    if new := {
        slug for slug, life in lives.items() if not life.born and life.definitions[0].step > first_step
    }:
        records.first_seen = first_seen(store, work_tree.name, new, today())
    if (
        git
        and records.commit
        and any(life.definitions[1:] for life in lives.values())
        and (tip := known_default(git))
    ):
        records.history.unmerged = set(
            git.text("rev-list", "--first-parent", f"{tip}..{records.commit}").split()
        )
    return records


def _add_tree(
    store: Store,
    repo: str,
    git: Git | None,
    tree: WorkTreeFiles | CommitFiles,
    records: Records,
    line: str,
    audits: bool = True,
) -> None:
    """What the repository's other files say of its rules."""
    read_instructions(store, repo, git, tree, records, line, audits)
    records.idle_globs = find_idle_globs(store, repo, git, tree, records, line)
    records.has_hooks = any(map(runs_govbot, tree.read(SETTINGS_FILES.values()).values()))


def records_at(store: Store, repo: str, git: Git, commit: str, settings: Settings, line: str) -> Records:
    """A commit's records. `line` names the branch being followed, since each has its own cache."""

    def complete(records: Records) -> None:
        _add_tree(store, repo, git, CommitFiles(git, commit), records, line)
        codeowners = git.files(commit, CODEOWNERS_FILES, CODEOWNERS_FILES.__contains__)
        rule_files = {place.path: b"" for place in records.rules.places.values()}
        records.owners = file_owners(
            codeowners | rule_files, settings, named_forge(), records.history.stated_in
        )

    return history_at(store, repo, git, commit, settings, line, complete)


@dataclass
class Tracking:
    repo: str
    as_of: date
    records: Records
    recorded: Recorded

    @cached_property
    def tracked_rules(self) -> list[TrackedRule]:
        """Most urgent first."""
        return assess(self.repo, self.records, self.recorded, self.as_of)

    @property
    def statuses(self) -> list[Status]:
        return [tracked.status for tracked in self.tracked_rules]

    @property
    def doubts(self) -> list[str]:
        """Why the statuses may be less than the whole truth."""
        doubts = list(map(str, open_doubts(self.records, self.recorded, self.as_of)))
        if self.records.history.cut_off:
            doubts.append(
                "This clone is shallow, so rules may be older than shown, and none "
                "is proposed for lowering or deletion. Run `git fetch --unshallow`."
            )
        return doubts

    def find(self, name: str, deleted_too: bool = False) -> TrackedRule:
        """The rule with this slug, or one that it had before."""
        slug = slugify(name)
        for tracked in self.tracked_rules:
            if tracked.rule.slug == slug:
                return tracked
        for tracked in self.tracked_rules:
            if slug in tracked.rule.aliases or any(old.slug == slug for old in tracked.life.names):
                return tracked
        for life in reversed(self.records.history.deleted):
            if life.rule.slug == slug and life.deleted:
                if not deleted_too:
                    raise BadInput(
                        f"{slug} was deleted on {life.deleted}. Run `govbot restore {slug}` to bring it back."
                    )
                return assess_lives(
                    self.repo, self.records, [life], self.recorded, min(self.as_of, life.deleted)
                )[0]
        if slug in self.records.rules.faulty:
            raise BadInput("\n".join(map(str, self.records.rules.faults)))
        known = self.records.rules.places
        ending = "".join([f"Did you mean {s}?" for s in known if s.endswith(f"/{slug}")][:1])
        hint = ending or did_you_mean(slug, known) or "`govbot status` lists them."
        raise BadInput(f"There is no rule {slug}. {hint}")


def track_work_tree(
    store: Store, work_tree: WorkTree, as_of: date, files: Files | None = None, audits: bool = True
) -> Tracking:
    """Without `audits` no rule is flagged stale or duplicate, which spares a first search of the history."""
    records = work_tree_records(store, work_tree, files or work_tree.files_with_rules(), audits)
    # Without what is at hand, a rule that fired an hour ago could look silent.
    gather_at_hand(store, work_tree)
    return track(store, work_tree.name, work_tree.git, records, as_of)


def track(store: Store, repo: str, git: Git | None, records: Records, as_of: date) -> Tracking:
    recorded = read_dated(store, repo, git, records.settings.set_aside)
    recorded.comparisons = comparisons(store, repo, records.history.lives)
    return Tracking(repo, as_of, records, recorded)


def cache_default_rules(store: Store, work_tree: WorkTree, here: Records) -> None:
    """Let views of the whole store know the default branch's rules, unless a cycle has read newer ones."""
    git, repo = work_tree.git, work_tree.name
    if not here.commit:  # the work tree is all that there is
        DEFAULT_RULES.put(store, repo, here)
        return
    if not git or not (tip := known_default(git)):
        return
    known = DEFAULT_RULES.get(store, repo)
    if (
        known
        and known.commit
        and (known.commit == tip or (git.origin_url() and not git.is_ancestor(known.commit, tip)))
    ):
        return
    with suppress(BadInput):  # it is the cycle that reports a default branch which cannot be read
        if here.commit != tip or git.output("--no-optional-locks", "status", "--porcelain"):
            here = _default_records(store, work_tree, git, tip)
        if here.rules.rules and not (known and here.history.cut_off):
            DEFAULT_RULES.put(store, repo, here)


def replay_default_branch(store: Store, work_tree: WorkTree, git: Git) -> None:
    """So that a person's decision goes by the same evidence as a review."""
    if (tip := known_default(git)) and is_behind(store, work_tree.name, git, tip):
        with suppress(BadInput):
            gather_own(store, work_tree.name, git, tip, _default_records(store, work_tree, git, tip))


def _default_records(store: Store, work_tree: WorkTree, git: Git, tip: str) -> Records:
    settings = settings_at(git, tip) or work_tree.settings
    return records_at(store, work_tree.name, git, tip, settings, "default branch")
