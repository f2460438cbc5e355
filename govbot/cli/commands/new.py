"""`govbot new`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from govbot.builtin_checks import BUILT_IN_CHECKS, find_check
from govbot.cli.options import NO_OWNER, AsJson, DryRun, Owner
from govbot.cli.output import note, print_json, say
from govbot.errors import BadInput
from govbot.instructions import new
from govbot.instructions.adopt.suggest import JUDGEMENT, Check, suggest_check
from govbot.instructions.new import Placement, Question, draft_rule, place, target_file
from govbot.lifecycle.facts import layer
from govbot.rules.rule import ArgumentValue, Severity
from govbot.rules.values import list_reader
from govbot.text import printable
from govbot.work_tree import WorkTree


def _answer(name: str, help: str) -> Any:
    return typer.Option(f"--{name}/--not-{name}", help=help, show_default=False, rich_help_panel="Answers")


def command(
    words: Annotated[str | None, typer.Argument(help="The instruction. Without it, govbot asks.")] = None,
    check: Annotated[str | None, typer.Option(help="A built-in check, or a function of yours.")] = None,
    given: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="An argument or another field.")
    ] = None,
    severity: Annotated[Severity, typer.Option(help="What a violation does.")] = "warn",
    slug: Annotated[str | None, typer.Option(help="Its name. By default, made from its words.")] = None,
    category: Annotated[str | None, typer.Option(help="By default, from its name or its words.")] = None,
    owner: Owner = None,
    file: Annotated[
        Path | None, typer.Option("--in", metavar="FILE", help="The instruction file. By default, AGENTS.md.")
    ] = None,
    stable: Annotated[bool | None, _answer("stable", "The same for every task.")] = None,
    observable: Annotated[bool | None, _answer("observable", "Can be seen before the act.")] = None,
    decidable: Annotated[bool | None, _answer("decidable", "A program can say yes or no.")] = None,
    known: Annotated[bool | None, _answer("known-consequence", "What breaking it costs is known.")] = None,
    testable: Annotated[bool | None, _answer("testable", "One case passes and one fails.")] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Write one rule. Five questions first check that the instruction can be a rule.

    It exits 1, and writes nothing, if the answers show that it is not yet a rule.

    Example: `govbot new "Leave the vendored code alone." --check paths --set paths=vendor/`
    """

    work_tree, asking = WorkTree(), words is None
    text = (_ask("What should the agent do, or never do?") if words is None else words).strip()
    if not text:
        raise BadInput("A rule needs words. Say what the agent should do.")
    fields = dict(map(_field, given or [])) | ({"check": check} if check else {})
    suggested = suggest_check(text, target_file(work_tree, file).scope, work_tree.tracked() or ())
    decidable = False if check == "judgement" and decidable is None else decidable
    answers = {"stable": stable, "observable": observable, "decidable": decidable}
    answers |= {"known_consequence": known, "testable": testable}
    has_check = (suggested | fields)["check"] != "judgement"

    def answer(question: Question) -> bool:
        if (flagged := answers[question.name]) is not None:
            return flagged
        if asking:
            return typer.confirm(question.text, default=None, err=True)
        return question.name != "decidable" or has_check or known is False or testable is False

    placement = place(answer)
    if not placement.is_rule:
        _report_no_rule(placement, as_json)
    fields = {"severity": severity} | _check_for(placement, fields, suggested, asking) | fields
    category = category or ("approval" if placement is new.ESCALATE and not slug else None)
    drafted = draft_rule(work_tree, new.NewRuleRequest(text, fields, slug, category, owner, file))
    if not dry_run:
        work_tree.write(drafted.edits)
    if as_json:
        about = {"placement": placement.name, "written": not dry_run}
        print_json(about | {"layer": layer(drafted.rule), "rule": drafted.rule})
        return
    say(f"{drafted.section}\nPlaced as: {placement.name}. {placement.advice}")
    say(f"{'Would add' if dry_run else 'Added'} {drafted.rule.slug}, in {', '.join(drafted.edits)}.")
    for caution in drafted.cautions + [NO_OWNER] * drafted.unowned:
        note(caution)


def _report_no_rule(placement: Placement, as_json: bool) -> None:
    if as_json:
        print_json({"placement": placement.name, "written": False, "advice": placement.advice})
    else:
        say(f"Placed as: {placement.name}. {placement.advice}\nNo rule was written.")
    raise typer.Exit(1)


def _check_for(placement: Placement, fields: Check, suggested: Check, asking: bool) -> Check:
    """The check and arguments that the flags leave open."""
    named = fields.get("check")
    if placement is not new.DETERMINISTIC:
        gated = placement is new.ESCALATE and ("paths" in fields or "pattern" in fields)
        fitting = "approved" if gated else "judgement"
        if named not in (None, fitting):
            why = "no program can decide it" if placement is new.JUDGED else "a person decides each case"
            raise BadInput(f"By these answers {why}, so its check is {fitting}. Leave --check out.")
        return {"check": fitting}
    if not named and suggested != JUDGEMENT and (not asking or _accepts(suggested)):
        return suggested
    if not asking and named in (None, "judgement"):
        raise BadInput("A decidable rule needs a check. Name one with --check, or pass --not-decidable.")
    choices = ", ".join(name for name in BUILT_IN_CHECKS if name != "judgement")
    name = str(named or _ask(f"Which check? {choices}, or a function of yours"))
    needs = {one: argument.need for one, argument in find_check(name).arguments.items()}
    needed = [one for one in needs if needs[one] == "required"] + [
        one for one in needs if needs[one] == "one of"
    ][:1]
    asked = (_field(f"{one}={_ask(one)}") for one in needed if asking and one not in fields)
    return {"check": name, **dict(asked)}


def _accepts(suggested: Check) -> bool:
    shown = "; ".join(f"{name}: {v if isinstance(v, str) else ', '.join(v)}" for name, v in suggested.items())
    return typer.confirm(f"Use this? {printable(shown)}", default=True, err=True)


def _ask(question: str) -> str:
    return str(typer.prompt(question, err=True))


def _field(pair: str) -> tuple[str, ArgumentValue]:
    name, _, value = pair.partition("=")
    name = name.strip().lower().replace("-", "_")
    if not (name.isascii() and name.isidentifier() and value.strip()):
        raise typer.BadParameter(f"{pair!r} is not NAME=VALUE", param_hint="--set")
    return name, (list_reader(name) or str.strip)(value)
