"""Columns that may not be known at the time of deciding, because they know the label too well."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.model.encoding import are_empty, encoded_ranges
from outroll.model.features import CategoryFeature, Feature, Floats, NumberFeature
from outroll.stats.tally.auc import plain_auc
from outroll.tables.snapshots.headings import from_orders
from outroll.training.features.texts import LearntText
from outroll.training.splits import Index, Mask

_LEAKY_AUC = 0.98
_ROWS_PER_CLASS = 5_000
# Rows settle the label if this many of them are of one class, they hold this share of that class,
# and that is this many times their share of the other. The last keeps a rare class from counting.
_PURITY = 0.95
_SHARE_OF_CLASS = 0.1
_LIKELIHOOD_RATIO = 25
_FEWEST_ROWS = 15
# A slope leads to a value if this share of the rows next to it have this many times the odds.
_NEAR, _STEP = 0.25, 4


class AndLeaks(tuple[str, ...]):
    """As `keep`, these columns and whichever look like leaks."""


def leaky_features(
    features: Sequence[Feature], values: Floats, rows: Rows, rng: np.random.Generator
) -> dict[str, Message]:
    """Each such column, with the evidence."""
    sides = np.flatnonzero(rows.is_positive), np.flatnonzero(~rows.is_positive)
    if min(map(len, sides)) < 5 or len(rows) < 20:
        return {}  # So few rows are parted by chance too often.
    samples = [rng.permutation(side)[:_ROWS_PER_CLASS] for side in sides]
    sample = np.concatenate(samples)
    # One customer's rows would vouch for each other, so they count once and stay in one half.
    units = None if rows.clusters is None else np.unique(rows.clusters, return_inverse=True)[1]
    half = (np.arange(len(sample)) if units is None else units[sample]) % 2
    found, honest = {}, from_orders([feature.column for feature in features])
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        if feature.column in honest:  # A subscriber's last order tells nearly all, and in time.
            continue
        if isinstance(feature, LearntText) and feature.giveaway:
            found[feature.column] = feature.giveaway
            continue
        auc = max(
            auc_alone(column[sample], size, rows.is_positive[sample], half)
            for column, size in zip(values[encoded], feature.sizes, strict=True)
        )
        if auc >= _LEAKY_AUC:
            found[feature.column] = Message("leak-evidence.auc", column=feature.column, auc=auc)
            continue
        groups = _groups(feature, values[encoded], samples, rows.is_positive)
        if evidence := next(_settled(feature.column, groups, rows.is_positive, units), None):
            found[feature.column] = evidence
    return found


def leak_findings(leaks: Mapping[str, Message], left_out: Collection[str]) -> Iterator[Finding]:
    for column, evidence in leaks.items():
        key = "leaky-feature.left-out" if column in left_out else "leaky-feature.kept"
        yield Finding(key, column=column, evidence=evidence)


def _groups(
    feature: Feature, encoded: Floats, samples: Sequence[np.ndarray], is_positive: Mask
) -> Iterator[tuple[Message, Mask]]:
    """Rows that a person could point at, each with the words for them."""
    is_category = isinstance(feature, CategoryFeature)
    column, empty = np.floor(encoded[0]) if is_category else encoded[0], are_empty(feature, encoded)
    if empty.any():
        yield Message("leak-condition.empty", holds=False), ~empty
        yield Message("leak-condition.empty", holds=True), empty
    frequent = set()
    for sample in samples:
        values, counts = np.unique(column[sample][~empty[sample]], return_counts=True)
        frequent |= set(values[counts >= _SHARE_OF_CLASS * len(sample)].tolist())
    for value in sorted(frequent):
        if isinstance(feature, NumberFeature) and feature.kind != "text":
            condition = partial(Message, "leak-condition.number", value=feature.shown(value))
        elif isinstance(feature, CategoryFeature) and value < len(feature.names):
            condition = partial(Message, "leak-condition.category", value=feature.names[int(value)])
        elif is_category:
            condition = partial(Message, "leak-condition.rare")
        else:  # One part of a date or a time, or a text's score, is no value of the column.
            return
        if is_category or not _ends_a_slope(column, value, is_positive):
            yield condition(holds=True), column == value
        yield condition(holds=False), (column != value) & ~empty


def _ends_a_slope(column: Floats, value: float, is_positive: Mask) -> bool:
    """An honest rating may be all but sure at its end, but it gets there step by step."""
    is_alike = is_positive == (is_positive[column == value].mean() > 0.5)
    for side in column < value, column > value:
        distances, alike = np.abs(column[side] - value), is_alike[side]
        if not len(distances):
            continue
        is_far = distances > np.quantile(distances, _NEAR)
        logs = np.log(cells := np.bincount(2 * is_far + ~alike, minlength=4) + 0.5)
        log_odds_ratio = logs[0] - logs[1] - logs[2] + logs[3]
        if log_odds_ratio > max(np.log(_STEP), 2 * np.sqrt((1 / cells).sum())):
            return True
    return False


def _settled(
    column: str, groups: Iterator[tuple[Message, Mask]], is_positive: Mask, units: Index | None
) -> Iterator[Message]:
    positives = int(np.count_nonzero(is_positive))
    totals = {True: positives, False: len(is_positive) - positives}
    for condition, members in groups:
        rows, hits = int(np.count_nonzero(members)), int(np.count_nonzero(members & is_positive))
        for side, count in (True, hits), (False, rows - hits):
            share = count / totals[side]
            # Two imagined exceptions keep a small table from settling anything by luck.
            other_share = (rows - count + 2) / (len(is_positive) - totals[side])
            if (
                count >= max(_FEWEST_ROWS, _PURITY * rows)
                and share >= max(_SHARE_OF_CLASS, _LIKELIHOOD_RATIO * other_share)
                and (units is None or _spans_many(units, members))
            ):
                figures = {"count": count, "rows": rows, "are_positive": side, "share": share}
                yield Message(
                    "leak-evidence.settled", column=column, condition=condition, **figures
                )


def _spans_many(units: Index, members: Mask) -> bool:
    """Of a few large clusters, such as hospitals, half will do."""
    return bool(len(np.unique(units[members])) >= min(_FEWEST_ROWS, (units.max() + 1) / 2))


def auc_alone(column: Floats, size: int, is_positive: Mask, half: Index) -> float:
    """The better of ranking by the value itself and by the positive rate of its group."""
    scores = []
    if size:
        groups = column.astype(np.intp)
    else:
        cuts = np.unique(np.sort(column[~np.isnan(column)])[:: 1 + len(column) // 50])
        # Values equal to a cut get a group of their own, as do missing ones.
        groups = np.searchsorted(cuts, column, "left") + np.searchsorted(cuts, column, "right")
        groups[np.isnan(column)] = 2 * len(cuts) + 1
        ranked = np.nan_to_num(column, nan=-1e300)
        scores += [ranked, -ranked]
    # Each half of the rows is scored by the rates in the other half.
    size = 2 * (groups.max() + 1)
    positives = np.bincount(2 * groups + half, is_positive, size)
    counts = np.bincount(2 * groups + half, minlength=size)
    scores.append(((positives + is_positive.mean()) / (counts + 1))[2 * groups + 1 - half])
    return max(plain_auc(ranking, is_positive) for ranking in scores)
