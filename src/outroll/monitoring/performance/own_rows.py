"""Whether a table holds the rows that a model was fitted to, which flatter it."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.model.row_buckets import Buckets
from outroll.model.trained import TrainedModel
from outroll.monitoring.reference.reference import held_out_auc
from outroll.stats.intervals.estimate import Estimate, mover
from outroll.stats.tally.tally import Array

_STANDARD_ERRORS = 4
_SHARE_THAT_MATTERS, _SHARE_THAT_FLATTERS = 0.1, 0.25
# Where a row has more twins than this, a shift towards the common rows would pass for a match.
_MOST_TWINS = 3
_LEVEL, _LEAD_THAT_MATTERS = 0.99, 0.02


def fitted_share(buckets: Buckets, counts: Array) -> tuple[float, float] | None:
    """The share of the counted rows that were fitted to, and its standard error if none were.

    In its bucket a stranger finds the average number of fitted rows, and as many twins as those
    have among themselves. A fitted row finds one more: itself.
    """
    fitted, rows = np.array(buckets.rows, np.float64), float(counts.sum())
    twins = 2 * buckets.twins / fitted.sum()
    if len(fitted) < 2 or twins > _MOST_TWINS:
        return None
    found = counts @ fitted / rows
    spread = max(counts @ np.square(fitted - found) / rows, float(fitted.var()))
    # New rows that repeat each other are worth fewer, and the number of twins is luck too.
    copies = max(float(counts @ (counts - 1.0)) / rows - rows / len(fitted), 0) + 1
    variance = spread * copies / rows + 4 * twins * (1 + twins) / fitted.sum()
    return float(found - fitted.mean() - twins), math.sqrt(variance)


def flatters(findings: Iterable[Finding]) -> bool:
    """Such rows can show that a model fails, but never that it works."""
    return any(finding.code == "training-rows" for finding in findings)


def own_rows(
    name: str | Message,
    model: TrainedModel,
    counts: Array | None,
    auc: Estimate | None,
    is_suspect: bool = False,
) -> Iterator[Finding]:
    """`counts` are the table's rows in the model's buckets, and `auc` is the model's on them.

    If their outcomes already make them suspect, half the evidence from the buckets is enough.
    """
    profile, found = model._scorer.profile, None
    past = None if model._scorer.is_uplift else held_out_auc(model)
    if counts is not None and profile is not None and profile.buckets is not None:
        found = fitted_share(profile.buckets, counts)
    advice = Message("on-own-rows.uplift")
    if past is not None:
        advice = Message("on-own-rows.auc", auc=float(past.auc))
    if found is not None:
        share, reach = found[0], _STANDARD_ERRORS * found[1]
        if share > max(reach / 2 if is_suspect else reach, _SHARE_THAT_MATTERS):
            yield Finding("training-rows", most=share - reach / 2 > 0.5, name=name, advice=advice)
            return
        if share + reach / 2 < _SHARE_THAT_FLATTERS:
            return
    if past is not None and auc is not None and auc.value is not None:
        lead = mover(auc, past.at(_LEVEL), 0.0, "")
        if lead.low is not None and lead.low > _LEAD_THAT_MATTERS:
            yield Finding("training-rows.too-good", name=name, auc=auc.value, advice=advice)
