"""Reading the files that rules rest on, in a tree and through a branch's commits."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from operator import itemgetter

from msgspec.structs import replace

from govbot.builtin_checks.arguments import pathspecs
from govbot.dates import today
from govbot.git.command import Git
from govbot.git.diffs import Commit
from govbot.git.log import changed_blobs
from govbot.git.trees import CommitFiles, WorkTreeFiles
from govbot.rules.rule import RuleSet
from govbot.rules.supports import Support, digests, supports_of


def support_files(
    supports: Collection[Support], tree: WorkTreeFiles | CommitFiles
) -> dict[Support, dict[str, bytes]]:
    # An ast-grep file is often new, and is tried before it is committed.
    held = {one: one.among(tree.paths if one.part == "rule" else tree.tracked) for one in supports}
    files = tree.read({path for paths in held.values() for path in paths})
    return {
        support: {path: files[path] for path in paths if path in files} for support, paths in held.items()
    }


def with_supports(rules: RuleSet, tree: WorkTreeFiles, base: CommitFiles | None = None) -> RuleSet:
    """Scripts run as the work tree has them. An ast-grep file comes from the rules' own `base`."""
    supports = {support for rule in rules.rules for support in supports_of(rule)}
    files = support_files(supports, tree)
    if base:
        files |= support_files([one for one in supports if one.part == "rule"], base)
    return replace(rules, supports=digests(rules.rules, lambda support: support.digest(files[support])))


class SupportHistory:
    """Each support's versions, from the commit at which a rule first rests on it up to `tip`."""

    def __init__(self, git: Git, since: str | None, tip: str) -> None:
        self._git, self._since, self._tip = git, since, tip
        self._versions: dict[Support, list[tuple[int, str]]] = {}  # by place on the branch
        self._changes: dict[int, Commit] = {}

    def at(self, rules: RuleSet, commit: str) -> RuleSet:
        wanted = {support for rule in rules.rules for support in supports_of(rule)}
        if not wanted:
            return rules
        if new := wanted - self._versions.keys():
            self._follow(new, commit)
        place = self._places[commit]

        def digest(support: Support) -> str:
            versions = self._versions[support]
            return versions[bisect_right(versions, place, key=itemgetter(0)) - 1][1]

        return replace(rules, supports=digests(rules.rules, digest))

    def changes_before(self, commit: str | None) -> Iterator[Commit]:
        """The commits that changed a support and have not been given yet. With None, all that are left."""
        end = self._places[commit] if commit and self._changes else None
        for place in sorted(place for place in self._changes if end is None or place <= end):
            if (change := self._changes.pop(place)).sha != commit:
                yield change

    @cached_property
    def _places(self) -> dict[str, int]:
        span = f"{self._since}..{self._tip}" if self._since else self._tip
        line = self._git.text("rev-list", "--first-parent", "--reverse", span).split()
        return {sha: place for place, sha in enumerate([self._since or "", *line])}

    def _follow(self, supports: Collection[Support], start: str) -> None:
        files = support_files(supports, CommitFiles(self._git, start))
        self._versions |= {one: [(self._places[start], one.digest(files[one]))] for one in supports}
        specs = sorted({spec for support in supports for spec in pathspecs(support.globs)})
        log = changed_blobs(self._git, specs, start, self._tip, today()) if specs else []
        with self._git.blobs(blob for _, _, changes in log for blob in changes.values() if blob) as read:
            for sha, day, changes in log:
                contents = {path: read(blob) for path, blob in changes.items() if blob}
                for support in supports:
                    if not (paths := support.among(changes)):
                        continue
                    kept = {path: data for path, data in files[support].items() if path not in paths}
                    files[support] = kept | {path: contents[path] for path in paths if path in contents}
                    if (digest := support.digest(files[support])) != self._versions[support][-1][1]:
                        self._versions[support].append((self._places[sha], digest))
                        self._changes[self._places[sha]] = Commit(sha, day, "", "")
