"""The other rate at a rule's bound."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import roc_curve

import outroll
from tests.messages.checks import refused
from tests.samples import blurred, scored, tied_samples

# For counts of flagged positives and negatives, and their totals: not under 0 where it is met.
ROOMS = {
    "specificity>=0.75": lambda tp, fp, p, n: n - 4 * fp,
    "fallout<=0.25": lambda tp, fp, p, n: n - 4 * fp,
    "sensitivity>=0.75": lambda tp, fp, p, n: 4 * tp - 3 * p,
    "precision>=0.6": lambda tp, fp, p, n: 2 * tp - 3 * fp,
    "top=25%": lambda tp, fp, p, n: p + n - 4 * (tp + fp),
}


def best_on_the_curve(rule, labels, scores, weights=None):
    """The best other rate among the corners that meet the bound and the places that just do."""
    weights = np.ones(len(labels), int) if weights is None else weights
    p, n = int(weights[labels].sum()), int(weights[~labels].sum())
    fallout, recall, _ = roc_curve(labels, scores, sample_weight=weights, drop_intermediate=False)
    tp, fp = np.rint(recall * p).astype(int), np.rint(fallout * n).astype(int)
    room = ROOMS[rule](tp, fp, p, n)
    right, of = (n - fp, n) if "sensitivity" in rule else (tp, p)
    found = [int(right[room >= 0].max())]
    for i in np.flatnonzero(room[:-1] * room[1:] < 0):
        along = Fraction(int(room[i]), int(room[i] - room[i + 1]))
        found.append(int(right[i]) + along * int(right[i + 1] - right[i]))
    return float(max(found) / of)


@pytest.mark.parametrize("rule", ROOMS)
@given(tied_samples())
def test_the_rate_equals_brute_force(rule, sample):
    labels, scores = sample
    # A rule that no score can meet is refused, and this one meets them all.
    perfect = labels + np.arange(len(labels)) / 100
    found = outroll.evaluate(labels, {"a": scores, "b": perfect}, threshold=rule)["a"].at_bound
    assert found.value == pytest.approx(best_on_the_curve(rule, labels, scores), abs=1e-12)
    assert 0 <= found.low <= found.value <= found.high <= 1


@pytest.mark.parametrize("rule", ROOMS)
@pytest.mark.parametrize("decimals", [None, 5])
def test_it_stays_exact_past_the_outline_and_in_groups(rule, decimals):
    labels, scores = scored(150_001, decimals=decimals)
    weights, half = 1 + np.arange(len(labels)) % 3, np.arange(len(labels)) % 2
    ev = outroll.evaluate(labels, scores, threshold=rule, weight=weights, by=half)
    assert ev.best._basis.outline.distinct.max() > 1
    for model, rows in (ev.best, slice(None)), (ev.groups["1"].best, half == 1):
        expected = best_on_the_curve(rule, labels[rows], scores[rows], weights[rows])
        assert model.at_bound.value == pytest.approx(expected, abs=1e-12)


def test_s100b_at_a_specificity_of_90_percent_is_that_of_proc(shared):
    path = shared / "data/scores/aSAH.csv"
    ev = outroll.evaluate(
        "outcome", "s100b", data=path, positive="Poor", threshold="specificity>=0.9"
    )
    found = ev.to_dict()["models"][0]["at_bound"]
    assert found["value"] == pytest.approx(0.3902439, abs=1e-7)
    assert (found["low"], found["high"]) == pytest.approx((0.22, 0.63), abs=0.05)
    assert (found["metric"], found["given"], found["bound"]) == ("recall", "specificity", 0.9)


@pytest.mark.parametrize(
    ("rule", "same"), [("sensitivity>=0.8", "recall>=80%"), ("specificity>=0.9", "fallout<=0.1")]
)
def test_the_clinical_names_are_synonyms(rule, same):
    one, other = (outroll.evaluate(*scored(500), threshold=text).best for text in (rule, same))
    assert (one.threshold, one.choice.low) == (other.threshold, other.choice.low)
    assert one.at_bound.metric == other.at_bound.metric
    assert one.at_bound.low == pytest.approx(other.at_bound.low)


def test_the_interval_is_wider_than_that_at_the_threshold():
    model = outroll.evaluate(*scored(4000, share=0.9), threshold="specificity>=0.9").best
    fixed, estimated = model.metrics["recall"], model.at_bound
    assert estimated.high - estimated.low > 2 * (fixed.high - fixed.low)


def test_a_count_is_the_same_share_in_every_group():
    labels, scores = scored(400)
    options = {"by": np.arange(400) < 100, "prevalence": 0.1}
    count, share = (
        outroll.evaluate(labels, scores, threshold=rule, **options)
        for rule in ("top=80", "top=20%")
    )
    for name, group in count.groups.items():
        assert group.best.at_bound == share.groups[name].best.at_bound


@pytest.mark.parametrize("rule", ["precision>=0.6", "top=25%"])
def test_a_prevalence_acts_like_weights_on_the_classes(rule):
    labels, scores = scored(600, share=0.5)
    weights = np.where(labels, (~labels).sum(), 3 * labels.sum())
    found = outroll.evaluate(labels, scores, threshold=rule, prevalence=0.25).best.at_bound
    assert found.value == pytest.approx(best_on_the_curve(rule, labels, scores, weights))


def test_without_a_bound_or_a_class_there_is_no_figure():
    labels, scores = scored(200)
    assert outroll.evaluate(labels, scores, threshold="youden").best.at_bound is None
    ev = outroll.evaluate(labels, scores, threshold="recall>=0.9", by=labels)
    assert {group.best.at_bound.value for group in ev.groups.values()} == {None}


def test_train_reads_it_off_the_held_out_rows(tmp_path):
    labels, scores = scored(600)
    table, rule = {"y": labels, "x": blurred(scores)}, "specificity>=0.75"
    run = outroll.train(table, "y", learners="logistic", threshold=rule, scored=tmp_path / "s.csv")
    again = outroll.evaluate("y", data=tmp_path / "s.csv", threshold=rule)
    assert run.evaluation.best.at_bound.value == pytest.approx(again.best.at_bound.value)


def test_conditions_know_the_bound_and_the_clinical_names():
    labels, scores = scored(500)
    with refused("needs-bound", "threshold"):
        outroll.evaluate(labels, scores, require="at_bound.low>=0.3")
    model = outroll.evaluate(labels, scores, threshold="specificity>=0.9").best
    low, recall = model.at_bound.low, model.metrics["recall"].value
    conditions = [
        f"{figure}{sign}{at}"
        for figure, at in (("at_bound.low", low), ("sensitivity", recall))
        for sign in (">=", ">")
    ]
    ev = outroll.evaluate(labels, scores, threshold="specificity>=0.9", require=conditions)
    assert [one.met for one in ev.requirements] == [True, False, True, False]
    assert "Recall at specificity 0.9" in ev.to_text(full=True)
    assert "at specificity 0.9" not in ev.to_text()
    assert "at_bound" in list(map(str, ev.to_frame("figures")["figure"]))
