"""`govbot approve`."""

from govbot.cli.signing import signing_command

command = signing_command(
    "approval",
    """Sign for one exact change or command that a rule with `check: approved` holds back.

    Example: `govbot approve approval/deploy --command "make deploy" --reason "Release 2.4"`
    """,
)
