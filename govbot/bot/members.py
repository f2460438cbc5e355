"""The fleet file, and asking the forge which repositories the fleet has today."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta, Struct

from govbot.errors import ForgeError, RateLimited
from govbot.forge import shapes
from govbot.forge.api import Forge, organisation_repositories
from govbot.forge.client import Connect

Name = Annotated[str, Meta(pattern=r"^[\w-][\w.-]*/[\w.-]*[\w-][\w.-]*$")]


class Organisation(Struct, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=r"^[\w-][\w.-]*$", description="Its name on the forge.")]
    include: Annotated[tuple[str, ...], Meta(description="Globs for the repositories to govern.")] = ("*",)
    exclude: Annotated[tuple[str, ...], Meta(description="Globs for those to leave out.")] = ()


class Fleet(Struct, frozen=True, kw_only=True):
    repositories: Annotated[tuple[Name, ...], Meta(description="Repositories, as owner/name.")] = ()
    new_pulls_per_owner: Annotated[
        int, Meta(ge=1, description="Most new pull requests for one owner a day.")
    ] = 10
    organisations: tuple[Organisation, ...] = ()


@dataclass
class Members:
    ids: dict[str, str] = field(default_factory=dict)  # on the forge, by today's name
    retired: dict[str, str] = field(default_factory=dict)  # why, by name
    failures: dict[str, ForgeError] = field(default_factory=dict)  # by what could not be listed

    @property
    def denied(self) -> list[str]:
        """The failures that waiting will not mend."""
        return [name for name, error in self.failures.items() if error.status in (401, 403, 404)]

    def add(self, about: shapes.ApiRepository) -> None:
        if about.archived:
            self.retired[about.full_name] = "archived"
        else:
            self.ids[about.full_name] = str(about.id)


def list_members(fleet: Fleet, connect: Connect, known: dict[str, shapes.ApiRepository]) -> Members:
    """`known` holds named repositories that were looked up lately, and gains the rest."""
    members = Members()
    for organisation in fleet.organisations:
        try:
            for about in organisation_repositories(connect(organisation.name), organisation.name):
                if _is_wanted(about.full_name, organisation):
                    members.add(about)
        except ForgeError as error:
            members.failures[organisation.name] = error
    for name in fleet.repositories:
        try:
            if name not in known:
                known[name] = _about(connect, name)
            members.add(known[name])
        except ForgeError as error:
            members.failures[name] = error
            if error.status == 404:
                members.retired[name] = "not found on the forge"
    return members


def _about(connect: Connect, name: str) -> shapes.ApiRepository:
    client = connect(name)
    if client.is_nearly_spent(reserve=0.5):  # leave room to work on those already known
        raise RateLimited(client.resets_at)
    return Forge(client, name).about()


def _is_wanted(full_name: str, organisation: Organisation) -> bool:
    def matches(globs: Iterable[str]) -> bool:
        names = (full_name.lower(), full_name.lower().partition("/")[2])
        return any(fnmatchcase(name, glob.lower()) for glob in globs for name in names)

    return matches(organisation.include) and not matches(organisation.exclude)
