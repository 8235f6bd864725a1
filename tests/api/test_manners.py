"""Figures as numbers, keywords in either spelling, and what type checkers see."""

import math
import subprocess
import sys

import numpy as np
import pytest

import outroll
from outroll import Estimate
from outroll.evaluation.figures.point import _Metrics
from outroll.stats.tally.metrics import METRICS
from tests.training.samples import customers, trained


def test_an_estimate_compares_rounds_and_prints_as_its_value():
    auc = Estimate(0.8125, 0.7, 0.9, "logit")
    assert 0.8 < auc < 0.82 and auc >= 0.8125 >= auc and not auc > 0.8125 and not auc < 0.8125
    assert np.float32(0.8) < auc and max(Estimate(0.5), auc, Estimate(0.8)) is auc
    assert (round(auc, 2), round(auc), f"{auc:.1%}") == (0.81, 1, "81.2%")
    with pytest.raises(TypeError):
        assert auc > "0.8"


def test_an_undefined_estimate_meets_no_bound():
    nothing = Estimate(None)
    assert not any([nothing > 0, nothing >= 0, nothing < 1, nothing <= 1])
    assert math.isnan(round(nothing, 3))


def test_equality_hash_and_text_are_still_those_of_the_whole_estimate():
    auc = Estimate(0.5, 0.4, 0.6)
    assert auc != 0.5 and auc != Estimate(0.5) and len({auc, Estimate(0.5, 0.4, 0.6)}) == 1
    assert str(auc) == "0.5 [0.4, 0.6]" and Estimate(0.0)


def test_either_spelling_of_a_keyword():
    labels, scores, weights = [0, 1, 0, 1], [1, 2, 3, 4], [1, 5, 2, 1]
    for name in "weight", "weights":
        assert outroll.auc(labels, scores, **{name: weights}) == pytest.approx(8 / 18)
        ev = outroll.evaluate(labels, scores, **{name: weights})
        assert ev.best.auc.value == pytest.approx(8 / 18)
    run = outroll.train(customers(), "bought", learner="tree", weights="age")
    assert [m.name for m in run.evaluation.models] == ["tree"]
    assert run.evaluation.origin["weight"] == "age"
    with pytest.raises(outroll.InputError, match="learners= and learner= mean the same"):
        outroll.train(customers(), "bought", learner="tree", learners="forest")
    with pytest.raises(outroll.InputError, match="mean the same"):
        outroll.auc(labels, scores, weight=weights, weights=weights)


def test_the_model_s_class_is_exported():
    assert isinstance(trained("logistic").model, outroll.Model)


def test_type_checkers_are_told_of_every_metric():
    assert list(_Metrics.__annotations__) == list(METRICS)


@pytest.mark.process
def test_typos_do_not_type_check(tmp_path):
    pytest.importorskip("mypy")
    lines = [
        "import outroll",
        "model: outroll.Model = outroll.load('m')",
        "best = outroll.evaluate([0, 1], [1, 2]).best",
        "good: bool = best.at(0.7).precision > 0.5 and round(best.auc, 3) > 0.5",
        "best.at(0.7).precison",
        "outroll.Modle",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    # Reading the libraries behind outroll would take most of a minute.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\n[mypy-altair.*,lightgbm.*,narwhals.*,numpy.*,polars.*,rich.*]\n"
        "follow_imports = skip\nfollow_imports_for_stubs = true\n"
    )
    command = [sys.executable, "-m", "mypy", "use.py"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    errors = [line.split(":")[:2] for line in ran.stdout.splitlines() if ": error:" in line]
    assert errors == [["use.py", "5"], ["use.py", "6"]], ran.stdout
