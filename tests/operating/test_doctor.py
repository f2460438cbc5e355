import os
import sys

from tests.checks.support import hook
from tests.support.repo import RULES, TODAY, Repo, ago, json_lines, receipt, rule


def findings(repo, status):
    checks = repo.govbot("doctor", "--json", status=status).json["checks"]
    return [f"{one['level']} {one['subject']}: {one['finding']} {one['fix']}" for one in checks]


def test_a_sound_set_up_has_nothing_to_mend(world, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # noqa: PTH120
    repo = world.start(rule()).main()
    repo.govbot("install", "claude", "--publish")
    repo.govbot("install", "claude", "--user")
    hook(repo, "SessionStart")
    repo.write(".govbot/receipts/a.jsonl", json_lines([receipt(TODAY)]))
    repo.govbot("publish")
    found = findings(repo, 0)
    assert all(line.startswith("ok") for line in found), found
    assert {line.split()[1] for line in found} == {
        "git:",
        "history:",
        "rules:",
        "hooks:",
        "sources:",
        "database:",
        "forge:",
    }


def test_each_fault_is_named_with_its_fix_and_none_hides_another(repo, tmp_path, monkeypatch):
    repo.commit_rules(rule(), day=ago(9))
    repo.govbot("lock")
    repo.commit()
    clone = Repo(tmp_path / "clone", f"file://{repo.root}", "--depth=1")
    clone.write(RULES, rule(severity="info"))
    clone.write("govbot.toml", 'sources = ["old", "absent"]')
    os.utime(clone.write("old/runs.jsonl", ""), (0, 0))
    monkeypatch.setenv("GOVBOT_DATABASE_URL", "postgresql://127.0.0.1:1/none")
    found = "\n".join(findings(clone, 1))
    for expected in (
        *("git fetch --unshallow", "Run `govbot lock`", "govbot install", "old has not changed since 1970"),
        *("absent: there is no such file", "problem database", "set GOVBOT_FORGE"),
    ):
        assert expected in found


def test_a_token_that_is_refused_or_cannot_push_is_a_problem(world, monkeypatch):
    repo = world.start(rule()).main()
    monkeypatch.setenv("GOVBOT_TOKEN", world.server.token("reader"))
    assert "reader cannot push" in "".join(findings(repo, 1))
    monkeypatch.setenv("GOVBOT_TOKEN", "hunter2")
    found = "".join(findings(repo, 1))
    assert "401" in found and "hunter2" not in found


def test_a_fleet_is_examined_and_its_failures_are_named(fleet):
    fleet.add("a", "b")
    fleet.govbot("doctor", "--fleet", "fleet.toml")
    fleet.server.fail_path("/repos/acme/a/", 500)
    fleet.run(status=3)
    assert fleet.govbot("health", "--json").json["failing"] == ["acme/a"]
    fleet.govbot("health", "--strict", status=1)
    fleet.describe('repositories = ["acme/b", "acme/gone"]\n')
    said = fleet.govbot("doctor", "--fleet", "fleet.toml", status=1).out
    assert "acme/a: The forge answered 500" in said and "acme/gone: The forge answered 404" in said
