"""Publishing a clone's receipts after a turn, in a process that the agent does not wait for."""

import subprocess
import sys
import time
from pathlib import Path

from govbot.checker.state import state_path
from govbot.git.discovery import clean_environment, home_of

LOG = "publish.log"

_PAUSE_SECONDS = 600


def publish_soon(root: Path) -> None:
    """A turn that ends within the pause leaves its receipts to the next one."""
    home = home_of(root)
    log = state_path(home, LOG)
    if log.exists() and 0 <= time.time() - log.stat().st_mtime < _PAUSE_SECONDS:
        return
    with log.open("wb") as output:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "govbot", "publish", "--quiet"],
            cwd=home if (home / ".git").exists() else root,  # a worktree may be about to go
            env=clean_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
