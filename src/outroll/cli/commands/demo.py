"""`outroll demo`."""

import sys
from pathlib import Path

import outroll
from outroll.cli.output import finish, print_result, tell
from outroll.messages.shell import shell_word

_INTRODUCTION = """\
A bike shop has 10,000 customers, and one in ten buys a bike. Whom should it
write to, if a buyer earns 120 and a letter costs 8?
The data is synthetic: generated just now, and describing no real people.
"""


def command(
    *, report: Path, out: Path | None, overwrite: bool, seed: int, json: bool, full: bool
) -> None:
    """Run the bike-shop example from start to finish, on synthetic customers."""
    from outroll.api.outputs.checks import check_outputs
    from outroll.api.synthetic import LABEL, bike_shop
    from outroll.tables.read.reading import open_table
    from outroll.tables.write.output_kinds import table_kind
    from outroll.tables.write.writing import guarding, together, write_table

    check_outputs({"out": out, "report": report}, (), overwrite)
    print(_INTRODUCTION, file=sys.stderr if json else sys.stdout, flush=True)
    table = open_table(bike_shop())
    table.name = "synthetic bike-shop customers"
    run = outroll.train(table, LABEL, earns=120, costs=8, seed=seed)
    name, label = (str(out), LABEL) if out else ("YOUR-TABLE.csv", "COLUMN")
    step = f"outroll train {shell_word(name)} --label {label}"
    printed = _INTRODUCTION.count("\n") + 1
    with together():
        if out is not None:
            with guarding(out, table_kind(out), overwrite=overwrite):
                write_table(out, [table.to_arrow()])
        run.evaluation.to_html(report, features=True, overwrite=overwrite)
        print_result(run.evaluation, json, full=full, step=step, printed=printed)
    finish(run.evaluation, report)
    if out is not None:
        tell(f"The synthetic table is in {out}.")
    if json or full:
        tell(f"Next: {step}")
