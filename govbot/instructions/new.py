"""Writing one rule, once five questions have said where its instruction belongs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from govbot.errors import BadInput, Unreadable
from govbot.instructions.adopt.drafts import EntryDraft, add_sections, names_in_use, render
from govbot.instructions.adopt.examples import cases_for
from govbot.instructions.adopt.naming import category_of, guards_harm, slug_for
from govbot.instructions.adopt.planning import prose_file
from govbot.instructions.adopt.suggest import suggest_check
from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.document import Document
from govbot.instructions.edit import append
from govbot.instructions.files import InstructionFile, find_files, imports_of, read_file
from govbot.instructions.gist import gist
from govbot.instructions.owners import default_owner, owner_to_write
from govbot.instructions.quotes import Quote, Values
from govbot.instructions.statements import find
from govbot.policies.values import pins
from govbot.rules.changes import with_lock
from govbot.rules.compile import categories, compile_rules, refuse_faults
from govbot.rules.lint_checks import lint_checks, matches_any, scope_of
from govbot.rules.rule import ArgumentValue, IdleGlob, Rule
from govbot.rules.values import read_category
from govbot.settings.layout import Files
from govbot.text import did_you_mean, encode_like, slugify
from govbot.work_tree import WorkTree


class Placement(NamedTuple):
    name: str
    advice: str
    is_rule: bool  # whether it belongs in the rule file as it stands


class Question(NamedTuple):
    name: str
    text: str
    if_not: Placement


DETERMINISTIC = Placement("a deterministic check", "Add cases for it, and run `govbot test`.", True)
CONTRACT = Placement(
    "a versioned task contract",
    "It changes from task to task, so state it with the task. If only a value changes, pin that in a "
    "versioned policy file, and write a rule that reads it as ${policy.value}.",
    False,
)
INSTRUMENT = Placement(
    "instrument first",
    "No check can see it in time. Record it first, in a log, a state file or a report, then write the rule.",
    False,
)
JUDGED = Placement(
    "a model's or a person's judgement",
    "Its owner judges it at each review. A `judge` may add a model's opinion, which cannot block.",
    True,
)
ESCALATE = Placement(
    "escalate", "Nobody knows yet what breaking it costs, so a person decides each case.", True
)
INTENT = Placement(
    "still only an intent",
    "Find one example that follows it and one that breaks it, then write the rule.",
    False,
)

QUESTIONS = (
    Question("stable", "Is it stable: the same for every task?", CONTRACT),
    Question("observable", "Is it observable: can what it is about be seen before the act?", INSTRUMENT),
    Question("decidable", "Is it decidable: would a program always give the right yes or no?", JUDGED),
    Question(
        "known_consequence", "Is its consequence known: what should happen when it is broken?", ESCALATE
    ),
    Question("testable", "Is it testable: can you give one case that passes and one that fails?", INTENT),
)


def place(answer: Callable[[Question], bool]) -> Placement:
    """The first no settles it, so later questions are not asked."""
    return next((question.if_not for question in QUESTIONS if not answer(question)), DETERMINISTIC)


_USUAL_FILE = "AGENTS.md"


class NewRuleRequest(NamedTuple):
    words: str
    fields: dict[str, ArgumentValue]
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


def draft_rule(work_tree: WorkTree, request: NewRuleRequest) -> NewRule:
    files, settings = work_tree.files(), work_tree.settings
    rules = compile_rules(files, settings)
    refuse_faults(rules)
    slug, fields = _named(work_tree, request, names_in_use(rules))
    if owner := owner_to_write(work_tree, files, request.owner):
        fields["owner"] = owner
    if guards_harm(request.words, str(fields.get("category") or slug.partition("/")[0])):
        fields.setdefault("deterrent", "yes")
    target = target_file(work_tree, request.file)
    for twin in rules.rules:
        if target.path in twin.stated_in and gist(twin.description) == gist(request.words):
            raise BadInput(f"{twin.slug} already tracks these words in {target.path}.")
    draft = EntryDraft(slug, fields, request.words)
    [section], edits = state_rules(work_tree, [draft], request.file, files)
    suggested = suggest_check(request.words, target.scope, work_tree.tracked() or ())
    is_suggested = (
        suggested.items() <= fields.items() and work_tree.read(work_tree.layout.cases_file(slug)) is None
    )
    if is_suggested and (cases := cases_for(suggested, request.words)):
        edits[work_tree.layout.cases_file(slug)] = cases
    after = compile_rules({**files, **edits}, settings)
    rule = next(rule for rule in after.rules if rule.slug == slug)
    paths, has_case = work_tree.tree().paths, work_tree.layout.cases_file(slug) in edits
    idle = [
        IdleGlob(argument=name, glob=glob, has_case=has_case)
        for name, glob in scope_of(rule)
        if not matches_any(glob, paths)
    ]
    problems = lint_checks(replace(after, rules=(rule,)), files, {slug: idle}, settings)
    cautions = [f"{problem.cause}. {problem.fix}" for problem in problems]
    if any(problem.level == "error" for problem in problems):
        raise BadInput("\n".join([*cautions, "The rule was not written."]))
    twins = (one for one in rules.rules if (one.check, one.arguments) == (rule.check, rule.arguments))
    cautions += (f"{one.slug} already has the same check." for one in twins if rule.arguments)
    loaded = find_files(work_tree.tree(), settings)
    if target.path not in loaded and not INSTRUCTION_FILE.search(target.path):
        cautions.append(f"No agent loads {target.path}, unless an instruction file imports it.")
    claude = loaded.get("CLAUDE.md")
    if (
        rule.stated_in == (_USUAL_FILE,)
        and claude
        and _USUAL_FILE not in (*claude.names, *imports_of(claude))
    ):
        cautions.append(f"Claude Code reads CLAUDE.md, which does not import {_USUAL_FILE}. See --in.")
    return NewRule(rule, section, edits, cautions, not (owner or default_owner(work_tree, files)))


def target_file(work_tree: WorkTree, given: Path | None) -> InstructionFile:
    """The instruction file that a new rule's words go in, which need not exist yet."""
    path = prose_file(work_tree, given or work_tree.root / _USUAL_FILE)
    file = find_files(work_tree.tree(), work_tree.settings).get(path) or read_file(
        path, work_tree.read(path) or b""
    )
    if file.fault:
        raise BadInput(str(file.fault.at(path)))
    if file.is_generated:
        raise BadInput(f"{path} is generated, so an edit would be lost. Name its source with --in.")
    return file


