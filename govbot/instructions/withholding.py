"""The edits to instruction files that decisions, and changes of a pinned value, stand for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from govbot.errors import BadInput, Unreadable
from govbot.instructions.document import BULLET, read_text
from govbot.instructions.edit import append, closest, put_back, take_out
from govbot.instructions.files import InstructionFile, read_file
from govbot.instructions.passages import Passage
from govbot.instructions.quotes import Quote, Values
from govbot.instructions.scope import FRONT_MATTER
from govbot.rules.findings import Stale
from govbot.rules.history import Life
from govbot.rules.outdated import with_renames
from govbot.rules.rule import Place, Removal, Statements
from govbot.text import encode_like, line_ending


class Editor:
    """Edits one revision of the instruction files. `read` gives its files, and `read_blob` older ones."""

    def __init__(
        self,
        statements: Statements,
        values: Values,
        read: Callable[[str], bytes | None],
        read_blob: Callable[[str], bytes],
    ) -> None:
        self._statements, self._values = statements.rules, values
        self._read, self._read_blob = read, read_blob
        self._texts: dict[str, str] = {}
        self.before: dict[str, bytes] = {}

    @property
    def edits(self) -> dict[str, bytes]:
        edited = {path: encode_like(self.before.get(path, b""), text) for path, text in self._texts.items()}
        return {path: data for path, data in edited.items() if data != self.before.get(path)}

    def correct(self, renamed: Iterable[Stale]) -> None:
        """Write each path's new place. No line moves."""
        for one in renamed:
            lines = self._file(one.path).document.lines
            lines[one.line - 1] = with_renames(lines[one.line - 1], [(one.reference, one.moved_to or "")])
            self._texts[one.path] = "".join(lines)

    def withhold(self, lives: Iterable[Life], copies: Iterable[Place] = ()) -> None:
        """Call it once, before any edit that moves a line, since it goes by where the words were found."""
        lines = defaultdict(set)
        for place in chain(copies, *(self._statements[life.rule.slug].places for life in lives)):
            lines[place.path].add(place.line)
        for path in lines:
            file = self._file(path)
            passages = [passage for passage in file.passages if passage.line in lines[path]]
            self._edit(path, partial(take_out, file.document, passages))

    def restore(self, life: Life) -> None:
        statement, quote = self._statements[life.rule.slug], self._quote(life)
        editable = [one for one in statement.removals if not self._file(one.path).is_generated]
        for path in dict.fromkeys(one.path for one in editable) or life.rule.stated_in[:1]:
            placed = [self._put_back(one, quote) for one in editable if one.path == path]
            if not placed or not all(placed):  # git does not show where they stood
                section = life.rule.notes.get("section", "")
                self._edit(path, partial(append, self._file(path).document, quote.words, section))

    def refill(self, life: Life) -> None:
        """Write today's pinned values into the rule's instruction, wherever their place is certain."""
        quote = self._quote(life)
        for place in self._statements[life.rule.slug].places:
            file, passage = self._passage(place)
            lines, blocks = file.document.lines, file.document.blocks
            source = file.document.source(passage.blocks.start, passage.blocks[-1])
            refilled = quote.refill(source, next(filter(quote.matches, passage.gists), ""))
            if refilled and refilled.count("\n") == source.count("\n"):
                start, end = blocks[passage.blocks.start].start, blocks[passage.blocks[-1]].end
                self._texts[place.path] = "".join([*lines[:start], refilled, *lines[end:]])

    def _quote(self, life: Life) -> Quote:
        return Quote(self._statements[life.rule.slug].quoted or life.quotes[-1], self._values)

    def _passage(self, place: Place) -> tuple[InstructionFile, Passage]:
        file = self._file(place.path)
        return file, next(passage for passage in file.passages if passage.line == place.line)

    def _file(self, path: str) -> InstructionFile:
        if path not in self._texts and (data := self._read(path)) is not None:
            self.before[path] = data
            self._edit(path, partial(read_text, data))
        return read_file(path, self._texts.get(path, "").encode())

    def _edit(self, path: str, make: Callable[[], str]) -> None:
        try:
            self._texts[path] = make()
        except Unreadable as fault:
            raise BadInput(f"{fault.at(path)} Nothing was changed.") from None

    def _put_back(self, removal: Removal, quote: Quote) -> bool:
        last = read_file(removal.path, self._read_blob(removal.blob))
        if removal.path not in self._texts and (front_matter := FRONT_MATTER.match(last.text)):
            self._texts[removal.path] = front_matter[0]  # the file is gone, and comes back with its scope
        # An earlier version may know where these words stood among others that have since come back.
        versions = [last, *(read_file(removal.path, self._read_blob(blob)) for blob in removal.earlier)]
        for number, source in enumerate(_sources(last, removal.gist)):
            document = self._file(removal.path).document

            alike = {
                v.document: v for v in versions if _sources(v, removal.gist)[number : number + 1] == [source]
            }
            old = closest(list(alike), document)
            passage = alike[old].by_gist[removal.gist][number]
            text = put_back(document, old, passage, partial(_as_quoted, quote, passage))
            if text is None:
                return False
            self._texts[removal.path] = text
        return bool(last.by_gist.get(removal.gist))


def _sources(file: InstructionFile, words: str) -> list[str]:
    passages = file.by_gist.get(words, [])
    return [file.document.source(passage.blocks.start, passage.blocks[-1]) for passage in passages]


def _as_quoted(quote: Quote, passage: Passage, source: str) -> str:
    """The old lines with today's values, or the entry's words if it has been reworded since."""
    if quote.gist in passage.gists:
        return source
    if refilled := quote.refill(source, next(filter(quote.matches, passage.gists), "")):
        return refilled
    bullet = "".join(BULLET.findall(source)[:1]) if BULLET.match(source) and len(passage.blocks) == 1 else ""
    words = re.sub(r"\n(?=.)", "\n" + " " * len(bullet), quote.words.removeprefix(passage.lead_in).strip())
    return f"{bullet}{words}\n".replace("\n", line_ending(source))
