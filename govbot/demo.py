"""A sample repository with real commits, and receipts such as a checker would have written."""

import random
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct

from govbot.errors import BadInput
from govbot.evidence.reports.receipts import SCHEMA, Reason, Receipt
from govbot.git.command import Git
from govbot.policies.load import PolicyFile
from govbot.policies.verify import Decider
from govbot.rules.compile import compile_rules
from govbot.rules.lock import render_lock
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from govbot.work_tree import WorkTree

_RULE_FILE = Settings().rule_file
_NAME, _EMAIL = "govbot demo", "demo@example.com"
_CRASHING = "forbidden/no-raw-sql"
_REFUNDS = (19, 42, 75, 99, 100, 101, 120, 135, 150, 180, 240, 600)  # in dollars


class _Policy(Struct):
    path: str
    text: str
    settings: list[tuple[int, int, str]]  # the day, the value, and the subject of its commit


class Story(Struct):
    """`config/demo-story.toml` explains each part. Every day is a number of days before today."""

    first_commit: int
    first_run: int
    lowered: dict[str, int]
    firing: dict[str, tuple[float, int, int]]
    lessons: dict[str, str]
    commits: dict[int, str]
    policies: list[_Policy]
    openings: dict[str, str]
    files: dict[str, str]


def read_story() -> Story:
    return msgspec.toml.decode(_built_in("demo-story.toml"), type=Story)


def _built_in(name: str) -> str:
    return files("govbot.config").joinpath(name).read_text(encoding="utf-8")


def make_sample(folder: Path, today: date) -> None:
    """For one day it is the same every time, down to its commits' ids."""
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty. Name a new folder for the sample.")
    folder.mkdir(parents=True, exist_ok=True)
    git, story = Git(folder), read_story()
    git.output("init", "--quiet", "--initial-branch=main", "--template=")
    for days_ago, subject in sorted(_subjects(story).items(), reverse=True):
        _write(folder, _files_on(story, days_ago, today))
        _commit(git, subject, today - timedelta(days_ago))
    rules, lines = _compiled(_files_on(story, 0, today)), msgspec.json.Encoder().encode_lines
    receipts = _receipts(story, [rule.slug for rule in rules.rules if rule.check != "judgement"], today)
    _write(folder, {"reports/runs.jsonl": lines(receipts).decode()})
    _write(folder, {"decisions.jsonl": lines(_decisions(rules.policies["refunds"])).decode()})


def finish_set_up(work_tree: WorkTree, today: date) -> None:
    """Add the lock, and a throwaway key so that `approve` and `override` can be tried."""
    git, layout = Git(work_tree.root), work_tree.layout
    added = {layout.lock_file: render_lock(compile_rules(work_tree.files(), work_tree.settings).rules)}
    settings, key = {"user.name": _NAME, "user.email": _EMAIL}, work_tree.root / ".git" / "demo-key"
    if shutil.which("ssh-keygen"):
        making = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", _NAME, "-f", str(key)]
        if not subprocess.run(making, capture_output=True).returncode:
            added[f"{layout.stem}.signers"] = f"{_EMAIL} ".encode() + key.with_suffix(".pub").read_bytes()
            settings |= {"gpg.format": "ssh", "user.signingkey": str(key)}
    for name, value in settings.items():
        git.output("config", "--local", name, value)
    work_tree.write(added)
    _commit(git, "Lock the rules, and list who may sign", today - timedelta(min(_subjects(read_story()))))


def _subjects(story: Story) -> dict[int, str]:
    """Of every commit, by its day."""
    changes = {day: subject for policy in story.policies for day, _, subject in policy.settings[1:]}
    lowerings = {day: f"Lower {slug}" for slug, day in story.lowered.items()}
    return {story.first_commit: "Write down the agent rules"} | changes | lowerings | story.commits


