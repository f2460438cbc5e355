"""The parts of a SARIF 2.1.0 log that govbot reads. The decoder skips the rest without building it."""

from msgspec import Raw, Struct


class _Part(Struct, rename="camel", frozen=True, gc=False):
    pass


class Configuration(_Part, frozen=True):
    enabled: bool | None = None
    level: str | None = None


class Descriptor(_Part, frozen=True):
    """A rule, or a kind of notification."""

    id: str | None = None
    guid: str | None = None
    help_uri: str | None = None
    default_configuration: Configuration | None = None


class Component(_Part, frozen=True):
    name: str | None = None
    guid: str | None = None
    rules: list[Descriptor] | None = None
    notifications: list[Descriptor] | None = None


class Tool(_Part, frozen=True):
    driver: Component
    extensions: list[Component] | None = None


class ComponentReference(_Part, frozen=True):
    index: int | None = None
    guid: str | None = None


class Reference(_Part, frozen=True):
    id: str | None = None
    index: int | None = None
    guid: str | None = None
    tool_component: ComponentReference | None = None


class SarifMessage(_Part, frozen=True):
    text: str | None = None


class Notification(_Part, frozen=True):
    level: str | None = None
    descriptor: Reference | None = None
    associated_rule: Reference | None = None
    message: SarifMessage | None = None


class Override(_Part, frozen=True):
    descriptor: Reference
    configuration: Configuration


class Invocation(_Part, frozen=True):
    execution_successful: bool | None = None
    start_time_utc: str | None = None
    end_time_utc: str | None = None
    tool_execution_notifications: list[Notification] | None = None
    tool_configuration_notifications: list[Notification] | None = None
    rule_configuration_overrides: list[Override] | None = None


class Suppression(_Part, frozen=True):
    status: str | None = None


class SarifResult(_Part, frozen=True):
    rule_id: str | None = None
    rule_index: int | None = None
    rule: Reference | None = None
    kind: str | None = None
    level: str | None = None
    baseline_state: str | None = None
    suppressions: tuple[Suppression, ...] | None = None
    # Left undecoded: only one place is kept for each rule, and no message.
    locations: Raw = Raw(b"null")
    message: Raw = Raw(b"null")


class ArtifactLocation(_Part, frozen=True):
    uri: str | None = None


class Region(_Part, frozen=True):
    start_line: int | None = None


class PhysicalLocation(_Part, frozen=True):
    artifact_location: ArtifactLocation = ArtifactLocation()
    region: Region = Region()


class Location(_Part, frozen=True):
    physical_location: PhysicalLocation = PhysicalLocation()


class ExternalFiles(_Part, frozen=True):
    results: list[Raw] | None = None


class ToolRun(_Part, frozen=True):
    tool: Tool
    results: list[SarifResult] | None = None
    invocations: list[Invocation] | None = None
    artifacts: list[Raw] | None = None
    external_property_file_references: ExternalFiles | None = None
    properties: Raw = Raw(b"null")


class Versioned(_Part, frozen=True):
    version: str | None = None


class Log(_Part, frozen=True):
    runs: list[ToolRun] | None = None
