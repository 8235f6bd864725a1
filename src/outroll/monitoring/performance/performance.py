"""Does it still work? The rows whose outcome is in, against the reference and the forecast."""

import math
from dataclasses import dataclass, replace

from outroll.engines.memory import MemoryEngine
from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.point import operating_point
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.settings.options import Options
from outroll.frozen import Record, Word
from outroll.monitoring.performance.expected import Expected
from outroll.monitoring.reference.reference import PastAuc, Reference
from outroll.monitoring.reference.score_tally import NAME, ScoreTally
from outroll.monitoring.widening import stretched
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.delong import difference_test
from outroll.stats.intervals.estimate import Estimate, estimate, mover, reaching_over
from outroll.stats.intervals.sampling import Sampling
from outroll.stats.money.money import pricing_of
from outroll.stats.tally.tally import Amounts

_NOTHING = Estimate(None)


class Standing(Word):
    WORSE = "worse"
    HOLDS = "holds"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Line(Record):
    """Cox's calibration line. Probabilities that are right have slope 1 and intercept 0."""

    slope: Estimate
    intercept: Estimate


@dataclass(frozen=True)
class Performance(Record):
    """`difference` is the new AUC less the reference's, and `statistic` is DeLong's D.

    `expected` is the forecast for these same rows.
    """

    verdict: Standing
    rows: int
    positives: int
    auc: Estimate
    reference_auc: Estimate
    difference: Estimate
    statistic: float | None
    p_value: float | None
    margin: float
    confusion: dict[str, float] | None
    precision: Estimate
    recall: Estimate
    profit: Estimate
    gain: Estimate
    calibration: Line | None
    expected: Expected | None


def judge_outcomes(
    reference: Reference,
    tally: ScoreTally,
    matrix: Amounts,
    expected: Expected | None,
    options: Options,
    margin: float,
    level: float,
) -> Performance:
    """The difference, on which the verdict rests, holds at `level`."""
    assert reference.scale is not None
    threshold, (positives, negatives) = reference.scale.threshold, matrix.cases.sum(axis=1).tolist()
    times, values = math.sqrt(reference.effect), reference.values
    options = replace(options, values=pricing_of(values) if values else None)
    basis = Basis(MemoryEngine(tally.rows()), NAME, replace(options, values=None), 0.5)
    auc, past = basis.auc_estimate(), reference.auc
    difference, statistic, p_value, verdict = _NOTHING, None, None, Standing.UNDECIDED
    if past is not None and auc.value is not None:
        strict = (
            auc if level == options.confidence else basis.varied(confidence=level).auc_estimate()
        )
        difference, p_value = _difference(
            stretched(strict, times), times, positives + negatives, past, level
        )
        statistic = float(difference) / difference.se if difference.se else None
        if difference.low is not None and difference.high is not None and not reference.is_inverted:
            if difference.low > -margin:
                verdict = Standing.HOLDS
            elif difference.high < 0:
                verdict = Standing.WORSE

    cells = Cells.of(matrix, Sampling.of_rows(matrix))
    is_blind = basis.is_probability and not 0 < threshold <= 1
    point = operating_point(threshold, cells, options, True, is_blind)
    cuts, line = math.isfinite(threshold), None
    if reference.is_probability and (found := ModelResult(basis, threshold).calibration):
        line = Line(stretched(found.slope, times, False), stretched(found.intercept, times, False))
    precision, recall, profit, gain = (
        stretched(getattr(point, key), times, key in ("precision", "recall")) if cuts else _NOTHING
        for key in ("precision", "recall", "profit", "gain")
    )
    return Performance(
        verdict,
        positives + negatives,
        positives,
        stretched(auc, times),
        past.at(options.confidence) if past else _NOTHING,
        difference,
        statistic,
        p_value,
        margin,
        point.confusion if cuts else None,
        precision,
        recall,
        profit,
        gain,
        line,
        expected,
    )


def _difference(
    auc: Estimate, times: float, rows: int, past: PastAuc, level: float
) -> tuple[Estimate, float | None]:
    """Unpaired DeLong with Welch's degrees of freedom, as in pROC.

    Clusters make the new AUC's error `times` as large. A small sample's AUC errs to one side, so
    the interval also holds what follows from the two AUCs' own lopsided intervals.
    """
    earlier = past.at(level)
    difference = float(auc) - float(earlier)
    if auc.se is None or earlier.se is None:
        return estimate(difference), None
    now, then = (auc.se * times) ** 2, earlier.se**2
    unevenness = now**2 / (rows - 1) + then**2 / (past.positives + past.negatives - 1)
    degrees = (now + then) ** 2 / unevenness if unevenness else math.inf
    found, p_value = difference_test(
        difference, math.sqrt(now + then), degrees, level, "unpaired DeLong", 1.0
    )
    return reaching_over(found, mover(auc, earlier, 0.0, "")), p_value if found.se else None
