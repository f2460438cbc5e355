"""`govbot adopt`."""

from pathlib import Path
from typing import Annotated

import typer

from govbot.cli.options import AsJson, AsOf
from govbot.cli.output import note, print_diff, print_json, say
from govbot.cli.starting import NO_OWNER, Owner
from govbot.core.text import plural
from govbot.service.project import Project, today


def command(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Instruction files; else the usual ones.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Make the changes, and do not just show them.")
    ] = False,
    owner: Owner = None,
    every_bullet: Annotated[
        bool, typer.Option("--every-bullet", help="Take each list item as an instruction, however worded.")
    ] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Turn the instructions in AGENTS.md, CLAUDE.md, Cursor's rules or Copilot's file into rules.

    Example: `govbot adopt AGENTS.md --write`
    """
    from govbot.service.starting.adopting import plan_adoption

    project = Project()
    plan = plan_adoption(project, files or [], owner, every_bullet, as_of or today())
    done = plan.adoption
    if write:
        project.write(done.edits)
    if as_json:
        rules = [rule._asdict() for rule in done.rules]
        print_json(
            {
                "written": write,
                "rules": rules,
                "repeated": done.repeated,
                "left": done.left,
                "diff": plan.diff,
            }
        )
        return
    for problem in done.left:
        note(str(problem))
    if not done.edits:
        say("There are no instructions to adopt. If some are worded unusually, try --every-bullet.")
        return
    if write:
        width = max((len(rule.slug) for rule in done.rules), default=0)
        for rule in done.rules:
            say(f"{rule.slug:{width}}  {rule.check}")
    else:
        print_diff(plan.diff)
    checked = sum(rule.check != "judgement" for rule in done.rules)
    say(
        f"\n{'Moved' if write else 'Would move'} {plural(len(done.rules), 'instruction')} to "
        f"{project.layout.rule_file}: {checked} with a suggested check, "
        f"{len(done.rules) - checked} for judgement."
    )
    if done.repeated:
        say(f"Repeats of a rule, which add nothing: {done.repeated}.")
    if plan.unowned:
        note(NO_OWNER)
    say(
        "Next: read the rules, then `govbot backtest --save`."
        if write
        else "Next: run this again with --write."
    )
