"""Adding one rule to the work tree."""

from typing import NamedTuple

from govbot.core.adoption.drafts import Draft, add_sections, names_in_use, render
from govbot.core.adoption.naming import category_of, slug_for
from govbot.core.rulefile.compile import categories, compile_rules
from govbot.core.rulefile.values import read_category
from govbot.core.text import did_you_mean, slugify
from govbot.model.errors import BadInput, Unreadable
from govbot.model.rule import Argument, Rule, RuleSet
from govbot.service.check_lint import lint_checks
from govbot.service.deciding import refuse_faults
from govbot.service.project import Project
from govbot.service.starting.owners import default_owner, owner_to_write


class Request(NamedTuple):
    words: str
    fields: dict[str, Argument]
    slug: str | None
    category: str | None
    owner: str | None


class NewRule(NamedTuple):
    rule: Rule
    section: str
    edits: dict[str, bytes]
    cautions: list[str]
    unowned: bool


def draft_rule(project: Project, request: Request) -> NewRule:
    files, settings = project.files(), project.settings
    rules = compile_rules(files, settings)
    refuse_faults(rules)
    slug, fields = _named(project, request, names_in_use(rules))
    if owner := owner_to_write(project, files, request.owner):
        fields["owner"] = owner
    try:
        section = render(Draft(slug, fields, request.words), files, settings)
        edits = add_sections([section], files, settings)
    except Unreadable as fault:
        raise BadInput(f"The rule was not written: {fault}") from None
    after = compile_rules({**files, **edits}, settings)
    rule = next(rule for rule in after.rules if rule.slug == slug)
    problems = lint_checks(project, RuleSet(rules=(rule,), places=after.places, policies=after.policies))
    cautions = [f"{problem.cause}. {problem.fix}" for problem in problems]
    if any(problem.level == "error" for problem in problems):
        raise BadInput("\n".join([*cautions, "The rule was not written."]))
    twins = (one for one in rules.rules if (one.check, one.arguments) == (rule.check, rule.arguments))
    cautions += (f"{one.slug} already has the same check." for one in twins if rule.arguments)
    return NewRule(rule, section, edits, cautions, not (owner or default_owner(project, files)))


def _named(project: Project, request: Request, taken: set[str]) -> tuple[str, dict[str, Argument]]:
    """Its slug, and its fields with the category where the slug does not give it."""
    prefix, slash, name = slugify(request.slug or "").rpartition("/")
    known = categories(project.settings)
    in_slug = read_category(prefix.partition("/")[0])
    category = read_category(
        request.category or (in_slug if in_slug in known else category_of(request.words))
    )
    if category not in known:
        fix = did_you_mean(category, known) or f"Use one of {', '.join(sorted(known))}."
        raise BadInput(f"{category} is not a category. {fix}")
    usual = "done" if category == "definition_of_done" else category
    slug = f"{prefix if slash else usual}/{name}" if name else slug_for(request.words, usual, taken)
    if slug in taken:
        raise BadInput(f"{slug} is already a rule, or an alias of one. Choose another --slug.")
    covered = read_category(slug.partition("/")[0]) == category
    return slug, request.fields | ({} if covered else {"category": category})
