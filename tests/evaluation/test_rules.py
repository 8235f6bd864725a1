from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import roc_curve

import outroll
from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.engines.rows.request import Source
from outroll.evaluation.judge import judge
from outroll.evaluation.settings.options import Options
from outroll.tables.labels.labels import Classes
from tests.messages.checks import refused
from tests.samples import codes, scored, tied_samples

# For a matrix: None if the rule is not met there, else what it maximises.
RULES = {
    "f1": lambda tp, fp, p, n: Fraction(2 * tp, tp + fp + p),
    "youden": lambda tp, fp, p, n: tp * n - fp * p,
    "profit": lambda tp, fp, p, n: 3 * tp - 2 * fp - (p - tp),
    "precision>=0.6": lambda tp, fp, p, n: tp if 5 * tp >= 3 * (tp + fp) else None,
    "recall>=0.7": lambda tp, fp, p, n: 0 if 10 * tp >= 7 * p else None,
    "fallout<=0.2": lambda tp, fp, p, n: tp if 5 * fp <= n else None,
    "top=3": lambda tp, fp, p, n: tp + fp if tp + fp <= 3 else None,
    "top=30%": lambda tp, fp, p, n: tp + fp if 10 * (tp + fp) <= 3 * (p + n) else None,
}


def search(rule, labels, scores):
    """The highest of the best thresholds, in exact arithmetic."""
    p, n = int(labels.sum()), int((~labels).sum())
    fallout, recall, thresholds = roc_curve(labels, scores, drop_intermediate=False)
    thresholds[0] = np.nextafter(scores.max(), np.inf)
    cuts = list(zip(recall * p, fallout * n, thresholds, strict=True))[rule != "profit" :]
    merits = [(RULES[rule](round(tp), round(fp), p, n), t) for tp, fp, t in cuts]
    return max((m for m in merits if m[0] is not None), default=(None, None))[1]


def check(rule, labels, scores, **options):
    options |= {"threshold": rule, "value": {"tp": 0.3, "fp": -0.2, "fn": -0.1}}
    expected = search(rule, labels, scores)
    if expected is None:
        with refused("unattainable-rule"):
            outroll.evaluate(labels, scores, **options)
    else:
        model = outroll.evaluate(labels, scores, **options).best
        assert model.threshold == expected
        assert model.choice.low <= expected <= model.choice.high


@pytest.mark.parametrize("rule", RULES)
@given(tied_samples())
def test_rules_equal_brute_force(rule, sample):
    check(rule, *sample)
    check(rule, *sample, weight=np.full(len(sample[0]), 1 if rule == "top=3" else 0.1))


@pytest.mark.parametrize("rule", RULES)
def test_rules_stay_exact_past_the_outline(rule):
    check(rule, *scored(90_000))


def test_a_rule_that_cannot_be_met_says_what_can():
    labels, scores = [0, 1, 1, 0, 1, 0], [0.9, 0.9, 0.7, 0.5, 0.3, 0.1]
    for rule, attainable in [
        ("precision>=0.8", "0.666667"),
        ("fallout<=0.1", "0.333333"),
        ("top=1", "2"),
    ]:
        with refused("unattainable-rule") as caught:
            outroll.evaluate(labels, scores, threshold=rule)
        assert caught.value.fields["shortfall_word"].split()[-1] == attainable
    ev = outroll.evaluate(labels, {"a": scores, "b": labels}, threshold="precision>=0.8")
    assert (ev["a"].threshold, ev["b"].choice.shortfall) == (0.7, None)
    assert "rule-not-met" in codes(ev)


@pytest.mark.parametrize(
    "text", ["best", "precision<=0.8", "recall>=2", "top=0", "top=1.5", "nan", "profit", "0,5"]
)
def test_bad_rules_are_refused(text):
    with refused("profit-needs-value" if text == "profit" else "bad-threshold"):
        outroll.evaluate([0, 1], [0, 1], threshold=text)


def test_cross_fitting_removes_the_optimism():
    rng, labels = np.random.default_rng(0), np.arange(100) < 50
    models = [outroll.evaluate(labels, rng.random(100), threshold="youden").best for _ in range(60)]
    assert np.mean([m.metrics["balanced_accuracy"].value for m in models]) > 0.55
    expected = np.mean([m.cross_fitted.balanced_accuracy.value for m in models])
    assert expected == pytest.approx(0.5, abs=0.02)
    assert sum(models[0].cross_fitted.confusion.values()) == pytest.approx(100)


def test_the_range_narrows_around_the_true_best():
    # With true probabilities, flagging pays from 0.25 on.
    few, many = (
        outroll.evaluate(*scored(rows), threshold="profit", value="tp=3,fp=-1").best.choice
        for rows in (500, 200_000)
    )
    assert few.low < many.low < 0.25 < many.high < few.high


def test_tuning_rows_choose_and_the_judged_rows_do_not():
    labels = np.array([True, True, False, False])
    judged = MemoryEngine(Rows(labels, {"m": np.array([0.55, 0.35, 0.25, 0.15])}))
    tuning = MemoryEngine(Rows(labels, {"m": np.array([0.8, 0.5, 0.4, 0.1])}))
    source = Source(judged, Classes("1", "0"), {}, [], [])
    ev = judge(source, Options.parse(threshold="f1"), tuning=tuning)
    assert (ev.best.threshold, ev.best.cross_fitted) == (0.5, None)
    assert ev.best.metrics["f1"].value == pytest.approx(2 / 3)
