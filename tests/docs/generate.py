"""`make docs`."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.docs.pictures import SCENES, picture
from tests.docs.reference import pages

os.environ.pop("GOVBOT_DATABASE_URL", None)
os.environ.pop("NO_COLOR", None)
for path, text in pages().items():
    Path(path).write_text(text, encoding="utf-8")
for name in SCENES:
    with TemporaryDirectory() as folder:
        drawn = asyncio.run(picture(name, Path(folder)))
    Path(f"docs/images/{name}.svg").write_text(drawn, encoding="utf-8")
