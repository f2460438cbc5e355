"""A 60 MB counts table, in which no two rows can be added together."""

from itertools import product

from tests.benchmarks.data import slugs
from tests.benchmarks.harness import GOVBOT, RELEASE, Row, timed
from tests.support.repo import ago

_BYTES = 60 * 10**6


def measure(folder, chance):
    rows = product(map(ago, range(1, 1_000)), range(200), slugs(chance))
    with (folder / "counts.csv").open("w") as table:
        size = table.write("date,repo,rule,violations,runs\n")
        while size < _BYTES:
            day, repo, rule = next(rows)
            size += table.write(f"{day},acme/s{repo},{rule},{chance.randrange(3)},{chance.randint(3, 40)}\n")
    ours, theirs = (
        timed(
            [govbot, "ingest", "counts.csv"],
            folder,
            1,
            environment={"GOVBOT_DATABASE_URL": f"sqlite:///{n}.db"},
        )
        for n, govbot in enumerate((GOVBOT, RELEASE))
    )
    yield Row(
        "Ingest a 60 MB counts table",
        ours,
        "0.1",
        theirs,
        note="memory ≤ 300 MB",
        holds=ours.megabytes <= 300,
    )
