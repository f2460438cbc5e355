"""Finding each rule's words in the instruction files: stated, reworded or withheld.

Words count as withheld only when nothing suggests that an agent still reads them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from govbot.errors import Problem, Unreadable
from govbot.instructions.agent_files import AGENT_FOLDER, INSTRUCTION_FILE
from govbot.instructions.edit import may_disturb, take_out
from govbot.instructions.files import InstructionFile, InstructionFiles, sends_to
from govbot.instructions.gist import SIMILAR, echoes, holds, similarity
from govbot.instructions.passages import Passage
from govbot.instructions.quotes import Quote, Values, quotes_in
from govbot.instructions.scope import Scope, scope_of
from govbot.instructions.sentences import is_instruction, sentences
from govbot.instructions.trails import Trail, Trails
from govbot.rules.history import History, Life
from govbot.rules.rule import Place, Removal, Rule, Statement, Statements
from govbot.rules.values import read_list

_MOST_VERSIONS = 8


class Spot(NamedTuple):
    file: InstructionFile
    passage: Passage

    @property
    def place(self) -> Place:
        return Place(self.file.path, self.passage.line)


class _Reach(NamedTuple):
    """The files that bear on all the rules that have one `stated_in`."""

    stated: set[str]
    covering: list[InstructionFile]  # those that an agent in their scope reads
    own: set[InstructionFile]  # those that they name, or that have the very same scope
    in_sight: list[InstructionFile]  # with those beside them, and those that any of these points to
    gone: list[Trail]  # what an agent in their scope once read


class _Search(NamedTuple):
    """One rule, and the passages that are its quote."""

    life: Life
    quotes: list[Quote]  # the one that was found first
    reach: _Reach
    hits: list[Spot]


class InstructionIndex:
    """A repository's instruction files, read beside its rules."""

    def __init__(self, files: InstructionFiles, trails: Trails, history: History, values: Values) -> None:
        self.files, self.trails, self.values = files, trails, values
        self._by_name = {name: file for file in files.values() for name in file.names}
        self._trails_in: defaultdict[str, list[Trail]] = defaultdict(list)
        self._trails_saying: defaultdict[str, list[Trail]] = defaultdict(list)
        for trail in trails.trails:
            for path in set(trail.paths):
                self._trails_in[path].append(trail)
            for words in {words for wording in trail.wordings for words in wording}:
                self._trails_saying[words].append(trail)
        self._gone_from: defaultdict[Scope, list[Trail]] = defaultdict(list)
        for path, its in self._trails_in.items():
            # A file that was only imported may have been read in any scope.
            folder = scope_of(path).folder if INSTRUCTION_FILE.search(path) else ""
            self._gone_from[Scope(folder)] += (trail for trail in its if trail.gone)
        self._reach = cache(self._find_reach)
        passages = [
            (Spot(f, p), trails.at(f.path, n)) for f in files.values() for n, p in enumerate(f.passages)
        ]
        self._spots = {id(trail): spot for spot, trail in passages}
        self._trails = {spot.place: trail for spot, trail in passages}
        self._lives = {life.rule.slug: life for life in (*history.deleted, *history.lives.values())}
        searches = [self._search(life) for life in self._lives.values() if life.rule.stated_in]
        self._claims: defaultdict[Place, dict[str, bool]] = defaultdict(dict)  # is its lead-in quoted too?
        for search in (one for one in searches if not one.life.deleted):
            for hit in (hit for hit in search.hits if hit.file in search.reach.own):
                self._claims[hit.place][search.life.rule.slug] = search.quotes[0].matches(
                    hit.passage.gists[0]
                )
        self.statements = {search.life.rule.slug: self._statement(search) for search in searches}

    def trail(self, spot: Spot) -> Trail:
        return self._trails[spot.place]

    def spot(self, place: Place) -> Spot:
        return self._spots[id(self._trails[place])]

    def is_claimed(self, spot: Spot) -> bool:
        return spot.place in self._claims

    def real_path(self, name: str) -> str:
        return self._by_name[name].path if name in self._by_name else name

    def untracked(self, offered: frozenset[str], every_bullet: bool = False) -> list[Spot]:
        """The instructions that have no entry, less those whose entry a person removed."""
        tracked: set[Place] = set()
        again: set[Place] = set()
        for slug, statement in self.statements.items():
            life = self._lives[slug]
            ended = self.trails.steps.get(life.decisions[-1].commit) if life.deleted else None
            for place in statement.places:
                (again if ended and self._trails[place].arrived > ended else tracked).add(place)
        spots = (Spot(file, one) for file in self.files.values() for one in file.instructions(every_bullet))

        def was_offered(spot: Spot) -> bool:
            return any(mark(spot, words) in offered for words, _ in self.trail(spot).wordings)

        return [s for s in spots if s.place not in tracked and (s.place in again or not was_offered(s))]

    def summary(self, offered: frozenset[str], rule_file: str) -> Statements:
        loaded = [file for file in self.files.values() if file.is_loaded]
        return Statements(
            rules=self.statements,
            untracked=dict(Counter(spot.file.path for spot in self.untracked(offered))),
            sends_to_rule_file=next((file.path for file in loaded if sends_to(file, rule_file)), ""),
            problems=[
                problem for file in self.files.values() if file.only != () and (problem := file.problem)
            ],
        )

    def _find_reach(self, stated_in: tuple[str, ...]) -> _Reach:
        named = {self._by_name.get(path) or path for path in stated_in}
        scopes = {scope_of(one) if isinstance(one, str) else one.scope for one in named}
        loaded = (f for f in self.files.values() if f.is_loaded or f in named)
        covering = [f for f in loaded if f in named or any(map(f.scope.covers, scopes))]
        stated = {*stated_in, *(one.path for one in named if not isinstance(one, str))}
        own = {file for file in covering if file in named or file.scope in scopes}
        folders = {file.scope.folder for file in own if not file.scope.globs}
        beside = (f for f in self.files.values() if f.is_loaded and f.scope.folder in folders)
        in_sight = dict.fromkeys(one for file in (*covering, *beside) for one in (file, *file.points_to))
        homes = set(map(scope_of, stated))
        gone = [t for scope, its in self._gone_from.items() if any(map(scope.covers, homes)) for t in its]
        return _Reach(stated, covering, own, list(in_sight), gone)

    def _search(self, life: Life) -> _Search:
        reach, quotes, hits = self._reach(life.rule.stated_in), quotes_in(life.quotes[-1], self.values), []
        for quote in quotes:
            if hits := [Spot(file, passage) for file in reach.covering for passage in find(quote, file)]:
                quotes = [quote]
                break
        return _Search(life, quotes, reach, hits)

    def _rivals(self, spot: Spot, search: _Search) -> dict[str, bool]:
        claims = self._claims.get(spot.place, {})
        return {slug: whole for slug, whole in claims.items() if slug != search.life.rule.slug}

    def _statement(self, search: _Search) -> Statement:
        quote = search.quotes[0]
        # "Use x" is not what "Never: use x" says, if another rule quotes that.
        others = [hit for hit in search.hits if any(self._rivals(hit, search).values())]
        hits = [hit for hit in search.hits if hit not in others or quote.matches(hit.passage.gists[0])]
        generated = [hit for hit in hits if hit.file.is_generated_at(hit.passage)]
        own = [hit for hit in hits if hit.file in search.reach.own and hit not in generated]
        quote, trails = self._trails_of(search, may_be_former=not own)
        followed = [
            spot
            for spot in (self._spots[id(trail)] for trail in trails if id(trail) in self._spots)
            if spot not in generated
            and not self._rivals(spot, search)
            and all(spot.file is not o.file for o in own)
        ]
        inside = next(_within_others(search, hits), None)
        if not own and not followed and not hits:
            followed = self._like(search, quote, trails, inside)
        statement = Statement(generated=tuple(dict.fromkeys(hit.file.path for hit in generated)))
        statement.quoted = quote.template if quote.template != search.life.quotes[-1] else ""
        if own:
            statement.places = tuple(hit.place for hit in own)
            statement.has_wrong_value = any(quote.gist not in hit.passage.gists for hit in own)
            is_moved = search.reach.stated.isdisjoint(hit.file.path for hit in own)
            is_wider = any(reaches_further(search.life.rule, hit.file.scope) for hit in own)
            statement.reworded = bool(followed) or is_moved or is_wider or statement.has_wrong_value
        elif followed:
            words = followed[0].passage
            statement.places = tuple(spot.place for spot in followed if spot.passage.gists == words.gists)
            statement.reworded, statement.words = True, words.quote
            statement.has_wrong_value = not quote.has_values_in(words.quote)
        else:
            statement.removals = self._removals(trails, search)
        if not followed or own:
            statement.obstacle = self._obstacle(search, own, [h for h in hits if h not in own], inside)
        if (
            not statement.obstacle
            and not statement.words
            and (echo := next(self._echoes(search, quote, hits), None))
        ):
            cause = "agents would still read much the same words here"
            statement.obstacle, statement.is_echoed = _at(echo, cause, "Remove them, or reword them."), True
        if not statement.places and not statement.obstacle:
            echoed = (one for one in search.reach.gone if echoes(one.wordings[-1][0], quote.gist))
            days = (trail.gone for trail in (*trails, *echoed) if trail.gone)
            statement.withheld_since = max(days, default=search.life.quoted)
        return statement

    def _echoes(self, search: _Search, quote: Quote, hits: Sequence[Spot]) -> Iterator[Place]:
        """Where an agent in the rule's scope can read its words, or nearly those, besides the `hits`."""
        for file in (one for one in search.reach.in_sight if not (hits and one.is_generated)):
            ours, like = _lines_of(hits, file), file.pieces_like(quote.gist)
            yield from (Place(file.path, n) for n, text in like if n not in ours and echoes(text, quote.gist))

    def _trails_of(self, search: _Search, may_be_former: bool) -> tuple[Quote, list[Trail]]:
        """The passages of its files that ever were its quote, or failing that an earlier quote."""
        paths = search.reach.stated | {file.path for file in search.reach.own}
        former = [Quote(text, self.values) for text in reversed(search.life.quotes[:-1]) if may_be_former]
        for quote in (*search.quotes, *former):
            wordings = filter(quote.matches, self._trails_saying) if quote.pattern else [quote.gist]
            alike = {id(trail): trail for words in wordings for trail in self._trails_saying.get(words, ())}
            if found := [
                t for t in alike.values() if (paths if t.gone else search.reach.stated).intersection(t.paths)
            ]:
                return quote if quote in search.quotes else search.quotes[0], found
        return search.quotes[-1], []

    def _like(
        self, search: _Search, quote: Quote, trails: Sequence[Trail], inside: Place | None
    ) -> list[Spot]:
        """A rewording that git does not show: one from before the entry, or written after the words left."""
        left = max((trail.left for trail in trails), default=0)
        own = (file for file in search.reach.covering if file in search.reach.own)
        spots = (Spot(file, passage) for file in own for passage in file.passages)
        later = (spot for spot in spots if spot.passage.is_prose and self.trail(spot).arrived >= left)
        free = [spot for spot in later if not self._rivals(spot, search)]
        if inside:
            return [
                spot for spot in free if spot.place == inside and only_explains(spot.passage, quote.words)
            ]
        scores = [(max(similarity(quote.gist, key) for key in spot.passage.gists), spot) for spot in free]
        best = max(scores, key=lambda pair: pair[0], default=None)
        return [best[1]] if best and best[0] >= SIMILAR else []

    def _removals(self, trails: Sequence[Trail], search: _Search) -> tuple[Removal, ...]:
        """What left each file last, of those that the rule names or that lost its words at the same time."""
        latest = {trail.paths[-1]: trail for trail in sorted(trails, key=lambda t: t.left) if trail.gone}
        last = max((trail.left for trail in latest.values()), default=0)
        removals = []
        for path, trail in latest.items():
            if trail.left == last or not search.reach.stated.isdisjoint(trail.paths):
                left = sorted(
                    (t for t in self._trails_in[path] if t.blob), key=lambda t: -max(t.arrived, t.left)
                )
                earlier = tuple(dict.fromkeys(other.blob for other in left))[:_MOST_VERSIONS]
                removals.append(Removal(path, trail.blob, trail.wordings[-1][0], earlier))
        return tuple(removals)

    def _obstacle(
        self, search: _Search, own: list[Spot], others: list[Spot], inside: Place | None
    ) -> Problem | None:
        """Why taking out the rule's own passages would not withhold it, or could not be done."""
        for file in search.reach.covering:
            if file.problem:
                return file.problem
        for path in search.life.rule.stated_in:
            if not own and path not in self._by_name and path not in self.trails.files:
                return Problem(path, None, "git has no such file, or ignores it", "Correct `stated_in`.")
        for hit in others:
            if not hit.file.is_generated_at(hit.passage):
                return _at(
                    hit.place, "its words also stand here, for more of the repository", "Remove one copy."
                )
            if not own:
                return _at(
                    hit.place, "another tool writes its words here", "Change that tool's source, and run it."
                )
        if inside and not (own and self.files[inside.path].is_generated):
            return _at(
                inside, "its words are part of a longer text here", "Give them a list item of their own."
            )
        for hit in own:
            twins = (one.passage for one in own if one.file is hit.file)
            if len({(one.section, one.lead_in) for one in twins}) > 1:
                cause = "its words stand in this file twice, under different headings"
                return _at(hit.place, cause, "Reword or remove one.")
            if rival := next(iter(self._rivals(hit, search)), None):
                return _at(
                    hit.place, f"the rule {rival} quotes these words too", "Give each rule words of its own."
                )
            if hit.file.is_ignored_at(hit.passage.blocks.start) or not hit.passage.is_prose:
                cause = "its words stand in text that govbot does not edit"
                return _at(hit.place, cause, "Move them, or remove them by hand.")
            if may_disturb(hit.file.document, hit.passage):
                try:
                    take_out(hit.file.document, [hit.passage])
                except Unreadable as fault:
                    return _at(hit.place, fault.cause, fault.fix)
        return None


