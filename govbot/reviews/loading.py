"""Gathering what a plan goes by, from git, the store and the forge."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from govbot.checker.own_evidence import gather_own
from govbot.errors import BadInput, ForgeError, RateLimited
from govbot.evidence.gathering import has_unread
from govbot.evidence.loading import run_groups
from govbot.forge.threads import ForgeView
from govbot.git.commits import commit_tree, write_tree
from govbot.git.remote import Tips
from govbot.instructions.files import find_files
from govbot.lifecycle.status import Standing
from govbot.lifecycle.tracking import Assessment, assess_ledger, ledger_at
from govbot.repository import Governed
from govbot.reviews.branches import read_branches
from govbot.reviews.commands import unanswered
from govbot.reviews.facts import Situation
from govbot.reviews.review import Branch
from govbot.rules.compile import refuse_faults
from govbot.rules.loading import editable_files
from govbot.rules.records import Ledger
from govbot.store.database import Store
from govbot.store.repositories import recall, remember

VIEW_KEY = "forge"


@dataclass(frozen=True)
class Sight:
    view: ForgeView | None
    tips: Tips
    is_fresh: bool  # read in full just now, and not only found unchanged


@dataclass(frozen=True)
class Scene:
    base: str
    assessment: Assessment
    now: Situation
    unanswered: list[str]


def look(store: Store, repo: Governed, afresh: bool = False) -> Sight:
    """The forge comes first, so that a pull request seen as merged is in the fetch that follows."""
    view, is_fresh = None, True
    if repo.forge:
        view = None if afresh else recall(store, repo.name, VIEW_KEY, ForgeView)
        is_fresh = not view or not repo.forge.is_unchanged(view)
        view = repo.forge.look() if is_fresh else view
        remember(store, repo.name, VIEW_KEY, view)
    return Sight(view, repo.fetch(), is_fresh)


class NoRules(BadInput):
    pass


def default_ledger(store: Store, repo: Governed, commit: str) -> Ledger:
    settings = repo.settings_at(commit)
    editable_files(
        repo.git, commit, settings
    )  # this refuses a link or an outsize file, which history passes over
    return ledger_at(store, repo.name, repo.git, commit, settings, "default branch")


def assess_default(store: Store, repo: Governed, tips: Tips, as_of: date) -> tuple[str, Assessment]:
    """The default branch's commit, and its rules."""
    if tips.default:
        ledger = default_ledger(store, repo, tips.default)
        if ledger.rules.rules or ledger.rules.problems or ledger.history.deleted:
            gather_own(store, repo.name, repo.git, tips.default, ledger)
            return tips.default, assess_ledger(store, repo.name, ledger, as_of)
    if not repo.dry_run or not repo.project:
        name = repo.settings_at(tips.default).rule_file
        raise NoRules(
            f"The default branch of {repo.name} has no rules in {name}. Commit and push them first."
        )
    repo.note("The default branch has no rules yet, so this preview uses the work tree's.")
    project, head, tree = repo.project, repo.git.commit_of("HEAD"), repo.project.tree()
    files = {path: file.data for path, file in find_files(tree, project.settings).items()}
    files |= {**project.cases(), **project.files_with_rules()}
    draft = commit_tree(repo.git, write_tree(repo.git, head, files), head, "Preview", sign=False)
    ledger = ledger_at(store, repo.name, repo.git, draft, project.settings, "preview")
    gather_own(store, repo.name, repo.git, head, ledger)
    return draft, Assessment(repo.name, as_of, ledger, run_groups(store, repo.name))


def survey(store: Store, repo: Governed, sight: Sight, today: date) -> Scene:
    base, assessment = assess_default(store, repo, sight.tips, today)
    refuse_faults(assessment.ledger.rules)
    settings = assessment.ledger.settings
    may_write, failed = _permissions(repo, sight.view)
    branches = read_branches(store, repo, base, sight.tips.branches, settings)
    now = Situation(
        standings=assessment.standings,
        today=today,
        settings=settings,
        branches=branches,
        forge=sight.view,
        may_write=may_write,
        unread_sources=has_unread(store, repo.name),
        deleted=_to_restore(assessment, sight.view, branches.values()),
        untracked=assessment.ledger.statements.untracked,
    )
    return Scene(base, assessment, now, failed)


def _to_restore(assessment: Assessment, view: ForgeView | None, branches: Iterable[Branch]) -> list[Standing]:
    """The deleted rules that a branch restores, or that a comment asks for."""
    asked = {one.slug for branch in branches for one in branch.decisions if one.action == "restore"}
    for _, commands in (pair for t in view.threads for pair in unanswered(t, view.bot)) if view else ():
        asked.update(command.slug for command in commands if command.action == "restore")
    history = assessment.ledger.history
    gone = {life.rule.slug for life in history.deleted} - history.lives.keys()
    return [assessment.find(slug, deleted_too=True) for slug in sorted(asked & gone)]


def _permissions(repo: Governed, view: ForgeView | None) -> tuple[dict[str, bool], list[str]]:
    """Of those whose commands await an answer. A failed look-up means "not yet", never yes or no."""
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
