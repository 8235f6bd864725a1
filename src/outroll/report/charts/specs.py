"""Every chart as an Altair specification.

For the page, a chart reads named data sets and its axes span the parameters `xSpan` and `ySpan`.
The page swaps them as the reader goes, and draws the `MOVING_SETS`, which follow its slider,
itself. `plot` puts a `Filling` in place of the data sets.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from outroll.messages.terms import Terms
from outroll.report.charts.kinds import (
    COLOURS,
    GUIDES,
    KINDS,
    METRIC_LINES,
    MOVING_SETS,
    OVERLAP,
    QINI,
    ROOT_SCALE_UP_TO,
    Axis,
    ChartKind,
    legend_entry,
)

# Even ticks would leave most of a root scale bare. These are times its end's power of ten.
_ROOT_TICKS = (0, 0.01, 0.1, 0.5, 1, 2, 5)
_DASHES = ((1, 0), (8, 3), (3, 2), (8, 3, 2, 3))


@dataclass(frozen=True)
class Look:
    """Colours. `series` are the values of the field of that name, in colour order."""

    series: Sequence[str]
    colours: Sequence[str] = COLOURS
    ink: str = "#1c2330"
    muted: str = "#5b6472"
    grid: str = "#e6e8ec"
    surface: str = "#ffffff"
    positive: str = COLOURS[0]
    negative: str = COLOURS[4]
    # None leaves the legends, and the placeholders in the titles, to the page.
    terms: Terms | None = Terms.PLAIN


# The page's style sheet gives these their values, so dark mode and print need no redrawing.
PAGE_LOOK = Look(
    series=[str(slot) for slot in range(len(COLOURS))],
    colours=[f"var(--series-{slot})" for slot in range(len(COLOURS))],
    ink="var(--ink)",
    muted="var(--muted)",
    grid="var(--grid)",
    surface="var(--card)",
    positive="var(--positive)",
    negative="var(--negative)",
    terms=None,
)


@dataclass(frozen=True)
class Filling:
    """The rows of each data set, and the ends of the x and y axes."""

    rows: Mapping[str, list[dict[str, Any]]]
    spans: Mapping[str, list[float]]


def chart(name: str, look: Look, filling: Filling | None = None) -> Any:
    parts = _Parts((KINDS | {"overlap": OVERLAP, "qini": QINI})[name], look, filling)
    layers = {
        "roc": parts.roc,
        "scores": parts.scores,
        "overlap": parts.scores,
        "metrics": parts.metrics,
        "calibration": parts.calibration,
        "net-benefit": parts.banded,
        "qini": parts.banded,
        "importance": parts.importance,
    }.get(name, parts.curves)()
    if filling is None:
        layers = [layer for layer in layers if layer.data.name not in MOVING_SETS]
    layered = alt.LayerChart(layer=layers, view=alt.ViewBackground(stroke=None))
    if filling is not None:
        return layered
    return layered.add_params(*(alt.param(name=f"{axis}Span", value=[0, 1]) for axis in "xy"))


class _Parts:
    """Styles are set on each part, since a chart with a `config` cannot be set beside another."""

    def __init__(self, kind: ChartKind, look: Look, filling: Filling | None) -> None:
        self.kind, self.look, self.filling = kind, look, filling
        # These may show only a part of their data.
        self.is_clipped = kind in (KINDS["calibration"], KINDS["net-benefit"])
        self.x = self._position("x", kind.x, labelFlush=False, labelSeparation=4)
        self.y = self._position("y", kind.y)

    def curves(self) -> list[Any]:
        return [self._guides(), *self._lines(self.look.series), self._marker(self.look.series)]

    def roc(self) -> list[Any]:
        look = self.look
        dice_band = self._from("dice_band").mark_area(color=look.muted, opacity=0.13, clip=True)
        rolls = self._from("rolls").mark_line(color=look.muted, strokeWidth=1, opacity=0.75)
        crosses = self._from("crosses").encode(self.x, self.y)
        return [
            dice_band.encode(self.x, self.y, y2="y2:Q"),
            self._band(),
            self._guides(),
            rolls.encode(self.x, self.y, detail="line:N", order="step:Q"),
            *self._lines(look.series),
            crosses.mark_point(
                shape="M-1,-1L1,1M-1,1L1,-1", size=50, color=look.ink, strokeWidth=1.4, opacity=1
            ),
            crosses.mark_text(
                align="left", baseline="top", dx=7, dy=5, fontSize=11, color=look.ink
            ).encode(text="text:N"),
            self._marker(look.series),
        ]

    def metrics(self) -> list[Any]:
        series = list(METRIC_LINES.values())
        return [self._guides(), *self._lines(series), self._cut(), self._marker(series)]

    def calibration(self) -> list[Any]:
        colour = self._colour(self.look.series)
        bins = self._from("bins").encode(self.x, self.y, color=colour)
        ranges = self._from("ranges").mark_rule(opacity=0.55, strokeWidth=1.5, clip=True)
        return [
            self._band(),
            self._guides(),
            self._cut(),
            ranges.encode(self.x, self.y, y2="y2:Q", color=colour),
            *self._lines(self.look.series),
            bins.mark_circle(size=45, opacity=1),
        ]

    def banded(self) -> list[Any]:
        return [self._band(), *self.curves()]

    def scores(self) -> list[Any]:
        """Positives stand on the axis and negatives hang from it. What is not flagged is pale."""
        look = self.look
        unsigned = f"format(abs(datum.value), '{self.kind.y.format}')"
        self.y = self._position("y", self.kind.y, labelExpr=unsigned, labelOverlap="greedy")
        bars = self._from("bars").mark_rect(
            color=alt.expr(f"datum.y > 0 ? '{look.positive}' : '{look.negative}'"), xOffset=0.5
        )
        veil = self._from("cut").mark_rect(color=look.surface, opacity=0.58, clip=True, x2=0)
        corners = self._from("corners").mark_text(
            x=alt.expr("datum.flagged ? width - 4 : 4"),
            y=alt.expr("datum.positive ? 10 : height - 10"),
            align=alt.expr("datum.flagged ? 'right' : 'left'"),
            limit=alt.expr("width / 2 - 8"),
            color=look.ink,
            fontSize=12,
            fontWeight=600,
        )
        return [
            bars.encode(self.x, self.y, x2="x2:Q", y2=alt.datum(0)),
            veil.encode(self.x),
            *([self._guides()] if self.kind.guides else []),
            self._cut(),
            corners.encode(text="text:N"),
        ]

    def importance(self) -> list[Any]:
        axis = self._axis(title=None, labelLimit=0)
        # Long names leave the bars less room than the title needs.
        x = self._position("x", self.kind.x, labelFlush=False, labelSeparation=4, titleAnchor="end")
        bars = self._from("bars").encode(x, alt.Y("text:N", sort=None, axis=axis))
        return [
            bars.mark_bar(color=self.look.positive, opacity=0.8, height=14),
            bars.mark_rule(color=self.look.ink, strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        ]

    def _colour(self, series: Sequence[str]) -> Any:
        colours = self.look.colours
        cycled = [colours[place % len(colours)] for place in range(len(series))]
        scale = alt.Scale(domain=list(series), range=cycled)
        worded = self._worded(series) if self.kind is KINDS["metrics"] else {}
        return alt.Color(
            "series:N", scale=scale, legend=self._legend(symbolStrokeWidth=2, **worded)
        )

    def _lines(self, series: Sequence[str]) -> list[Any]:
        """Models other than the one in view are `faint`. Dashes take over when colours run out."""
        dashes = str([list(dash) for dash in _DASHES])
        line = self._from("lines").mark_line(
            interpolate=self.kind.interpolate,
            strokeJoin="round",
            strokeWidth=alt.expr("datum.faint ? 1.25 : 2.25"),
            strokeOpacity=alt.expr("datum.faint ? 0.7 : 1"),
            strokeDash=alt.expr(f"{dashes}[floor(datum.line / {len(COLOURS)}) % {len(_DASHES)}]"),
            clip=self.is_clipped,
        )
        colour = self._colour(series)
        return [line.encode(self.x, self.y, color=colour, detail="line:N", order="step:Q")]

    def _band(self) -> Any:
        band = self._from("band").mark_area(opacity=0.18, clip=self.is_clipped)
        return band.encode(self.x, self.y, y2="y2:Q", color=self._colour(self.look.series))

    def _guides(self) -> Any:
        names = list(self.kind.guides)
        dash = alt.StrokeDash(
            "guide:N",
            scale=alt.Scale(domain=names, range=[list(GUIDES[name]) for name in names]),
            legend=self._legend(
                symbolStrokeColor=self.look.muted, symbolStrokeWidth=1.25, **self._worded(names)
            ),
        )
        line = self._from("guides").mark_line(color=self.look.muted, strokeWidth=1.25, clip=True)
        return line.encode(self.x, self.y, strokeDash=dash, detail="line:N", order="step:Q")

    def _marker(self, series: Sequence[str]) -> Any:
        dot = self._from("marker").mark_circle(
            size=150, opacity=1, stroke=self.look.surface, strokeWidth=2, clip=self.is_clipped
        )
        return dot.encode(self.x, self.y, color=self._colour(series))

    def _cut(self) -> Any:
        rule = self._from("cut").mark_rule(
            color=self.look.ink, strokeWidth=1.5, clip=self.is_clipped
        )
        return rule.encode(self.x)

    def _from(self, name: str) -> Any:
        if self.filling is not None:
            return alt.Chart({"values": self.filling.rows.get(name, [])})
        return alt.Chart(alt.NamedData(name))

    def _position(self, field: str, axis: Axis, **labels: Any) -> Any:
        span = {"expr": f"{field}Span"} if self.filling is None else self.filling.spans[field]
        scale = {"domain": span, "type": axis.scale, "nice": False, "zero": False}
        labels["tickCount"] = len(_ROOT_TICKS) if axis.scale == "pow" else 5
        if axis.scale == "pow":
            end = f"{field}Span[1]" if self.filling is None else self.filling.spans[field][1]
            is_root, decade = f"{end} <= {ROOT_SCALE_UP_TO}", f"pow(10, floor(log({end}) / LN10))"
            ticks = ", ".join(f"{times} * {decade}" for times in _ROOT_TICKS)
            scale["exponent"] = {"expr": f"{is_root} ? 0.5 : 1"}
            labels |= {
                "values": {"expr": f"{is_root} ? [{ticks}] : null"},
                "labelOverlap": "greedy",
            }
        title = self.look.terms.say(axis.title) if self.look.terms else axis.title
        channel: Any = alt.X if field == "x" else alt.Y
        return channel(
            f"{field}:Q",
            scale=scale,
            axis=self._axis(title=title, format=axis.format, **labels),
            stack=None,
        )

    def _axis(self, **particular: Any) -> Any:
        look = self.look
        labels = {"labelColor": look.muted, "labelFontSize": 12, "labelPadding": 6}
        title = {"titleColor": look.ink, "titleFontSize": 12, "titleFontWeight": 500}
        lines = {"gridColor": look.grid, "domain": False, "ticks": False}
        return {**labels, **title, "titlePadding": 8, **lines, **particular}

    def _worded(self, entries: Sequence[str]) -> dict[str, str]:
        """Has a legend of our own words show them in the reader's terms."""
        labels = {one: legend_entry(one, self.look.terms or Terms.PLAIN) for one in entries}
        return {"labelExpr": f"{labels}[datum.label]"}

    def _legend(self, **particular: Any) -> Any:
        labels = {"title": None, "labelColor": self.look.ink, "labelFontSize": 12}
        symbols = {"symbolType": "stroke", "symbolSize": 500, "symbolOpacity": 1, "symbolLimit": 0}
        return {**labels, "labelLimit": 0, **symbols, **particular} if self.look.terms else None
