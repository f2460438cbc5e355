"""How a work tree's HEAD came to be where it is, which tells a commit made here from one brought in."""

from itertools import pairwise
from typing import NamedTuple

from govbot.git.command import Git

_MAX_STEPS = 2_000


class Step(NamedTuple):
    action: str  # as git words it: `commit (amend)`, `checkout`, `rebase (continue)`
    before: str
    after: str
    parents: list[str]

    @property
    def is_written(self) -> bool:
        """Whether someone wrote this commit, rather than git moving to it or copying it."""
        return self.action.startswith(("commit", "revert", "am")) or self.action.endswith(
            ("(continue)", "(reword)")
        )


def latest_mark(git: Git) -> str:
    return "".join(_entries(git, 1))


def steps_since(git: Git, mark: str) -> list[Step]:
    """Oldest first. With no mark, all of them."""
    steps = []
    for entry, earlier in pairwise(_entries(git, _MAX_STEPS)):
        if entry == mark:
            break
        commit, parents, _, said = entry.split("\t", 3)
        steps.append(Step(said.partition(":")[0], earlier.partition("\t")[0], commit, parents.split()))
    return steps[::-1]


def _entries(git: Git, most: int) -> list[str]:
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H%x09%P%x09%gd%x09%gs")
    listing = git.call("log", "-z", *options, f"--max-count={most}", "HEAD", "--").stdout
    return listing.decode(errors="replace").split("\0")[:-1]
