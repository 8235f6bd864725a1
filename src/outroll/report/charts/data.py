"""What each kind of chart shows of one model, as the data sets that specs.py names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from outroll.evaluation.basis import HUNDREDTHS
from outroll.evaluation.figures import sweep
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.trained.summary import Importance, RuleCurve
from outroll.messages.text import printable
from outroll.report.charts import kinds
from outroll.report.charts.histogram import Histogram, histogram
from outroll.report.content.names import short_names
from outroll.report.content.thresholds import threshold_label
from outroll.stats.calibration.binning import crowded_end
from outroll.stats.money.money import net_benefit
from outroll.stats.tally import metrics
from outroll.stats.tally.metrics import Matrix
from outroll.stats.tally.outline import as_ends, coarse_ends
from outroll.stats.tally.tally import Array

CURVE_STEPS = 128
# A cross's label, as shares of the smallest ROC chart's side, and how far right it may reach.
LABEL_HEIGHT, LETTER_WIDTH, LABEL_EDGE = 0.055, 0.035, 1.06
FEATURES_DRAWN = 20

# Columns of one length; a single value stands for a column full of it.
Points = dict[str, Any]


@dataclass
class Drawing:
    """`sets` stay as they are. `moving` are those at the model's threshold.

    Under `lower` an axis of scores runs downwards, so what is flagged is always on the right.
    """

    sets: dict[str, list[Points]]
    moving: dict[str, list[Points]] = field(default_factory=dict)
    x_span: Sequence[float] | Array = (0, 1)
    y_span: Sequence[float] = (0, 1)


class Drawings:
    def __init__(self, model: ModelResult, series: str, line: int) -> None:
        """`series` picks the colour, and `line` is the model's place among those drawn."""
        self.model, self.basis, self.whose = model, model._basis, {"series": series, "line": line}
        outline, prevalence = self.basis.outline, model._basis.options.prevalence
        tenths = outline.cut(np.append(sweep.table_thresholds(self.basis), model._cutoff))
        self.cuts = np.append(0, as_ends(len(outline), coarse_ends(outline, CURVE_STEPS), tenths))
        self.restated = self.basis.matrices.restated(prevalence)
        self.along = self.restated.at(self.cuts)
        self.now = self.restated.at(outline.cut(np.array([model._cutoff])))
        self._is_p = self.basis.is_probability
        self.base_rate = float(self.now.positives[0] / self.now.total[0])

    def of(self, kind: str) -> Drawing | None:
        """None if this model has no such chart."""
        drawing: Drawing | None = getattr(self, f"_{kind.replace('-', '_')}")()
        return drawing

    @cached_property
    def histogram(self) -> Histogram:
        return histogram(self.basis)

    def _curve(self, x: Callable[[Matrix], Array], y: Callable[[Matrix], Array]) -> Drawing:
        return Drawing(
            {"lines": [self.whose | {"x": x(self.along), "y": y(self.along)}]},
            {"marker": [self.whose | {"x": x(self.now), "y": y(self.now)}]},
        )

    def _roc(self) -> Drawing:
        drawing, band = self._curve(metrics.fallout, metrics.recall), self.model.roc_band
        reach = self.model.dice.band or 0
        drawing.sets |= {
            "guides": [_guide(kinds.DICE, [0, 1], [0, 1])],
            "dice_band": [{"x": [0, 1], "y": [-reach, 1 - reach], "y2": [reach, 1 + reach]}],
            "crosses": [self._crosses()],
        }
        if band is not None:
            ends = {"x": band["fallout"], "y": band["low"], "y2": band["high"]}
            drawing.sets["band"] = [self.whose | ends]
        return drawing

    def _crosses(self) -> Points:
        rows = [row for row in self.model.thresholds[1:] if row["threshold"] < 1 or not self._is_p]
        # `taken` is where the last label ends. The curve only rises, and goes only to the right.
        places, texts, taken = [], [], complex(LETTER_WIDTH, 0)
        for row in reversed(rows):
            places.append(place := complex(row["fallout"], row["recall"]))
            text = threshold_label(self.model, row["threshold"])
            end = place + LETTER_WIDTH * (len(text) + 1)
            is_clear = place.real > taken.real or place.imag > taken.imag + LABEL_HEIGHT
            has_room = is_clear and end.real < LABEL_EDGE
            texts.append(text if has_room else "")
            taken = end if has_room else taken
        return {"x": np.real(places), "y": np.imag(places), "text": texts}

    def _precision_recall(self) -> Drawing:
        drawing = self._curve(metrics.recall, metrics.precision)
        # Flagging nobody has no precision; the first step reaches back to the axis.
        precisions = drawing.sets["lines"][0]["y"]
        precisions[0] = precisions[1]
        drawing.sets["guides"] = [_guide(kinds.DICE, [0, 1], self.base_rate)]
        return drawing

    def _gains(self) -> Drawing:
        drawing = self._curve(metrics.flagged_share, metrics.recall)
        drawing.sets["guides"] = [
            _guide(kinds.DICE, [0, 1], [0, 1]),
            _guide(kinds.PERFECT, [0, self.base_rate, 1], [0, 1, 1]),
        ]
        return drawing

    def _lift(self) -> Drawing:
        drawing = self._curve(metrics.flagged_share, metrics.lift)
        drawing.sets["guides"] = [_guide(kinds.DICE, [0, 1], 1)]
        drawing.y_span = 0, 1.05 * np.nanmax(metrics.lift(self.restated))
        return drawing

    def _profit(self) -> Drawing | None:
        values, money = self.model._basis.options.values, self.model.money
        if values is None or money is None:
            return None
        drawing = self._curve(metrics.flagged_share, values.profit)
        drawing.sets["guides"] = [
            _guide(kinds.DICE, [0, 1], [money.nobody, money.everybody]),
            _guide(kinds.EVERYBODY, [0, 1], money.everybody),
            _guide(kinds.NOBODY, [0, 1], money.nobody),
        ]
        drawing.y_span = _padded(values.profit(self.restated))
        return drawing

    def _scores(self) -> Drawing:
        edges, (positives, negatives), _ = self.histogram
        span = edges[[0, -1]]
        even = (np.ptp(span) if self._is_p else 1) / (len(edges) - 1)
        cut, (edges, span) = self._cut(span), map(self.basis.as_given, (edges, span))
        bars = [{"x": edges[:-1], "x2": edges[1:], "y": side} for side in (positives, -negatives)]
        # Random scores spread both classes evenly over whatever range they are drawn from.
        guides = [_guide(kinds.RANDOM, span, side * even) | {"line": side} for side in (1, -1)]
        top, bottom = (1.5 * max(side.max(), even) for side in (positives, negatives))
        reach = max(top, bottom)
        return Drawing(
            {"bars": bars, "guides": guides},
            cut,
            span,
            (-max(bottom, reach / 3), max(top, reach / 3)),
        )

    def _metrics(self) -> Drawing:
        span, outline = self.histogram.edges[[0, -1]], self.basis.outline
        inner = np.append(outline.thresholds[self.cuts], HUNDREDTHS if self._is_p else ())
        inner = inner[(inner > span[0]) & (inner < span[1])]
        # The ends of a trimmed axis may lie inside a merged cell; they are only drawn, never read.
        x = np.unique([*span, *inner])
        along, moving = self.restated.at(outline.cut(x)), self._cut(span)
        x, span = map(self.basis.as_given, (x, span))
        lines, moving["marker"] = [], []
        for line, (key, title) in enumerate(kinds.METRIC_LINES.items()):
            whose, compute = {"series": title, "line": line}, metrics.METRICS[key].compute
            lines.append(whose | {"x": x, "y": compute(along)})
            moving["marker"].append(whose | moving["cut"][0] | {"y": compute(self.now)})
        guides = [
            _guide(kinds.DICE_RECALL, x, metrics.flagged_share(along)),
            _guide(kinds.DICE_PRECISION, span, self.base_rate),
        ]
        return Drawing({"lines": lines, "guides": guides}, moving, span)

    def _calibration(self) -> Drawing | None:
        if self.model.calibration is None:
            return None
        bins, curve = self.model.calibration.bins, self.model.calibration.curve
        x, seen = [part.mean_score for part in bins], [part.observed for part in bins]
        points = self.whose | {"x": x, "y": [figure.value for figure in seen]}
        ranges = {"x": x, "y": [figure.low for figure in seen], "y2": [f.high for f in seen]}
        sets = {"lines": [points], "bins": [points], "ranges": [self.whose | ranges]}
        if curve is not None:
            along = self.whose | {"x": curve["score"]}
            sets["lines"] = [along | {"y": curve["observed"], "smoothed": True}]
            sets["band"] = [along | {"y": curve["low"], "y2": curve["high"]}]

        span, drawn = (0.0, 1.0), [*x, *map(float, seen)]
        if self._crowded_end == 0:
            span = 0, min(1.25 * max(drawn) or 1, kinds.ROOT_SCALE_UP_TO)
        elif self._crowded_end == 1:
            span = max(1 - 1.25 * (1 - min(drawn) or 1), 0), 1
        guides = [_guide(kinds.DICE, [0, 1], self.base_rate), _guide(kinds.PERFECT, [0, 1], [0, 1])]
        return Drawing(sets | {"guides": guides}, self._cut(np.array([0, 1])), span, span)

    @cached_property
    def _crowded_end(self) -> int | None:
        return crowded_end(self.basis.outline.scores, np.diff(self.restated.flagged))

    def _net_benefit(self) -> Drawing | None:
        curve, band = self.model.net_benefit, self.model.net_benefit_band
        if curve is None or band is None:
            return None
        x, everybody = np.array(curve["threshold"]), np.array(curve["treat_all"])
        guides = [
            _guide(kinds.RANDOM, x, (1 - x) * everybody),
            _guide(kinds.EVERYBODY, x, everybody),
            _guide(kinds.NOBODY, [0, 1], 0),
        ]
        threshold, marker = self.model.threshold, []
        span = -0.3 * self.base_rate, 1.05 * max(self.base_rate, band["high"][0] or 0)
        if 0 <= threshold < 1 and (benefit := net_benefit(self.now, threshold))[0] >= span[0]:
            marker = [self.whose | {"x": [threshold], "y": benefit}]
        # Past the highest score nobody is treated, and the band would only hide the others.
        last = np.searchsorted(x, self.basis.outline.scores[0], side="right")
        ends = {"x": x[:last], "y": band["low"][:last], "y2": band["high"][:last]}
        lines = [self.whose | {"x": x, "y": curve["model"]}]
        sets = {"lines": lines, "guides": guides, "band": [self.whose | ends]}
        reach = min((last + 1) / len(x), 1.0) if self._crowded_end == 0 else 1
        return Drawing(sets, {"marker": marker}, (0, float(reach)), span)

    def _cut(self, span: Array) -> dict[str, list[Points]]:
        return {"cut": [{"x": self.basis.as_given(np.clip([self.model._cutoff], *span))}]}


