import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal

from outroll.stats.kernels import sorting
from outroll.stats.kernels.sorting import (
    doubled_ranks,
    sort_by_class,
    sort_by_class_carrying,
    sort_rows,
    split_by_class,
    use_kernels,
)
from tests.stats.score_shapes import (
    LAYOUTS,
    SHAPES,
    any_rows,
    columns,
    each_path,  # noqa: F401
    make_rows,
)


def check_every_sort(scores, is_positive, layout=np.copy):
    order = np.argsort(scores, kind="stable")
    values = np.linspace(1, 2, len(scores), dtype=np.float32)
    given_scores, given_flags = layout(scores), layout(is_positive)
    ordered = sort_rows(given_scores)
    assert_array_equal(ordered.carried, order, strict=True)
    assert_array_equal(ordered.scores, scores[order], strict=True)

    plain = sort_by_class(given_scores, given_flags)
    with_rows = sort_by_class_carrying(given_scores, given_flags)
    with_values = sort_by_class_carrying(given_scores, given_flags, layout(values))
    exact, roomy = np.full(len(scores), np.nan), np.full(len(scores) + 7, np.nan)
    split = []
    for out in exact, roomy:
        found = split_by_class(given_scores, given_flags, out)
        split.append((out[len(out) - found :], out[: len(scores) - found]))
    assert np.isnan(roomy).sum() == 7
    for side, members in enumerate([is_positive, ~is_positive]):
        rows = order[members[order]]
        for result in plain[side], with_rows[side].scores, with_values[side].scores:
            assert_array_equal(result, scores[rows], strict=True)
        for result in split:
            assert_array_equal(np.sort(result[side]), scores[rows])
        assert_array_equal(with_rows[side].carried, rows, strict=True)
        assert_array_equal(with_values[side].carried, values[rows], strict=True)
    assert given_scores.astype(scores.dtype).tobytes() == scores.tobytes()


@pytest.mark.usefixtures("each_path")
class TestSorts:
    @pytest.mark.parametrize("shape", SHAPES)
    def test_equal_numpys_stable_sort(self, shape):
        check_every_sort(*make_rows(shape))

    @pytest.mark.parametrize("layout", LAYOUTS)
    @pytest.mark.parametrize("shape", ["both signs", "float32"])
    def test_take_any_layout(self, shape, layout):
        check_every_sort(*make_rows(shape), LAYOUTS[layout])

    @pytest.mark.parametrize("share", [0, 0.001, 1])
    def test_take_a_rare_or_absent_class(self, share):
        check_every_sort(*make_rows("probabilities", share=share))

    def test_take_no_rows(self):
        check_every_sort(np.empty(0), np.empty(0, bool))

    def test_take_any_floats(self):
        given(any_rows)(lambda rows: check_every_sort(*columns(rows)))()


@given(rows=any_rows)
def test_doubled_ranks_equal_brute_force(rows):
    scores, is_positive = columns(rows)
    classes = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    for ranks, own, other in zip(doubled_ranks(*classes), classes, classes[::-1], strict=True):
        assert ranks.tolist() == [(other < x).sum() + (other <= x).sum() for x in own]


def test_numba_is_wanted_for_one_huge_call_or_a_loop_of_large_ones(monkeypatch):
    monkeypatch.setattr(sorting, "COMPILE_FROM_ROWS", 100)
    for _ in range(20):
        sort_by_class(*make_rows("probabilities", 99))
    assert [use_kernels(rows) for rows in (99, 799, 800)] == [False, False, True]
    for _ in range(3):
        assert not use_kernels(200)
        sort_by_class(*make_rows("probabilities", 200))
    assert [use_kernels(rows) for rows in (99, 200)] == [False, True]


def test_once_numba_is_loaded_every_large_call_uses_it(monkeypatch):
    import numba  # noqa: F401

    monkeypatch.setattr(sorting.compiling, "assume_loaded", None)
    assert use_kernels(sorting.COMPILE_FROM_ROWS) and not use_kernels(sorting.COMPILE_FROM_ROWS - 1)
