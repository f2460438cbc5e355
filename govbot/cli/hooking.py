"""`govbot hook AGENT`, without Typer, which alone takes longer to import than a hook may take."""

import sys


def run_hook(agent: str) -> int:
    try:
        from govbot.checker.hooks.answer import MAX_PAYLOAD_BYTES, answer

        if words := answer(agent, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)):
            print(words, flush=True)
    except Exception as error:
        # Every agent takes status 2, with text on standard error, as a refusal. Status 1 would let it pass.
        print(f"govbot could not read the hook's payload: {error}", file=sys.stderr, flush=True)
        return 2
    return 0
