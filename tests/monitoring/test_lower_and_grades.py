"""A check of scores where lower means positive, and of rating grades."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import outroll
from outroll.cli.main import main
from tests.messages.checks import refused
from tests.monitoring.samples import model, shoppers
from tests.samples import codes, confusion

MONEY = {"label": "bought", "earns": 25, "costs": 5}
PDS = {"A": 0.01, "B": 0.04, "C": 0.15}


def scorecard(seed, **changes):
    table = shoppers(seed=seed, **changes)
    return table.assign(points=(800 - 400 * table.pop("p")).round())


def loans(seed, b_times=1.0, rows=6000):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"rating": rng.choice(list(PDS), rows), "half": np.arange(rows) % 2})
    table["pd"] = table.rating.map(PDS)
    is_off = (table.rating == "B") & (table.half == 1)
    return table.assign(bad=rng.random(rows) < table.pd * np.where(is_off, b_times, 1))


def test_lower_scores_are_judged_and_shown_in_their_own_units(tmp_path):
    before, now = scorecard(1), scorecard(2, older=0.8)
    check = outroll.check(before, now, lower="points", threshold=700, **MONEY)
    bought, found = (now.bought == "yes").to_numpy(), check.performance
    assert found.auc.value == pytest.approx(roc_auc_score(bought, -now.points))
    past = roc_auc_score(before.bought == "yes", -before.points)
    assert found.reference_auc.value == pytest.approx(past)
    assert found.confusion == confusion(bought, -now.points.to_numpy(), -700)
    assert found.profit.value == (25 * bought - 5)[now.points <= 700].sum()
    assert check.reference["flagged_share"] == (before.points <= 700).mean()
    assert found.expected.positives.value == pytest.approx((800 - now.points).sum() / 400, rel=0.1)
    assert (check.to_dict()["threshold"], check.to_dict()["lower"]) == (700, True)
    # The customers are older, so the points have fallen.
    assert check.population.changed[0].moves_score < 0
    plain = outroll.check(before, now, score="points")
    assert check.population.score.bands == plain.population.score.bands
    check.to_html(tmp_path / "check.html")
    for text in str(check), (tmp_path / "check.html").read_text():
        said = " ".join(text.split())
        assert f"The threshold 700 or lower flags {(now.points <= 700).sum():,}" in said


@pytest.mark.parametrize("threshold", [None, 450])
def test_lower_scores_get_the_thresholds_of_their_negatives(threshold):
    tables = scorecard(1), scorecard(2, keener=1.5)
    lower = outroll.check(*tables, score="points", lower=True, threshold=threshold, **MONEY)
    negated = [one.assign(points=-one.points) for one in tables]
    plain = outroll.check(*negated, score="points", threshold=threshold and -threshold, **MONEY)
    assert lower.performance == plain.performance
    assert (lower.threshold, lower.advice.threshold) == (-plain.threshold, -plain.advice.threshold)
    assert f"Move the threshold to {lower.advice.threshold:g} or lower." in str(lower)


def test_the_remedies_for_scores_that_run_the_other_way_work():
    tables, given = (scorecard(1), scorecard(2)), {"label": "bought"}
    assert "lower='points'" in str(outroll.check(*tables, score="points", **given))
    assert "inverted-scores" not in codes(outroll.check(*tables, lower="points", **given))
    wrongly = outroll.check(shoppers(), shoppers(seed=1), lower="p", **given)
    assert "inverted-scores.reference-lower" in {one.key for one in wrongly.findings}


def test_each_grade_is_back_tested_in_each_period_and_one_that_fails_fails_the_gate(tmp_path):
    given = {"label": "bad", "score": "pd", "grade": "rating", "period": "half", "margin": 0.1}
    assert outroll.check(loans(1), loans(2), require="holds", **given).passed
    now = loans(2, b_times=2.5).astype({"bad": "Int64"})
    now.loc[:49, "bad"] = None
    check = outroll.check(loans(1), now, require="holds", **given)
    known = now.dropna()
    parts = zip(
        (check, *check.periods), (known, *dict(list(known.groupby("half"))).values()), strict=True
    )
    for judged, rows in parts:
        assert [one.grade for one in judged.performance.grades] == list(PDS)
        for one in judged.performance.grades:
            bad = rows.bad[rows.rating == one.grade]
            assert (one.rows, one.positives, one.mean_score) == (
                len(bad),
                bad.sum(),
                PDS[one.grade],
            )
            p_value = stats.beta.cdf(PDS[one.grade], bad.sum() + 0.5, len(bad) - bad.sum() + 0.5)
            assert one.p_value == pytest.approx(p_value)
    assert [one.performance.parts.grades for one in check.periods] == ["holds", "worse"]
    assert not check.passed and "grades" in check.requirements[0].found
    assert (check.advice.reason, check.advice.period) == ("a grade fails", "1")
    check.to_html(tmp_path / "check.html")
    for text in check.to_text(full=True), (tmp_path / "check.html").read_text():
        assert "1 of 3 grades fails" in text and "in 1" in text and "4.00%" in text


def test_grades_in_percent_or_in_points_or_of_a_model():
    before, now = (one.assign(**{"PD (%)": one.pop("pd") * 25}) for one in (loans(1), loans(2)))
    given = {"label": "bad", "grade": "rating"}
    check = outroll.check(before, now, score="PD (%)", threshold="0.5%", **given)
    assert [one.mean_score for one in check.performance.grades] == [0.0025, 0.01, 0.0375]
    assert check.performance.parts.grades == "worse"
    assert check.expected.flagged == (now.rating != "A").sum()

    before, now = (one.assign(points=1 - one.pop("pd")) for one in (loans(1), loans(2)))
    found = outroll.check(before, now, lower="points", **given).performance
    assert [(one.mean_score, one.p_value) for one in found.grades] == [
        (pytest.approx(1 - chance), None) for chance in PDS.values()
    ]
    assert found.parts.grades is None

    new = shoppers(seed=1)
    means = pd.Series(model().predict_proba(new)).groupby(new.plan).mean()
    grades = outroll.check(model(), new, grade="plan").performance.grades
    assert {one.grade: one.mean_score for one in grades} == pytest.approx(means.to_dict())


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ({"lower": "points", "score": "age"}, "not-a-score"),
        ({"lower": True}, "check-needs.lower"),
        ({"lower": ["points"]}, "not-a-column-name"),
        ({"score": "points", "grade": "plan"}, "check-needs.grade"),
        ({"score": "points", "label": "bought", "grade": "id"}, "too-many-grades"),
    ],
)
def test_what_cannot_reach_a_figure_is_refused(given, key):
    with refused(key):
        outroll.check(scorecard(1), scorecard(2), **given)


def test_a_model_has_no_lower_scores_and_its_grades_need_outcomes():
    with refused("not-beside-a-model", option="lower"):
        outroll.check(model(), shoppers(), lower="p")
    with refused("check-needs.column"):
        outroll.check(model(), shoppers().drop(columns="bought"), grade="plan")


def test_the_command_line(tmp_path, capsys):
    files = [str(tmp_path / f"{seed}.csv") for seed in (1, 2)]
    for seed, file in enumerate(files, 1):
        scorecard(seed).to_csv(file, index=False)
    flags = ["--label", "bought", "--lower", "points", "--grade", "plan", "--json"]

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(words))
        return ended.value.code, capsys.readouterr()

    document = json.loads(run("check", *files, *flags)[1].out)
    assert document["lower"] and len(document["performance"]["grades"]) == 3
    code, said = run("check", *files, *flags, "--reference", "age")
    assert code == 2 and "outroll evaluate with --reference" in " ".join(said.err.split())
    assert run("evaluate", files[1], *flags, "--score", "age", "--reference", "age")[0] == 0
