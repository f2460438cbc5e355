"""The GitHub workflows that `init --ci` writes."""

import json
import re
from importlib.resources import files as package_files

from govbot.instructions.agent_files import INSTRUCTION_GLOBS
from govbot.settings.layout import SETTINGS_FILE, Layout

CHECK_WORKFLOW = ".github/workflows/govbot-check.yml"
CYCLE_WORKFLOW = ".github/workflows/govbot-cycle.yml"

_BLANK = re.compile("PACKAGE_TO_INSTALL|PATHS_TO_WATCH")


def workflows(package: str, layout: Layout) -> dict[str, bytes]:
    # A JSON string is a YAML string too, whatever it holds.
    values = {
        "PACKAGE_TO_INSTALL": json.dumps(package, ensure_ascii=False),
        "PATHS_TO_WATCH": "\n      - ".join(json.dumps(one, ensure_ascii=False) for one in _watched(layout)),
    }

    def filled(name: str) -> bytes:
        template = (package_files("govbot.config") / name).read_text(encoding="utf-8")
        return _BLANK.sub(lambda blank: values[blank[0]], template).encode()

    return {CHECK_WORKFLOW: filled("workflow-check.yml"), CYCLE_WORKFLOW: filled("workflow-cycle.yml")}


def _watched(layout: Layout) -> list[str]:
    """GitHub's patterns for the files that start a cycle when they are pushed."""
    return [
        CYCLE_WORKFLOW,
        SETTINGS_FILE,
        f"{_literal(layout.stem)}**",
        *(f"{_literal(folder)}/**" for folder in (layout.policy_folder, layout.reports_folder)),
        *(f"**/{glob}" for glob in INSTRUCTION_GLOBS),
    ]


def _literal(path: str) -> str:
    return re.sub(r"[*?+\[\]!\\]", r"\\\g<0>", path)
