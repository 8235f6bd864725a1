"""A gate must not pass by mistake, and a failed run must not cost the user a file."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused
from tests.samples import codes, scored
from tests.training.commands import run_command
from tests.training.samples import customers, messages, quick


@pytest.fixture
def gate(capsys, tmp_path):
    labels, live = scored(600, separation=2)
    table = {"y": labels, "candidate": np.random.default_rng(1).random(600), "live": live}
    pd.DataFrame(table).to_csv(path := tmp_path / "scores.csv", index=False)
    flags = "--label", "y", "--score", "candidate", "--score", "live", "--json", "--require"
    return lambda condition: run_command(capsys, "evaluate", path, *flags, condition)


def test_a_gate_says_whom_it_judged_and_its_remedy_judges_the_other(gate):
    status, output, _ = gate("auc.low>=0.8")
    result = json.loads(output)
    assert (status, result["requirements"][0]["model"]) == (0, "live")
    (advice,) = (one["message"] for one in result["findings"] if one["code"] == "gate-on-best")

    status, output, errors = gate(re.search(r'--require "(.+)"', advice)[1])
    result = json.loads(output)
    assert (status, result["requirements"][0]["model"]) == (1, "candidate")
    assert "candidate:auc.low>=0.8" in errors
    assert "gate-on-best" not in [one["code"] for one in result["findings"]]


def test_a_gate_on_an_unknown_model_is_refused(gate):
    status, _, errors = gate("canddate:auc>=0.8")
    assert status == 2
    assert "canddate" in errors


def test_a_models_name_may_hold_a_colon():
    labels, scores = scored(200)
    ev = outroll.evaluate(labels, {"v1": scores, "v1:b": -scores}, require="v1:b:auc>=0.6")
    assert [(one.model, one.met) for one in ev.requirements] == [("v1:b", False)]


def test_the_luckiest_of_ten_dice_does_not_pass():
    labels = np.arange(300) < 60
    for seed in range(30):
        dice = dict(zip("abcdefghij", np.random.default_rng(seed).random((10, 300)), strict=True))
        if outroll.evaluate(labels, dice).best.dice.verdict == "better":
            break
    ev = outroll.evaluate(labels, dice, require=["better-than-dice", "auc.low>0.5"])
    assert 0.005 < ev.best.dice.p_value < 0.05
    assert [one.met for one in ev.requirements] == [False, False]
    assert "best-of-many" in codes(ev)
    assert outroll.evaluate(labels, dice, require=f"{ev.best.name}:better-than-dice").passed


def test_a_rejected_model_goes_beside_the_live_one(tmp_path):
    live, rejected = tmp_path / "live.outroll", tmp_path / "live.rejected.outroll"
    before = quick(customers(seed=2), save=live).saved.read_bytes()
    run = quick(customers(), save=live, require="auc>=0.999")
    assert live.read_bytes() == before
    assert str(rejected) in messages(run, "model-rejected")[0]
    new = customers(seed=1)
    assert (outroll.load(rejected).predict_proba(new) == run.model.predict_proba(new)).all()

    assert not messages(quick(customers(), save=live, require="auc>=0.5"), "model-rejected")
    assert (outroll.load(live).predict_proba(new) == run.model.predict_proba(new)).all()


def test_a_named_gate_cannot_let_another_learner_be_saved(tmp_path):
    path, both = tmp_path / "m.outroll", ["logistic", "tree"]
    with refused("bad-condition.unsaved") as caught:
        quick(customers(), learners=both, save=path, require="tree:auc>=0.5")
    assert caught.value.remedies == [("require", "auc>=0.5"), ("learner", "tree")]
    assert not path.exists()
    for learners, condition in (both, "auc>=0.5"), (["tree"], "tree:auc>=0.5"):
        run = quick(customers(), learners=learners, save=path, require=condition)
        assert run.evaluation.requirements[0].model == run.evaluation.training.chosen


def test_a_first_model_that_fails_is_called_rejected(tmp_path):
    run = quick(customers(), save=tmp_path / "m.outroll", require="auc>=0.999")
    assert "m.rejected.outroll" in messages(run, "model-rejected")[0]
    assert [file.name for file in tmp_path.iterdir()] == ["m.rejected.outroll"]


def test_a_threshold_chosen_on_noise_passes_no_gate_on_an_interval():
    labels, flattered, passed = np.arange(300) < 90, 0, 0
    for seed in range(40):
        noise = np.random.default_rng(seed).normal(size=300)
        ev = outroll.evaluate(labels, noise, require="mcc.low>0")
        flattered += ev.best.metrics["mcc"].low > 0
        passed += ev.passed
    assert flattered >= 5 and passed <= 2
