"""What is kept only to save work. Any of it may be dropped at any time, and an upgrade drops it all."""

import zlib
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

import msgspec
from sqlmodel import col, delete, select

from govbot import __version__
from govbot.exact_json import EXACT_JSON
from govbot.store.database import Store
from govbot.store.repositories import ensure_repository, id_of, mark_changed
from govbot.store.tables import CacheEntry, StoredRepository, table


@dataclass(frozen=True)
class Cache[T]:
    """One value of this shape for each repository."""

    key: str
    shape: type[T]
    changes_statuses: bool = False

    def of(self, line: str) -> Self:
        """The same, kept apart for one line of history, such as the default branch."""
        return replace(self, key=f"{self.key} of {line}")

    def get(self, store: Store, repo: str) -> T | None:
        return unpack(self._content(store, repo), self.shape)

    def get_all(self, store: Store) -> dict[str, T]:
        """By the name of each repository that is not retired."""
        query = select(StoredRepository.name, CacheEntry.content).where(
            CacheEntry.repository_id == StoredRepository.id,
            CacheEntry.key == self.key,
            StoredRepository.retired == "",
        )
        with store.reading() as connection:
            rows = connection.execute(query).all()
        return {name: value for name, content in rows if (value := unpack(content, self.shape)) is not None}

    def put(self, store: Store, repo: str, value: T) -> None:
        if (content := pack(value)) == self._content(store, repo):
            return
        with store.writing() as connection:
            number = ensure_repository(store, connection, repo)
            row = {"repository_id": number, "key": self.key, "content": content}
            store.upsert(connection, table(CacheEntry), [row])
            if self.changes_statuses:
                mark_changed(connection, number)

    def drop(self, store: Store, repo: str) -> None:
        entry = col(CacheEntry.repository_id) == id_of(repo), col(CacheEntry.key) == self.key
        with store.writing() as connection:
            connection.execute(delete(CacheEntry).where(*entry))

    def _content(self, store: Store, repo: str) -> bytes | None:
        entry = CacheEntry.repository_id == id_of(repo), CacheEntry.key == self.key
        with store.reading() as connection:
            return connection.scalar(select(CacheEntry.content).where(*entry))


def pack(value: object) -> bytes:
    return zlib.compress(f"{__version__}\n".encode() + EXACT_JSON.encode(value), 1)


def packed_json(content: bytes | None) -> bytes:
    """The JSON that was packed, or nothing if another version of govbot worked it out."""
    version, _, data = zlib.decompress(content).partition(b"\n") if content else (b"", b"", b"")
    return data if version.decode() == __version__ else b""


def unpack[T](content: bytes | None, shape: type[T]) -> T | None:
    try:
        return msgspec.json.Decoder(shape, float_hook=Decimal).decode(packed_json(content))
    except msgspec.DecodeError:
        return None
