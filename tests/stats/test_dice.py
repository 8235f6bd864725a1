from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import outroll
from tests.samples import codes, scored, tied_samples


@given(tied_samples(most=12))
def test_small_samples_equal_enumeration(sample):
    labels, scores = sample
    ranks = stats.rankdata(scores) - (len(scores) + 1) / 2
    sums = np.abs([sum(drawn) for drawn in combinations(ranks, labels.sum())])
    dice = outroll.evaluate(labels, scores).best.dice
    assert dice.p_value == pytest.approx((sums >= abs(ranks[labels].sum())).mean())
    assert dice.method == "Mann-Whitney, exact"


def exact_p_value(labels, scores):
    """Mann-Whitney's, for scores without ties. SciPy 1.13 takes many minutes over it."""
    rows, drawn = len(labels), labels.sum()
    ways = np.zeros((drawn + 1, drawn * rows + 1))  # to draw so many ranks with such a sum
    ways[0, 0] = 1
    for rank in range(1, rows + 1):
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    distance = np.abs(np.arange(ways.shape[1]) - drawn * (rows + 1) / 2)
    observed = distance[int(stats.rankdata(scores)[labels].sum())]
    return ways[drawn, distance >= observed].sum() / ways[drawn].sum()


def test_permutations_approach_the_exact_test():
    labels, scores = scored(1500, share=0.008, separation=0.4)
    dice = outroll.evaluate(labels, scores).best.dice
    exact = exact_p_value(labels, scores)
    assert dice.method == "Mann-Whitney, permutation"
    assert dice.p_value == pytest.approx(exact, abs=4 * np.sqrt(exact / 20_000))


def test_large_samples_equal_the_tie_corrected_normal_test():
    labels, scores = scored(5000, separation=0.08, decimals=2)
    expected = stats.mannwhitneyu(scores[labels], scores[~labels]).pvalue
    assert outroll.evaluate(labels, scores).best.dice.p_value == pytest.approx(expected, rel=1e-9)


def test_one_lucky_hit_on_a_rare_flag_is_undecided():
    # The normal curve would give p = 0.03 here.
    dice = outroll.evaluate([1, 1, 0, 0], [1, 0, 1, 0], count=[1, 149, 99, 99_751]).best.dice
    assert dice.p_value == pytest.approx(stats.hypergeom.sf(0, 100_000, 100, 150), abs=0.01)
    assert dice.verdict == "undecided"


@pytest.mark.parametrize("design", ["plain", "weight", "cluster"])
@pytest.mark.parametrize("positives", [10, 1000])
@pytest.mark.simulation
def test_noise_is_rarely_decided(positives, design):
    rng, rows, runs = np.random.default_rng(positives), 4 * positives, 300
    labels, decided = np.arange(rows) < positives, 0
    for _ in range(runs):
        scores, options = rng.random(rows), {}
        if design == "weight":
            options = {"weight": 1 + 9 * (np.abs(scores - 0.5) > 0.4)}
        if design == "cluster":
            options = {"cluster": np.arange(rows) // 2}
            scores = np.repeat(scores[::2], 2)
        decided += outroll.evaluate(labels, scores, **options).best.dice.verdict != "undecided"
    assert decided <= stats.binom.ppf(0.99, runs, 0.05)
    assert decided or positives == 10, "a test that never decides proves nothing"


@pytest.mark.parametrize(("positives", "negatives"), [(10, 90), (300, 2700)])
def test_the_band_holds_the_dice(positives, negatives):
    rng, labels = np.random.default_rng(0), np.arange(positives + negatives) < positives
    band = outroll.evaluate(labels, rng.random(len(labels))).best.dice.band
    steps = rng.permuted(
        np.tile(np.where(labels, 1 / positives, -1 / negatives), (3000, 1)), axis=1
    )
    assert 0.935 < (np.abs(steps.cumsum(axis=1)).max(axis=1) <= band).mean() < 0.97


def test_inverted_scores_stay_inverted():
    labels, scores = scored(300)
    ev = outroll.evaluate(labels, 1 - scores)
    assert ev.best.auc.high < 0.5
    assert ev.best.dice.verdict == "worse"
    assert "inverted-scores" in codes(ev)


def test_the_luckiest_of_many_dice_is_flagged():
    rng = np.random.default_rng(3)
    ev = outroll.evaluate(np.arange(200) < 60, {str(k): rng.random(200) for k in range(40)})
    assert ev.best.dice.verdict == "better"
    assert "best-of-many" in codes(ev)


@pytest.mark.parametrize("design", ["weight", "row clusters", "repeated rows"])
@pytest.mark.parametrize(("positives", "untied"), [(10, 0.01), (100, 0.005), (30, 0.1)])
@pytest.mark.simulation
def test_noise_that_mostly_ties_is_rarely_decided(positives, untied, design):
    rng, rows, decided = np.random.default_rng(0), 2000, 0
    cluster = np.repeat(np.arange(rows), 8 if design == "repeated rows" else 1)
    for _ in range(40):
        scores = np.where(rng.random(rows) < untied, rng.random(rows), 0)[cluster]
        options = (
            {"weight": rng.uniform(1, 3, rows)} if design == "weight" else {"cluster": cluster}
        )
        dice = outroll.evaluate(cluster < positives, scores, **options).best.dice
        decided += dice.verdict != "undecided"
    assert decided <= stats.binom.ppf(0.99, 40, 0.05)


def test_a_real_signal_among_ties_is_still_found_in_a_few_large_clusters():
    rng = np.random.default_rng(0)
    labels = rng.random(6000) < 0.2
    flags = rng.random(6000) < np.where(labels, 0.15, 0.05)
    assert (
        outroll.evaluate(labels, flags, cluster=np.arange(6000) % 12).best.dice.verdict == "better"
    )


def test_a_gate_is_not_passed_by_the_luckiest_dice():
    rng = np.random.default_rng(3)
    models = {str(k): rng.random(200) for k in range(40)}
    assert not outroll.evaluate(np.arange(200) < 60, models, require="better-than-dice").passed
