"""The manual's pictures of the dashboard, which are also the snapshots that hold its look."""

import re
from datetime import date
from unittest.mock import patch

from govbot.demo import make_sample
from tests.support.dashboard import dashboard

DAY = date(2026, 12, 1)
SCENES = {
    "rules": ((140, 40), False, ["down", "down"]),
    "rule": ((100, 38), True, ["down", "down", "down", "enter"]),
    "policies": ((80, 24), False, ["2"]),
    "confirm": ((80, 30), False, ["down", "down", "d", "enter"]),
}


async def picture(name, folder):
    size, light, keys = SCENES[name]
    make_sample(folder, DAY)
    with patch("govbot.tui.views.source.today", return_value=DAY):
        async with dashboard(folder, size, light) as user:
            await user.press(*keys)
            drawn = user.app.export_screenshot(simplify=True)
    offline = re.sub(r"\s*@font-face \{.*?\}", "", drawn, flags=re.DOTALL)
    return re.sub(r"terminal-\d+", "terminal", offline)