def state_rules(
    work_tree: WorkTree, drafts: Sequence[EntryDraft], given: Path | None, files: Files
) -> tuple[list[str], dict[str, bytes]]:
    """Their entries, and the edits that put those in the rule file and their words in an instruction file."""
    file, settings = target_file(work_tree, given), work_tree.settings
    values, text = Values(pins(compile_rules(files, settings).policies)), file.text
    try:
        sections = [
            render(d._replace(fields={"stated_in": file.path, **d.fields}), files, settings) for d in drafts
        ]
        path = work_tree.layout.rule_file_for(file.scope.folder)
        edits = {path: add_sections(path, sections, files, settings)}
        for quote in (Quote(draft.words, values) for draft in drafts):
            text = text if find(quote, file) else append(Document(text), quote.words)
    except Unreadable as fault:
        raise BadInput(f"The rule was not written: {fault}") from None
    words = {file.path: encode_like(file.data, text)} if text != file.text else {}
    return sections, with_lock(files, edits, settings) | words


def _named(
    work_tree: WorkTree, request: NewRuleRequest, taken: set[str]
) -> tuple[str, dict[str, ArgumentValue]]:
    """Its slug, and its fields with the category where the slug does not give it."""
    prefix, slash, name = slugify(request.slug or "").rpartition("/")
    known = categories(work_tree.settings)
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
