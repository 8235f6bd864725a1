"""How much a model's lead over the rule of thumb differs between the periods of a backtest.

Much of what moves the one moves the other too, so this is far less than either moves alone.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.drift import Allowance, Drift, variance_between
from outroll.model.features import Feature, Floats
from outroll.stats.distributions import quantile
from outroll.stats.money.money import Values
from outroll.stats.tally.earnings import STAKE
from outroll.training.auc_gap import AucGap
from outroll.training.diagnostics.rule_of_thumb import find_rule
from outroll.training.splits import Split


def with_rule(
    drift: Drift,
    feature: Feature,
    encoded: Floats,
    rows: Rows,
    periods: Sequence[tuple[Split, Floats]],
    times: float,
    options: Options,
) -> Drift:
    """Each period comes with a quick model's scores. Its rule is cut on the earlier rows.

    The next period strays by `times` the variance between them.
    """
    by_auc, by_profit, sizes = [], [], []
    for split, scores in periods:
        judged = rows.take(split.judge)
        thumb = find_rule(
            [feature], encoded[:, split.fit], rows.take(split.fit), judged.mass, options
        )
        rule = thumb.applied(encoded[:, split.judge])
        if np.bincount(judged.is_positive, minlength=2).min() < 2:
            continue
        gap = AucGap(judged)
        lead = gap.between(gap.placements(scores), gap.placements(rule.ranks), 0.95)
        if lead.low is None:
            continue
        by_auc.append((float(lead), ((float(lead) - lead.low) / quantile(0.95)) ** 2))
        # The model flags as many as the rule.
        flags = scores > np.append(-np.inf, np.sort(scores))[np.count_nonzero(~rule.flags)]
        gains = _stakes(judged, options) * (flags * 1.0 - rule.flags) / judged.mass
        by_profit.append((gains.sum(), gains.var() * len(gains)))
        sizes.append(len(judged))

    def error(figures: list[tuple[float, float]]) -> float:
        values, variances = np.reshape(figures, (-1, 2)).T
        return math.sqrt(times * variance_between(values, variances, np.array(sizes)))

    over_rule = Allowance(error(by_auc), len(sizes))
    return replace(drift, over_rule=over_rule, profit_over_rule=error(by_profit))


def _stakes(rows: Rows, options: Options) -> Floats:
    """What flagging each row adds, weighted."""
    amounts, values = rows.entries.amounts(), options.values
    if isinstance(values, Values):
        return amounts.mass * np.where(
            rows.is_positive, values.tp - values.fn, values.fp - values.tn
        )
    return amounts.channels.get(STAKE, np.zeros(len(rows)))
