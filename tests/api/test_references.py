"""Against figures from outside: R's pROC, exact edge cases and the published bike-shop run."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import outroll
from tests.messages.checks import refused
from tests.samples import bike_shop, codes

EDGE_CASES = json.loads(Path(__file__).with_name("edge_cases.json").read_text())
REFUSALS = {
    "one_class_auc": ("one-class", {"name": "0"}),
    "nan_score": ("missing-score", {"row": 2}),
    "negative_weight": ("bad-quantity.negative", {"row": 3}),
    "labels_one_and_two": ("positive-not-given", {"names": ["1", "2"]}),
}
WARNINGS = {
    "hard_labels_as_scores": "hard-labels",
    "delong_perfect": "zero-variance",
    "delong_same_ranking": "same-ranking",
}


def evaluate_case(case, folder, **options):
    repeat = case.get("repeat", 1)
    labels = np.repeat(case["labels"], repeat)
    scores = {"a": np.repeat(np.array(case["scores"], dtype=float), repeat)}
    if "scores_b" in case:
        scores["b"] = case["scores_b"]
    options = {key: case[key] for key in ("positive", "threshold", "bins") if key in case} | options
    if "weights" in case:
        options["weight"] = np.array(case["weights"], dtype=case.get("weights_dtype"))
    if case["kind"] != "file parsing":
        return outroll.evaluate(labels, scores, **options)
    rows = zip(case["labels"], case["scores"], strict=True)
    (folder / "case.csv").write_text("y,a\n" + "".join(f"{y},{score!r}\n" for y, score in rows))
    return outroll.evaluate("y", "a", data=folder / "case.csv", **options)


@pytest.mark.parametrize("case", EDGE_CASES, ids=lambda case: case["name"])
def test_edge_case(case, tmp_path):
    if case["name"] in REFUSALS:
        code, fields = REFUSALS[case["name"]]
        with refused(code, **fields):
            evaluate_case(case, tmp_path)
        return
    ev = evaluate_case(case, tmp_path)
    model = ev["a"]
    if case["name"] == "delong_one_positive":
        assert (model.auc.value, model.auc.low, model.auc.high) == (0.75, None, None)
        assert "few-cases.one" in [one.key for one in ev.findings]
        return
    found = {
        **model.confusion,
        **{key: figure.value for key, figure in model.metrics.items()},
        "auc": model.auc.value,
        "average_precision": model.average_precision.value,
        "best_f1": evaluate_case(case, tmp_path, threshold="f1")["a"].metrics["f1"].value,
        "delong_var": model.auc.se and model.auc.se**2,
        "ece": model.calibration and model.calibration.ece.value,
    }
    for pair in ev.comparisons:
        difference = pair.auc_difference
        found |= {
            "auc_b": ev["b"].auc.value,
            "auc_diff": difference.value,
            "delong_p": pair.p_value,
        }
        found["delong_var_diff"] = difference.se**2
        found["delong_z"] = difference.se and difference.value / difference.se
    for key, expected in case["expect"].items():
        assert found[key] == (None if expected is None else pytest.approx(expected, rel=1e-12)), key
    if "warn" in case:
        assert WARNINGS[case["name"]] in codes(ev)
    json.dumps(ev.to_dict(), allow_nan=False)


@pytest.mark.parametrize("number", range(7))
def test_equals_proc(shared, number):
    case = json.loads((shared / "reference/proc_values.json").read_text())["cases"][number]
    names = [model["name"] for model in case["models"]]
    ev = outroll.evaluate(
        case["label"], names, data=shared / "data" / case["file"], positive=case["positive"]
    )
    for expected in case["models"]:
        model = ev[expected["name"]]
        assert model.auc.value == pytest.approx(expected["auc"], abs=1e-12)
        assert model.auc.se == pytest.approx(expected["delong_se"], abs=1e-12)
        partial = expected["partial_auc_fallout_0_to_0.1"]
        assert model.partial_auc.value == pytest.approx(partial, abs=1e-12)
        assert math.isclose(model.dice.p_value, expected["dice_p_normal_approximation"])
    for pair, expected in zip(ev.comparisons, case["comparisons"], strict=True):
        assert (pair.a, pair.b) == (expected["a"], expected["b"])
        z = pair.auc_difference.value / pair.auc_difference.se
        assert (z, pair.p_value) == pytest.approx((expected["z"], expected["p_value"]), abs=1e-11)


def test_hanley_and_mcneil_from_their_counts():
    ev = outroll.evaluate(
        [0] * 5 + [1] * 5,
        [1, 2, 3, 4, 5] * 2,
        count=[33, 6, 6, 11, 2, 3, 2, 2, 11, 33],
        auc_interval="normal",
    )
    auc, se = 0.893171061528059, 0.0307244083793811  # from pROC 1.18.0
    expected = auc, auc - 1.959963984540054 * se, auc + 1.959963984540054 * se
    assert (ev.best.auc.value, ev.best.auc.low, ev.best.auc.high) == pytest.approx(expected)


def test_the_published_bike_shop_matrix():
    ev = outroll.evaluate(*bike_shop(), value="tp=120,fp=-8", threshold=0.5)
    model = ev.to_dict()["models"][0]
    assert model["confusion"] == {"tp": 119, "fp": 112, "fn": 181, "tn": 2588}
    published = {"accuracy": 0.9023, "precision": 0.5152, "recall": 0.3967, "f1": 0.4482}
    assert {key: round(model["metrics"][key]["value"], 4) for key in published} == published
    assert model["dice"]["verdict"] == "better"
    assert model["dice"]["thresholds"][1] == {
        "threshold": 0.1,
        "tp": 270,
        "fp": 2430,
        "fn": 30,
        "tn": 270,
        "recall": 0.9,
        "fallout": 0.9,
        "precision": 0.1,
    }
    assert [row["threshold"] for row in model["thresholds"]] == [
        float(f"{tenths / 10:.1f}") for tenths in range(11)
    ]
    assert "accuracy-trap" in codes(ev)
    money = model["money"]
    assert (money["profit"]["value"], money["everybody"]) == (13_384, 14_400)
    assert (money["gain"]["value"], money["verdict"]) == (-1016, "undecided")
