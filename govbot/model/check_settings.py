"""The `[check]` table of `govbot.toml`."""

from typing import Annotated

from msgspec import Meta, Struct

Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class CheckSettings(Struct, frozen=True, kw_only=True):
    run_seconds: Annotated[Seconds, Meta(description="Time for a `run` rule with no `timeout`.")] = 300.0
    function_seconds: Annotated[Seconds, Meta(description="Time for a project check or a judge.")] = 30.0
    pattern_seconds: Annotated[Seconds, Meta(description="Processor time for one rule's patterns.")] = 5.0
    stop_retries: Annotated[int, Meta(ge=0, le=7, description="Times an agent is sent back in a turn.")] = 3
    sign_off_days: Annotated[int, Meta(ge=0, le=3_650, description="Longest override or approval.")] = 30
