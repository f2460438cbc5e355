"""Which files of a repository govbot reads and writes."""

import re
from collections.abc import Mapping
from posixpath import dirname, normpath, splitext

from govbot.settings.keys import Settings

Files = Mapping[str, bytes]  # content by path from the repository's root

SETTINGS_FILE = "govbot.toml"
STATE_FOLDER = ".govbot"
REPORT_ENDINGS = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".sarif",
    ".rdjson",
    ".rdjsonl",
    ".xml",
    ".gz",
    ".zip",
)
RECEIPTS_FOLDER = ".govbot/receipts"
GITHUB_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
GITEA_CODEOWNERS = ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS")
CODEOWNERS_FILES = tuple(dict.fromkeys(GITHUB_CODEOWNERS + GITEA_CODEOWNERS))
POLICY_ENDINGS = (".json", ".toml", ".yaml", ".yml")
MAX_FILE_BYTES = 10 * 2**20


def is_prose(path: str) -> bool:
    """Whether govbot may quote and edit it."""
    return path.lower().endswith((".md", ".mdc", ".markdown", ".txt", ".cursorrules", ".windsurfrules"))


class Layout:
    def __init__(self, settings: Settings) -> None:
        self.rule_file = settings.rule_file
        self.policy_folder = settings.policy_folder
        self.reports_folder = settings.prune.folder
        self.stem, self.ending = splitext(settings.rule_file)
        self.lock_file = f"{self.stem}.lock.json"
        self.cases_folder = f"{self.stem}.cases"
        self.decisions_folder = f"{self.stem}.decisions"
        self.code_folder = f"{self.stem}.checks"
        self.folders = (dirname(self.rule_file), self.policy_folder, self.code_folder)

    def is_rule_file(self, path: str) -> bool:
        beside = dirname(path) == dirname(self.rule_file)
        return beside and path.startswith(f"{self.stem}.") and path.endswith(self.ending)

    def is_policy(self, path: str) -> bool:
        return dirname(path) == self.policy_folder and path.lower().endswith(POLICY_ENDINGS)

    def is_check_code(self, path: str) -> bool:
        return dirname(path) == self.code_folder and path.endswith(".py")

    def is_source(self, path: str) -> bool:
        """Whether the compiled rules depend on this file."""
        return self.is_rule_file(path) or self.is_policy(path) or self.is_check_code(path)

    def is_generated(self, path: str) -> bool:
        """Whether this is govbot's own prose, which is never an instruction file."""
        return self.is_rule_file(path) or dirname(path) == self.reports_folder

    def rule_file_for(self, folder: str) -> str:
        """Where the rules of the instruction files in this folder go."""
        name = "-".join(re.findall(r"\w+", folder))
        return f"{self.stem}.{name}{self.ending}" if name else self.rule_file

    def rule_files(self, files: Files) -> list[str]:
        return sorted(filter(self.is_rule_file, files), key=lambda path: (path != self.rule_file, path))

    def cases_file(self, slug: str) -> str:
        # Rooting the slug first keeps `..` from leaving the folder.
        return f"{self.cases_folder}/{normpath('/' + slug).lstrip('/')}.toml"
