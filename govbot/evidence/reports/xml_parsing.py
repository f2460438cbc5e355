"""Going through an XML report element by element, with no entities and no tree in memory."""

import re
from collections.abc import Callable
from xml.parsers import expat

from govbot.errors import Unreadable
from govbot.evidence.reports.context import MAX_XML_DEPTH
from govbot.text import shorten

Attributes = dict[str, str]

_DECLARES_UTF_16 = re.compile(rb"<\?xml[^>]{0,100}utf-16", re.IGNORECASE)


def is_xml(head: bytes) -> bool:
    return head.lstrip().startswith(b"<")


def parse_xml(
    data: bytearray, start: Callable[[str, Attributes], None], end: Callable[[], None] = lambda: None
) -> None:
    depth = 0

    def enter(tag: str, attributes: Attributes) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise Unreadable(f"this XML is nested more than {MAX_XML_DEPTH} deep", "Write it again.")
        start(tag.rpartition(":")[2], attributes)

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1
        end()

    document = memoryview(data)[data.index(b"<") :]
    # What was UTF-16 is UTF-8 by now, whatever it declares.
    parser = expat.ParserCreate("utf-8" if _DECLARES_UTF_16.match(document) else None)
    parser.StartDoctypeDeclHandler = _refuse_definitions
    parser.StartElementHandler = enter
    parser.EndElementHandler = leave
    try:
        parser.Parse(document, True)
    except Unreadable:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        cause = f"this XML cannot be read: {shorten(str(error), 200)}"
        raise Unreadable(cause, "Check that the tool finished, and that nothing else wrote to it.") from None


def _refuse_definitions(name: str, system: str | None, public: str | None, has_definitions: int) -> None:
    if has_definitions:
        cause = "this XML has a DOCTYPE that can define entities, which may expand without limit"
        raise Unreadable(cause, "Remove the DOCTYPE.")
