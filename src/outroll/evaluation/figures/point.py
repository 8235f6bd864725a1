"""A model at one threshold: its confusion matrix, metrics and money."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from outroll.evaluation.settings.options import Options
from outroll.frozen import Frozen, to_json
from outroll.stats.intervals.bootstrap import MatrixBootstrap
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, reaching_over, shifted
from outroll.stats.intervals.proportions import proportion
from outroll.stats.tally.metrics import (
    METRICS,
    Matrix,
    Metric,
    Prevalence,
    class_scales,
    flagged_share,
    metric_table,
)


class _Metrics:
    """The keys of `METRICS`, for type checkers."""

    accuracy: Estimate
    precision: Estimate
    recall: Estimate
    fallout: Estimate
    specificity: Estimate
    npv: Estimate
    flagged: Estimate
    f1: Estimate
    f_beta: Estimate
    balanced_accuracy: Estimate
    mcc: Estimate
    kappa: Estimate
    lift: Estimate
    lr_positive: Estimate
    lr_negative: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class OperatingPoint(Frozen, _Metrics):
    """`tp`, `fp`, `fn` and `tn` are counts, or summed weights.

    Every key of `metrics`, such as `precision` or `f1`, is also an attribute that holds an
    Estimate. `profit` and `gain` are undefined unless cell values were given.
    """

    threshold: float | None
    tp: float
    fp: float
    fn: float
    tn: float
    _bootstrap: MatrixBootstrap
    _options: Options
    # For cross-fitted figures, those at the chosen threshold. The first run low and the second
    # high, by more than their intervals know, so each interval reaches over both.
    _flattered: "OperatingPoint | None" = None

    @property
    def confusion(self) -> dict[str, float]:
        return {"tp": self.tp, "fp": self.fp, "fn": self.fn, "tn": self.tn}

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        table, prevalence = metric_table(self._options.beta), self._options.prevalence
        return {
            one.key: self._over_both(one.key, estimate_metric(one, self._bootstrap, prevalence))
            for one in table
        }

    @cached_property
    def profit(self) -> Estimate:
        values, prevalence = self._options.values, self._options.prevalence
        if values is None:
            return Estimate(None)
        profit = self._priced.interval(lambda m: values.profit(m.restated(prevalence)))
        return self._over_both("profit", profit)

    @cached_property
    def gain(self) -> Estimate:
        """Profit less the fixed cost and less the best that can be done without a model."""
        options, values = self._options, self._options.values
        if values is None:
            return Estimate(None)

        def leads(m: Matrix) -> list[Any]:
            return values.advantages(m.restated(options.prevalence), options.limited)

        lead = self._priced.least_of(leads)
        if options.drift is not None:
            matrix, drawn = self._priced.cells.matrix(), self._priced.matrices
            each = list(map(self._priced.percentile, leads(matrix), leads(drawn)))
            flagged, mass = float(flagged_share(matrix)), values.scale * float(matrix.total)
            lead = options.drift.of_gain(lead, each, flagged, mass, options.limited, options.level)
        return self._over_both("gain", shifted(lead, -options.fixed_cost))

    @cached_property
    def _priced(self) -> MatrixBootstrap:
        return self._bootstrap.for_money()

    def _over_both(self, key: str, figure: Estimate) -> Estimate:
        return reaching_over(figure, getattr(self._flattered, key)) if self._flattered else figure

    if not TYPE_CHECKING:  # A type checker would take any attribute to exist.

        def __getattr__(self, key: str) -> Estimate:
            if key not in METRICS:
                raise AttributeError(f"There is no metric {key!r}; there are {', '.join(METRICS)}")
            return self.metrics[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *METRICS]

    def __repr__(self) -> str:
        counts = ", ".join(f"{cell}={count}" for cell, count in self.confusion.items())
        return f"OperatingPoint(threshold={self.threshold}, {counts})"

    def to_dict(self) -> dict[str, Any]:
        return to_json({"confusion": self.confusion, "metrics": self.metrics})


def operating_point(
    threshold: float | None,
    cells: Cells,
    options: Options,
    whole: bool,
    blind: bool,
    flattered: OperatingPoint | None = None,
) -> OperatingPoint:
    """`blind` says that nobody, or everybody, is flagged whatever the scores are."""
    tp, fp, fn, tn = map(int if whole else float, Matrix.of(cells.mass))
    bootstrap = MatrixBootstrap(cells, options.seed, options.level, blind)
    return OperatingPoint(threshold, tp, fp, fn, tn, bootstrap, options, flattered)


def estimate_metric(metric: Metric, of: MatrixBootstrap, prevalence: Prevalence) -> Estimate:
    if metric.within_classes:
        prevalence = None
    if metric.proportion is None or isinstance(prevalence, float):
        return of.interval(lambda m: metric.compute(m.restated(prevalence)))
    top, bottom = (np.isin([["tp", "fn"], ["fp", "tn"]], part) * 1.0 for part in metric.proportion)
    scales = class_scales(None, None, prevalence)[:, None]
    return proportion(of.cells, top * scales, bottom * scales, of.confidence)
