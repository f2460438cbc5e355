"""A fleet's first cycle, in which each repository's history is read and replayed, and the cycles after it."""

from tests.benchmarks.monorepo import Monorepo
from tests.benchmarks.tenfold import run, tenfold
from tests.support.fleet import FleetHome
from tests.support.github import GitHub
from tests.support.repo import ago


def _cycles(folder, chance, repositories, commits):
    folder.mkdir()
    repo = Monorepo(folder / "service", chance, 1, packages=2)
    repo.develop(20, 400, 300)
    repo.govbot("init", "--owner", "@acme/platform")
    repo.govbot("adopt", "--write", "--as-of", ago(300))
    repo.commit(ago(300))
    repo.develop(commits, 299, 1)
    with GitHub() as server:
        home, server.rate_limit = FleetHome(server, folder), 10**6
        home.template = repo
        home.add(*(f"service-{number}" for number in range(repositories)))
        for work in ("The first cycle", "The second cycle", "A cycle one commit later"):
            yield work, run(home.folder, "run --fleet fleet.toml", environment=home.environment)
            if work == "The second cycle":
                repo.develop(1, 0, 0)
                for hosted in server.repos.values():
                    hosted.git.fetch(repo.root, "refs/heads/main:refs/heads/main")


def repositories(folder, chance, scale):
    for work, taken in _cycles(folder, chance, 3 * scale, 200):
        yield f"{work}, 30 repositories of 200 commits", taken


def commits(folder, chance, scale):
    for work, taken in _cycles(folder, chance, 2, 200 * scale):
        yield f"{work}, 2 repositories of 2,000 commits", taken


def measure(folder, chance):
    return tenfold(folder, chance, repositories, commits)
