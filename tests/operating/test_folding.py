"""A cycle folds the published ref's older receipts, and no figure changes."""

import json
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import msgspec
import pytest

from govbot.checker.state import append_receipt
from govbot.evidence import folding
from govbot.lifecycle.fleet import all_statuses
from govbot.store.database import Store
from tests.support.repo import GOVBOT, TODAY, Repo, ago, json_lines, receipt, rule

FIRES, QUIET = "forbidden/no-print", "forbidden/no-eval"
REF = "refs/govbot/receipts"
FOLDS = "[fold]\ncommits = 3\n"


class Team:
    """An origin, to which people have published on past days."""

    def __init__(self, repo, folder):
        self.folder, self.origin, self._clones = folder, repo, 0
        repo.write("govbot.toml", FOLDS)
        repo.commit_rules(rule(FIRES), rule(QUIET, "Never eval.", pattern="eval"), day=ago(900))
        repo.git("config", "uploadpack.allowFilter", "true")

    def publish(self, who, day, files, message="Add receipts\n"):
        at = int(datetime(*day.timetuple()[:3], 18, tzinfo=UTC).timestamp())
        script = f"commit {REF}\ncommitter {who} <{who}@example.com> {at} +0000\ndata <<END\n{message}END\n"
        script += f"from {REF}^0\n" * bool(self.origin.git("for-each-ref", REF))
        for path, text in files.items():
            script += f"M 100644 inline {path}\ndata <<END\n{text}END\n" if text else f"D {path}\n"
        subprocess.run(
            ["git", "fast-import", "--quiet"], cwd=self.origin.root, input=script.encode(), check=True
        )

    def ran(self, who, day, late=0, **more):
        one = receipt(day, FIRES, QUIET, **more)
        arrived = ago((TODAY - day).days - late)
        self.publish(
            who, arrived, {f"{day:%Y/%m/%d}/{one['run_id'].replace('-', '')}.jsonl": json_lines([one])}
        )

    def clone(self):
        self._clones += 1
        return Repo(self.folder / str(self._clones) / "shop", f"file://{self.origin.root}")

    def files(self):
        return self.origin.git("ls-tree", "-r", "--name-only", REF).split("\n")

    def read_whole(self):
        reader = self.clone()
        reader.govbot("review", "--dry-run")
        return seen(reader)


def seen(clone):
    status = clone.govbot("status", "--json").json
    return status["rules"], status["doubts"], [clone.govbot("show", slug).out for slug in (FIRES, QUIET)]


def first_cycle(team, url=None):
    """How many receipts it read, and the statuses that it went by."""
    clone = team.clone()
    read = int(clone.govbot("run").out.split(": ")[1].split()[0])
    with closing(Store(url or f"sqlite:///{clone.root}/.govbot/govbot.db")) as store:
        return read, json.loads(msgspec.json.encode(all_statuses(store, TODAY)))


@pytest.fixture
def team(repo, tmp_path):
    """Ten receipts that are over a year old, with one violation of a rule that has been quiet since."""
    team = Team(repo, tmp_path)
    team.ran("ann", ago(500), fail=[QUIET], run_id="old1")
    for age in (490, 480, 470):
        team.ran("ann", ago(age), session=f"{age:016}", agent="codex", model="m1")
        team.ran("bob", ago(age), late=3)
        team.ran("bob", ago(age), late=3, error=[FIRES])
    for age in (30, 20, 10, 2):
        team.ran("ann", ago(age), fail=[FIRES] * (age == 20))
        team.ran("bob", ago(age), late=2)
    return team


def test_it_leaves_a_file_for_each_day_and_every_figure_and_publisher(team):
    before, kept = team.read_whole(), team.clone()
    kept.govbot("review", "--dry-run")
    assert "published by ann, bob" in before[2][1] and "reported late" in before[2][1]
    assert len(team.files()) == 18
    assert "Folded 16 files" in team.clone().govbot("run").err
    assert len(team.files()) == 7 + 2
    assert team.read_whole() == before
    kept.govbot("review", "--dry-run")
    assert seen(kept) == before
    assert "Folded" not in team.clone().govbot("run").err


def test_a_session_that_was_published_as_it_grew_counts_as_before(team):
    for who, more in (("ann", {}), ("ann", {"error": [QUIET]}), ("ann", {"fail": [FIRES]})):
        one = receipt(ago(15), *(FIRES, QUIET)[: 1 + bool(more)], run_id="s", session="a" * 16, **more)
        team.publish(
            who, ago(15), {f"{ago(15):%Y/%m/%d}/{len(str(one))}{''.join(more)}.jsonl": json_lines([one])}
        )
    before = team.read_whole()
    team.clone().govbot("run")
    assert team.read_whole() == before


