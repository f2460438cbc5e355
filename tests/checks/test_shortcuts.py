"""What spares the checks work must not change what they find."""

import json
import random
import re
import sys

import pytest
from ast_grep_py import SgRoot

from govbot.builtin_checks import changed_sources, vicinity
from govbot.builtin_checks.arguments import read_pattern
from govbot.builtin_checks.sources import Source
from govbot.builtin_checks.syntax import FAULTS, file_query, is_fault
from tests.checks.support import block, results

CODE = """\
import a from "a";
function load(path, mode) {
  const data = fs.read(
    path,
    mode,
  );
  if (data.isEmpty) {
    // TODO: warn
    console
      .log(data);
    throw new Error(`no ${path}`);
  }
  items.forEach((item) => {
    try {
      save(1, item);
    } catch (error) {}
  });
  return data["é"];
}
"""
RULES = [
    {"pattern": "console.log($$$)"},
    {"pattern": "$F($$$)"},
    {"pattern": "$A.read($$$, mode)"},
    {"pattern": "function $F($$$) { $$$ }"},
    {"pattern": {"context": "other.log(other)", "strictness": "signature"}},
    {"pattern": {"context": "other(1, item)", "selector": "arguments"}},
    {"kind": "program"},
    {"kind": "comment", "regex": "FIXME|TODO: warn"},
    {"kind": "call_expression", "has": {"field": "function", "regex": "forEach$"}},
    {"kind": "identifier", "inside": {"kind": "try_statement", "stopBy": "end"}},
    {"kind": "if_statement", "not": {"has": {"pattern": "absent", "stopBy": "end"}}},
    {"regex": "(?i)^CONSOLE"},
    {"regex": "^[[:upper:]]rror$"},
    {"regex": r"\<mode\>"},
    {"regex": "^sav{1, 2}e$"},
    {"regex": "^[x[i]]tem$"},
    {"any": [{"pattern": "absent()"}, {"matches": "thrown"}]},
    {"inside": {"kind": "catch_clause"}},
    {"has": {"regex": "^mode$"}},
    {"all": [{"inside": {"pattern": "($A) => { $$$ }", "stopBy": "end"}}, {"pattern": "save($$$, $A)"}]},
]


def first_lines(nodes, lines):
    """Of each node that takes in any."""
    spans = {(one.range().start.index, one.range().end.index): one.range() for one in nodes}.values()
    ends = ((at.start.line + 1, at.end.line + bool(at.end.column)) for at in spans)
    taken = ([line for line in lines if start <= line <= max(start, end)] for start, end in ends)
    return sorted(some[0] for some in taken if some)


def trials(seed):
    """Files, half of them damaged, each with a few of its lines."""
    chance = random.Random(seed)
    for number in range(30):
        text, at = CODE * 3, chance.randrange(len(CODE))
        text = text[:at] + chance.choice("({\"'") + text[at + 3 :] if number % 2 else text
        yield text, tuple(sorted(chance.sample(range(1, text.count("\n") + 1), chance.randint(1, 8))))


@pytest.mark.parametrize("rule", RULES, ids=json.dumps)
def test_a_search_around_some_lines_finds_what_one_of_the_whole_file_does(monkeypatch, rule):
    monkeypatch.setattr(vicinity, "_search_cost", lambda _: 0)
    config = {"rule": rule, "utils": {"thrown": {"pattern": "throw new Error($A)"}}}
    query, seen = file_query(json.dumps(config).encode(), "javascript"), 0
    for text, lines in trials(json.dumps(rule)):
        expected = first_lines(SgRoot(text, "javascript").root().find_all(config), lines)
        assert [match.line for match in Source(text, "javascript").matches(query, lines)] == expected
        seen += len(expected)
    assert seen


@pytest.mark.parametrize("seed", range(5))
def test_so_does_a_search_for_syntax_errors(monkeypatch, seed):
    monkeypatch.setattr(vicinity, "_search_cost", lambda _: 0)
    for text, lines in trials(seed):
        faults = filter(is_fault, SgRoot(text, "javascript").root().find_all(FAULTS))
        assert Source(text, "javascript").first_error(lines) == min(first_lines(faults, lines), default=None)


