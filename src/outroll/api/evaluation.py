"""`outroll.Evaluation`."""

import os
from dataclasses import dataclass, field
from typing import Any

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.unranked import Unranked
from outroll.report.page.theme import Theme
from outroll.tables.write.output_kinds import PAGE
from outroll.tables.write.writing import guarding


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Assessment):
    """The verdicts and figures for one or more models. `best` and `[name]` give one model's."""

    _theme: Theme = field(default=Theme(), kw_only=True)
    # The library of the frame that was judged, if it was one.
    _backend: str | None = field(default=None, kw_only=True)

    def to_html(
        self,
        path: str | os.PathLike[str],
        *,
        rows: bool = True,
        features: bool = False,
        title: str | None = None,
        currency: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the report as one page that works offline.

        It shows a sample of scored rows unless `rows` is false, and their other columns only if
        `features` is true. `title` and `currency` replace those given to `evaluate` or `train`.
        A file that is no page of outroll's is replaced only if `overwrite` is true.
        """
        from outroll.report.page.report import write_page

        theme = Theme(
            self._theme.title if title is None else title,
            self._theme.currency if currency is None else currency,
        )
        with guarding(path, PAGE, self._provenance.inputs, overwrite):
            write_page(self, path, theme, rows, features)

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: the JSON document that the command line prints."""
        from outroll.report.paper.contents import publication

        text = None if isinstance(self.best, Unranked) else publication(self).to_dict()
        return super().to_dict() | {"publication": text}

    def to_frame(self, kind: str = "figures", *, backend: str | None = None) -> Any:
        """A frame of "figures", "curves", "thresholds", "deciles", "grades" or "comparisons".

        `backend` is "pandas", "polars" or "pyarrow". Left out, it is the library of the data that
        was judged, or else the first of those that is installed. Four counts, and a result with a
        control group, have "figures" alone.
        """
        from outroll.report.frames import as_table
        from outroll.tables.backends import native_frame

        return native_frame(as_table(self, kind), backend or self._backend)

    def plot(self, kind: str = "roc", model: str | None = None) -> Any:
        """An Altair chart, of all models or of one. Its `save` writes PNG, SVG or PDF.

        A result with a control group has the kind "qini" alone, and four counts have no chart.
        """
        from outroll.report.charts.plot import plot

        return plot(self, kind, model)

    def to_text(self, *, full: bool = False) -> str:
        """What the terminal shows: one screen, or with `full` every figure and finding."""
        from outroll.report.terminal.report import as_text

        return as_text(self, full)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        auc = "" if self.best.auc.value is None else f", AUC {self.best.auc}"
        return f"<Evaluation of {self.rows:,} rows; best {self.best.name!r}{auc}>"

    def _repr_html_(self) -> str:
        from outroll.report.page.report import notebook_html

        return notebook_html(self, self._theme)
