"""Everything about one model whose scores say whom a contact changes."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from outroll.evaluation.effects.contact import Contact
from outroll.evaluation.effects.effect import Cut, Effect, Ranking, arm_cells_at
from outroll.evaluation.figures.worth import Baseline, Money, MoneyVerdict
from outroll.evaluation.model_result import Dice, DiceVerdict
from outroll.evaluation.unranked import Unranked
from outroll.frozen import to_json
from outroll.messages.errors import InputError
from outroll.stats.distributions import two_sided_p
from outroll.stats.intervals.estimate import (
    Estimate,
    Side,
    estimate,
    reaching_over,
    shifted,
    side_of_zero,
)
from outroll.stats.intervals.sample_size import rows_needed
from outroll.stats.tally.arms import by_arm
from outroll.stats.tally.tally import POSITIVE

_IN_JSON = ("name", "lower", "threshold", "choice", "effect", "dice", "money", "undermined_by")


@dataclass(frozen=True, eq=False, repr=False)
class UpliftResult(Unranked):
    """`dice` goes by the Qini, and `money` is incremental. A finding that undermines it leaves
    no verdict either way, since an unfair trial can hide an effect as well as feign one."""

    # Whether the threshold was chosen by the outcomes of these rows, or of the whole.
    _is_tuned: bool = False
    calibration_left_out = "The scores are of a contact's effect, so they are no probabilities."
    cross_fitted = None

    @property
    def confusion(self) -> dict[str, float]:
        return {}

    @property
    def metrics(self) -> dict[str, Estimate]:
        return {}

    def at(self, threshold: float) -> NoReturn:
        raise InputError("not-of-a-trial", word="a confusion matrix")

    def curves(self, every_score: bool = False) -> NoReturn:
        raise InputError("not-of-a-trial", word="a ROC curve")

    @cached_property
    def effect(self) -> Effect:
        seen, expected, ranking = self._seen, self._expected, self._ranking

        def allowing(figure: Any) -> Estimate:
            return reaching_over(seen.interval(figure), expected.interval(figure))

        has_money = self._basis.options.values is not None
        treated, control = (
            {"rows": int(arm.cases.sum()), "positives": int(arm.cases[POSITIVE])}
            for arm in by_arm(self._basis.totals)
        )
        return Effect(
            average=seen.interval(seen.average),
            flagged=allowing(seen.flagged),
            others=allowing(seen.others),
            qini=ranking.qini,
            flagged_share=float(seen.seen.size[0] / seen.seen.size.sum()),
            treated=treated,
            control=control,
            curve=ranking.curve(),
            over_nobody=allowing(seen.over_nobody) if has_money else None,
            over_everybody=allowing(seen.over_everybody) if has_money else None,
            everybody=seen.interval(seen.everybody) if has_money else None,
        )

    @cached_property
    def dice(self) -> Dice:
        qini, options = self.effect.qini, self._basis.options
        if qini.value is None:
            return Dice(DiceVerdict.UNDEFINED, None, None, None, [])
        p_value = None
        if qini.se:
            z = qini.value / qini.se / math.sqrt(options.inflation)
            p_value = two_sided_p(z, self._ranking.degrees)
        verdicts = {Side.A: DiceVerdict.BETTER, Side.B: DiceVerdict.WORSE}
        verdict, needed = verdicts.get(side_of_zero(qini), DiceVerdict.UNDECIDED), None
        if self.undermined_by:
            verdict = DiceVerdict.UNDECIDED
        elif verdict is DiceVerdict.UNDECIDED and qini.se:
            needed = rows_needed(qini, self._basis.cases, options.confidence)
        return Dice(verdict, p_value, qini.method, None, [], needed)

    @cached_property
    def money(self) -> Money | None:
        options, seen = self._basis.options, self._seen
        if options.values is None:
            return None
        gain, expected = self._gain(seen), self._gain(self._expected)
        if self._is_tuned and self._whole is not None:  # A group bears its share of the optimism.
            expected = reaching_over(shifted(gain, -self._optimism), gain)
        verdict, needed = MoneyVerdict.UNDECIDED, None
        if expected.low is not None and expected.high is not None and not self.undermined_by:
            if expected.low > 0:
                verdict = MoneyVerdict.WORTH_IT
            elif expected.high <= 0:
                verdict = verdict if self._may_be_its_own_list else MoneyVerdict.NOT_WORTH_IT
            elif float(expected) * float(gain) > 0:
                needed = rows_needed(expected, self._basis.cases, options.confidence)
        everybody, dice = float(seen.everybody(seen.seen)), float(seen.dice(seen.seen))
        baseline = Baseline.EVERYBODY if everybody > 0 else Baseline.NOBODY
        cases = options.values.scale * float(self._basis.masses.sum())
        lead, profit = (float(expected) + options.fixed_cost) / cases, self.effect.over_nobody
        assert profit is not None
        return Money(
            profit=profit,
            gain=gain,
            cross_fitted_gain=expected if self._is_tuned else None,
            verdict=verdict,
            rows_needed=needed,
            break_even=math.ceil(options.fixed_cost / lead - 1e-9) if lead > 0 else None,
            baseline=Baseline.DICE if options.limited else baseline,
            baseline_profit=dice if options.limited else max(everybody, 0.0),
            everybody=everybody,
            nobody=0.0,
            values=options.values,
            fixed_cost=options.fixed_cost,
            best_threshold=None,
            best_profit=float(profit),
            row_values=str(options.cell_values) if options.values.by_row else None,
            expected_value=None,
            expected_value_left_out=None,
            customers=options.customers,
            least_share_caused=None,
        )

    @property
    def _may_be_its_own_list(self) -> bool:
        """Rows that are all flagged cannot show what leaving the others out has saved."""
        everybody = self.effect.everybody
        is_a_loss = everybody is not None and side_of_zero(everybody) is Side.B
        return self.effect.flagged_share == 1 and not (self._is_tuned or is_a_loss)

    def to_dict(self) -> dict[str, Any]:
        return to_json({key: getattr(self, key) for key in _IN_JSON})

    def __repr__(self) -> str:
        return f"<ModelResult {self.name!r}: Qini {self.effect.qini}, threshold {self.threshold}>"

    @property
    def _rank(self) -> float:
        return self._ranking.qini_value

    @property
    def _is_hard(self) -> bool:
        return False

    @property
    def _ranking(self) -> Ranking:
        """Not kept, since its replicates take megabytes."""
        return Ranking(self._basis)

    @cached_property
    def _seen(self) -> Cut:
        return Cut(arm_cells_at(self._basis, self._cutoff), Contact(self._basis.options))

    @cached_property
    def _expected(self) -> Cut:
        """On rows that had no say in the threshold."""
        if not self._is_tuned or self._whole is not None:
            return self._seen
        contact = self._seen.contact
        return Cut(contact.cross_fitted(self._ranking.cells), contact, self._seen)

    @property
    def _optimism(self) -> float:
        whole = self._whole
        if not isinstance(whole, UpliftResult):
            return float(self._gain(self._seen)) - float(self._gain(self._expected))
        return max(whole._optimism, 0) * self._basis.masses.sum() / whole._basis.masses.sum()

    def _gain(self, cut: Cut) -> Estimate:
        """The least of its leads, and so is each end of the interval."""
        options = self._basis.options
        rivals = [cut.over_dice] if options.limited else [cut.over_nobody, cut.over_everybody]
        leads = list(map(cut.interval, rivals))
        least = [
            None if None in ends else min(ends)
            for ends in zip(*((lead.value, lead.low, lead.high) for lead in leads), strict=True)
        ]
        return shifted(estimate(least[0], least[1], least[2], leads[0].method), -options.fixed_cost)
