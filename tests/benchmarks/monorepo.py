"""A generated monorepo, whose people keep editing, moving and rewording their instruction files."""

import re
import subprocess
import time
from dataclasses import dataclass

from tests.support.repo import Repo, ago

_THINGS = """account address alert audit basket batch billing booking cache campaign catalog channel checkout
    comment contract coupon customer delivery device discount dispute document export feed forecast gateway
    import inventory invoice journal label ledger licence locale meter notice order parcel partner payment
    payout price profile quota rating receipt refund region report review route schedule search session
    shipment stock supplier survey tariff tenant ticket token transfer upload voucher wallet""".split()  # noqa: SIM905
_PARTS = ["client", "handler", "model", "parser", "queue", "schema", "service", "store", "view", "worker"]
# Each instruction in the wordings that it goes through.
_WORDINGS = [
    ("Never edit `{folder}/generated/{a}/`.", "Do not edit `{folder}/generated/{a}/` by hand."),
    ("Do not use `{a}{B}Sync()` in new code.", "Never use `{a}{B}Sync()`; it blocks the {part}."),
    ("Run `pnpm test:{a}-{b}` before you commit.", "Always run `pnpm test:{a}-{b}` before you finish."),
    ("Keep the {a} {part} free of {b} logic.", "Keep all {b} logic out of the {a} {part}."),
    ("Use `{name}` from `{path}` to load a {b}.", "Load each {b} with `{name}`, from `{path}`."),
    (
        "Ask before you change how a {a} is matched to its {b}.",
        "Ask the owner before changing how a {a} is matched to its {b}.",
    ),
    (
        "Validate every {a} in the {part}, and return a typed error if its {b} is missing.",
        "Validate each {a} in the {part}. Return a typed error when the {b} is missing.",
    ),
    ("Prefer the {a} fixtures to mocks in {b} tests.", "In {b} tests, prefer {a} fixtures over mocks."),
    (
        "When you add a {a} field:\n  - update `{path}`\n  - add a migration for the {b} table",
        "When you add a field to a {a}:\n  - update `{path}`\n  - write a migration for the {b} table",
    ),
    ("Read `{path}` before you work on {a} {part}s.", "Read `{path}` first when working on {a} {part}s."),
    ("Never log a {a}'s {b} number.", "Never write a {a}'s {b} number to the log."),
]
# Packages start from a template, so many say these.
_SHARED = ["Never use `console.log`.", "Write clean, readable code.", "Add a test for every bug fix."]


@dataclass
class _File:
    folder: str
    top: str
    items: list[tuple[str, ...]]  # the wording that stands comes first

    def __str__(self):
        lines = [f"- {item[0]}\n" for item in self.items]
        for at, heading in ((11, "Boundaries"), (7, "Testing"), (0, "Conventions")):
            lines.insert(at, f"\n## {heading}\n\n")
        return self.top + "".join(lines)


