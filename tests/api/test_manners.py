"""Figures as numbers, the exported names, and what type checkers see."""

import ast
import doctest
import inspect
import math
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

import outroll
from outroll import Estimate
from outroll.evaluation.figures.point import _Metrics
from outroll.stats.tally.metrics import METRICS
from tests.training.samples import trained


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


def test_every_exported_name_loads_and_is_known_to_type_checkers():
    tree = ast.parse(inspect.getsource(outroll))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    homes = {alias.asname: node.module for node in imports for alias in node.names}
    for name in outroll.__all__:
        assert getattr(outroll, name) is getattr(import_module(homes[name]), name)


def test_results_are_of_the_exported_types():
    run = trained("logistic")
    best = run.evaluation.best
    handed = run, run.model, best, best.dice.verdict, run.evaluation.findings[0]
    kinds = outroll.Run, outroll.Model, outroll.ModelResult, outroll.DiceVerdict, outroll.Finding
    assert tuple(map(type, handed)) == kinds


@pytest.mark.parametrize(
    "name", ["auc", "check", "evaluate", "train", "Classifier", "InputError", "Model"]
)
def test_the_example_in_a_docstring_runs(name):
    text = inspect.getdoc(getattr(outroll, name))
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    )
    assert tried and not failed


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
