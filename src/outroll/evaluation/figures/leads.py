"""How much more one way of flagging earns than another, on the same rows."""

from typing import Any

import numpy as np

from outroll.evaluation.settings.options import Options
from outroll.stats.intervals.bootstrap import Bootstrap
from outroll.stats.money.money import Values
from outroll.stats.tally.earnings import STAKE
from outroll.stats.tally.metrics import class_scales
from outroll.stats.tally.tally import Array


def leads(
    bootstrap: Bootstrap, count: int, options: Options, a: int, b: int
) -> tuple[float, Array]:
    """In the sample and in each replicate. Only the first flags cell `a`, only the second `b`."""
    cells, values = bootstrap.cells, options.values
    every_cell = np.arange(cells.mass.shape[1])
    # Where rows have values of their own, their stakes are summed in place of their masses.
    hit = alarm = values.scale if values else 1.0
    if isinstance(values, Values):
        hit, alarm = hit * (values.tp - values.fn), alarm * (values.fp - values.tn)

    def lead(masses: Array, amounts: Array) -> Any:
        positives, negatives = np.moveaxis(masses.sum(axis=-1), -1, 0)
        up, down = class_scales(positives, negatives, options.prevalence)
        hits, misses = np.moveaxis(amounts[..., a] - amounts[..., b], -1, 0)
        return hit * up * hits + alarm * down * misses

    if cells.earnings is None:
        drawn = bootstrap.draw(count, every_cell)
        return float(lead(cells.mass, cells.mass)), lead(drawn, drawn)
    drawn, sums = bootstrap.draw_with_money(count, every_cell)
    return float(lead(cells.mass, cells.earnings.sums[STAKE])), lead(drawn, sums[STAKE])
