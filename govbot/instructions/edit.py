"""Taking passages out of an instruction file and putting them back, changing nothing else.

Each edit is read back before it is used, and is refused if any other block reads differently.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice, pairwise

from govbot.errors import Unreadable
from govbot.instructions.document import LISTED, Block, Document
from govbot.instructions.gist import SIMILAR, SIMILAR_IN_PLACE, forbids, gist, similarity
from govbot.instructions.passages import Passage, passages_of, stands_alone
from govbot.instructions.sentences import as_one_order

_HEADING = "Rules"
_MOST_TRIES = 40

Outline = list[tuple[str, str]]  # each block's words, and those of the block that it stands under
Twins = dict[int, int]  # today's block, by the block of an older version


def take_out(document: Document, passages: Iterable[Passage]) -> str:
    """The text without these passages, and without the headings and lead-ins that they leave empty."""
    gone = _with_emptied(document, {index for passage in passages for index in passage.blocks})
    kept = [index for index in range(len(document.blocks)) if index not in gone]
    wanted = _outline(document, kept)
    for least in ("", document.ending):
        pieces = []
        for left, right in pairwise([-1, *kept, len(document.blocks)]):
            is_last = right == len(document.blocks)
            parts_two = left >= 0 and not is_last and right > left + 1
            pieces += [_gap(document, left, right) or least * parts_two]
            pieces += [] if is_last else [document.source(right, right)]
        if _outline(Document(text := "".join(pieces))) == wanted:
            return text
    raise Unreadable("taking these words out would change how the lines around them read", "Do it by hand.")


def may_disturb(document: Document, passage: Passage) -> bool:
    """Whether `take_out` could refuse, which is far quicker to find out than whether it does."""
    before, after = document.blocks[: passage.blocks.start], document.blocks[passage.blocks.stop :]
    if after and "ruler" in (document.blocks[0].kind, after[0].kind):
        return True  # two of them at the top are front matter
    if not before or not after:
        return False
    could_join = after[0].kind in LISTED and document.blocks[passage.blocks.start].kind not in LISTED
    return could_join or document.lines[after[0].start][:1].isspace()


def put_back(
    document: Document, old: Document, passage: Passage, revise: Callable[[str], str] = str
) -> str | None:
    """The text with a passage of an older version where it stood, or None if that place is gone."""
    twins = _twins(old, document, passage.blocks)
    missing = [index for index in reversed(old.above(passage.blocks.start)) if index not in twins]
    present = max((index for index in old.above(passage.blocks.start) if index in twins), default=-1)
    run = [*(index for index in missing if index > present), *passage.blocks]
    frames = "".join(old.source(a, a) + _gap(old, a, b) for a, b in pairwise(run) if a not in passage.blocks)
    words = frames + revise(old.source(passage.blocks.start, passage.blocks[-1]))

    def as_now(text: str) -> str:  # a checkout may have other line endings than git keeps
        same = old.ending == document.ending or not re.search(r"[\r\n]", document.text)
        return text if same else re.sub(r"\r\n?|\n", document.ending, text)

    left = max((index for index in twins if index < run[0]), default=-1)
    right = min((index for index in twins if index > run[-1]), default=len(old.blocks))
    ends = twins | {-1: -1, len(old.blocks): len(document.blocks)}
    gaps = as_now(_gap(old, left, run[0])), as_now(_gap(old, run[-1], right))
    parent = document.blocks[twins[present]].words if present >= 0 else ""
    for at in islice(_places(old, document, twins, run), _MOST_TRIES):
        usual = _usual_gaps(document, at, old.blocks[run[0]], old.blocks[run[-1]])
        fitting = gaps[0] if at == ends[left] + 1 else usual[0], gaps[1] if at == ends[right] else usual[1]
        if text := _insert(document, at, as_now(words), fitting, len(run), parent):
            back = (one for one in passages_of(Document(text)) if at + len(run) - 1 in one.blocks)
            return text if all(_leads_alike(one.lead_in, passage.lead_in) for one in back) else None
    return None


def _leads_alike(one: str, other: str) -> bool:
    """Whether words mean the same after either lead-in. "Never:" may since have become "Allowed:"."""
    one, other = (gist(as_one_order(f"{words} x")) for words in (one, other))
    return one == other or (forbids(one) == forbids(other) and similarity(one, other) >= SIMILAR)


def closest(versions: Sequence[Document], document: Document) -> Document:
    """The version that has most of today's blocks, and so best knows the order among them."""
    today = Counter(block.words for block in document.blocks)
    return max(versions, key=lambda old: (Counter(block.words for block in old.blocks) & today).total())


def append(document: Document, words: str, section: str = "") -> str:
    """The text with one more instruction, under a heading that does not narrow it or turn it round."""
    headings = [index for index, block in enumerate(document.blocks) if block.kind == "heading"]
    name = section.rpartition(" / ")[2] or _HEADING
    named = [index for index in headings if gist(document.blocks[index].words) == gist(name)]
    item = words if re.search(r"(?m)^1[.)] ", words) else "- " + re.sub(r"\n(?=.)", "\n  ", words)
    at = next((index for index in headings if named and index > named[-1]), len(document.blocks))
    is_plain = not section and headings in ([], [document.title])
    for text in (*[item] * bool(named or is_plain), f"## {name}\n\n{item}"):
        added = Document(f"{text}\n".replace("\n", document.ending))
        gaps = _usual_gaps(document, at, added.blocks[0], added.blocks[-1])
        done = _insert(document, at, added.text, gaps, len(added.blocks), None)
        if done:
            return done
    raise Unreadable(
        "words added at its end would not read as written", "Close its last code fence or comment."
    )


