import pytest

TOLD = "- Run the linter before you commit.\n"


def found(repo, files, kind):
    for path, text in files.items():
        repo.write(path, text)
    return [one for one in repo.govbot("audit", "--json").json["findings"] if one["type"] == kind]


@pytest.mark.parametrize(
    ("files", "later", "first", "is_exact"),
    [
        ({"AGENTS.md": f"## Style\n{TOLD}## Reminders\n{TOLD}"}, ["AGENTS.md", 4], ["AGENTS.md", 2], True),
        ({"AGENTS.md": TOLD + TOLD.replace("Run", "Always run")}, ["AGENTS.md", 2], ["AGENTS.md", 1], False),
        ({"CLAUDE.md": f"@docs/a.md\n{TOLD}", "docs/a.md": TOLD}, ["docs/a.md", 1], ["CLAUDE.md", 2], True),
        (
            {"CLAUDE.md": f"@AGENTS.md\n{TOLD}", "AGENTS.md": TOLD},
            ["CLAUDE.md", 2],
            ["AGENTS.md", 1],
            True,
        ),
    ],
)
def test_the_copy_that_could_go_is_the_duplicate(repo, files, later, first, is_exact):
    [one] = found(repo, files, "duplicate")
    assert ([one["path"], one["line"]], one["first"], one["is_exact"]) == (later, first, is_exact)


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": TOLD, "CLAUDE.md": TOLD, "AGENTS.override.md": TOLD},
        {"a/AGENTS.md": TOLD, "b/AGENTS.md": TOLD},
        {"CLAUDE.md": TOLD, ".claude/rules/py.md": f"---\npaths: '*.py'\n---\n{TOLD}"},
        {".claude/rules/py.md": f"# Python\n{TOLD}", ".claude/rules/go.md": f"# Go\n{TOLD}"},
        {"AGENTS.md": f"## Frontend\n{TOLD}## Backend\n{TOLD}"},
        {"AGENTS.md": f"## Always\n{TOLD}## Never\n{TOLD}"},
        {"AGENTS.md": f"For a release:\n{TOLD}\nFor a fix:\n{TOLD}"},
        {"AGENTS.md": TOLD + TOLD.replace("Run", "Never run")},
        {"AGENTS.md": "- Prefer tabs to spaces.\n- Prefer spaces to tabs.\n"},
    ],
)
def test_the_same_words_for_other_agents_files_or_purposes_are_not(repo, files):
    assert found(repo, files, "duplicate") == []


def test_a_link_is_no_copy_and_a_copied_file_is_told_briefly(repo):
    text = "".join(f"- Never edit the file number {n}.\n" for n in range(9))
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert found(repo, {"AGENTS.md": text}, "duplicate") == []
    assert len(found(repo, {".claude/rules/copy.md": text}, "duplicate")) == 9
    shown = repo.govbot("audit").out
    assert shown.count("This repeats") == 3 and "6 more in .claude/rules/copy.md" in shown


def test_codex_stops_at_32_kib_of_the_files_on_its_way_down(repo):
    kib = "x" * 1_023 + "\n"
    files = {"AGENTS.md": kib * 30, "a/AGENTS.md": kib * 3, "a/b/AGENTS.md": kib, "ab/AGENTS.md": kib * 2}
    [one] = found(repo, files | {"CLAUDE.md": kib * 40}, "too_long")
    assert (one["path"], one["line"], one["size"]) == ("a/AGENTS.md", 3, 33 * 1_024)
    assert "Codex stops reading at line 3" in repo.govbot("audit", "a/AGENTS.md").out
    assert found(repo, {".codex/config.toml": "project_doc_max_bytes = 65_536"}, "too_long") == []
