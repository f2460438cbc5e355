"""A team year beside a team week: 50 engineers, with four sessions a day each and 30 rules."""

import json
import shutil
import subprocess
from base64 import b64encode
from datetime import UTC, datetime, time
from itertools import product
from uuid import UUID

from tests.benchmarks.data import slugs
from tests.benchmarks.harness import GOVBOT, RELEASE, Row, in_turn, once, timed
from tests.support.repo import TODAY, Repo, ago, json_lines, receipt, rule

ENGINEERS, SESSIONS, CALLS = 50, 4, 50
WEEK, YEAR = 5, 250  # working days
LOCAL = {"GOVBOT_FORGE": "none"}
CHECKS = [
    {"check": "command"},
    {"check": "added_lines"},
    {"check": "paths", "pattern": None, "paths": "vendor/"},
]


def folded_session(chance, model, day, engineer):
    """One receipt, as `publish` sends it."""
    names = model["checks_executed"]
    failed = {names[int(len(names) * chance.random() ** 3)] for _ in range(chance.choice([0, 0, 1, 2]))}
    idle = [name for name in names[1::3] if chance.random() < 0.3 and name not in failed]
    reasons = [{"rule": name, "result": "not_applicable"} for name in idle]
    reasons += (
        {
            "rule": name,
            "result": "fail",
            "violations": chance.choice([1, 1, 2]),
            "detail": f"a.py:{chance.randrange(900)}",
        }
        for name in sorted(failed)
    )
    ran = names if chance.random() < 0.8 else names[::3]  # some sessions edit nothing
    yield model | {
        "run_id": f"{chance.getrandbits(96):024x}",
        "session": f"{chance.getrandbits(64):016x}",
        "agent": ("claude", "codex", "gemini")[engineer % 3],
        "evaluated_at": f"{day}T{chance.randint(8, 18):02}:{chance.randrange(60):02}:00Z",
        "checks_executed": ran,
        "reasons": [one for one in reasons if one["rule"] in ran],
        "govbot_definitions": [pair for pair in model["govbot_definitions"] if pair[0] in ran],
    }


def session_in_calls(chance, model, day, engineer):
    """The same as release 0.1 published it: a receipt for each call, under the agent's own id."""
    [session] = folded_session(chance, model, day, engineer)
    ran, commands = session["checks_executed"], model["checks_executed"][::3]
    edits = [name for name in ran if name not in commands]
    name, hour = UUID(int=chance.getrandbits(128)), session["evaluated_at"][:13]
    for call in range(CALLS):
        checked = edits if edits and call % 2 else commands
        yield {
            "schema": model["schema"],
            "run_id": f"{name}:toolu_01{b64encode(chance.randbytes(16), b'xy')[:22].decode()}",
            "contract_version": model["contract_version"],
            "evaluated_at": f"{hour}:{call:02}:{chance.randrange(60):02}Z",
            "checks_executed": checked,
            "reasons": [
                one
                for one in session["reasons"]
                if one["rule"] in checked and (call < 2 or "detail" not in one)
            ],
        }


