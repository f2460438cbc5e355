"""What a run's results add up to, its receipt, and how they are put to a person or an agent."""

from _blake2 import blake2b  # hashlib's own, which spares a hook the loading of OpenSSL
from collections.abc import Iterator, Sequence
from time import gmtime, strftime

from govbot import __version__
from govbot.builtin_checks.events import BY_WEIGHT, Answer, Judged
lazy from govbot.text import one_line, shorten

_FINDINGS_SHOWN = 10


def overall(results: Sequence[Judged]) -> Answer:
    answers = (one.outcome.answer for one in results if one.rule.check != "judgement")
    return max(answers, key=BY_WEIGHT.index, default="not_evaluated")


def receipt(
    results: Sequence[Judged], version: str, run_id: str, at: float, **more: object
) -> dict[str, object]:
    """A `Receipt` as plain data, which a hook can write without importing msgspec."""
    return {
        "schema": "govbot.receipt/1",
        "run_id": run_id,
        "contract_version": version,
        "control_version": f"govbot {__version__}",
        "evaluated_at": strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(at)),
        "checks_executed": [one.rule.slug for one in results],
        "result": overall(results),
        "reasons": [_reason(one) for one in results if one.outcome.answer != "pass"],
        "govbot_definitions": [(one.rule.slug, one.rule.definition) for one in results],
        **{key: value for key, value in more.items() if value != ""},
    }


def opaque_id(name: str) -> str:
    """How a receipt names an agent's session or call."""
    return blake2b(ascii(name).encode(), digest_size=8).hexdigest()


def _reason(judged: Judged) -> dict[str, object]:
    outcome = judged.outcome
    reason: dict[str, object] = {"rule": judged.rule.slug, "result": outcome.answer}
    if outcome.findings:
        reason |= {"violations": len(outcome.findings), "waived": len(judged.waived)}
    if place := detail(judged):
        reason["detail"] = place
    return reason


def detail(judged: Judged) -> str:
    outcome = judged.outcome
    place = outcome.code or (outcome.findings[0].place if outcome.findings else "")
    return place[:200].encode(errors="replace").decode()


def label(judged: Judged) -> str:
    answer = judged.outcome.answer
    if judged.rule.check == "judgement":
        return "opinion"
    if judged.excused:
        return "waived" if answer == "fail" else f"{answer}, let through"
    return judged.rule.severity if answer == "fail" else f"{answer} ({judged.rule.severity})"


def explain(judged: Judged) -> Iterator[str]:
    """The lines under a result's heading: where, what the rule asks for, and anything else known."""
    outcome = judged.outcome
    numbered = sorted(enumerate(outcome.findings), key=lambda pair: pair[0] in judged.waived)
    for number, finding in numbered[:_FINDINGS_SHOWN]:
        if text := ": ".join(filter(None, (finding.place, shorten(finding.text, 200)))):
            yield one_line(text) + (" (waived)" if number in judged.waived else "")
    if len(numbered) > _FINDINGS_SHOWN:
        yield f"and {len(numbered) - _FINDINGS_SHOWN:,} more"
    yield from (shorten(note, 400) for note in outcome.notes)
    is_told = outcome.answer == "fail" or not judged.rule.is_stated  # its words may be withheld
    if judged.rule.description and is_told and not judged.excused:
        yield f"The rule: {shorten(one_line(judged.rule.description), 500)}"
