"""What became of a script, make target or symbol that an instruction names."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from govbot.git.walk import origin_of
from govbot.instructions.audit.memory import Verdict
from govbot.instructions.audit.past import Past
from govbot.instructions.audit.references import Name
from govbot.instructions.audit.words import Search, declares, may_provide, provides, removal_of

_MOST_FILES = 20  # to compare, or to put on git's command line


class WordFates:
    """For names that the commit lacks, so that only files which have changed can have held them."""

    def __init__(self, past: Past, names: Collection[Name]) -> None:
        self._past, self._search = past, Search(names)
        self._reads = cache(lambda path: self._search.reads(path) and may_provide(path))
        self._changed_since = cache(past.changed_since)
        self._provided: dict[str, set[Name] | None] = {"": set()}  # by blob; None if it cannot be read
        self._declared: set[Name] = set()

    def verdict(self, name: Name, scopes: Collection[str], age: int) -> Verdict | None:
        """`scopes` are the instruction's folders, then and now. None if git lacks a file that would tell."""
        folders = tuple(f"{scope}/".lstrip("/") for scope in scopes)

        def holders_at(age: int, also: Collection[str] = ()) -> set[str]:
            then = self._changed_since(age)
            # A package's instructions may well name a script of the root.
            near = (path for path in then if path.startswith(folders) or "/" not in path or path in also)
            return self._holders(name, {path: then[path] for path in near})

        if not (holders := holders_at(age)):
            is_offline = self._past.lacks_blobs and self._past.clone.filter
            return None if is_offline else Verdict(self._past.steps[age].commit)
        while holders:
            if not (left := self._last_exit(name, holders, age)):
                return None
            age, files = left
            added = {path for path, (before, _) in self._past.steps[age].edits.items() if not before}
            holders = holders_at(age, also=added)  # it may have spread to other files, or moved
        step = self._past.steps[age]
        commit, day, subject = origin_of(self._past.clone.git, step, files, f"-S{name.name}")
        blobs = dict(self._past.clone.read({blob for path in files for blob in step.edits[path] if blob}))
        pairs = (step.edits[path] for path in files)
        versions = [(blobs[before] or b"", blobs.get(after) or b"") for before, after in pairs]
        removal = removal_of(name, versions, name in self._declared)
        return Verdict(step.commit, replace(removal, commit=commit, day=day, subject=subject))

    def _holders(self, name: Name, files: Mapping[str, str]) -> set[str]:
        self._scan(files.items())
        return {
            path
            for path, blob in files.items()
            if name in (self._provided.get(blob) or ()) and self._reads(path)
        }

    def _last_exit(self, name: Name, holders: set[str], since: int) -> tuple[int, list[str]] | None:
        """The step at which the last of these files lost it, and those that lost it then."""
        steps = [(age, step) for age, step in self._past.after(since) if not holders.isdisjoint(step.edits)]
        self._scan((path, step.edits[path][1]) for _, step in steps for path in holders & step.edits.keys())
        for age, step in steps:
            provided = {path: self._provided[step.edits[path][1]] for path in holders & step.edits.keys()}
            lost = sorted(path for path, names in provided.items() if names is not None and name not in names)
            if not (holders := holders.difference(lost)):
                return age, lost[:_MOST_FILES]
        return None

    def _scan(self, files: Iterable[tuple[str, str]]) -> None:
        paths = {blob: path for path, blob in files if blob not in self._provided and self._reads(path)}
        for blob, data in self._past.clone.read(paths):
            if data is None:
                self._provided[blob], self._past.lacks_blobs = None, True
            else:
                mentioned = self._search.mentioned(paths[blob], data)
                self._provided[blob] = provided = {
                    one for one in mentioned if provides(one, paths[blob], data)
                }
                self._declared.update(name for name in provided if declares(name, data))
