"""Finding the repository that holds a folder. A hook imports this, so it runs no git."""

import os
from collections.abc import Iterator
from pathlib import Path

# What `git rev-parse --local-env-vars` lists, less the `-c` settings, which git also passes to submodules.
_REPOSITORY_VARIABLES = frozenset(
    {
        *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE"),
        *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG", "GIT_PREFIX"),
        *("GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE"),
        *("GIT_INTERNAL_SUPER_PREFIX", "GIT_QUARANTINE_PATH"),
    }
)


def clean_environment() -> dict[str, str]:
    """The environment without the variables by which a git hook points every git at its own repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def hook_index() -> dict[str, str]:
    """The variable that names what is being committed, if this runs in a git hook."""
    return {"GIT_INDEX_FILE": index} if (index := os.environ.get("GIT_INDEX_FILE")) else {}


def upwards(folder: Path) -> Iterator[Path]:
    """The folder and its parents, as far up as git would look."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    stops = {Path(ceiling).resolve() for ceiling in ceilings if ceiling}
    yield folder
    for parent in folder.parents:
        if parent in stops:
            return
        yield parent


def is_root(folder: Path) -> bool:
    """Whether a work tree starts here. Sandboxes leave an empty `.git` behind, which is no repository."""
    mark = folder / ".git"
    return (mark / "HEAD").exists() or (mark.is_file() and mark.read_bytes().startswith(b"gitdir:"))


def find_root(folder: Path) -> Path | None:
    return next(filter(is_root, upwards(folder)), None)


def home_of(root: Path) -> Path:
    """The folder that all of a clone's worktrees share: its main checkout, or its bare repository."""
    mark = root / ".git"
    if mark.is_file():
        own = root / os.fsdecode(mark.read_bytes().removeprefix(b"gitdir:").strip())
        if (own / "commondir").is_file():  # which a submodule lacks
            common = (own / os.fsdecode((own / "commondir").read_bytes().strip())).resolve()
            return common.parent if common.name == ".git" else common
    return root
