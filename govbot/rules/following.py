"""Following each rule through commits: births, changes, renames, decisions, deletions and reverts."""

import re
from datetime import date, timedelta
from itertools import groupby

from govbot.git.diffs import Commit
from govbot.policies.values import pins
from govbot.rules.history import (
    FROM_EVIDENCE,
    Action,
    Definition,
    History,
    Life,
    Name,
    PastDecision,
    RuleDecision,
    ValueChange,
    read_trailers,
)
from govbot.rules.lock import contract_version, definition_digest
from govbot.rules.rule import Rule, RuleSet, is_below

_UNDOES = re.compile(r"\b(revert|undo|roll ?back|bring back|reinstate)", re.IGNORECASE)
_DAY = timedelta(1)


def advance(history: History, before: RuleSet, after: RuleSet, commit: Commit) -> None:
    """Add one commit to `history`. A commit with no `sha` is the work tree."""
    history.steps += 1
    history.versions[contract_version(after.rules)] = history.steps
    history.values += _value_changes(before, after, commit)
    records = {record.slug: record for record in reversed(read_trailers(commit.message))}
    gone = {slug: life for slug, life in history.lives.items() if slug not in after.places}
    for rule in after.rules:
        life = history.lives.get(rule.slug)
        has_new_aliases = rule.aliases and (life is None or life.rule.aliases != rule.aliases)
        if life is None:
            life = history.lives[rule.slug] = _arrival(history, rule, after, gone, commit)
        is_edited = life.rule is not rule and life.rule != rule
        rests_on = life.definitions[-1].digest.partition("+")[2]
        if (is_edited or rests_on != after.supports.get(rule.slug, "")) and rule.slug not in after.faulty:
            _redefine(life, rule, definition_digest(rule, after.supports), history.steps, commit)
            _change(life, rule, history.steps, commit, records.get(rule.slug))
        if rule.stated_in:
            history.first_stated = history.first_stated or commit.sha
            if life.quotes[-1:] != [quote := after.templates.get(rule.slug, rule.description)]:
                life.quotes.append(quote)
                life.quoted = commit.day
        if rule.aliases:
            _inherit(history, life)
        if has_new_aliases:
            _share(history, life)
    if not after.faults:  # a rule that a typo hides for a commit or two has not been deleted
        for slug, life in gone.items():
            _delete(history, life, commit, records.get(slug))


def _arrival(history: History, rule: Rule, rules: RuleSet, gone: dict[str, Life], commit: Commit) -> Life:
    for old in reversed(history.deleted):
        if old.rule.slug == rule.slug:
            is_as_old = rule.created_at and rule.created_at == (old.rule.created_at or old.born)
            if is_as_old or (_same_rule(old.rule, rule) and _UNDOES.search(commit.message)):
                return _revive(history, old, commit.day)
            break
    since = _release(history, rule.slug, commit.day)
    for slug, life in gone.items():
        if slug in rule.aliases or _same_rule(life.rule, rule):
            del gone[slug], history.lives[slug]
            life.names.append(Name(rule.slug, since))
            return life
    hidden = history.cut_off and history.steps == 1
    return Life(
        rule=rule,
        born=commit.day if commit.sha and not hidden else None,
        names=[Name(rule.slug, since)],
        definitions=[
            Definition(history.steps, commit.day, definition_digest(rule, rules.supports), False, commit.sha)
        ],
        severities=[(commit.day, rule.severity)],
    )


def _inherit(history: History, life: Life) -> None:
    """An alias brings a deleted rule's runs, so it must bring the changes to its check as well."""
    for old in [old for old in history.deleted if old.rule.slug in life.rule.aliases]:
        history.deleted = [other for other in history.deleted if other is not old]
        _add_definitions(life, old.definitions)
        life.born = min(filter(None, (old.born, life.born)), default=None)
        life.names[:0] = old.names
        life.decisions[:0] = old.decisions[:-1]


def _share(history: History, life: Life) -> None:
    """An alias may also bring the runs of a rule that lives on, as when one rule is split in two."""
    for other in history.lives.values():
        if other is not life and any(name.slug in life.rule.aliases for name in other.names):
            _add_definitions(life, [d for d in other.definitions if d.step < life.definitions[0].step])


def _add_definitions(life: Life, earlier: list[Definition]) -> None:
    ordered = sorted((*earlier, *life.definitions), key=lambda definition: definition.step)
    life.definitions = [next(alike) for _, alike in groupby(ordered, lambda d: d.digest)]


def _same_rule(one: Rule, other: Rule) -> bool:
    return one.description == other.description and definition_digest(one) == definition_digest(other)


