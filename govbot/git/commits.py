"""Making commits beside the user's work tree and index."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from govbot.git.command import Git

NAME, EMAIL = "govbot", "govbot@localhost"


def write_tree(git: Git, parent: str | None, edits: Mapping[str, bytes | None]) -> str:
    """The tree of `parent` with these files replaced, or with None removed."""
    before = git.entries(parent, list(edits)) if parent and edits else {}
    lines = []
    for path, data in edits.items():
        if data is None:
            if path in before:
                lines.append(f"0 {before[path][1]}\t{path}\0")
        else:
            mode = "100755" if path in before and before[path][0] == "100755" else "100644"
            blob = git.text("hash-object", "-w", "--stdin", "--no-filters", stdin=data)
            lines.append(f"{mode} {blob}\t{path}\0")
    with TemporaryDirectory(prefix="govbot-") as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
        git.output("read-tree", "--no-sparse-checkout", parent or "--empty", environment=index)
        git.output("update-index", "-z", "--index-info", stdin="".join(lines).encode(), environment=index)
        return git.text("write-tree", "--missing-ok", environment=index)


def commit_tree(git: Git, tree: str, parent: str | None, message: str, sign: bool = True) -> str:
    signed = sign and signs(git)  # `commit-tree` is plumbing, and does not look at that by itself
    options = [*(["-p", parent] if parent else []), *(["-S"] if signed else [])]
    return git.text("commit-tree", *options, tree, stdin=message.encode(), environment=_identity(git))


def signs(git: Git) -> bool:
    return git.answer("config", "--type=bool", "--get", "commit.gpgSign") == "true"


def author(git: Git) -> str:
    """The name and address that a commit made now would have."""
    return git.text("var", "GIT_AUTHOR_IDENT", environment=_identity(git)).rsplit(" ", 2)[0]


def _identity(git: Git) -> dict[str, str]:
    """govbot's own name, where the operator has given git none."""
    missing = (
        role
        for role in ("AUTHOR", "COMMITTER")
        if git.answer("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT") is None
    )
    return {key: value for role in missing for key, value in _as_govbot(role).items()}


def _as_govbot(role: str) -> dict[str, str]:
    return {f"GIT_{role}_NAME": NAME, f"GIT_{role}_EMAIL": EMAIL}
