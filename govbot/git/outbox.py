"""Adding to the published ref from a clone that has never fetched it, without downloading its files.

A shallow or partial fetch would change the clone for good, so it goes to a small repository of its own.
"""

import os
import shutil
import time
from pathlib import Path

from govbot.git import remote
from govbot.git.command import Git

_KEPT_SECONDS = 30 * 86_400  # it gathers the team's commits and trees, so it is made anew now and then
_PARTIAL = {"remote.origin.promisor": "true", "remote.origin.partialclonefilter": "blob:none"}
_OF_THE_CLONE = ("core.bare", "core.worktree", "core.repositoryformatversion", "extensions.", "include")


def outbox_of(clone: Git) -> Path:
    """It exists only if origin has receipts that the clone did not fetch."""
    return clone.folder / clone.text("rev-parse", "--git-common-dir") / "govbot-outbox"


def publishing_from(clone: Git) -> Git:
    """The clone itself where fetching the ref costs it little, and otherwise its outbox."""
    folder, has_ref = outbox_of(clone), remote.last_fetched(clone).receipts
    made = folder / "HEAD"
    if not has_ref and made.exists() and time.time() - made.stat().st_mtime < _KEPT_SECONDS:
        return _beside(clone, folder)
    if has_ref or not remote.has_receipts(clone):
        shutil.rmtree(folder, ignore_errors=True)
        return clone
    # It is made beside its place and moved there, so that a kill never leaves half of one.
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    hashing = f"--object-format={clone.text('rev-parse', '--show-object-format')}"
    clone.output("init", "--quiet", "--bare", "--template=", hashing, str(draft))
    remote.fetch(_beside(clone, draft), receipts_only=True, only_the_tip=True)
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
    return _beside(clone, folder)


def _beside(clone: Git, folder: Path) -> Git:
    """It reaches origin as the clone does. The clone's settings may hold a login, so no file gets them."""
    environment = clone.environment | {"GIT_DIR": str(folder), "GIT_CONFIG_COUNT": "0"}
    known = _settings(Git(clone.folder, environment))
    lacking = [one for one in _settings(clone) if one not in known and not one[0].startswith(_OF_THE_CLONE)]
    for number, (key, value) in enumerate((*lacking, *_PARTIAL.items())):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return Git(clone.folder, environment | {"GIT_CONFIG_COUNT": str(len(lacking) + len(_PARTIAL))})


def _settings(git: Git) -> list[tuple[str, str]]:
    entries = (one.partition("\n") for one in os.fsdecode(git.output("config", "--list", "-z")).split("\0"))
    return [(key, value if has_value else "true") for key, has_value, value in entries if key]
