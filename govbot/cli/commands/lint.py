"""`govbot lint`."""

from typing import Annotated

import typer

from govbot.cli.options import AsJson, AsOf
from govbot.cli.output import paint, print_json, say, say_painted
from govbot.dates import today
from govbot.lint import lint, write_defaults
from govbot.store.opening import open_store
from govbot.text import plural
from govbot.work_tree import WorkTree


def command(
    fix: Annotated[
        bool, typer.Option("--fix", help="Write the defaults and pinned values into the files.")
    ] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Find what is wrong or missing in the rules, policies and prompts.

    Exits 1 for an error, and 2 for something that cannot be read. Example: `govbot lint --fix`
    """

    work_tree, day = WorkTree(), as_of or today()
    work_tree.files_with_rules()
    with open_store(work_tree) as store:
        fixed = write_defaults(store, work_tree, day) if fix else []
        problems = lint(store, work_tree, day)
    warnings = sum(problem.level == "warning" for problem in problems)
    if as_json:
        print_json({"problems": problems, "fixed": fixed})
    else:
        for path in fixed:
            say(f"Updated {path}.")
        for problem in problems:
            level = paint("warning", "yellow") if problem.level == "warning" else paint("error", "red")
            say_painted([f"{level} {paint(str(problem))}"])
        say(f"{plural(len(problems) - warnings, 'error')}, {plural(warnings, 'warning')}.")
    levels = {problem.level for problem in problems}
    raise typer.Exit(2 if "fault" in levels else 1 if "error" in levels else 0)
