"""A team year beside a team week: 50 engineers, with four sessions a day each and 30 rules."""

import json
import shutil
import subprocess
from datetime import UTC, datetime, time

from tests.benchmarks.data import slugs
from tests.benchmarks.harness import GOVBOT, Row, in_turn, once, timed
from tests.support.repo import TODAY, Repo, ago, json_lines, receipt, rule

ENGINEERS, SESSIONS = 50, 4
LOCAL = {"GOVBOT_FORGE": "none"}
CHECKS = [
    {"check": "command"},
    {"check": "added_lines"},
    {"check": "paths", "pattern": None, "paths": "vendor/"},
]


def publishes(chance, model, days):
    """For `git fast-import`: each engineer's folded sessions, pushed at the end of each working day."""
    working = [ago(n) for n in range(400, 0, -1) if ago(n).weekday() < 5][-days:]
    names = model["checks_executed"]
    for day in working:
        for engineer in range(ENGINEERS):
            lines = []
            for _ in range(SESSIONS):
                idle = [name for name in names[1::3] if chance.random() < 0.3]
                failed = {
                    names[int(len(names) * chance.random() ** 3)] for _ in range(chance.choice([0, 0, 1, 2]))
                }
                reasons = [{"rule": name, "result": "not_applicable"} for name in idle if name not in failed]
                reasons += (
                    {
                        "rule": name,
                        "result": "fail",
                        "violations": chance.choice([1, 1, 2]),
                        "detail": f"a.py:{chance.randrange(900)}",
                    }
                    for name in failed
                )
                ran = names if chance.random() < 0.8 else names[::3]  # some sessions edit nothing
                lines.append(
                    model
                    | {
                        "run_id": f"{chance.getrandbits(96):024x}",
                        "session": f"{chance.getrandbits(64):016x}",
                        "agent": ("claude", "codex", "gemini")[engineer % 3],
                        "evaluated_at": f"{day}T{chance.randint(8, 18):02}:{chance.randrange(60):02}:00Z",
                        "checks_executed": ran,
                        "reasons": [one for one in reasons if one["rule"] in ran],
                        "govbot_definitions": [
                            pair for pair in model["govbot_definitions"] if pair[0] in ran
                        ],
                    }
                )
            data = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
            when = int(datetime.combine(day, time(19), UTC).timestamp())
            yield (
                f"commit refs/govbot/receipts\ncommitter Engineer {engineer} "
                f"<{engineer}@example.com> {when} +0000\n"
                f"data 13\nAdd receipts\nM 100644 inline {day:%Y/%m/%d}/{chance.getrandbits(64):016x}.jsonl\n"
                f"data {len(data)}\n{data}\n"
            )


def team(folder, chance, days):
    """A clone whose origin has that many days of published receipts."""
    origin, names = Repo(folder / "origin/shop"), slugs(chance)
    origin.write("vendor/a", "")
    origin.commit_rules(
        *(rule(name, f"Mind {name}.", **CHECKS[n % 3]) for n, name in enumerate(names)), day=ago(400)
    )
    origin.write("trace.jsonl", '{"command": "ls"}\n')
    made = origin.govbot("check", "--json", "--trace", "trace.jsonl").json
    model = {
        key: made[key] for key in ("schema", "contract_version", "checks_executed", "govbot_definitions")
    }
    stream = "".join(publishes(chance, model, days)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=origin.root, input=stream, check=True)
    origin.git("repack", "-adfq")
    return Repo(folder / "clone/shop", f"file://{origin.root}"), names


def megabytes(folder, pattern):
    return sum(file.stat().st_size for file in folder.glob(pattern)) / 1e6


def measure(folder, chance):
    (week, week_names), (year, year_names) = (team(folder / str(days), chance, days) for days in (5, 250))

    def forget():
        shutil.rmtree(year.root / ".govbot", ignore_errors=True)

    def one_more(repo, names):
        def add():
            with (repo.root / f".govbot/receipts/{TODAY}.jsonl").open("a") as file:
                file.write(json_lines([receipt(TODAY, *names)]))

        (repo.root / ".govbot/receipts").mkdir(exist_ok=True)
        return once([GOVBOT, "run"], repo.root, before=add, environment=LOCAL)

    timed([GOVBOT, "run"], week.root, repeats=1, environment=LOCAL)
    cold = timed([GOVBOT, "run"], year.root, before=forget, environment=LOCAL)
    published = megabytes(folder, "250/origin/shop/.git/objects/pack/*")
    stored = megabytes(year.root, ".govbot/govbot.db*")
    note = f"{published:.0f} MB published (≤ 17), {stored:.0f} MB stored (≤ 80)"
    yield Row(
        "A cycle with no database, a team year", cold, note=note, holds=published <= 17 and stored <= 80
    )
    calls = {
        f"`{name}`": [once([GOVBOT, name], one.root) for one in (year, week)] for name in ("status", "check")
    }
    calls["A cycle with one new run"] = [one_more(year, year_names), one_more(week, week_names)]
    for work, pair in calls.items():
        ours, theirs = in_turn(*pair, rounds=7)
        yield Row(f"{work}, a team year", ours, "a team week", theirs, 1.5)
