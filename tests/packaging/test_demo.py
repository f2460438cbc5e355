import os
import pty
import re
import select
import subprocess
import sys

import pytest

from govbot.demo import read_story
from tests.support.repo import GOVBOT, govbot


def test_it_shows_each_kind_of_proposal_and_a_rule_spared_for_lack_of_runs(tmp_path):
    shown = govbot(tmp_path, "demo", "sample", "--json").json
    assert {rule["proposal"] for rule in shown["rules"]} == {"keep", "lower", "delete", "restore", None}
    assert [rule["proposal"] for rule in shown["rules"] if "unobserved" in rule["flags"]] == ["keep"]
    assert govbot(tmp_path / "sample", "status", "--json").json["rules"] == shown["rules"]
    assert "not empty" in govbot(tmp_path, "demo", "sample", status=2).err
    assert [rule["slug"] for rule in shown["rules"] if rule["due"]] == list(read_story().lessons)


def test_it_is_one_plain_screen_and_its_thresholds_control_checks(tmp_path):
    sample, shown = tmp_path / "sample", govbot(tmp_path, "demo", "sample").out
    lines = shown.replace(str(sample), "/tmp/govbot-demo-12345678").splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 80  # the prompt takes two more
    assert not re.search(r"\*\*|`|^#|\||<\w+>", shown, re.MULTILINE)
    assert govbot(sample, "lint").out == "0 errors, 0 warnings.\n"
    assert "would fail" in govbot(sample, "backtest", "--set", "style.max_line_length=50").out
    govbot(sample, "check")
    policy = sample / "policy/refunds.toml"
    policy.write_text(policy.read_text().replace("= 100", "= 50"))
    assert "approval/large-refunds" in govbot(sample, "check", status=1).out


def test_on_a_terminal_it_ends_in_the_dashboard(tmp_path):
    ours, its = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    command = [*GOVBOT, "demo", tmp_path / "sample"]
    with subprocess.Popen(command, stdin=its, stdout=its, stderr=its, env=environment) as process:
        try:
            for words, key in ((b"Press Enter", b"\n"), (b"Quiet days", b"q"), (b"\x1b[?1049l", b"")):
                seen = b""
                while words not in seen:
                    assert select.select([ours], [], [], 60)[0], seen[-500:]
                    seen += os.read(ours, 65_536)
                os.write(ours, key)
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(its)


@pytest.mark.parametrize(
    ("command", "slow"),
    [("backtest", "sqlmodel"), ("check", "sqlmodel"), ("adopt", "sqlmodel"), ("review", "github")],
)
def test_a_command_starts_without_a_slow_library_that_it_may_not_need(command, slow):
    code = f"import sys, govbot.cli.commands.{command}; print({slow!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
