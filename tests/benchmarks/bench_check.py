"""Checking a small change, a very large one, and an ordinary one by many rules."""

import random

from tests.benchmarks.bench_hook import thirty_rules
from tests.benchmarks.harness import GOVBOT, Row, in_turn, once, timed
from tests.support.repo import Repo, rule

_FUNCTION = """\
// Total{0} adds up an order.
func (s *Shop) Total{0}(ctx context.Context, id string) (int, error) {{
	order, err := s.store.Load{1}(ctx, id)
	if err != nil {{
		return 0, fmt.Errorf("loading %s: %w", id, err)
	}}
	total := order.Price.Scaled({1})
	return total, nil
}}

"""
_QUERIES = [
    "pattern: time.Sleep{0}($A)",
    "pattern: $S.store.Drop{0}($$$)",
    "pattern: $A, _ := $F($$$, {0})",
    r"{{kind: field_identifier, regex: '^Must\w*{0}$', inside: {{kind: if_statement, stopBy: end}}}}",
    "{{pattern: 'fmt.Errorf($$$)', not: {{has: {{regex: '%w|{0}%v', stopBy: end}}}}}}",
]


def _rules(repo, count):
    """One in six is `code`. Half of each kind have a scope of their own."""
    for n in range(count):
        scope = {"in": f"*.go, tools{n}/"} if n // 6 % 2 else {}
        if n % 6 == 0:
            query = _QUERIES[n // 6 % len(_QUERIES)].format(n)
            repo.write(path := f"docs/agent-rules.checks/code-{n}.yml", f"rule:\n  {query}\n")
            yield rule(f"forbidden/code-{n}", check="code", language="go", pattern=None, rule=path, **scope)
        elif n % 2:
            yield rule(f"forbidden/line-{n}", pattern=rf"`\blegacy{n}\.\w+\(`", **scope)
        else:
            yield rule(f"forbidden/path-{n}", check="paths", pattern=None, paths=f"vendor{n}/**")


def _branch(folder, count, seed):
    """A call that times the check of a branch, which rewrites four functions in each file."""
    repo, chance = Repo(folder), random.Random(seed)
    files = {f"shop/part{n}.go": [_FUNCTION.format(m, m) for m in range(120)] for n in range(15)}

    def write():
        for path, functions in files.items():
            repo.write(path, f"package shop\n\n{''.join(functions)}")

    write()
    repo.write("AGENTS.md", "Prices are worked out in `shop/part0.go`, by `Total1`.\n")
    base = repo.commit_rules(*_rules(repo, count))
    for functions in files.values():
        for number in chance.sample(range(120), 4):
            text = _FUNCTION.format(number, chance.randrange(999))
            functions[number] = text.replace("err", "fault").replace("order", "cart").replace("total", "sum")
    write()
    repo.commit()
    return once([GOVBOT, "check", "--base", base], repo.root)


def measure(folder, chance):
    repo = Repo(folder / "shop")
    base = repo.commit_rules(*thirty_rules(commands=False))
    for files, lines in ((1, 10), (500, 200)):
        for number in range(files):
            text = "".join(f"total_{n} = price * {chance.random()}\n" for n in range(lines))
            repo.write(f"src/part_{number}.py", text)
        repo.commit()
        ours = timed([GOVBOT, "check", "--base", base], repo.root, repeats=5)
        yield Row(f"`check --base`, 30 rules, {files * lines:,} lines", ours)
    few, many = (_branch(folder / f"of-{count}", count, chance.random()) for count in (30, 300))
    tenth, ours = in_turn(few, many)
    note = "15 files of 1,200 lines, with 60 functions rewritten"
    yield Row("`check --base`, 300 rules, 50 of them `code`", ours, "a tenth of the rules", tenth, note=note)
