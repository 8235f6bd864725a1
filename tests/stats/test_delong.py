import numpy as np
import pytest
from hypothesis import assume, given
from scipy import optimize, special, stats

import outroll
from outroll.stats.distributions import holm, quantile
from tests.samples import blurred, codes, delong_variance, pair_credits, scored, tied_samples


@given(tied_samples(models=2))
def test_variances_equal_brute_force_over_pairs(sample):
    labels, a, b = sample
    ev = outroll.evaluate(labels, {"a": a, "b": b})
    credits = pair_credits(labels, a)
    assert ev["a"].auc.se ** 2 == pytest.approx(delong_variance(credits), abs=1e-15)
    differences = credits - pair_credits(labels, b)
    assume(delong_variance(differences) > 1e-12)
    found = ev.comparisons[0].auc_difference
    assert (found.value, found.se**2) == pytest.approx(
        (differences.mean(), delong_variance(differences))
    )


def low_with_unseen_cases(auc, variance, sizes, confidence):
    """Each class gains one case of uniform placement, and a beta distribution has the moments."""
    shares = 1 / (np.array(sizes) + 1)
    mean = 0.5 + (auc - 0.5) * (1 - shares).prod()
    variance += (shares**2).sum() * stats.uniform(-auc).moment(2)
    size = mean * (1 - mean) / variance - 1
    return stats.beta.interval(confidence, mean * size, (1 - mean) * size)[0]


@pytest.mark.parametrize("separation", [0.8, 1.2, 2])
def test_the_interval_is_on_the_logit_scale_and_allows_for_unseen_cases(separation):
    labels, scores = scored(40, separation=separation)
    credits = pair_credits(labels, scores)
    degrees = stats.ttest_ind(credits.mean(axis=0), credits.mean(axis=1), equal_var=False).df
    auc = credits.mean()
    scale = np.sqrt(delong_variance(credits)) / (auc * (1 - auc))
    expected = special.expit(stats.t.interval(0.9, degrees, special.logit(auc), scale))
    found = outroll.evaluate(labels, scores, confidence=0.9).best.auc
    unseen = low_with_unseen_cases(auc, delong_variance(credits), credits.shape, 0.9)
    assert [found.low, found.high] == pytest.approx([min(expected[0], unseen), expected[1]])
    reversed_ = outroll.evaluate(labels, -scores, confidence=0.9).best.auc
    assert [1 - reversed_.high, 1 - reversed_.low] == pytest.approx([found.low, found.high])


@pytest.mark.parametrize("method", ["logit", "normal", "bootstrap"])
def test_a_perfect_sample_gets_newcombes_interval(method):
    auc = outroll.evaluate([0] * 7 + [1] * 3, range(10), auc_interval=method).best.auc

    def excess(true):
        variance = (
            true * (1 - true) * (1 + 4 * (1 - true) / (2 - true) + 4 * true / (1 + true)) / 21
        )
        return 1 - true - stats.norm.ppf(0.975) * np.sqrt(variance)

    assert (auc.value, auc.high, auc.method) == (1, 1, "Newcombe score")
    unseen = 1 if method == "normal" else low_with_unseen_cases(1, 0, [3, 7], 0.95)
    assert auc.low == pytest.approx(min(optimize.brentq(excess, 0.1, 0.999), unseen))


@pytest.mark.parametrize("degrees", [1, 4.5, 300, 800, 3000, 1e6])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
def test_t_quantiles(confidence, degrees):
    expected = stats.t.ppf(0.5 + confidence / 2, degrees)
    assert quantile(confidence, degrees) == pytest.approx(expected, rel=1e-10)


def test_holm():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])


def test_verdicts_rest_on_adjusted_p_values_and_differences_are_a_less_b():
    labels, scores = scored(500)
    ev = outroll.evaluate(labels, {"weak": blurred(scores), "good": scores, "twin": scores**3})
    found = [(pair.a, pair.b, pair.verdict) for pair in ev.comparisons]
    assert found == [("weak", "good", "b"), ("weak", "twin", "b"), ("good", "twin", "undecided")]
    first, _, twins = ev.comparisons
    assert first.auc_difference.high < 0
    assert first.p_adjusted == pytest.approx(3 * first.p_value)
    assert (twins.auc_difference.value, twins.p_value, twins.dominance) == (0, 1, "same")
    assert ev.best.name == "good"


@pytest.mark.parametrize(("rows", "verdict"), [(4, "undecided"), (200, "a")])
def test_no_spread_is_no_proof(rows, verdict):
    labels = np.arange(rows) % 2
    ev = outroll.evaluate(labels, {"perfect": labels, "constant": np.ones(rows)})
    assert ev.comparisons[0].verdict == verdict
    assert "same-ranking" not in codes(ev)


def heights(labels, scores, at):
    cuts = [np.inf, *np.unique(scores)[::-1]]
    return np.interp(
        at, *[[(scores[side] >= c).mean() for c in cuts] for side in (~labels, labels)]
    )


@given(tied_samples(models=2, most=12))
def test_dominance_equals_brute_force(sample):
    labels, a, b = sample
    grid = (np.arange(5000) + 0.37) / 5000
    gap = heights(labels, a, grid) - heights(labels, b, grid)
    signs = np.sign(gap[np.abs(gap) > 1e-9])
    expected = {(): "same", (1,): "a", (-1,): "b", (-1, 1): "cross"}[tuple(np.unique(signs))]
    pair = outroll.evaluate(labels, {"a": a, "b": b}).comparisons[0]
    assert pair.dominance == expected
    last_leads = grid[np.abs(gap) > 1e-9][:-1][np.diff(signs) != 0]
    assert pair.crossings == pytest.approx(last_leads, abs=1e-3)


def test_an_outline_shows_no_crossing_that_is_not_there():
    labels, scores = scored(60_000)
    improved = scores + 0.0005 * labels
    assert outroll.evaluate(labels, {"a": scores, "b": improved}).comparisons[0].dominance == "b"
    slightly = scores + 1e-5 * labels
    assert outroll.evaluate(labels, {"a": scores, "b": slightly}).comparisons[0].dominance == "b"


def test_a_class_that_lies_wholly_in_a_tie_is_no_certainty():
    sample = {"labels": [1, 0, 0], "scores": {"a": [0, 0, -1], "b": [0, 0, 1]}}
    ev = outroll.evaluate(**sample, count=[10, 4950, 50])
    assert ev["a"].auc.low < 0.45
    assert (ev["a"].dice.p_value, ev.comparisons[0].verdict) == (1, "undecided")
    like_proc = outroll.evaluate(**sample, count=[10, 4950, 50], auc_interval="normal")
    assert like_proc.comparisons[0].p_value < 1e-9
    assert like_proc.comparisons[0].auc_difference.se == ev.comparisons[0].auc_difference.se
