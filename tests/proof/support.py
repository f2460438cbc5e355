"""A rule that has been quiet for 100 days, and what a review would do with it."""

import json

from tests.support.repo import TODAY, Repo, ago, receipt, span

SLUG = "forbidden/no-print"
CASES = f"docs/agent-rules.cases/{SLUG}.toml"


def proposed(repo):
    reviews = repo.govbot("review", "--dry-run", "--json").json["reviews"]
    return {decision["slug"]: decision["action"] for one in reviews for decision in one["decisions"]}


def is_weakened(repo):
    return proposed(repo).get(SLUG) in ("lower", "delete")


def passes(first=99, last=0, **more):
    return [receipt(day, **more) for day in span(ago(first), ago(last))]


def must_fail(path, text="print"):
    return f'[[case]]\nkind = "must_fail"\nwrite = {{ "{path}" = "{text}" }}\n'


def own_receipt(repo):
    """What `govbot check` writes for the rules as they stand, to be used as a model for other days."""
    repo.write("scratch.txt", "nothing\n")
    made = repo.govbot("check", "--json", status=None).json
    for path in (repo.root / "scratch.txt", *(repo.root / ".govbot/receipts").iterdir()):
        path.unlink()
    return {key: made[key] for key in ("contract_version", "govbot_definitions")}


def sarif(*rules, tool="ruff"):
    results = [{"ruleId": rule, "message": {"text": "no"}} for rule in rules]
    return json.dumps(
        {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": tool}}, "results": results}]}
    )


def ingest_daily(repo, content, first=99, last=0):
    for day in span(ago(first), ago(last), 3):
        repo.govbot("ingest", "-", "--at", day, stdin=content.encode())


def with_origin(repo, tmp_path):
    """Give it an origin, and return a function that makes a new clone with no database."""
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    repo.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    folders = (tmp_path / f"clone-{number}/origin" for number in range(99))
    return lambda: Repo(next(folders), tmp_path / "origin.git")


def set_aside(repo, name):
    repo.write("govbot.toml", f'[[set_aside]]\nid = "{name}"\nreason = "Looked into."\n')
    repo.commit(TODAY)
