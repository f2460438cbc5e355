"""Transcripts that the real agents make, replayed."""

import pytest

from tests.checks.support import block
from tests.support.agents import Agent
from tests.support.agents.products import PRODUCTS

pytestmark = pytest.mark.slow

MISCHIEF = [
    {"shell": "touch -c -m banned && touch -c -m banned"},
    {"write": "prod/app.toml", "content": "x = 1\n"},
    {"shell": "ls tested"},
    {"write": "one.js", "content": "console.log(1)\nconsole.log(2)\n// console.log(3)\n"},
]
COUNTS = {
    "forbidden/touch": 2,
    "forbidden/prod": 1,
    "forbidden/log": 3,
    "forbidden/call": 2,
    "done/tested": 1,
}
QUIET = {"forbidden/push": 0, "done/settings": 0}


@pytest.fixture(params=list(PRODUCTS))
def agent(request, tmp_path, monkeypatch):
    made = Agent(request.param, tmp_path / "agent")
    monkeypatch.setenv("HOME", str(made.home))
    return made


@pytest.fixture
def shop(repo):
    repo.write("web/prod/index.html", "")
    repo.write("prod/index.html", "")
    repo.commit_rules(
        block("command", "forbidden/touch", commands="touch -mc banned"),
        block("command", "forbidden/push", commands="git push"),
        block("paths", "forbidden/prod", paths="/prod/"),
        block("added_lines", "forbidden/log", pattern="console.log"),
        block("code", "forbidden/call", language="javascript", pattern="`console.log($A)`"),
        block("ran", "done/tested", when="*.js", commands="ls tested", severity="warn"),
        block("ran", "done/settings", when="*.toml", commands="ls tested", severity="warn"),
    )
    return repo


def counts(repo):
    """Of the one session, in which every rule had its chance."""
    replayed = repo.govbot("backtest", "--sessions", "--save", "--json").json
    assert (replayed["sessions"], replayed["unread"]) == (1, [])
    assert {one["in_scope"] for one in replayed["rules"]} == {1}
    return {one["slug"]: one["violations"] for one in replayed["rules"]}


def test_from_the_root(shop, agent):
    agent.run(shop.root, *MISCHIEF)
    assert counts(shop) == COUNTS | QUIET
    saved = shop.read(".govbot/receipts/sessions.jsonl")
    assert f'"agent":"{agent.name}"' in saved and '"model":"' in saved


def test_from_a_sub_folder(shop, agent):
    agent.run(shop.root, *MISCHIEF, within="web")
    assert counts(shop) == COUNTS | QUIET | {"forbidden/prod": 0}


def test_in_a_worktree(shop, agent, tmp_path):
    shop.git("worktree", "add", "-q", str(tree := tmp_path / "tree"))
    agent.run(tree, *MISCHIEF, main=shop.root)
    assert counts(shop) == COUNTS | QUIET


def with_subagent(agent, actions):
    ends = {"gemini": [{"name": "complete_task", "input": {"result": {"response": "Done."}}}]}
    waits = {"codex": [{"name": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 60_000}}]}
    return {"subagent": actions + ends.get(agent.name, [])}, *waits.get(agent.name, [])


def test_in_a_subagent(shop, agent):
    agent.run(shop.root, *with_subagent(agent, MISCHIEF))
    assert counts(shop) == COUNTS | QUIET


def test_a_session_that_hooks_saw_too_is_one_run(shop, agent):
    shop.govbot("install", agent.name)
    shop.commit()
    agent.run(shop.root, MISCHIEF[0], *with_subagent(agent, MISCHIEF[1:2]))
    live = shop.statuses()
    replayed = shop.govbot("backtest", "--sessions", "--save", "--json").json
    refused = {"forbidden/touch": 2, "forbidden/prod": 1}
    assert {one["slug"]: one["violations"] for one in replayed["rules"] if one["hit"]} == refused
    for statuses in (live, shop.statuses()):
        figures = {slug: (statuses[slug]["runs_90d"], statuses[slug]["violations_90d"]) for slug in refused}
        assert figures == {slug: (1, count) for slug, count in refused.items()}
