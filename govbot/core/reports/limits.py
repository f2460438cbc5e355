"""How much govbot is willing to read. docs/reports.md states these figures."""

from typing import IO

from govbot.model.errors import Unreadable

MB = 2**20

MAX_SARIF = 256 * MB
MAX_TEXT = 64 * MB  # JUnit XML, a table, or anything in UTF-16
MAX_JSON = 32 * MB  # other JSON, which takes many times its size once decoded
MAX_LINE = 4 * MB  # JSON Lines are streamed, so only a line has a limit
MAX_XML_DEPTH = 100

MAX_ARCHIVE = 256 * MB
MAX_MEMBERS = 10_000
MAX_UNPACKED = 1_024 * MB
MAX_RATIO = 250  # real reports shrink less than this; a bomb shrinks a thousandfold
ALWAYS_UNPACKED = 16 * MB  # whatever the ratio


def read_whole(head: bytes, stream: IO[bytes], limit: int, what: str) -> bytearray:
    data = bytearray(head)  # grows in place, where joining pieces would hold the report twice
    while part := stream.read(MB):
        data += part
        if len(data) > limit:
            raise Unreadable(f"this {what} is larger than {limit // MB} MB", "Split it.")
    return data
