"""Every chart as an Altair specification without data.

A chart reads named data sets, and its axes span the parameters `xSpan` and `ySpan`. `plot` fills
them in once. The page swaps them as the reader goes, and a slider step touches only those named
`marker`, `cut` and `corners`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from outroll.report.chart_kinds import COLOURS, GUIDES, KINDS, METRIC_LINES, OVERLAP, Axis, Kind

_DASHES = ((1, 0), (8, 3), (3, 2), (8, 3, 2, 3))


@dataclass(frozen=True)
class Look:
    """Colours and lettering. `series` are the values of the field of that name, in colour order."""

    series: Sequence[str]
    colours: Sequence[str] = COLOURS
    ink: str = "#1c2330"
    muted: str = "#5b6472"
    grid: str = "#e6e8ec"
    surface: str = "#ffffff"
    positive: str = COLOURS[0]
    negative: str = COLOURS[4]
    font: str = "Helvetica, Arial, 'Liberation Sans', sans-serif"
    legends: bool = True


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
    font="system-ui, sans-serif",
    legends=False,
)


def chart(name: str, look: Look, spans: Sequence[Sequence[float]] = ((0, 1), (0, 1))) -> Any:
    kind = OVERLAP if name == "overlap" else KINDS[name]
    parts = _Parts(kind, look)
    layers = {
        "roc": parts.roc,
        "scores": parts.scores,
        "overlap": parts.scores,
        "metrics": parts.metrics,
        "calibration": parts.calibration,
        "importance": parts.importance,
    }.get(name, parts.curves)()
    params = [
        alt.param(name=key, value=list(span))
        for key, span in zip(("xSpan", "ySpan"), spans, strict=True)
    ]
    return alt.LayerChart(layer=layers, config=_config(look)).add_params(*params)


def _config(look: Look) -> Any:
    lettering = {"labelColor": look.muted, "labelFontSize": 12, "titleFontSize": 12}
    return {
        "font": look.font,
        "aria": False,
        "view": {"stroke": None},
        "axis": lettering
        | {"titleColor": look.ink, "titleFontWeight": 500, "titlePadding": 8, "labelPadding": 6}
        | {"gridColor": look.grid, "domain": False, "ticks": False, "tickCount": 5},
        "legend": lettering
        | {"disable": not look.legends, "labelColor": look.ink, "labelLimit": 260, "title": None}
        | {"symbolType": "stroke", "symbolSize": 500, "symbolStrokeWidth": 2, "symbolOpacity": 1}
        | {"symbolLimit": 0},
    }


class _Parts:
    def __init__(self, kind: Kind, look: Look) -> None:
        self.kind, self.look = kind, look
        self.x, self.y = _position(alt.X, "x", kind.x), _position(alt.Y, "y", kind.y)

    def curves(self) -> list[Any]:
        return [self._guides(), *self._lines(self.look.series), self._marker(self.look.series)]

    def roc(self) -> list[Any]:
        look, colour = self.look, self._colour(self.look.series)
        dice_band = _from("dice_band").mark_area(color=look.muted, opacity=0.13, clip=True)
        band = _from("band").mark_area(opacity=0.18)
        rolls = _from("rolls").mark_line(color=look.muted, strokeWidth=1, opacity=0.75)
        crosses = _from("crosses").encode(self.x, self.y)
        return [
            dice_band.encode(self.x, self.y, y2="y2:Q"),
            band.encode(self.x, self.y, y2="y2:Q", color=colour),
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
        bins = _from("bins").encode(self.x, self.y, color=colour)
        ranges = _from("ranges").mark_rule(opacity=0.55, strokeWidth=1.5)
        return [
            self._guides(),
            self._cut(),
            ranges.encode(self.x, self.y, y2="y2:Q", color=colour),
            *self._lines(self.look.series),
            bins.mark_circle(size=45, opacity=1),
        ]

    def scores(self) -> list[Any]:
        """Positives stand on the axis and negatives hang from it. What is not flagged is pale."""
        look = self.look
        unsigned = f"format(abs(datum.value), '{self.kind.y.format}')"
        self.y = _position(alt.Y, "y", self.kind.y, labelExpr=unsigned, labelOverlap="greedy")
        bars = _from("bars").mark_rect(
            color=alt.expr(f"datum.y > 0 ? '{look.positive}' : '{look.negative}'"), xOffset=0.5
        )
        veil = _from("cut").mark_rect(color=look.surface, opacity=0.58, clip=True, x2=0)
        corners = _from("corners").mark_text(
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
        axis = alt.Axis(title=None, labelLimit=125 if not self.look.legends else 260)
        bars = _from("bars").encode(self.x, alt.Y("text:N", sort=None, axis=axis))
        return [
            bars.mark_bar(color=self.look.positive, opacity=0.8, height=14),
            bars.mark_rule(color=self.look.ink, strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        ]

    def _colour(self, series: Sequence[str]) -> Any:
        colours = self.look.colours
        cycled = [colours[place % len(colours)] for place in range(len(series))]
        return alt.Color("series:N", scale=alt.Scale(domain=list(series), range=cycled))

    def _lines(self, series: Sequence[str]) -> list[Any]:
        """Models other than the one in view are `faint`. Dashes take over when colours run out."""
        dashes = str([list(dash) for dash in _DASHES])
        line = _from("lines").mark_line(
            interpolate=self.kind.interpolate,
            strokeJoin="round",
            strokeWidth=alt.expr("datum.faint ? 1.25 : 2.25"),
            strokeOpacity=alt.expr("datum.faint ? 0.7 : 1"),
            strokeDash=alt.expr(f"{dashes}[floor(datum.line / {len(COLOURS)}) % {len(_DASHES)}]"),
            clip=self.kind is KINDS["net-benefit"],
        )
        colour = self._colour(series)
        return [line.encode(self.x, self.y, color=colour, detail="line:N", order="step:Q")]

    def _guides(self) -> Any:
        names = list(self.kind.guides)
        dash = alt.StrokeDash(
            "guide:N",
            scale=alt.Scale(domain=names, range=[list(GUIDES[name]) for name in names]),
            legend=alt.Legend(symbolStrokeColor=self.look.muted, symbolStrokeWidth=1.25),
        )
        line = _from("guides").mark_line(color=self.look.muted, strokeWidth=1.25, clip=True)
        return line.encode(self.x, self.y, strokeDash=dash, detail="line:N", order="step:Q")

    def _marker(self, series: Sequence[str]) -> Any:
        dot = _from("marker").mark_circle(
            size=150, opacity=1, stroke=self.look.surface, strokeWidth=2
        )
        return dot.encode(self.x, self.y, color=self._colour(series))

    def _cut(self) -> Any:
        return _from("cut").mark_rule(color=self.look.ink, strokeWidth=1.5).encode(self.x)


def _from(name: str) -> Any:
    return alt.Chart(alt.NamedData(name))


def _position(channel: Any, field: str, axis: Axis, **labels: Any) -> Any:
    return channel(
        f"{field}:Q",
        scale={
            "domain": {"expr": f"{field}Span"},
            "type": axis.scale,
            "nice": False,
            "zero": False,
        },
        axis={"title": axis.title, "format": axis.format, **labels},
        stack=None,
    )