def _with_emptied(document: Document, gone: set[int]) -> set[int]:
    blocks, title = document.blocks, document.title
    last_under = {block.parent: index for index, block in enumerate(blocks)}
    for frame in sorted({above for index in gone for above in document.above(index)}, reverse=True):
        stays = frame == title or (blocks[frame].kind == "lead-in" and stands_alone(blocks[frame]))
        if not stays and gone.issuperset(range(frame + 1, last_under[frame] + 1)):
            gone.add(frame)
    return gone


def _gap(document: Document, left: int, right: int) -> str:
    """The blank lines that part two blocks once those between them are gone."""
    gaps = [document.gap(index) for index in range(left + 1, right + 1)]
    if left < 0 or right == len(document.blocks):
        return gaps[0] if left < 0 else gaps[-1]
    return max(gaps, key=lambda gap: len(gap.splitlines()))


def _usual_gaps(document: Document, at: int, first: Block, last: Block) -> tuple[str, str]:
    def between(one: Block, other: Block) -> str:
        return "" if one.kind == other.kind and one.kind in LISTED else document.ending

    blocks = document.blocks
    before = between(blocks[at - 1], first) if at else document.gap(0) if blocks else ""
    return before, between(last, blocks[at]) if at < len(blocks) else document.gap(at)


def _outline(document: Document, indexes: Iterable[int] | None = None) -> Outline:
    blocks = document.blocks
    chosen = blocks if indexes is None else (blocks[index] for index in indexes)
    return [(block.words, "" if block.parent is None else blocks[block.parent].words) for block in chosen]


def _insert(
    document: Document, at: int, words: str, gaps: tuple[str, str], size: int, parent: str | None
) -> str | None:
    """None unless the words make `size` blocks there, under `parent`, or with None under no lead-in."""
    blocks, ending = document.blocks, document.ending
    head = "".join(document.lines[: blocks[at - 1].end]) if at else ""
    tail = "".join(document.lines[blocks[at].start :]) if at < len(blocks) else ""

    def ended(text: str) -> str:
        return text if not text or text.endswith(("\n", "\r")) else text + ending

    for above, below in (("", ""), (ending, ""), ("", ending), (ending, ending)):
        after = (gaps[1] or below) + tail
        text = ended(head) + (gaps[0] or above) + (ended(words) if after else words) + after
        new = Document(text)
        outline = _outline(new)
        if outline[:at] + outline[at + size :] == _outline(document) and len(outline) == len(blocks) + size:
            under_lead_in = any(new.blocks[index].kind == "lead-in" for index in new.above(at))
            return text if (not under_lead_in if parent is None else outline[at][1] == parent) else None
    return None


def _places(old: Document, document: Document, twins: Twins, run: Sequence[int]) -> Iterator[int]:
    """Where the run might go, the likeliest first: beside a neighbour that was not itself moved."""

    def stayed(index: int) -> bool:
        parent = old.blocks[index].parent
        return index in twins and document.blocks[twins[index]].parent == twins.get(
            -1 if parent is None else parent
        )

    parent, following = old.blocks[run[0]].parent, run[-1] + 1
    if not stayed(run[0] - 1) and following < len(old.blocks) and stayed(following):
        yield twins[following]
    anchors = (index for index in reversed(range(run[0])) if index in twins)
    start = next((twins[index] + 1 for index in anchors if stayed(index) or index == parent), 0)
    yield from range(start, len(document.blocks) + 1)
    yield from reversed(range(start))


def _twins(old: Document, document: Document, left_out: Collection[int]) -> Twins:
    """Pair each old block with what it has become, the surest pairs first."""
    ours, theirs = ([(gist(a), gist(b)) for a, b in _outline(side)] for side in (old, document))
    twins: Twins = {}
    free = dict.fromkeys(range(len(theirs)))

    def pair(index: int, twin: int) -> None:
        twins[index] = twin
        del free[twin]

    def unpaired() -> list[int]:
        return [index for index in range(len(ours)) if index not in twins and index not in left_out]

    rest = sorted(set(range(len(ours))) - _with_emptied(old, set(left_out)))
    matcher = SequenceMatcher(None, [ours[index] for index in rest], theirs, autojunk=False)
    for start, twin, size in matcher.get_matching_blocks():
        for step in range(size):
            pair(rest[start + step], twin + step)
    once = Counter(words for words, _ in (*ours, *theirs))
    moved = {words: twin for twin, (words, _) in enumerate(theirs) if once[words] == 2}
    for index in unpaired():
        if moved.get(ours[index][0]) in free:
            pair(index, moved[ours[index][0]])
    for index in reversed(range(len(ours))):  # a heading is known by what stands under it
        frame = old.blocks[index].parent
        twin_frame = document.blocks[twins[index]].parent if index in twins else None
        if frame is not None and frame not in twins and twin_frame is not None and twin_frame in free:
            pair(frame, twin_frame)
    for index in unpaired():
        block = old.blocks[index]
        under = twins.get(block.parent, -1) if block.parent is not None else None
        beside = (twin for twin in free if document.blocks[twin].parent == under)
        scores = [(_likeness(block, document.blocks[twin]), -twin) for twin in beside]
        if scores and max(scores)[0] >= SIMILAR_IN_PLACE:
            pair(index, -max(scores)[1])
    return twins


def _likeness(old: Block, new: Block) -> float:
    if old.words == new.words or old.kind != new.kind or old.kind in ("heading", "lead-in"):
        return old.words == new.words
    return 1 if old.kind == "front matter" else similarity(gist(old.words), gist(new.words))
