"""What changed, and what the commits say, whatever the user's own diff settings are."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from govbot.git.command import Git
from govbot.git.diffs import Change, Message, read_patch
from govbot.git.discovery import hook_index

# --text, because a `-diff` line in .gitattributes would otherwise hide a file's lines.
PATCH = (
    *("--patch", "--unified=0", "--text", "--find-renames", "--no-prefix", "--no-color", "--no-relative"),
    *("--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--submodule=short"),
    "--ignore-submodules=dirty",
)


def work_tree_changes(git: Git, since: str | None) -> tuple[Change, ...]:
    """Untracked files are entered in a copy of the index, so that git also sees a plain `mv` as a rename."""
    index = git.folder / os.fsdecode(git.output("rev-parse", "--git-path", "index").rstrip(b"\n"))
    with TemporaryDirectory(prefix="govbot-") as folder:
        copy = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
        if index.exists():
            shutil.copy2(index, copy["GIT_INDEX_FILE"])  # git goes by its time to spot edits made just then
        adding = ("add", "--intent-to-add", "--ignore-errors", "--ignore-removal", "--sparse", ".")
        if git.call(*adding, environment=copy).returncode > 1:  # 1: a nested repository with no commit
            git.output(*adding, environment=copy)
        return read_patch(git.output("diff", *PATCH, since or _empty_tree(git), "--", environment=copy))


def staged_changes(git: Git, since: str | None) -> tuple[Change, ...]:
    return read_patch(
        git.output("diff", "--cached", *PATCH, since or _empty_tree(git), "--", environment=hook_index())
    )


def committed_changes(git: Git, since: str, commit: str) -> tuple[Change, ...]:
    return read_patch(git.output("diff", *PATCH, since, commit, "--"))


def merged_by_git(git: Git, ours: str, theirs: str) -> str:
    """The tree that git alone makes of a merge, conflicts and all. What differs from it is the resolution."""
    return (
        git.call("merge-tree", "--write-tree", ours, theirs)
        .stdout.decode(errors="replace")
        .partition("\n")[0]
        or ours
    )


def starting_point(git: Git) -> str | None:
    """What uncommitted work is measured against. In a merge, the other side's changes are not this one's."""
    head, other = git.commit_of("HEAD"), git.commit_of("MERGE_HEAD")
    return merged_by_git(git, head, other) if head and other else head


def _empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")


def messages_since(git: Git, commit: str, until: str = "HEAD") -> tuple[Message, ...]:
    """Merges are left out: git or the forge words those."""
    log = git.output("log", "-z", "--no-merges", "--format=%H%n%an <%ae>%n%B", f"{commit}..{until}", "--")
    entries = (entry.split("\n", 2) for entry in log.decode(errors="replace").split("\0") if entry)
    return tuple(Message(sha, text.strip(), author) for sha, author, text in entries)


def message_of(git: Git, commit: str) -> str:
    return git.output("log", "-1", "--format=%B", commit, "--").decode(errors="replace").strip()


def listed_files(git: Git, untracked_too: bool = True) -> list[str]:
    others = ("--others", "--exclude-standard") if untracked_too else ()
    return sorted(set(map(os.fsdecode, git.output("ls-files", "-z", "--cached", *others).split(b"\0")[:-1])))
