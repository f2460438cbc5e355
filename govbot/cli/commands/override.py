"""`govbot override`."""

from govbot.cli.signing import signing_command

command = signing_command(
    "override",
    """Let one exact change past one rule, with a signed reason. Its violations are recorded as waived.

    Example: `govbot override forbidden/no-release-edits --base origin/main --reason "Hotfix for the outage"`
    """,
)
