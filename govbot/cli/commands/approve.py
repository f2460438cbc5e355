"""Approve one exact change or command, with a signed reason."""

from govbot.cli.signing import signing_command

command = signing_command(
    "approval",
    """Approve one exact change or command, for a rule with `check: approved`.

    Example: `govbot approve approval/deploy --command "make deploy" --reason "Release 2.4"`
    """,
)
