"""Release 0.1, taken from this repository's history and run on today's libraries."""

import subprocess
import sys
from pathlib import Path

_COMMIT = "fa0fcd3"


def released(folder):
    """The command that runs it."""
    code = folder / "govbot-0.1"
    code.mkdir()
    archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=Path(__file__).parents[2])
    subprocess.run(["tar", "-x"], cwd=code, input=archive, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "govbot"], cwd=code, check=True)
    command = ["env", f"PYTHONPATH={code}", sys.executable, "-P", "-m", "govbot"]
    assert "0.1.0" in subprocess.check_output([*command, "--version"], text=True)
    return command
