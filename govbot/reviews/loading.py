"""Gathering what a plan goes by, from git, the store and the forge."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from govbot.checker.own_evidence import gather_own
from govbot.errors import BadInput, ForgeError, RateLimited
from govbot.forge.threads import ForgeView
from govbot.git.commits import commit_tree, write_tree
from govbot.git.remote import Tips
from govbot.instructions.files import find_files
from govbot.lifecycle.assess import assess
from govbot.lifecycle.holds import open_doubts
from govbot.lifecycle.status import TrackedRule
from govbot.lifecycle.stored_statuses import DEFAULT_RULES
from govbot.lifecycle.tracking import Tracking, records_at, track
from govbot.repository import Repository
from govbot.reviews.branches import read_branches
from govbot.reviews.commands import unanswered
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.review import Branch
from govbot.rules.loading import editable_files
from govbot.rules.records import Records
from govbot.store.cache import Cache
from govbot.store.database import Store

FORGE_VIEW = Cache("forge", ForgeView)


@dataclass(frozen=True)
class Fetched:
    view: ForgeView | None
    tips: Tips
    is_fresh: bool  # read in full just now, and not only found unchanged


def fetch(store: Store, repo: Repository, afresh: bool = False) -> Fetched:
    """Read the forge, then fetch, so that a pull request seen as merged is in the fetch."""
    if not repo.forge:
        return Fetched(None, repo.fetch(), is_fresh=True)
    known = None if afresh else FORGE_VIEW.get(store, repo.name)
    if known and repo.forge.is_unchanged(known):
        view, is_fresh = known, False
    else:
        view, is_fresh = repo.forge.look(), True
    FORGE_VIEW.put(store, repo.name, view)
    return Fetched(view, repo.fetch(), is_fresh)


class NoRules(BadInput):
    pass


def default_records(store: Store, repo: Repository, commit: str) -> Records:
    settings = repo.settings_at(commit)
    # This refuses a link or an outsize file, which history passes over.
    editable_files(repo.git, commit, settings)
    return records_at(store, repo.name, repo.git, commit, settings, "default branch")


def track_default_branch(store: Store, repo: Repository, tips: Tips, as_of: date) -> tuple[str, Tracking]:
    """The default branch's commit, and its rules."""
    if tips.default:
        records = default_records(store, repo, tips.default)
        if records.rules.rules or records.rules.problems or records.history.deleted:
            gather_own(store, repo.name, repo.git, tips.default, records)
            if DEFAULT_RULES.get(store, repo.name) != records:  # equal sets need not be equal bytes
                DEFAULT_RULES.put(store, repo.name, records)
            return tips.default, track(store, repo.name, repo.git, records, as_of)
    if not repo.dry_run or not repo.work_tree:
        name = repo.settings_at(tips.default).rule_file
        raise NoRules(
            f"The default branch of {repo.name} has no rules in {name}. Commit and push them first."
        )
    repo.note("The default branch has no rules yet, so this preview uses the work tree's.")
    work_tree, head, tree = repo.work_tree, repo.git.commit_of("HEAD"), repo.work_tree.tree()
    files = {path: file.data for path, file in find_files(tree, work_tree.settings).items()}
    files |= {**work_tree.cases(), **work_tree.files_with_rules()}
    draft = commit_tree(repo.git, write_tree(repo.git, head, files), head, "Preview", sign=False)
    records = records_at(store, repo.name, repo.git, draft, work_tree.settings, "preview")
    gather_own(store, repo.name, repo.git, head, records)
    return draft, track(store, repo.name, repo.git, records, as_of)


def load_review_facts(store: Store, repo: Repository, fetched: Fetched, today: date) -> ReviewFacts:
    base, tracking = track_default_branch(store, repo, fetched.tips, today)

    may_write, failed = _permissions(repo, fetched.view)
    branches = read_branches(store, repo, base, fetched.tips.branches, tracking.records.settings)
    return ReviewFacts(
        repo=repo.name,
        records=tracking.records,
        tracked_rules=assess(repo.name, tracking.records, tracking.recorded, today, faulty_too=True),
        today=today,
        base=base,
        branches=branches,
        forge=fetched.view,
        may_write=may_write,
        doubts=open_doubts(tracking.records, tracking.recorded, today),
        deleted=_to_restore(tracking, fetched.view, branches.values()),
        unanswered=failed,
    )


def _to_restore(tracking: Tracking, view: ForgeView | None, branches: Iterable[Branch]) -> list[TrackedRule]:
    """The deleted rules that a branch restores, or that a comment asks for."""
    asked = {one.slug for branch in branches for one in branch.decisions if one.action == "restore"}
    for _, commands in (pair for t in view.threads for pair in unanswered(t, view.bot)) if view else ():
        asked.update(command.slug for command in commands if command.action == "restore")
    history = tracking.records.history
    gone = {life.rule.slug for life in history.deleted} - history.lives.keys()
    return [tracking.find(slug, deleted_too=True) for slug in sorted(asked & gone)]


def _permissions(repo: Repository, view: ForgeView | None) -> tuple[dict[str, bool], list[str]]:
    """Who may write, of those whose commands await an answer, and whose look-up failed."""
    if not repo.forge or not view:
        return {}, []
    may_write, failed = {}, []
    for login in sorted({comment.author for t in view.threads for comment, _ in unanswered(t, view.bot)}):
        try:
            may_write[login] = repo.forge.may_write(login)
        except RateLimited:
            raise
        except ForgeError as error:
            # A 404 is also the answer for a bot or a deleted account, so it does not fail the cycle.
            failed += [] if error.status == 404 else [login]
    return may_write, failed
