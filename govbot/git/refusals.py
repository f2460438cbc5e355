"""Why a forge refused a push or a fetch, and the setting that changes that."""

import re

from govbot.git.command import GitError

_FIXES = {
    r"without `workflows?`": (
        "A workflow has changed on the default branch, and govbot's token may not bring that change into its "
        "own. Choose Update branch on the pull request, or give govbot's App the Workflows permission."
    ),
    r"merge queue": "The branch is in the merge queue. Take it out of the queue to let govbot change it.",
    r"force[- ]push|non-fast-forward": (
        "The repository blocks force pushes. Leave `govbot/**` out of that rule, or let govbot bypass it."
    ),
    r"verified signatures": (
        "The repository requires signed commits. Run govbot as a GitHub App or with a workflow's own token, "
        "or set `commit.gpgSign` in its git."
    ),
    r"GH006|GH013|protected branch|hook declined": (
        "A rule of the repository refuses the push. Leave `govbot/**` out of it, or let govbot bypass it."
    ),
    r"Permission to .* denied|Write access|error: 403|permission denied for writing": (
        "These credentials may not push. Give the token write access to contents, which in a workflow is "
        "`permissions: contents: write`."
    ),
    r"could not read Username|Authentication failed|Repository not found": (
        "git has no credentials that work for this repository. Log in with git, or set GOVBOT_TOKEN."
    ),
    r"Could not resolve host": "Check the host in `git remote get-url origin`, and the network.",
}


class Refused(GitError):
    def __init__(self, message: str, fix: str) -> None:
        super().__init__(f"{message}\n{fix}")
        self.fix = fix


def explained(error: GitError) -> GitError:
    fixes = (fix for sign, fix in _FIXES.items() if re.search(sign, str(error), re.IGNORECASE))
    return next((Refused(str(error), fix) for fix in fixes), error)
