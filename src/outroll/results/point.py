"""A model at one threshold: its confusion matrix, metrics and money."""

from functools import cached_property
from typing import Any

import numpy as np

from outroll.core.metrics import Matrix, Metric, metric_table
from outroll.inference.bootstrap import MatrixBootstrap
from outroll.inference.cells import Cells
from outroll.inference.estimate import Estimate, shifted
from outroll.inference.proportions import proportion
from outroll.results.options import Options


class OperatingPoint:
    """`tp`, `fp`, `fn` and `tn` are counts, or summed weights.

    Every key of `metrics`, such as `precision` or `f1`, is also an attribute that holds an
    Estimate. `profit` and `gain` are undefined unless cell values were given.
    """

    def __init__(
        self,
        threshold: float | None,
        cells: Cells,
        options: Options,
        whole: bool,
        blind: bool = False,
    ) -> None:
        """`blind` says that nobody, or everybody, is flagged whatever the scores are."""
        self.threshold = threshold
        self._cells, self._options = cells, options
        self._matrix = Matrix.of(cells.mass)
        self._bootstrap = MatrixBootstrap(cells, options.seed, options.confidence, blind)
        self.tp, self.fp, self.fn, self.tn = map(int if whole else float, self._matrix)

    @property
    def confusion(self) -> dict[str, float]:
        return {"tp": self.tp, "fp": self.fp, "fn": self.fn, "tn": self.tn}

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        return {metric.key: self._estimate(metric) for metric in metric_table(self._options.beta)}

    @cached_property
    def profit(self) -> Estimate:
        values, prevalence = self._options.values, self._options.prevalence
        if values is None:
            return Estimate(None)
        return self._bootstrap.interval(lambda m: values.profit(m.restated(prevalence)))

    @cached_property
    def gain(self) -> Estimate:
        """Profit less the fixed cost and less the best that can be done without a model."""
        options, values = self._options, self._options.values
        if values is None:
            return Estimate(None)
        lead = self._bootstrap.interval(
            lambda m: values.advantage(m.restated(options.prevalence), options.limited)
        )
        return shifted(lead, -options.fixed_cost)

    def __getattr__(self, key: str) -> Estimate:
        if key not in _METRIC_KEYS:
            raise AttributeError(f"There is no metric {key!r}; there are {', '.join(_METRIC_KEYS)}")
        return self.metrics[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_METRIC_KEYS]

    def __repr__(self) -> str:
        counts = ", ".join(f"{cell}={count}" for cell, count in self.confusion.items())
        return f"OperatingPoint(threshold={self.threshold}, {counts})"

    def to_dict(self) -> dict[str, Any]:
        metrics = {key: figure.to_dict() for key, figure in self.metrics.items()}
        return {"confusion": self.confusion, "metrics": metrics}

    def _estimate(self, metric: Metric) -> Estimate:
        prevalence = None if metric.within_classes else self._options.prevalence
        if metric.proportion is None or prevalence is not None:
            return self._bootstrap.interval(lambda m: metric.compute(m.restated(prevalence)))
        top, bottom = (
            np.array([[name in cells for name in row] for row in _LAYOUT], dtype=np.float64)
            for cells in metric.proportion
        )
        return proportion(self._cells, top, bottom, self._options.confidence)


_LAYOUT = (("tp", "fn"), ("fp", "tn"))
_METRIC_KEYS = tuple(metric.key for metric in metric_table(1))
