"""An agent is sent back for its own work, wherever in the clone it did it, and for nothing else."""

import json
import resource
import subprocess

import pytest

from tests.checks.support import SLUG, block, denial, hook, receipts, result
from tests.support.repo import GOVBOT, RULES, Repo, rule


@pytest.fixture
def guarded(repo):
    repo.write("prod/app.toml", "a = 1\n")
    repo.write("app.py", "x = 1\n")
    repo.write(".gitignore", ".env\ndist/\n")
    repo.commit_rules(
        block("paths", paths="prod/, .env, dist/"),
        block("added_lines", "forbidden/print", pattern="print[(]"),
    )
    return repo


def turn(repo, work):
    """Why the agent is sent back after a turn in which this happens, if it is."""
    hook(repo, "UserPromptSubmit")
    work()
    return (hook(repo, "Stop") or {}).get("reason")


def branch_that_changes_prod(repo):
    repo.git("checkout", "-qb", "release")
    repo.write("prod/app.toml", "a = 2\n")
    repo.write("app.py", "x = 2\n")
    repo.commit()
    repo.git("checkout", "-q", "main")


def test_checking_out_a_branch_is_not_writing_it(guarded):
    branch_that_changes_prod(guarded)
    assert not turn(guarded, lambda: guarded.git("checkout", "-q", "release"))
    assert "prod/new" in turn(guarded, lambda: (guarded.write("prod/new", ""), guarded.commit()))


BAD = "echo b >> prod/app.toml"
OLD = f"git checkout -qb work; {BAD}; echo 'print(0)' >> app.py; git commit -qam WIP"
OTHER = (
    "git checkout -qb other; echo 1 > other.txt; git add other.txt; git commit -qm "
    "Other; git checkout -q main"
)
THEIRS = f"git checkout -qb other; {BAD}; git commit -qam WIP; git checkout -q main"
REMOTE = "git init -q --bare ../origin.git; git remote add origin ../origin.git"
PATH, MESSAGE = SLUG, "forbidden/wip"


@pytest.mark.parametrize(
    ("before", "during", "blamed"),
    [
        (REMOTE, f"git checkout -qb f; {BAD}; git commit -qam WIP; git push -q origin f", {PATH, MESSAGE}),
        ("", f"{BAD}; git commit -qa --amend -m WIP", {PATH, MESSAGE}),
        (OLD, f"{BAD}; git commit -qa --amend --no-edit", {PATH}),
        (OTHER, f"{BAD}; git commit -qam WIP; git merge -q --no-edit other", {PATH, MESSAGE}),
        ("", f"{THEIRS}; git merge -q --no-ff --no-edit other", {PATH, MESSAGE}),
        ("", THEIRS, {PATH, MESSAGE}),
        (THEIRS, "git checkout -q other; git checkout -q main -- prod", {PATH}),
        ("", f"{BAD}; git commit -qam WIP; git reset -q --hard HEAD^", set()),
        (
            "",
            f"{BAD}; git commit -qam WIP; git checkout -q HEAD^ -- prod; git commit "
            f"--amend --allow-empty -qm Ok",
            set(),
        ),
        (f"{THEIRS}; git tag v1 other; git branch -qD other", "git checkout -q v1", set()),
        (THEIRS, "echo 2 > a; git add a; git commit -qm A; git merge -q --no-edit other", set()),
        (THEIRS, "git cherry-pick other", set()),
        (OLD, "git reset -q --soft main; git commit -qm Squashed", set()),
        (OLD, "git reset -q HEAD^", set()),
        (
            f"{OLD}; git checkout -q main; echo y >> app.py; git commit -qam Y; git checkout -q work",
            "git rebase main || true",
            set(),
        ),
        (f"{BAD}; git stash -q", "git stash pop -q", set()),
        (BAD, "git commit -qam Theirs", set()),
        (r"printf '\377\0a' > prod/logo", r"printf '\377\0b' > prod/logo", {PATH}),
        (
            "seq 9 > prod/n; git add prod; git commit -qm N; git checkout -qb other; seq 0 9 > "
            "prod/n; git commit -qam M; git checkout -q main; seq 10 > prod/n",
            "git rebase -q --autostash other",
            set(),
        ),
        ("seq 20 >> app.py; git commit -qam N; echo 'print(1)' >> app.py", "git mv app.py b.py", set()),
        ("echo A=1 > .env", "touch -d yesterday .env", set()),
        ("echo A=1 > .env", "echo dist/ > .gitignore", set()),
    ],
)
def test_what_the_turn_wrote_is_judged_whatever_git_did_with_it(guarded, before, during, blamed):
    guarded.write(RULES, guarded.read() + block("message", MESSAGE, forbid="WIP"))
    guarded.commit()
    shell(guarded, before)
    reason = turn(guarded, lambda: shell(guarded, during)) or ""
    assert {slug for slug in (PATH, MESSAGE, "forbidden/print") if slug in reason} == blamed


