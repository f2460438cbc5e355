import pytest

from govbot.instructions.scope import Scope, scope_of

MDC = ".cursor/rules/web.mdc"


@pytest.mark.parametrize(
    ("front_matter", "globs"),
    [
        ("# web only\nglobs: web/**", ["web/**"]),
        ("globs: *.ts, web/*.{js,jsx} # both", ["*.ts", "web/*.js", "web/*.jsx"]),
        ("globs: app/[id]/**", [r"app/\[id\]/**"]),
        ("globs: src/*.[ch]", ["src/*.[ch]"]),
        ("description: >\n  Web work.\n  globs: none\nglobs: web/**", ["web/**"]),
        ("description: Web: forms\n  and more\nglobs: ['a/**', \"b/**\"]", ["a/**", "b/**"]),
        ("globs: [*.ts, *.js]", ["*.ts", "*.js"]),
        ('globs: [\n  "a/**",\n]', ["a/**"]),
        ("globs:\n  - **/*.go\n  - 'a/**'", ["**/*.go", "a/**"]),
        ("globs: web/**\nalwaysApply: true", []),
        ('globs: "**/*"', []),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_front_matter_as_cursor_and_people_write_it(front_matter, globs, ending):
    text = f"---\n{front_matter}\n---\n- Be brief.\n".replace("\n", ending)
    assert scope_of(MDC, text) == Scope(globs=tuple(globs))


@pytest.mark.parametrize("text", ["---\ndescription: Releases\nglobs:\nalwaysApply: false\n---\n", "Hello"])
def test_a_rule_for_manual_use_is_not_always_on(text):
    assert scope_of(MDC, text).on_request
    assert not scope_of(".claude/rules/web.md", text).on_request


def test_a_nested_file_speaks_for_its_folder():
    assert scope_of("app/[id]/AGENTS.md").paths == (r"app/\[id\]/**",)
    assert scope_of(f"web/{MDC}", "---\nglobs: *.ts\n---\n").paths == ("web/**/*.ts",)
    assert scope_of("AGENTS.md").covers(scope_of("web/AGENTS.md"))
    assert not scope_of("web/AGENTS.md").covers(scope_of("website/AGENTS.md"))
