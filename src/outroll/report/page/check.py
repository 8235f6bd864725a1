"""A check as one page. Its charts are plain SVG, so it needs no script."""

from collections.abc import Iterable
from pathlib import Path

from outroll.messages.fields import PERSONAL
from outroll.monitoring.drift.population import Band, Shift
from outroll.monitoring.verdicts import Verdicts
from outroll.report.charts.check import timelines
from outroll.report.content import check as wording
from outroll.report.content import figures
from outroll.report.content.advice import advice_answer
from outroll.report.content.tables import check as tables
from outroll.report.page.document import save, still_document
from outroll.report.page.theme import Theme
from outroll.tables.write.writing import AnyPath, check_output

_MOST_BANDS = 12


def write_page(check: Verdicts, path: AnyPath, theme: Theme, inputs: Iterable[Path]) -> None:
    check_output(path, inputs)
    html = still_document(
        "check.html",
        check=check,
        warnings=[one.without(PERSONAL) for one in figures.warnings(check.findings)],
        notes=[one.without(PERSONAL) for one in figures.notes(check.findings)],
        theme=theme,
        wording=wording,
        advice=advice_answer(check),
        timelines=timelines(check),
        shown_bands=_shown_bands,
        tables=tables,
    )
    save(html, path, inputs)


def _shown_bands(shift: Shift) -> list[Band]:
    """Of many categories, those that moved most, and the others as one."""
    bands = list(shift.bands)
    if len(bands) <= 2 * _MOST_BANDS:
        return bands
    bands.sort(key=lambda band: -abs(band.now - band.before))
    rest = bands[_MOST_BANDS:]
    before, now = sum(band.before for band in rest), sum(band.now for band in rest)
    return [*bands[:_MOST_BANDS], Band(f"{len(rest)} others", before, now)]
