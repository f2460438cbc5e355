import json
import subprocess

import pytest

from govbot.evidence.pre_push import start_publishing
from govbot.work_tree import WorkTree
from tests.support.repo import GOVBOT, TODAY, Repo, ago, json_lines, receipt, rule, span

SLUG = "forbidden/no-print"
REF = "refs/govbot/receipts"


@pytest.fixture
def clone(repo, tmp_path):
    repo.commit_rules(rule(reported_as="ruff:T201"), day=ago(200))
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    return lambda name: Repo(tmp_path / name / "shop", f"file://{tmp_path}/origin.git")


def runs_on_origin(clone):
    reader = clone(f"reader{receipt(TODAY)['run_id']}")
    reader.govbot("run")
    return reader.status()["runs_90d"]


def test_the_status_is_rebuilt_from_git_by_one_run(clone, database):
    laptop = clone("laptop")
    runs = [receipt(day, fail=[SLUG] * (day == ago(70))) for day in span(ago(99), TODAY)]
    laptop.write(".govbot/receipts/a.jsonl", json_lines(runs))
    laptop.write("counts.csv", f"date,rule,violations,runs\n{ago(80)},{SLUG},2,5\n")
    assert "Published 101 records" in laptop.govbot("publish", "counts.csv").out
    assert "Nothing new" in laptop.govbot("publish", "counts.csv").out
    server = clone("server")
    assert "govbot" not in server.git("for-each-ref")
    server.govbot("run")
    rebuilt = server.statuses()
    with pytest.MonkeyPatch.context() as elsewhere:
        elsewhere.delenv("GOVBOT_DATABASE_URL")
        assert laptop.statuses() == rebuilt
    assert (rebuilt[SLUG]["violations_90d"], rebuilt[SLUG]["proposal"]) == (3, "lower")


def test_a_linters_report_is_published_without_its_snippets_or_messages(clone):
    laptop = clone("laptop")
    laptop.write("a.py", "")
    laptop.commit()
    region = {"startLine": 3, "snippet": {"text": "print('hunter2')"}}
    place = {"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": region}}
    result = {"ruleId": "T201", "message": {"text": "hunter2"}, "locations": [place]}
    laptop.write(
        "r.sarif",
        json.dumps(
            {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ruff"}}, "results": [result]}]}
        ),
    )
    commit = laptop.govbot("publish", "r.sarif", "--json").json["commit"]
    published = laptop.git("show", commit)
    assert "a.py:3" in published and "hunter2" not in published
    laptop.govbot("ingest", "r.sarif")
    assert laptop.status()["violations_90d"] == 1 == runs_on_origin(clone)


def test_an_offline_laptop_catches_up_and_a_deleted_ref_is_filled_again(clone, tmp_path):
    laptop = clone("laptop")
    laptop.write("run.json", json.dumps(receipt(TODAY)))
    (tmp_path / "origin.git").rename(tmp_path / "away")
    assert "Nothing is lost" in laptop.govbot("publish", "run.json", status=3).err
    (tmp_path / "away").rename(tmp_path / "origin.git")
    laptop.govbot("publish")
    laptop.git("push", "origin", f":{REF}")
    laptop.govbot("publish")
    assert runs_on_origin(clone) == 1


def test_many_machines_publish_at_once_without_loss(clone):
    laptops = [clone(f"laptop{number}") for number in range(6)]
    for laptop in laptops:
        laptop.write(".govbot/receipts/a.jsonl", json_lines([receipt(TODAY), receipt(ago(1))]))
    racing = [subprocess.Popen([*GOVBOT, "publish", "--quiet"], cwd=laptop.root) for laptop in laptops]
    assert [process.wait() for process in racing] == [0] * 6
    assert runs_on_origin(clone) == 12


def test_a_bad_line_and_another_repositorys_runs_are_not_published(clone):
    laptop = clone("laptop")
    laptop.write(
        "runs.jsonl", json_lines([receipt(TODAY), receipt(TODAY, contract_id="acme/other")]) + '{"run_id"'
    )
    message = laptop.govbot("publish", "runs.jsonl", status=2).err
    assert "another repository" in message and "runs.jsonl:3" in message
    assert runs_on_origin(clone) == 1


def test_the_pre_push_hook_publishes_and_never_replaces_a_hook(clone):
    laptop, other = clone("laptop"), clone("other")
    assert start_publishing(WorkTree(laptop.root)) == start_publishing(WorkTree(laptop.root))
    laptop.write(".govbot/receipts/a.jsonl", json_lines([receipt(TODAY)]))
    laptop.git("push", "origin", "HEAD:refs/heads/feature")
    assert runs_on_origin(clone) == 1
    other.write(".git/hooks/pre-push", "mine")
    assert "add this to your pre-push hook" in start_publishing(WorkTree(other.root))
    assert other.read(".git/hooks/pre-push") == "mine"


def test_a_year_of_runs_stays_small(clone, tmp_path):
    laptop = clone("laptop")
    slugs = [f"forbidden/rule-number-{number}" for number in range(30)]
    year = json_lines(receipt(day, *slugs) for day in span(ago(364), TODAY) for _ in range(30))
    laptop.write(".govbot/receipts/a.jsonl", year)
    laptop.govbot("publish")
    stored = sum(
        file.stat().st_size for file in (tmp_path / "origin.git/objects").rglob("*") if file.is_file()
    )
    assert stored < 500_000 < len(year) / 10


def test_publishing_to_a_forge_uses_the_token(world):
    world.start(rule())
    world.bot.write(".govbot/receipts/a.jsonl", json_lines([receipt(TODAY)]))
    world.bot.govbot("publish")
    world.lose_database()
    assert "1 new record" in world.run().out


def test_replays_reach_the_bot_but_the_first_commit_is_no_firing(hub):
    hub.start(rule(check="paths", pattern=None, paths="release.sh"), files={"release.sh": "exit 0"})
    hub.person.write("a.txt", "a")
    hub.person.commit(ago(3))
    hub.person.govbot("backtest", "--save")
    hub.person.govbot("publish")
    hub.run()
    status = hub.bot.status("--all")
    assert (status["quiet_replayed"], status["last_fired"]) == (1, None)


@pytest.mark.parametrize(
    ("detail", "sent"),
    [
        ("a.py:3: key = 'SECRET'", "a.py:3"),
        ("a.py", "a.py"),
        ("SECRET.txt:1", None),
        ("SECRET", None),
        ("exit 1: SECRET", None),
        ("exit 1", "exit 1"),
    ],
)
def test_only_a_tracked_place_or_a_code_of_govbot_s_leaves_the_machine(clone, detail, sent):
    laptop = clone("laptop")
    laptop.write("a.py", "")
    laptop.commit()
    laptop.write("SECRET.txt", "")
    reasons = [{"rule": SLUG, "result": "fail", "detail": detail}]
    run = receipt(TODAY, reasons=reasons, input_identity="prompt: SECRET", contract_version="SECRET")
    laptop.write(".govbot/receipts/a.jsonl", json_lines([run]))
    published = laptop.git("show", laptop.govbot("publish", "--json").json["commit"])
    assert "SECRET" not in published
    assert json.loads(published.rpartition("\n+")[2])["reasons"][0].get("detail") == sent


def test_a_table_too_large_for_one_published_file_is_read_back_whole(clone):
    laptop = clone("laptop")
    others = "".join(f"{ago(1)},{number}{'x' * 390},0\n" for number in range(26_000))
    laptop.write("counts.csv", f"date,rule,violations\n{others}{TODAY},{SLUG},1\n")
    laptop.govbot("publish", "counts.csv")
    assert runs_on_origin(clone) == 1
