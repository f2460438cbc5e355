"""Adding one rule to the work tree."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from govbot.core.adoption.drafts import Draft, add_sections, names_in_use, render
from govbot.core.adoption.examples import cases_for
from govbot.core.adoption.naming import category_of, guards_harm, slug_for
from govbot.core.adoption.suggest import suggest_check
from govbot.core.decisions import with_lock
from govbot.core.instructions.document import Document
from govbot.core.instructions.edit import append
from govbot.core.instructions.files import InstructionFile, find_files, imports_of, read_file
from govbot.core.instructions.quotes import Quote, Values
from govbot.core.instructions.statements import find
from govbot.core.layout import Files
from govbot.core.policies.resolve import pins
from govbot.core.rulefile.compile import categories, compile_rules
from govbot.core.rulefile.values import read_category
from govbot.core.text import did_you_mean, encode_like, slugify
from govbot.model.errors import BadInput, Unreadable
from govbot.model.rule import Argument, Rule, RuleSet
from govbot.service.check_lint import lint_checks
from govbot.service.deciding import refuse_faults
from govbot.service.project import Project
from govbot.service.starting.adopting import prose_file
from govbot.service.starting.owners import default_owner, owner_to_write

_USUAL_FILE = "AGENTS.md"


class Request(NamedTuple):
    words: str
    fields: dict[str, Argument]
    slug: str | None
    category: str | None
    owner: str | None
    file: Path | None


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
    if guards_harm(request.words, str(fields.get("category") or slug.partition("/")[0])):
        fields.setdefault("deterrent", "yes")
    draft = Draft(slug, fields, request.words)
    [section], edits = state_rules(project, [draft], request.file, files)
    suggested = suggest_check(request.words, target_file(project, request.file).scope)
    is_suggested = (
        suggested.items() <= fields.items() and project.read(project.layout.cases_file(slug)) is None
    )
    if is_suggested and (cases := cases_for(suggested, request.words)):
        edits[project.layout.cases_file(slug)] = cases
    after = compile_rules({**files, **edits}, settings)
    rule = next(rule for rule in after.rules if rule.slug == slug)
    problems = lint_checks(project, RuleSet(rules=(rule,), places=after.places, policies=after.policies))
    cautions = [f"{problem.cause}. {problem.fix}" for problem in problems]
    if any(problem.level == "error" for problem in problems):
        raise BadInput("\n".join([*cautions, "The rule was not written."]))
    twins = (one for one in rules.rules if (one.check, one.arguments) == (rule.check, rule.arguments))
    cautions += (f"{one.slug} already has the same check." for one in twins if rule.arguments)
    claude = find_files(project.tree(), settings).get("CLAUDE.md")
    if (
        rule.stated_in == (_USUAL_FILE,)
        and claude
        and _USUAL_FILE not in (*claude.names, *imports_of(claude))
    ):
        cautions.append(f"Claude Code reads CLAUDE.md, which does not import {_USUAL_FILE}. See --in.")
    return NewRule(rule, section, edits, cautions, not (owner or default_owner(project, files)))


def target_file(project: Project, given: Path | None) -> InstructionFile:
    """The instruction file that a new rule's words go in, which need not exist yet."""
    path = prose_file(project, given or project.root / _USUAL_FILE)
    file = find_files(project.tree(), project.settings).get(path) or read_file(
        path, project.read(path) or b""
    )
    if file.fault:
        raise BadInput(str(file.fault.at(path)))
    if file.is_generated:
        raise BadInput(f"{path} is generated, so an edit would be lost. Name its source with --in.")
    return file


def state_rules(
    project: Project, drafts: Sequence[Draft], given: Path | None, files: Files
) -> tuple[list[str], dict[str, bytes]]:
    """Their entries, and the edits that put those in the rule file and their words in an instruction file."""
    file, settings = target_file(project, given), project.settings
    values, text = Values(pins(compile_rules(files, settings).policies)), file.text
    try:
        sections = [
            render(d._replace(fields={"stated_in": file.path, **d.fields}), files, settings) for d in drafts
        ]
        path = project.layout.rule_file_for(file.scope.folder)
        edits = {path: add_sections(path, sections, files, settings)}
        for quote in (Quote(draft.words, values) for draft in drafts):
            text = text if find(quote, file) else append(Document(text), quote.words)
    except Unreadable as fault:
        raise BadInput(f"The rule was not written: {fault}") from None
    words = {file.path: encode_like(file.data, text)} if text != file.text else {}
    return sections, with_lock(files, edits, settings) | words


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