class Monorepo(Repo):
    """With 20 instruction files and 200 source files for each of `scale`."""

    def __init__(self, root, chance, scale, packages=10):
        super().__init__(root)
        self.chance, self.files, self.sources, self._edits = chance, {}, {}, []
        names = [f"{thing}-{part}" for thing in _THINGS for part in _PARTS]
        names = chance.sample(names, packages * scale - 1)
        for number, folder in enumerate([".", *(f"packages/{name}" for name in names)]):
            self._add_package(number, folder)
        owners = "".join(f"/packages/{name}/ @acme/team-{n // 5}\n" for n, name in enumerate(names))
        self._put(".github/CODEOWNERS", owners)

    def develop(self, commits, first, last):
        """From one number of days ago to another. Each changes code and an instruction, and a few a rule."""
        script = []
        entries = {f"docs/{file.name}": file.read_text() for file in self.root.glob("docs/agent-rules.*.md")}
        parent = "from refs/heads/main^0\n" if self.git("branch") else ""
        for number in range(commits):
            self._change_code()
            self._change_instruction()
            if entries and number % 20 == 0:
                self._extend_term(entries)
            at = int(time.time() - 86_400 * (first - (first - last) * number / commits))
            script += [f"commit refs/heads/main\ncommitter T <t@example.com> {at} +0000\ndata 6\nChange\n"]
            script += [parent, *self._edits]
            parent, self._edits = "", []
        subprocess.run(["git", "fast-import", "--quiet"], cwd=self.root, input="".join(script).encode())
        self.git("reset", "-q", "--hard")

    def _put(self, path, text, mode=100644):
        self._edits.append(f"M {mode} inline {path.removeprefix('./')}\ndata {len(text)}\n{text}\n")

    def _add_package(self, number, folder):
        self.sources[folder] = {}
        for _ in range(20):
            self._add_source(folder)
        about = f"# {folder}\n\nThis package holds the {self.chance.choice(_THINGS)} code.\n"
        tops = {f"{folder}/AGENTS.md": about}
        if number % 10 < 3:
            self._put(f"{folder}/CLAUDE.md", "AGENTS.md", mode=120000)
        elif number % 10 < 6:
            self._put(f"{folder}/CLAUDE.md", "@AGENTS.md\n")
        else:
            place, globs = (folder, "src/**") if number % 2 else (".", f"{folder}/**/*.ts")
            tops[f"{place}/.cursor/rules/style-{number}.mdc"] = f"---\nglobs: {globs}\n---\n"
        for path, top in tops.items():
            items = [self._instruction(folder) for _ in range(13)]
            self.files[path] = _File(folder, top, [*items, (self.chance.choice(_SHARED),)])
            self._put(path, str(self.files[path]))

    def _add_source(self, folder):
        a, b, part = *self.chance.sample(_THINGS, 2), self.chance.choice(_PARTS)
        path, name = f"{folder}/src/{a}/{b}-{part}.ts".removeprefix("./"), f"load{a.title()}{b.title()}"
        self.sources[folder][path] = [f"export function {name}() {{\n", *(self._line() for _ in range(60))]
        self._put(path, "".join(self.sources[folder][path]) + "}\n")

    def _line(self):
        if self.chance.random() < 0.002:
            return "  console.log(total);\n"
        return f"  total += {self.chance.choice(_THINGS)}.scaled({self.chance.randrange(10**6)});\n"

    def _instruction(self, folder):
        a, b = self.chance.sample(_THINGS, 2)
        path, lines = self.chance.choice([*self.sources[folder].items()])
        words = {"a": a, "b": b, "B": b.title(), "part": self.chance.choice(_PARTS), "path": path}
        words |= {"folder": folder, "name": lines[0].split()[2]}
        return tuple(one.format(**words).replace("`./", "`") for one in self.chance.choice(_WORDINGS))

    def _change_code(self):
        folder = self.chance.choice([*self.sources])
        for path in self.chance.sample([*self.sources[folder]], 2):
            lines, start = self.sources[folder][path], self.chance.randrange(1, 50)
            lines[start : start + 8] = [self._line() for _ in range(8)]
            self._put(path, "".join(lines) + "}\n")
        if self.chance.random() < 0.05:  # which leaves some instructions stale
            del self.sources[folder][path]
            self._edits.append(f"D {path}\n")
            self._add_source(folder)

    def _extend_term(self, entries):
        path = self.chance.choice(sorted(entries))
        day = self.chance.choice(re.findall(r"- expires_at: .*", entries[path]))
        entries[path] = entries[path].replace(day, f"- expires_at: {ago(-self.chance.randrange(90))}", 1)
        self._put(path, entries[path])

    def _change_instruction(self):
        path, other = self.chance.sample([*self.files], 2)
        file, roll = self.files[path], self.chance.random()
        item = file.items.pop(at := self.chance.randrange(len(file.items)))
        if roll < 0.6:
            file.items.insert(at, item[::-1])
        elif roll < 0.8:
            file.items.insert(self.chance.randrange(len(file.items)), item)
        else:
            file.items.insert(at, self._instruction(file.folder))
        if 0.8 <= roll < 0.87:
            self.files[other].items.append(item)
            self._put(other, str(self.files[other]))
        if roll > 0.99 and path.endswith(".mdc"):
            self._edits.append(f"D {path.removeprefix('./')}\n")
            del self.files[path]
            path = path.replace(".mdc", "-new.mdc")
            self.files[path] = file
        self._put(path, str(file))
