"""A team's year, through real git, hooks, publishing and reviews, with the truth kept on the side."""

import os
import random
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from shutil import rmtree
from unittest.mock import patch

import time_machine

from govbot.checker.edits import Edit
from govbot.evidence.folding import fold
from govbot.git.command import Git
from govbot.git.remote import last_fetched
from govbot.guardrails import Guardrails
from govbot.settings.keys import FoldSettings
from tests.support.repo import RULES, Repo, rule

START = date(2025, 1, 6)
NEEDS = {"unneeded": 15, "needed": 30, "often broken": 5}
RATE_UNTOLD, RATE_TOLD = 0.10, 0.01  # of a needed rule with no words, and of an often broken one with them
_NAMES = [
    "".join(parts)
    for parts in product(["ba", "do", "fi", "gu", "ke"], ["lam", "nor", "pex", "rit", "suv"], "aou")
]


@dataclass
class Truth:
    """One rule as it really is."""

    name: str
    need: str
    check: str
    folder: str = ""
    traces: list[date] = field(default_factory=list)  # the days of violations that reached govbot or git
    is_sound: bool = True  # nobody spoiled its check

    @property
    def slug(self):
        return f"forbidden/no-{self.name}"

    @property
    def words(self):
        return {
            "added_lines": f"Never call `{self.name}_api`.",
            "paths": f"Never edit `{self.name}`.",
            "command": f"Never run `{self.name}ctl`.",
        }[self.check]

    def entry(self):
        arguments = {
            "added_lines": {"pattern": f"{self.name}_api", "in": "src/"},
            "paths": {"pattern": None, "paths": f"{self.name}/"},
            "command": {"pattern": f"{self.name}ctl"},
        }[self.check]
        return rule(
            self.slug, self.words, stated_in="AGENTS.md", check=self.check, expires_at=None, **arguments
        )

    def case(self):
        does = {
            "added_lines": f'write = {{ "src/a.py" = "{self.name}_api()" }}',
            "paths": f'write = {{ "{self.name}/a" = "x" }}',
            "command": f'command = "{self.name}ctl"',
        }[self.check]
        return f'[[case]]\nkind = "must_fail"\n{does}\n'


@dataclass
class Laptop:
    repo: Repo
    lateness: int  # the most days between two pushes
    publishes_on: date = START
    unsent: list[tuple[Truth, date]] = field(default_factory=list)


