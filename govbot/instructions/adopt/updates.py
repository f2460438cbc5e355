"""Updating the entries whose instructions were reworded, moved or copied, or have just been found."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from govbot.errors import Problem, Unreadable
from govbot.instructions.adopt.drafts import EntryDraft, describe
from govbot.instructions.gist import COMMENT, gist, reverses
from govbot.instructions.quotes import Quote, quotes_in
from govbot.instructions.scope import scope_of
from govbot.instructions.sentences import is_instruction, sentences
from govbot.instructions.statements import InstructionIndex, Spot, find, only_explains, reaches_further
from govbot.rules.changes import apply_changes
from govbot.rules.compile import parse_rule_files
from govbot.rules.edit import Changes, requote
from govbot.rules.records import Records
from govbot.rules.rule import ArgumentValue, Place, Rule, Statement
from govbot.settings.keys import Settings
from govbot.settings.layout import Files


class Update(NamedTuple):
    slug: str
    what: str  # in words
    fields: dict[str, ArgumentValue | None]
    places: Sequence[Place] = ()
    quote: tuple[str, str | None] | None = None  # the old words and the new, if those can be written
    is_reversed: bool = False  # a ban became an order or the other way round, and it has a check


def updates(index: InstructionIndex, records: Records) -> Iterator[Update]:
    for rule in records.rules.rules:
        template = records.rules.templates.get(rule.slug, rule.description)
        if not rule.stated_in:
            update = _found(rule, template, index)
        else:
            update = _followed(rule, template, index.statements[rule.slug], index)
        yield from [update] if update else ()


def apply_updates(
    wanted: list[Update], files: Files, settings: Settings, left: list[Problem]
) -> dict[str, bytes]:
    """The edited rule files. An update that cannot be written moves from `wanted` to `left`."""
    quotes = {}
    for update in [one for one in wanted if one.quote]:
        old, new = update.quote or ("", "")
        try:
            if update.is_reversed:
                raise Unreadable("may now say the opposite of what its check enforces")
            if new is None:
                raise Unreadable("it is not certain where its pinned values now stand")
            quotes[update.slug] = (
                old,
                describe(EntryDraft(update.slug, {"check": "judgement"}, new), files, settings),
            )
        except Unreadable as fault:
            place, fix = (
                update.places[0],
                "See that its check still fits, and copy the new words to its entry by hand.",
            )
            cause = f"{update.slug} was reworded, and {fault.cause}"
            left.append(Problem(place.path, place.line, cause, fix, "warning"))
            wanted.remove(update)
    changes: dict[str, Changes] = {update.slug: update.fields for update in wanted if update.fields}
    edits = apply_changes(files, changes, settings) if changes else {}
    for path, parsed in parse_rule_files({**files, **edits}, settings).items() if quotes else ():
        edits[path] = requote(edits.get(path, files[path]), parsed, quotes)
    return edits


def _found(rule: Rule, template: str, index: InstructionIndex) -> Update | None:
    """Give `stated_in` to a rule whose words an instruction file holds."""
    files = [file for file in index.files.values() if not file.is_generated]
    for quote in quotes_in(template, index.values):
        spots = [Spot(file, passage) for file in files for passage in find(quote, file)]
        if not spots and quote.gist:  # a description may open the paragraph
            ending = (Spot(f, p) for f in files for p in f.passages if p.gists[1].endswith(f". {quote.gist}"))
            spots = [spot for spot in ending if only_explains(spot.passage, quote.words)]
        editable = (s for s in spots if s.passage.is_prose and not s.file.is_generated_at(s.passage))
        free = [spot for spot in editable if not index.is_claimed(spot)]
        if free:
            scopes = [spot.file.scope for spot in free]
            scope = next(
                (s for s in scopes if ", ".join(s.paths) == rule.notes.get("applies_to", "")), scopes[0]
            )
            return _update(rule, quote, [spot for spot in free if spot.file.scope == scope], "found")
    return None


def _followed(rule: Rule, template: str, statement: Statement, index: InstructionIndex) -> Update | None:
    paths = {place.path for place in statement.places} or {one.path for one in statement.removals}
    named = set(map(index.real_path, rule.stated_in))
    if statement.has_wrong_value or not paths or (paths == named and not statement.reworded):
        return None
    if not statement.places:  # its file was renamed while its words were out
        return Update(rule.slug, "moved", {"stated_in": tuple(sorted(paths))})
    quote = Quote(statement.quoted or template, index.values)
    return _update(rule, quote, list(map(index.spot, statement.places)), "moved")


def _update(rule: Rule, quote: Quote, spots: Sequence[Spot], what: str) -> Update:
    file, passage = spots[0]
    fields: dict[str, ArgumentValue | None] = {"stated_in": tuple(dict.fromkeys(s.file.path for s in spots))}
    if "section" in rule.notes:
        fields["section"] = passage.section or None
    is_same = any(map(quote.matches, passage.gists))
    words = COMMENT.sub("", passage.quote).strip()
    is_wider = bool(rule.stated_in) and not any(
        scope_of(path).covers(scope_of(file.path)) for path in rule.stated_in
    )
    if reaches_further(rule, file.scope):
        is_wider, fields["applies_to"] = True, file.scope.globs or None
    what = what if is_same or what == "found" else "reworded"
    if (
        rule.has_check
        and rule.covers != "part"
        and (is_wider or (not is_same and _asks_more(words, quote.words)))
    ):
        fields["covers"] = "part"
        what += ", and may now ask for more than its check sees, so it is marked `covers: part`"
    requoted = None if is_same else (quote.template, quote.template_for(words))
    is_reversed = rule.has_check and reverses(gist(words), quote.gist)
    return Update(rule.slug, what, fields, [spot.place for spot in spots], requoted, is_reversed)


def _asks_more(new: str, old: str) -> bool:
    """Whether a rewording names more code, or gives more orders."""
    names_more = any(code not in old for code in re.findall(r"`([^`]+)`", new))
    before, after = (
        sum(map(is_instruction, sentences(t))) + len(re.findall(r"\n\s*[-*+] |,? (?:or|nor|and) ", t))
        for t in (old, new)
    )
    return names_more or after > max(before, 1)
