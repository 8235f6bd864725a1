"""Two models at their thresholds."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import outroll
from tests.samples import assert_same, blurred, scored, tied_samples


def two(rows):
    labels, scores = scored(rows)
    return labels, {"a": scores, "b": blurred(scores)}


def compared(labels, scores, threshold=0.5, **options):
    return (
        outroll.evaluate(labels, scores, threshold=threshold, **options)
        .comparisons[0]
        .at_thresholds
    )


@given(tied_samples(models=2))
def test_counts_test_and_interval_equal_the_textbook(sample):
    labels, a, b = sample
    found = compared(labels, {"a": a, "b": b}, {"a": 0.5, "b": 0.3})
    only_a, only_b = (a >= 0.5) & (b < 0.3), (a < 0.5) & (b >= 0.3)
    for swap, rows in (found.only_a, only_a), (found.only_b, only_b):
        assert (swap.positives, swap.negatives) == (labels[rows].sum(), (~labels[rows]).sum())
        assert swap.precision.value == (pytest.approx(labels[rows].mean()) if rows.any() else None)
    for test, wins, losses, n in (
        (found.recall, (only_a & labels).sum(), (only_b & labels).sum(), labels.sum()),
        (found.specificity, (only_b & ~labels).sum(), (only_a & ~labels).sum(), (~labels).sum()),
    ):
        exact = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
        up, down = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
        reach = stats.norm.ppf(0.975) * np.sqrt((up + down - (up - down) ** 2) / (n + 2))
        ends = np.clip([up - down - reach, up - down + reach], -1, 1)
        assert test.p_value == pytest.approx(exact)
        assert test.difference.value == pytest.approx((wins - losses) / n)
        assert [test.difference.low, test.difference.high] == pytest.approx(ends)
        assert (test.verdict != "undecided") == (exact < 0.05 and ends.prod() > 0)


def test_the_swap_set_of_s100b_and_wfns(shared):
    options = {"data": shared / "data/scores/aSAH.csv", "positive": "Poor"}
    found = compared("outcome", ["wfns", "s100b"], "s100b=0.22,wfns=4", **options)
    assert (found.only_a.positives, found.only_a.negatives) == (4, 2)
    assert (found.only_b.positives, found.only_b.negatives) == (4, 4)
    assert (found.recall.p_value, found.specificity.p_value) == pytest.approx((1, 0.6875))


def test_counts_are_rows_and_even_weights_change_only_the_sums():
    labels, scores = two(300)
    count = 1 + np.arange(300) % 3
    repeated = {name: own.repeat(count) for name, own in scores.items()}
    expanded = compared(labels.repeat(count), repeated).to_dict()
    assert_same(compared(labels, scores, count=count).to_dict(), expanded)
    weighted = compared(labels, scores, count=count, weight=np.full(300, 0.1))
    assert_same(weighted.to_dict(), expanded, but=("/positives", "/negatives"))
    assert weighted.only_b.negatives == pytest.approx(expanded["only_b"]["negatives"] / 10)


def test_copies_within_a_cluster_add_no_evidence():
    labels, scores = two(300)
    plain = compared(labels, scores).specificity
    copies = {name: own.repeat(5) for name, own in scores.items()}
    found = compared(labels.repeat(5), copies, cluster=np.arange(300).repeat(5)).specificity
    assert found.p_value == pytest.approx(plain.p_value)
    assert found.difference.low == pytest.approx(plain.difference.low, abs=0.002)


def test_a_prevalence_restates_only_the_share_of_positives():
    labels, scores = two(400)
    plain, restated = compared(labels, scores), compared(labels, scores, prevalence=0.02)
    assert restated.recall == plain.recall
    yes = 0.02 * plain.only_b.positives / labels.sum()
    no = 0.98 * plain.only_b.negatives / (~labels).sum()
    assert restated.only_b.precision.value == pytest.approx(yes / (yes + no))


@pytest.mark.parametrize("rule", ["youden", "specificity>=0.8"])
def test_thresholds_chosen_here_widen_the_interval_but_not_the_test(rule):
    labels, scores = two(600)
    ev = outroll.evaluate(labels, scores, threshold=rule)
    chosen = ev.comparisons[0].at_thresholds.recall
    fixed = compared(labels, scores, {model.name: model.threshold for model in ev.models}).recall
    assert (chosen.p_value, chosen.difference.value) == (fixed.p_value, fixed.difference.value)
    assert (
        chosen.difference.low
        < fixed.difference.low
        < fixed.difference.high
        < chosen.difference.high
    )
    mirrored = compared(labels, scores | {"b": -scores["b"]}, rule, lower="b").recall
    assert_same(mirrored.to_dict(), chosen.to_dict())


def test_several_pairs_are_adjusted_together():
    labels, scores = two(300)
    ev = outroll.evaluate(labels, scores | {"c": blurred(scores["a"], 2)})
    tests = [pair.at_thresholds.specificity for pair in ev.comparisons]
    clearest = min(tests, key=lambda one: one.p_value)
    assert clearest.p_adjusted == pytest.approx(3 * clearest.p_value)
    assert "swap set" in ev.to_text(full=True)
    assert "swap set" not in ev.to_text()
