"""Overrides and approvals, with real SSH keys."""

import json
import shlex
import shutil

import pytest

from tests.checks.support import SLUG, block, denial, hook, new_key, reason, result, trace
from tests.support.repo import ago

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")

SIGNERS = "docs/agent-rules.signers"


@pytest.fixture
def signing(repo, tmp_path):
    repo.write(SIGNERS, new_key(tmp_path / "key"))
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "user.signingkey", str(tmp_path / "key"))
    return repo


@pytest.fixture
def overridden(signing):
    signing.commit_rules(block("paths", paths="prod/"), block("paths", "forbidden/other", paths="x"))
    signing.git("checkout", "-qb", "work")
    signing.write("prod/a", "one\n")
    signing.entry = signing.govbot("override", SLUG, "--reason", "Outage", "--json").json["path"]
    signing.commit()
    return signing


def refusal(repo, *arguments):
    return repo.govbot("check", "--base", "main", *arguments, status=1).out


def test_an_overridden_violation_is_waived(overridden):
    assert "Override by tester@example.com" in overridden.govbot("check", "--base", "main").out
    overridden.govbot("ingest", ".govbot/receipts")
    status = overridden.status(slug=SLUG)
    assert (status["violations_90d"], status["waived_90d"]) == (1, 1)


def test_the_signer_is_told_if_git_ignores_the_entry(overridden):
    sign = ("override", SLUG, "--reason", "Outage", "--base", "main")
    assert "git add -f" not in overridden.govbot(*sign).out
    overridden.write(".git/info/exclude", "*.json\n")
    overridden.write("prod/b", "one\n")
    assert "git add -f" in overridden.govbot(*sign).out


def test_it_survives_a_windows_checkout(overridden):
    for path in (overridden.entry, "prod/a"):
        overridden.write(path, overridden.read(path).replace("\n", "\r\n"))
    overridden.govbot("check", "--base", "main")


def test_it_covers_nothing_but_its_change(overridden):
    overridden.write("prod/b", "one\n")
    found = reason(overridden, "--base", "main")
    assert (found["violations"], found["waived"]) == (2, 1)
    refusal(overridden)
    overridden.write("prod/a", "two\n")
    assert "it is for another change" in refusal(overridden)


def test_it_expires(overridden):
    overridden.govbot("check", "--base", "main", "--as-of", ago(-7))
    assert "it expired" in refusal(overridden, "--as-of", ago(-8))


@pytest.mark.parametrize(
    "edit", [{"reason": "x"}, {"until": str(ago(-9))}, {"person": "-x"}, {"signature": ""}]
)
def test_an_edited_entry_counts_for_nothing(overridden, edit):
    overridden.write(overridden.entry, json.dumps(json.loads(overridden.read(overridden.entry)) | edit))
    assert "counts for nothing: it was edited" in refusal(overridden)


def test_a_damaged_entry_is_named(overridden):
    overridden.write(overridden.entry, "{")
    assert f"{overridden.entry} counts for nothing: it cannot be read" in refusal(overridden)


def test_a_change_cannot_bring_its_own_signer(overridden, tmp_path):
    overridden.write(SIGNERS, new_key(tmp_path / "forged"))
    overridden.write("prod/a", "two\n")
    forge = ("override", SLUG, "--reason", "Trust me", "--key", tmp_path / "forged")
    assert "would not count" in overridden.govbot(*forge, status=2).err
    overridden.git("commit", "-qm", "Add a key", SIGNERS)
    overridden.govbot(*forge)
    assert "not signed with a key" in refusal(overridden)


def test_an_error_can_be_overridden_for_one_whole_change(signing):
    signing.commit_rules(block("run", run="no-such-program"))
    signing.write("a", "one")
    signing.govbot("override", SLUG, "--reason", "The tool is down")
    assert signing.govbot("check", "--json").json["result"] == "error"
    signing.write("b", "two")
    signing.govbot("check", status=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["override", SLUG, "--reason", " ", "--base", "main"], "reason is empty"),
        (["override", SLUG, "--reason", "x", "--base", "main", "--until", ago(-31)], "30 days"),
        (["override", SLUG, "--reason", "x"], "nothing to sign"),
        (["override", "forbidden/ti", "--reason", "x"], f"Did you mean {SLUG}?"),
        (["override", SLUG, "--reason", "x", "--subject", "prod/*"], "not a subject"),
        (["approve", SLUG, "--reason", "x"], "does not ask for approval"),
    ],
)
def test_what_cannot_be_signed_writes_nothing(overridden, arguments, words):
    assert words in overridden.govbot(*arguments, status=2).err
    assert not overridden.git("status", "--porcelain")


def do_as_told(repo, refused):
    repo.govbot(*shlex.split(refused.splitlines()[-1])[1:])


def test_an_approved_command_is_that_line_and_no_earlier(signing):
    signing.commit_rules(block("approved", pattern="^make deploy"))
    line = "make deploy ENV='the $(pwd)'"
    assert result(signing, *trace(signing, "make test")) == "not_applicable"
    do_as_told(signing, denial(signing, "Bash", command=line))
    assert not denial(signing, "Bash", command=line)
    assert denial(signing, "Bash", command=f"{line}; make deploy ENV=prod")
    assert result(signing, *trace(signing, {"command": line, "timestamp": str(ago(1))})) == "fail"
    assert result(signing, *trace(signing, {"command": line, "timestamp": str(ago(-1))})) == "pass"
    assert result(signing, *trace(signing, line)) == "abstain"
    assert "make deploy" not in next(signing.root.glob("docs/*.audit/*")).read_text()


def test_one_approval_holds_from_the_edit_to_ci(signing):
    file = signing.write("prod/é", "one\ntwo\n")
    base = signing.commit_rules(block("approved", paths="prod/"))
    edit = {"file_path": str(file), "old_string": "two", "new_string": "three"}
    do_as_told(signing, denial(signing, "Edit", **edit))
    assert denial(signing, "Edit", **edit | {"new_string": "four"})
    assert not denial(signing, "Edit", **edit)
    file.write_text("one\nthree\n")
    assert hook(signing, "Stop") is None
    signing.commit()
    assert result(signing, "--base", base) == "pass"
    signing.git("mv", "prod/é", "elsewhere")
    assert result(signing, "--base", base) == "fail"
