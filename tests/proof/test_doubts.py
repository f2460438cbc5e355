"""What could not be read holds rules back, on every machine, until it is settled."""

import json
import re

import pytest

from govbot.git.command import Git
from govbot.git.commits import commit_tree, write_tree
from tests.proof.support import SLUG, is_weakened, proposed, set_aside, with_origin
from tests.support.repo import TODAY, ago, json_lines, quiet_runs, receipt, rule
from tests.support.world import expired

OTHER = "done/other"
HEADER = "date,rule,violations\n"
LOCAL = ".govbot/receipts/2026-12-30.jsonl"


@pytest.fixture
def quiet(repo):
    repo.commit_rules(rule(), rule(OTHER, "Other.", pattern="other"), day=ago(200))
    repo.write(".govbot/.gitignore", "*\n")
    repo.write(".govbot/receipts/quiet.jsonl", json_lines(quiet_runs(SLUG, OTHER)))
    return repo


def doubts(repo, *arguments):
    return repo.govbot("status", "--json", *arguments).json["doubts"]


def its_id(repo):
    return re.search(r'id = "(\w+)"', doubts(repo)[0])[1]


@pytest.mark.usefixtures("database")
def test_a_row_that_is_refused_holds_back_the_rule_that_it_names(quiet, fault):
    table = quiet.write("../counts.csv", f"{HEADER}{ago(3)},{SLUG},{'three' if fault else 0}\n").resolve()
    quiet.govbot("ingest", table, status=2 * fault)
    assert proposed(quiet) == {OTHER: "lower"} | ({} if fault else {SLUG: "lower"})
    for command in (["status"], ["show", SLUG], ["doctor"]):
        ran = quiet.govbot(*command, status=None)
        assert ("counts.csv:2" in ran.out) == fault
    assert ("counts.csv" in (quiet.status("--all")["held"] or "")) == fault
    table.write_text(f"{HEADER}{ago(3)},{SLUG},0\n")
    quiet.govbot("ingest", table)
    assert is_weakened(quiet) and not doubts(quiet)


@pytest.mark.parametrize(
    ("torn", "held"),
    [
        (json.dumps(receipt(ago(1), fail=[SLUG]))[:-9], [SLUG]),
        (json.dumps(receipt(ago(1), SLUG, OTHER)).partition(OTHER)[0], [SLUG, OTHER]),
        (json.dumps(receipt(ago(1)))[:-3] + json.dumps(receipt(ago(1), OTHER))[:40], [SLUG, OTHER]),
        (json.dumps(receipt(ago(-365), fail=[SLUG])), [SLUG]),
        (json.dumps(receipt(ago(-365), "done/long-gone")), []),
    ],
)
def test_a_bad_line_holds_back_all_that_it_may_have_named_and_fails_no_cycle(quiet, torn, held):
    quiet.write(LOCAL, f"{json_lines([receipt(TODAY)])}{torn}\n")
    assert LOCAL in quiet.govbot("run").err and not quiet.govbot("run").err
    assert set(proposed(quiet)) == {SLUG, OTHER} - set(held)


def test_a_doubt_ends_when_it_is_set_aside_or_sixty_days_old(quiet):
    quiet.govbot("ingest", "-", stdin=b"{", status=2)
    quiet.ingest([receipt(TODAY)])
    assert doubts(quiet, "--as-of", ago(-59)) and not doubts(quiet, "--as-of", ago(-60))
    assert not is_weakened(quiet)
    set_aside(quiet, its_id(quiet))
    assert is_weakened(quiet)


def test_a_doubt_met_in_publishing_reaches_a_cycle_with_no_database(quiet, fault, tmp_path):
    new_clone = with_origin(quiet, tmp_path)
    table = quiet.write(
        "../home/counts.csv", f"{HEADER}{ago(3)},{SLUG},{'SECRET' if fault else 0}\n"
    ).resolve()
    quiet.govbot("publish", table, status=2 * fault)
    assert is_weakened(clone := new_clone()) != fault
    assert ("counts.csv:2, published by Tester" in clone.status()["reason"]) == fault
    assert not re.search("SECRET|home", clone.git("log", "-p", "refs/govbot/origin/receipts"))
    table.write_text(f"{HEADER}{ago(3)},{SLUG},0\n")
    quiet.govbot("publish", table)
    assert is_weakened(clone) and is_weakened(new_clone())


def test_a_torn_local_line_is_told_once_and_has_one_id_everywhere(quiet, tmp_path):
    new_clone = with_origin(quiet, tmp_path)
    for number, status in enumerate((2, 0)):
        quiet.write(LOCAL, '{"run_id": "to\n' + json_lines([receipt(TODAY)] * (number + 1)))
        quiet.govbot("publish", status=status)
    assert not is_weakened(new_clone())
    set_aside(quiet, its_id(quiet))
    quiet.git("push", "-q", "origin", "main")
    assert is_weakened(new_clone()) and is_weakened(quiet)


