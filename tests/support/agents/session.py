"""One session of an agent, inside a new network namespace. The plan comes on standard input."""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from tests.support.agents.model import ScriptedModel
from tests.support.agents.products import PRODUCTS

SIOCSIFFLAGS, UP_AND_RUNNING = 0x8914, 0x41


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "An agent runs only with loopback."
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
    plan = json.load(sys.stdin)
    product, cwd = PRODUCTS[plan["agent"]], Path(plan["cwd"])
    model = ScriptedModel(plan["actions"], lambda action: product.call(action, cwd))
    variables, command = product.start(Path.home(), model.url, plan["trusted"])
    with TemporaryFile() as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        environment = os.environ | variables | {"PWD": str(cwd)}
        agent = subprocess.Popen(command, cwd=cwd, env=environment, start_new_session=True, **streams)
        try:
            status = agent.wait(120)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(agent.pid, signal.SIGKILL)
        output.seek(0)
        printed = output.read().decode(errors="replace")
    assert status == 0 and not any(model.scripts.values()), (status, model.scripts, printed[-2_000:])
    main, sub = (model.requests[lane] or [""] for lane in ("main", "sub"))
    print(
        json.dumps(
            {"main": main[-1], "sub": sub[-1], "first": main[0], "requests": len(main), "printed": printed}
        )
    )


main()
