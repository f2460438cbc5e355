"""The `command` check, and reading shell lines."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from govbot.builtin_checks.shell.programs import simple_commands
from tests.checks.support import block, denial, reason, receipts, result, trace
from tests.support.repo import RULES

RUNS_IT = [
    "boom now",
    "true && boom now",
    "false || boom now; true",
    "echo x | boom now",
    "echo x\nboom now",
    "boom now & wait",
    "echo $(boom now)",
    'echo "a $(echo "$(boom now)") b"',
    "echo `boom now`",
    "X=1 Y='a b' boom now",
    "X=$(boom now)",
    "bash -c 'boom now'",
    "bash -eo pipefail -c \"true; sh -c 'boom now'\"",
    "eval 'boom now'",
    "(boom now)",
    "{ boom now; }",
    "if true; then boom now; fi",
    "for x in 1; do boom now; done",
    "f() { boom now; }; f",
    'echo "$(case a in a) boom now;; esac)"',
    "b'oo'm \"now\"",
    "bo\\om \\\n  now",
    "$'\\x62oom' now",
    "./boom now",
    "env -u A X=1 nice -n 1 timeout 5 boom now",
    "echo 1 | xargs -I{} boom now",
    ">/dev/null boom 2>&1 now",
    "cat <(boom now)",
    "echo ${X:-$(boom now)}",
    "echo $((1<<2))\nboom now",
    "cat <<E\n`boom now`\nE",
    "cat <<-'E'\n\tit's\n\tE\nboom now",
    "bash <<'E'\nboom now\nE",
    "bash <<< 'boom now'",
    "echo 'boom now' | sh",
    "echo a#b; boom now",
    "# it's \\\nboom now",
]
DOES_NOT = [
    "echo 'boom now'",
    'echo "then; boom now"',
    "echo '$(boom now)'",
    'echo "\\$(boom now)"',
    "true # boom now",
    "cat <<'E'\nboom now $(boom now)\nE",
    "echo \"$(cat <<'E'\nit's (boom now\nE\n)\"",
    "bash -c \"echo 'boom now'\"",
    "X='boom now' true",
    "A=(boom now)",
    "command -v boom now",
    "boom later",
]


@pytest.mark.parametrize("line", RUNS_IT + DOES_NOT)
def test_it_fires_exactly_where_bash_would_run_the_command(repo, line):
    pattern = "^boom now" if line.startswith("command") else r"\bboom now"
    repo.write(RULES, block("command", pattern=pattern))
    assert bool(denial(repo, "Bash", command=line)) == (line in RUNS_IT)
    assert receipts(repo)[0]["result"] == ("fail" if line in RUNS_IT else "pass")
    if shutil.which("bash"):
        repo.write("boom", '#!/bin/sh\n[ "$1" = now ] && touch ran\n').chmod(0o755)
        subprocess.run(["bash", "-c", line], cwd=repo.root, env={"PATH": f".:{os.environ['PATH']}"})
        assert (repo.root / "ran").exists() == (line in RUNS_IT)


@pytest.mark.parametrize("line", RUNS_IT)
def test_an_anchored_pattern_sees_through_what_comes_first(line):
    assert any(("boom", "now") in spellings for spellings in simple_commands(line)[0])


def test_unless_excuses_only_its_own_command(repo):
    repo.commit_rules(block("command", pattern="^git push", unless="--dry-run"))
    assert result(repo, *trace(repo, "git push --dry-run")) == "pass"
    lines = ("git push; echo --dry-run", "git push # --dry-run", "git push -o 'no --dry-run'")
    assert reason(repo, *trace(repo, *lines))["violations"] == 3


def test_a_match_may_run_into_the_program_s_own_quoted_argument(repo):
    repo.commit_rules(block("command", pattern="psql.*DROP TABLE"))
    assert result(repo, *trace(repo, 'psql -c "BEGIN;\nDROP TABLE x"')) == "fail"


@pytest.mark.parametrize(
    "line", ["echo 'open", "echo $(open", "$(" * 5_000, "eval " * 500 + "x"], ids=range(4)
)
def test_a_line_that_cannot_be_read_is_an_abstention(repo, line):
    repo.commit_rules(block("command", pattern="^boom"))
    assert result(repo, *trace(repo, line)) == "abstain"


def test_it_is_left_out_where_there_is_no_agent(repo):
    repo.commit_rules(block("command", pattern="^boom"))
    ran = repo.govbot("check")
    assert "No rule ran" in ran.out
    assert (receipts(repo)[0]["checks_executed"], receipts(repo)[0]["result"]) == ([], "not_evaluated")


@given(
    st.lists(st.sampled_from([*"a $(){}<>|&;'\"`\\\n#=", "<<", "bash -c ", "case ", "sudo "]), max_size=25)
)
def test_any_text_is_read_or_doubted(pieces):
    commands, doubt = simple_commands("boom now\n" + "".join(pieces))
    assert commands[0] == (("boom", "now"),), doubt


@pytest.mark.parametrize(
    "line", ["git -C web -c a=b --no-pager push", "python3 -m pip install", "pip3 install"]
)
def test_the_usual_other_spellings_are_the_same_command(line):
    assert simple_commands(line)[0][0][-1] in (("git", "push"), ("pip", "install"))
