"""What a governed repository cannot make the bot do."""

import pytest

from tests.support.github import GitHub
from tests.support.repo import RULES, TODAY, json_lines, receipt, rule
from tests.support.world import SLUG, expired


def test_it_cannot_run_its_code(hub, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\n"
    rules = (
        expired("done/a", check="run", run=f"touch {tmp_path}/ran"),
        expired("done/b", check="checks.evil"),
    )
    files = {
        "checks.py": f"open('{tmp_path}/ran', 'w')",
        ".gitattributes": "* filter=evil diff=evil merge=evil\n",
    }
    hub.start(*rules, files=files)
    for hook in ("pre-push", "pre-commit", "reference-transaction", "post-index-change"):
        hub.bot.write(f".git/hooks/{hook}", script).chmod(0o755)
    hub.run()
    assert hub.pulls() and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "line",
    [
        'rule_file = "../x.md"',
        'sources = ["/etc"]',
        'policy_folder = "a/../../b"',
        '[prune]\nfolder = ".git/hooks"',
    ],
)
def test_its_settings_cannot_point_outside_it(hub, line):
    hub.start(rule(), files={"govbot.toml": line})
    assert "outside the repository" in hub.run(status=2).err


@pytest.mark.parametrize("key", ["database_url", "api_url", "token", "forge"])
def test_its_settings_cannot_choose_a_database_or_a_forge(hub, key):
    hub.start(rule(), files={"govbot.toml": f'{key} = "http://127.0.0.1:1"'})
    assert f"{key} is not a setting" in hub.run(status=2).err


@pytest.mark.parametrize(
    "link", [RULES, "govbot.toml", "policy/secret.toml", "reports/runs.jsonl", "reports"]
)
def test_its_links_are_not_followed(fleet, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "runs.jsonl").write_text(json_lines([receipt(TODAY, "done/a", detail="hunter2")]))
    repo = fleet.template
    repo.write("govbot.toml", 'sources = ["reports"]')
    path = repo.root / link
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(outside if link == "reports" else outside / "runs.jsonl")
    repo.commit()
    fleet.add("a")
    for ran in (fleet.run(status=None), repo.govbot("run", status=None)):
        assert "link" in ran.err and "hunter2" not in ran.out + ran.err and "1 new" not in ran.out


def test_its_state_folder_cannot_be_a_link(repo, tmp_path):
    repo.commit_rules(rule())
    (tmp_path / "elsewhere").mkdir()
    (repo.root / ".govbot").symlink_to(tmp_path / "elsewhere")
    repo.govbot("run", status=2)
    assert not list((tmp_path / "elsewhere").iterdir())


def test_its_receipts_count_for_no_other_repository(hub):
    hub.start(rule())
    theirs = json_lines([receipt(TODAY, contract_id="acme/victim")])
    hub.person.git("switch", "--orphan", "forged")
    hub.person.write("2027/forged.jsonl", theirs)
    hub.person.commit()
    hub.person.git("push", "origin", "HEAD:refs/govbot/receipts")
    hub.run()
    (status,) = hub.bot.govbot("status", "--all", "--json").json["rules"]
    assert (status["repo"], status["runs_90d"]) == (hub.name, 1)


def test_its_name_setting_cannot_aim_the_token_at_another_repository(hub):
    hub.server.create_repo("acme/victim")
    hub.start(expired("done/a"))
    hub.bot.write("govbot.toml", 'repo = "acme/victim"')
    hub.run()
    assert hub.pulls() and not any("victim" in request.path for request in hub.server.requests)


def test_the_token_goes_to_no_other_host(hub, monkeypatch):
    hub.start(rule(), quiet=[SLUG])
    with GitHub() as other:
        other.create_repo(hub.name, source=hub.person.root)
        heard = []
        monkeypatch.setattr("tests.support.github.transport.answer", lambda _, request: heard.append(request))
        hub.bot.git("remote", "set-url", "origin", f"{other.url}/{hub.name}.git")
        assert hub.env["GOVBOT_TOKEN"] not in hub.run(status=3).err
    assert heard and not any("authorization" in map(str.lower, request.headers) for request in heard)
