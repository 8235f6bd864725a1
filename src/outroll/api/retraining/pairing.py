"""The challengers and the live model on the same rows, in AUC and in money."""

from collections.abc import Callable, Sequence

import numpy as np

from outroll.api.evaluate import evaluate
from outroll.api.evaluation import Evaluation
from outroll.api.options import options_of
from outroll.api.retraining.field import Field
from outroll.api.retraining.settings import Settings
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.sample_result import SampleResult
from outroll.model.encoding import encode_table
from outroll.model.features import Floats
from outroll.model.trained import Scorer, TrainedModel
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.training.refit import Refitted
from outroll.training.retraining.leads import FOR_A_LEAD, over_folds, over_periods
from outroll.training.retraining.verdict import Contender, WithoutModel
from outroll.training.splits import Index

CHALLENGER, LIVE = "challenger", "live"
# These settings chose the rows, the classes or the thresholds, or they are for one model alone.
_NOT_FOR_THE_PAIR = {
    *("positive", "negative", "missing", "drop_missing", "id", "cluster", "by", "ignore"),
    *("threshold", "require", "fixed_cost"),
}


class Pairing:
    """`ranking` judges each model's order within a round or period, and `deciding` its flags."""

    def __init__(
        self,
        field: Field,
        live: TrainedModel,
        challengers: Sequence[Refitted],
        settings: Settings,
    ) -> None:
        """There is one challenger for each round."""
        rounds = self._rounds = field.rounds
        rows, parts = field.rows.take(rounds.judged), rounds.parts(field.rows.is_positive)
        ranks, margins = {}, {}
        sides = {
            CHALLENGER: [(one.scorer, one.threshold) for one in challengers],
            LIVE: [(live._scorer, live.threshold)] * len(challengers),
        }
        for name, models in sides.items():
            turns = zip(models, rounds.splits, strict=True)
            each = [(_scores(scorer, field, split.judge), cut) for (scorer, cut), split in turns]
            ranks[name] = _ranks_within(parts, np.concatenate([scores for scores, _ in each]))
            margins[name] = np.concatenate([scores - threshold for scores, threshold in each])

        shared = options_of("evaluate").keys() - _NOT_FOR_THE_PAIR
        keywords = {name: one for name, one in settings.items() if name in shared}
        keywords |= {"data": field.table.take(rounds.judged), "cluster": rows.clusters}
        if rounds.timeline is not None and parts.any():
            keywords["by"] = np.char.add("period ", parts.astype(str))
        self.ranking, self.deciding = (
            evaluate(rows.is_positive, scores, threshold=0.0, **keywords)
            for scores in (ranks, margins)
        )

    @property
    def auc_difference(self) -> Estimate:
        return _within(self._widened(self.ranking, _auc_lead), -1, 1)

    @property
    def profit_difference(self) -> Estimate | None:
        if self.deciding[LIVE].money is None:
            return None
        return self._widened(self.deciding, _profit_lead, is_a_sum=True)

    @property
    def without_model(self) -> WithoutModel | None:
        money = self.deciding[LIVE].money
        return None if money is None else WithoutModel(money.baseline, money.baseline_profit)

    @property
    def customers(self) -> int | None:
        money = self.deciding[LIVE].money
        return None if money is None else money.customers

    def contender(self, name: str, model: TrainedModel) -> Contender:
        cells, money = self.deciding[name].confusion, self.deciding[name].money
        inflation = FOR_NOISE if name == CHALLENGER else 1.0
        auc = _within(self._widened(self.ranking, lambda part: part[name].auc, inflation), 0, 1)
        flagged = (cells["tp"] + cells["fp"]) / sum(cells.values())
        profit = None if money is None else money.profit
        return Contender(model.learner, model.threshold, auc, flagged, profit)

    def _widened(
        self,
        whole: Evaluation,
        figure_of: Callable[[SampleResult], Estimate],
        inflation: float = FOR_A_LEAD,
        is_a_sum: bool = False,
    ) -> Estimate:
        figure = figure_of(whole)
        if self._rounds.timeline is None:
            is_widened = self._rounds.are_folds and inflation > 1
            return over_folds(figure, inflation) if is_widened else figure
        periods = [one for one in whole.groups.values() if one.comparisons]
        each = [_times(figure_of(one), whole.rows / one.rows if is_a_sum else 1) for one in periods]
        return over_periods(figure, each, [one.rows for one in periods], whole.confidence)


def _scores(scorer: Scorer, field: Field, places: Index) -> Floats:
    return scorer.probabilities(encode_table(scorer.features, field.table.take(places)))


def _ranks_within(parts: Index, scores: Floats) -> Floats:
    """From −1 to 1 in each part. Fits differ in their scales, and telling a good week from a bad
    one is no help in choosing among one week's rows."""
    ranks = np.empty(len(scores))
    for part in range(parts.max() + 1):
        own = scores[parts == part]
        below = sum(np.searchsorted(np.sort(own), own, side) for side in ("left", "right"))
        ranks[parts == part] = below / len(own) - 1
    return ranks


def _auc_lead(part: SampleResult) -> Estimate:
    return part.comparisons[0].auc_difference


def _profit_lead(part: SampleResult) -> Estimate:
    profit = part.comparisons[0].profit
    assert profit is not None
    return profit.difference


def _times(figure: Estimate, factor: float) -> Estimate:
    value, low, high = (x and x * factor for x in (figure.value, figure.low, figure.high))
    return estimate(value, low, high)


def _within(figure: Estimate, least: float, most: float) -> Estimate:
    if figure.low is None or figure.high is None:
        return figure
    low, high = max(figure.low, least), min(figure.high, most)
    return estimate(figure.value, low, high, figure.method, figure.se)
