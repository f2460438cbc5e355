"""The quick ways of reading and comparing rule files give what the slow ones do."""

from difflib import unified_diff

from hypothesis import given
from hypothesis import strategies as st

from govbot.rules.changes import diff
from govbot.rules.outline import outline

_LINES = ["- check: paths", "", "Use `a`.", "``", "```", "~~~", "<!--", "-->", " # a", "===", "> ## b"]
_FEW = st.lists(st.sampled_from("abcd"), max_size=20)


def diffs(old, new):
    before, after = ("".join(f"{line}\n" for line in side).encode() for side in (old, new))
    wanted = unified_diff(old, new, "a/f", "b/f", lineterm="")
    return diff({"f": before}, {"f": after}).splitlines(), list(wanted)


@given(st.lists(st.sampled_from(_LINES), max_size=8))
def test_a_plain_entry_is_outlined_as_markdown_would(lines):
    plain, parsed = (outline("\n".join([heading, *lines])) for heading in ("## done/a", "## done/a ##"))
    assert [one._replace(lines=one.lines[1:]) for one in plain] == [
        one._replace(lines=one.lines[1:]) for one in parsed
    ]


@given(_FEW, _FEW)
def test_a_diff_is_written_as_difflib_writes_it(old, new):
    ours, theirs = diffs(old, new)
    assert ours == theirs


def test_a_long_lock_s_diff_holds_only_what_changed():
    def lock(edited):
        entries = (("{", f"slug {n}", "warn", f"expires {n in edited}", "}") for n in range(600))
        return [line for entry in entries for line in entry]

    ours, theirs = diffs(lock(()), lock({0, 1, 299, 300, 450, 599}))
    assert ours == theirs
