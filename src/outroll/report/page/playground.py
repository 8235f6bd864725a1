"""A page for learning, made of the report's parts."""

import os

from outroll.report.page.document import document, save


def write_playground(path: str | os.PathLike[str]) -> None:
    save(document("playground.html", ["playground"], {}), path)
