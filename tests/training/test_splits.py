import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from outroll.engines.passes.rows import Rows
from outroll.training import splits

clustered = st.lists(st.tuples(st.booleans(), st.integers(0, 11)), min_size=8, max_size=60)


def rows_of(pairs):
    is_positive, clusters = map(np.array, zip(*pairs, strict=True))
    return Rows(is_positive, {}, clusters=clusters)


@given(st.integers(3, 400), st.integers(3, 400), st.floats(0.05, 0.95))
def test_each_class_is_split_in_the_asked_share(positives, negatives, share):
    is_positive = np.arange(positives + negatives) < positives
    marked = splits.stratified_share(Rows(is_positive, {}), share, np.random.default_rng(0))
    for side, size in ((is_positive, positives), (~is_positive, negatives)):
        assert 1 <= marked[side].sum() < size
        assert abs(marked[side].sum() - share * size) < 1


@given(clustered, st.integers(2, 5))
def test_folds_judge_each_row_once_keep_clusters_whole_and_always_fit_both_classes(pairs, folds):
    rows = rows_of(pairs)
    assume(min(splits.units_per_class(rows)) >= folds)
    parts = splits.stratified_folds(rows, folds, np.random.default_rng(0))
    assert sorted(np.concatenate([part.judge for part in parts])) == list(range(len(rows)))
    for part in parts:
        assert not set(rows.clusters[part.fit]) & set(rows.clusters[part.judge])
        assert set(rows.is_positive[part.fit]) == set(rows.is_positive[part.judge]) == {False, True}


@given(clustered)
def test_a_share_keeps_clusters_whole(pairs):
    rows = rows_of(pairs)
    marked = splits.stratified_share(rows, 0.3, np.random.default_rng(0))
    assert not set(rows.clusters[marked]) & set(rows.clusters[~marked])


def test_equal_times_are_not_parted():
    times = np.array([5.0, 1, 5, 2, 5, 3, 5, 4, 6, 1])
    assert times[splits.latest_share(times, 0.4)].tolist() == [5, 5, 5, 5, 6]


@pytest.mark.parametrize(
    ("positives", "may_sample", "used"),
    [(50_000, True, 125_000), (50_000, False, 500_000), (10_000, True, 250_000)],
)
def test_large_tables_validate_once_on_a_sample_with_enough_positives(positives, may_sample, used):
    rows = Rows(np.arange(500_000) < positives, {})
    [split], _ = splits.validation_splits(rows, None, may_sample, np.random.default_rng(0))
    assert len(split.judge) == (0.2 if may_sample else 0.15) * used
    assert split.may_be_kept != may_sample
    assert len(np.union1d(split.fit, split.judge)) == used


def test_the_rows_that_are_fitted_grow_without_a_leap():
    def fitted(count):
        rows = Rows(np.arange(count) % 3 == 0, {})
        found, _ = splits.validation_splits(rows, None, True, np.random.default_rng(0))
        return sum(len(split.fit) for split in found)

    work = np.array([fitted(count) for count in range(12_000, 80_000, 2_000)])
    assert work.min() > 0.5 * work.max()


def test_with_times_validation_also_looks_forward():
    rows, times = Rows(np.arange(400) % 2 == 0, {}), np.random.default_rng(0).random(400)
    [split], words = splits.validation_splits(
        rows, splits.Timeline("t", times, False), True, np.random.default_rng(0)
    )
    assert times[split.fit].max() < times[split.judge].min() and "latest 100" in words
