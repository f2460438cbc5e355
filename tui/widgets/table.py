"""A table that draws only the rows in sight, so that its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from govbot.tui.themes import LABEL, MUTED

_GUTTER = _GAP = 2
_MOST_KEPT = 1_000


@dataclass(frozen=True)
class Column[T]:
    title: str
    width: int  # the least, if it grows
    cell: Callable[[T], Content]
    grow: int = 0  # its share of the room that is left
    right: bool = False


class Table[T](ScrollView, can_focus=True):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"table--header", "table--cursor", "table--row"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", "jump(0)", show=False),
        Binding("end,G", "jump(-1)", show=False),
    ]

    class Moved(Message):
        """Another row is under the cursor, or the rows were replaced."""

    class Chosen(Message):
        """The row under the cursor was clicked."""

    @dataclass
    class HeaderClicked(Message):
        title: str

    def __init__(self, key: Callable[[T], Hashable], columns: Sequence[Column[T]] = ()) -> None:
        super().__init__()
        self.key = key
        self.columns = columns
        self.second_line: Callable[[T], Content] | None = None
        self.rows: Sequence[T] = ()
        self.marked: set[Hashable] = set()
        self.cursor = 0
        self.when_empty = Content("Loading…")
        self._strips: dict[tuple[int, int, bool], Strip] = {}

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def _top(self) -> int:
        return int(any(column.title for column in self.columns))

    @property
    def _row_height(self) -> int:
        return 2 if self.second_line else 1

    def show(self, rows: Sequence[T], from_top: bool = False) -> None:
        """The cursor stays on its row, at the same height on the screen, wherever that row has gone."""
        cursor = 0 if from_top else self._index_in(rows)
        offset = 0 if from_top else self.scroll_y + (cursor - self.cursor) * self._row_height
        self.rows, self.cursor = rows, cursor
        self.redraw(offset)
        self.post_message(self.Moved())

    def _index_in(self, rows: Sequence[T]) -> int:
        nearest = max(min(self.cursor, len(rows) - 1), 0)
        if not rows or not self.rows:
            return nearest
        key, wanted = self.key, self.key(self.rows[self.cursor])
        if key(rows[nearest]) == wanted:
            return nearest
        return next((index for index, row in enumerate(rows) if key(row) == wanted), nearest)

    def redraw(self, offset: float | None = None) -> None:
        self._strips.clear()
        self.virtual_size = Size(0, self._top + len(self.rows) * self._row_height)
        self._reveal(self.scroll_y if offset is None else offset)
        self.refresh()

    def move_to(self, index: int) -> None:
        index = max(min(index, len(self.rows) - 1), 0)
        if index != self.cursor:
            for row in (self.cursor, index):
                self.refresh_lines(self._top + row * self._row_height, self._row_height)
            self.cursor = index
            self.post_message(self.Moved())
        self._reveal(self.scroll_y)

    def _reveal(self, offset: float) -> None:
        first = self.cursor * self._row_height
        lowest = first + self._row_height + self._top - self.size.height
        self.scroll_to(y=min(max(offset, lowest), first), animate=False, force=True)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max((self.size.height - self._top) // self._row_height, 1))

    def action_jump(self, index: int) -> None:
        self.move_to(index % max(len(self.rows), 1))

    def on_click(self, event: events.Click) -> None:
        if not (at := event.get_content_offset(self)):
            return
        index = (at.y - self._top + self.scroll_offset.y) // self._row_height
        if at.y < self._top:
            self._click_header(at.x)
        elif index == self.cursor and self.rows:
            self.post_message(self.Chosen())
        elif index < len(self.rows):
            self.move_to(index)

    def _click_header(self, x: int) -> None:
        edge = _GUTTER
        for column, width in zip(self.columns, self._widths(), strict=True):
            if x < (edge := edge + width + _GAP):
                self.post_message(self.HeaderClicked(column.title))
                return

    def on_resize(self) -> None:
        self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        if y < self._top:
            titles = self._cells([Content(column.title) for column in self.columns])
            return self._strip(titles.pad_left(_GUTTER), "table--header")
        if not self.rows:
            lines = [Content(), *self.when_empty.wrap(max(self.size.width - 3 * _GUTTER, 1))][y - self._top :]
            return self._strip(Content.assemble("  ", *lines[:1]).stylize_before(MUTED), "table--row")
        index, part = divmod(y - self._top + self.scroll_offset.y, self._row_height)
        if index >= len(self.rows):
            return Strip.blank(self.size.width, self.rich_style)
        if len(self._strips) > _MOST_KEPT:
            self._strips.clear()
        key = (index, part, index == self.cursor)
        if key not in self._strips:
            self._strips[key] = self._row(self.rows[index], part, index == self.cursor)
        return self._strips[key]

    def _row(self, row: T, part: int, is_current: bool) -> Strip:
        mark = "✓" if not part and self.key(row) in self.marked else " "
        if part and self.second_line:
            indent = self.columns[0].width + _GAP
            body = self.second_line(row).pad_left(indent)
        else:
            body = self._cells([column.cell(row) for column in self.columns])
        gutter = Content.styled(("▌" if is_current else " ") + mark, f"bold {LABEL}")
        return self._strip(gutter + body, "table--cursor" if is_current else "table--row")

    def _cells(self, cells: Sequence[Content]) -> Content:
        return Content(" " * _GAP).join(
            cell.right(width, ellipsis=True)
            if column.right
            else cell.truncate(width, ellipsis=True, pad=True)
            for cell, column, width in zip(cells, self.columns, self._widths(), strict=True)
        )

    def _widths(self) -> list[int]:
        taken = sum(column.width + _GAP for column in self.columns) + _GUTTER - 1
        spare, shares = self._width - taken, sum(column.grow for column in self.columns) or 1
        return [max(column.width + spare * column.grow // shares, 4) for column in self.columns]

    @property
    def _width(self) -> int:
        return max(self.size.width - self.scrollbar_size_vertical, 1)

    def _strip(self, content: Content, component: str) -> Strip:
        fitted = content.truncate(self._width, ellipsis=True, pad=True)
        return Visual.to_strips(self, fitted, self._width, 1, self.get_visual_style(component), pad=True)[0]
