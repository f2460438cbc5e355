"""The two themes, and the part that each of their colours plays."""

from textual.theme import Theme

MUTED, FAINT = "$foreground 70%", "$foreground 35%"
GOOD, WARNING, BAD = "$text-success", "$text-warning", "$text-error"
NOTABLE, LABEL = "$text-accent", "$text-primary"


def _theme(name: str, grounds: tuple[str, str, str], ink: str, cursor: str, **colours: str) -> Theme:
    background, surface, panel = grounds
    variables = {f"text-{role}": colour for role, colour in colours.items()}
    return Theme(
        name=f"govbot-{name}",
        dark=name == "dark",
        primary=colours["primary"],
        secondary=colours["primary"],
        accent=colours["accent"],
        success=colours["success"],
        warning=colours["warning"],
        error=colours["error"],
        foreground=ink,
        background=background,
        surface=surface,
        panel=panel,
        variables=variables
        | {
            "footer-key-foreground": colours["primary"],
            "block-cursor-background": cursor,
            "block-cursor-foreground": ink,
            "scrollbar": cursor,
            "scrollbar-background": background,
        },
    )


DARK = _theme(
    "dark",
    ("#14171f", "#1b202b", "#252c3a"),
    ink="#dde2ec",
    cursor="#2b3c5e",
    primary="#7db0ff",
    accent="#d2a2ff",
    success="#72d197",
    warning="#f2c166",
    error="#ff8585",
)
LIGHT = _theme(
    "light",
    ("#fcfcfd", "#f1f3f7", "#e3e7ef"),
    ink="#1b2130",
    cursor="#cfe0fb",
    primary="#1a56b8",
    accent="#7a35c2",
    success="#146c38",
    warning="#8a5700",
    error="#bd2130",
)
