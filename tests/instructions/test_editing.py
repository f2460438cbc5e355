"""Taking an instruction out changes nothing else, and putting it back gives the same bytes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from govbot.errors import Unreadable
from govbot.instructions.document import Document
from govbot.instructions.edit import append, closest, may_disturb, put_back, take_out
from govbot.instructions.passages import passages_of

PIECES = [
    *("# Title{n}", "## Part{n}", "### Detail{n}", "### Never", "Never:", "**Label{n}**", "Part{n}\n-----"),
    *("Always keep{n} it.", "Words{n} describe\nover two{n} lines.", "> Never quote{n}", "---"),
    *("Run checks{n}. In particular:", "Before you push{n}, run:\n```sh\nmake t{n}\n```"),
    *["- Never edit{n} `f{n}`"] * 4,
    *("* Use this{n}\n  and that{n}", "- Mind a{n}\n  - nested{n}\n    - deeper{n}", " - Keep off{n}"),
    *("- Run it{n}:\n\n  ```\n  code{n}\n\n  - no item{n}\n  ```", "- [ ] Tick{n} é"),
    *("1. Build{n}\n2. Test{n}\n3. Ship{n}", "## Rules\n1. Never one{n}\n2. Never two{n}"),
    *("```\n- Never in code{n}\n```", "    indented{n}", "| a{n} | b |\n|---|---|\n| Never{n} | x |"),
    *("<rules{n}>\n- Never inside{n}\n</rules{n}>", "<!-- note{n} -->", "[link{n}]: https://example.com"),
]


@st.composite
def files(draw):
    parts = draw(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12))
    gaps = st.sampled_from(["\n", "\n\n", "\n\n", "\n \n\n"])
    text = draw(st.sampled_from(["", "", "\n", "---\n# web\nglobs: *.ts\n---\n"]))
    text += "".join(part.format(n=f"x{n}") + draw(gaps) for n, part in enumerate(parts))
    text = text.rstrip() if draw(st.booleans()) else text
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def prose(document):
    return [passage for passage in passages_of(document) if passage.is_prose]


def removable(document):
    for passage in prose(document):
        try:
            yield passage, take_out(document, [passage])
        except Unreadable:
            assert may_disturb(document, passage)


def filled(text):
    return [line for line in text.splitlines() if line.strip()]


@settings(max_examples=300)
@given(files())
def test_only_its_own_lines_go_and_the_same_bytes_come_back(text):
    document = Document(text)
    for passage, without in removable(document):
        frames = document.above(passage.blocks.start)
        allowed = []
        for count in range(len(frames) + 1):
            gone = {*passage.blocks, *frames[:count]}
            kept = (document.source(i, i) for i in range(len(document.blocks)) if i not in gone)
            allowed.append(filled("\n".join(kept)))
        assert filled(without) in allowed
        assert put_back(Document(without), document, passage) == text


@settings(max_examples=200)
@given(files(), st.data())
def test_it_comes_back_after_its_neighbours_were_reworded(text, data):
    document = Document(text)
    for passage, without in removable(document):
        others = [n for n in range(12) if f"x{n}" in without and f"x{n}" not in document.source(0, 0)]
        marks = [f"`fx{n}`" for n in data.draw(st.sets(st.sampled_from(others or [99]), max_size=3))]
        edited, wanted = without, text
        for mark in (mark for mark in marks if mark in without):
            edited, wanted = (side.replace(mark, f"{mark} or its tests") for side in (edited, wanted))
        assert put_back(Document(edited), document, passage) == wanted


@settings(max_examples=200)
@given(files(), st.randoms(use_true_random=False))
def test_several_come_back_in_any_order(text, chance):
    now, taken, versions = text, [], []
    for _ in range(3):
        old = Document(now)
        options = [(p, t) for p, t in removable(old) if p.words.startswith("Never edit")]
        if options:
            passage, now = chance.choice(options)
            taken.append(passage.words)
            versions.insert(0, old)
    chance.shuffle(taken)
    for words in taken:
        old = closest([one for one in versions if words.splitlines()[0] in one.text], Document(now))
        now = put_back(Document(now), old, next(p for p in prose(old) if p.words == words))
    assert now == text


FILE = (
    "# Shop\n\n## Style\n\n- Be brief.\n- Use tabs.\n- Name things well.\n\n## Git\n\nNever:\n- force-push\n"
)


@pytest.mark.parametrize(
    ("words", "old", "new"),
    [
        ("Use tabs.", "- Be brief.\n", ""),
        ("Use tabs.", "- Be brief.\n", "- Write little.\n- Say why.\n"),
        ("Use tabs.", "- Name things well.\n", "- Name things well.\n- Sort imports.\n"),
        ("Use tabs.", "## Style", "## How we write"),
        ("Use tabs.", "# Shop\n", "# Store\n\nIt sells things.\n"),
        ("force-push", "- Name things well.\n", "- Name things well.\n- Sort imports.\n"),
        ("force-push", "## Style\n\n", ""),
    ],
)
def test_it_finds_its_place_among_changed_neighbours(words, old, new):
    document = Document(FILE)
    passage = next(p for p in prose(document) if p.words == words)
    edited = take_out(document, [passage]).replace(old, new)
    assert put_back(Document(edited), document, passage) == FILE.replace(old, new)


def test_an_empty_heading_and_lead_in_go_with_their_last_item():
    document = Document(FILE)
    assert take_out(document, prose(document)[-1:]) == FILE[: FILE.index("\n## Git")]
    assert take_out(document, prose(document)) == "# Shop\n"


def test_it_does_not_follow_a_neighbour_that_moved_under_a_ban():
    document = Document(FILE)
    edited = FILE.replace("- Be brief.\n- Use tabs.\n", "") + "- Be brief.\n"
    assert "## Style\n\n- Use tabs.\n" in put_back(Document(edited), document, prose(document)[1])


def test_words_that_hold_two_lists_apart_are_not_taken_out():
    document = Document("Never:\n- push\n\nKeep it short.\n\n- Write tests\n")
    with pytest.raises(Unreadable, match="would change how the lines around them read"):
        take_out(document, prose(document)[1:2])


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("", "- Be kind.\n"),
        ("# Shop\n\n- Be brief.", "\n- Be kind.\n"),
        ("Never:\r\n- push\r\n", "\r\n## Rules\r\n\r\n- Be kind.\r\n"),
        ("## Don'ts\n- push\n", "\n## Rules\n\n- Be kind.\n"),
    ],
)
def test_a_new_instruction_is_not_put_under_a_ban(text, added):
    assert append(Document(text), "Be kind.") == text + added
