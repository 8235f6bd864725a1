"""Does it still work? The rows whose outcome is in, against the reference and the forecast."""

import math
from dataclasses import dataclass, replace

from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.grade_sums import GradeSums
from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.grades import Grade
from outroll.evaluation.figures.point import operating_point
from outroll.evaluation.findings.grades import failing
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.settings.options import Options
from outroll.frozen import Record, Word
from outroll.monitoring.performance.expected import Expected, Forecast
from outroll.monitoring.performance.grades import back_test
from outroll.monitoring.reference.reference import PastAuc, Reference, shows_skill
from outroll.monitoring.reference.score_tally import NAME, ScoreTally
from outroll.monitoring.widening import stretched
from outroll.stats.distributions import quantile
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.delong import difference_test
from outroll.stats.intervals.estimate import (
    Estimate,
    Side,
    estimate,
    mover,
    reaching_over,
    shifted,
    side_of_zero,
)
from outroll.stats.intervals.sampling import Sampling
from outroll.stats.money.money import pricing_of
from outroll.stats.tally.tally import Amounts
from outroll.stats.thresholds.rules import Rule

_NOTHING = Estimate(None)


class Standing(Word):
    WORSE = "worse"
    HOLDS = "holds"
    UNDECIDED = "undecided"


class Doubt(Word):
    """What keeps the outcomes from speaking for the model."""

    OWN_ROWS = "own rows"
    FAILED_JOIN = "failed join"
    BROKEN_COLUMNS = "broken columns"
    PENDING = "pending outcomes"
    TOP_OF_LIST = "top of a list"


@dataclass(frozen=True)
class Parts(Record):
    """The things that can fail. One that nothing tells of is None."""

    ranking: Standing
    positives: Standing | None
    money: Standing | None
    grades: Standing | None = None

    @property
    def verdict(self) -> Standing:
        known = set(filter(None, (self.ranking, self.positives, self.money, self.grades)))
        if Standing.WORSE in known:
            return Standing.WORSE
        return Standing.HOLDS if known == {Standing.HOLDS} else Standing.UNDECIDED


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
    parts: Parts
    doubt: Doubt | None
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
    grades: tuple[Grade, ...] | None = None


def beats_forecast(found: Performance) -> bool:
    most = found.expected.positives.high if found.expected else None
    return most is not None and found.positives > most


def strict(confidence: float) -> float:
    """The level for a surprise in the number of positives, which is one alarm among several."""
    return 1 - (1 - confidence) / 5


def judge_outcomes(
    reference: Reference,
    tally: ScoreTally,
    matrix: Amounts,
    grade_sums: GradeSums | None,
    forecast: Forecast | None,
    beyond: tuple[str, ...],
    options: Options,
    margin: float,
    level: float,
) -> Performance:
    """`forecast` is for the rows with an outcome. The verdicts hold at `level`."""
    assert reference.scale is not None
    threshold, (positives, negatives) = reference.scale.threshold, matrix.cases.sum(axis=1).tolist()
    times, values = math.sqrt(reference.effect), reference.values
    rule = Rule(reference.rule, "top") if reference.is_limited else None
    priced = replace(options, values=pricing_of(values) if values else None, threshold=rule)
    basis = Basis(MemoryEngine(tally.rows()), NAME, replace(options, values=None), 0.5)
    auc, past = basis.auc_estimate(), reference.auc
    difference, statistic, p_value, ranking = _NOTHING, None, None, Standing.UNDECIDED
    if past is not None and auc.value is not None:
        wide = auc if level == options.confidence else basis.varied(confidence=level).auc_estimate()
        wide = stretched(wide, times)
        difference, p_value = _difference(wide, times, positives + negatives, past, level)
        statistic = float(difference) / difference.se if difference.se else None
        if not reference.is_inverted:
            ranking = _ranking(difference, margin, shows_skill(wide, past.auc))

    cells = Cells.of(matrix, Sampling.of_rows(matrix))
    is_blind = basis.is_probability and not 0 < threshold <= 1
    point = operating_point(threshold, cells, priced, True, is_blind)
    cuts, line = math.isfinite(threshold), None
    if reference.is_probability and (found := ModelResult(basis, threshold).calibration):
        line = Line(stretched(found.slope, times, False), stretched(found.intercept, times, False))
    precision, recall, profit, gain = (
        stretched(getattr(point, key), times, key in ("precision", "recall")) if cuts else _NOTHING
        for key in ("precision", "recall", "profit", "gain")
    )
    money = None
    if priced.values is not None and cuts and not reference.is_as_sampled:
        leads = [gain]
        if reference.is_limited:  # A model can beat the dice and still be a loss.
            leads.append(shifted(profit, -float(priced.values.nobody(cells.matrix()))))
        wider = quantile(level) / quantile(options.confidence)
        leads = [stretched(lead, wider, False) for lead in leads]
        money = _money(leads) if positives and negatives else Standing.UNDECIDED
    count = _count(reference, forecast, positives, options.confidence, level) if forecast else None
    grades = back_test(reference, basis, grade_sums) if grade_sums else None
    parts = Parts(ranking, count, money, _grading(grades or (), level))
    return Performance(
        verdict=parts.verdict,
        parts=parts,
        doubt=None,
        rows=positives + negatives,
        positives=positives,
        auc=stretched(auc, times),
        reference_auc=past.at(options.confidence) if past else _NOTHING,
        difference=difference,
        statistic=statistic,
        p_value=p_value,
        margin=margin,
        confusion=point.confusion if cuts else None,
        precision=precision,
        recall=recall,
        profit=profit,
        gain=gain,
        calibration=line,
        expected=forecast.expected(options.confidence, beyond) if forecast else None,
        grades=grades,
    )


