"""Checks for the ways in which a hold-out flatters a model."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import LearnerResult
from outroll.messages.errors import Finding
from outroll.model.features import Floats, read_seconds
from outroll.model.row_buckets import row_hashes
from outroll.stats.intervals.delong import model_variance
from outroll.tables.table import Table
from outroll.training.splits import Mask

_OVERFIT_GAP = 0.1
_SHIFT_GAP = 0.05


def have_twins(judged: Floats, training: Floats) -> Mask:
    """Which judged rows have exactly the encoded features of some training row."""
    if _differ_in_one(judged, training):
        return np.zeros(judged.shape[1], bool)
    return _occur_in(_row_hashes(judged), _row_hashes(training))


def _differ_in_one(judged: Floats, training: Floats) -> bool:
    """Measurements with many digits rule out twins at a fraction of the cost of hashing."""
    variety = [len(np.unique(column[:1000])) for column in training]
    index = slice(best := int(np.argmax(variety)), best + 1)
    return not _occur_in(_row_hashes(judged[index]), _row_hashes(training[index])).any()


def _occur_in(sought: NDArray[np.uint64], among: NDArray[np.uint64]) -> Mask:
    among = np.sort(among)
    return among.take(np.searchsorted(among, sought), mode="clip") == sought


def _row_hashes(values: Floats) -> NDArray[np.uint64]:
    return row_hashes(values, values.shape[1])


def are_later(column: str, training: Table, judged: Table) -> bool:
    """Whether by this date the judged rows begin where the training rows end."""
    if training.kind(column) != "date" or judged.kind(column) != "date":
        return False
    earlier, later = (
        times[np.isfinite(times)]
        for times in (read_seconds(table, column) for table in (training, judged))
    )
    return bool(len(earlier) and len(later) and later.min() >= earlier.max() < later.max())


def overfitting_and_shift(
    result: LearnerResult, held_out_auc: float, judged: Rows, tuning: Rows
) -> Iterator[Finding]:
    def noise(rows: Rows) -> float:
        sizes = np.array([rows.is_positive.sum(), (~rows.is_positive).sum()], np.float64)
        return model_variance((result.validation_auc + held_out_auc) / 2, sizes)

    if result.training_auc - held_out_auc > _OVERFIT_GAP:
        yield Finding(
            "overfitting", name=result.name, training_auc=result.training_auc, auc=held_out_auc
        )
    fall = result.validation_auc - held_out_auc
    if fall > max(_SHIFT_GAP, 3 * np.sqrt(noise(judged) + noise(tuning))):
        yield Finding("hold-out-shift", validation_auc=result.validation_auc, auc=held_out_auc)