def shell(repo, script):
    subprocess.run(["sh", "-ec", script], cwd=repo.root, check=True, capture_output=True)


@pytest.mark.parametrize("is_new", [False, True])
def test_a_worktree_that_the_agent_has_left_is_judged(guarded, monkeypatch, is_new):
    def visit():
        shell(guarded, f"{make}; cd ../tree; {BAD}" if is_new else "")
        tree = str(guarded.root.parent / "tree")
        hook(guarded, "PreToolUse", cwd=tree, tool_name="Bash", tool_input={"command": "ls"})
        shell(guarded, "" if is_new else f"cd ../tree; {BAD}")

    make = "git worktree add -q ../tree"
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(guarded.root))
    shell(guarded, "" if is_new else f"{make}; echo 'print(1)' >> ../tree/app.py")
    reason = turn(guarded, visit)
    assert "prod/app.toml" in reason and "forbidden/print" not in reason


def test_a_resumed_session_is_not_blamed_for_what_happened_meanwhile(guarded):
    hook(guarded, "UserPromptSubmit")
    shell(guarded, BAD)
    hook(guarded, "SessionStart", source="resume")
    assert not turn(guarded, lambda: None)


def test_a_companion_changed_in_an_earlier_turn_counts_until_it_is_committed(repo):
    repo.commit_rules(block("changed_together", when="src/", then="CHANGELOG.md"))
    assert not turn(repo, lambda: shell(repo, "mkdir src; echo 1 | tee src/a CHANGELOG.md"))
    assert not turn(repo, lambda: repo.write("src/a", "2"))
    repo.commit()
    assert turn(repo, lambda: repo.write("src/a", "3"))


def test_a_person_s_edits_between_turns_are_not_the_agent_s(guarded):
    hook(guarded, "SessionStart")
    assert not turn(guarded, lambda: guarded.write("a.txt", ""))
    guarded.write("prod/app.toml", "a = 2\n")
    guarded.write("app.py", "print(1)\n")
    assert not turn(guarded, lambda: guarded.write("app.py", "y = 1\nprint(1)\n"))
    assert "app.py:3" in turn(guarded, lambda: guarded.write("app.py", "y = 1\nprint(1)\nprint(1)\n"))


def test_a_turn_that_was_interrupted_is_judged_with_the_next(guarded):
    hook(guarded, "UserPromptSubmit")
    guarded.write("prod/x", "")
    assert "prod/x" in turn(guarded, lambda: None)


def test_red_tests_send_back_only_a_turn_that_changed_something(repo):
    repo.commit_rules(block("run", "done/tests", run="false"))
    assert not turn(repo, lambda: None)
    assert turn(repo, lambda: repo.write("a.txt", ""))


def test_a_protected_file_that_git_ignores_is_watched_and_a_build_s_output_is_not(guarded):
    assert not turn(guarded, lambda: guarded.write("dist/app.js", ""))
    assert ".env: changed" in turn(guarded, lambda: guarded.write(".env", "A=1\n"))


@pytest.mark.parametrize(("resolution", "answer"), [("x = 3\n", "pass"), ("print(3)\n", "fail")])
def test_of_a_merge_only_the_resolution_is_judged(guarded, resolution, answer):
    def merge():
        subprocess.run(["git", "merge", "release"], cwd=guarded.root, capture_output=True)
        guarded.write("app.py", resolution)
        guarded.git("add", "app.py")
        for options in ([], ["--staged"]):
            assert result(guarded, *options) == "pass"
            assert result(guarded, *options, slug="forbidden/print") == answer
        guarded.commit()

    branch_that_changes_prod(guarded)
    guarded.write("app.py", "x = 4\n")
    guarded.commit()
    reason = turn(guarded, merge) or ""
    assert SLUG not in reason and ("forbidden/print" in reason) == (answer == "fail")


def test_an_edit_is_judged_by_the_worktree_that_holds_the_file_and_by_no_other_repository(guarded, tmp_path):
    guarded.git("worktree", "add", "-q", str(tmp_path / "tree"))
    assert "prod/x" in denial(guarded, "Write", file_path=str(tmp_path / "tree/prod/x"), content="")
    other = Repo(tmp_path / "other", guarded.root)
    assert not denial(guarded, "Write", file_path=str(other.root / "prod/x"), content="")
    assert len(receipts(guarded)) == 2 and not (other.root / ".govbot").exists()


