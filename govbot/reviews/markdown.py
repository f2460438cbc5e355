"""Markdown in which users' text stays text. In code, a forge makes no mention, link or HTML of it."""

from collections.abc import Iterable, Sequence

from govbot.text import fence_for, one_line, printable, shorten


def code(text: str, width: int = 300) -> str:
    text = shorten(one_line(text), width) or " "
    fence = fence_for(text)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def link(text: str, address: str) -> str:
    """`text` is Markdown already. With no address it stays as it is."""
    return f"[{text}]({address})" if address else text


def code_block(text: str, most: int = 2_000) -> str:
    text = printable(shorten(text, most))
    return f"{fence_for(text, 3)}text\n{text}\n{fence_for(text, 3)}"


def row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"


def table_head(*names: str) -> str:
    return f"{row(*names)}\n{'|---' * len(names)}|"


def size(text: str) -> int:
    return len(text.encode())


def fitting(parts: Iterable[str], room: int) -> list[str]:
    """As many of the first parts as fit, allowing for a blank line after each."""
    kept = []
    for part in parts:
        if (room := room - size(part) - 2) < 0:
            break
        kept.append(part)
    return kept


def bullets(lines: Sequence[str], room: int = 6_000) -> str:
    kept = fitting((f"- {line}" for line in lines), room)
    return "\n".join(kept + ([f"- and {len(lines) - len(kept):,} more"] if len(kept) < len(lines) else []))