@pytest.mark.parametrize("settings", ["", "[fold]\ncommits = 0\n", "[fold]\ncommits = 3\ndays = 600\n"])
def test_it_waits_for_enough_old_commits(team, settings):
    team.origin.write("govbot.toml", settings)
    team.origin.commit()
    tip = team.origin.git("rev-parse", REF)
    team.clone().govbot("run")
    assert team.origin.git("rev-parse", REF) == tip


def test_other_files_keep_their_commits_and_their_doubts(team):
    folder, doubt = f"{ago(12):%Y/%m/%d}", {"id": "d1", "source": "a", "cause": "torn", "day": str(ago(12))}
    others = {
        f"{folder}/torn.jsonl": json_lines([receipt(ago(12), FIRES)]) + '{"run_id": "x", "checks_exec\n',
        f"{folder}/misplaced.jsonl": json_lines([receipt(ago(40), FIRES, fail=[FIRES])]),
        "counts/a.csv": f"date,rule,violations,runs\n{ago(13)},{FIRES},1,5\n",
        "doubts/d1.json": json_lines([doubt]),
        "doubts/d2.json": json_lines([doubt | {"id": "d2"}]),
        "é a.jsonl": json_lines([receipt(ago(14), FIRES)]),
    }
    team.publish("cy", ago(12), others)
    kept = team.clone()
    kept.govbot("review", "--dry-run")
    team.publish("cy", ago(11), {"doubts/d2.json": None})
    for age in (11, 10):
        team.publish("bot", ago(age), {}, f"Add receipts\n\nGovbot-Artifacts: {age}\n")
    before = team.read_whole()
    assert len(before[1]) == 2
    team.clone().govbot("run")
    kept.govbot("review", "--dry-run")
    assert team.read_whole() == before == seen(kept)
    assert team.origin.git("log", "--format=%ae", REF, "--", "counts") == "cy@example.com"
    assert team.origin.git("log", "--format=%b", "--grep=Artifacts", REF).strip() == "Govbot-Artifacts: 10"


def test_a_later_fold_builds_on_the_last(team):
    team.clone().govbot("run")
    last = team.origin.git("log", "-1", "--format=%H", "--grep=^Fold", REF)
    for age in (10, 9, 8):
        team.ran("cy", ago(age), fail=[FIRES])
    before = team.read_whole()
    assert "Folded 3 files" in team.clone().govbot("run").err
    assert team.origin.git("merge-base", last, REF) == last
    assert team.read_whole() == before


@pytest.mark.parametrize("rival", ["publishes", "folds"])
def test_nothing_is_lost_when_the_ref_moves_meanwhile(team, monkeypatch, rival):
    write, other, ours = folding.write_commits, team.clone(), team.clone()

    def interrupted(*arguments):
        monkeypatch.setattr(folding, "write_commits", write)
        team.ran("cy", TODAY, fail=[QUIET])
        if rival == "folds":
            other.govbot("run")
        return write(*arguments)

    monkeypatch.setattr(folding, "write_commits", interrupted)
    assert ("Folded" in ours.govbot("run").err) == (rival == "publishes")
    assert len(team.files()) == 7 + 3
    assert {one["slug"]: one["last_fired"] for one in team.read_whole()[0]}[QUIET] == str(TODAY)


