"""A repository whose AGENTS.md states one checked rule and one that takes judgement."""

from tests.support.repo import TODAY, ago, receipt, rule, self_test, span

SLUG, KIND = "forbidden/no-print", "convention/be-kind"
WORDS = "Never call `print` in library code."
AGENTS = f"# Shop\n\n## Output\n\n- {WORDS}\n\n## Manners\n\n- Be kind to reviewers.\n"
WITHOUT = "# Shop\n\n## Manners\n\n- Be kind to reviewers.\n"


def stated(slug=SLUG, text=WORDS, **fields):
    return rule(slug, text, **{"stated_in": "AGENTS.md"} | fields)


def start(repo, agents=AGENTS, quiet=True, **fields):
    repo.write("AGENTS.md", agents)
    kind = stated(KIND, "Be kind to reviewers.", check="judgement", pattern=None)
    repo.commit_rules(stated(**fields), kind, day=ago(200))
    if quiet:
        repo.ingest([self_test(ago(150)), *(receipt(day) for day in span(ago(150), TODAY))])
    return repo


def edit(repo, old, new, day=None, path="AGENTS.md"):
    assert old in repo.read(path)
    repo.write(path, repo.read(path).replace(old, new))
    repo.commit(day)
