"""Finding the repository that holds a folder. A hook imports this, so it runs no git."""

import os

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
