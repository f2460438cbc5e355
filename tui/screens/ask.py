"""A question with a typed answer."""

from textual.app import ComposeResult
from textual.widgets import Input, Static

from govbot.tui.screens.dialog import Dialog


class Ask(Dialog[str]):
    def __init__(self, question: str, hint: str, example: str) -> None:
        super().__init__(question)
        self._hint, self._example = hint, example

    def body(self) -> ComposeResult:
        yield Static(self._hint, markup=False, classes="hint")
        yield Input(placeholder=self._example, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
