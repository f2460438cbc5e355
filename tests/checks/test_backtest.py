"""`govbot backtest`."""

import pytest

from govbot.checker import backtest as backtests
from tests.checks.support import SLUG, block
from tests.support.repo import RULES, Repo, ago, receipt

PRINTS = block("added_lines", pattern="print", in_="*.py", created_at=ago(45))


@pytest.fixture
def history(repo):
    steps = [(60, "a.py", "print\nprint"), (50, "b.md", "print"), (40, "c.py", "x"), (30, "d.py", "print")]
    for days, path, text in [*steps, (20, "e.py", "x"), (10, "f.py", "x")]:
        repo.write(path, text)
        repo.commit(ago(days), f"feat: {path}")
    repo.write(RULES, PRINTS + block("command", "forbidden/npm", pattern="npm"))
    return repo


@pytest.mark.parametrize("part", [2, 100])
def test_it_counts_scope_hits_and_silence(history, monkeypatch, part):
    monkeypatch.setattr(backtests, "_task_size", lambda *_: part)
    found = history.govbot("backtest", "--json").json
    [rule] = found["rules"]
    assert [rule[key] for key in ("in_scope", "hit", "violations", "longest_silence_days")] == [5, 2, 3, 30]
    assert [example["place"] for example in rule["examples"]] == ["d.py:1", "a.py:1"]
    assert list(found["not_replayed"]) == ["forbidden/npm"]
    assert not (history.root / ".govbot").exists()


def test_it_warns_of_a_rule_that_would_stop_too_much(history):
    assert "would have stopped 33%" in history.govbot("backtest").out
    assert "would have stopped" not in history.govbot("backtest", "--since", ago(25)).out
    assert history.govbot("backtest", "--as-of", ago(35), "--json").json["commits"] == 3


def test_a_merge_is_one_change_with_its_branch_s_messages(repo):
    repo.commit(ago(9), "feat: start")
    repo.git("checkout", "-qb", "side")
    for text in ("print", "print again"):
        repo.write("a.py", text)
        repo.commit(ago(8), "wip")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "-m", "Merge", "side", day=ago(7))
    repo.commit(ago(6), "feat: nothing")
    repo.write(RULES, PRINTS + block("message", "done/m", require="^feat"))
    found = repo.govbot("backtest", "--json").json
    assert (found["commits"], [(r["hit"], r["violations"]) for r in found["rules"]]) == (3, [(1, 1), (1, 2)])


def test_the_end_of_a_shallow_clone_is_not_a_change(history, tmp_path):
    clone = Repo(tmp_path / "clone", f"file://{history.root}", "--depth=2")
    clone.write(RULES, PRINTS)
    clone.git("remote", "remove", "origin")  # or it would be deepened
    ran = clone.govbot("backtest", "--json")
    assert (ran.json["commits"], ran.json["rules"][0]["hit"], "shallow" in ran.err) == (1, 0, True)


def test_saved_passes_count_on_days_with_no_live_run_and_saving_changes_nothing_twice(history):
    history.commit(ago(46))
    history.ingest([receipt(ago(10), SLUG)])
    assert history.govbot("backtest", "--save", "--json").json["saved"] == 4
    status = history.status(slug=SLUG)
    assert [status[key] for key in ("violations_90d", "quiet_replayed", "quiet_runs")] == [1, 1, 2]
    assert "already has" in history.govbot("backtest", "--save").out
    assert history.status(slug=SLUG) == status
    assert "replayed" in history.govbot("show", SLUG).out


def test_saving_after_a_new_rule_adds_it_and_doubles_nothing(history):
    history.govbot("backtest", "--save")
    before = history.status(slug=SLUG)
    history.write(RULES, PRINTS + block("paths", "forbidden/md", paths="b.md", created_at=ago(55)))
    history.govbot("backtest", "--save")
    after = history.statuses()
    assert (after[SLUG], after["forbidden/md"]["violations_90d"]) == (before, 1)


def test_a_repository_with_no_commit_has_nothing_to_replay(repo):
    repo.write(RULES, PRINTS)
    assert "Nothing was replayed" in repo.govbot("backtest", "--save").out


def test_a_check_that_was_added_later_is_replayed_from_the_rule_s_creation(history):
    rules = history.read()
    history.commit_rules(block("judgement", created_at=ago(45)))
    history.commit_rules(rules)
    history.govbot("backtest", "--save")
    status = history.status(slug=SLUG)
    assert [status[key] for key in ("violations_90d", "runs_90d", "quiet_runs", "quiet_days")] == [
        1,
        4,
        2,
        30,
    ]


def test_a_replay_goes_with_its_definition(history):
    history.govbot("backtest", "--save")
    history.write(RULES, PRINTS.replace("pattern: print", "pattern: echo"))
    assert history.status(slug=SLUG)["runs_90d"] == 0


def test_with_nothing_to_save_it_says_why_in_a_line_or_two(history):
    history.write(RULES, "".join(block("judgement", f"done/r{n}") for n in range(90)))
    out = history.govbot("backtest", "--save").out
    assert "no rule has a check on diffs" in out and len(out) < 200


@pytest.mark.parametrize("is_partial", [False, True])
def test_a_file_that_git_lacks_is_passed_over_and_is_no_pass(history, is_partial):
    history.write("g.py", "only here")
    history.write("h.md", "beside it")
    history.commit(ago(5))
    history.git("rm", "-q", "g.py")
    history.commit(ago(4))
    blob = history.git("rev-parse", "HEAD~:g.py")
    (history.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    if is_partial:
        history.git("remote", "add", "origin", history.root / "gone")
        history.git("config", "remote.origin.promisor", "true")
    [rule] = history.govbot("backtest", "--json").json["rules"]
    assert (rule["in_scope"], rule["hit"], rule["errors"]) == (5, 2, 1)
    assert "a file is missing" in history.govbot("backtest").out
