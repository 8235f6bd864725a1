"""Is a model worth its cost?"""

import math
from dataclasses import dataclass, replace

from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.point import OperatingPoint
from outroll.evaluation.figures.policy import ExpectedValue, Policy, PolicyVerdict
from outroll.frozen import Record, Word
from outroll.stats.intervals.estimate import Estimate, Side, side_of_zero
from outroll.stats.intervals.sample_size import rows_needed
from outroll.stats.money.money import RowValues, Values


class MoneyVerdict(Word):
    WORTH_IT = "worth it"
    NOT_WORTH_IT = "not worth it"
    UNDECIDED = "undecided"


class Baseline(Word):
    """The policy that a gain is measured against."""

    EVERYBODY = "everybody"
    NOBODY = "nobody"
    DICE = "dice"


@dataclass(frozen=True)
class Money(Record):
    """Sums for as many cases as were judged, or for all `customers`.

    `cross_fitted_gain` is there when the threshold was chosen on these rows. The verdict and
    `break_even`, the number of cases at which the fixed cost is earned back, then rest on it.
    """

    profit: Estimate
    gain: Estimate
    cross_fitted_gain: Estimate | None
    verdict: MoneyVerdict
    # What would settle an undecided verdict, if the gain for each case is as estimated.
    rows_needed: int | None
    break_even: int | None
    baseline: Baseline
    baseline_profit: float
    everybody: float
    nobody: float
    values: Values | RowValues
    fixed_cost: float
    # The most profitable threshold on these very rows, so seen with hindsight.
    best_threshold: float | None
    best_profit: float
    # Where values vary by row: how they were stated, and the policy that uses them or why not.
    row_values: str | None
    expected_value: ExpectedValue | None
    expected_value_left_out: str | None
    customers: int | None
    # The money credits acting with all that a hit earns. It pays if this share is owed to it.
    least_share_caused: float | None


def loses_to_nobody(money: Money) -> bool:
    """Under a `top` rule a model can beat the dice and still be a loss."""
    earns = float(money.profit) - money.fixed_cost
    return money.verdict is MoneyVerdict.WORTH_IT and earns < money.nobody


def doubted(money: Money) -> Money:
    """On rows that flatter the model only a loss counts, and more of them would settle nothing."""
    if (policy := money.expected_value) and policy.verdict is PolicyVerdict.BETTER:
        money = replace(money, expected_value=replace(policy, verdict=PolicyVerdict.UNDECIDED))
    if money.verdict is MoneyVerdict.NOT_WORTH_IT:
        return money
    return replace(money, verdict=MoneyVerdict.UNDECIDED, rows_needed=None, break_even=None)


def appraise(
    basis: Basis,
    point: OperatingPoint,
    cross_fitted: Estimate | None,
    is_tuned: bool,
    policy: Policy,
    optimism: float,
) -> Money | None:
    """`is_tuned` says that the profit rule chose the threshold."""
    options, values = basis.options, basis.options.values
    if values is None or point.profit.value is None or point.threshold is None:
        return None
    matrix = basis.cells_at(basis.as_given(point.threshold)).matrix().restated(options.prevalence)
    everybody, nobody = float(values.everybody(matrix)), float(values.nobody(matrix))
    expected = cross_fitted or point.gain
    earned = values.without_rounding(float(expected) + options.fixed_cost, matrix)
    lead = float(earned / matrix.total) / values.scale
    side = Side.B if expected.low == expected.high == 0 else side_of_zero(expected)
    if not basis.has_both_classes:
        side = Side.UNDECIDED
    verdicts = {Side.A: MoneyVerdict.WORTH_IT, Side.B: MoneyVerdict.NOT_WORTH_IT}
    unlimited = Baseline.EVERYBODY if everybody > nobody else Baseline.NOBODY
    best = basis.profit_rule.best_cut(basis.matrices)

    def shown(figure: Estimate) -> Estimate:
        # That these rows gave no reason to tell cases apart is no certainty about new ones.
        is_idle = is_tuned and figure.low == figure.high and values.has_trade_off
        return Estimate(figure.value) if is_idle or not basis.has_both_classes else figure

    needed = None
    # More rows do not make periods more alike.
    is_steady = options.drift is None or options.drift.has_steady_gain
    # Where choosing the threshold flatters a loss into a gain, not even the sign is estimated.
    if side is Side.UNDECIDED and float(expected) * float(point.gain) > 0 and is_steady:
        needed = rows_needed(shown(expected), basis.cases, options.confidence)
    return Money(
        profit=shown(point.profit),
        gain=shown(point.gain),
        cross_fitted_gain=cross_fitted and shown(cross_fitted),
        verdict=verdicts.get(side, MoneyVerdict.UNDECIDED),
        rows_needed=needed,
        break_even=math.ceil(options.fixed_cost / lead - 1e-9) if lead > 0 else None,
        baseline=Baseline.DICE if options.limited else unlimited,
        baseline_profit=float(values.baseline(matrix, options.limited)),
        everybody=everybody,
        nobody=nobody,
        values=values,
        fixed_cost=options.fixed_cost,
        best_threshold=basis.as_given(float(basis.outline.thresholds[best])),
        best_profit=float(basis.profit_rule.measure(basis.matrices.at(best))),
        row_values=str(options.cell_values) if values.by_row else None,
        expected_value=policy.judged(basis, optimism),
        expected_value_left_out=policy.left_out,
        customers=options.customers,
        least_share_caused=_least_share_caused(
            basis, point, float(matrix.flagged), policy, optimism
        ),
    )


def _least_share_caused(
    basis: Basis, point: OperatingPoint, flagged: float, policy: Policy, optimism: float
) -> float | None:
    """None where the four cells say what happens without acting, or where nothing would pay."""
    options = basis.options
    if options.values is None or not options.cell_values or not options.cell_values.is_of_contact:
        return None
    outlay = -options.cell_values.fp.constant * flagged if policy.outlay is None else policy.outlay
    outlay *= options.values.scale
    earnings, needed = float(point.profit) - optimism + outlay, outlay + options.fixed_cost
    return needed / earnings if 0 < needed < earnings else None
