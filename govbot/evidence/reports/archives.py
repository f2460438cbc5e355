"""Opening gzip and zip archives, once it is known that they are not compression bombs."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, cast

from govbot.errors import Unreadable
from govbot.evidence.reports import context as limits
from govbot.evidence.reports.context import Item, ReportContext
from govbot.settings.layout import REPORT_ENDINGS
from govbot.text import one_line, shorten

GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")

_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED = 0x1

Reader = Callable[[IO[bytes], ReportContext], Iterator[Item]]


class _Allowance:
    """How far one archive may unpack, with all that is packed inside it."""

    def __init__(self, packed: int) -> None:
        self._limit = min(limits.MAX_UNPACKED, max(limits.ALWAYS_UNPACKED, packed * limits.MAX_RATIO))
        self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > self._limit:
            cause = (
                f"this archive unpacks to more than {self._limit // limits.MB:,} MB, too much for its size"
            )
            raise Unreadable(cause, "If it is not a compression bomb, unpack it and ingest the files.")


def read_archive(data: bytes, context: ReportContext, read: Reader) -> Iterator[Item]:
    allowance = _Allowance(len(data))
    if data.startswith(GZIP):
        return read(_gunzipped(io.BytesIO(data), allowance), context)
    return _read_zip(data, allowance, context, read)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except (
        EOFError,
        ValueError,
        NotImplementedError,
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        cause = f"this archive is damaged: {shorten(one_line(str(error)), 200)}"
        raise Unreadable(cause, "Fetch or write it again.") from None


def _gunzipped(packed: IO[bytes], allowance: _Allowance) -> IO[bytes]:
    """A gzip file does not state its size, so it is measured first: far quicker than parsing it."""
    with _refusing_damage(), gzip.GzipFile(fileobj=packed, mode="rb") as trial:
        while part := trial.read(limits.MB):
            allowance.spend(len(part))
    packed.seek(0)
    return io.BufferedReader(gzip.GzipFile(fileobj=packed, mode="rb"))


def _read_zip(data: bytes, allowance: _Allowance, context: ReportContext, read: Reader) -> Iterator[Item]:
    if data.count(_DIRECTORY_ENTRY) > limits.MAX_MEMBERS:
        raise Unreadable(f"this archive holds more than {limits.MAX_MEMBERS:,} files", "Split it.")
    with _refusing_damage():
        archive = zipfile.ZipFile(io.BytesIO(data))
    members = [member for member in archive.infolist() if _is_report(member.filename)]
    if not members:
        raise Unreadable("this archive holds no reports", f"govbot reads {', '.join(REPORT_ENDINGS)}.")
    allowance.spend(sum(member.file_size for member in members))  # zipfile reads no more than is stated
    for member in members:
        name = one_line(member.filename)
        inside = replace(context, path=f"{context.path}!{shorten(name, 200)}", member=name)
        try:
            with _refusing_damage():
                yield from read(_opened(archive, member, allowance), inside)
        except Unreadable as fault:
            yield fault.at(inside.path)


def _is_report(name: str) -> bool:
    last = name.replace("\\", "/").rpartition("/")[2]
    return last.lower().endswith(REPORT_ENDINGS) and not last.startswith(".")


def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo, allowance: _Allowance) -> IO[bytes]:
    # zipfile unpacks the other methods with no bound on memory.
    if member.flag_bits & _ENCRYPTED or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise Unreadable("this file is encrypted or not packed with deflate", "Unpack it and ingest that.")
    stream = io.BufferedReader(cast(io.RawIOBase, archive.open(member)))
    return _gunzipped(stream, allowance) if stream.peek(2).startswith(GZIP) else stream
