"""`govbot hook AGENT`, without Typer, which alone takes longer to import than a hook may take."""

import sys

from govbot.checker.hooks.answer import MAX_PAYLOAD_BYTES, answer


def run_hook(agent: str, is_user_s: bool = False) -> None:
    if words := answer(agent, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1), is_user_s):
        print(words, flush=True)
