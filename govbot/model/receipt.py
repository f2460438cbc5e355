"""The receipt: govbot's own report format, which any checker may write."""

from typing import Annotated

from msgspec import Meta, Struct

from govbot.model.evidence import Origin, Verdict

SCHEMA = "govbot.receipt/1"

Amount = Annotated[int, Meta(ge=0, le=10**9)]


class Reason(Struct, frozen=True, omit_defaults=True, gc=False):
    """One rule's result. A rule that ran and has no reason passed."""

    rule: str
    result: Verdict
    violations: Annotated[Amount, Meta(description="1 on a fail, if absent.")] | None = None
    waived: Annotated[Amount, Meta(description="How many of the violations were overridden.")] | None = None
    suppressed: Annotated[Amount, Meta(description="Findings silenced in the source.")] | None = None
    detail: Annotated[str, Meta(description="A place or a short code. 200 characters are kept.")] | None = (
        None
    )


class Receipt(Struct, kw_only=True, omit_defaults=True):
    """One run of a checker."""

    schema: Annotated[str, Meta(pattern=r"^govbot\.receipt/1$")] | None = None
    run_id: Annotated[str, Meta(min_length=1, description="The same id in a repository is the same run.")]
    contract_id: Annotated[str, Meta(description="The repository; the current one if absent.")] | None = None
    contract_version: Annotated[str, Meta(description="sha256: and the lock's digest.")] | None = None
    input_identity: Annotated[str, Meta(description="What was judged, such as git:SHA.")] | None = None
    control_version: Annotated[str, Meta(description="The checker and its version.")] | None = None
    evaluated_at: Annotated[str, Meta(description="ISO 8601; UTC if it has no zone.")]
    checks_executed: Annotated[list[str], Meta(description="The rules that ran.")]
    result: Annotated[str, Meta(description="The run's outcome. A fail or error needs a reason.")] | None = (
        None
    )
    reasons: list[Reason] | None = None
    side_effects_before_result: bool | None = None
    govbot_origin: Annotated[Origin, Meta(description="How the evidence came about.")] = "live"
    govbot_tool: Annotated[str, Meta(description="The tool whose ids these are, if not slugs.")] = ""
    govbot_definitions: Annotated[
        tuple[tuple[str, str], ...], Meta(description="For a replay or self-test, each slug and its digest.")
    ] = ()
