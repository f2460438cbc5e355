"""A light copy of a governed repository: commits and trees, and only the files that govbot reads."""

import shutil
from pathlib import Path

from govbot.git.command import Git

_CONFIG = """\
[core]
	repositoryformatversion = 1
	bare = true
[remote "origin"]
	url = "{url}"
	promisor = true
	partialclonefilter = blob:none
"""


def ensure_mirror(folder: Path, url: str) -> Git:
    config = folder / "config"
    if not config.exists() or f'"{url}"' not in config.read_text():
        # It is made beside its place and moved there, so that a kill never leaves half of one.
        draft = folder.with_suffix(".draft")
        for stale in (draft, folder):
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir(parents=True)
        Git(draft).output("init", "--quiet", "--bare", "--template=")
        (draft / "config").write_text(_CONFIG.format(url=url))
        draft.rename(folder)
    return Git(folder)
