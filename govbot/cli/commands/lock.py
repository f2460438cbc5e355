"""`govbot lock`."""

from typing import Annotated

import typer

from govbot.cli.options import AsJson
from govbot.cli.output import complain, exit_if_faults, print_json, say
from govbot.rules.compile import compile_rules
from govbot.rules.lock import contract_version, is_fresh, render_lock
from govbot.rules.lock_style import STYLE_FILES, first_style, style_of
from govbot.text import plural
from govbot.work_tree import WorkTree


def command(
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if it is stale.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compile the rules, with their policy values, into the lock file.

    Example: `govbot lock --check`
    """

    work_tree = WorkTree()
    files, path = work_tree.files_with_rules(), work_tree.layout.lock_file
    rules = compile_rules(files, work_tree.settings)
    exit_if_faults(rules.faults)
    if rules.problems:
        complain("\n".join(map(str, rules.problems)))
        raise typer.Exit(1)
    fresh = path in files and is_fresh(files[path], rules.rules)
    if not fresh and not check:
        style = style_of(files[path]) if path in files else first_style(work_tree.tree().read(STYLE_FILES))
        work_tree.write({path: style.apply(render_lock(rules.rules))})
    if as_json:
        print_json({"path": path, "was_fresh": fresh, "contract_version": contract_version(rules.rules)})
    elif fresh:
        say(f"{path} is up to date.")
    elif check:
        say(f"{path} is {'stale' if path in files else 'missing'}. Run `govbot lock`.")
    else:
        say(f"Wrote {plural(len(rules.rules), 'rule')} to {path}.")
    raise typer.Exit(1 if check and not fresh else 0)
