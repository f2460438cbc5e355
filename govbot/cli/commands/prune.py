"""`govbot prune`."""

from pathlib import Path
from typing import Annotated

import typer

from govbot.bot.cycle import cycle_here
from govbot.cli.options import AsJson, AsOf, DryRun
from govbot.cli.output import note, print_json, say
from govbot.cli.reviews import print_gathered, print_outcome
from govbot.dates import today
from govbot.reviews.applying import prune
from govbot.reviews.prune.formats import FORMATS, as_markdown
from govbot.work_tree import WorkTree


def command(
    output: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Also save the report: a .md, .json, .csv or .html file, or a folder for all four.",
        ),
    ] = None,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Open the quarter's pull request: a report on the whole set, and on the rules that could go.

    `--as-of` implies `--dry-run`, which prints the report.
    Example: `govbot prune --dry-run --output report.html`
    """
    for path in output or ():
        if path.suffix and path.suffix not in FORMATS and not path.is_dir():
            raise typer.BadParameter(
                f"{path} must end in one of {', '.join(FORMATS)}.", param_hint="--output"
            )
    dry_run = dry_run or as_of is not None
    (report, outcome), gathered = cycle_here(WorkTree(), prune, as_of or today(), dry_run)
    for path in output or ():
        for file in (
            [path] if path.suffix in FORMATS else [path / f"{report.quarter}{end}" for end in FORMATS]
        ):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(FORMATS[file.suffix](report).encode())
            note(f"Saved {file}.")
    if as_json:
        print_json(report)
    else:
        if dry_run:
            say(as_markdown(report))
        print_outcome(outcome, dry_run, in_full=False)
    print_gathered(gathered)
