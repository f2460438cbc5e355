"""Splitting a shell line into the words of each command, wherever they are nested.

`shlex` knows neither substitutions nor here-documents, and a full grammar takes longer to import
than a hook may take in all.
"""

import re
lazy import warnings

MAX_DEPTH = 40

_PLAIN = re.compile(r"[-./0-9A-Z_a-z]*")  # characters that mean nothing more, in or out of quotes
_BREAKS = frozenset(" \t\r\n;&|<>()")
_TESTS = frozenset(
    {"if", "elif", "while", "until", "then", "else", "do", "!", "{"}
)  # what may come before `[[`
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">")


class Unclear(Exception):
    """Why the line cannot be read to its end."""


class Simple:
    def __init__(self, piped_from: Simple | None = None) -> None:
        self.words: list[str] = []
        self.input: list[str] = []  # its here-documents and here-strings
        self.piped_from = piped_from


class Scanner:
    def __init__(self, text: str, found: list[Simple], depth: int = 0) -> None:
        self.text = text
        self.found = found
        self.depth = depth
        self.at = 0
        self.documents: list[tuple[Simple, str, bool, bool]] = []

    def commands(self, nested: bool = False, arithmetic: bool = False, listing: bool = False) -> None:
        """Read to the end, or if `nested` to the closing bracket. A `listing` is the items of an array."""
        self._descend()
        command, open_cases = self._begin(), 0
        while char := self._peek():
            if char in " \t\r" or self._peek(2) == "\\\n":
                self.at += 2 if char == "\\" else 1
            elif char == "#" and not arithmetic:
                self.at = self._line_end()
            elif char not in _BREAKS or self._peek(2) in ("<(", ">("):
                word = self._word()
                if word == "[[" and _TESTS.issuperset(command.words):
                    self._test()
                if word in ("case", "esac") and command.words[-1:] in ([], ["do"], ["then"], ["{"]):
                    open_cases += 1 if word == "case" else -1
                if not listing and not (word.isdigit() and self._peek() in ("<", ">")):
                    command.words.append(word)
            elif not arithmetic and self.text.startswith(_REDIRECTS, self.at):
                self._redirect(command)
            else:
                self.at += 1
                if char == "(":
                    array = self.text[self.at - 2 : self.at] == "=("
                    self.commands(True, arithmetic or self._peek() == "(", array)
                elif char == ")" and open_cases > 0:
                    command.words.clear()  # a pattern
                elif char == ")" and nested:
                    break
                elif char == "\n":
                    self._read_documents()
                command = self._begin(command if char == "|" else None)
        else:
            if nested:
                raise Unclear("a bracket is never closed")
        self.depth -= 1

    def _test(self) -> None:
        """Within `[[ … ]]`, brackets and bars belong to patterns, and only a substitution runs anything."""
        while char := self._peek():
            if char in _BREAKS and self._peek(2) not in ("<(", ">("):
                self.at += 1
            elif self._word() == "]]":
                return
        raise Unclear("a closing ]] is missing")

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unclear(f"it is nested more than {MAX_DEPTH} deep")

    def _begin(self, piped_from: Simple | None = None) -> Simple:
        self.found.append(Simple(piped_from))
        return self.found[-1]

    def _peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def _line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end

    def _redirect(self, command: Simple) -> None:
        operator = next(one for one in _REDIRECTS if self.text.startswith(one, self.at))
        self.at += len(operator)
        while self._peek() in (" ", "\t"):
            self.at += 1
        start, target = self.at, self._word()
        if operator == "<<<":
            command.input.append(target)
        elif operator in ("<<", "<<-"):
            self.documents.append((command, target, operator == "<<-", self.text[start : self.at] == target))

    def _read_documents(self) -> None:
        documents, self.documents = self.documents, []
        for command, delimiter, indented, expands in documents:
            lines = []
            while self.at < len(self.text):
                end = self._line_end()
                line, self.at = self.text[self.at : end], end + 1
                if (line.lstrip("\t") if indented else line).removesuffix("\r") == delimiter:
                    break
                lines.append(line)
            command.input.append("\n".join(lines))
            if expands:
                Scanner(command.input[-1], self.found, self.depth)._quoted("")

    def _word(self) -> str:
        parts = []
        while char := self._peek():
            pair = self._peek(2)
            if pair in ("<(", ">("):
                parts.append(self._substitution())
            elif char in _BREAKS:
                break
            elif char == "\\":
                parts.append(pair[1:].strip("\n"))
                self.at += 2
            elif char == "'":
                parts.append(self._until("'", escapes=False))
            elif pair == "$'":
                self.at += 1
                parts.append(_unescaped(self._until("'")))
            elif char == '"' or pair == '$"':
                self.at += 1 if char == '"' else 2
                parts.append(self._quoted('"'))
            else:
                parts.append(self._piece())
        return "".join(parts)

    def _quoted(self, closer: str) -> str:
        """Text in which only substitutions are special, up to `closer` or with none to the end."""
        self._descend()
        parts = []
        while (char := self._peek()) != closer:
            if not char:
                raise Unclear(f"a closing {closer} is missing")
            if char == "\\" and (following := self._peek(2)[1:]) and following in f'$`"\\\n{closer}':
                parts.append(following.strip("\n"))
                self.at += 2
            else:
                parts.append(self._piece())
        self.at += 1
        self.depth -= 1
        return "".join(parts)

    def _piece(self) -> str:
        """A substitution, or one character with the plain ones that follow it."""
        start, pair = self.at, self._peek(2)
        if pair == "$(":
            return self._substitution()
        if pair[0] == "`":
            Scanner(self._until("`").replace("\\`", "`"), self.found, self.depth).commands()
            return "$(…)"
        if pair == "${":
            self.at += 2
            self._quoted("}")
        else:
            self.at = _PLAIN.match(self.text, start + 1).end()  # type: ignore[union-attr]
        return self.text[start : self.at]

    def _substitution(self) -> str:
        """What it holds is a command of its own, and so is not repeated in the outer one."""
        self.at += 2
        self.commands(nested=True, arithmetic=self._peek() == "(")
        return "$(…)"

    def _until(self, closer: str, escapes: bool = True) -> str:
        start = self.at = self.at + 1
        while (char := self._peek()) != closer:
            if not char:
                raise Unclear(f"a closing {closer} is missing")
            self.at += 2 if escapes and char == "\\" else 1
        self.at += 1
        return self.text[start : self.at - 1]


def _unescaped(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # the shell keeps an escape that it does not know
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")


def from_powershell(line: str) -> str:
    """As a POSIX shell would spell it. In PowerShell a backslash is plain, and a backtick escapes."""
    parts, quote, characters = [], "", iter(line)
    for char in characters:
        if char in "'\"" and quote in ("", char):
            quote = "" if quote else char
        if quote != "'" and char in "`\\":
            char = "\\" + (next(characters, "") if char == "`" else char)
        parts.append(char)
    return "".join(parts)
