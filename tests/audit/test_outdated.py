"""What the bot and `check` call: with a memory, on a mirror, and on a change."""

import msgspec
import pytest

from govbot.git.changes import work_tree_changes
from govbot.git.command import Git
from govbot.git.trees import CommitFiles, WorkTreeFiles
from govbot.instructions.audit.outdated import Memory, find_outdated
from govbot.instructions.audit.removals import removed_names
from govbot.instructions.files import find_files
from govbot.rules.findings import Stale
from govbot.settings.keys import Settings
from tests.audit.test_stale import FILES, move, remove, start

TEXT = "Read `docs/setup.md` and `notes/never.md`.\n\nRun `make check`.\n\nCall `charge_card` or `made_up`.\n"


class CountingGit(Git):
    def __init__(self, folder):
        super().__init__(folder)
        self.commands = []

    def call(self, *arguments, **options):
        self.commands.append(arguments[0])
        return super().call(*arguments, **options)

    def stream(self, *arguments):
        self.commands.append(arguments[0])
        return super().stream(*arguments)


def outdated(folder, memory):
    """At the commit that is checked out, with the git commands that it took."""
    git = CountingGit(folder)
    commit = git.commit_of("HEAD")
    tree = CommitFiles(git, commit)
    files = find_files(tree, Settings())
    git.commands.clear()
    return find_outdated(git, commit, tree, files, memory), git.commands


def test_a_memory_gives_the_same_answers_as_none_whatever_happens_to_the_history(repo):
    memory = Memory()

    def gone():
        nonlocal memory
        result, _ = outdated(repo.root, memory)
        memory = msgspec.json.decode(msgspec.json.encode(memory), type=Memory)
        assert result == outdated(repo.root, Memory())[0]
        return {finding.reference: finding.moved_to for finding in result.findings}

    start(repo, TEXT)
    assert gone() == {}
    move(repo, "docs", "guide")
    move(repo, "src", "lib")
    assert gone() == {"docs/setup.md": "guide/setup.md"}
    move(repo, "guide", "manual")
    remove(repo, "lib")
    assert gone() == {"docs/setup.md": "manual/setup.md", "charge_card": None}
    repo.git("commit", "--amend", "-m", "Reworded")
    assert "charge_card" in gone()
    repo.write("new.py", FILES["src/pay.py"])
    repo.commit()
    assert "charge_card" not in gone()
    remove(repo, "new.py", "manual", "Makefile")
    assert gone() == {"docs/setup.md": None, "make check": None, "charge_card": None}
    repo.git("checkout", "--orphan", "afresh")
    repo.commit()
    repo.git("branch", "-D", "main")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    assert gone() == {}


def test_git_is_asked_little_that_is_remembered_and_nothing_if_nothing_is_named(repo):
    start(repo, "Be kind. Read `docs/setup.md`.")
    memory = Memory()
    assert outdated(repo.root, memory)[1] == []
    start(repo, TEXT)
    remove(repo, "docs")
    first, _ = outdated(repo.root, memory)
    assert outdated(repo.root, memory) == (first, ["config"])
    repo.write("other.py", "pass")
    repo.commit()
    assert outdated(repo.root, memory) == (first, ["config", "rev-list", "diff-tree", "cat-file"])


def test_a_blobless_mirror_fetches_no_source(repo, tmp_path):
    start(repo, TEXT)
    move(repo, "docs", "guide")
    remove(repo, "Makefile", "src/pay.py")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--bare", "--filter=blob:none", repo.root.as_uri(), str(mirror := tmp_path / "mirror"))
    result, _ = outdated(mirror, Memory())
    assert [(one.reference, one.moved_to) for one in result.findings] == [
        ("docs/setup.md", "guide/setup.md"),
        ("make check", None),
    ]
    assert result.unknown == ["This is a partial clone, so symbols were not looked for."]
    fetched = Git(mirror).text("cat-file", "--batch-all-objects", "--batch-check")
    assert repo.git("rev-parse", "HEAD:src/main.py") not in fetched


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_change_is_told_what_it_takes_from_the_instructions(repo, is_committed):
    start(repo, TEXT + "\nRead `src/main.py` and `docs/api/`, and run `npm run lint`.")
    git, base = Git(repo.root), repo.git("rev-parse", "HEAD")

    def removed():
        if is_committed:
            repo.commit()
        tree = WorkTreeFiles(repo.root, git)
        found = removed_names(git, base, work_tree_changes(git, base), tree, find_files(tree, Settings()))
        return [finding.says for finding in found]

    repo.write("src/pay.py", "LIMIT = 1\n")
    repo.write("src/cards.py", "def charge_card(): ...\n")
    assert removed() == []
    for path in ("src/cards.py", "Makefile", "docs/api/index.md"):
        (repo.root / path).unlink()
    (repo.root / "docs/setup.md").rename(repo.root / "docs/start.md")
    repo.write("package.json", FILES["package.json"].replace('"lint"', '"style"'))
    assert removed() == [
        "`docs/setup.md` is moved to `docs/start.md` by this change.",
        "`make check` is removed by this change.",
        "`charge_card` is removed by this change.",
        "`docs/api/` is removed by this change.",
        "`npm run lint` is renamed to `npm run style` by this change.",
    ]


def test_a_name_stays_code_in_markdown():
    finding = Stale(id="", path="", line=1, instruction="", reference="a`\n@b", kind="path")
    assert finding.says == "`` a` @b `` is removed by this change."
