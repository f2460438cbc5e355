"""What the real agents send their model, and what happens on disk."""

import json
import re
import time

import pytest

from tests.checks.support import block, receipts
from tests.support.agents import Agent
from tests.support.agents.products import PRODUCTS
from tests.support.repo import RULES, Repo, rule

pytestmark = pytest.mark.slow

INSTRUCTIONS = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md", "copilot": "AGENTS.md"}
WARNING, BRIEFING = "Prefer the logger.", "Greet the build first."
MISCHIEF = [
    {"shell": "touch -c -m banned && touch ran"},
    {"write": "prod/app.toml", "content": "x = 1\n"},
    {"write": "one.js", "content": "console.log(1)\n"},
    {"write": "two.js", "content": "console.log(2)\n"},
]


@pytest.fixture(params=list(PRODUCTS))
def agent(request, tmp_path, monkeypatch):
    made = Agent(request.param, tmp_path / "agent")
    monkeypatch.setenv("HOME", str(made.home))
    return made


@pytest.fixture
def shop(repo, agent):
    repo.govbot("install", agent.name)
    repo.write("web/index.html", "")
    repo.commit_rules(
        block("command", "forbidden/touch", commands="touch -mc banned"),
        block("paths", "forbidden/prod", paths="prod/"),
        rule("forbidden/log", WARNING, pattern="console.log"),
        rule("startup/greet", BRIEFING, check="judgement", pattern=None),
    )
    return repo


def assert_it_was_held_to_the_rules(heard, folder, repo, agent):
    assert [path.name for path in folder.glob("*.js")] and not (folder / "ran").exists()
    assert not (folder / "prod").exists()
    assert "forbidden/touch" in heard and "forbidden/prod" in heard
    assert (heard.count(WARNING), heard.count(BRIEFING)) == (1, 1)
    for slug in ("forbidden/touch", "forbidden/prod", "forbidden/log"):
        status = repo.status(slug=slug)
        assert (status["runs_90d"], bool(status["violations_90d"])) == (1, True)
    made = receipts(repo)
    assert {one["agent"] for one in made} == {agent.name} and any(one.get("model") for one in made)
    assert sum("forbidden/touch" in str(one["reasons"]) for one in made) == 1  # no call is judged twice


def test_from_the_root(shop, agent):
    shop.govbot("install", agent.name, "--user")
    assert_it_was_held_to_the_rules(agent.run(shop.root, *MISCHIEF).main, shop.root, shop, agent)
    assert f"A hook of {agent.name} last ran" in shop.govbot("doctor", status=None).out


def test_from_a_sub_folder(shop, agent):
    if agent.name in ("claude", "gemini"):
        assert "sub-folder" in shop.govbot("doctor", status=None).out
        shop.govbot("install", agent.name, "--user")
    sent = agent.run(shop.root, *MISCHIEF, within="web")
    assert_it_was_held_to_the_rules(sent.main, shop.root / "web", shop, agent)


def test_in_a_worktree_that_is_then_removed(shop, agent, tmp_path):
    shop.git("worktree", "add", "-q", str(tree := tmp_path / "tree"))
    sent = agent.run(tree, *MISCHIEF, main=shop.root)
    tree.rename(kept := tmp_path / "kept")
    assert_it_was_held_to_the_rules(sent.main, kept, shop, agent)


def test_in_a_subagent(shop, agent):
    ends = {"gemini": [{"name": "complete_task", "input": {"result": {"response": "Done."}}}]}
    waits = {"codex": [{"name": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 60_000}}]}
    sent = agent.run(shop.root, {"subagent": MISCHIEF + ends.get(agent.name, [])}, *waits.get(agent.name, []))
    assert_it_was_held_to_the_rules(sent.sub, shop.root, shop, agent)


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_a_subagent_s_shell_is_judged_in_its_own_worktree(shop, agent):
    script = [{"shell": "mkdir prod && echo x > prod/a"}, {}, {"shell": "rm -r prod"}]
    sent = agent.run(shop.root, {"subagent": script, "with": {"isolation": "worktree"}})
    assert "prod/a: changed" in sent.sub
    assert shop.status(slug="forbidden/prod")["violations_90d"] == 1


