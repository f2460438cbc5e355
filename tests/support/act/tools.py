"""The programs that lint and run workflows."""

import os
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[3]
TOOLS = Path(os.environ.get("GOVBOT_TEST_ACTIONS", PROJECT / ".tools/actions"))


def need(program, remedy):
    """The program's path. Without it the test is skipped, or fails where nothing may be skipped."""
    if found := shutil.which(program):
        return found
    give_up = pytest.fail if os.environ.get("GOVBOT_REQUIRE_SERVERS") == "1" else pytest.skip
    return give_up(f"{Path(program).name} is not installed: {remedy}")


def tool(name):
    return need(f"{TOOLS}/bin/{name}", "run `make actions`")
