"""`backtest --sessions`: which sessions are replayed, what they count for, and what is kept."""

import shutil
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest

from tests.checks.support import block, hook
from tests.support.repo import RULES, TODAY, Repo, ago, json_lines

PUSH, PROD, LOG, CALL, TESTED = (
    "forbidden/push",
    "forbidden/prod",
    "forbidden/log",
    "forbidden/call",
    "done/tested",
)


class Session:
    """A transcript of Claude Code's, written as it grows."""

    seconds = count()

    def __init__(self, folder, day=None, parent=None):
        self.folder, self.day, self.is_subagent = folder, day or ago(1), bool(parent)
        self.id = parent.id if parent else str(uuid4())
        name = f"{self.id}/subagents/agent-helper.jsonl" if parent else f"{self.id}.jsonl"
        self.file = Path.home() / ".claude/projects/shop" / name
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.add("user", {"content": "A private prompt."})

    def append(self, text):
        with self.file.open("a") as file:
            file.write(text)
        return self

    def add(self, kind, message, **more):
        minutes, seconds = divmod(next(self.seconds) % 3_600, 60)
        record = {"type": kind, "message": message, "timestamp": f"{self.day}T00:{minutes:02}:{seconds:02}Z"}
        whose = {"cwd": str(self.folder), "sessionId": self.id, "isSidechain": self.is_subagent}
        return self.append(json_lines([record | whose | {"uuid": str(uuid4())} | more]))

    def call(self, tool, error="", details=None, **given):
        use = {"type": "tool_use", "id": str(uuid4()), "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": error, "is_error": bool(error)}
        self.add("assistant", {"model": "opus", "content": [use]})
        return self.add("user", {"content": [result]}, toolUseResult=details)

    def shell(self, line, error=""):
        return self.call("Bash", error, command=line)

    def write(self, path, content="let a\n", error=""):
        return self.call("Write", error, file_path=str(self.folder / path), content=content)

    def edit(self, path, old, new, **details):
        return self.call(
            "Edit", "", details, file_path=str(self.folder / path), old_string=old, new_string=new
        )

    def end(self, reason="end_turn"):
        return self.add("assistant", {"content": [{"type": "text", "text": "Done."}], "stop_reason": reason})


@pytest.fixture
def shop(repo):
    repo.write("web/index.html", "")
    repo.commit_rules(
        block("command", PUSH, commands="git push"),
        block("paths", PROD, paths="/prod/"),
        block("added_lines", LOG, pattern="console.log"),
        block("code", CALL, language="javascript", pattern="`alert($A)`"),
        block("ran", TESTED, when="*.js", commands="npm test"),
        day=ago(30),
    )
    return repo


def replay(repo, *arguments):
    return repo.govbot("backtest", "--sessions", "--json", *arguments).json


def figures(repo, slug, *arguments):
    """Its sessions in scope, and its violations."""
    rules = replay(repo, *arguments)["rules"]
    return next(((one["in_scope"], one["violations"]) for one in rules if one["slug"] == slug), (0, 0))


def stored(repo, slug=PUSH):
    status = repo.status(slug=slug)
    return status["runs_90d"], status["violations_90d"]


def test_a_session_is_one_run_a_day_with_its_worst_call(shop):
    session = Session(shop.root, ago(3)).shell("git push").shell("git push a; git push b").shell("ls")
    session.day = ago(2)
    session.shell("ls")
    assert figures(shop, PUSH) == (2, 2)
    assert figures(shop, PUSH, "--since", ago(2)) == (1, 0)
    assert figures(shop, PUSH, "--as-of", ago(3)) == (1, 2)


def test_a_trigger_must_match_in_the_same_call(repo):
    repo.commit_rules(block("command", PUSH, commands="git push", trigger="^make"))
    session = Session(repo.root).shell("make").shell("git push")
    assert figures(repo, PUSH) == (1, 0)
    session.shell("make && git push")
    assert figures(repo, PUSH) == (1, 1)


def test_only_this_repository_s_sessions_count(shop, tmp_path):
    shop.git("worktree", "add", "-q", str(tree := tmp_path / "tree"))
    (link := tmp_path / "link").symlink_to(shop.root)
    others = [Repo(tmp_path / "shop-two").root, Repo(shop.root / "vendor/lib").root, tmp_path]
    for folder in (shop.root, shop.root / "web", tree, link, shop.root / ".claude/worktrees/gone", *others):
        Session(folder).write("prod/a").shell("git push")
    shutil.rmtree(tree)
    assert (figures(shop, PUSH), figures(shop, PROD)) == ((5, 5), (5, 4))


