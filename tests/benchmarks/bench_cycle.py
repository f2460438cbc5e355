"""A fleet's cycles on the GitHub stand-in, which shares the machine's cores with govbot."""

from govbot.text import plural
from tests.benchmarks.data import rule_file, slugs
from tests.benchmarks.harness import GOVBOT, Row, timed
from tests.support.fleet import FleetHome
from tests.support.github import GitHub
from tests.support.repo import ago


def measure(folder, chance):
    for size in (50, 500):
        with GitHub() as server:
            (folder / str(size)).mkdir()
            home = FleetHome(server, folder / str(size))
            home.template.commit_rules(rule_file(chance, slugs(chance)), day=ago(100))
            home.add(*(f"service-{number}" for number in range(size)))
            server.rate_limit = 10**6
            run = [GOVBOT, "run", "--fleet", "fleet.toml"]
            for work in ("opening a review in each", "seeing them settle", "with nothing changed"):
                server.clear()
                taken = timed(run, home.folder, repeats=1, environment=home.environment)
                calls = [one for one in server.requests if one.path.startswith("/repos/")]
                counted = sum(one.status != 304 for one in calls)
                made = plural(round(len(calls) / size), "request")
                note = f"each: {made}, {counted / size:g} counted against the limit"
                holds = work != "with nothing changed" or (len(calls) <= 3 * size and not server.writes)
                yield Row(f"A cycle of {size} repositories, {work}", taken, note=note, holds=holds)
