from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from outroll.stats.tally import auc
from outroll.stats.tally.auc import doubled_wins, plain_auc, weighted_auc
from tests.stats.score_shapes import (
    LAYOUTS,
    SHAPES,
    any_rows,
    columns,
    each_path,  # noqa: F401
    make_rows,
    take_path,
)


def credits(scores, is_positive):
    """Brute force: 2, 1 or 0 for each positive against each negative."""
    positives, negatives = scores[is_positive, None], scores[~is_positive]
    return (positives > negatives).astype(np.int8) + (positives >= negatives)


def spread_weights(rows):
    return np.random.default_rng(1).lognormal(0, 3, rows)


@pytest.mark.usefixtures("each_path")
class TestEachPath:
    @pytest.mark.parametrize("share", [0.002, 0.5, 0.9])
    @pytest.mark.parametrize("shape", SHAPES)
    def test_count_equals_brute_force(self, shape, share):
        rows = make_rows(shape, share=share)
        assert doubled_wins(*rows) == credits(*rows).sum()

    def test_count_takes_any_floats(self):
        @given(any_rows)
        def check(rows):
            assert doubled_wins(*columns(rows)) == credits(*columns(rows)).sum()

        check()

    @pytest.mark.parametrize("layout", LAYOUTS)
    @pytest.mark.parametrize("shape", ["both signs", "float32", "heavy ties", "descending"])
    def test_layout_changes_nothing(self, shape, layout):
        rows = (*make_rows(shape), spread_weights(6000))
        laid_out = [LAYOUTS[layout](column) for column in rows]
        assert plain_auc(*laid_out[:2]) == plain_auc(*rows[:2])
        assert weighted_auc(*laid_out) == weighted_auc(*rows)

    @pytest.mark.parametrize("shape", SHAPES)
    def test_weighted_equals_brute_force(self, shape):
        scores, is_positive = make_rows(shape, 3000)
        weights = spread_weights(3000)
        of_positives, of_negatives = weights[is_positive], weights[~is_positive]
        wins = of_positives @ credits(scores, is_positive) @ of_negatives
        expected = wins / 2 / of_positives.sum() / of_negatives.sum()
        assert weighted_auc(scores, is_positive, weights) == pytest.approx(expected, abs=1e-13)

    def test_whole_weights_equal_repeated_rows_exactly(self):
        scores, is_positive = make_rows("light ties")
        copies = np.random.default_rng(1).integers(1, 5, len(scores))
        repeated = plain_auc(scores.repeat(copies), is_positive.repeat(copies))
        assert weighted_auc(scores, is_positive, copies.astype(np.float32)) == repeated

    def test_weights_do_not_round_a_perfect_or_tied_model(self):
        scores, weights = np.random.default_rng(0).random(6000), spread_weights(6000)
        assert weighted_auc(scores, scores > 0.7, weights) == 1
        assert weighted_auc(scores, scores < 0.7, weights) == 0
        assert weighted_auc(0 * scores, scores < 0.7, weights) == 0.5

    @pytest.mark.parametrize("scale", [2.0**-1000, 2.0**1000])
    def test_the_scale_of_the_weights_changes_nothing(self, scale):
        rows, weights = make_rows("light ties"), spread_weights(6000)
        assert weighted_auc(*rows, weights * scale) == weighted_auc(*rows, weights)


@pytest.mark.parametrize("shape", SHAPES)
def test_ranges_count_rightly_where_a_shortcut_would_have_served(shape, monkeypatch):
    take_path(monkeypatch, 3)
    for share in 0.01, 0.5, 0.9:
        rows = make_rows(shape, share=share)
        assert auc.wins_by_ranges(*rows) == credits(*rows).sum()


def test_shortcuts_serve_their_own_inputs_and_decline_the_rest(monkeypatch):
    take_path(monkeypatch, 3)
    for shape in "ascending", "descending":
        assert auc.wins_if_sorted(*make_rows(shape)) is not None
    assert auc.wins_if_sorted(*make_rows("sorted but one")) is None
    assert auc.wins_if_few_distinct(*make_rows("heavy ties")) is not None
    assert auc.wins_if_few_distinct(*make_rows("probabilities", 50_000)) is None
    monkeypatch.setattr(auc, "HASH_SLOTS", 64)
    assert auc.wins_if_few_distinct(*make_rows("one spike")) is None


@pytest.mark.parametrize("shape", SHAPES)
def test_weighted_digits_do_not_depend_on_path_or_threads(shape, monkeypatch):
    results = set()
    for cores in 0, 1, 2, 5:
        take_path(monkeypatch, cores)
        results.add(weighted_auc(*make_rows(shape), spread_weights(6000)))
    assert len(results) == 1


@pytest.mark.parametrize("shape", ["both signs", "heavy ties", "ascending", "one spike"])
def test_real_chunk_sizes_against_rank_sums(shape, monkeypatch):
    monkeypatch.setattr("outroll.stats.kernels.sorting.COMPILE_FROM_ROWS", 1)
    scores, is_positive = make_rows(shape, 600_000)
    positives = int(is_positive.sum())
    wins = Fraction(rankdata(scores)[is_positive].sum()) - positives * (positives + 1) // 2
    assert plain_auc(scores, is_positive) == float(wins / (positives * (600_000 - positives)))
    weights = spread_weights(600_000)
    expected = roc_auc_score(is_positive, scores, sample_weight=weights)
    assert weighted_auc(scores, is_positive, weights) == pytest.approx(expected, abs=1e-11)