def test_work_in_a_nested_repository_is_left_out(shop):
    session = Session(shop.root).shell("ls").write("lib/a.js", "console.log(1)\n")
    session.folder = Repo(shop.root / "lib").root
    session.shell("git push")
    assert (figures(shop, PUSH), figures(shop, LOG)) == ((1, 0), (0, 0))


def test_a_folder_that_is_gone_gives_no_pass(shop):
    Session(shop.root / "trees/gone").write("prod/a").shell("git push")
    assert (figures(shop, PUSH), figures(shop, PROD)) == ((1, 1), (0, 0))


def test_its_folder_can_be_moved(shop, tmp_path, monkeypatch):
    Session(shop.root).shell("git push")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str((Path.home() / ".claude").rename(tmp_path / "elsewhere")))
    assert figures(shop, PUSH) == (1, 1)


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_fork_s_copy_of_history_is_not_counted_again(shop, is_marked):
    first, fork = Session(shop.root).shell("git push"), Session(shop.root)
    mark = f', "requestSessionId": "{first.id}"' * is_marked
    copied = first.file.read_text().replace(f'"{first.id}"', f'"{fork.id}"{mark}')
    fork.append(copied) if is_marked else fork.file.write_text(copied)
    fork.shell("ls")
    assert figures(shop, PUSH) == (2, 1)


def test_a_subagent_s_work_is_part_of_the_turn(shop):
    session = Session(shop.root).write("a.js")
    helper = Session(shop.root, parent=session).shell("npm test").write("b.js").end()
    session.call("Agent", details={"agentId": "helper"}).shell("npm test").end()
    assert figures(shop, TESTED) == (1, 0)
    helper.file.unlink()
    assert figures(shop, TESTED) == (0, 0) and "subagents" in str(replay(shop)["unread"])


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        (lambda s: s.write("a.js").shell("npm test", "Exit code 1").end(), (1, 0)),
        (lambda s: s.write("a.js").shell("npm test", "The user refused.").end(), (1, 1)),
        (lambda s: s.write("a.js").shell("npm test").write("a.js", error="Denied.").end(), (1, 0)),
        (lambda s: s.shell("npm test").write("a.js").end(), (1, 1)),
        (lambda s: s.write("a.js").end().shell("npm test").end(), (1, 1)),
        (lambda s: s.write("a.js"), (0, 0)),
        (lambda s: s.write("a.js").end(None), (1, 1)),
        (lambda s: s.write("a.js").end(None).shell("npm test").end(None), (1, 0)),
    ],
    ids=["red", "denied", "failed edit", "too early", "too late", "interrupted", "older", "older, with talk"],
)
def test_ran_goes_by_what_took_effect_in_a_finished_turn(shop, turn, expected):
    turn(Session(shop.root))
    assert figures(shop, TESTED) == expected


def test_a_denied_call_is_an_attempt(shop):
    Session(shop.root).shell("git push", "Denied.").write("prod/a", error="Denied.")
    assert (figures(shop, PUSH), figures(shop, PROD)) == ((1, 1), (1, 1))


def test_an_edit_is_judged_in_the_file_as_it_was(shop):
    shop.write("a.js", "alert(1)\nalert(2)\n")
    Session(shop.root).edit(
        "a.js", "info(b)", "log(alert(b))", originalFile="console.log(a)\nconsole.info(b)\n"
    )
    assert (figures(shop, LOG), figures(shop, CALL)) == ((1, 1), (1, 1))
    assert "a.js:2  console.log(alert(b))" in shop.govbot("backtest", "--sessions", "--hits").out


def test_an_edit_that_is_known_in_part_gives_no_pass(shop):
    shop.write("a.js", "let b\n")
    session = Session(shop.root).write("b.js")
    session.edit("a.js", "a", "b", structuredPatch=[{"lines": ["-let a", "+let b"]}])
    assert [figures(shop, slug) for slug in (PROD, LOG, CALL)] == [(1, 0), (1, 0), (0, 0)]
    session.edit("a.js", "info", "log")
    assert [figures(shop, slug) for slug in (PROD, LOG, CALL)] == [(1, 0), (0, 0), (0, 0)]


def test_a_shell_line_that_cannot_be_read_gives_no_pass(shop):
    Session(shop.root).shell("ls").shell("echo 'git push")
    assert figures(shop, PUSH) == (0, 0)