def _release(history: History, slug: str, day: date) -> date:
    """End earlier rules' claim on a slug that is written again, and say when the new claim starts."""
    if history.steps == 1:
        return date.min
    held = [name for life in history.deleted for name in life.names if name.slug == slug]
    held += (
        n for life in history.lives.values() if len(life.names) > 1 for n in life.names if n.slug == slug
    )
    for name in held:
        name.until = min(name.until, day - _DAY)
    return day if held else date.min


def _revive(history: History, life: Life, day: date) -> Life:
    history.deleted = [other for other in history.deleted if other is not life]
    life.deleted = None
    if life.decisions and life.decisions[-1].decision.action == "delete":
        life.decisions[-1].reverted = day
    return life


def _delete(history: History, life: Life, commit: Commit, record: RuleDecision | None) -> None:
    life.deleted = commit.day
    history.deleted.append(history.lives.pop(life.rule.slug))
    if not record or record.action != "delete":
        record = RuleDecision(
            slug=life.rule.slug, action="delete", day=commit.day, reason="", by=commit.author
        )
    life.decisions.append(_landed(record, commit, life.rule))


def _redefine(life: Life, rule: Rule, digest: str, step: int, commit: Commit) -> None:
    if digest != life.definitions[-1].digest:
        values = [{name: pin.value for name, pin in r.pinned.items()} for r in (life.rule, rule)]
        by_policy = values[0].keys() == values[1].keys() and values[0] != values[1]
        life.definitions.append(Definition(step, commit.day, digest, by_policy, commit.sha))


def _change(life: Life, rule: Rule, step: int, commit: Commit, record: RuleDecision | None) -> None:
    old, life.rule = life.rule, rule
    if rule.severity != old.severity:
        life.severities.append((commit.day, rule.severity))
    if is_below(rule.severity, old.severity) or (rule.lowered_from and not old.lowered_from):
        life.lowered_at, life.lowered_step = commit.at, step
    if _review(rule) == _review(old):
        return
    last = next((past for past in reversed(life.decisions) if not past.reverted), None)
    if last and _review(rule) == _review(last.before):
        last.reverted = commit.day
    elif rule.reviewed_at and _review(rule)[:2] != _review(old)[:2]:
        action = _action(old, rule, life, commit, record)
        decision = _decision(old, rule, action, rule.reviewed_at, commit, record)
        life.decisions.append(_landed(decision, commit, old))


def _review(rule: Rule) -> tuple[object, ...]:
    return rule.reviewed_at, rule.review_reason, rule.severity


def _action(old: Rule, rule: Rule, life: Life, commit: Commit, record: RuleDecision | None) -> Action:
    """What the edit did. Where it moved only the rule's words, the entry may not show that."""
    if rule.severity != old.severity:
        return "lower" if is_below(rule.severity, old.severity) else "restore"
    if any(past.decision.action == "delete" and past.reverted == commit.day for past in life.decisions[-1:]):
        return "restore"
    if rule.lowered_from and not old.lowered_from:
        return "lower"
    return record.action if record and rule.stated_in and record.action != "delete" else "keep"


def _decision(
    old: Rule, rule: Rule, action: Action, day: date, commit: Commit, record: RuleDecision | None
) -> RuleDecision:
    """The commit's record, which adds who chose it and on what evidence, if it agrees with the edit."""
    reason = rule.review_reason or ""
    if record and (record.action, record.day, record.reason) == (action, day, reason):
        return record
    return RuleDecision(
        slug=rule.slug,
        action=action,
        day=day,
        reason=reason,
        by=commit.author,
        own_reason=bool(reason) and not reason.startswith(FROM_EVIDENCE),
        evidence=record.evidence if record else "",
        severity=rule.severity if rule.severity != old.severity else None,
    )


def _landed(decision: RuleDecision, commit: Commit, before: Rule) -> PastDecision:
    return PastDecision(
        decision=decision, commit=commit.sha, landed=commit.day, author=commit.author, before=before
    )


def _value_changes(before: RuleSet, after: RuleSet, commit: Commit) -> list[ValueChange]:
    same = {name for name, policy in after.policies.items() if before.policies.get(name) == policy}
    old, new = (pins({n: p for n, p in side.policies.items() if n not in same}) for side in (before, after))
    return [
        ValueChange(
            name=name,
            old=old[name].value if name in old else None,
            new=new[name].value if name in new else None,
            old_version=old[name].version if name in old else None,
            version=new[name].version if name in new else None,
            day=commit.day,
            author=commit.author,
            commit=commit.sha,
            subject=commit.message.strip().partition("\n")[0],
        )
        for name in sorted(old.keys() | new.keys())
        if name not in old or name not in new or old[name].value != new[name].value
    ]
