"""The frame that dialogs share, and the one that asks for a line of text."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, Static

from govbot.tui.text import line


class Dialog[T](ModalScreen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Cancel")]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = line(self._heading)
            yield from self.body()
        yield Footer(compact=True, show_command_palette=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def action_close(self) -> None:
        self.dismiss()


class Ask(Dialog[str]):
    def __init__(self, question: str, hint: str, example: str) -> None:
        super().__init__(question)
        self._hint, self._example = hint, example

    def body(self) -> ComposeResult:
        yield Static(self._hint, markup=False, classes="hint")
        yield Input(placeholder=self._example, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