def find(quote: Quote, file: InstructionFile) -> list[Passage]:
    if not quote.pattern:
        return file.by_gist.get(quote.gist, []) if quote.gist else []
    return [passage for passage in file.passages if any(map(quote.matches, passage.gists))]


def reaches_further(rule: Rule, scope: Scope) -> bool:
    """Whether an instruction of this scope applies to files beyond those that its entry records."""
    recorded = set(read_list(rule.notes.get("applies_to", "")))
    had_globs = recorded and any(map(AGENT_FOLDER.search, rule.stated_in))  # else it is a person's own note
    return bool(had_globs) and not (scope.paths and recorded.issuperset(scope.paths))


def mark(spot: Spot, words: str) -> str:
    """What the rule file remembers of an instruction that `adopt` has offered."""
    return sha256(f"{spot.file.scope.folder}\n{words}".encode(errors="replace")).hexdigest()[:7]


def only_explains(passage: Passage, words: str) -> bool:
    """Whether a passage that holds these words adds no order to them."""
    orders = (sum(map(is_instruction, sentences(text))) for text in (passage.quote, words))
    return next(orders) <= next(orders) and "\n- " not in passage.words and not passage.words[0].isdigit()


def _within_others(search: _Search, hits: Sequence[Spot]) -> Iterator[Place]:
    """Where the quote is only part of a passage, or stands in a heading or a table."""
    part = search.quotes[-1].gist
    for file in search.reach.covering:
        whole = _lines_of(hits, file)
        others = ((line, piece) for line, piece in file.pieces_like(part) if line not in whole)
        yield from (Place(file.path, line) for line, piece in others if holds(piece, part))


def _lines_of(hits: Sequence[Spot], file: InstructionFile) -> set[int]:
    """The line on which each block of this file's hits starts."""
    spans = (hit.passage.blocks for hit in hits if hit.file is file)
    return {file.document.blocks[index].start + 1 for span in spans for index in span}


def _at(place: Place, cause: str, fix: str) -> Problem:
    return Problem(place.path, place.line, cause, fix)
