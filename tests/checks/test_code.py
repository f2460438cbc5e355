"""The `code` check, and what it shares with `added_lines`: triggers, moved lines and generated files."""

import subprocess
import sys

import pytest

from tests.checks.support import SLUG, block, denial, reason, result, trace

PRINT = block("code", language="python", pattern="`print($$$)`")
PRINT_LINES = block("added_lines", pattern=r"`\bprint\(`", in_="*.py")
either = pytest.mark.parametrize("entry", [PRINT, PRINT_LINES], ids=["code", "added_lines"])
OUTSIDE_TESTS = "rule:\n  pattern: $A.unwrap()\n  not: {inside: {kind: mod_item, stopBy: end}}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("print(1)\n", "fail"),
        ("print(\n    1,\n    2,\n)\n", "fail"),
        ("x = 1\r\nprint('é')\r\n", "fail"),
        ("# print(1)\nx = 'print(1)'\n", "pass"),
        ("def f(:\n    pass\n", "abstain"),
        ("x = (1,\n", "abstain"),
        ("def f(:\n    pass\nprint(1)\n", "fail"),
    ],
)
def test_a_call_matches_and_a_file_that_does_not_parse_is_no_pass(repo, text, expected):
    repo.commit_rules(PRINT)
    repo.write("a.py", text)
    assert result(repo) == expected


def test_only_a_match_that_takes_in_an_added_line_counts(repo):
    repo.write("a.py", "print(0)\nprint(\n    1,\n)\n")
    repo.commit_rules(PRINT)
    repo.write("notes.txt", "print(1)\n")
    assert result(repo) == "not_applicable"
    repo.write("a.py", "print(0)\nprint(\n    1,\n)\nx = 1\n")
    assert result(repo) == "pass"
    repo.write("a.py", "print(0)\nprint(\n\n    1,\n)\n")
    assert result(repo) == "pass"
    repo.write("a.py", "print(0)\nprint(\n    1,\n    2,\n)\n")
    assert (reason(repo)["violations"], reason(repo)["detail"]) == (1, "a.py:4")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("shown = print(total)", "shown, seen = print(total), 1", "not_applicable"),
        ("shown = print(total)", "shown = print(price)", "fail"),
        ("# shown = print(total)", "shown = print(total)", "fail"),
        ("shown = print(total)", "seen = print(total)\nheard = print(total)", "fail"),
        ("shown = print(total)", "if x:\n    shown = print(total)\nseen = print(total)", "fail"),
        ("shown = print(total)", "register_callback(lambda: print(total), priority=9)", "fail"),
    ],
)
def test_editing_a_line_around_an_old_match_is_no_violation_and_no_pass(repo, before, after, expected):
    repo.write("a.py", f"{before}\n")
    repo.commit_rules(PRINT)
    repo.write("a.py", f"{after}\n")
    assert result(repo) == expected


def test_an_old_fault_in_a_file_stops_nobody_and_gives_no_pass(repo):
    repo.write("a.py", "def f(:\n    pass\n")
    repo.commit_rules(PRINT)
    repo.write("a.py", "def f(:\n    pass\nx = 1\n")
    assert result(repo) == "not_applicable"