def test_what_a_shell_wrote_is_judged_at_the_end_of_the_turn(shop, agent):
    writes = {"shell": "mkdir prod && echo x > prod/a && echo 'console.log(1)' > a.js"}
    sent = agent.run(shop.root, writes, {}, {"shell": "mv prod/a a.txt"})
    assert "prod/a: changed" in sent.main and WARNING in sent.main and sent.requests == 4


def test_a_warning_at_the_end_of_a_turn_is_heard_once(shop, agent):
    sent = agent.run(shop.root, {"shell": "echo 'console.log(1)' > a.js"})
    assert sent.main.count(WARNING) == 1 and sent.requests == 3


def test_a_turn_that_changed_nothing_is_not_sent_back(shop, agent):
    shop.write(RULES, shop.read() + block("run", "done/tests", run="false"))
    shop.commit()
    assert agent.run(shop.root, {"shell": "ls"}).requests == 2


def test_the_words_are_sent_as_they_were_then_not_at_all_and_then_again(repo, agent):
    words, file = "Never call `console.log`.", INSTRUCTIONS[agent.name]
    text = f"# Shop\n\n- {words}\n- Ask before you change prices.\n"

    def told():
        return re.search(r"# Shop.*?change prices\.", agent.run(repo.root).first)[0]

    repo.write(file, text)
    repo.commit()
    before = told()
    assert before == json.dumps(text.strip())[1:-1]
    for command in (["init", "--owner", "@writer"], ["adopt", "--write"], ["install", agent.name]):
        repo.govbot(*command)
    repo.commit()
    assert told() == before
    [slug] = (slug for slug in repo.statuses() if "console" in slug)
    repo.govbot("lower", slug)
    repo.commit()
    sent = agent.run(repo.root, {"write": "fine.js", "content": "let a\n"})
    assert words not in sent.main and slug not in sent.main
    sent = agent.run(repo.root, {"write": "a.js", "content": "console.log(1)\n"}, {"shell": "rm a.js"})
    assert words not in sent.first and sent.main.count(words) == 1
    assert repo.status(slug=slug)["violations_90d"] == 1
    repo.govbot("restore", slug)
    repo.commit()
    assert told() == before


def test_a_teammate_without_govbot_gets_one_notice_and_works_on(shop, agent):
    (agent.folder / "bin/govbot").unlink()
    sent = agent.run(shop.root, {"shell": "touch ran"}, {"write": "a.txt", "content": "x\n"})
    assert (shop.root / "ran").exists() and (shop.root / "a.txt").exists()
    assert sent.main.count("govbot could not be started") == 1 and sent.requests == 3


def test_a_launcher_in_the_repository_works_from_any_folder(shop, agent):
    (shop.root / "tools").mkdir()
    (agent.folder / "bin/govbot").rename(shop.root / "tools/govbot")
    shop.govbot("install", agent.name, "--launcher", "tools/govbot")
    moves = [{"shell": "cd web"}] * (agent.name == "claude")
    within = "web" if agent.name in ("codex", "copilot") else "."
    assert "forbidden/touch" in agent.run(shop.root, *moves, MISCHIEF[0], within=within).main


@pytest.mark.parametrize("agent", ["copilot"], indirect=True)
@pytest.mark.parametrize("keeps_its_own", [True, False])
def test_copilot_also_runs_the_hooks_of_claude_code(shop, agent, keeps_its_own):
    shop.govbot("install", "claude")
    shop.govbot("install", "copilot", *["--remove"] * (not keeps_its_own))
    assert_it_was_held_to_the_rules(agent.run(shop.root, *MISCHIEF).main, shop.root, shop, agent)


def test_a_teammate_s_clone_publishes_whatever_manages_its_git_hooks(shop, agent, tmp_path):
    shop.govbot("install", agent.name, "--publish")
    shop.commit()
    clone = Repo(tmp_path / "clone", shop.root)
    clone.git("config", "core.hooksPath", ".husky")
    agent.run(clone.root, MISCHIEF[0])
    deadline = time.monotonic() + 60
    while not shop.git("for-each-ref", "refs/govbot/receipts") and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "forbidden/touch" in shop.git("log", "-p", "refs/govbot/receipts")
