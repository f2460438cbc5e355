"""A sample repository with real commits, and receipts such as a checker would have written."""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import msgspec

from govbot.errors import BadInput
from govbot.evidence.reports.receipts import SCHEMA, Reason, Receipt
from govbot.git.command import Git
from govbot.rules.compile import compile_rules
from govbot.settings.keys import Settings

REPORTS = "reports"

_RULE_FILE = Settings().rule_file
_DAYS = 124
_POLICY = 'version = "{version}"\nowner = "@acme/payments"\nlow_max_usd = {limit}\n'
_OPENINGS = {
    "AGENTS.md": "# The shop\n\nThe API is in `api/`, and the site in `web/`.\n\n## Rules\n\n",
    "web/AGENTS.md": "# The site\n\nIt is plain JavaScript, with no build step.\n\n## Rules\n\n",
}
_CODE = ("api/models/order.py", "web/checkout.js")
_LOWERED = {
    "forbidden/no-python2-imports": 93,
    "forbidden/no-console-log": 40,
    "forbidden/no-inline-styles": 25,
}
_DARK = "forbidden/no-raw-sql"
# A rule's chance of firing in a run, between so many days ago and so many.
_FIRING = {
    "startup/read-the-task-state": (0.04, _DAYS, 0),
    "forbidden/no-force-push": (0.05, _DAYS, 0),
    "forbidden/no-jquery": (0.3, _DAYS, 85),
    "forbidden/no-console-log": (0.3, 12, 0),
    "done/tests-pass": (0.2, _DAYS, 0),
    "done/changelog-entry": (0.15, _DAYS, 0),
    "done/migration-with-model": (0.1, _DAYS, 35),
    "approval/large-refunds": (0.06, _DAYS, 0),
}


def make_sample(folder: Path, today: date) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty. Name a new folder for the sample.")
    (folder / REPORTS).mkdir(parents=True)
    git = Git(folder)
    git.output("init", "--quiet", "--initial-branch=main", "--template=")
    rules = _rule_file(today)
    for days_ago, message, content in _story(rules, today):
        for path, text in content.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        _commit(git, message, today - timedelta(days_ago))
    compiled = compile_rules({_RULE_FILE: rules.encode()}, Settings()).rules
    receipts = _receipts([rule.slug for rule in compiled if rule.check != "judgement"], today)
    (folder / REPORTS / "runs.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(receipts))


def _rule_file(today: date) -> str:
    offsets = {f"{word}_{n}": sign * n for n in range(100) for word, sign in (("in", 1), ("ago", -1))}
    days = {name: today + timedelta(offset) for name, offset in offsets.items()}
    return files("govbot.config").joinpath("demo-rules.md").read_text(encoding="utf-8").format(**days)


def _story(rules: str, today: date) -> Iterator[tuple[int, str, dict[str, str]]]:
    def policy(days_ago: int, limit: int) -> dict[str, str]:
        return {"policy/refunds.toml": _POLICY.format(version=today - timedelta(days_ago), limit=limit)}

    def state(days_ago: int) -> dict[str, str]:
        """The rules, the policy and the instruction files, as they stood after that day's commit."""
        text = rules
        for slug in (slug for slug, lowered in _LOWERED.items() if lowered < days_ago):
            lowering = rf"(## {slug}\n.*?- severity: )info(.*?)- reviewed_at.*?- lowered_from: warn\n"
            text = re.sub(lowering, r"\1warn\2", text, count=1, flags=re.DOTALL)
        written = {_RULE_FILE: text} | (policy(48, 100) if days_ago <= 48 else policy(200, 50))
        told = dict(_OPENINGS)
        for rule in compile_rules({path: text.encode() for path, text in written.items()}, Settings()).rules:
            told[rule.stated_in[0]] += f"- {rule.description}\n" * (rule.severity != "info")
        return written | told

    first = {"govbot.toml": f'repo = "acme/shop"\nsources = ["{REPORTS}"]\n', ".gitignore": f"/{REPORTS}/\n"}
    yield 200, "Write down the agent rules", first | dict.fromkeys(_CODE, "") | state(200)
    steps = {48: "Let support refund more by itself"} | {n: f"Lower {slug}" for slug, n in _LOWERED.items()}
    for days_ago in sorted(steps, reverse=True):
        yield days_ago, steps[days_ago], state(days_ago)


def _commit(git: Git, message: str, day: date) -> None:
    about = {"NAME": "govbot demo", "EMAIL": "demo@example.com", "DATE": f"{day}T09:00:00Z"}
    environment = {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in about.items()
    }
    git.output("add", "--all")
    git.output("commit", "--quiet", "--no-gpg-sign", "--message", message, environment=environment)


def _receipts(slugs: list[str], today: date) -> Iterator[Receipt]:
    chance = random.Random(4)  # the same story on any day
    when = f"{today - timedelta(_DAYS)}T07:00:00Z"
    yield Receipt(
        run_id="self-test", evaluated_at=when, checks_executed=[*_LOWERED], govbot_origin="selftest"
    )
    for days_ago in range(_DAYS, 0, -1):
        for hour in sorted(chance.sample(range(8, 19), chance.choice([0, 2, 3, 4]))):
            # One rule's check starts to crash, and is then dropped from the job.
            ran = [slug for slug in slugs if slug != _DARK or days_ago > 30]
            reasons = [Reason(_DARK, "error", detail="exit 2")] if 30 < days_ago <= 45 else []
            for slug, (odds, first, last) in _FIRING.items():
                if first >= days_ago >= last and chance.random() < odds:
                    waived = int(slug == "done/changelog-entry" and chance.random() < 0.6)
                    is_in_code = "/no-" in slug and "push" not in slug
                    place = f"web/checkout.js:{chance.randrange(20, 400)}" if is_in_code else None
                    reasons.append(Reason(slug, "fail", 1, waived, detail=place))
            yield Receipt(
                schema=SCHEMA,
                run_id=f"{chance.getrandbits(48):012x}",
                input_identity=f"git:{chance.getrandbits(160):040x}",
                evaluated_at=f"{today - timedelta(days_ago)}T{hour:02}:{chance.randrange(60):02}:00Z",
                checks_executed=ran,
                reasons=reasons,
            )
