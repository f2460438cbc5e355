"""The pinned values that prompts and instruction files name, and which of those no policy holds.

Shell and template text such as `${matrix.os}` looks the same, and must never fail lint.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from govbot.errors import Problem
from govbot.instructions.audit.splitting import instructions
from govbot.instructions.files import Tree, find_files, read_file
from govbot.policies.load import PolicyFile
from govbot.policies.prompts import not_held, references
from govbot.policies.values import IN_WORDS, pins, spelled
from govbot.settings.keys import Settings
from govbot.settings.layout import Layout, is_prose

_CODE_SPAN = re.compile(r"`[^`\n]*`")


def prompt_texts(tree: Tree, settings: Settings) -> dict[str, str]:
    """By path, the instruction files and prompts that may name a value."""
    layout = Layout(settings)
    paths = [path for path in tree.paths if _is_prompt(path) and not layout.is_generated(path)]
    files = {path: read_file(path, data) for path, data in tree.read(paths).items()}
    files |= find_files(tree, settings)
    return {path: file.tracked_text for path, file in sorted(files.items()) if IN_WORDS.search(file.text)}


def _is_prompt(path: str) -> bool:
    return path.lower().endswith(".prompt") or (is_prose(path) and "prompt" in path.lower())


def lint_prompt(
    path: str, text: str, policies: Mapping[str, PolicyFile], suggested: Collection[str]
) -> Iterator[Problem]:
    """A name is ours if it starts with a policy's, or outside code with one that `audit` has `suggested`."""
    sentences, known = "\n".join(one.text for one in instructions(text)), pins(policies)
    ours = {one.name for one in references(sentences) if one.policy in policies}
    ours |= {one.name for one in references(_CODE_SPAN.sub("", sentences)) if one.policy in suggested}
    for one in references(text):
        if one.name in ours and spelled(one.name, known) is None:
            yield not_held(path, one, known)
