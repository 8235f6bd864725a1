import json
import pickle

import numpy as np

import outroll
from tests.samples import scored
from tests.training.samples import customers, trained


def severities(evaluation):
    document = json.loads(json.dumps(evaluation.to_dict()))
    return {finding["code"]: finding["severity"] for finding in document["findings"]}


def test_an_id_left_out_is_a_note_and_a_leak_a_warning():
    table = customers()
    table["refund"] = np.where(table["bought"] == "yes", 1.0, 0.0) + table["noise"] / 100
    found = severities(outroll.train(table, "bought", learners=["logistic"]).evaluation)
    assert (found["id-column"], found["leaky-feature"]) == ("note", "warning")


def test_a_high_training_auc_is_routine_since_the_verdict_rests_on_other_rows():
    table = customers()[["noise", "spend", "joined", "bought"]]
    for learner in "forest", "boosted-trees":
        run = outroll.train(table, "bought", learners=[learner], effort="quick")
        assert severities(run.evaluation)["overfitting"] == "note"


def test_the_accuracy_trap_is_routine_once_money_chose_the_threshold():
    sample, value = scored(900, share=0.1), "tp=120,fp=-8"
    for threshold, severity in ("profit", "note"), (0.06, "warning"):
        evaluation = outroll.evaluate(*sample, value=value, threshold=threshold)
        assert severities(evaluation)["accuracy-trap"] == severity


def test_a_pickled_finding_keeps_its_severity():
    findings = trained("logistic").evaluation.findings
    assert pickle.loads(pickle.dumps(findings)) == findings
    assert "note" in [finding.severity for finding in findings]


def test_a_share_short_of_all_is_not_called_100_percent():
    labels = np.arange(30_000) < 3
    evaluation = outroll.evaluate(labels, np.linspace(0.4, 0, 30_000))
    (trap,) = (one for one in evaluation.findings if one.code == "accuracy-trap")
    assert "right >99.9% of the time" in trap.message and "100.0%" not in trap.message