def test_an_agent_that_moves_into_another_repository_runs_none_of_its_rules(guarded, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other")
    other.commit_rules(block("run", "done/x", run="touch ran"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(guarded.root))
    hook(guarded, "Stop", cwd=str(other.root))
    assert not (other.root / "ran").exists()


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "print(1)"}),
        ("write_file", {"file_path": "@prod/x", "content": ""}),
        ("replace", {"file_path": "app.toml", "old_string": "a", "new_string": "b"}),
        ("Write", {"path": "a.py", "file_text": "print(1)"}),
        ("Edit", {"path": "app.py", "old_str": "x = ", "new_str": "print("}),
    ],
)
def test_each_agent_s_own_spelling_of_an_edit_is_read(guarded, tool, given):
    assert "govbot: block" in denial(guarded, tool, **given)


@pytest.mark.parametrize(("line", "is_denied"), [("+x = 1", False), ("+print(1)", True)])
def test_copilot_s_patch_is_read_under_claude_code_s_hooks(guarded, line, is_denied):
    patch = f"*** Begin Patch\n*** Add File: a.py\n{line}\n*** End Patch\n"
    answer = hook(guarded, "PreToolUse", tool_name="Edit", tool_input=patch, timestamp="2027-01-04T09:00:00Z")
    assert (answer or {}).get("permissionDecision") == ("deny" if is_denied else None)


@pytest.mark.parametrize(
    ("right", "slip", "meant"),
    [
        ("severity: block", "severity: blok", "block"),
        ("severity:", "severty:", "severity"),
        ("check: command", "check: comand", "command"),
        ("pattern:", "patern:", "pattern"),
        ("^npm", "(npm", None),
    ],
)
def test_a_mistake_in_a_rule_is_said_at_the_start_and_stops_no_other_work(repo, right, slip, meant):
    repo.commit_rules(block("command", pattern="^npm").replace(right, slip))
    linted, started = repo.govbot("lint", status=None), hook(repo, "SessionStart")
    advice = f"Did you mean {meant}?" if meant else "not a regular expression"
    assert linted.status and advice in linted.out + linted.err
    assert advice in started["systemMessage"] and advice in str(started["hookSpecificOutput"])
    assert hook(repo, "PreToolUse", tool_name="Bash", tool_input={"command": "echo hi"}) is None
    assert not denial(repo, "Write", file_path=RULES, content="")
    assert not turn(repo, lambda: repo.write("a.txt", ""))


def test_a_withheld_rule_s_words_are_not_told_when_its_check_only_fails_to_decide(repo):
    repo.commit_rules(
        rule(SLUG, "Never run npm.", check="command", pattern="^npm", severity="info", stated_in="AGENTS.md")
    )
    said = [
        hook(repo, "SessionStart"),
        *(
            hook(repo, "PreToolUse", tool_name="Bash", tool_input={"command": line})
            for line in ("echo '", "npm i")
        ),
    ]
    assert ["Never run npm." in str(one) for one in said] == [False, False, True]


def test_on_a_full_disk_the_person_is_told_and_no_line_is_torn(guarded):
    denial(guarded, "Write", file_path="prod/x", content="")
    [file] = (guarded.root / ".govbot/receipts").iterdir()
    before = file.read_bytes()
    given = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": "prod/x", "content": ""},
    }
    done = subprocess.run(
        [*GOVBOT, "hook", "claude"],
        cwd=guarded.root,
        input=json.dumps(given).encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20,) * 2),
    )
    answer = json.loads(done.stdout)
    assert "could not write its receipt" in answer["systemMessage"] and "deny" in str(answer)
    assert file.read_bytes() == before


def test_a_glob_of_many_stars_is_matched_at_once(repo):
    repo.commit_rules(block("paths", paths="`*a*a*a*a*a*a*a*a*a*a*b`"))
    assert not denial(repo, "Write", file_path="a" * 200, content="")
    assert "govbot: block" in denial(repo, "Write", file_path="xa" * 10 + "b", content="")


def test_an_unrelated_new_file_leaves_the_compiled_rules(guarded):
    denial(guarded, "Bash", command="ls")
    compiled = (guarded.root / ".govbot/compiled.json").stat().st_ino
    for path in ("new.txt", "docs/guide.md"):
        guarded.write(path, "")
    denial(guarded, "Bash", command="ls")
    assert (guarded.root / ".govbot/compiled.json").stat().st_ino == compiled


@pytest.mark.parametrize(
    ("branch", "variables"),
    [("release", {}), ("main", {"PRE_COMMIT_FROM_REF": "main", "PRE_COMMIT_TO_REF": "release"})],
)
def test_under_pre_commit_with_nothing_staged_the_range_is_judged(guarded, monkeypatch, branch, variables):
    branch_that_changes_prod(guarded)
    guarded.git("checkout", "-q", branch)
    assert result(guarded, "--staged") == "not_applicable"
    for name, value in (variables | {"PRE_COMMIT": "1"}).items():
        monkeypatch.setenv(name, value)
    assert result(guarded, "--staged") == "fail"
