"""A finding that undermines a verdict decides it."""

import html
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest

import outroll


def shoppers(seed, rows=2000):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, rows))
    bought = (a + rng.logistic(size=rows) > 0) * 1
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": bought})


@cache
def models():
    """`new` was fitted to the rows of seed 1, and `old` to others."""
    options = {"effort": "quick", "refit": True}
    new = outroll.train(shoppers(1), "y", learners="forest", **options).model
    return {
        "new": new,
        "old": outroll.train(shoppers(0), "y", learners="logistic", **options).model,
    }


def on_own_rows(**options):
    options = {"reference": "old", "value": "tp=10,fp=-10"} | options
    return outroll.evaluate(
        data=shoppers(1).assign(half=np.arange(2000) % 2), model=models(), **options
    )


def test_no_verdict_favours_a_model_on_its_own_rows():
    evaluation = on_own_rows(by="half")
    document = evaluation.to_dict()
    [finding] = (one for one in document["findings"] if one["code"] == "training-rows")
    assert finding["undermines"] == ["new"]
    for sample in document, *document["groups"]:
        (new, old), [pair] = sample["models"], sample["comparisons"]
        assert pair["auc_difference"]["low"] > 0 and new["undermined_by"] == "training-rows"
        assert (old["dice"]["verdict"], old["money"]["verdict"]) == ("better", "worth it")
        tests = new["dice"], new["money"], pair, pair["profit"], *sample["non_inferiority"]
        assert {(one["verdict"], one["rows_needed"]) for one in tests} == {("undecided", None)}
        rates = (pair["at_thresholds"][key]["verdict"] for key in ("recall", "specificity"))
        assert "a" not in rates
    assert pickle.loads(pickle.dumps(evaluation.findings)) == evaluation.findings


@pytest.mark.parametrize("gate", ["not-worse", "better-than-dice", "worth-it", "auc>=0.6"])
def test_its_gates_fail_and_those_of_the_other_do_not(gate):
    assert not on_own_rows(require=gate).passed
    assert gate == "not-worse" or on_own_rows(require=f"old:{gate}").passed


def test_new_rows_end_the_doubt():
    assert outroll.evaluate(data=shoppers(2), model=models(), require="new:auc>=0.6").passed


def test_a_flattered_reference_shows_no_other_to_be_worse():
    [test] = on_own_rows(reference="new").non_inferiority
    assert test.difference.high < -0.02 and test.verdict == "undecided"


def test_a_verdict_against_the_model_stands():
    assert on_own_rows(fixed_cost=1e6)["new"].money.verdict == "not worth it"
    turned = shoppers(1).assign(y=lambda table: 1 - table.y)
    model = outroll.evaluate(data=turned, model=models())["new"]
    assert (model.undermined_by, model.dice.verdict) == ("training-rows", "worse")


def test_terminal_and_page_have_the_same_undecided_headlines(tmp_path):
    evaluation = on_own_rows()
    verdicts = evaluation.to_text(full=True).split("\n\n")[0].splitlines()
    headlines = [line for line in verdicts if line.startswith("Undecided")]
    evaluation.to_html(tmp_path / "page.html")
    page = html.unescape((tmp_path / "page.html").read_text())
    assert len(headlines) == 4 and all(line.strip() in page for line in headlines)
    assert all("training rows" in line for line in headlines)


def test_a_check_on_its_own_rows_does_not_hold():
    check = outroll.check(models()["new"], shoppers(1), require="holds")
    assert check.performance.difference.low > 0
    assert check.performance.verdict == "undecided" and not check.passed


def test_a_label_cut_from_the_scores_undermines_but_a_perfect_model_passes():
    scores = np.linspace(0, 1, 400)
    assert not outroll.evaluate(scores >= 0.5, scores, require="auc>=0.9").passed
    apart = np.where(scores >= 0.5, 0.8, 0) + scores / 5
    assert outroll.evaluate(scores >= 0.5, apart, require="better-than-dice").passed
    named = {"prediction": scores >= 0.5, "p": apart}
    assert not outroll.evaluate("prediction", "p", data=named, require="auc>=0.9").passed
