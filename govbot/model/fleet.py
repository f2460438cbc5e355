"""The fleet file. Each description is printed in the settings reference."""

from typing import Annotated

from msgspec import Meta, Struct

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