@pytest.mark.parametrize(
    ("language", "pattern", "path", "text"),
    [
        ("go", "time.Sleep($A)", "a.go", "package a\nfunc f() { time.Sleep(d) }\n"),
        ("Golang", "errors.As($$$)", "a.go", "package a\nfunc f() { errors.As(e, &x) }\n"),
        ("go", "_ = $F($$$)", "a.go", "package a\nfunc f() { _ = g() }\n"),
        ("rust", "$A.unwrap()", "a.rs", 'fn f() { println!("{}", x.unwrap()); }\n'),
        ("rs", "panic!($$$)", "a.rs", 'fn f() { panic!("no") }\n'),
        ("rust", "let $A = $B", "a.rs", "fn f() { let a = 1; }\n"),
        ("TypeScript", "$A as any", "a.tsx", "const a = <b c={d as any} />;\n"),
        ("ts, js", "console.log($A, $$$)", "a.mjs", "console.log(1, 2)\n"),
        ("python", "def $F($$$): $$$", "a.py", "def f(a):\n    pass\n"),
        ("java", "System.out.println($A)", "A.java", "class A { void f() { System.out.println(1); } }\n"),
        ("php", "var_dump($A)", "a.php", "<?php var_dump($a);\n"),
    ],
)
def test_a_pattern_matches_as_its_author_would_expect(repo, language, pattern, path, text):
    repo.commit_rules(block("code", language=language, pattern=f"`{pattern}`"))
    repo.write(path, text)
    assert result(repo) == "fail"


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"language": "pyton", "pattern": "x"}, "Did you mean python?"),
        ({"language": "python", "pattern": "print("}, "does not parse as python"),
        ({"language": "python", "pattern": "a; b"}, "Multiple AST nodes"),
        ({"language": "python"}, "needs `pattern` or `rule`"),
        ({"language": "python", "pattern": "x", "rule": "a.yml"}, "not both"),
        ({"language": "python", "rule": "none.yml"}, "none.yml does not exist"),
        ({"language": "python", "rule": "kind.yml"}, "Kind `nope` is invalid"),
        ({"language": "python", "rule": "inner.yml"}, "does not parse as python"),
        ({"language": "python", "rule": "torn.yml"}, "is not one YAML document"),
    ],
)
def test_what_ast_grep_cannot_use_is_a_lint_error_and_no_pass(repo, fields, said):
    repo.write("kind.yml", "rule: {kind: nope}\n")
    repo.write("inner.yml", "rule: {any: [{pattern: 'f('}]}\n")
    repo.write("torn.yml", "rule: {\n")
    repo.commit_rules(block("code", **fields))
    ran = repo.govbot("lint", status=1)
    assert any("agent-rules.md:" in line and said in line for line in ran.out.splitlines())
    repo.write("a.py", "x = 1\n")
    assert result(repo) == "error"


def test_a_large_file_does_not_use_up_the_time_for_patterns(repo):
    repo.write("govbot.toml", "[check]\npattern_seconds = 0.1\n")
    repo.commit_rules(block("code", language="rust", pattern="`$A.unwrap()`", in_="*.rs"))
    calls = "".join(f"    assert_eq!(total({n}), {n});\n" for n in range(10_000))
    repo.write("a.rs", f"fn main() {{\n{calls}    assert!(last().unwrap());\n}}\n")
    assert result(repo) == "fail"


def test_a_rule_file_comes_from_the_base_and_is_part_of_the_definition(repo):
    repo.write("lint/unwrap.yml", OUTSIDE_TESTS)
    repo.commit_rules(block("code", language="rust", rule="lint/unwrap.yml"))
    repo.write("a.rs", "mod tests { fn f() { x.unwrap(); } }\n")
    assert result(repo) == "pass"
    repo.write("a.rs", "fn f() { x.unwrap(); }\n")
    assert result(repo) == "fail" and repo.status(slug=SLUG)["can_fire"]
    repo.write("lint/unwrap.yml", "rule: {pattern: nothing}\n")
    assert result(repo, "--base", "HEAD") == "fail"
    assert not repo.status(slug=SLUG)["can_fire"]


def test_a_hook_judges_the_file_as_the_edit_would_leave_it(repo):
    repo.write("a.py", "show(\n    1,\n)\n")
    repo.commit_rules(PRINT)
    assert SLUG in denial(repo, "Edit", file_path="a.py", old_string="show", new_string="print")
    assert not denial(repo, "Edit", file_path="a.py", old_string="1,", new_string="[1,")  # half done


def test_ast_grep_is_imported_only_for_a_rule_that_uses_it(repo):
    def imports_it():
        command = [sys.executable, "-X", "importtime", "-m", "govbot", "check"]
        return "ast_grep_py" in subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stderr

    repo.commit_rules(PRINT_LINES)
    repo.write("a.py", "x = 1\n")
    assert not imports_it()
    repo.commit_rules(PRINT)
    assert imports_it()


