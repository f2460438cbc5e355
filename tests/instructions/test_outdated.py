"""What the lifecycle makes of rules that are stale, said twice, or often broken."""

import pytest

from tests.instructions.support import KIND, stated
from tests.support.repo import RULES, TODAY, ago, receipt, rule, span

SLUG = "convention/seed"
WORDS = "Run `scripts/seed.py` after each schema change."


def start(repo, words=WORDS, more="", **fields):
    repo.write("scripts/seed.py", "seed()\n" * 20)
    repo.write("scripts/other.py", "other()\n")
    repo.write("AGENTS.md", f"# Shop\n\n- {words}\n- Be kind to reviewers.\n{more}")
    unchecked = {"check": "judgement", "pattern": None}
    repo.commit_rules(
        stated(SLUG, words, **unchecked | fields),
        stated(KIND, "Be kind to reviewers.", **unchecked),
        day=ago(50),
    )
    return repo


def remove(repo):
    repo.git("rm", "-q", "scripts/seed.py")
    return repo.commit(ago(5))


def merge_review(repo):
    [review] = repo.govbot("review", "--json").json["reviews"]
    repo.git("merge", "-q", review["branch"])
    return review["body"]


def test_a_rule_whose_only_subject_is_gone_is_deleted_with_its_words(repo):
    assert not start(repo).status(slug=SLUG)["due"]
    commit = remove(repo)
    status = repo.status(slug=SLUG)
    assert "stale" in status["flags"] and status["proposal"] == "delete" and commit[:10] in status["reason"]
    assert commit[:10] in merge_review(repo)
    assert repo.read("AGENTS.md") == "# Shop\n\n- Be kind to reviewers.\n" and SLUG not in repo.read()


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("Never run `scripts/seed.py` by hand.", {}),
        ("Run `scripts/seed.py` and `scripts/other.py` after each schema change.", {}),
        (WORDS, {"deterrent": "yes"}),
    ],
)
def test_any_other_stale_rule_is_kept(repo, words, fields):
    remove(start(repo, words, **fields))
    status = repo.status(slug=SLUG)
    assert "stale" in status["flags"] and status["proposal"] == "keep"
    merge_review(repo)
    assert words in repo.read("AGENTS.md") and not repo.status(slug=SLUG)["due"]


def test_a_stale_rule_that_still_fires_is_kept(repo):
    remove(start(repo, check="added_lines", pattern="schema"))
    repo.ingest([receipt(ago(1), SLUG, fail=[SLUG])])
    assert repo.status(slug=SLUG)["proposal"] == "keep"


def test_a_dismissed_finding_flags_nothing(repo):
    remove(start(repo))
    [finding] = repo.govbot("audit", "--json").json["findings"]
    repo.govbot("audit", "--dismiss", finding["id"], "--reason", "It is made by the installer.")
    assert not repo.status(slug=SLUG)["due"]


def test_a_renamed_path_is_corrected_in_the_instruction_and_its_entry(repo):
    start(repo).govbot("lock")
    repo.git("mv", "scripts/seed.py", "scripts/fill.py")
    repo.commit(ago(5))
    assert "`scripts/seed.py` becomes `scripts/fill.py`" in merge_review(repo)
    corrected = WORDS.replace("seed", "fill")
    assert corrected in repo.read("AGENTS.md") and corrected in repo.read(RULES)
    assert repo.status(slug=SLUG)["flags"] == ["unmeasured"]
    repo.govbot("lock", "--check")


def test_a_later_exact_copy_is_removed_and_the_first_stays(repo):
    start(repo, more=f"- {WORDS}\n")
    status = repo.status(slug=SLUG)
    assert "duplicate" in status["flags"] and status["proposal"] == "keep"
    merge_review(repo)
    assert repo.read("AGENTS.md") == f"# Shop\n\n- {WORDS}\n- Be kind to reviewers.\n"
    assert repo.status(slug=SLUG)["flags"] == ["unmeasured"]


def test_a_finding_outside_any_rule_is_in_the_standing_issue_and_the_prune_report(hub, tmp_path):
    files = {"AGENTS.md": "# Shop\n\nThe seed data is in `data/seed.json`.\n", "data/seed.json": "{}\n"}
    hub.start(rule(), files=files)
    hub.person.git("rm", "-q", "data/seed.json")
    commit = hub.person.commit()
    hub.person.git("push", "origin", "main")
    hub.run()
    [issue] = hub.issues()
    hub.bot.govbot("prune", "--dry-run", "--output", tmp_path / "report.md")
    for text in (issue.body, (tmp_path / "report.md").read_text()):
        assert f"`AGENTS.md:3`: `data/seed.json` was removed by {commit[:10]}" in text


def test_check_warns_the_branch_that_removes_what_an_instruction_names(repo):
    start(repo).git("checkout", "-q", "-b", "tidy")
    assert "seed" not in repo.govbot("check", "--base", "main").err
    remove(repo)
    ran = repo.govbot("check", "--base", "main", "--format", "github")
    assert "AGENTS.md:3: `scripts/seed.py` is removed by this change" in ran.err
    assert "::warning file=AGENTS.md,line=3" in ran.out


@pytest.mark.parametrize(
    ("severity", "runs", "fails", "is_ineffective"),
    [("warn", 20, 5, True), ("warn", 21, 5, False), ("warn", 19, 19, False), ("block", 20, 20, False)],
)
def test_a_warning_that_is_often_broken_is_ineffective(repo, severity, runs, fails, is_ineffective):
    slug = "forbidden/no-print"
    repo.commit_rules(rule(severity=severity), day=ago(200))
    repo.ingest(receipt(day, fail=[slug] * (n < fails)) for n, day in enumerate(span(ago(runs - 1), TODAY)))
    status = repo.status()
    assert ("ineffective" in status["flags"], status["due"]) == (is_ineffective, is_ineffective)
    if is_ineffective:
        assert status["proposal"] == "keep" and "enforce it with `severity: block`" in merge_review(repo)
        assert not repo.status()["due"]
