"""What a report cannot say about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from typing import IO, Any

import msgspec

from govbot.errors import Problem, Unreadable
from govbot.evidence.runs import FINDINGS, Checklist, Count, Result, Run
from govbot.text import shorten

MB = 2**20

MAX_FINDINGS = 256 * MB  # SARIF and linters' other formats, of which little is decoded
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


Item = Run | Count | Problem  # what a reader yields; a `Problem` is a bad line among good ones

MAX_NAME = 400
_A_DAY = timedelta(days=1)


@dataclass(frozen=True)
class ReportContext:
    path: str
    repo: str | None  # the current repository, if there is one
    now: datetime
    file_time: Callable[[], datetime]  # asked only when the report holds no time
    at: datetime | None = None  # overrides the report's own time
    repo_is_fixed: bool = False  # `repo` overrides the one that the report names
    member: str = ""  # its name in an archive, whose files all share one time
    is_time_sure: Callable[[], bool] = lambda: True  # copying a file would not change `file_time`

    def repo_of(self, named: str | None) -> str:
        repo = self.repo if self.repo_is_fixed or not named else named.strip()
        if not repo:
            raise Unreadable("this report names no repository", "Pass --repo, or run govbot inside one.")
        return checked_name(repo, "the repository's name")

    def time_of(self, inside: datetime | None = None) -> int:
        moment = self.at or inside or self.file_time()
        if moment - self.now > _A_DAY:
            fix = "Check the clock of the machine that wrote it."
            raise Unreadable(f"this run is dated {moment:%Y-%m-%d %H:%M}, more than a day ahead", fix)
        return int(moment.timestamp())

    def run_of(
        self, checklist: Checklist, results: tuple[Result, ...], part: str, inside: datetime | None = None
    ) -> Run:
        """For a report with no id. Clean runs are byte-identical, so their time tells them apart."""
        moment = self.at or inside or self.file_time()
        content = f"{self.member}{part}\n".encode() + msgspec.json.encode([checklist, results])
        run_id = sha256(f"{moment.timestamp()}\n".encode() + content).hexdigest()[:24]
        run = Run(self.repo_of(None), run_id, self.time_of(inside), checklist, results)
        if not inside and any(result.violations for result in results):
            run.subject = FINDINGS + sha256(content).hexdigest()[:24]
            run.run_id = run_id if self.at or self.is_time_sure() else run.subject
        return run


def checked_name(name: str, what: str) -> str:
    if not name or len(name) > MAX_NAME or not name.isprintable():
        fix = f"Use 1 to {MAX_NAME} printable characters."
        raise Unreadable(f"{what} cannot be {shorten(name, 40)!r}", fix)
    return name


def entries_of(document: Any) -> list[Any]:
    """The items of a JSON list, or the document alone."""
    return document if isinstance(document, list) else [document]
