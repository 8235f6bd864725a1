"""Against R's pROC on synthetic data. make.R wrote the files beside this one."""

import json
from pathlib import Path

import pytest

import outroll

HERE = Path(__file__).parent
SETS = json.loads((HERE / "values.json").read_text())["sets"]
each_set = pytest.mark.parametrize("name", [path.stem for path in sorted(HERE.glob("*.csv"))])


def evaluate(name, **options):
    return outroll.evaluate("y", list(SETS[name]["models"]), data=HERE / f"{name}.csv", **options)


@each_set
def test_aucs_standard_errors_and_partial_aucs(name):
    evaluation = evaluate(name)
    for model, expected in SETS[name]["models"].items():
        auc, partial = evaluation[model].auc, evaluation[model].partial_auc
        assert (auc.value, auc.se, partial.value) == pytest.approx(
            (expected["auc"], expected["se"], expected["partial_auc"]), abs=1e-12
        ), model


@each_set
def test_normal_intervals(name):
    evaluation = evaluate(name, auc_interval="normal")
    for model, expected in SETS[name]["models"].items():
        auc = evaluation[model].auc
        assert (auc.low, auc.high) == pytest.approx((expected["low"], expected["high"]), abs=1e-12)


@each_set
def test_paired_tests(name):
    for pair, expected in zip(evaluate(name).comparisons, SETS[name]["pairs"], strict=True):
        z = pair.auc_difference.value / pair.auc_difference.se
        found = {"a": pair.a, "b": pair.b, "z": z, "p_value": pair.p_value}
        assert found == pytest.approx(expected, abs=1e-11)
