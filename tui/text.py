"""Text for the screen. What users wrote is never read as markup, and brings no control characters."""

from collections.abc import Iterable
from datetime import UTC, datetime

from textual.content import Content
from textual.style import Style

from govbot.lifecycle.measure import CLEAN, ERRORED, NO_DATA
from govbot.lifecycle.status import Status
from govbot.rules.history import Action
from govbot.text import one_line, plural, printable
from govbot.tui.themes import BAD, FAINT, GOOD, LABEL, MUTED, NOTABLE, WARNING

ACTION_COLOURS = {"restore": NOTABLE, "delete": BAD, "lower": WARNING, "keep": GOOD}
FLAG_COLOURS = {
    **dict.fromkeys(("relapsed", "expired", "broken", "unobserved"), BAD),
    **dict.fromkeys(
        ("expiring", "noisy", "unowned", "reworded", "ineffective", "stale", "duplicate"), WARNING
    ),
    "silent": LABEL,
    "withheld": NOTABLE,
    **dict.fromkeys(("unmeasured", "partial"), MUTED),
}
PROGRESS_WIDTH = 6
_WEEK_COLOURS = {CLEAN: GOOD, ERRORED: WARNING, NO_DATA: MUTED}


def line(text: object, style: str = "") -> Content:
    return Content.styled(one_line(str(text)), style)


def prose(text: str, style: str = "") -> Content:
    """With its line breaks and spacing kept."""
    return Content.styled(printable("\n".join(text.expandtabs(4).splitlines())), style)


def joined(parts: Iterable[Content], between: str = " · ") -> Content:
    return Content.styled(between, FAINT).join(part for part in parts if part)


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"@click": action}))


def action(proposal: Action | None) -> Content:
    return line(proposal, f"bold {ACTION_COLOURS[proposal]}") if proposal else Content()


def flags(status: Status) -> Content:
    return joined((line(flag, FLAG_COLOURS.get(flag, "")) for flag in status.flags), " ")


def severity(status: Status) -> Content:
    return line(status.severity or "", {"block": "bold", "info": MUTED}.get(status.severity or "", ""))


def owner(name: str | None) -> Content:
    return line(name or "nobody", MUTED)


def weeks(strip: str) -> Content:
    return Content.assemble(*((mark, _WEEK_COLOURS.get(mark, BAD)) for mark in strip))


def progress(done: int, goal: int, colour: str = LABEL) -> Content:
    """A bar that is full only when the goal is reached."""
    full = PROGRESS_WIDTH if done >= goal else done * PROGRESS_WIDTH // goal
    return Content.assemble(("■" * full, colour), ("□" * (PROGRESS_WIDTH - full), FAINT))


def ago(moment: datetime) -> str:
    minutes = int((datetime.now(UTC) - moment).total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 1 else "just now"
    return f"{plural(minutes // 60, 'hour') if minutes < 2880 else plural(minutes // 1440, 'day')} ago"
