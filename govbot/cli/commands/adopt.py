"""`govbot adopt`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from govbot.cli.options import NO_OWNER, AsJson, AsOf, Owner
from govbot.cli.output import note, print_diff, print_json, say
from govbot.dates import today
from govbot.errors import BadInput
from govbot.instructions.adopt.entries import Adoption
from govbot.instructions.adopt.planning import plan_adoption
from govbot.instructions.adopt.prompt import drafting_prompt
from govbot.text import plural
from govbot.work_tree import WorkTree


def command(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files or folders. By default, all that agents load.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Make the changes. Without it, they are only shown.")
    ] = False,
    prompt: Annotated[
        bool, typer.Option("--prompt", help="Print a task with which your coding agent drafts the checks.")
    ] = False,
    owner: Owner = None,
    every_bullet: Annotated[
        bool, typer.Option("--every-bullet", help="Take each list item as an instruction, however worded.")
    ] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Give each instruction that your agents read an entry in the rule file, and update the entries.

    It never changes an instruction file, and can be run again at any time. Example: `govbot adopt --write`
    """

    work_tree = WorkTree()
    if prompt:
        if write or files or as_json:
            first = " Run `adopt --write` first." * bool(write or files)
            raise BadInput(f"--prompt prints the task as text, and takes no file, --write or --json.{first}")
        _print_prompt(work_tree)
        return
    plan = plan_adoption(work_tree, files or [], owner, every_bullet, as_of or today())
    done = plan.adoption
    if write:
        work_tree.write(done.edits)
    for caution in (*(() if as_json else map(str, done.left)), *plan.cautions):
        note(caution)
    if as_json:
        rules, updated = (
            [r._asdict() for r in done.rules],
            [{"slug": u.slug, "what": u.what} for u in done.updated],
        )
        counts = {"repeated": done.repeated, "left": done.left}
        print_json({"written": write, "rules": rules, "updated": updated, **counts, "diff": plan.diff})
        return
    if not done.edits:
        say("There is nothing new to adopt. If some instructions are worded unusually, try --every-bullet.")
        return
    if not write:
        print_diff(plan.diff)
    _print_summary(done, write)
    if plan.unowned:
        note(NO_OWNER)
    step = "read the entries, then run `govbot backtest --save`" if write else "run this again with --write"
    say(f"Next: {step}.")
    if write and any(rule.check == "judgement" for rule in done.rules):
        say("A rule with no check gathers no evidence. `govbot adopt --prompt` asks your agent for checks.")


def _print_prompt(work_tree: WorkTree) -> None:
    if task := drafting_prompt(work_tree):
        say(task)
    else:
        note("Every rule has a check already, so there is no task.")


def _print_summary(done: Adoption, written: bool) -> None:
    for path, count in Counter(rule.path for rule in done.rules).items():
        say(f"{path}: {plural(count, 'instruction')}", bold=True)
        for rule in (rule for rule in done.rules if rule.path == path and rule.check != "judgement"):
            say(f"  {rule.slug} has a suggested check, {rule.check}")
    for update in done.updated:
        say(f"{update.slug} was {update.what}.")
    checked = sum(rule.check != "judgement" for rule in done.rules)
    say(
        f"\n{'Added' if written else 'Would add'} {plural(len(done.rules), 'rule')}, "
        f"{checked:,} with a check, "
        f"and {'updated' if written else 'update'} {len(done.updated):,}. No instruction file is changed."
    )
