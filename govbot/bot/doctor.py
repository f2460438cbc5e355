"""Looking over a set-up for what would quietly cost it its evidence, and saying how to correct it."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from govbot.bot.fleet import read_fleet
from govbot.bot.health import health
from govbot.bot.members import list_members
from govbot.bot.operation import fleet_access
from govbot.checker.hooks.background import LOG
from govbot.checker.hooks.install import is_outdated
from govbot.checker.hooks.places import ROOT_ONLY, SETTINGS_FILES, chosen_clones, runs_govbot
from govbot.dates import day_of
from govbot.errors import ForgeError, GovbotError, Problem, describe
from govbot.evidence.pre_push import publishes_on_push
from govbot.evidence.sources import find_reports
from govbot.forge.access import forge_access
from govbot.forge.api import Forge
from govbot.forge.client import Clients
from govbot.forge.credentials import authorised
from govbot.forge.refusals import LET_ACTIONS_OPEN_PULLS
from govbot.git import remote
from govbot.git.command import Git
from govbot.git.remote import parse_remote
from govbot.lifecycle.holds import open_doubts
from govbot.lifecycle.tracking import track_work_tree
from govbot.repository import repository_of
from govbot.rules.compile import compile_rules
from govbot.rules.lock import is_fresh
from govbot.settings.keys import Settings
from govbot.settings.layout import RECEIPTS_FOLDER, STATE_FOLDER
from govbot.store.cycles import failing
from govbot.store.opening import open_store
from govbot.text import decode, one_line, plural, shorten
from govbot.work_tree import WorkTree

Level = Literal["ok", "warning", "problem"]
_Found = tuple[Level, str, str]

_NOT_RUNNING = "If you use that agent here, see that it trusts the folder, and in Codex the hooks too."
_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`


class Diagnosis(Struct):
    subject: str
    level: Level
    finding: str
    fix: str


def examine(work_tree: WorkTree, as_of: date, fleet: Path | None = None) -> Iterator[Diagnosis]:
    """One part failing does not hide the others."""
    parts: dict[str, Callable[[WorkTree, date], Iterator[_Found]]] = {"git": _git}
    if fleet:
        parts |= {"database": _cycles, "fleet": lambda *_: _fleet(fleet)}
    else:
        parts |= {"history": _history, "rules": _rules, "hooks": _hooks, "sources": _sources}
        parts |= {"database": _database, "forge": _forge, "workflows": _workflows}
    for subject, part in parts.items():
        try:
            yield from (Diagnosis(subject, *found) for found in part(work_tree, as_of))
        except GovbotError as error:
            yield Diagnosis(subject, "problem", describe(error), "")


def _git(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    version = Git(work_tree.root).text("version")
    if tuple(int(part) for part in version.split()[2].split(".")[:2]) < _OLDEST_GIT:
        yield "problem", f"{version} cannot tell whether a review conflicts.", "Install git 2.38 or later."
    else:
        yield "ok", f"{version}.", ""


def _history(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    if not work_tree.git:
        yield "problem", "This is not a git repository, so rules have no history.", "Run `git init`."
    elif work_tree.git.is_shallow():
        fix = "Run `git fetch --unshallow`; in Actions set fetch-depth: 0."
        yield "warning", "This clone is shallow.", fix
    else:
        yield "ok", "It is all here.", ""


def _rules(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    files, lock = work_tree.files_with_rules(), work_tree.layout.lock_file
    rules = compile_rules(files, work_tree.settings)
    if rules.problems:
        yield "problem", str(rules.problems[0]), "`govbot lint` lists every problem."
    elif lock in files and not is_fresh(files[lock], rules.rules):
        yield "problem", f"{lock} is stale.", "Run `govbot lock` and commit it."
    else:
        its_lock = "a fresh lock" if lock in files else "no lock"
        yield "ok", f"{plural(len(rules.rules), 'rule')}, and {its_lock}.", ""


def _hooks(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    home = work_tree.home.root
    own = [agent for agent in SETTINGS_FILES if str(home) in chosen_clones(agent)]
    shared = {
        agent: data
        for agent, path in SETTINGS_FILES.items()
        if runs_govbot(data := work_tree.read(path) or b"")
    }
    if not own and not shared:
        yield (
            "warning",
            "No agent runs the rules, so `command` rules get no evidence.",
            "Run `govbot install AGENT`.",
        )
        return
    if not shutil.which("govbot") and any(b'"govbot hook' in data for data in shared.values()):
        yield "warning", "govbot is not on PATH, so the agents cannot start it.", "Put it there."
    for agent in sorted({*own, *shared}):
        if (mark := home / STATE_FOLDER / "hooks" / agent).exists():
            ran = datetime.fromtimestamp(mark.stat().st_mtime, UTC)
            is_recent = (as_of - ran.date()).days <= work_tree.settings.lifecycle.unobserved_days
            finding = f"A hook of {agent} last ran on {ran:%Y-%m-%d at %H:%M} UTC."
            yield ("ok", finding, "") if is_recent else ("warning", finding, _NOT_RUNNING)
        else:
            yield "warning", f"The hooks of {agent} are installed, but none has ever run here.", _NOT_RUNNING
        if agent in shared and is_outdated(agent, shared[agent]):
            yield "warning", f"The hooks of {agent} are an older govbot's.", f"Run `govbot install {agent}`."
        if agent in ROOT_ONLY and agent not in own:
            yield (
                "warning",
                f"Started in a sub-folder, {agent} runs no hook.",
                f"Run `govbot install {agent} --user`.",
            )
    if said := decode(work_tree.home.read(f"{STATE_FOLDER}/{LOG}") or b""):
        yield (
            "warning",
            f"Publishing after the last turn said: {shorten(one_line(said), 300)}",
            "Run `govbot publish`.",
        )
    if (
        work_tree.git
        and work_tree.git.origin_url()
        and not (work_tree.settings.publish or publishes_on_push(work_tree))
    ):
        yield (
            "warning",
            "What hooks stop here never leaves this machine.",
            f"Run `govbot install {min({*own, *shared})} --publish`.",
        )


def _sources(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    sources = [(source, work_tree.root) for source in work_tree.settings.sources]
    home = work_tree.home.root
    receipts = [(RECEIPTS_FOLDER, home)] if any((home / RECEIPTS_FOLDER).glob("*")) else []
    for source, root in (*receipts, *sources):
        found = list(find_reports([source], inside=root))
        if problem := next((one for one in found if isinstance(one, Problem)), None):
            yield "problem", str(problem), "Until it can be read, no rule is proposed for lowering."
        else:
            changed = (day_of(int(one.stat().st_mtime)) for one in found if isinstance(one, Path))
            yield _freshness(source, max(changed, default=None), work_tree, as_of)
    if work_tree.git and work_tree.git.origin_url():
        git = authorised(work_tree.git)
        if tip := remote.fetch(git, receipts_only=True).receipts:
            yield _freshness(
                remote.RECEIPTS_REF, day_of(int(git.text("log", "-1", "--format=%ct", tip))), work_tree, as_of
            )
        else:
            yield "warning", "Nothing has been published to origin.", "Run `govbot publish` after each check."


def _freshness(source: str, changed: date | None, work_tree: WorkTree, as_of: date) -> _Found:
    if changed and (as_of - changed).days <= work_tree.settings.lifecycle.unobserved_days:
        return "ok", f"{source} last changed on {changed}.", ""
    finding = f"{source} has not changed since {changed}." if changed else f"{source} holds no report."
    return "warning", finding, "See whether the job that writes it still runs."


def _database(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    with open_store(work_tree) as store:
        has_rules = work_tree.layout.rule_files(work_tree.files())
        tracking = track_work_tree(store, work_tree, as_of) if has_rules else None
        cycles, kind = health(store, work_tree.name), "SQLite" if store.is_sqlite else "PostgreSQL"
    for doubt in open_doubts(tracking.records, tracking.recorded, as_of) if tracking else ():
        yield "warning", f"On {doubt.day}, {doubt.place}: {doubt.cause}.", doubt.summary
    if tracking and (days := tracking.recorded.days):
        runs = plural(sum(day.runs + sum(row.runs for row in day.tabled) for day in days), "run")
        yield "ok", f"{kind}, with {runs}; the latest is of {days[-1].day}.", ""
    else:
        fix = "Run `govbot check`, or `govbot ingest PATH`."
        yield "warning", f"{kind}, with no run of {work_tree.name}.", fix
    if cycles.last_failure:
        yield "problem", str(cycles), "Correct that, and run the cycle again."


def _cycles(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    with open_store(work_tree) as store:
        yield "ok", f"{'SQLite' if store.is_sqlite else 'PostgreSQL'}. {health(store)}", ""
        for name in failing(store):
            yield "problem", f"{name}: {health(store, name).last_failure}", ""


def _fleet(file: Path) -> Iterator[_Found]:
    connect = partial(Clients().of, fleet_access())
    members = list_members(read_fleet(file), connect, {})
    yield from (("problem", f"{name}: {error}", _fix_for(error)) for name, error in members.failures.items())
    if not members.ids:
        yield "problem", "It has no repository.", "Check `include`, and what the token is allowed."
        return
    first = min(members.ids)
    yield "ok", f"It has {len(members.ids):,}, of which {first} is tried here.", ""
    yield from _access(Forge(connect(first), first), Settings())


def _fix_for(error: ForgeError) -> str:
    if error.status == 404:
        return "Check the name, that the token is allowed it, and that GOVBOT_API_URL is the API's root."
    return "Check that the token is current, and that the forge can be reached."


def _forge(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    url = work_tree.git.origin_url() if work_tree.git else None
    if not url or not forge_access(parse_remote(url)):
        fix = "Away from github.com, set GOVBOT_FORGE and GOVBOT_API_URL." if url else "Add an origin."
        yield "warning", "No forge is known, so reviews are local branches.", fix
    elif forge := repository_of(work_tree, dry_run=True).forge:
        yield from _access(forge, work_tree.settings)
    else:
        yield "warning", "With no token, no pull request can be opened from here.", "Set GOVBOT_TOKEN."


def _access(forge: Forge, settings: Settings) -> Iterator[_Found]:
    try:
        about, login = forge.about(), forge.client.login
    except ForgeError as error:
        yield "problem", str(error), _fix_for(error)
        return
    if about.permissions and not about.permissions.get("push") and not login.endswith("[bot]"):
        yield "problem", f"{login} cannot push to {about.full_name}.", "Give it write access."
    elif not forge.can_look_up_access(about):
        fix = "Make it an admin of the repository."
        yield "problem", f"{login} cannot look up who may give commands.", fix
    else:
        yield "ok", f"Acting as {login} on {about.full_name}.", ""
    probes = {"pulls": "Pull requests"} | (
        {"actions/artifacts": "Actions"} if settings.artifacts.workflows else {}
    )
    for path, permission in probes.items():
        if not forge.can_read(path):
            yield "problem", f"The token cannot read {path}.", f"Give it the {permission} permission."
    if not about.has_issues and settings.review.standing_issue:
        yield "warning", "Issues are off, so there is no standing issue.", "Turn them on in the repository."


def _workflows(work_tree: WorkTree, as_of: date) -> Iterator[_Found]:
    """What GitHub asks of a cycle that runs with a workflow's own token."""
    forge = repository_of(work_tree, dry_run=True).forge if work_tree.git else None
    files = (work_tree.root / ".github/workflows").glob("*.y*ml")
    has_cycle = any(re.search(rb"govbot run\b|command: *.?run", file.read_bytes()) for file in files)
    if has_cycle:
        is_allowed = forge.lets_actions_open_pulls() if forge else None
        if is_allowed:
            yield "ok", "Actions may open pull requests.", ""
        elif is_allowed is None:
            finding = "Actions must be allowed to open pull requests. Only an administrator can see if it is."
            yield "warning", finding, LET_ACTIONS_OPEN_PULLS
        else:
            yield "warning", "Actions may not open pull requests, so only an App can.", LET_ACTIONS_OPEN_PULLS
    with suppress(ForgeError):  # which the look at the forge has named
        has_cycle = has_cycle or bool(forge and forge.client.login == "github-actions[bot]")
    if has_cycle and (teams := _teams(work_tree, as_of)):
        yield (
            "warning",
            f"A workflow's token cannot ask a team to review, so {', '.join(teams)} is only mentioned.",
            "To ask it, give govbot a GitHub App that may read the organisation's members: "
            "set GOVBOT_APP_ID and GOVBOT_APP_KEY.",
        )


def _teams(work_tree: WorkTree, as_of: date) -> list[str]:
    with open_store(work_tree) as store:
        statuses = track_work_tree(store, work_tree, as_of).statuses
    return sorted({status.owner for status in statuses if status.owner and "/" in status.owner})
