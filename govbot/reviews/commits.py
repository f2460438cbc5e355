"""Making a review's commit, in the form that the repository can merge."""

from collections.abc import Iterator, Sequence
from posixpath import dirname

from govbot.git.command import Git
from govbot.git.commits import author, commit_tree, signs, write_tree
from govbot.lifecycle.decisions import trailers
from govbot.repository import Repository
from govbot.reviews.review import PRUNE_BRANCHES, seal, sealed
from govbot.rules.changes import Edits
from govbot.rules.history import RuleDecision, read_trailers
from govbot.settings.keys import ReviewSettings, Settings
from govbot.settings.layout import Layout
from govbot.text import shorten

_LONGEST_SUBJECT = 100  # that commitlint's usual settings allow
_RECORD_HEAD = (
    "The latest decisions of this review. govbot reads them here if a squash merge drops its message.\n\n"
)


def with_prefix(subject: str, settings: ReviewSettings) -> str:
    if not (prefix := settings.commit_prefix.strip()):
        return subject
    return shorten(f"{prefix} {subject[0].lower()}{subject[1:]}", _LONGEST_SUBJECT)


def build(
    repo: Repository,
    base: str,
    edits: Edits,
    decisions: Sequence[RuleDecision],
    subject: str,
    branch: str,
    settings: Settings,
) -> tuple[str, str]:
    """A commit on `base`, and its seal. GitHub signs it where it will, unless git has a key of its own."""
    git, records, has_prefix = repo.git, trailers(decisions), bool(settings.review.commit_prefix.strip())
    if decisions and (repo.forge or has_prefix):
        edits = {**edits, _record_file(branch, settings): (_RECORD_HEAD + records).encode()}
    signer = repo.forge if repo.forge and repo.forge.signs_commits and not signs(git) else None
    tree = write_tree(git, base, edits)
    # A linter of messages refuses lines as long as the trailers, so there the file alone holds them.
    message = f"{subject}\n\n{'' if has_prefix else records}"
    sign_off = (
        f"Signed-off-by: {signer.author() if signer else author(git)}\n" if settings.review.sign_off else ""
    )
    its_seal = seal(message + sign_off, changed_lines(git, base, tree))
    message = sealed(message, its_seal) + sign_off
    if not signer:
        return commit_tree(git, tree, base, message), its_seal
    modes = {path: mode for path, (mode, _) in git.entries(tree, list(edits)).items()} if edits else {}
    commit = signer.create_commit(base, git.text("rev-parse", f"{base}^{{tree}}"), edits, modes, message)
    repo.fetch_commit(commit)
    return commit, its_seal


def _record_file(branch: str, settings: Settings) -> str:
    """Each review writes over its own last one, so the folder does not grow and nothing conflicts."""
    name = "prune" if branch.startswith(PRUNE_BRANCHES) else branch.removeprefix("govbot/").replace("/", "-")
    return f"{Layout(settings).decisions_folder}/{name}.txt"


def recorded(git: Git, before: str, commit: str, settings: Settings) -> list[RuleDecision]:
    """The decisions in the file that a branch writes."""
    folder = Layout(settings).decisions_folder
    old, new = (git.entries(one, [folder]) for one in (before, commit))
    blobs = (entry[1] for path, entry in new.items() if entry != old.get(path) and dirname(path) == folder)
    return [decision for blob in blobs for decision in read_trailers(git.blob(blob).decode(errors="replace"))]


def changed_lines(git: Git, before: str, after: str) -> Iterator[bytes]:
    options = ("-r", "-p", "-U0", "--text", "--no-renames", "--no-ext-diff", "--no-textconv")
    for line in git.output("-c", "core.quotePath=true", "diff-tree", *options, before, after).split(b"\n"):
        if line and not line.startswith((b"@@", b"index ")):
            yield line
