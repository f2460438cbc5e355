import re
from pathlib import Path

import pytest

from tests.docs.pictures import SCENES, picture
from tests.docs.reference import pages
from tests.support.repo import rule

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def example(page, language, number=0):
    return (ROOT / "docs" / page).read_text().split(f"```{language}\n")[number + 1].split("```")[0]


def test_the_generated_pages_are_fresh():
    for path, text in pages().items():
        assert (ROOT / path).read_text() == text, "Run `make docs`."


@pytest.mark.parametrize("name", SCENES)
async def test_the_dashboard_looks_as_in_the_manual(name, tmp_path):
    is_same = await picture(name, tmp_path) == (ROOT / f"docs/images/{name}.svg").read_text()
    assert is_same, "Run `make docs`, and look at the pictures."


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_example_of_a_project_check_works(repo):
    repo.write("docs/agent-rules.checks/size.py", example("checks.md", "python"))
    repo.commit_rules(rule(severity="block", check="small_changes", pattern=None, most=2))
    repo.write("big.txt", "1\n2\n3\n")
    assert "big.txt: too many lines" in repo.govbot("check", status=1).out


def test_the_example_cases_prove_the_example_rule(repo):
    repo.write("docs/agent-rules.cases/forbidden/no-release-edits.toml", example("checks.md", "toml"))
    repo.commit_rules(example("rule-file.md", "markdown"))
    assert repo.govbot("test", "--json").json["proven"] == ["forbidden/no-release-edits"]


def test_the_guardrails_example_refuses_its_command(repo, monkeypatch, capsys):
    repo.commit_rules(example("checks/command.md", "markdown"))
    monkeypatch.chdir(repo.root)
    exec(example("agents.md", "python"))
    assert "Never force-push." in capsys.readouterr().out


def test_the_shell_completes_slugs(repo, monkeypatch):
    repo.commit_rules(rule(), rule("done/b"))
    for name, value in {
        "_GOVBOT_COMPLETE": "complete_bash",
        "COMP_WORDS": "govbot show do",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    assert repo.govbot().out.split() == ["done/b"]
