import pytest

from govbot.rules.owners import file_owners
from govbot.settings.keys import Settings
from tests.support.forge import wait_for
from tests.support.repo import RULES, rule
from tests.support.world import SLUG, expired


def owner(text, path=RULES, forge="github", place="CODEOWNERS", **settings):
    files = {RULES: b"", place: text.encode()}
    return file_owners(files, Settings(**settings), forge, [path]).get(path)


@pytest.mark.parametrize(
    ("glob", "matched", "missed"),
    [
        ("*.md", "a/b/AGENTS.md", "a/b.mdc"),
        ("/web/", "web/a/AGENTS.md", "a/web/AGENTS.md"),
        ("web/", "a/web/AGENTS.md", "a/web"),
        ("web/*", "web/AGENTS.md", "web/a/AGENTS.md"),
        ("web/**", "web/a/AGENTS.md", "a/web/AGENTS.md"),
        ("**/logs", "a/b/logs/AGENTS.md", "a/blogs/AGENTS.md"),
        ("/a/**/b/", "a/b/AGENTS.md", "a/cb/AGENTS.md"),
        ("/we?", "web/AGENTS.md", "Web/AGENTS.md"),
        (r"/app/(shop)/\[id\]/", "app/(shop)/[id]/AGENTS.md", "app/(shop)/i/AGENTS.md"),
        (r"/my\ c#/", "my c#/AGENTS.md", "my/AGENTS.md"),
    ],
)
def test_githubs_globs(glob, matched, missed):
    assert (owner(f"{glob} @a", matched), owner(f"{glob} @a", missed)) == ("@a", None)


@pytest.mark.parametrize(
    "line", ["/app/[id/ @b", "/doc[s]/ @b", "!/web/ @b", "/docs/ nobody", "# /docs/ @b", "\\", "@b", " "]
)
def test_github_passes_over_a_line_that_it_cannot_read(line):
    assert owner(f"/docs/ docs@example.com @a #@b\r\n{line}\r\n") == "@a"


def test_on_github_the_last_line_wins_even_if_it_names_nobody():
    assert owner("/docs/ @a\n* @all") == "@all"
    assert owner("* @all\n/docs/ # was @leaver") is None
    assert owner("* @all\n/docs/ # was @leaver", default_owner="@me") == "@me"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"docs/.*\\.md @acme/docs # was @leaver", "@acme/docs"),
        ("docs/[[:alpha:]-]+.md writer", "@writer"),
        ("!web/.* @a", "@a"),
        ("docs/.* @a\n.* @all\ndocs/.* # was @leaver\napp/[id/ @b", "@a"),
        (".* @all", "@me"),
        ("* @a\n/docs/ @a\ndocs @a", "@me"),
        ("((.*)*)*x @a", "@me"),
    ],
)
def test_giteas_regular_expressions(text, expected):
    assert owner(text, forge="gitea", default_owner="@me") == expected


@pytest.mark.parametrize(
    ("forge", "place", "text", "expected"),
    [
        ("github", ".gitea/CODEOWNERS", ".* @a", None),
        ("gitea", ".github/CODEOWNERS", "* @a", None),
        ("", ".gitea/CODEOWNERS", ".* @a", "@a"),
        ("", "docs/CODEOWNERS", "* @a", "@a"),
    ],
)
def test_each_forge_looks_in_its_own_places(forge, place, text, expected):
    assert owner(text, forge=forge, place=place) == expected


def test_status_survives_a_bad_line(repo):
    repo.write("CODEOWNERS", "/docs/ @a\n/app/[id/ @b\n")
    repo.commit_rules(rule(owner=None))
    assert repo.statuses()[SLUG]["owner"] == "@a"


def test_the_owner_is_whom_the_forge_would_ask(world):
    files = {"CODEOWNERS": "/docs/ @writer\ndocs/.*\\\\.md @maintainer\n"}
    world.start(expired("done/a", owner=None), files=files).run()
    assert world.the_pull().reviewers == ["maintainer" if world.server.kind == "gitea" else "writer"]


@pytest.mark.parametrize(
    "line", ["* maintainer", "/docs/ @maintainer", r"docs/\\w+-[[:alpha:]]+.md @maintainer"]
)
def test_gitea_itself_agrees(on_gitea, line):
    on_gitea.push("main", {".gitea/CODEOWNERS": line})
    wait_for(lambda: not on_gitea.api("GET", "")["empty"], "Gitea to notice the first push")
    on_gitea.push("change", {RULES: "words"})
    asked = on_gitea.pull(on_gitea.open_pull("change", "A change")).reviewers
    assert next((f"@{name}" for name in asked), None) == owner(line, forge="gitea")