@pytest.mark.parametrize(
    ("grammar", "rule", "text"),
    [
        ("php", {"pattern": "echo $A;"}, "<?php ECHO 1;"),
        ("rust", {"regex": r"^wrap \(1\)$"}, "fn f() { outer!(wrap!(1)); }"),
        ("python", {"pattern": "x.y"}, "x.y"),
        ("python", {"pattern": "$A + $A"}, "y + y"),
    ],
)
def test_a_match_need_not_be_spelt_as_the_query_is(grammar, rule, text):
    assert Source(text, grammar).matches(file_query(json.dumps({"rule": rule}).encode(), grammar), (1,))


def test_deep_code_is_searched():
    text = "x = (\n" + "f(\n" * 2_000 + "print(1)\n" + ")\n" * 2_001
    query = file_query(b"rule: {kind: integer}", "python")
    assert [match.line for match in Source(text, "python").matches(query, (2_002,))] == [2_002]


@pytest.mark.parametrize("room", [0, 2**20])
def test_rules_share_files_but_not_their_scopes_or_results(repo, monkeypatch, room):
    monkeypatch.setattr(changed_sources, "_KEPT_PARSED", room)
    repo.write("old.py", "print(1)\n")
    scopes = {"all": {}, "a": {"in_": "a.py"}, "not-a": {"except_": "a.py"}, "c": {"in_": "c.py"}}
    repo.commit_rules(
        *(
            block("code", f"forbidden/{name}-{scope}", language="python", pattern=f"{name}($A)", **fields)
            for name in ("print", "eval")
            for scope, fields in scopes.items()
        )
    )
    files = {"old.py": "", "a.py": "print(1)\nx = 1\n", "b.py": "eval(x)\n", "c.py": "f(:\n"}
    for path, text in files.items():
        repo.write(path, text)
    found = results(repo.govbot("check", "--json", status=1).json)
    for name, expected in {"print": "abstain fail abstain abstain", "eval": "fail pass fail abstain"}.items():
        assert [found[f"forbidden/{name}-{scope}"]["result"] for scope in scopes] == expected.split()


def test_a_rule_file_that_cannot_be_read_from_the_base_fails_only_its_own_rule(repo):
    repo.write("good.yml", "rule: {pattern: print($A)}\n")
    (repo.root / "linked.yml").symlink_to("good.yml")
    names = {"good": "fail", "linked": "error", "absent": "error"}
    repo.commit_rules(*(block("code", f"forbidden/{n}", language="python", rule=f"{n}.yml") for n in names))
    repo.write("a.py", "print(1)\n")
    found = results(repo.govbot("check", "--base", "HEAD", "--json", status=1).json)
    assert {name: found[f"forbidden/{name}"]["result"] for name in names} == names


def test_a_replay_sees_a_notice_rise_to_the_top_of_a_file(repo):
    repo.commit_rules(block("added_lines", pattern="print", in_="*.py"))
    filler = "".join(f"total_{n} = 1\n" for n in range(200))
    for top, end in ((filler, "print(1)"), (filler, "print(2)"), ("", "print(3)"), ("", "x = 1")):
        repo.write("a.py", f"{top}# @generated\n{end}\n")
        repo.commit()
    (replayed,) = repo.govbot("backtest", "--json", "--hits").json["rules"]
    assert ([hit["text"] for hit in replayed["hits"]], replayed["in_scope"]) == (["print(2)", "print(1)"], 2)


def test_no_letter_that_a_pattern_takes_for_another_is_screened_out():
    alike = re.findall("(?i)[a-z]", "".join(map(chr, range(128, sys.maxunicode + 1))))
    for letter in "abcdefghijklmnopqrstuvwxyz":
        pattern = read_pattern(f"(?i)<{letter}>")
        assert all(pattern.search(f"<{one}>") == bool(re.search(pattern.source, f"<{one}>")) for one in alike)
