"""`typing.NamedTuple`, for the modules that a hook imports. Python's own takes a tenth of a hook's time."""

from collections import namedtuple
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


class _Maker(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        declared = super().__new__(cls, name, (), body)
        if not bases:
            return declared
        fields = declared.__annotations__
        defaults = [body[field] for field in fields if field in body]
        made = namedtuple(name, fields, defaults=defaults, module=declared.__module__)  # type: ignore[misc]
        made.__annotations__ = fields
        for key, value in body.items():
            if key not in fields and hasattr(value, "__get__") and key != "__annotate_func__":
                setattr(made, key, value)
        return made


if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class NamedTuple(metaclass=_Maker): ...
