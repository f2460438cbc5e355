"""What stands between the entries and the instruction files. People's own edits are never errors."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from govbot.errors import Problem
from govbot.rules.records import Records
from govbot.text import one_line, plural, shorten

_ADOPT = "Run `govbot adopt --write`."


def lint_instructions(records: Records) -> Iterator[Problem]:
    statements, rule_file = records.statements, records.settings.rule_file
    stated = {path for rule in records.rules.rules for path in rule.stated_in}
    yield from (one if one.path in stated else replace(one, level="warning") for one in statements.problems)
    for rule in (rule for rule in records.rules.rules if rule.stated_in):
        statement = statements.rules[rule.slug]
        place = statement.places[0] if statement.places else records.rules.places[rule.slug]
        if statement.has_wrong_value:
            cause = (
                f"this disagrees with the pinned value in {rule.slug}, which says: "
                f"{one_line(rule.description)}"
            )
            fix = "Write the pinned value here" if statement.words else "Run `govbot lint --fix`"
            yield Problem(place.path, place.line, cause.rstrip("."), f"{fix}, or change the policy.", "error")
        elif statement.reworded:
            yield Problem(place.path, place.line, f"{rule.slug} was reworded or moved", _ADOPT, "warning")
        elif (
            (obstacle := statement.obstacle)
            and obstacle not in statements.problems
            and (not statement.places or (rule.has_check and not statement.is_echoed))
        ):
            yield replace(
                obstacle, cause=f"{rule.slug} cannot be withheld: {obstacle.cause}", level="warning"
            )
    if statements.untracked:
        yield Problem(rule_file, None, untracked_sentence(statements.untracked), _ADOPT, "warning")
    if stated and statements.sends_to_rule_file:
        cause = f"this sends agents to {rule_file}, where they read withheld words too"
        yield Problem(statements.sends_to_rule_file, None, cause, "Remove that line.", "warning")


def untracked_sentence(untracked: Mapping[str, int]) -> str:
    count, files = sum(untracked.values()), shorten(", ".join(untracked), 120)
    return f"{plural(count, 'instruction')} in {files} {'is' if count == 1 else 'are'} untracked"