def importance_drawing(importance: Sequence[Importance], longest_name: int) -> Drawing:
    shown = importance[:FEATURES_DRAWN]
    names = short_names([one.column for one in shown], longest_name)
    x = [one.value for one in shown]
    low = [one.value if one.low is None else one.low for one in shown]
    high = [one.value if one.high is None else one.high for one in shown]
    bars = {"text": list(map(printable, names.values())), "x": x, "low": low, "high": high}
    return Drawing({"bars": [bars]}, x_span=_padded(np.array([0, *low, *high])))


def rule_drawing(curve: RuleCurve, whose: Points) -> Drawing:
    """The rule of thumb in the profit chart."""
    along = Matrix(**{cell: np.array(counts) for cell, counts in curve.cells.items()})
    x, y = metrics.flagged_share(along), np.array(curve.profits)
    marker = whose | {"x": x[[curve.place]], "y": y[[curve.place]]}
    return Drawing({"lines": [whose | {"x": x, "y": y}]}, {"marker": [marker]}, y_span=_padded(y))


def _guide(name: str, x: Any, y: Any) -> Points:
    return {"guide": name, "line": 0, "x": x, "y": y}


def _padded(numbers: Array) -> tuple[float, float]:
    room = 0.06 * float(np.ptp(numbers)) or 1.0
    return float(numbers.min()) - room, float(numbers.max()) + room
