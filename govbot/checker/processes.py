"""Running a command, or a call of our own, in a process that can be stopped."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from govbot.builtin_checks.base import CheckError
from govbot.git.discovery import clean_environment

_KEPT_BYTES = 16_384
_LONGEST_WAIT = 86_400


def run(argv: Sequence[str], folder: Path, seconds: float, stdin: bytes = b"") -> tuple[int, str, str]:
    # Files, since a pipe stays open for as long as anything that the command left running.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                argv,
                cwd=folder,
                env=clean_environment(),
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise CheckError("cannot start", f"{argv[0]} cannot be started: {error.strerror}.") from None
        try:
            return process.wait(min(seconds, _LONGEST_WAIT)), _tail(output), _tail(errors)
        except subprocess.TimeoutExpired:
            raise CheckError("timed out", f"It did not finish in {seconds:g} s, and was stopped.") from None
        finally:
            if process.poll() is None:
                _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _KEPT_BYTES))
    return file.read().decode(errors="replace")


def in_child[T](call: Callable[[], T], folder: Path, seconds: float = _LONGEST_WAIT) -> T:
    with TemporaryDirectory(prefix="govbot-") as scratch:
        answer = Path(scratch, "answer")
        # -P keeps the work tree off the import path, where a change could put a govbot of its own.
        argv = [sys.executable, "-P", "-m", __name__, str(answer)]
        status, _, errors = run(argv, folder, seconds, pickle.dumps(call))
        if not answer.exists():
            cause = errors.strip().rpartition("\n")[2]
            raise CheckError("crashed", f"It exited {status} with no result. {cause}".strip())
        result: T = pickle.loads(answer.read_bytes())
        return result


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(pickle.load(sys.stdin.buffer)()))
