"""Where an instruction file applies, by its folder and its front matter."""

import posixpath
import re
from typing import Any, NamedTuple

lazy import yaml

from govbot.errors import Unreadable
from govbot.instructions.agent_files import AGENT_FOLDER
from govbot.text import one_line

FRONT_MATTER = re.compile(
    r"---[ \t]*\r?\n((?:[ \t]*(?:#.*)?\r?\n)*(?:[\w\"'-]+[ \t]*:(?s:.*?)\n)??)"
    r"(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)"
)
_GLOB_KEYS = ("globs", "applyTo", "paths")
# Cursor writes `globs: *.ts` and `description: Web: forms` unquoted, which YAML does not allow.
_UNQUOTED = re.compile(
    r"(?m)^([\w-]+:[ \t]+|[ \t]*-[ \t]+)([^\s\"'>|#].*?|[\"'].*[\"'], *[\"'].*[\"'])[ \t\r]*$"
)
_GLOB = re.compile(r"(?:\{[^}]*\}|[^,])+")
_EVERYTHING = {"*", "**", "**/*"}
_ROUTE = re.compile(r"(?<![^/])\[[\w.\[\]]+\](?![^/])")  # a folder such as `[id]`, and no set of letters


class Scope(NamedTuple):
    folder: str = ""
    globs: tuple[str, ...] = ()  # from the repository's root, as in .gitignore
    on_request: str = ""  # the file, if an agent loads it only when it is asked for or seems relevant

    @property
    def paths(self) -> tuple[str, ...]:
        """The globs of the files that it applies to. Empty is everywhere."""
        return self.globs or ((self.below("**"),) if self.folder else ())

    def below(self, glob: str) -> str:
        if glob.startswith("!"):
            return f"!{self.below(glob[1:])}"
        return posixpath.join(re.sub(r"[][*?!#]", r"\\\g<0>", self.folder), glob)

    def covers(self, other: Scope) -> bool:
        """Whether an agent that reads the other file always reads this one too."""
        is_above = not self.folder or f"{other.folder}/".startswith(f"{self.folder}/")
        return self == other or (is_above and not self.globs and not self.on_request)


EVERYWHERE = Scope()


def scope_of(path: str, text: str = "") -> Scope:
    scope = Scope(AGENT_FOLDER.sub("", posixpath.dirname(path)))
    front_matter = _front_matter(text)
    if str(front_matter.get("alwaysApply")).lower() == "true":
        return scope
    globs = [glob for key in _GLOB_KEYS for glob in _globs(front_matter.get(key))]
    if not globs and path.endswith((".mdc", ".instructions.md")):
        return scope._replace(on_request=path)
    if _EVERYTHING.intersection(globs):
        return scope
    anywhere = (
        re.sub(r"^!?", r"\g<0>**/", glob) if scope.folder and "/" not in glob else glob for glob in globs
    )
    return scope._replace(globs=tuple(map(scope.below, anywhere)))


def as_gitignore(glob: str) -> list[str]:
    """`*.{ts,tsx}` and `*.@(ts|tsx)` mean nothing in a .gitignore, and `[id]` means something else."""
    glob = re.sub(r"@\(([^()]*)\)", lambda either: f"{{{either[1].replace('|', ',')}}}", glob)
    braces = re.search(r"\{([^{}]*)\}", glob)
    if not braces:
        return [_ROUTE.sub(lambda folder: re.sub(r"[][]", r"\\\g<0>", folder[0]), glob.removeprefix("./"))]
    if glob.count(",") > 30 or glob.count("{") > 4:
        raise Unreadable("a glob in its front matter has too many alternatives", "List them one by one.")
    options = (glob[: braces.start()] + one.strip() + glob[braces.end() :] for one in braces[1].split(","))
    return [one for option in options for one in as_gitignore(option)]


def _front_matter(text: str) -> dict[str, Any]:
    found = FRONT_MATTER.match(text)
    if not found:
        return {}
    try:
        table = yaml.load(_UNQUOTED.sub(_quoted, found[1]), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = one_line(getattr(error, "problem", None) or str(error))
        raise Unreadable(f"its front matter is not YAML: {cause}", "Correct it.") from None
    return table if isinstance(table, dict) else {}


def _quoted(line: re.Match[str]) -> str:
    name, value = line.groups()
    if value[0] in "[{" and value[-1] not in "]}" and "#" not in value:
        return line[0]
    if not name.lstrip().startswith(("-", "alwaysApply", *_GLOB_KEYS)):  # it may run on over several lines
        return f"{name}x"
    value = re.sub(r"\s+#.*", "", value)
    if value.startswith("[") and not value.endswith("]"):
        return line[0]
    items = _GLOB.findall(value[1:-1]) if value.startswith("[") else _GLOB.findall(value)
    return "{}'{}'".format(name, ",".join(item.strip(" \"'") for item in items).replace("'", "''"))


def _globs(value: object) -> list[str]:
    items = (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))
    parts = (part.strip() for item in items for part in _GLOB.findall(item))
    return [glob for part in parts if part not in ("", "null", "~") for glob in as_gitignore(part)]
