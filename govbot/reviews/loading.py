"""Gathering what a plan goes by, from git, the store and the forge."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from govbot.checker.own_evidence import gather_own
from govbot.errors import BadInput, ForgeError, RateLimited
from govbot.forge.threads import ForgeView
from govbot.git.commits import commit_tree, write_tree
from govbot.git.log import removals, renames
from govbot.git.remote import Tips
from govbot.git.trees import CommitFiles
from govbot.instructions.audit.auditing import vague_in
from govbot.instructions.audit.detect import Vague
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
from govbot.settings.layout import Layout
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.text import slugify

FORGE_VIEW = Cache("forge", ForgeView)
_VAGUE = Cache("vague instructions", tuple[str, list[Vague]])  # after the commit


@dataclass(frozen=True)
class Fetched:
    view: ForgeView | None
    tips: Tips
    is_fresh: bool  # read in full just now, and not only found unchanged


def fetch(store: Store, repo: Repository, afresh: bool = False) -> Fetched:
    """Read the forge, then fetch, so that a pull request seen as merged is in the fetch."""
    if not repo.forge:
        return Fetched(None, repo.fetch(), is_fresh=True)
    known = FORGE_VIEW.get(store, repo.name)
    if known and not afresh and repo.forge.is_unchanged(known):
        view, is_fresh = known, False
    else:
        view, is_fresh = repo.forge.look((known.bot, *known.former) if known else ()), True
    tips = repo.fetch()
    if not {view.bot.lower(), *view.former}.issuperset(tips.accounts):
        view, is_fresh = repo.forge.look((*view.former, *tips.accounts)), True
        tips = repo.fetch()
    FORGE_VIEW.put(store, repo.name, view)
    return Fetched(view, tips, is_fresh)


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
        _refuse_if_moved(store, repo, records, tips.default)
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


def _refuse_if_moved(store: Store, repo: Repository, records: Records, commit: str) -> None:
    """Rules that govbot can no longer find have not been deleted, and their reviews must stay open."""
    git, layout = repo.git, Layout(records.settings)
    if any(place.path == layout.rule_file for place in records.rules.places.values()):
        return
    present = layout.rule_files(editable_files(git, commit, records.settings))
    if layout.rule_file in present:
        return
    gone = removals(git, commit, "-1", [f":(literal){layout.rule_file}"])
    moved_to = renames(git, gone[0][0]).get(layout.rule_file) if gone else None
    if moved_to and not layout.is_rule_file(moved_to):
        raise BadInput(
            f"{layout.rule_file} was moved to {moved_to} by {gone[0][0][:10]}. "
            "Set `rule_file` in govbot.toml to that."
        )
    before = DEFAULT_RULES.get(store, repo.name)
    if not present and (gone or (before and before.commit and before.rules.rules)):
        raise BadInput(
            f"{repo.name} had rules, and now has no {layout.rule_file}. Correct `rule_file` in govbot.toml, "
            "or stop running govbot on it."
        )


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
        pages=fetched.view.pages if fetched.view else None,
        vague=_vague(store, repo, tracking.records, base) if fetched.view else (),
        accounts=fetched.tips.accounts,
    )


def _vague(store: Store, repo: Repository, records: Records, commit: str) -> list[Vague]:
    known = _VAGUE.get(store, repo.name)
    if not known or known[0] != commit:
        _VAGUE.put(
            store, repo.name, known := (commit, vague_in(CommitFiles(repo.git, commit), records.settings))
        )
    return known[1]


def _to_restore(tracking: Tracking, view: ForgeView | None, branches: Iterable[Branch]) -> list[TrackedRule]:
    """The deleted rules that a branch restores, or that a comment asks for."""
    asked = {one.slug for branch in branches for one in branch.decisions if one.action == "restore"}
    said = (pair for thread in view.threads for pair in unanswered(thread, view.bot)) if view else ()
    words = " ".join(
        command.words for _, commands in said for command in commands if command.name == "restore"
    )
    endings = tuple(
        joint + slugify(word.strip(":.")) for word in words.replace(",", " ").split() for joint in "/-"
    )
    history = tracking.records.history
    gone = {life.rule.slug for life in history.deleted} - history.lives.keys()
    wanted = (slug for slug in sorted(gone) if slug in asked or f"/{slug}".endswith(endings))
    return [tracking.find(slug, deleted_too=True) for slug in wanted]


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
