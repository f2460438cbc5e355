"""Let one exact change pass one rule, with a signed reason."""

from govbot.cli.signing import signing_command

command = signing_command(
    "override",
    """Let one exact change pass one rule, with a signed reason. Its violations are recorded as waived.

    Example: `govbot override forbidden/no-force-push --command "git push -f" --reason "Remove a secret"`
    """,
)
