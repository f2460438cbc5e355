"""Running the dashboard as a process of its own."""

import gc
import sys

from govbot.tui.app import Dashboard
from govbot.tui.views.source import Source

# A key is handed between threads many times before it is painted. While a fleet loads, each hand-over
# waits this long for the interpreter's lock, and the usual 5 ms add up to a stutter.
_SWITCH_SECONDS = 0.0002


def launch(source: Source, light: bool = False) -> bool:
    """Whether it ended well."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # what the imports made need never be searched for garbage
    dashboard = Dashboard(source, light)
    dashboard.run()
    return not dashboard.return_code
