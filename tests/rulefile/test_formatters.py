"""What govbot writes must pass a repository's formatter, and survive it."""

import json
import os
import shutil
import subprocess
from hashlib import sha256

import pytest

from tests.support.agents import TOOLS
from tests.support.repo import RULES, rule

LOCK = "docs/agent-rules.lock.json"
UNTIDY = """\
# Ours

* Never edit `vendor/`, *ever*.
* Keep __init__.py   empty, and a * b spaced.
    + Nested with a plus.

1) Always run the tests.
2) Then run the linter.
"""
# Lists on either side of each width, some with wide characters and brackets.
LISTS = [
    rule(
        f"forbidden/r{size}",
        check="paths",
        pattern=None,
        paths=f"`[id]/文`, {'a' * size}",
        aliases=f"o{size}",
    )
    for size in range(40, 105)
]


@pytest.fixture
def prettier(repo):
    path = os.pathsep.join([TOOLS, os.environ["PATH"]])
    if not (binary := shutil.which("prettier", path=path)):
        missing = pytest.fail if os.environ.get("GOVBOT_REQUIRE_SERVERS") == "1" else pytest.skip
        missing("prettier is not installed. `make agents` installs it.")

    def run(*options):
        environment = os.environ | {"PATH": path}
        done = subprocess.run([binary, *options, "docs"], cwd=repo.root, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    return run


def version(repo):
    return repo.govbot("lock", "--check", "--json").json["contract_version"]


@pytest.mark.parametrize("instructions", [UNTIDY, None])
def test_prettier_finds_nothing_to_change(repo, prettier, instructions):
    repo.write("AGENTS.md" if instructions else "README.md", instructions or "# Shop\n")
    repo.commit()
    repo.govbot("init", "--owner", "@a")
    repo.govbot("adopt", "--write", status=None)
    repo.govbot("lock")
    repo.govbot(
        "new",
        "Never touch *dist*.",
        "--slug",
        "forbidden/dist",
        "--check",
        "paths",
        "--set",
        "paths=__a__/**",
    )
    repo.commit()
    repo.govbot("keep", "forbidden/dist", "--reason", "It is *still* needed.")
    repo.govbot("prune", "--dry-run", "--output", "docs/report.md")
    prettier("--check")
    repo.govbot("delete", "forbidden/dist", "--reason", "Gone.")
    prettier("--check", "--prose-wrap=always")
    assert repo.read().count("prettier-ignore") == 2


def test_the_only_rule_is_restored_where_it_was(repo):
    repo.govbot("new", "Never touch *dist*.", "--slug", "forbidden/dist", "--check", "judgement")
    repo.commit()
    repo.govbot("delete", "forbidden/dist", "--reason", "Gone.")
    repo.commit()
    repo.govbot("restore", "forbidden/dist", "--reason", "Back.")
    assert repo.read().endswith("Never touch *dist*.\n\n<!-- prettier-ignore-end -->\n")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {".editorconfig": "[*]\nindent_style = tab\n", "package.json": '{\n\t"name": "a"\n}\n'},
        {".prettierrc": "printWidth: 93\ntabWidth: 4\n", "package.json": '{\n    "name": "a"\n}\n'},
    ],
)
def test_the_lock_is_laid_out_as_prettier_is_set_to(repo, prettier, settings):
    for path, text in (settings | {".prettierignore": RULES}).items():
        repo.write(path, text)
    repo.commit_rules(*LISTS)
    repo.govbot("lock")
    prettier("--check")
    repo.govbot("keep", "forbidden/r40", "--reason", "Needed.")
    prettier("--check")


def test_a_decision_in_a_formatted_file_of_ones_own_keeps_it_formatted(repo, prettier):
    repo.commit_rules(rule())
    repo.govbot("lock")
    before = version(repo)
    prettier("--write", "--use-tabs")
    assert version(repo) == before
    repo.govbot("keep", "forbidden/no-print", "--reason", "It is *still* needed in __init__.py, 2 * 3 times.")
    prettier("--check", "--use-tabs")
    repo.govbot("lint")


def test_a_lock_with_a_line_for_each_item_stays_so_and_its_digest_is_the_version(repo):
    repo.commit_rules(*LISTS[:2])
    repo.govbot("lock")
    repo.write(LOCK, json.dumps(json.loads(repo.read(LOCK)), indent=2, ensure_ascii=False) + "\n")
    repo.govbot("keep", "forbidden/r40", "--reason", "Needed.")
    assert version(repo) == f"sha256:{sha256((repo.root / LOCK).read_bytes()).hexdigest()}"


@pytest.mark.parametrize(
    "damage", [("warn", "info"), ('"rules"', "<<<<<<<"), ("Never print", "Never  print")]
)
def test_any_change_but_layout_makes_it_stale(repo, damage):
    repo.commit_rules(rule())
    repo.govbot("lock")
    repo.write(LOCK, repo.read(LOCK).replace(*damage))
    assert "stale" in repo.govbot("lock", "--check", status=1).out