class Year:
    def __init__(self, folder, seed):
        self.chance, self.today, self.counts = random.Random(seed), START, Counter()
        needs = [need for need, count in NEEDS.items() for _ in range(count)]
        names = self.chance.sample(_NAMES, len(needs))
        checks = (self.chance.choice(["added_lines", "paths", "command"]) for _ in needs)
        self.rules = [
            Truth(name, need, check, name) for name, need, check in zip(names, needs, checks, strict=True)
        ]
        self.folder, self.code = folder, "src"
        self.false_proposals, self.on_trial, self.deleted = [], set(), set()
        self.mends, self.doubts = {}, {}  # what a person will do, by day; and when each doubt is looked into

    def run(self):
        with closing(Clock()) as self.clock:
            self.clock.set(START, 8)
            self._set_up()
            dark = {
                start + n
                for start in self.chance.sample(range(365), 3)
                for n in range(self.chance.randint(7, 21))
            }
            for number in range(1, 366):
                self.today = START + timedelta(number)
                self.clock.set(self.today, 9)
                if self.today.weekday() < 5 and number not in dark:
                    self._work()
                if number % 4 == 0:
                    self.clock.set(self.today, 20)
                    self._cycle()
        return self._figures()

    def _set_up(self):
        origin = self.folder / "shop.git"
        self.main = Repo(self.folder / "main/shop")
        self.main.git("init", "-q", "--bare", "-b", "main", str(origin))
        self.main.git("remote", "add", "origin", str(origin))
        self.main.write("AGENTS.md", "# Shop\n\n" + "".join(f"- {one.words}\n" for one in self.rules))
        self.main.write("src/start.py", "x = 0\n")
        for one in self.rules:
            self.main.write(f"docs/agent-rules.cases/{one.slug}.toml", one.case())
            self.main.write(f"{one.folder}/kept", f"{one.name}\n")
        self.main.govbot("install", "claude")
        self.main.write(RULES, "# Agent rules\n\n" + "".join(one.entry() for one in self.rules))
        self._land("Write the rules")
        self.bot = Repo(self.folder / "bot/shop", origin)
        self.laptops = [Laptop(Repo(self.folder / f"{days}/shop", origin), days) for days in (3, 7, 30)]

    def _land(self, message):
        self.main.commit(message=message)
        self.main.git("push", "-q", "origin", "main")

    def _work(self):
        for laptop in self.laptops:
            if self.chance.random() < 0.3:
                laptop.repo.git("pull", "-q")
            if self.chance.random() < 0.7:
                self._session(laptop)
            if self.today >= laptop.publishes_on:
                laptop.repo.govbot("publish", status=None)
                laptop.publishes_on = self.today + timedelta(self.chance.randint(1, laptop.lateness))
                for broken, day in laptop.unsent:
                    broken.traces.append(day)
                laptop.unsent.clear()
        for day in [day for day in self.mends if day <= self.today]:
            self.mends.pop(day)()
        for odds, event in ((0.03, self._rename), (0.03, self._edit_check), (0.02, self._rerun)):
            if self.chance.random() < odds:
                event()

    def _session(self, laptop):
        """The agent reads the checkout that it has, which may be days behind."""
        root, told = laptop.repo.root, laptop.repo.read("AGENTS.md")
        rates = {"needed": (0, RATE_UNTOLD), "often broken": (RATE_TOLD, RATE_UNTOLD), "unneeded": (0, 0)}
        broken = [one for one in self.rules if self.chance.random() < rates[one.need][one.words not in told]]
        guard = Guardrails(root, str(self.chance.random()), "claude")
        edits = [Edit(f"{_folder_of('start.py', root)}/work.py", "x = 1\n" + _lines(broken))]
        edits += (Edit(f"{_folder_of(one.name, root)}/new", "x") for one in broken if one.check == "paths")
        commands = "ls" + "".join(f"; {one.name}ctl" for one in broken if one.check == "command")
        rulings = [guard.before_command(commands), guard.before_edits(edits)]
        seen = {one.rule.slug for ruling in rulings for one in ruling.results if one.outcome.findings}
        receipts = root / f".govbot/receipts/{self.today}.jsonl"
        if self.chance.random() < 0.015:
            seen = self._tear(receipts, seen, {one.rule.slug for one in rulings[-1].results})
        os.utime(receipts, (self.clock.now, self.clock.now))
        laptop.unsent += ((one, self.today) for one in broken if one.slug in seen)
        if self.chance.random() < 0.3:
            self._merge_work(broken)

    def _tear(self, receipts, seen, in_last_line):
        """A line that lost its list of rules is a nameless doubt. To set that aside hides what it held."""
        *lines, last = receipts.read_text().splitlines(keepends=True)
        torn = last[: self.chance.randrange(1, len(last) - 2)]
        receipts.write_text("".join(lines) + torn)
        self.counts["torn lines"] += 1
        is_nameless = not re.search(r'"checks_executed":\[[^\]]*\]', torn)
        return seen - in_last_line if is_nameless else seen

    def _merge_work(self, broken):
        self.main.write(f"{self.code}/work_{self.chance.getrandbits(32)}.py", "x = 1\n" + _lines(broken))
        for one in (one for one in broken if one.check != "command"):
            one.traces.append(self.today)
            if one.check == "paths":
                self.main.write(f"{one.folder}/made", f"{self.chance.random()}\n")
        self._land("Do some work\n\nCo-authored-by: Claude <noreply@anthropic.com>")

    def _rename(self):
        one = self.chance.choice([one for one in self.rules if one.check == "paths"])
        is_code = self.chance.random() < 0.1
        old = self.code if is_code else one.folder
        self.main.git("mv", old, new := f"{old}_2")
        if is_code:
            self.code = new
        else:
            one.folder = new
            one.traces.append(self.today)  # to rename a protected file is to break the rule
        self.counts["renames"] += 1
        self._land("Rename a folder")

    def _edit_check(self):
        """A typo that someone may notice months later, or an edit that does no harm."""
        one = self.chance.choice([one for one in self.rules if one.check != "paths"])
        is_typo, line = self.chance.random() < 0.6, f"- pattern: {one.name}"
        edited = f"- pattern: {'typo' if is_typo else '(?:)'}{one.name}"
        self._replace(line, edited)
        if is_typo:
            one.is_sound = False
            self.mends[self.today + timedelta(self.chance.randint(10, 200))] = lambda: self._replace(
                edited, line
            )
        self.counts["edited checks"] += 1

    def _replace(self, old, new):
        self.main.write(RULES, self.main.read().replace(old, new))
        self._land("Edit a check")

    def _rerun(self):
        for _ in range(10):
            self.main.govbot("check", "--base", "HEAD^", status=None)
        self.main.govbot("publish")
        self.counts["reruns"] += 10

    def _cycle(self):
        if self.chance.random() < 0.03:
            rmtree(self.bot.root / ".govbot", ignore_errors=True)
        by_slug = {one.slug: one for one in self.rules}
        reviews = self.bot.govbot("review", "--json").json["reviews"]
        if tip := last_fetched(git := Git(self.bot.root)).receipts:  # as `run` does, but far more often
            self.counts["folds"] += bool(fold(git, tip, FoldSettings(commits=15)))
        for decision in (one for review in reviews for one in review["decisions"]):
            if decision["action"] in ("lower", "delete"):
                self.counts["weakenings checked"] += 1
                if any((self.today - day).days < 60 for day in by_slug[decision["slug"]].traces):
                    self.false_proposals.append(f"{decision['slug']} on {self.today}")
        for review in (one for one in reviews if one["decisions"] and self.chance.random() < 0.6):
            self.main.git("pull", "-q", "--no-rebase", "--no-edit", str(self.bot.root), review["branch"])
            self.main.git("push", "-q", "origin", "main")
            self.on_trial |= {one["slug"] for one in review["decisions"] if one["action"] == "lower"}
            self.deleted |= {one["slug"] for one in review["decisions"] if one["action"] == "delete"}
        self._set_doubts_aside()

    def _set_doubts_aside(self):
        if not self.counts["torn lines"]:
            return
        self.bot.git("pull", "-q")
        for doubt in self.bot.govbot("status", "--json").json["doubts"]:
            name = re.search(r'id = "(\w+)"', doubt)[1]
            due = self.doubts.setdefault(name, self.today + timedelta(self.chance.randint(0, 10)))
            if "holds back every rule" in doubt and due <= self.today:
                with (self.main.root / "govbot.toml").open("a") as settings:
                    settings.write(f'[[set_aside]]\nid = "{name}"\nreason = "A disk was full."\n')
                self._land("Set a doubt aside")

    def _figures(self):
        needed = {one.slug for one in self.rules if one.need != "unneeded"}
        unneeded = {one.slug for one in self.rules if one.need == "unneeded" and one.is_sound}
        return self.counts + Counter(
            {
                "false proposals": len(self.false_proposals),
                "trials of needed rules": len(needed & self.on_trial),
                "needed rules deleted": len(needed & self.deleted),
                "unneeded, soundly checked": len(unneeded),
                "of those, deleted": len(unneeded & self.deleted),
            }
        )


def _lines(broken):
    return "".join(f"{one.name}_api()\n" for one in broken if one.check == "added_lines")


def _folder_of(name, root):
    """What a folder is called in this checkout."""
    return next(root.glob(f"src*/{name}")).parent.name if "." in name else next(root.glob(f"{name}*")).name


class Clock:
    """Python's and git's."""

    def __init__(self):
        self._travel, self._environment = time_machine.travel(0), patch.dict(os.environ, GOVBOT_FORGE="none")
        self._traveller = self._travel.start()
        self._environment.start()

    def set(self, day, hour):
        moment = datetime.combine(day, time(hour), UTC)
        self.now = moment.timestamp()
        self._traveller.move_to(moment)
        os.environ.update(dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), moment.isoformat()))

    def close(self):
        self._travel.stop()
        self._environment.stop()


def keeps_its_promises(figures):
    return (
        not figures["false proposals"]
        and figures["needed rules deleted"] <= 0.01 * figures["trials of needed rules"]
        and figures["of those, deleted"] >= 0.8 * figures["unneeded, soundly checked"]
    )