def _files_on(story: Story, days_ago: int, today: date) -> dict[str, str]:
    """As they stood after that day's commit."""
    written = story.files | {_RULE_FILE: _rule_file(story, days_ago, today)}
    for policy in story.policies:
        day, value, _ = [setting for setting in policy.settings if setting[0] >= days_ago][-1]
        written[policy.path] = policy.text.format(version=today - timedelta(day), value=value)
    written["CHANGELOG.md"] += "".join(
        f"- {what}\n" for day, what in story.commits.items() if day >= days_ago
    )
    told = dict(story.openings)
    for rule in _compiled(written).rules:
        if rule.severity != "info":
            told[rule.stated_in[0]] += f"- {rule.description}\n"
    return written | told


def _rule_file(story: Story, days_ago: int, today: date) -> str:
    def day(match: re.Match[str]) -> str:
        return str(today + timedelta(int(match[2]) * (1 if match[1] == "in" else -1)))

    text = re.sub(r"\{(in|ago)_(\d+)\}", day, _built_in("demo-rules.md"))
    for slug in (slug for slug, lowered in story.lowered.items() if lowered < days_ago):
        lowering = rf"(## {slug}\n.*?- severity: )info(.*?)- reviewed_at.*?- lowered_from: warn\n"
        text = re.sub(lowering, r"\1warn\2", text, count=1, flags=re.DOTALL)
    return text


def _compiled(texts: Mapping[str, str]) -> RuleSet:
    return compile_rules({path: text.encode() for path, text in texts.items()}, Settings())


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def _commit(git: Git, message: str, day: date) -> None:
    about = {"NAME": _NAME, "EMAIL": _EMAIL, "DATE": f"{day}T09:00:00Z"}
    environment = {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in about.items()
    }
    git.output("add", "--all")
    git.output("commit", "--quiet", "--no-gpg-sign", "--message", message, environment=environment)


def _decisions(policy: PolicyFile) -> Iterator[dict[str, object]]:
    decider = Decider(policy)
    for number, amount in enumerate(_REFUNDS, 1):
        record = {"id": f"r-{number}", "amount": amount}
        declared = {"policy_version": policy.version, "record_id": record["id"]}
        yield {"record": record, "declared": declared | {"result": decider.result(record)}}


def _receipts(story: Story, slugs: list[str], today: date) -> Iterator[Receipt]:
    chance = random.Random(4)  # the same story on any day
    when = f"{today - timedelta(story.first_run)}T07:00:00Z"
    yield Receipt(
        run_id="self-test", evaluated_at=when, checks_executed=[*story.lowered], govbot_origin="selftest"
    )
    for days_ago in range(story.first_run, 0, -1):
        for hour in sorted(chance.sample(range(8, 19), chance.choice([0, 2, 3, 4]))):
            # One rule's check starts to crash, and is then dropped from the job.
            ran = [slug for slug in slugs if slug != _CRASHING or days_ago > 30]
            crashes = [Reason(_CRASHING, "error", detail="exit 2")] if 30 < days_ago <= 45 else []
            yield Receipt(
                reasons=[*crashes, *_violations(story, days_ago, chance)],
                schema=SCHEMA,
                run_id=f"{chance.getrandbits(48):012x}",
                input_identity=f"git:{chance.getrandbits(160):040x}",
                evaluated_at=f"{today - timedelta(days_ago)}T{hour:02}:{chance.randrange(60):02}:00Z",
                checks_executed=ran,
            )


def _violations(story: Story, days_ago: int, chance: random.Random) -> Iterator[Reason]:
    for slug, (odds, first, last) in story.firing.items():
        if first >= days_ago >= last and chance.random() < odds:
            waived = int(slug == "done/changelog-entry" and chance.random() < 0.6)
            is_in_code = "/no-" in slug and "push" not in slug
            place = f"web/checkout.js:{chance.randrange(20, 400)}" if is_in_code else None
            yield Reason(slug, "fail", 1, waived, detail=place)