def publishes(chance, model, days, session):
    """For `git fast-import`: each engineer's sessions, pushed at the end of each working day."""
    working = [ago(n) for n in range(2 * days + 7, 0, -1) if ago(n).weekday() < 5][-days:]
    for day, engineer in product(working, range(ENGINEERS)):
        lines = (line for _ in range(SESSIONS) for line in session(chance, model, day, engineer))
        data = "".join(sorted(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
        when = int(datetime.combine(day, time(19), UTC).timestamp())
        yield (
            f"commit refs/govbot/receipts\ncommitter Engineer {engineer} "
            f"<{engineer}@example.com> {when} +0000\n"
            f"data 13\nAdd receipts\nM 100644 inline {day:%Y/%m/%d}/{chance.getrandbits(64):016x}.jsonl\n"
            f"data {len(data)}\n{data}\n"
        )


def team(folder, chance, days, session=folded_session):
    """A clone whose origin has that many days of published receipts."""
    origin, names = Repo(folder / "origin/shop"), slugs(chance)
    origin.write("vendor/a", "")
    origin.commit_rules(
        *(rule(name, f"Mind {name}.", **CHECKS[n % 3]) for n, name in enumerate(names)),
        day=ago(max(400, 2 * days)),
    )
    origin.write("trace.jsonl", '{"command": "ls"}\n')
    made = origin.govbot("check", "--json", "--trace", "trace.jsonl").json
    model = {
        key: made[key] for key in ("schema", "contract_version", "checks_executed", "govbot_definitions")
    }
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=origin.root, stdin=subprocess.PIPE, text=True) as git:
        git.stdin.writelines(publishes(chance, model, days, session))
    assert git.returncode == 0
    origin.git("repack", "-adfq")
    return Repo(folder / "clone/shop", f"file://{origin.root}"), names


def megabytes(folder, pattern):
    return sum(file.stat().st_size for file in folder.glob(pattern)) / 1e6


def from_nothing(govbot, clone):
    """A call that times a cycle with no database, and with nothing fetched."""

    def forget():
        shutil.rmtree(clone.root / ".govbot", ignore_errors=True)
        clone.git("update-ref", "-d", "refs/govbot/origin/receipts")
        clone.git("gc", "-q", "--prune=now")

    return once([govbot, "run"], clone.root, before=forget, environment=LOCAL)


def sizes(clone):
    """The megabytes published, once origin has tidied up, and the megabytes stored."""
    origin = clone.root.parents[1] / "origin/shop"
    clone.git("-C", str(origin), "repack", "-adfq")
    return megabytes(origin, ".git/objects/pack/*"), megabytes(clone.root, ".govbot/govbot.db*")


def with_no_database(folder, chance, year):
    yield Row("The cycle that first folds a team year", from_nothing(GOVBOT, year)())
    two_years, _ = team(folder / "two", chance, 2 * YEAR)
    from_nothing(GOVBOT, two_years)()
    for clone in (year, two_years):
        sizes(clone)
    cold, later = in_turn(from_nothing(GOVBOT, year), from_nothing(GOVBOT, two_years), rounds=3)
    released, _ = team(folder / "calls", chance, YEAR, session_in_calls)
    before = from_nothing(RELEASE, released)()
    pairs = dict(zip(("published", "stored"), zip(sizes(year), sizes(released), strict=True), strict=True))
    note = "; ".join(f"{ours:.1f} MB {name} (≤ {was / 10:.1f})" for name, (ours, was) in pairs.items())
    holds = all(ours <= was / 10 for ours, was in pairs.values())
    yield Row("A cycle with no database, a team year", cold, "0.1", before, 0.1, note, holds)
    yield Row("The same, two team years", later, "one", cold, 1.5)


def measure(folder, chance):
    (week, week_names), (year, year_names) = (team(folder / str(days), chance, days) for days in (WEEK, YEAR))

    def one_more(repo, names):
        def add():
            with (repo.root / f".govbot/receipts/{TODAY}.jsonl").open("a") as file:
                file.write(json_lines([receipt(TODAY, *names)]))

        (repo.root / ".govbot/receipts").mkdir(exist_ok=True)
        return once([GOVBOT, "run"], repo.root, before=add, environment=LOCAL)

    timed([GOVBOT, "run"], week.root, repeats=1, environment=LOCAL)
    yield from with_no_database(folder, chance, year)
    calls = {
        f"`{name}`": [once([GOVBOT, name], one.root) for one in (year, week)] for name in ("status", "check")
    }
    calls["A cycle with one new run"] = [one_more(year, year_names), one_more(week, week_names)]
    for work, pair in calls.items():
        ours, theirs = in_turn(*pair, rounds=7)
        yield Row(f"{work}, a team year", ours, "a team week", theirs, 1.5)