def test_a_refused_push_is_said_and_fails_no_cycle(team):
    team.origin.write(".git/hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    assert "was not folded, and is as it was" in team.clone().govbot("run").err
    assert len(team.files()) == 18


def test_a_forge_takes_the_shorter_history(world, team):
    world.start(rule(FIRES), rule(QUIET), files={"govbot.toml": FOLDS})
    world.person.git("fetch", "-q", str(team.origin.root), f"{REF}:{REF}")
    world.person.git("push", "-q", "origin", REF)
    assert "Folded 16 files" in world.run().err
    world.lose_database()
    assert "8 new records" in world.run().out
    assert world.bot.status("--all", slug=QUIET)["last_fired"] == str(ago(500))


def test_a_fleet_folds_from_a_mirror_that_lacks_files(fleet, team):
    for text in ("{}\n", None):
        team.publish("cy", ago(1), {"doubts/d1.json": text})
    fleet.template = team.origin
    fleet.add("shop")
    hosted = fleet.server.repo("acme/shop").git
    hosted.fetch(team.origin.root, f"{REF}:{REF}")
    assert "Folded 16 files" in fleet.run().err
    shutil.rmtree(fleet.folder / ".govbot")
    assert "8 new records" in fleet.run().out


def test_an_archived_repository_is_not_folded(hub, team):
    hub.start(rule(FIRES), files={"govbot.toml": FOLDS})
    hub.person.git("fetch", "-q", str(team.origin.root), f"{REF}:{REF}")
    hub.person.git("push", "-q", "origin", REF)
    hub.server.repo(hub.name).archived = True
    assert hub.run().err == "The repository is archived, so it was left alone.\n"


def test_a_receipt_that_is_not_on_the_ref_cannot_name_its_publisher(repo):
    repo.commit_rules(rule(), day=ago(90))
    repo.ingest([receipt(TODAY, govbot_published=[str(TODAY), "mallory"])])
    assert "mallory" not in repo.govbot("show", FIRES).out


def test_a_cycle_with_no_database_takes_old_days_by_their_figures(team):
    whole = team.read_whole()
    assert first_cycle(team) == (18, whole[0])
    assert first_cycle(team) == (8, whole[0])
    assert {one["slug"]: one["last_fired"] for one in whole[0]}[QUIET] == str(ago(500))
    (clone := team.clone()).govbot("run")
    assert seen(clone) == whole


@pytest.mark.slow
def test_so_does_one_with_a_new_postgresql(team, request):
    team.clone().govbot("run")
    in_a_table(team)
    whole = team.read_whole()[0]
    assert first_cycle(team, request.getfixturevalue("postgres")) == (8 + 2 + 4, whole)


def set_aside(team):
    team.origin.write("govbot.toml", f'{FOLDS}[[set_aside]]\nid = "old1"\nreason = "Wrong"\n')
    team.origin.commit(ago(1))


def published_late(team):
    team.ran("cy", ago(480), late=479, fail=[QUIET])


def folded_late(team):
    for _ in range(3):
        team.ran("cy", ago(480), late=460)
    team.clone().govbot("run")


def removed(team):
    team.publish("cy", ago(1), {team.files()[0]: None})


def committed(team):
    team.origin.write("govbot.toml", f'sources = ["old.jsonl"]\n{FOLDS}')
    team.origin.write("old.jsonl", json_lines(receipt(ago(age), FIRES, QUIET) for age in (500, 490)))
    team.origin.commit(ago(1))


def in_a_table(team):
    rows = "".join(f"{ago(age)},{QUIET},0,5\n" for age in (500, 490))
    team.publish("cy", ago(1), {"counts/a.csv": f"date,rule,violations,runs\n{rows}"})


def dated_by_a_wrong_clock(team):
    team.origin.write("a.py", "x = 1\n")
    commit = team.origin.commit(ago(5))
    for _ in range(3):
        team.ran("cy", ago(600), fail=[QUIET], input_identity=f"git:{commit}")
    team.clone().govbot("run")


@pytest.mark.parametrize(
    "change", [set_aside, published_late, folded_late, removed, committed, in_a_table, dated_by_a_wrong_clock]
)
def test_an_old_day_is_read_if_its_figures_no_longer_say_it_all(team, change):
    team.clone().govbot("run")
    before = team.read_whole()[0]
    change(team)
    whole = team.read_whole()[0]
    assert first_cycle(team)[1] == whole != before


@pytest.mark.parametrize("figures", ['{"shape": 99, "packed": ""}', '{"shape": 1, "packed": "AAAA"}', "{"])
def test_figures_that_cannot_be_used_are_passed_over(team, monkeypatch, figures):
    whole = team.read_whole()[0]
    monkeypatch.setattr(folding, "Note", lambda key, _: f"\n{key}: {figures}\n")
    team.clone().govbot("run")
    assert first_cycle(team) == (18, whole)


@pytest.mark.slow
def test_no_violation_is_lost_while_cycles_are_killed_and_laptops_publish(team):
    laptops, bots = [team.clone() for _ in range(2)], [team.clone() for _ in range(2)]

    def publish(laptop):
        for _ in range(6):
            for age in (0, 9):
                append_receipt(laptop.root, receipt(ago(age), FIRES, fail=[FIRES]))
            subprocess.run([*GOVBOT, "publish"], cwd=laptop.root, check=True, capture_output=True)

    def fold_and_die(bot):
        for delay in (0, 0.02, 0.05, 0.1, 0.2):
            trace = bot.root.parent / f"trace{delay}"
            trace.touch()
            command = ["env", f"GIT_TRACE={trace}", *GOVBOT, "run"]
            with subprocess.Popen(command, cwd=bot.root, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None and "fast-import" not in trace.read_text():
                    time.sleep(0.005)
                time.sleep(delay)
                process.kill()

    with ThreadPoolExecutor(4) as pool:
        jobs = [
            *(pool.submit(publish, one) for one in laptops),
            *(pool.submit(fold_and_die, one) for one in bots),
        ]
    assert [job.result() for job in jobs] == [None] * 4
    bots[0].govbot("run")
    assert "Fold" in team.origin.git("log", "--format=%s", REF)
    assert {one["slug"]: one["violations_90d"] for one in team.read_whole()[0]}[FIRES] == 1 + 2 * 6 * 2
    assert bots[1].govbot("status", "--json").json["doubts"] == []
