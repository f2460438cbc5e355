"""The keys of `govbot.toml`. Each description is printed in the settings reference."""

from typing import Annotated

from msgspec import Meta, Struct, field

VOCABULARY_FILE = "config/audit-vocabulary.toml"


class Dismissal(Struct, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="The finding's id, as `govbot audit` prints it.")]
    reason: Annotated[str, Meta(pattern=r"\S", description="Why it needs no change.")]
    path: Annotated[str, Meta(description="Its file, so that govbot can say when it is gone.")] = ""


class SetAside(Struct, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="A doubt's id from `govbot status`, or a run's from `govbot show`.")]
    reason: Annotated[str, Meta(pattern=r"\S", description="Why it hides no violation, or is wrong.")]


class AuditSettings(Struct, frozen=True, kw_only=True):
    vocabulary: Annotated[str, Meta(description="Words to add to the built-in ones.")] = VOCABULARY_FILE
    dismissed: Annotated[tuple[Dismissal, ...], Meta(description="Findings that were judged harmless.")] = ()


Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class CheckSettings(Struct, frozen=True, kw_only=True):
    run_seconds: Annotated[Seconds, Meta(description="Time for a `run` rule with no `timeout`.")] = 300.0
    function_seconds: Annotated[Seconds, Meta(description="Time for a project check or a judge.")] = 30.0
    pattern_seconds: Annotated[Seconds, Meta(description="Processor time for one rule's patterns.")] = 5.0
    stop_retries: Annotated[int, Meta(ge=0, le=7, description="Times an agent is sent back in a turn.")] = 3
    sign_off_days: Annotated[int, Meta(ge=0, le=3_650, description="Longest override or approval.")] = 30


class Lifecycle(Struct, frozen=True, kw_only=True):
    term_days: Annotated[int, Meta(ge=1, le=36_500, description="Length of a rule's term.")] = 90
    expiring_days: Annotated[int, Meta(ge=0, description="A rule is expiring this close to its end.")] = 14
    silent_days: Annotated[int, Meta(ge=1, description="Quiet days that make a rule silent.")] = 60
    gap_days: Annotated[int, Meta(ge=1, description="Longest gap between runs that is still covered.")] = 14
    unobserved_days: Annotated[int, Meta(ge=0, description="Days with no run before it is unobserved.")] = 14
    min_runs: Annotated[int, Meta(ge=1, description="Quiet passes needed to lower or delete.")] = 20
    window_days: Annotated[int, Meta(ge=1, description="Span of the recent figures and of noisy.")] = 90
    noisy_violations: Annotated[int, Meta(ge=1, description="Fewest violations of a noisy rule.")] = 10
    noisy_waived: Annotated[float, Meta(gt=0, le=1, description="Share of them that were waived.")] = 0.25
    ineffective_runs: Annotated[int, Meta(ge=1, description="Fewest runs of an ineffective rule.")] = 20
    ineffective_share: Annotated[float, Meta(gt=0, le=1, description="Share of them that it failed.")] = 0.25
    rest_days: Annotated[int, Meta(ge=0, description="Days for which a review settles a flag.")] = 90
    info_days: Annotated[int, Meta(ge=0, description="Covered days of a trial at info.")] = 60
    info_runs: Annotated[int, Meta(ge=1, description="Clean runs of a trial at info.")] = 60
    restored_days: Annotated[int, Meta(ge=0, description="Days that a restored rule is not lowered.")] = 365
    first_term_days: Annotated[int, Meta(ge=1, description="Shortest first term of an adopted rule.")] = 30
    doubt_days: Annotated[int, Meta(ge=1, description="Days for which a doubt holds rules back.")] = 60
    broken_days: Annotated[int, Meta(ge=1, description="Span in which errors are counted.")] = 14
    broken_errors: Annotated[int, Meta(ge=1, description="Fewest errors that break a check that passes.")] = (
        10
    )
    farthest_days: Annotated[int, Meta(ge=1, description="How far ahead `expires_at` may be.")] = 731
    replay_days: Annotated[int, Meta(ge=0, le=36_500, description="How far back a cycle replays.")] = 365


class InstructionSettings(Struct, frozen=True, kw_only=True):
    include: Annotated[
        tuple[str, ...], Meta(description="More files that agents read: globs, or `FILE#Heading`.")
    ] = ()
    ignore: Annotated[tuple[str, ...], Meta(description="What not to track: globs, or `FILE#Heading`.")] = ()


