"""Reading `govbot.toml`, and other TOML files of govbot's own."""

import re
import tomllib
from collections.abc import Mapping
from posixpath import normpath
from typing import Any, get_args

import msgspec
from msgspec.structs import fields, replace

from govbot.errors import BadInput, Unreadable
from govbot.settings.keys import Settings
from govbot.settings.layout import SETTINGS_FILE
from govbot.text import decode, did_you_mean


def read_settings(data: bytes | None) -> Settings:
    if data is None:
        return Settings()
    pass

    settings = read_toml(SETTINGS_FILE, data, Settings)
    try:
        return replace(
            settings,
            rule_file=_inside(settings.rule_file, "rule_file"),
            policy_folder=_inside(settings.policy_folder, "policy_folder"),
            sources=tuple(_inside(source, "sources") for source in settings.sources),
            prune=replace(settings.prune, folder=_inside(settings.prune.folder, "prune.folder")),
            default_owner=settings.default_owner and read_owner(settings.default_owner),
        )
    except Unreadable as fault:
        raise BadInput(str(fault.at(SETTINGS_FILE))) from None


def read_toml[T: msgspec.Struct](path: str, data: bytes, shape: type[T]) -> T:
    try:
        table = tomllib.loads(decode(data))
        _refuse_unknown_keys(table, shape, "")
        return msgspec.convert(table, shape)
    except Unreadable as fault:
        raise BadInput(str(fault.at(path))) from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise BadInput(f"{path}: {str(error).replace('$.', '')}. Correct it and run this again.") from None


def _refuse_unknown_keys(table: Mapping[str, Any], shape: type[msgspec.Struct], prefix: str) -> None:
    known = {field.encode_name: _table_shape(field.type) for field in fields(shape)}
    for key, value in table.items():
        if key not in known:
            nested = {
                f.name: f"{name}.{f.name}" for name, inner in known.items() if inner for f in fields(inner)
            }
            guess = did_you_mean(key.lower(), [*known, *nested])
            meant = guess.removeprefix("Did you mean ").removesuffix("?")
            fix = f"Did you mean {nested[meant]}?" if meant in nested and meant not in known else guess
            raise Unreadable(f"{prefix}{key} is not a setting", fix or f"The keys are {', '.join(known)}.")
        if inner := known[key]:
            for entry in value if isinstance(value, list) else [value]:
                if isinstance(entry, dict):
                    _refuse_unknown_keys(entry, inner, f"{prefix}{key}.")


def _table_shape(annotation: Any) -> type[msgspec.Struct] | None:
    if isinstance(annotation, type) and issubclass(annotation, msgspec.Struct):
        return annotation
    return next(filter(None, map(_table_shape, get_args(annotation))), None)


def _inside(path: str, key: str) -> str:
    """A repository's settings never point the bot outside it."""
    tidy = normpath(path.replace("\\", "/"))
    if tidy.startswith("/") or not tidy.isprintable() or {"..", ".git"} & set(tidy.lower().split("/")):
        raise Unreadable(f"{key} = {path!r} is outside the repository", "Give a path from its root.")
    return tidy


_OWNER = re.compile(r"@?([A-Za-z0-9][\w.-]*(?:/[\w.-]+)?)")


def read_owner(value: str) -> str:
    """The first of the owners named: one person or team answers for a rule."""
    words = re.sub(r"[`*]", "", value).replace(",", " ").split()
    match = _OWNER.fullmatch(words[0]) if words else None
    if not match or (len(words) > 1 and not words[0].startswith("@")):
        raise Unreadable(f"{value!r} is not an owner", "Write @user or @org/team.")
    return f"@{match[1]}"
