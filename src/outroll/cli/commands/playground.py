"""`outroll playground`."""

from pathlib import Path

from outroll.cli.output import tell
from outroll.tables.write.output_kinds import PAGE
from outroll.tables.write.writing import guarding


def command(*, out: Path, overwrite: bool) -> None:
    """Write a page for learning how threshold, overlap and ROC curve relate."""
    from outroll.report.page.playground import write_playground

    with guarding(out, PAGE, overwrite=overwrite):
        write_playground(out)
    tell(f"The playground is in {out}; open it in a browser.")
