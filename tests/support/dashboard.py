"""Driving the dashboard as its user does, and reading what is on the screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from unittest.mock import patch

from govbot.store.opening import open_store
from govbot.tui.app import Dashboard
from govbot.tui.views.source import Source
from govbot.work_tree import WorkTree


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        """With each run of spaces and borders as one space, so that wrapped sentences read whole."""
        return " ".join(" ".join(self.lines).translate(str.maketrans("│▌", "  ")).split())

    @property
    def cursor(self):
        return next(line for line in self.lines if "▌" in line)

    async def settle(self):
        while True:
            await self.pilot.pause()
            if all(worker.is_finished for worker in self.app.workers):
                return await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()

    async def click(self, words):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y))
        await self.settle()

    async def sees(self, words):
        deadline = time.monotonic() + 30
        while words not in self.text:
            assert time.monotonic() < deadline, "\n".join([f"{words!r} is not on:", *self.lines])
            await asyncio.sleep(0.02)


@asynccontextmanager
async def dashboard(root, size=(80, 24), light=False, **options):
    work_tree = WorkTree(root)
    with patch.dict(os.environ), open_store(work_tree) as store:
        app = Dashboard(Source(store, work_tree, **options), light)
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.settle()
            yield user