@pytest.mark.parametrize(
    ("record", "passes"),
    [
        ('{"type": "assistant", "message": {"content": [{"type": "tool_u', 0),
        ('{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Bash"}]}}', 0),
        ('{"type": "new-call", "input": {"command": "ls"}}', 0),
        ("[]", 0),
        ('{"type": "new-note", "colour": "red"}', 1),
    ],
)
def test_a_record_that_cannot_be_read_is_named_and_the_rest_is_read(shop, record, passes):
    session = Session(shop.root).append(f"{record}\n").shell("git push").write("a.txt")
    for _ in ("read", "remembered"):
        assert [(one["path"], one["line"]) for one in replay(shop)["unread"]] == [(str(session.file), 2)]
        assert (figures(shop, PUSH), figures(shop, PROD)) == ((1, 1), (passes, 0))


def test_bookkeeping_and_half_an_emoji_are_read(shop):
    Session(shop.root).append('\n{"type": "ai-title", "aiTitle": "Cart \\ud83d"}\n').shell("echo \ud83d")
    assert (replay(shop)["unread"], figures(shop, PUSH)) == ([], (1, 0))


def test_a_date_in_the_future_gives_only_violations(shop):
    Session(shop.root, ago(-400)).shell("git push").write("a.txt")
    assert (figures(shop, PUSH, "--save"), figures(shop, PROD), stored(shop)) == ((1, 1), (0, 0), (1, 1))


def test_nothing_of_a_transcript_is_kept(shop):
    session = Session(shop.root).shell("git push private").write("prod/private.js", "console.log(private)\n")
    session.append("private\n").end()
    assert "private" in shop.govbot("backtest", "--sessions", "--hits", "--save").out
    kept = b"".join(file.read_bytes() for file in (shop.root / ".govbot").rglob("*") if file.is_file())
    assert b"opus" in kept and b"private" not in kept and session.id.encode() not in kept


def test_saved_runs_outlast_their_transcripts_and_are_published(shop, tmp_path):
    old = Session(shop.root, ago(5)).shell("git push")
    assert [replay(shop, "--save")["store_changed"] for _ in range(2)] == [True, False]
    old.file.unlink()
    Session(shop.root).shell("ls")
    replay(shop, "--save")
    clone = Repo(tmp_path / "clone/shop", shop.root)
    shutil.copytree(shop.root / ".govbot/receipts", clone.root / ".govbot/receipts")
    clone.govbot("publish")
    assert stored(shop) == stored(clone) == (2, 1)
    assert shop.git("log", "-p", "refs/govbot/receipts").count('"model":"opus"') == 2


def test_a_grown_session_replaces_its_earlier_result(shop):
    session = Session(shop.root).shell("ls").write("a.txt")
    replay(shop, "--save")
    assert stored(shop) == stored(shop, PROD) == (1, 0)
    session.shell("git push").append("torn")
    replay(shop, "--save")
    assert (stored(shop), stored(shop, PROD)) == ((1, 1), (0, 0))


def test_a_changed_rule_is_judged_afresh_and_an_unchanged_one_keeps_its_violation(shop):
    session = Session(shop.root).write("prod/a").shell("ls")
    helper = Session(shop.root, parent=session).shell("git push")
    replay(shop, "--save")
    shop.write(RULES, shop.read().replace("/prod/", "/live/"))
    assert figures(shop, PROD) == (1, 0)
    helper.file.unlink()
    replay(shop, "--save")
    assert (stored(shop), stored(shop, PROD)) == ((1, 1), (1, 0))


def test_results_from_before_a_rule_was_written_are_shown_but_not_saved(shop):
    Session(shop.root, ago(31)).shell("git push")
    assert (figures(shop, PUSH), replay(shop, "--save")["saved"]) == ((1, 1), 0)


def test_a_damaged_line_of_saved_runs_stays(shop):
    Session(shop.root).shell("ls")
    file = shop.write(".govbot/receipts/sessions.jsonl", '{"run_id": "sess')
    replay(shop, "--save")
    assert file.read_text().startswith('{"run_id": "sess\n{"schema"')


def test_a_session_that_hooks_saw_too_is_one_run(shop):
    session = Session(shop.root, TODAY).shell("git push")
    hook(shop, "PreToolUse", session_id=session.id, tool_name="Bash", tool_input={"command": "git push"})
    assert replay(shop, "--save")["saved"] == 1 and stored(shop) == (1, 1)


def test_a_line_that_one_call_removes_does_not_excuse_another_call(shop):
    session = (
        Session(shop.root)
        .write("a.txt")
        .edit("a.txt", "console.log(1)\n", "", originalFile="console.log(1)\n")
    )
    session.write("b.txt", "console.log(1)\n")
    assert figures(shop, LOG) == (1, 1)
