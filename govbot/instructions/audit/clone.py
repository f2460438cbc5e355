"""Reading one commit's files and those before it, in a clone that may lack some."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from govbot.git.blobs import read_blobs
from govbot.git.command import Git
from govbot.git.walk import SUBMODULE, blobs_of, clone_filter


class Clone:
    def __init__(self, git: Git, commit: str) -> None:
        self.git, self.commit = git, commit

    @cached_property
    def filter(self) -> str:
        """What it was cloned without. Reading any of that means fetching it."""
        return clone_filter(self.git)

    @cached_property
    def files(self) -> dict[str, str]:
        """Each file's blob."""
        return blobs_of(self.git, self.commit)

    def read(self, blobs: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        """With None for those that cannot be had. A partial clone fetches the rest in one go."""
        if SUBMODULE in blobs:
            yield SUBMODULE, b""
            blobs = [blob for blob in blobs if blob != SUBMODULE]
        lacking = self.git.obtain(blobs) if blobs and self.filter else set()
        yield from dict.fromkeys(lacking).items()
        yield from read_blobs(self.git, [blob for blob in blobs if blob not in lacking])

    def read_files(self, files: Mapping[str, str]) -> Iterator[tuple[str, bytes | None]]:
        """By path. Of files with the same blob, only one is given."""
        paths = {blob: path for path, blob in files.items()}
        return ((paths[blob], data) for blob, data in self.read(paths))
