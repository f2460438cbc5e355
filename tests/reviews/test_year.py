"""A year in which an owner merges whatever is proposed."""

import random
from datetime import UTC, datetime, time, timedelta
from itertools import chain

import pytest

from tests.support.repo import ago, receipt, rule, self_test, span

START = ago(366)
KINDS = {"dead": 25, "firing": 20, "deterrent": 10, "dark": 10, "erroring": 5, "relapsing": 10}
SLUGS = {kind: [f"forbidden/{kind}-{n}" for n in range(count)] for kind, count in KINDS.items()}


def run_of(number, chance):
    """The dark and the erroring are quiet for 55 days first, which is just short of silent."""
    ran = [slug for kind, slugs in SLUGS.items() for slug in slugs if kind != "dark" or number < 55]
    failed = [slug for n, slug in enumerate(SLUGS["firing"]) if number % 40 == n or chance.random() < 0.02]
    failed += SLUGS["relapsing"] if number >= 100 and number % 30 == 10 else []
    return receipt(
        START + timedelta(number), *ran, fail=failed, error=SLUGS["erroring"] if number >= 55 else []
    )


@pytest.mark.slow
def test_dead_rules_go_and_nothing_else_is_weakened(hub):
    chance = random.Random(7)
    rules = [
        rule(
            slug,
            f"Mind {slug}.",
            severity="block" if kind == "deterrent" else "warn",
            owner=chance.choice(["@writer", "@maintainer"]),
            check="command",  # which the bot cannot replay, so the receipts are all the evidence
            expires_at=None,
        )
        for kind, slugs in SLUGS.items()
        for slug in slugs
    ]
    chance.shuffle(rules)
    hub.start(*rules, day=START)
    hub.bot.ingest(
        [self_test(START, *chain(*SLUGS.values()))] + [run_of(number, chance) for number in range(366)]
    )
    weakened = set()
    for number in range(0, 366, 4):
        day = START + timedelta(number)
        hub.server.now = datetime.combine(day, time(12), UTC)
        outcome = hub.run_on(day, prunes=True)
        weakened |= {
            d.slug for one in outcome.reviews for d in one.decisions if d.action in ("lower", "delete")
        }
        for pull in hub.pulls()[:1]:
            hub.merge(pull.number, how=chance.choice(["merge", "squash"]))
    left = hub.main().statuses()
    assert set(left) == {slug for kind, slugs in SLUGS.items() for slug in slugs if kind != "dead"}
    assert weakened == {*SLUGS["dead"], *SLUGS["relapsing"]}
    assert all(status["severity"] != "info" for status in left.values())
    quarters = [day for day in span(START + timedelta(1), day) if day.day == 1 and day.month % 3 == 1]
    reports = list((hub.person.root / "docs/rule-reports").iterdir())
    waiting = [pull for pull in hub.pulls() if "prune" in pull.branch]
    assert len(reports) + len(waiting) == len(quarters)