class ReviewSettings(Struct, frozen=True, kw_only=True):
    rolling: Annotated[bool, Meta(description="Open reviews as rules come due, not only quarterly.")] = True
    max_open: Annotated[int, Meta(ge=1, description="Most review pull requests open at once.")] = 5
    refresh_days: Annotated[int, Meta(ge=1, description="Age at which a proposal is worked out anew.")] = 30
    snooze_days: Annotated[int, Meta(ge=0, le=36_500, description="Pause after a close or a revert.")] = 30
    reminder_days: Annotated[int, Meta(ge=1, description="Days between reminders.")] = 14
    reminders: Annotated[int, Meta(ge=0, description="Most reminders on one pull request.")] = 3
    standing_issue: Annotated[bool, Meta(description="Keep one issue that shows the whole picture.")] = True
    commit_prefix: Annotated[
        str, Meta(pattern=r"^[^\n\r]{0,40}$", description='Starts each subject and title, such as "chore:".')
    ] = ""
    sign_off: Annotated[bool, Meta(description="End each commit with a `Signed-off-by` line.")] = False
    labels: Annotated[tuple[str, ...], Meta(description="Labels for each new pull request.")] = ()


class PruneSettings(Struct, frozen=True, kw_only=True):
    scheduled: Annotated[bool, Meta(description="Let `serve` and `run --prune` prune each quarter.")] = True
    first_month: Annotated[int, Meta(ge=1, le=12, description="Month in which Q1 starts.")] = 1
    budget: Annotated[int, Meta(ge=1, description="How many rules the team means to have.")] = 30
    untouched_days: Annotated[int, Meta(ge=1, description="Idle days that make a scope a candidate.")] = 180
    folder: Annotated[str, Meta(description="Where the quarterly reports are added.")] = "docs/rule-reports"


class ArtifactSettings(Struct, frozen=True, kw_only=True):
    workflows: Annotated[
        tuple[str, ...], Meta(description="Workflow files whose GitHub Actions artifacts are evidence.")
    ] = ()
    names: Annotated[tuple[str, ...], Meta(description="Globs for those artifacts' names.")] = ("govbot*",)
    events: Annotated[tuple[str, ...], Meta(description="Events whose runs are trusted.")] = (
        "push",
        "pull_request",
        "merge_group",
        "schedule",
        "workflow_dispatch",
    )


class FoldSettings(Struct, frozen=True, kw_only=True):
    days: Annotated[
        int, Meta(ge=1, le=36_500, description="Age at which published receipts may be folded.")
    ] = 7
    commits: Annotated[int, Meta(ge=0, description="Commits of that age that start a fold; 0 for never.")] = (
        1_000
    )


class Settings(Struct, frozen=True, kw_only=True):
    repo: Annotated[str, Meta(description="The repository's name; else from `origin` or the folder.")] = ""
    rule_file: Annotated[str, Meta(description="The rule file.")] = "docs/agent-rules.md"
    policy_folder: Annotated[str, Meta(description="The folder of pinned policies.")] = "policy"
    default_owner: Annotated[str, Meta(description="Owns the rules that nobody else does.")] = ""
    categories: Annotated[tuple[str, ...], Meta(description="Categories beyond the built-in six.")] = ()
    sources: Annotated[
        tuple[str, ...], Meta(description="Files, folders and globs of reports that each cycle ingests.")
    ] = ()
    publish: Annotated[bool, Meta(description="Have agents' hooks publish each clone's receipts.")] = False
    set_aside: Annotated[
        tuple[SetAside, ...], Meta(description="Doubts that are dismissed, and runs that are retracted.")
    ] = ()
    lifecycle: Lifecycle = field(default_factory=Lifecycle)
    instructions: InstructionSettings = field(default_factory=InstructionSettings)
    review: ReviewSettings = field(default_factory=ReviewSettings)
    prune: PruneSettings = field(default_factory=PruneSettings)
    artifacts: ArtifactSettings = field(default_factory=ArtifactSettings)
    fold: FoldSettings = field(default_factory=FoldSettings)
    check: CheckSettings = field(default_factory=CheckSettings)
    audit: AuditSettings = field(default_factory=AuditSettings)
