"""A `lazy` import is made as soon as anything looks at it, as a dataclass does at its annotations."""

import subprocess
import sys

import pytest

SLOW = {"github", "alembic", "jinja2", "textual", "ast_grep_py"}


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("status", {*SLOW, "markdown_it", "yaml"}),
        ("ingest", SLOW),
        ("check", {*SLOW, "sqlmodel"}),
        ("audit", {*SLOW, "sqlmodel"}),
    ],
)
def test_a_command_starts_without_the_libraries_that_it_may_not_need(command, unused):
    code = f"import sys, govbot.cli.commands.{command}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not unused.intersection(loaded.stdout.split())
