"""One repository's rules as of a day: its ledger and its runs put through the lifecycle."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from govbot.dates import day_of, today
from govbot.errors import BadInput, Problem
from govbot.evidence.claims import Claims, results_by_rule
from govbot.evidence.gathering import gather_at_hand
from govbot.evidence.loading import failing_runs, run_groups
from govbot.evidence.runs import RunGroup
from govbot.git.command import Git
from govbot.git.trees import CommitTree
from govbot.instructions.stored_statements import read_statements
from govbot.lifecycle.assess import assess, assess_life
from govbot.lifecycle.status import Standing, Status, Violation
from govbot.lifecycle.stored_statuses import RULES_KEY
from govbot.rules.owners import file_owners
from govbot.rules.records import Ledger
from govbot.rules.stored_records import history_at, work_tree_history
from govbot.settings.keys import Settings
from govbot.settings.layout import CODEOWNERS_FILES, Files
from govbot.store.database import Store
from govbot.store.repositories import first_seen, recall, remember
from govbot.text import did_you_mean, slugify
from govbot.work_tree import Project


def work_tree_ledger(store: Store, project: Project, files: Files) -> Ledger:
    """The committed history, with the work tree's changes as if they were committed today."""
    git, settings, ledger = project.git, project.settings, work_tree_history(store, project, files)
    ledger.statements = read_statements(store, project.name, git, project.tree(), ledger, "work tree")
    ledger.owners = file_owners(files, settings, ledger.history.stated_in)
    first_step = 1 if ledger.history.cut_off else 0
    lives = ledger.history.lives
    if new := {
        slug for slug, life in lives.items() if not life.born and life.definitions[0].step > first_step
    }:
        ledger.first_seen = first_seen(store, project.name, new, today())
    return ledger


def ledger_at(store: Store, repo: str, git: Git, commit: str, settings: Settings, line: str) -> Ledger:
    """`line` names the branch being followed, since each keeps its own place in the cache."""

    def complete(ledger: Ledger) -> None:
        ledger.statements = read_statements(store, repo, git, CommitTree(git, commit), ledger, line)
        codeowners = git.files(commit, CODEOWNERS_FILES, CODEOWNERS_FILES.__contains__)
        rule_files = {place.path: b"" for place in ledger.rules.places.values()}
        ledger.owners = file_owners(codeowners | rule_files, settings, ledger.history.stated_in)

    return history_at(store, repo, git, commit, settings, line, complete)


@dataclass
class Assessment:
    repo: str
    as_of: date
    ledger: Ledger
    groups: list[RunGroup]
    unread: Sequence[Problem] = ()

    @cached_property
    def standings(self) -> list[Standing]:
        """Most urgent first."""
        return assess(self.repo, self.ledger, self.groups, self.as_of)

    @property
    def statuses(self) -> list[Status]:
        return [standing.status for standing in self.standings]

    @property
    def doubts(self) -> list[str]:
        """Why the statuses may be less than the whole truth."""
        doubts = [f"The evidence may be incomplete. {problem}" for problem in self.unread]
        if self.ledger.history.cut_off:
            doubts.append(
                "This clone is shallow and could not be deepened, so rules may be older than shown, and none "
                "is proposed for lowering or deletion. Run `git fetch --unshallow`."
            )
        return doubts

    def find(self, name: str, deleted_too: bool = False) -> Standing:
        """The rule with this slug, or one that it had before."""
        slug = slugify(name)
        for standing in self.standings:
            if standing.rule.slug == slug:
                return standing
        for standing in self.standings:
            if slug in standing.rule.aliases or any(old.slug == slug for old in standing.life.names):
                return standing
        for life in reversed(self.ledger.history.deleted):
            if life.rule.slug == slug and life.deleted:
                if not deleted_too:
                    raise BadInput(
                        f"{slug} was deleted on {life.deleted}. Run `govbot restore {slug}` to bring it back."
                    )
                return assess_life(self.repo, self.ledger, life, self.groups, min(self.as_of, life.deleted))
        if slug in self.ledger.rules.faulty:
            raise BadInput("\n".join(map(str, self.ledger.rules.faults)))
        known = self.ledger.rules.places
        ending = "".join([f"Did you mean {s}?" for s in known if s.endswith(f"/{slug}")][:1])
        hint = ending or did_you_mean(slug, known) or "`govbot status` lists them."
        raise BadInput(f"There is no rule {slug}. {hint}")


def assess_ledger(store: Store, repo: str, ledger: Ledger, as_of: date) -> Assessment:
    """Also keeps these rules as the repository's own for views of the whole store."""
    if recall(store, repo, RULES_KEY, Ledger) != ledger:
        remember(store, repo, RULES_KEY, ledger, changes_statuses=True)
    return Assessment(repo, as_of, ledger, run_groups(store, repo))


def assess_work_tree(store: Store, project: Project, as_of: date, files: Files | None = None) -> Assessment:
    ledger = work_tree_ledger(store, project, files or project.files_with_rules())
    # Without what is at hand, a rule that fired an hour ago could look silent.
    unread = gather_at_hand(store, project)
    assessment = assess_ledger(store, project.name, ledger, as_of)
    assessment.unread = unread
    return assessment


def recent_violations(store: Store, standing: Standing, as_of: date, most: int = 10) -> list[Violation]:
    claims = Claims([standing.life])
    found: list[Violation] = []
    for run in failing_runs(store, standing.status.repo):
        group = RunGroup(day_of(run.at), run.checklist, "", run.results, 1, run.at)
        result = results_by_rule(group, claims).get(standing.rule.slug)
        if result and result.violations and group.day <= as_of and run.checklist.origin != "selftest":
            found.append(
                Violation(
                    run.at, result.violations, result.waived, run.subject, result.detail, run.checklist.origin
                )
            )
            if len(found) == most:
                break
    return found
