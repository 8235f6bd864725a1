"""Scores as they come: `lower`, `marker`, and a threshold for each."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.samples import blurred, codes, confusion, leaves, scored, tied_samples
from tests.training.commands import run_command
from tests.training.samples import customers, quick

LABELS, CHANCES = scored(400)
POINTS = (700 - 200 * CHANCES).round()
TABLE = pd.DataFrame({"bad": LABELS * 1, "pd": blurred(CHANCES), "Points": POINTS})
SETTINGS = [
    {},
    {"threshold": "f1", "value": "tp=5,fp=-2"},
    {"threshold": "recall>=0.7", "prevalence": 0.05},
    {"threshold": "fallout<=1", "auc_interval": "bootstrap"},
    {"threshold": "top=100%", "value": "tp=5,fp=-2"},
    {"threshold": "profit", "value": "tp=1,fp=-100"},
]


def findings(evaluation):
    return {one.code: one for one in evaluation.findings}


def assert_mirrored(usual, lower):
    """Scores and thresholds change their sign, and nothing else changes."""
    usual, lower = (
        {
            path: value
            for path, value in leaves(one.to_dict()).items()
            if not re.search("/lower$|/message$|left_out$|^/publication", path)
        }
        for one in (usual, lower)
    )
    assert usual.keys() == lower.keys()
    other_end = {"low": "high", "high": "low", "lowest": "highest", "highest": "lowest"}
    for path, value in usual.items():
        parent, _, key = path.rpartition("/")
        if re.search(r"/choice$|/deciles/\d+$", parent) and key in other_end:
            assert lower[f"{parent}/{other_end[key]}"] == -value, path
        elif re.search(r"threshold(/\d+)?$", path) and value is not None:
            assert lower[path] == -value, path
        else:
            assert lower[path] == value, path


@pytest.mark.simulation
@settings(max_examples=20)
@given(tied_samples(models=2), st.sampled_from(SETTINGS))
def test_lower_on_negated_scores_mirrors_every_figure(sample, options):
    labels, a, b = sample
    a, b = 30 * a + 2, 30 * b + 2
    usual = outroll.evaluate(labels, {"a": a, "b": b}, **options)
    assert_mirrored(usual, outroll.evaluate(labels, {"a": -a, "b": -b}, lower=True, **options))


@pytest.mark.parametrize("roles", [[], ["weight", "by"], ["cluster", "count", "by"]], ids=str)
@pytest.mark.parametrize("threshold", [1.75, "profit"])
def test_it_mirrors_weights_clusters_groups_and_merged_cells(roles, threshold):
    labels, chances = scored(rows := 1000 if "cluster" in roles else 15_000)
    rng, a, b = np.random.default_rng(0), 3 * chances + 1, 3 * blurred(chances) + 1
    columns = {"weight": rng.random(rows), "count": rng.integers(1, 3, rows)}
    columns |= {"cluster": np.arange(rows) // 4, "by": np.arange(rows) % 2}
    options = {role: columns[role] for role in roles} | {"value": "tp=5,fp=-2"}
    usual = outroll.evaluate(labels, {"a": a, "b": b}, threshold=threshold, **options)
    mirrored = threshold if threshold == "profit" else -threshold
    lower = outroll.evaluate(labels, {"a": -a, "b": -b}, lower=True, threshold=mirrored, **options)
    assert_mirrored(usual, lower)
    assert lower.best.at(-1.2345).confusion == usual.best.at(1.2345).confusion


def test_cut_offs_go_in_and_come_out_in_points():
    model = outroll.evaluate("bad", data=TABLE, lower="points", threshold=620).best
    assert model.auc.value == pytest.approx(roc_auc_score(LABELS, -POINTS))
    assert (model.name, model.lower, model.threshold) == ("Points", True, 620)
    assert (POINTS == 620).any() and model.confusion == confusion(LABELS, -POINTS, -620)
    assert pickle.loads(pickle.dumps(model)).at(650).confusion == confusion(LABELS, -POINTS, -650)
    curves = model.curves()
    assert curves.tp.tolist() == [(LABELS & (x >= POINTS)).sum() for x in curves.threshold]
    for row in model.thresholds:
        assert row["fp"] == (~LABELS & (row["threshold"] >= POINTS)).sum()


def test_no_text_shows_a_negated_score():
    options = {"lower": ["Points"], "threshold": "f1", "value": "tp=5,fp=-2"}
    evaluation = outroll.evaluate("bad", ["pd"], data=TABLE, **options)
    assert [model.name for model in evaluation.models] == ["pd", "Points"]
    threshold = evaluation["Points"].threshold
    for text in (evaluation.to_text(), evaluation.to_text(full=True)):
        assert f"'Points' at threshold {threshold:g} or lower" in text
        assert not re.search(r"[-−][567]\d\d\b(?![.,]\d)", text.replace("-2", "").split("Money")[0])
    frame = evaluation.to_frame("thresholds")
    assert frame[frame["model"] == "Points"]["threshold"].between(500, 700).all()


def test_a_threshold_of_zero_has_no_sign():
    model = outroll.evaluate([1, 1, 0, 0], [-1, 0, 1, 2], lower=True).best
    assert (repr(model.threshold), model.confusion["tp"]) == ("0.0", 2)


def test_the_probability_of_the_other_class_is_a_lower_score():
    table = pd.DataFrame({"y": np.where(LABELS, "yes", "no"), "probability(no)": 1 - CHANCES})
    evaluation = outroll.evaluate("y", data=table, lower="probability(no)")
    assert evaluation.best.auc.value == pytest.approx(roc_auc_score(LABELS, CHANCES))
    assert evaluation.best.calibration is None and "score-of-other-class" not in codes(evaluation)


def test_words_and_detection_limits_under_lower():
    table = {"y": [1, 1, 0, 1, 0, 0], "gfr": ["<15", "<15", "15", "40", "80", ">90"]}
    table["health"] = ["poor", "poor", "fair", "fair", "good", "good"]
    evaluation = outroll.evaluate(
        "y", data=table, order="health=poor,fair,good", lower=["gfr", "health"], threshold="gfr=15"
    )
    assert evaluation["gfr"].confusion == {"tp": 2, "fp": 1, "fn": 1, "tn": 2}
    assert evaluation["health"].auc.value == pytest.approx(8.5 / 9)
    assert not any("further out" in finding.message for finding in evaluation.findings)


def test_inverted_scores_point_to_lower_and_back():
    def found(**options):
        return findings(outroll.evaluate("bad", "Points", data=TABLE, **options)).get(
            "inverted-scores"
        )

    assert ("lower", "Points") in found().remedies
    assert found(lower="Points") is None
    assert found(lower="Points", positive=0).key == "inverted-scores.lower"


def test_nothing_flagged_under_lower():
    found = findings(outroll.evaluate("bad", data=TABLE, lower="Points", threshold=100))
    fields = found["nothing-flagged"].fields
    assert (fields["is_lower"], float(fields["first"])) == (True, POINTS.min())


def test_a_cut_off_on_another_scale_or_side_is_pointed_out_for_any_score():
    def named(threshold):
        found = findings(
            outroll.evaluate("bad", "pd", data=TABLE, lower="Points", threshold=threshold)
        )
        return {
            code: one.fields["name"] for code, one in found.items() if code.endswith("-flagged")
        }

    assert named(620)["nothing-flagged"] == "pd"
    assert named("Points=900")["everything-flagged"] == "Points"
    assert not named("Points=620,pd=0.4")


def test_a_marker_between_0_and_1_is_offered_and_judged_as_any_measurement():
    table = pd.DataFrame({"y": LABELS, "troponin": CHANCES**2 / 4})
    as_probability = outroll.evaluate("y", "troponin", data=table)
    assert ("marker", "troponin") in findings(as_probability)["miscalibrated"].remedies
    marker = outroll.evaluate("y", data=table, marker="troponin")
    assert not {"miscalibrated", "nothing-flagged"} & codes(marker)
    assert marker.best.calibration is marker.best.net_benefit is None
    in_other_units = outroll.evaluate(LABELS, table["troponin"] * 1024).best
    assert marker.best.choice.rule == "youden"
    assert marker.best.threshold * 1024 == in_other_units.threshold
    assert marker.best.metrics == in_other_units.metrics


@pytest.mark.parametrize("name", ["Scored Probabilities", "pd_live", "PD12"])
def test_what_is_named_a_probability_gets_no_such_offer(name):
    assert not findings(outroll.evaluate(LABELS, {name: CHANCES**2 / 4}))["miscalibrated"].remedies


@pytest.mark.parametrize("threshold", ["pd=0.4,points=620", " Points = 620 , pd = .4", None])
def test_a_threshold_for_each_score(threshold):
    threshold = threshold or {"pd": 0.4, "Points": np.int64(620)}
    found = outroll.evaluate("bad", "pd", data=TABLE, lower="Points", threshold=threshold)
    assert found["pd"].confusion == confusion(LABELS, TABLE["pd"].to_numpy(), 0.4)
    assert found["Points"].confusion == confusion(LABELS, -POINTS, -620)


def test_a_score_that_is_not_named_keeps_its_default():
    scores = {"a, b": CHANCES, "top": POINTS, "c": CHANCES}
    found = outroll.evaluate(LABELS, scores, threshold="top=600,a, b=0.2")
    assert [model.threshold for model in found.models] == [0.2, 600, 0.5]
    assert outroll.evaluate(LABELS, scores, threshold="top=60")["c"].choice.rule == "top=60"


@pytest.mark.parametrize(
    ("options", "code", "fields"),
    [
        ({"threshold": "pd=0,4"}, "bad-threshold.by-score", {}),
        ({"threshold": "pd=0,4,Points=620"}, "not-a-score", {"name": "4,Points"}),
        ({"threshold": "pd=f1"}, "bad-threshold.by-score", {}),
        ({"threshold": "pd=0.4,PD=0.5"}, "bad-threshold.twice", {"name": "pd"}),
        ({"threshold": "precision=0.8"}, "bad-threshold", {"name": "precision=0.8"}),
        ({"threshold": {"pd": np.nan}}, "bad-threshold.by-score", {}),
        ({"threshold": {}}, "bad-threshold.by-score", {}),
        ({"lower": "pts"}, "unknown-column", {"name": "pts"}),
        ({"lower": "bad"}, "label-as-score", {"column": "bad"}),
        ({"marker": POINTS}, "not-score-names", {}),
    ],
)
def test_what_is_refused(options, code, fields):
    with refused(code, **fields):
        outroll.evaluate("bad", ["pd", "Points"], data=TABLE, **options)


def test_saved_models_and_training_take_none_of_it():
    table = customers()
    model = quick(table, learners=["logistic"]).model
    with refused("not-for-saved-model", name="live"):
        outroll.evaluate(data=table, model={"live": model}, lower="live")
    both = outroll.evaluate(data=table, model={"live": model}, lower="age", threshold="age=30")
    assert (both["live"].threshold, both["age"].threshold) == (model.threshold, 30)
    with refused("threshold-for-training.by-score"):
        quick(table, threshold="logistic=0.3")


def test_asah_negated(shared, capsys, tmp_path):
    table = pd.read_csv(shared / "data/scores/aSAH.csv")
    table.assign(s100b=-table["s100b"]).to_csv(tmp_path / "negated.csv", index=False)
    flags = "--label outcome --positive Poor --score wfns --lower s100b --json --threshold"
    command = "evaluate", tmp_path / "negated.csv", *flags.split(), "s100b=-0.22,wfns=4"
    _, s100b = json.loads(run_command(capsys, *map(str, command))[1])["models"]
    assert s100b["auc"]["value"] == pytest.approx(0.7313686, abs=5e-8)
    assert s100b["confusion"] == {"tp": 26, "fp": 14, "fn": 15, "tn": 58}
