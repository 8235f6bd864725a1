"""`outroll playground`."""

from pathlib import Path

from outroll.cli import options as flag
from outroll.cli.output import tell


def command(out: flag.Page = Path("outroll-playground.html")) -> None:
    """Write a page for learning how threshold, overlap and ROC curve relate."""
    from outroll.report.page.playground import write_playground

    write_playground(out)
    tell(f"The playground is in {out}; open it in a browser.")
