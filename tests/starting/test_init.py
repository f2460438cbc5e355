import re
import shlex
from pathlib import Path

import pytest
import yaml

from govbot.rules.rule import CATEGORIES
from govbot.settings.file import read_settings
from govbot.settings.keys import Settings
from tests.support.repo import Repo, ago, govbot, rule


def test_the_starter_rules_are_stated_in_agents_md_and_work_here(repo):
    repo.write("Makefile", "test:\n\t@test ! -e broken\n")
    repo.write("go.mod", "module shop\n")
    repo.commit()
    assert "Next:" in repo.govbot("init", "--owner", "@acme/shop").out
    statuses = repo.statuses().values()
    assert {(one["category"], one["owner"]) for one in statuses} == {
        (c, "@acme/shop") for c in CATEGORIES[:5]
    }
    assert repo.read("AGENTS.md").count("\n") == 5 and "agent-rules" not in repo.read("AGENTS.md")
    assert {(*one["stated_in"], one["withheld_since"]) for one in statuses} == {("AGENTS.md", None)}
    assert repo.govbot("lint").out.startswith("0 errors, 0 warnings")
    repo.commit()

    def failing():
        reasons = repo.govbot("check", "--json").json.get("reasons", [])
        return {reason["rule"] for reason in reasons if reason["result"] not in ("pass", "not_applicable")}

    repo.write("main.go", "package main\n")
    assert failing() == set()
    repo.write("broken", "-----BEGIN " + "RSA PRIVATE KEY-----\n")
    repo.write("go.mod", "module other\n")
    assert failing() == {"forbidden/no-private-keys", "done/tests-pass", "approval/dependencies"}


def test_it_overwrites_nothing(repo):
    for path in ("govbot.toml", "AGENTS.md", ".github/workflows/govbot-check.yml"):
        repo.write(path, "# mine\n")
    repo.commit_rules(rule())
    assert "default_owner" in repo.govbot("init", "--ci", "--publish", "--owner", "@new").err
    assert repo.git("status", "--porcelain") == "M govbot.toml\n?? .github/workflows/govbot-cycle.yml"
    assert repo.read("govbot.toml") == "publish = true\n# mine\n"
    assert "govbot publish" in repo.read(".git/hooks/pre-push")


def test_it_can_add_an_agents_hooks(repo):
    repo.govbot("init", "--agent", "claude")
    assert "govbot hook claude" in repo.read(".claude/settings.json")


def test_the_commented_settings_are_the_defaults(repo):
    assert "Nobody owns" in repo.govbot("init").err
    uncommented, count = re.subn(r"(?m)^# (\w+ = )", r"\1", repo.read("govbot.toml"))
    assert count > 5
    assert read_settings(uncommented.encode()) == Settings()


@pytest.mark.parametrize("leave", [Path.mkdir, Path.touch])
def test_it_needs_a_real_repository(tmp_path, leave):
    leave(tmp_path / ".git")
    (tmp_path / "below").mkdir()
    assert "git init" in govbot(tmp_path / "below", "init", status=2).err
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".git", "below"]


def test_the_quickstart_leads_to_a_review_with_evidence(repo, tmp_path):
    repo.write("AGENTS.md", "- Never edit `vendor/`.\n- Keep commits small.\n")
    repo.commit(ago(200))
    repo.write("vendor/lib.c", "")
    repo.commit(ago(190))
    for days in range(180, 0, -6):
        repo.write("app.py", f"version = {days}\n")
        repo.commit(ago(days))
    clone = Repo(tmp_path / "clone", repo.root)
    page = (Path(__file__).parents[2] / "docs/quickstart.md").read_text(encoding="utf-8")
    printed = {}
    for line in "".join(re.findall(r"(?s)```sh\n(.*?)```", page)).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        printed[arguments[0]] = {"git": clone.git, "govbot": clone.govbot}[program](*arguments)
    status = clone.status(slug="forbidden/no-edit-vendor")
    assert (status["last_fired"], status["proposal"]) == (str(ago(190)), "lower")
    assert "forbidden/no-edit-vendor" in printed["review"].out
    assert "replayed" in printed["review"].out


def test_where_there_are_instructions_it_writes_only_the_settings(repo):
    repo.write("web/CLAUDE.md", "Schreibe kurze Funktionen.\n")
    repo.commit()
    assert "govbot adopt" in repo.govbot("init").out
    assert repo.git("status", "--porcelain") == "?? govbot.toml"


def test_the_cycle_watches_the_rule_file_where_the_settings_put_it(repo):
    repo.write("govbot.toml", 'rule_file = "c++/rules.md"\n')
    repo.govbot("init", "--ci")
    triggers = yaml.load(repo.read(".github/workflows/govbot-cycle.yml"), yaml.BaseLoader)["on"]
    assert {"govbot.toml", r"c\+\+/rules**", "**/AGENTS.md"} <= set(triggers["push"]["paths"])
