"""Probabilities in percent and the like, as their heading says."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import beta

import outroll
from tests.messages.checks import refused

GRADES = np.repeat([1, 2, 3], 1000)
# Sorted, so that the first rows mislead. The true rates are four times the PDs.
Y = np.concatenate([np.arange(1000) < bads for bads in (4, 12, 28)]).astype(int)
ORDER = np.argsort(-Y, kind="stable")
GRADES, Y = GRADES[ORDER], Y[ORDER]
PDS = [0.001, 0.003, 0.007]


def loans(heading, values):
    return pa.table({"y": Y, "grade": GRADES, heading: np.array(values)[GRADES - 1]})


def judged(heading, values, **options):
    return outroll.evaluate("y", heading, data=loans(heading, values), grade="grade", **options)


def means(evaluation):
    return [grade.mean_score for grade in evaluation.best.grades]


def codes(evaluation):
    return {finding.code for finding in evaluation.findings}


def test_on_every_engine(stage):
    expected = [beta.cdf(p, k + 0.5, 1000.5 - k) for p, k in zip(PDS, (4, 12, 28), strict=True)]
    for evaluate in stage(loans("PD (%)", [0.1, 0.3, 0.7])):
        evaluation = evaluate("y", "PD (%)", grade="grade")
        assert means(evaluation) == PDS and "score-unit" in codes(evaluation)
        assert [grade.p_value for grade in evaluation.best.grades] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        *((name, [0.1, 0.3, 0.7]) for name in ["pd_pct", "PD in Prozent", "riskPercent", "new %"]),
        ("PD ‰", [1, 3, 7]),
        ("PD (bp)", [10, 30, 70]),
        ("PD (%)", ["0.1%", "0.3%", "0.7%"]),
        ("PD (%)", ["<0.1", "0.3", "0.7"]),
        ("PD (%)", PDS),
    ],
)
def test_headings_with_a_unit(heading, values):
    assert means(judged(heading, values)) == pytest.approx(PDS)


def test_arrays_go_by_their_names():
    scores = pd.Series(np.array([0.1, 0.3, 0.7])[GRADES - 1], name="PD (%)")
    assert means(outroll.evaluate(Y, scores, grade=GRADES)) == PDS


@pytest.mark.parametrize(
    "heading",
    [
        "HbA1c %",
        "ejection fraction (%)",
        "PD-L1 (%)",
        "FEV1 % predicted",
        "top 10% risk",
        "Score %",
    ],
)
def test_measurements_stay_as_they_are(heading):
    evaluation = judged(heading, [5, 6, 9], threshold=6)
    assert (means(evaluation), evaluation.best.threshold) == ([5, 6, 9], 6)
    assert "score-unit" not in codes(evaluation)


def test_a_marker_stays_as_it_is():
    assert means(judged("risk (%)", [5, 6, 9], marker=True)) == [5, 6, 9]


def test_where_the_outcomes_do_not_tell_it_asks():
    with refused("unclear-unit", percent=0.2):
        judged("PD (%)", [0.02, 0.06, 0.14])
    with refused("unclear-unit", percent=0.2):
        judged("PD (%)", [0.1, 0.3, 0.7], weight="grade")
    assert means(judged("PD", PDS, weight="grade")) == PDS


@pytest.mark.parametrize(
    ("values", "given", "meant"),
    [
        *(([1, 2, 8], given, 0.02) for given in [2, 0.02, "2%", "PD (%)=2", {"PD (%)": "2 %"}]),
        *(([0.1, 0.3, 0.7], given, 0.003) for given in [0.3, 0.003, "0.3%"]),
        ([0.03, 0.05, 20], "0.05%", 0.0005),
    ],
)
def test_a_threshold_keeps_its_meaning(values, given, meant):
    best = judged("PD (%)", values, threshold=given).best
    assert (best.threshold, best.confusion["tp"] + best.confusion["fp"]) == (meant, 2000)


def test_a_threshold_that_reads_two_ways_is_refused():
    with refused("threshold-unit.two-ways") as refusal:
        judged("PD (%)", [0.03, 0.05, 20], threshold=0.05)
    followed = [judged("PD (%)", [0.03, 0.05, 20], **dict([one])) for one in refusal.value.remedies]
    assert [evaluation.best.threshold for evaluation in followed] == [0.05, 0.0005]
    with refused("threshold-unit.percentage"):
        judged("HbA1c %", [5, 6, 9], threshold="6%")


def test_grades_that_are_far_too_high_do_not_just_pass():
    assert "too high, which p" in " ".join(str(judged("pd", [0.1, 0.3, 0.7])).split())
    assert "too high, which p" not in " ".join(str(judged("pd", PDS)).split())
