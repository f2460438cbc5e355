"""Finding the instructions in which a vague judgement decides a consequence."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from govbot.instructions.audit.grammar import decides, is_ordered
from govbot.instructions.audit.splitting import Instruction, instructions, prose
from govbot.instructions.audit.vocabulary import Lexicon, fold, tokens
from govbot.policies.load import Pin
from govbot.policies.values import REFERENCE, spelled
from govbot.rules.findings import Finding, finding_id

MAX_INSTRUCTION = 2_000  # characters; a longer run with no full stop is data

_DEFINED = re.compile(r"\bpolicy/\S|\b(means|meaning|defined (as|in|by)|listed (in|below)|i\.e\.)", re.I)
_FIGURE = r"[~$€£`]*(\d|\{|(one|two|three|four|five|six|seven|eight|nine|ten|twenty|thirty)\b)"
_MEASURED = re.compile(
    rf"(\b(than|over|under|above|below|exceeds?|least|most|up to|within|after)|[<>≤≥=(])\s*{_FIGURE}"
    r"|\d\s*(%|\+|or (more|less|fewer))",
    re.I,
)


class Vague(Finding, frozen=True, kw_only=True, tag="vague"):
    words: str
    action: str
    consequence: str
    kind: str
    missing: str
    drift: str
    pin: str


def find(
    path: str, text: str, lexicon: Lexicon, policy_folder: str, known: Mapping[str, Pin]
) -> Iterator[Vague]:
    for instruction in instructions(text):
        if _judge(instruction.lead_in, lexicon, known):  # it is reported once, not with each of its items
            instruction = instruction._replace(lead_in="")
        if found := _judge(_in_full(instruction), lexicon, known):
            yield _finding(path, instruction, found, lexicon, policy_folder)


class _Contract(Struct):
    words: str
    kind: str
    action: str
    consequence: str


def _in_full(instruction: Instruction) -> str:
    return f"{instruction.lead_in} {instruction.text}".strip()


def _judge(sentence: str, lexicon: Lexicon, known: Mapping[str, Pin]) -> _Contract | None:
    if len(sentence) > MAX_INSTRUCTION or _DEFINED.search(sentence):
        return None
    if any(spelled(name, known) is not None for name in REFERENCE.findall(sentence)):
        return None
    # A name that no policy holds pins nothing, and is no figure.
    sentence = REFERENCE.sub(lambda match: " " * len(match[0]), sentence)
    found = tokens(prose(sentence))
    words = [fold(token) for token in found]
    for place, _ in list(lexicon.ignored.find(words)):
        is_condition = words[place.start + 1 : place.stop] == ["long", "as"]
        words[place.start : place.stop] = ["if" if is_condition else ""] * len(place)
    stakes = [place.start for place, _ in lexicon.stakes.find(words)]
    actions = [
        (place, action)
        for place, action in lexicon.actions.find(words)
        if is_ordered(words, place, action) and (not action.everyday or any(n not in place for n in stakes))
    ]

    def quote(place: range) -> str:
        return sentence[found[place.start].start() : found[place[-1]].end()]

    for at, vague in lexicon.vague.find(words):
        if lexicon.kinds[vague.kind].measured and _MEASURED.search(sentence):
            continue
        for place, action in sorted(actions, key=lambda pair: pair[1].everyday):
            if decides(words, at, vague, place, action):
                return _Contract(quote(at), vague.kind, quote(place), action.consequence)
    return None


def _finding(path: str, instruction: Instruction, found: _Contract, lexicon: Lexicon, folder: str) -> Vague:
    kind, text = lexicon.kinds[found.kind], _in_full(instruction)
    setting = "_".join([*re.findall(r"\w+", found.words.lower()), kind.pin])
    reference = f"${{{found.consequence}.{setting.partition('=')[0].strip()}}}"
    return Vague(
        id=finding_id(path, text),
        path=path,
        line=instruction.line,
        instruction=text,
        words=found.words,
        action=found.action,
        consequence=found.consequence,
        kind=found.kind,
        missing=kind.missing,
        drift=kind.drift.replace("{words}", found.words),
        pin=(
            f"For example, set `{setting}` in {folder}/{found.consequence}.toml, and write "
            f"{reference} in the rule's entry."
        ),
    )