def test_a_published_receipt_dated_next_year_fails_no_cycle(quiet, fault, tmp_path):
    new_clone, git = with_origin(quiet, tmp_path), Git(quiet.root)
    quiet.govbot("publish")
    tip = git.text("ls-remote", "origin", "refs/govbot/receipts").split()[0]
    line = json_lines([receipt(ago(-365 if fault else 1))]).encode()
    commit = commit_tree(git, write_tree(git, tip, {"2028/01/01/a.jsonl": line}), tip, "Add receipts\n")
    quiet.git("push", "-q", "origin", f"{commit}:refs/govbot/receipts")
    for _ in range(2):
        (clone := new_clone()).govbot("run")
    assert is_weakened(clone) != fault and proposed(clone)[OTHER] == "lower"


def test_a_mistyped_path_is_a_doubt_that_names_it(quiet, fault):
    (quiet.root / "reports").mkdir()
    quiet.govbot("run", "--reports", "reprots" if fault else "reports", status=2 * fault)
    assert is_weakened(quiet) != fault
    assert ("`reprots`" in quiet.govbot("review", "--dry-run").out) == fault


def test_a_doubt_delays_no_keep_and_no_restore(hub):
    lowered = rule(severity="info", lowered_from="warn", reviewed_at=ago(9))
    hub.start(lowered, expired("done/a"), rule(OTHER, "Other.", pattern="other"), quiet=[OTHER])
    hub.bot.govbot("ingest", "-", stdin=b"@everyone `<b>", status=2)
    hub.bot.ingest([receipt(TODAY, fail=[SLUG])])
    hub.run()
    assert hub.the_pull().title.endswith("restore 1, keep 1")
    assert f"`{OTHER}`, owned by `@writer`: `standard input` could not be read" in hub.issues()[0].body


@pytest.mark.parametrize("is_a_person_s", [False, True])
def test_a_keep_that_a_doubt_forced_does_not_put_the_question_off(quiet, is_a_person_s):
    quiet.commit_rules(rule(expires_at=ago(1)), day=ago(150))
    quiet.write(LOCAL, "{")
    if is_a_person_s:
        quiet.govbot("keep", SLUG, "--reason", "We need it.")
        quiet.commit()
    else:
        [review] = quiet.govbot("review", "--json").json["reviews"]
        quiet.git("merge", "-q", review["branch"])
    assert quiet.status()["reviewed_at"] and not proposed(quiet)
    (quiet.root / LOCAL).write_text(json_lines([receipt(ago(60))]))
    assert is_weakened(quiet) != is_a_person_s


def test_a_fault_in_another_rule_does_not_stop_a_withdrawal(hub, fault):
    hub.start(rule(), rule(OTHER, "Other.", expires_at=ago(-70)), quiet=[SLUG]).run()
    pull = hub.the_pull()
    if fault:
        hub.change(str(ago(-70)), "2027-13-45")
        hub.bot.ingest([receipt(TODAY, fail=[SLUG])])
    hub.run(status=2 * fault)
    assert bool(hub.pulls()) != fault
    assert any("withdrawn" in said for said in hub.said(pull)) == fault


def test_a_fault_in_another_rule_does_not_stop_a_restore(hub):
    lowered = rule(severity="info", lowered_from="warn", reviewed_at=ago(9), pattern="echo")
    hub.start(lowered, rule(OTHER, "Other.", expires_at="2027-13-45"))
    hub.person.write("a.sh", "echo\n")
    hub.person.commit()
    hub.person.git("push", "origin", "main")
    hub.run(status=2)
    assert hub.the_pull().title.endswith("restore 1") and "2027-13-45" in hub.on_branch(hub.the_pull())


def test_a_relapse_does_not_wait_for_an_approved_review(hub):
    hub.start(rule(severity="info", lowered_from="warn", reviewed_at=ago(9)), expired("done/a")).run()
    approved = hub.the_pull()
    hub.approve(approved.number)
    hub.bot.ingest([receipt(TODAY, fail=[SLUG])])
    hub.run()
    titles = {pull.number: pull.title.rpartition(": ")[2] for pull in hub.pulls()}
    assert titles.pop(approved.number) == "keep 1" and list(titles.values()) == ["restore 1"]
    assert not any(review.steps for review in hub.run_on(TODAY).reviews)


@pytest.mark.parametrize("command", ["ingest", "publish"])
def test_another_report_at_the_same_path_settles_nothing(quiet, fault, tmp_path, command):
    with_origin(quiet, tmp_path)
    table = quiet.write("../daily.csv", f"{HEADER}{ago(1)},{SLUG},three\n").resolve()
    quiet.govbot(command, table, status=2)
    assert doubts(quiet)
    table.write_text(f"{HEADER}{TODAY if fault else ago(1)},{SLUG},0\n")
    quiet.govbot(command, table)
    assert is_weakened(quiet) != fault


def test_a_row_that_lacks_a_cell_names_no_rule(quiet):
    quiet.govbot("ingest", "-", stdin=f"{HEADER}{ago(1)},{SLUG} 3\n".encode(), status=2)
    assert proposed(quiet) == {}


def test_a_source_that_is_no_longer_named_is_no_doubt(quiet):
    quiet.write("govbot.toml", 'sources = ["gone"]\n')
    quiet.commit()
    assert not is_weakened(quiet)
    quiet.git("revert", "--no-edit", "HEAD")
    assert is_weakened(quiet)
