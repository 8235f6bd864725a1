"""What flagging by expected value earns, and what it adds to flagging at a threshold."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from outroll.engines.base import Engine
from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.leads import leads
from outroll.evaluation.figures.point import operating_point
from outroll.frozen import Record, Word
from outroll.stats.intervals.bootstrap import MATRIX_REPLICATES, Bootstrap
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, Side, reaching_over, shifted, side_of_zero
from outroll.stats.money.expected_value import (
    NEITHER,
    PLACES,
    THRESHOLD_ONLY,
    Outlay,
    Overlap,
    bar_for,
    known_in_hindsight,
    spreads_of_values,
)
from outroll.stats.tally.metrics import Matrix


class PolicyVerdict(Word):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class ExpectedValue(Record):
    """Flagging where the expected value is positive; under a `top` rule, the highest that fit.

    `adds` is its profit less that at the model's threshold, on the same rows.
    """

    confusion: dict[str, float]
    profit: Estimate
    adds: Estimate
    verdict: PolicyVerdict


@dataclass(frozen=True)
class Policy:
    """Who is flagged by expected value and who by the threshold, or why that was not asked."""

    overlap: Overlap | None = None
    cells: Cells | None = None
    left_out: str | None = None
    # What acting on the threshold's flags costs, where that varies by row.
    outlay: float | None = None

    @staticmethod
    def settle(engine: Engine, basis: Basis, threshold: float) -> "Policy":
        options, total = basis.options, partial(engine.total, basis.name)
        if options.values is None or not options.values.by_row:
            return Policy()
        if not basis.is_probability:
            return Policy(left_out="The scores are not probabilities, so give no expected value.")
        if cell := known_in_hindsight(total(spreads_of_values), basis.totals.cases):
            others = "negative" if cell in ("tp", "fn") else "positive"
            return Policy(
                left_out=f"The value of {cell} is the same for every {others} case, so it seems "
                "to be known only after the outcome. Flagging by it would give the answer away."
            )
        above = 0.0
        if options.limited:
            flagged = Matrix.of(basis.cells_at(threshold).mass).restated(options.prevalence).flagged
            above = bar_for(total, basis.plan.scales, float(flagged))
        return Policy(Overlap(threshold, above))

    def on(self, engine: Engine, basis: Basis, threshold: float) -> "Policy":
        """The same policy on these rows, which may be one group."""
        stated, outlay = basis.options.cell_values, None
        if stated is not None and stated.is_of_contact and stated.fp.factor:
            outlays = engine.total(basis.name, Outlay(threshold)).mass
            outlay = float(outlays @ basis.plan.flagged_scales)
        if self.overlap is None:
            return replace(self, outlay=outlay)
        cells = Cells.of(engine.total(basis.name, self.overlap), basis.sampling)
        if (rows := basis.clustered) is not None:
            assert rows.gains is not None
            places = self.overlap.places(rows.scores, rows.gains)
            clustered = rows.clusters.cells(places, len(PLACES), basis.sampling)
            cells = replace(clustered, earnings=cells.earnings)
        return Policy(self.overlap, cells, outlay=outlay)

    def judged(self, basis: Basis, optimism: float) -> ExpectedValue | None:
        """`optimism` is how much of the threshold's gain is owed to choosing it on these rows."""
        if self.cells is None:
            return None
        options, whole = basis.options, not basis.totals.is_weighted
        point = operating_point(None, self.cells.split(NEITHER), options, whole, blind=False)
        apart = self.cells.merge(np.array([1, THRESHOLD_ONLY, len(PLACES)]))
        bootstrap = Bootstrap(apart, options.seed, options.level)
        adds = bootstrap.percentile(*leads(bootstrap, MATRIX_REPLICATES, options, 0, 2))
        profit, adds = point.profit, reaching_over(adds, shifted(adds, optimism))
        if not basis.has_both_classes:
            profit, adds = Estimate(profit.value), Estimate(adds.value)
        verdicts = {Side.A: PolicyVerdict.BETTER, Side.B: PolicyVerdict.WORSE}
        verdict = verdicts.get(side_of_zero(adds), PolicyVerdict.UNDECIDED)
        return ExpectedValue(point.confusion, profit, adds, verdict)
