"""Checks for the ways in which a hold-out flatters a model."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from outroll.engines.rows import Rows
from outroll.errors import Finding
from outroll.inference.delong import model_variance
from outroll.models.features import Floats
from outroll.models.row_buckets import row_hashes
from outroll.results.training_summary import LearnerResult, Twins
from outroll.tables.names import matching
from outroll.tables.table import Table
from outroll.text import quoted
from outroll.training.design.splits import Mask
from outroll.training.validation import auc_of

_TWIN_SHARE = 0.02
_OVERFIT_GAP = 0.1
_SHIFT_GAP = 0.05


def have_twins(judged: Floats, training: Floats) -> Mask:
    """Which judged rows have exactly the slots of some training row."""
    if _differ_in_one_slot(judged, training):
        return np.zeros(judged.shape[1], bool)
    return _occur_in(_row_hashes(judged), _row_hashes(training))


def _differ_in_one_slot(judged: Floats, training: Floats) -> bool:
    """Measurements with many digits rule out twins at a fraction of the cost of hashing."""
    variety = [len(np.unique(column[:1000])) for column in training]
    slot = slice(best := int(np.argmax(variety)), best + 1)
    return not _occur_in(_row_hashes(judged[slot]), _row_hashes(training[slot])).any()


def _occur_in(sought: NDArray[np.uint64], among: NDArray[np.uint64]) -> Mask:
    among = np.sort(among)
    return among.take(np.searchsorted(among, sought), mode="clip") == sought


def _row_hashes(values: Floats) -> NDArray[np.uint64]:
    return row_hashes(values, values.shape[1])


def summarise_twins(is_twin: Mask, scores: Floats, rows: Rows) -> tuple[Twins, list[Finding]]:
    rest = ~is_twin
    twins = Twins(float(is_twin.mean()), auc_of(scores, rows, rest))
    if twins.share < _TWIN_SHARE:
        return twins, []
    message = f"{twins.share:.0%} of the held-out rows have the same features as a training row"
    if twins.auc_without is None:
        message += ", which leaves too few others to judge by."
    else:
        whole = auc_of(scores, rows)
        message += (
            f". On the other {rest.sum():,} the AUC is {twins.auc_without:.3f}, "
            f"against {whole:.3f} on all."
        )
    message += " If twins are copies of one case, remove them or keep them together with --cluster."
    return twins, [Finding("twin-rows", message)]


def shared_ids(
    columns: Sequence[str], pairs: Sequence[tuple[Table, Table]], judged_rows: int
) -> Iterator[Finding]:
    """`pairs` holds the training and the held-out rows of each split."""
    for column in columns:
        count = 0
        for training, judged in pairs:
            if len(matching(column, judged.columns)) == 1:
                known = set(training.texts(column)) - {None}
                count += sum(text in known for text in judged.texts(column))
        if count:
            yield Finding(
                "shared-ids",
                f"{count:,} of the {judged_rows:,} held-out rows have a value of {quoted(column)} "
                "that also occurs in training. If it marks one customer or case, the figures may "
                "be too good: keep its rows on one side with --cluster.",
            )


def overfitting_and_shift(
    result: LearnerResult, held_out_auc: float, judged: Rows, tuning: Rows
) -> Iterator[Finding]:
    def noise(rows: Rows) -> float:
        sizes = np.array([rows.is_positive.sum(), (~rows.is_positive).sum()], np.float64)
        return model_variance((result.validation_auc + held_out_auc) / 2, sizes)

    if result.training_auc - held_out_auc > _OVERFIT_GAP:
        yield Finding(
            "overfitting",
            f"{result.name} has an AUC of {result.training_auc:.3f} on its training rows but "
            f"{held_out_auc:.3f} on held-out ones: it has partly memorised them. Expect the "
            "held-out figure, and do not trust its scores for rows that it was trained on.",
        )
    fall = result.validation_auc - held_out_auc
    if fall > max(_SHIFT_GAP, 3 * np.sqrt(noise(judged) + noise(tuning))):
        yield Finding(
            "hold-out-shift",
            f"Validation inside the training rows promised an AUC of {result.validation_auc:.3f}, "
            f"but the held-out rows give {held_out_auc:.3f}. They seem to differ from the "
            "training rows, so the chosen learner and threshold may not suit them.",
        )