@either
def test_a_moved_line_is_not_added_but_its_copy_is(repo, entry):
    repo.write("a.py", "print(1)\nx = 1\n")
    repo.write("old.txt", "print(2)\n")
    repo.commit_rules(entry)
    repo.write("a.py", "x = 1\n")
    repo.write("b.py", "print( 1 )\n")
    assert result(repo) == "not_applicable"
    repo.write("b.py", "if x:\n    print(1)\n")
    assert result(repo) == "pass"
    repo.write("b.py", "print(1)\nprint(1)\n")
    assert reason(repo)["violations"] == 1
    repo.write("old.txt", "")
    repo.write("b.py", "print(2)\n")
    assert result(repo) == "fail"  # it came from outside the scope


@either
def test_a_hook_lets_a_line_be_indented(repo, entry):
    repo.write("a.py", "print(1)\n")
    repo.commit_rules(entry)
    assert not denial(repo, "Edit", file_path="a.py", old_string="print(1)", new_string="if x:\n    print(1)")


def test_a_rule_about_white_space_still_fires_on_an_old_line(repo):
    repo.write("a.py", "x = 1\n")
    repo.commit_rules(block("added_lines", pattern=r"`\s$`"))
    repo.write("a.py", "x = 1 \n")
    assert result(repo) == "fail"


@either
@pytest.mark.parametrize(
    ("path", "top", "expected"),
    [
        ("a.py", "# Code generated by protoc. DO NOT EDIT.", "not_applicable"),
        ("a.py", "# @generated", "not_applicable"),
        ("a.py", '"""This file is automatically generated by make."""', "not_applicable"),
        ("client/api/a.py", "", "not_applicable"),
        ("client/own.py", "", "fail"),
        ("a.py", "# Checks the generated client.", "fail"),
        ("a.py", "# Auto-generated ids must be unique.", "fail"),
        ("a.py", "# DO NOT EDIT\n#\n# Generated with `make scenarios`", "not_applicable"),
        ("a.py", "# Do not edit\nx = generated", "fail"),
        ("a.py", 'HEADER = "Code generated by x. DO NOT EDIT."', "fail"),
    ],
)
def test_a_generated_file_is_out_of_scope(repo, entry, path, top, expected):
    repo.write(".gitattributes", "client/** linguist-generated=true\nown.py -linguist-generated\n")
    repo.commit_rules(entry)
    repo.write(path, f"{top}\nprint(1)\n")
    assert result(repo) == expected


def test_a_replay_sees_a_file_become_generated(repo):
    repo.commit_rules(PRINT_LINES)
    for text in ("print(1)\n", "# @generated\nprint(2)\n", "# @generated\nprint(3)\n", "print(4)\n"):
        repo.write("a.py", text)
        repo.commit()
    (replayed,) = repo.govbot("backtest", "--json", "--hits").json["rules"]
    assert [hit["text"] for hit in replayed["hits"]] == ["print(4)", "print(1)"]


def test_a_generated_file_that_the_rule_names_is_in_scope(repo):
    repo.commit_rules(block("added_lines", pattern="git\\+", in_="Cargo.lock"))
    repo.write("Cargo.lock", '# This file is automatically @generated by Cargo.\nsource = "git+x"\n')
    assert result(repo) == "fail"


@pytest.mark.parametrize("check", ["code", "added_lines"])
def test_only_a_change_that_matches_the_trigger_is_in_scope(repo, check):
    pattern = {
        "code": {"language": "python", "pattern": "open($A)"},
        "added_lines": {"pattern": r"open\(\w+\)"},
    }
    repo.commit_rules(block(check, trigger=r"\bopen\(", **pattern[check]))
    for text, expected in {"x = 1": "not_applicable", "open(a, mode)": "pass", "open(a)": "fail"}.items():
        repo.write("a.py", f"{text}\n")
        assert result(repo) == expected


def test_a_command_s_trigger(repo):
    repo.commit_rules(block("command", commands="go test", unless="test_dep", trigger="go test"))
    lines = {"ls": "not_applicable", "cd a && go test -tags test_dep": "pass", "go test ./...": "fail"}
    assert {line: result(repo, *trace(repo, line)) for line in lines} == lines


def test_a_note_that_is_called_like_another_check_s_argument_stays_a_note(repo):
    repo.commit_rules(block("paths", paths="a/", language="English", rule="see the wiki", trigger="on merge"))
    repo.govbot("lock")
    assert '"arguments": {\n        "paths"' in repo.read("docs/agent-rules.lock.json")
