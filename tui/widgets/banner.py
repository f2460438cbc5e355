"""Single lines across the top of a page."""

from collections.abc import Iterable

from textual.content import Content
from textual.widget import Widget

from govbot.tui.text import clickable, joined
from govbot.tui.themes import LABEL, MUTED


class Banner(Widget):
    """Text at each end. Where both do not fit, the left is cut."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._left = self._right = Content()

    def show(self, left: Content, right: Content | None = None) -> None:
        self._left, self._right = left, right or Content()
        self.refresh()

    def render(self) -> Content:
        right = self._right.pad_left(2) if self._right else self._right
        room = max(self.size.width - right.cell_length, 1)
        return self._left.truncate(room, ellipsis=True, pad=True) + right


def tabs(labels: Iterable[tuple[str, str]], active: str) -> Content:
    """Each label with the action that a click on it runs. Brackets mark the one whose action is `active`."""
    return joined(
        (
            clickable(
                Content.styled(f"[{label}]", f"bold {LABEL}")
                if action == active
                else Content.styled(f" {label} ", MUTED),
                action,
            )
            for label, action in labels
        ),
        " ",
    )
