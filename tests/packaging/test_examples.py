"""Each command's help is plain, and its examples work in the demo's repository."""

import re
import shlex
import shutil

import pytest
from typer.main import get_command

from govbot.cli.app import COMMANDS, build
from tests.support.repo import govbot

NEEDS = {
    "govbot publish ruff.sarif": "a forge, as `origin`",
    'govbot serve --cron "0 7 * * 1-5"': "a server that stays up",
    "govbot tui --me @acme/platform": "a terminal",
}


def helps(command, *words):
    yield words, command.help
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from helps(subcommand, *words, name)


HELPS = dict(helps(get_command(build(COMMANDS))))
EXAMPLES = {words: re.findall(r"Example:\s+`([^`]+)`", text) for words, text in HELPS.items() if words}
ALL = {example for examples in EXAMPLES.values() for example in examples}
_made = []


@pytest.fixture
def sample(tmp_path, tmp_path_factory):
    """A copy of what `govbot demo` leaves, which is made once."""
    if not _made:
        _made.append(tmp_path_factory.mktemp("demo"))
        govbot(_made[0], "demo", ".")
    return shutil.copytree(_made[0], tmp_path / "sample")


@pytest.mark.parametrize("example", sorted(ALL - NEEDS.keys()))
def test_an_example_works_in_the_demo(example, sample, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    echo, _, line = example.rpartition(" | ")
    program, *arguments = shlex.split(line)
    ran = govbot(sample, *arguments, status=None, stdin=" ".join(shlex.split(echo)[1:]).encode())
    assert (program, ran.status) == ("govbot", 0), ran.out + ran.err


def test_every_command_has_an_example_and_every_exception_is_one():
    assert [words for words, examples in EXAMPLES.items() if not examples] == []
    assert NEEDS.keys() <= ALL


def test_no_help_shows_a_python_type(tmp_path):
    for words in HELPS:
        text = govbot(tmp_path, *words, "--help").out
        assert "--help" in text and not re.search(r"<(bool>|str>|list|Path>)", text), text
    assert not re.search(r"govbot \w+\.  ", govbot(tmp_path, "--help").out), "a command has no summary"
