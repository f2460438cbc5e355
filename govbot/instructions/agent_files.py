"""The names of the files that agents load."""

import re

# What agents load, at any depth, and the sources from which Ruler and rulesync write those files.
INSTRUCTION_GLOBS = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/rules/**/*.md", "GEMINI.md"),
    *(".cursorrules", ".cursor/rules/**/*.mdc"),
    *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
    *(".ruler/**/*.md", ".rulesync/rules/**/*.md"),
)
INSTRUCTION_FILE = re.compile(
    r"(?:^|/)(?:{})\Z".format("|".join(re.escape(g).replace(r"\*\*/\*", ".*") for g in INSTRUCTION_GLOBS))
)
# A file in one of these applies to the folder that holds it.
AGENT_FOLDER = re.compile(r"(?:^|/)\.(?:cursor|github|claude|gemini|windsurf|ruler|rulesync)(?:/.*)?$")
