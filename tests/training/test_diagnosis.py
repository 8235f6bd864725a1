import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from outroll.training.diagnostics.diagnosis import have_twins
from tests.training.samples import customers, fields, findings, held_out, quick, trained


def test_a_sound_table_raises_no_alarm():
    codes = {finding.code for finding in trained("logistic").evaluation.findings}
    assert not codes & {"twin-rows", "leaky-feature", "shared-ids", "overfitting", "hold-out-shift"}


def test_twins_equal_a_brute_force_count(tmp_path):
    once = customers(300).drop(columns="customer_id")
    table = pd.concat([once, once[:150]], ignore_index=True).assign(row_id=range(450))
    run, scored = held_out(tmp_path, table, random_split=True)
    features = table.drop(columns=["row_id", "bought"]).map(repr).agg("|".join, axis=1)
    is_twin = features[scored.row_id].isin(features.drop(scored.row_id)).to_numpy()
    rest, twins = scored[~is_twin], run.evaluation.training.twins
    assert twins.share == is_twin.mean() > 0.3
    assert twins.auc_without == pytest.approx(
        roc_auc_score(rest.bought, rest["Scored Probabilities"])
    )


def test_twins_ignore_the_sign_of_zero_but_not_the_order_of_columns():
    training = np.array([[0.0, np.nan, 1], [5, 5, 2]])
    judged = np.array([[-0.0, -np.nan, 2, 1], [5, 5, 1, 5]])
    assert have_twins(judged, training).tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    "leak",
    [
        lambda yes, rng: np.where(yes, "yes", "no"),
        lambda yes, rng: yes * 1,
        lambda yes, rng: rng.normal(size=len(yes)) - 5 * yes,
        lambda yes, rng: np.where(yes, rng.normal(size=len(yes)), np.nan),
        lambda yes, rng: np.where(yes, 2, rng.choice([1, 3], len(yes))),
        lambda yes, rng: np.where(yes, "2024-05-01", None),
    ],
    ids=["copy", "number", "noisy", "only filled for buyers", "middle code", "date"],
)
def test_a_column_that_gives_the_label_away_is_named(leak):
    table = customers()
    table["refund"] = leak((table.bought == "yes").to_numpy(), np.random.default_rng(0))
    assert fields(quick(table), "leaky-feature")["column"] == "refund"


def test_memorised_noise_is_called_overfitting():
    run = quick(customers().assign(bought=np.arange(400) % 2), learners=["boosted-trees"])
    assert findings(run, "overfitting") and run.evaluation.best.dice.verdict == "undecided"


@pytest.mark.parametrize("learner", ["logistic", "boosted-trees"])
@pytest.mark.filterwarnings("ignore:out-of-range")
def test_importance_matches_shuffling_by_hand(tmp_path, learner):
    run, scored = held_out(tmp_path, customers(2000), learners=[learner])
    importance = run.evaluation.training.importance
    assert importance[0].column == "age" and importance[0].low > 0
    assert sorted(entry.column for entry in importance) == sorted(run.model.columns)
    rng = np.random.default_rng(0)
    copies = pd.concat([scored] * 20, ignore_index=True)
    for entry in importance:
        shuffled = copies.assign(**{entry.column: rng.permutation(copies[entry.column])})
        auc = roc_auc_score(shuffled.bought, run.model.predict_proba(shuffled))
        assert entry.value == pytest.approx(run.evaluation.best.auc.value - auc, abs=0.015)
        assert entry.low <= entry.value <= entry.high


def test_a_repeated_code_is_not_reported_where_its_rows_differ_in_their_outcome():
    table = customers().assign(Customer=[f"C{n % 200}" for n in range(400)])
    assert not findings(quick(table[:300], test=table[300:]), "shared-ids")
