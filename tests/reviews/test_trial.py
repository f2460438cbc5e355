"""From an AGENTS.md and a history to a trial, with nothing ingested or published."""

import pytest

from govbot.git.command import Git
from tests.instructions.support import AGENTS, KIND, SLUG, WITHOUT, stated
from tests.support.forge import wait_for
from tests.support.repo import RULES, ago, rule

VENDOR = "forbidden/no-edit-vendor"
TOLD = "# Shop\n\n- Keep commits small.\n- Never edit `vendor/`.\n- No `console.log`.\n"


def grow(repo):
    """A team that has always left `vendor/` alone, and keeps adding `console.log`."""
    repo.write("AGENTS.md", TOLD)
    repo.commit(ago(200))
    for days in range(120, 0, -4):
        repo.write("app.js", f"console.log({days})\n")
        repo.commit(ago(days))
    repo.govbot("init", "--owner", "@writer")
    repo.govbot("adopt", "--write")
    repo.commit()


def test_a_silent_instruction_is_taken_out_and_put_back_when_it_is_broken(world):
    grow(world.person)
    world.person.git("push", "origin", "main")
    wait_for(lambda: not world.api("GET", "").get("empty"), "Gitea to notice the first push")
    world.run()
    lowering = world.the_pull()
    assert world.on_branch(lowering, "AGENTS.md") == TOLD.replace("- Never edit `vendor/`.\n", "").strip()
    assert "Agents will stop reading these words" in lowering.body and "replayed" in lowering.body
    world.merge(lowering.number)
    world.run()
    assert world.pulls() == []
    world.push("main", {"vendor/lib.c": "patched"})
    world.run()
    restoring = world.the_pull()
    assert restoring.title.endswith("restore 1") and world.on_branch(restoring, "AGENTS.md") == TOLD.strip()
    world.merge(restoring.number)
    world.run()
    assert world.pulls() == []
    assert world.main().read("AGENTS.md") == TOLD


def test_a_fleet_s_mirror_gathers_the_same_and_an_unchanged_one_gathers_nothing(fleet, monkeypatch):
    fleet.template.git("rm", "-rq", "docs")
    grow(fleet.template)
    fleet.add("a")
    fleet.run()
    rules = {one["slug"]: one for one in fleet.govbot("status", "--all", "--json").json["rules"]}
    assert (rules[VENDOR]["proposal"], rules["forbidden/no-console-log"]["violations_90d"]) == ("lower", 22)
    assert fleet.opened() == ["a"]
    fleet.run()
    commands, call = [], Git.call
    monkeypatch.setattr(
        Git, "call", lambda git, *given, **more: commands.append(given[0]) or call(git, *given, **more)
    )
    fleet.run()
    assert commands == ["fetch", "for-each-ref"]


@pytest.mark.parametrize(
    ("old", "new", "flag"),
    [("", "", "silent"), ("paths: vendor/", "paths: vendr/", "broken")],
)
def test_the_bot_runs_the_cases(repo, old, new, flag):
    grow(repo)
    repo.write(RULES, repo.read().replace(old, new))
    repo.commit()
    reviews = repo.govbot("review", "--json").json["reviews"]
    lowered = [one["slug"] for review in reviews for one in review["decisions"] if one["action"] == "lower"]
    assert flag in repo.status(slug=VENDOR)["flags"] and lowered == [VENDOR] * (flag == "silent")


def test_the_bot_runs_no_case_that_would_execute_the_repository_s_code(repo, tmp_path):
    repo.write("docs/agent-rules.cases/done/a.toml", '[[case]]\nkind = "must_fail"\n')
    repo.commit_rules(rule("done/a", check="run", pattern=None, run=f"touch {tmp_path}/ran"))
    repo.govbot("run")
    assert not (tmp_path / "ran").exists()


def test_a_pattern_that_runs_out_of_time_gives_no_silence(repo):
    grow(repo)
    repo.write("govbot.toml", "[check]\npattern_seconds = 0.05\n")
    repo.write(
        RULES,
        repo.read().replace("check: paths\n- paths: vendor/", "check: added_lines\n- pattern: `(a+)+$`"),
    )
    repo.write(
        f"docs/agent-rules.cases/{VENDOR}.toml", '[[case]]\nkind = "must_fail"\nwrite = { "x" = "a" }\n'
    )
    repo.commit()
    repo.govbot("run")
    assert repo.status(slug=VENDOR)["proposal"] == "lower"
    repo.write("slow.txt", "a" * 60 + "!\n")
    repo.commit()
    repo.govbot("run")
    assert "could not be replayed" in repo.status(slug=VENDOR)["reason"]


def test_comments_withhold_words_and_restore_a_deleted_rule(hub):
    kind = stated(KIND, "Be kind to reviewers.", check="judgement", pattern=None, expires_at=ago(1))
    hub.start(stated(expires_at=ago(1)), kind, files={"AGENTS.md": AGENTS}).run()
    pull = hub.the_pull()
    hub.comment(pull.number, f"/withhold {SLUG}\n/lower {KIND}")
    hub.run()
    assert hub.on_branch(pull, "AGENTS.md") == WITHOUT.strip() and "severity: info" not in hub.on_branch(pull)
    assert "nothing would watch it" in hub.said(pull)[0]
    hub.comment(pull.number, f"/delete {KIND}")
    hub.run()
    hub.merge(pull.number)
    assert hub.main().read("AGENTS.md") == "# Shop\n"
    hub.bot.govbot("prune")
    pull = hub.the_pull()
    hub.comment(pull.number, f"/restore {KIND}\n/restore {SLUG}")
    hub.run()
    assert hub.on_branch(pull, "AGENTS.md") == AGENTS.strip() and KIND in hub.on_branch(pull)
    hub.assert_settled()


def test_an_open_lowering_is_withdrawn_when_its_words_are_changed(hub):
    hub.start(stated(), quiet=[SLUG], files={"AGENTS.md": AGENTS}).run()
    pull = hub.the_pull()
    assert "1 untracked" in hub.issues()[0].body
    hub.push("main", {"AGENTS.md": AGENTS.replace("library code", "library code or tests")})
    hub.run()
    assert "or tests" in hub.on_branch(pull, "AGENTS.md")
    assert "withdrawn" in hub.said(pull)[-1]


def test_a_prune_withholds_words_and_brings_the_entries_up_to_date(hub):
    hub.start(stated(), quiet=[SLUG], files={"AGENTS.md": AGENTS}).bot.govbot("prune")
    pull = hub.the_pull()
    assert hub.on_branch(pull, "AGENTS.md") == WITHOUT.strip()
    assert "Be kind to reviewers." in hub.on_branch(pull) and "severity: info" in hub.on_branch(pull)
    assert "takes 6 of their 6 words" in pull.body and "is new, from `AGENTS.md`" in pull.body
    hub.run()
    hub.assert_settled()
