"""Is each model's AUC no more than a margin below that of the reference?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from outroll.evaluation.comparisons.pairs import Pair
from outroll.evaluation.settings.options import AucInterval
from outroll.frozen import Record, Word
from outroll.stats.distributions import holm, widened_p
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.intervals.sample_size import rows_needed


class ReferenceVerdict(Word):
    NOT_WORSE = "not worse"
    WORSE = "worse"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class NonInferiority(Record):
    """`difference` is the model's AUC less the reference's.

    `p_value` is one-sided, against a true difference of −`margin`. `p_adjusted` is Holm's for all
    the models, and must be under half of 1 − confidence, as the interval has two sides.
    """

    model: str
    reference: str
    margin: float
    difference: Estimate
    p_value: float | None
    p_adjusted: float | None
    verdict: ReferenceVerdict
    rows_needed: int | None

    def _doubting(self, flattered: Collection[str]) -> "NonInferiority":
        """With no verdict in favour of those models."""
        if self.model not in flattered and self.reference not in flattered:
            return self
        favoured = self.reference if self.verdict is ReferenceVerdict.WORSE else self.model
        verdict = ReferenceVerdict.UNDECIDED if favoured in flattered else self.verdict
        return replace(self, verdict=verdict, rows_needed=None)


def may_be_within_margin(test: NonInferiority) -> bool:
    """Whether a model that is surely worse may yet be so by less than the margin."""
    high = test.difference.high
    return test.verdict is ReferenceVerdict.WORSE and high is not None and high > -test.margin


def non_inferiority(pairs: Sequence[Pair]) -> tuple[NonInferiority, ...]:
    """In the order of the models."""
    if not pairs or (reference := pairs[0].options.reference) is None:
        return ()
    options, margin = pairs[0].options, pairs[0].options.margin
    # The spread is that of either order, and who flags what is not asked here.
    own = [
        Pair(pair.b, pair.a, pair.spread, None) if pair.a.name == reference else pair
        for pair in pairs
        if reference in (pair.a.name, pair.b.name)
    ]
    differences, p_values = zip(*(_above(pair, -margin) for pair in own), strict=True)
    adjusted = holm(p_values)
    of_falls = holm([None if p is None else 1 - p for _, p in (_above(pair, 0.0) for pair in own)])
    tail = (1 - options.confidence) / 2
    verdicts = [
        _verdict(*test, margin, tail) for test in zip(differences, adjusted, of_falls, strict=True)
    ]
    found = []
    for pair, difference, p_value, holms, verdict in zip(
        own, differences, p_values, adjusted, verdicts, strict=True
    ):
        needed = None
        could_hold = verdict is ReferenceVerdict.WORSE and float(difference) > -margin
        if verdict is ReferenceVerdict.UNDECIDED or could_hold:
            bar = -margin if float(difference) > -margin else 0.0
            still_open = len(verdicts) - verdicts.count(ReferenceVerdict.NOT_WORSE)
            rows = pair.a._basis.cases
            needed = rows_needed(difference, rows, options.confidence, bar, still_open)
        found.append(
            NonInferiority(
                pair.a.name, reference, margin, difference, p_value, holms, verdict, needed
            )
        )
    return tuple(found)


def _above(pair: Pair, bar: float) -> tuple[Estimate, float | None]:
    """The difference, and the one-sided p-value for its lying above the bar."""
    difference, p_value = pair.aucs(against=bar)
    if p_value is None:
        return difference, None
    beyond = widened_p(p_value, pair.options.inflation) / 2
    p_value = beyond if float(difference) > bar else 1 - beyond
    if difference.se == 0:
        # DeLong has no test here. A fall to the bar takes cases that the sample must have missed.
        p_value = min(max(1 + bar / (pair.a._basis.auc or 1), 0) ** _fewest_cases(pair), 0.5)
    elif pair.options.auc_interval is AucInterval.NORMAL:
        return difference, p_value
    return _allowing_for_failures(difference, pair), p_value


def _allowing_for_failures(difference: Estimate, pair: Pair) -> Estimate:
    """A near copy of the reference may fail outright on a few cases, which a sample easily lacks.

    So unless it is clearly ahead, the interval allows for the largest share that could be missed.
    """
    missed = 1 - ((1 - pair.options.confidence) / 2) ** (1 / _fewest_cases(pair))
    low = float(difference) - missed * pair.a._basis.auc
    if difference.low is None or not low < difference.low <= 0:
        return difference
    return replace(difference, low=low, method=f"{difference.method}, with unseen failures")


def _fewest_cases(pair: Pair) -> float:
    return float(pair.a._basis.sampling.sizes.min()) / pair.options.inflation


def _verdict(
    difference: Estimate, p_holds: float | None, p_falls: float | None, margin: float, tail: float
) -> ReferenceVerdict:
    if difference.low is None or difference.high is None or p_holds is None or p_falls is None:
        return ReferenceVerdict.UNDECIDED
    if difference.low > -margin:
        return ReferenceVerdict.NOT_WORSE if p_holds < tail else ReferenceVerdict.UNDECIDED
    is_worse = difference.high < 0 and p_falls < tail
    return ReferenceVerdict.WORSE if is_worse else ReferenceVerdict.UNDECIDED
