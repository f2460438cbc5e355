"""A panel of paragraphs and labelled values."""

from collections.abc import Iterable, Iterator

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from govbot.tui.text import prose
from govbot.tui.themes import MUTED

Entry = Content | tuple[str, str | Content]


class Facts(Widget):
    """A value wraps beside its label."""

    def __init__(self, title: str = "", entries: Iterable[Entry] = (), id: str | None = None) -> None:
        super().__init__(id=id)
        self.border_title, self.auto_links = title, False
        self._entries = list(entries)

    def show(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)
        self.clear_cached_dimensions()
        # Laying the screen out again would slow every step of a cursor.
        self.refresh(layout=self.styles.is_auto_height)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(list(self._lines(width)))

    def render(self) -> Content:
        width, height = self.size
        lines = list(self._lines(width))
        if 0 < height < len(lines):
            lines[height - 1 :] = [(lines[height - 1].rstrip() + " …").truncate(width, ellipsis=True)]
        return Content("\n").join(lines)

    def _lines(self, width: int) -> Iterator[Content]:
        labels = (prose(entry[0]).cell_length for entry in self._entries if isinstance(entry, tuple))
        margin = min(max(labels, default=0) + 2, width // 2)
        for entry in self._entries:
            if isinstance(entry, Content):
                yield from _wrapped(entry, width)
                continue
            label, value = entry
            lead = prose(label, MUTED).truncate(max(margin - 2, 1), ellipsis=True, pad=True) + "  "
            for part in _wrapped(prose(value) if isinstance(value, str) else value, width - margin):
                yield lead + part
                lead = Content(" " * margin)


def _wrapped(content: Content, width: int) -> list[Content]:
    return content.wrap(max(width, 2)) or [Content()]
