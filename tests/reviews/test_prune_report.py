"""What the prune offers a set that is over its budget, and what it tells of the quarter."""

from tests.instructions.support import stated
from tests.support.repo import TODAY, ago, receipt, rule, span
from tests.support.world import SLUG

UNCHECKED = {"check": "judgement", "pattern": None}
WORDS = {
    "a/stale": "Run `tools/seed.py` and `tools/load.py` after each schema change.",
    "a/linted": "Leave no unused imports.",
    "a/ignored": "Never call `print`.",
    "a/oldest": "Always be kind to reviewers.",
    "a/newer": "Always explain your reasons.",
    "a/guard": "Never commit a secret.",
}


def report(repo):
    return repo.govbot("prune", "--dry-run", "--json").json


def test_candidates_are_ranked_with_their_reasons_and_nothing_is_changed(repo):
    repo.write("govbot.toml", "[prune]\nbudget = 2\n")
    repo.write("AGENTS.md", "".join(f"- {words}\n" for words in WORDS.values()))
    for path in ("tools/seed.py", "tools/load.py", "old/app.py"):
        repo.write(path, f"# {path}\n")
    repo.write("old/AGENTS.md", "- Always keep the old API.\n")
    fields = {
        "a/linted": {"check": "external", "pattern": None},
        "a/ignored": {},
        "a/oldest": UNCHECKED | {"created_at": ago(900)},
        "a/guard": UNCHECKED | {"created_at": ago(999), "deterrent": "yes"},
    }
    entries = [stated(slug, words, **fields.get(slug, UNCHECKED)) for slug, words in WORDS.items()]
    untouched = stated("a/untouched", "Always keep the old API.", stated_in="old/AGENTS.md", **UNCHECKED)
    repo.commit_rules(*entries, untouched, day=ago(300))
    repo.git("rm", "-q", "tools/seed.py")
    repo.commit(ago(10))
    repo.ingest(receipt(day, "a/linted", "a/ignored", fail=["a/ignored"]) for day in span(ago(25), TODAY))
    found = report(repo)
    ranked = [(one["slug"], one["kind"], one["words"]) for one in found["candidates"]]
    assert ranked == [
        ("a/stale", "stale", 8),
        ("a/linted", "enforced", 4),
        ("a/ignored", "ineffective", 3),
        ("a/untouched", "untouched", 5),
        ("a/oldest", "oldest", 5),
    ]
    assert found["size_after"] == 7 and "`/withhold a/linted`" in repo.govbot("prune", "--dry-run").out
    repo.write("govbot.toml", "[prune]\nbudget = 7\n")
    repo.commit()
    assert report(repo)["candidates"] == []


def test_it_tells_what_agents_load_and_sets_the_quarter_beside_the_one_before(repo):
    repo.write("AGENTS.md", "- Never call `print`.\n- Always be kind.\n")
    repo.write("policy/refunds.toml", 'version = "1"\nmost = 50\n')
    repo.commit_rules(
        stated(text="Never call `print`."),
        stated("a/kind", "Always be kind.", owner="@b", **UNCHECKED),
        day=ago(400),
    )
    repo.ingest([receipt(ago(100), fail=[SLUG]), *(receipt(day) for day in span(ago(95), TODAY))])
    repo.write("policy/refunds.toml", 'version = "2"\nmost = 80\n')
    repo.govbot("lower", SLUG, "--words-only")
    repo.git("commit", "-qa", "-F", ".govbot/DECISION_MSG")
    found = report(repo)
    [codex] = (one for one in found["agents"] if one["agent"] == "Codex")
    assert (codex["by_month"][0], codex["words_before"], codex["words"]) == (6, 6, 3)
    figures = [
        (one["violations"], one["withheld"], one["with_evidence"])
        for one in (found["last_period"], found["this_period"])
    ]
    assert figures == [(1, 0, 1), (0, 1, 1)]
    assert [(one["owner"], one["with_evidence"]) for one in found["owners"]] == [("@b", 0), ("@writer", 1)]
    assert [(one["old"], one["new"]) for one in found["policy_changes"]] == [("50", "80")]
    [line] = (one for one in found["rules"] if one["slug"] == SLUG)
    assert line["runs"] == repo.status()["runs_90d"] == 90
    assert f"# Agent rules, {ago(89)} to {TODAY}" in repo.govbot("prune", "--dry-run").out


def test_each_owner_whose_rule_it_weakens_is_asked(hub):
    hub.start(rule(), rule("a/other", owner="@maintainer"), quiet=[SLUG, "a/other"]).bot.govbot("prune")
    assert hub.the_pull().reviewers == ["maintainer", "writer"]