def is_below_forecast(found: Performance) -> bool:
    """The model ranks these very rows worse than their scores promised."""
    lowest = found.expected.auc.low if found.expected else None
    return lowest is not None and found.auc < lowest


def doubted(found: Performance, doubt: Doubt) -> Performance:
    """Takes back what speaks for the model, and what the doubt could have turned against it."""

    def left(standing: Standing, may_be_unfair: bool) -> Standing:
        is_kept = standing is Standing.WORSE and not may_be_unfair
        return standing if is_kept else Standing.UNDECIDED

    is_count_unfair = doubt in (Doubt.FAILED_JOIN, Doubt.PENDING)
    are_others_unfair = is_count_unfair or doubt is Doubt.TOP_OF_LIST
    # A class that is learnt of sooner leaves the AUC alone. If only the flagged rows have an
    # outcome, it falls, but as the forecast for those rows foresees.
    is_real_fall = doubt in (Doubt.PENDING, Doubt.TOP_OF_LIST) and is_below_forecast(found)
    parts = Parts(
        left(found.parts.ranking, are_others_unfair and not is_real_fall),
        found.parts.positives and left(found.parts.positives, is_count_unfair),
        found.parts.money and left(found.parts.money, are_others_unfair),
        found.parts.grades and left(found.parts.grades, is_count_unfair),
    )
    return replace(found, verdict=parts.verdict, parts=parts, doubt=doubt)


def _ranking(difference: Estimate, margin: float, has_skill: bool) -> Standing:
    if difference.low is None or difference.high is None:
        return Standing.UNDECIDED
    if difference.low > -margin:  # A model that never worked has nothing to lose.
        return Standing.HOLDS if has_skill else Standing.UNDECIDED
    return Standing.WORSE if difference.high < 0 else Standing.UNDECIDED


def _count(
    reference: Reference, forecast: Forecast, positives: int, confidence: float, level: float
) -> Standing:
    if forecast.allows(positives, confidence):
        return Standing.HOLDS
    # Without the reference's outcomes, the scores may have been off from the start.
    is_off = reference.outcomes is not None and not forecast.allows(positives, strict(level))
    return Standing.WORSE if is_off else Standing.UNDECIDED


def _grading(grades: tuple[Grade, ...], level: float) -> Standing | None:
    if all(one.p_value is None for one in grades):
        return None
    return Standing.WORSE if failing(grades, level) else Standing.HOLDS


def _money(leads: list[Estimate]) -> Standing:
    """`leads` are the profit less that of each way to do without the model."""
    sides = set(map(side_of_zero, leads))
    if Side.B in sides:
        return Standing.WORSE
    return Standing.HOLDS if sides == {Side.A} else Standing.UNDECIDED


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
