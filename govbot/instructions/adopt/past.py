"""The history that `adopt` goes by. It uses the clone's own database if there is one, and makes none."""

import os
from collections.abc import Callable
from typing import NamedTuple

from govbot.git.command import Git
from govbot.instructions.files import InstructionFiles
from govbot.instructions.loading import read_from_the_start
from govbot.instructions.statements import InstructionIndex
from govbot.rules.loading import read_records_afresh
from govbot.rules.records import Records
from govbot.settings.layout import STATE_FOLDER, Files
from govbot.work_tree import WorkTree
lazy from govbot.instructions.stored_statements import read_whole_history
lazy from govbot.rules.stored_records import work_tree_history
lazy from govbot.store.opening import open_store


class Past(NamedTuple):
    records: Records
    read: Callable[[InstructionFiles], tuple[InstructionIndex, bool]]  # and whether git had all of it


def past_of(work_tree: WorkTree, files: Files) -> Past:
    git, database = work_tree.git, work_tree.root / STATE_FOLDER / "govbot.db"
    has_own_store = database.is_file() and not os.environ.get("GOVBOT_DATABASE_URL")
    if git and has_own_store and work_tree.layout.rule_files(files) and not git.is_shallow():
        return _remembered(work_tree, git, files)
    records = read_records_afresh(work_tree, files)
    return Past(records, lambda found: read_from_the_start(git, found, records))


def _remembered(work_tree: WorkTree, git: Git, files: Files) -> Past:
    def read(found: InstructionFiles) -> tuple[InstructionIndex, bool]:
        with open_store(work_tree) as store:
            return read_whole_history(store, work_tree.name, git, found, records)

    with open_store(work_tree) as store:
        records = work_tree_history(store, work_tree, files, work_tree.tree())
    return Past(records, read)
