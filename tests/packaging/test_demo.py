import os
import pty
import select
import subprocess
import sys

import pytest

from tests.support.repo import GOVBOT, govbot


def test_it_shows_each_kind_of_proposal_and_a_rule_spared_in_the_dark(tmp_path):
    shown = govbot(tmp_path, "demo", "sample", "--json").json
    assert {rule["proposal"] for rule in shown["rules"]} == {"keep", "lower", "delete", "restore", None}
    assert [rule["proposal"] for rule in shown["rules"] if "unobserved" in rule["flags"]] == ["keep"]
    assert govbot(tmp_path / "sample", "status", "--json").json["rules"] == shown["rules"]
    assert "not empty" in govbot(tmp_path, "demo", "sample", status=2).err


def test_on_a_terminal_it_ends_in_the_dashboard(tmp_path):
    ours, its = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    command = [*GOVBOT, "demo", tmp_path / "sample"]
    with subprocess.Popen(command, stdin=its, stdout=its, stderr=its, env=environment) as process:
        try:
            for words, key in (
                (b"Press Enter", b"\n"),
                (b"Quiet days", b"q"),
                (b"sample repository is", b""),
            ):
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
