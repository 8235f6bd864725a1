"""Two sorted classes give what their tally would, without being merged."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given

import outroll
from outroll.engines.passes import ranking
from outroll.stats.kernels import sorting
from outroll.stats.tally import reduction
from outroll.stats.tally.classes import Classes
from outroll.stats.tally.entries import Entries
from tests.stats.score_shapes import SHAPES, any_rows, columns, make_rows, take_path


def classes_of(scores, is_positive, compiled=False):
    return Classes(np.sort(scores[is_positive]), np.sort(scores[~is_positive]), compiled)


def check_tally(scores, is_positive, compiled):
    classes = classes_of(scores, is_positive, compiled)
    tally, sizes = classes.tally(), Counter(scores.tolist())
    expected = sorted((score + 0.0 for score in sizes), reverse=True)
    assert tally.scores.tobytes() == np.array(expected, np.float64).tobytes()  # sees a signed zero
    assert tally.amounts.cases.dtype == np.int64 and len(classes) == len(expected)
    counted = Counter(scores[is_positive].tolist()), Counter(scores[~is_positive].tolist())
    assert tally.amounts.cases.tolist() == [[own[s] for s in expected] for own in counted]
    assert classes.tie_cubes() == sum(size**3 - size for size in sizes.values())


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("share", [0, 0.02, 0.3, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_tally_counts_each_distinct_score(shape, share, compiled):
    check_tally(*make_rows(shape, 1000, share), compiled)


@pytest.mark.parametrize("compiled", [False, True])
@given(rows=any_rows)
def test_the_tally_takes_any_floats(rows, compiled):
    check_tally(*columns(rows), compiled)


@given(rows=any_rows)
def test_a_merged_tally_is_cut_where_it_was_asked(rows):
    scores, is_positive = columns(rows)
    alone, thresholds = scores[::7], np.array([0.5, *scores[3::9] / 2])
    merged = classes_of(scores, is_positive).merged(alone, thresholds)
    tops = [np.inf, *merged.scores[:-1]]
    for cell, (low, top) in enumerate(zip(merged.scores, tops, strict=True)):
        inside = (scores >= low) & (scores < top)
        counts = [np.sum(inside & is_positive), np.sum(inside & ~is_positive)]
        assert merged.amounts.cases[:, cell].tolist() == counts and low in scores
        assert merged.distinct[cell] == len(held := set(scores[inside]))
        assert len(held) == 1 or not held & set(alone)
        assert not any(low < threshold <= max(held) for threshold in thresholds)
    assert merged.amounts.cases.sum() == len(scores)


def summary_of(labels, scores, **options):
    plan = reduction.Plan(
        Entries(labels).totals(),
        fallout_range=(0.03, 0.4),
        thresholds=scores[:3].astype(float),
        objectives=(),
        bins=10,
        logit_grid=None,
        **options,
    )
    ranked = ranking.rank(scores, Entries(labels))
    whole = reduction.summarise(ranked.whole_tally(), plan.totals.map(np.zeros_like), plan)
    return ranked.summarise(plan), whole


@pytest.mark.parametrize("prevalence", [None, 0.001, 0.9])
@pytest.mark.parametrize("share", [0, 0.003, 0.1, 0.5, 0.99, 1])
@pytest.mark.parametrize(
    "shape", ["probabilities", "float32", "light ties", "one spike", "confident", "all magnitudes"]
)
def test_the_outline_is_that_of_the_whole_tally(monkeypatch, shape, share, prevalence):
    monkeypatch.setattr(reduction, "WHOLE_UP_TO", 20)
    monkeypatch.setattr(reduction, "OUTLINE_STEPS", 8)
    monkeypatch.setattr(ranking, "SLICE_ROWS", 1700)
    scores, by_chance = make_rows(shape, 6000, share)
    apart = scores > np.quantile(scores, 1 - share)
    for labels in by_chance, apart:
        sliced, whole = summary_of(labels, scores, prevalence=prevalence)
        assert len(whole.outline) < 500
        assert sliced.outline.scores.tolist() == whole.outline.scores.tolist()
        assert sliced.outline.distinct.tolist() == whole.outline.distinct.tolist()
        assert sliced.outline.amounts.cases.tolist() == whole.outline.amounts.cases.tolist()
        for name in "wins", "tie_cubes", "precisions", "partial_wins", "largest_gap":
            assert getattr(sliced, name) == pytest.approx(getattr(whole, name), nan_ok=True)


@pytest.mark.parametrize("shape", ["probabilities", "float32", "light ties"])
def test_the_kernels_change_no_digit(monkeypatch, shape):
    scores, labels = make_rows(shape, 40_000)
    models, results = {"a": scores, "b": np.where(labels, scores, scores * 0.99)}, []
    for cores in 0, 3:
        take_path(monkeypatch, cores)
        assert sorting.use_kernels(len(scores)) == bool(cores)
        results.append(outroll.evaluate(labels, models).to_dict())
    assert results[0] == results[1]
