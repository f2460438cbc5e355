"""A repository's origin: fetching from it, pushing to it, and keeping a light mirror of it."""

import re
import shutil
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from govbot.atomic import replace_files
from govbot.git.command import Git, GitError
from govbot.git.refusals import explained

_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://(?:[^/]*@)?(?P<host>[^/]+)/|(?:[^/:@]+@)?(?P<ssh_host>[^/:]{2,}):(?!//))"
    r"(?:.*/)?(?P<name>[^/]+/[^/]+?)(?:\.git)?/*"
)


class Remote(NamedTuple):
    scheme: str
    host: str  # with its port, if it has one
    name: str


def parse_remote(url: str | None) -> Remote | None:
    """None for a folder on this machine, which has no owner or host."""
    match = _ADDRESS.fullmatch(url or "")
    if not match:
        return None
    return Remote(match["scheme"] or "ssh", (match["host"] or match["ssh_host"]).lower(), match["name"])


RECEIPTS_REF = "refs/govbot/receipts"
ACCOUNTS_REFS = "refs/govbot/accounts/"  # one for each account that govbot has written as

_SEEN = "refs/govbot/origin"
_BRANCHES = (
    f"+HEAD:{_SEEN}/default",
    f"+refs/heads/govbot/*:{_SEEN}/heads/govbot/*",
    f"+{ACCOUNTS_REFS}*:{_SEEN}/accounts/*",
)
_RECEIPTS = f"+{RECEIPTS_REF}*:{_SEEN}/receipts*"  # as a pattern, it is no error for the ref to be absent
_ABANDONED_SECONDS = 5


class Tips(NamedTuple):
    default: str | None
    branches: dict[str, str]  # govbot's own, by name
    receipts: str | None = None
    accounts: tuple[str, ...] = ()


def fetch(git: Git, receipts_only: bool = False, only_the_tip: bool = False) -> Tips:
    options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    options += ["--depth=1"] * only_the_tip
    arguments = ("fetch", *options, "--refmap=", "origin", _RECEIPTS, *(() if receipts_only else _BRANCHES))
    try:
        git.output(*arguments)
    except GitError as error:
        if "couldn't find remote ref HEAD" in str(error):
            return fetch(git, receipts_only=True)._replace(default=None, branches={})
        if ".lock" not in str(error):
            raise explained(error) from None
        _clear_abandoned_locks(git)
        git.output(*arguments)
    return last_fetched(git)


def has_receipts(git: Git) -> bool:
    """Whether anything has been published to origin."""
    try:
        return bool(git.output("ls-remote", "origin", RECEIPTS_REF))
    except GitError as error:
        raise explained(error) from None


def last_fetched(git: Git) -> Tips:
    refs = _refs(git, f"{_SEEN}/")
    branches = {name.removeprefix("heads/"): tip for name, tip in refs.items() if name.startswith("heads/")}
    accounts = tuple(unquote(name.removeprefix("accounts/")) for name in refs if name.startswith("accounts/"))
    return Tips(refs.get("default"), branches, refs.get("receipts"), accounts)


def local_branches(git: Git) -> dict[str, str]:
    return {f"govbot/{name}": tip for name, tip in _refs(git, "refs/heads/govbot/").items()}


def local_default(git: Git) -> str | None:
    """The default branch of a repository with no remote."""
    return _usual_trunk(git) or git.commit_of("HEAD")


def _usual_trunk(git: Git) -> str | None:
    names = (git.answer("config", "--get", "init.defaultBranch"), "main", "master", "trunk", "develop")
    return next(filter(None, (git.commit_of(f"refs/heads/{name}") for name in names if name)), None)


def known_default(git: Git) -> str | None:
    """The default branch's newest commit that this clone has seen on origin, or else its own."""
    names = (f"{_SEEN}/default", *(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")))
    tips = dict(
        map(str.split, git.text("for-each-ref", "--format=%(refname) %(objectname)", *names).splitlines())
    )
    fetched, pulled = tips.pop(names[0], None), next(iter(tips.values()), None)
    if fetched and pulled and fetched != pulled:
        return pulled if git.is_ancestor(fetched, pulled) else fetched
    # A clone of one branch may never have seen the default one, and its HEAD must not pass for that.
    return fetched or pulled or (_usual_trunk(git) if git.origin_url() else local_default(git))


def checked_out(git: Git) -> set[str]:
    lines = git.text("worktree", "list", "--porcelain").splitlines()
    return {line.removeprefix("branch refs/heads/") for line in lines if line.startswith("branch ")}


def push(git: Git, ref: str, commit: str | None, expected: str | None) -> None:
    """Move the remote's ref, or with None delete it, unless it is no longer where it was `expected`."""
    options = ("--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
    lease = f"--force-with-lease={ref}:{expected or ''}"
    try:
        git.output("push", *options, lease, "origin", f"{commit or ''}:{ref}")
    except GitError as error:
        raise explained(error) from None


def fetch_commit(git: Git, commit: str) -> None:
    git.output(
        "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "origin", commit
    )


def note_published(git: Git, commit: str) -> None:
    """As a fetch would. If one holds the lock just now, it will."""
    git.call("update-ref", f"{_SEEN}/receipts", commit)


def move_local(git: Git, ref: str, commit: str | None, expected: str | None) -> None:
    git.output("update-ref", *((ref, commit) if commit else ("-d", ref)), expected or "")


def _refs(git: Git, prefix: str) -> dict[str, str]:
    lines = git.text("for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
    return {ref.removeprefix(prefix): tip for ref, tip in map(str.split, lines)}


def _clear_abandoned_locks(git: Git) -> None:
    """A fetch that was killed leaves its locks. A live one holds them for a moment only."""
    folder = git.folder / git.text("rev-parse", "--git-common-dir") / _SEEN
    locks = list(folder.rglob("*.lock"))
    time.sleep(_ABANDONED_SECONDS if locks else 0)
    for lock in locks:
        lock.unlink(missing_ok=True)


def deepen(git: Git) -> bool:
    """Fetch what a shallow clone lacks: without it, rules look new and changes to checks are hidden."""
    if git.is_shallow():
        git.call("fetch", "--unshallow", "--no-tags", "--no-write-fetch-head", "--refmap=", "origin", "HEAD")
        return not git.is_shallow()
    return True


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
    # With `safe.bareRepository=explicit`, git works in a bare repository only if it is pointed there.
    if not (pointer := folder / ".git").exists():
        replace_files({pointer: b"gitdir: .\n"})
    return Git(folder)
