"""The addresses of a repository's web pages."""

from urllib.parse import quote

from msgspec import Struct


class Pages(Struct, frozen=True):
    home: str
    is_gitea: bool

    def commit(self, commit: str) -> str:
        return f"{self.home}/commit/{commit}"

    def line(self, commit: str, path: str, line: int) -> str:
        """A page of rendered Markdown has no lines to point at, so this asks for the source."""
        view, source = ("src/commit", "display=source") if self.is_gitea else ("blob", "plain=1")
        return f"{self.home}/{view}/{commit}/{quote(path, errors='replace')}" + f"?{source}#L{line}" * bool(
            line
        )
