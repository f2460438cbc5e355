"""What may leave a machine: counts, tracked paths, digests and govbot's own codes."""

import re
from collections.abc import Container
from hashlib import sha256
from pathlib import PurePath

from msgspec.structs import replace

from govbot.evidence.doubts import Doubt
from govbot.evidence.runs import Run

_OWN_CODE = re.compile(
    r"exit -?\d{1,3}|commit [0-9a-f]{0,12}|timed out|cannot start|crashed|too large|not found|abstained"
    r"|no (?:check|manifest|such policy|time)|bad (?:arguments|result)|content unknown|dated in the future"
    r"|outside the repository|unreadable (?:manifest|shell line|state)|false_(?:acceptance|rejection)"
    r"|error|abstention|not UTF-8"
)
_PLACE = re.compile(r"(.+?)(:\d{1,7})?(?::.*)?")
_DIGEST = re.compile(r"(?:(?:git|sha256|findings):)?(?:[0-9a-f]{1,64}|unborn)|")


def shareable(run: Run, tracked: Container[str], root: str) -> Run:
    """Any checker may have written a run's details and named its input, so those are cut down."""
    results = tuple(
        replace(result, detail=_detail(result.detail.removeprefix(f"{root}/"), tracked))
        for result in run.results
    )
    return replace(run, results=results, subject=_digest(run.subject), version=_digest(run.version))


def _detail(text: str, tracked: Container[str]) -> str:
    if _OWN_CODE.fullmatch(text):
        return text
    place = _PLACE.fullmatch(text)
    return place[1] + (place[2] or "") if place and place[1] in tracked else ""


def _digest(text: str) -> str:
    return text if _DIGEST.fullmatch(text) else f"sha256:{sha256(text.encode()).hexdigest()}"


def shareable_doubt(doubt: Doubt, tracked: Container[str]) -> Doubt:
    """Its cause may quote the report, and its folder may name a person."""
    source = doubt.source if doubt.source in tracked else PurePath(doubt.source.partition("!")[0]).name
    return replace(doubt, source=source, cause="it could not be read, or is dated in the future")
