import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import outroll
from outroll.api.synthetic import bike_shop
from outroll.stats.calibration.logistic import sigmoid
from outroll.training import splits
from outroll.training.fitting.platt_fit import fit_calibration
from tests.messages.checks import refused
from tests.training.samples import LEARNERS, customers, fields, findings, held_out, quick, trained

TWO = ["tree", "logistic"]


def test_the_scored_rows_are_what_was_judged(tmp_path):
    table = pd.DataFrame(bike_shop(1000))
    run, scored = held_out(tmp_path, table, "BikeBuyer", threshold=0.2)
    evaluation, probabilities = run.evaluation, scored["Scored Probabilities"]
    assert (evaluation.rows, evaluation.positives, evaluation.training.rows) == (300, 30, 700)
    assert list(scored) == [*table, "Scored Labels", "Scored Probabilities", "Correct"]
    assert evaluation.best.auc.value == pytest.approx(
        roc_auc_score(scored.BikeBuyer, probabilities)
    )
    assert (scored["Scored Labels"] == np.where(probabilities >= 0.2, "Yes", "No")).all()
    assert (scored.Correct == (scored["Scored Labels"] == scored.BikeBuyer)).all()
    assert (run.model.predict_proba(scored) == probabilities).all()
    assert (run.model.predict(scored) == scored["Scored Labels"]).all()


def test_files_and_frames_give_the_same_result(tmp_path):
    table = customers()
    table.to_csv(tmp_path / "t.csv", index=False)
    expected = trained("logistic").evaluation.best.auc
    for data in (tmp_path / "t.csv", pl.from_pandas(table), pa.table(table)):
        assert quick(data).evaluation.best.auc == expected
    assert quick(table, seed=1).evaluation.best.auc != expected


def test_the_held_out_rows_have_no_say_in_learner_calibration_or_threshold(tmp_path):
    options = {"learners": TWO, "calibrate": True, "threshold": "f1"}
    honest = customers(seed=1)
    contrary = honest.assign(
        bought=honest.bought.map({"yes": "no", "no": "yes"}), age=honest.age * 9
    )
    first, second = (quick(customers(), test=test, **options) for test in (honest, contrary))
    assert first.evaluation.training.learners == second.evaluation.training.learners
    assert first.model.threshold == second.model.threshold == first.evaluation.best.threshold != 0.5
    assert (first.model.predict_proba(honest) == second.model.predict_proba(honest)).all()
    assert second.evaluation.best.dice.verdict == "worse"
    assert findings(second, "hold-out-shift") and not findings(first, "hold-out-shift")
    assert findings(second, "out-of-range")[0].fields["column"] == "age"


@pytest.mark.filterwarnings("ignore:out-of-range")
def test_each_fold_is_judged_as_if_it_were_a_test_file(tmp_path):
    from outroll.engines.passes.rows import Rows

    table, options = customers(), {"learners": TWO, "calibrate": True, "threshold": "f1"}
    run, scored = held_out(tmp_path, table, folds=3, **options)
    assert list(scored.customer_id) == list(table.customer_id)
    assert (run.evaluation.rows, run.evaluation.training.rows) == (400, 400)
    rows = Rows((table.bought == "yes").to_numpy(), {})
    parts = splits.stratified_folds(rows, 3, np.random.default_rng([0, 1]))
    for part, fold in zip(parts, run.evaluation.training.folds, strict=True):
        judged = table.iloc[part.judge]
        alone = quick(table.iloc[part.fit], test=judged, **options)
        best = alone.evaluation.best
        assert (fold.learner, fold.threshold) == (best.name, best.threshold)
        assert (fold.tp, fold.fp, fold.fn, fold.tn) == tuple(best.confusion.values())
        assert fold.auc == pytest.approx(best.auc.value)
        own = scored["Scored Probabilities"].iloc[part.judge]
        assert (own == alone.model.predict_proba(judged)).all()


def test_folds_that_choose_differently_are_judged_as_a_procedure(tmp_path):
    table = customers(150).assign(bought=np.arange(150) % 2)
    run, scored = held_out(tmp_path, table, folds=5, learners=TWO)
    assert len({fold.learner for fold in run.evaluation.training.folds}) == 2
    assert run.evaluation.best.name == "chosen-per-fold" and run.model.learner in TWO
    expected = roc_auc_score(scored.bought, scored["Scored Probabilities"])
    assert run.evaluation.best.auc.value == pytest.approx(expected)


def test_a_threshold_rule_beats_one_half_for_a_rare_class(tmp_path):
    run, scored = held_out(tmp_path, bike_shop(3000), "BikeBuyer", threshold="f1")
    truth, probabilities = scored.BikeBuyer == "Yes", scored["Scored Probabilities"]
    f1 = run.evaluation.best.metrics["f1"].value
    assert f1 == pytest.approx(f1_score(truth, probabilities >= run.model.threshold))
    assert f1 > f1_score(truth, probabilities >= 0.5) + 0.05


def test_split_by_holds_out_the_latest_rows(tmp_path):
    table = customers()
    run, scored = held_out(tmp_path, table, split_by="joined", test_size=0.25)
    training = table[~table.customer_id.isin(scored.customer_id)]
    assert training.joined.max() < scored.joined.min() and abs(len(scored) - 100) <= 1
    assert (
        "joined" not in run.model.columns and scored.joined.min() in run.evaluation.training.split
    )


def test_clusters_stay_on_one_side_of_the_hold_out_and_of_validation(tmp_path):
    # Copies of a noise row give its label away to a learner that has seen another copy.
    rng = np.random.default_rng(0)
    once = pd.DataFrame({"patient_id": range(150), "x": rng.random(150), "y": np.arange(150) % 2})
    table = pd.concat([once] * 8, ignore_index=True)
    fooled = quick(table, "y", learners=["boosted-trees"], random_split=True, keep="x")
    assert fooled.evaluation.best.auc.value > 0.9
    run, scored = held_out(tmp_path, table, "y", learners=["boosted-trees"], cluster="patient_id")
    assert set(scored.patient_id.value_counts()) == {8}
    assert run.evaluation.training.learners[0].validation_auc < 0.7
    assert run.evaluation.best.dice.verdict == "undecided"
    assert not findings(run, "shared-ids") and not findings(run, "twin-rows")


def test_training_rows_of_a_cluster_in_the_test_file_are_dropped():
    table, test = (
        customers().assign(family=range(400)),
        customers(100, 9).assign(family=range(370, 470)),
    )
    run = quick(table, test=test, cluster="family")
    assert run.evaluation.training.rows == 370 and fields(run, "rows-dropped")["rows"] == 30


def test_weights_decide_the_choice_and_their_scale_does_not(tmp_path):
    table = customers().assign(w=np.random.default_rng(0).uniform(0.2, 5, 400))
    run, scored = held_out(tmp_path, table, weight="w", learners=TWO)
    expected = roc_auc_score(scored.bought, scored["Scored Probabilities"], sample_weight=scored.w)
    assert run.evaluation.best.auc.value == pytest.approx(expected) and "w" not in run.model.columns
    scaled = quick(table.assign(w=table.w * 1e6), weight="w", learners=TWO)
    np.testing.assert_allclose(scaled.model.predict_proba(table), run.model.predict_proba(table))


def test_validation_is_weighted():
    rng = np.random.default_rng(0)
    x, heavy = rng.normal(size=400), rng.random(400) < 0.3
    table = {"x": x, "y": (x > 0) == heavy, "w": np.where(heavy, 100, 1)}
    assert quick(table, "y", weight="w").evaluation.training.learners[0].validation_auc > 0.9


def test_zero_weights_and_missing_labels_are_absent_rows():
    table = customers().assign(w=1.0)
    extra = customers(60, seed=9).assign(w=[0.0, 1.0] * 30)
    extra.loc[extra.w == 1, "bought"] = None
    run = quick(pd.concat([extra, table]), weight="w", drop_missing=True)
    assert run.evaluation.best.auc.value == pytest.approx(
        trained("logistic").evaluation.best.auc.value
    )
    assert fields(run, "rows-dropped")["rows"] == 30


def test_calibration_recovers_a_known_distortion_and_never_flips():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=50_000)
    is_positive = rng.random(50_000) < sigmoid(0.5 * log_odds - 1)
    line = fit_calibration(sigmoid(log_odds), is_positive, None)
    assert (line.slope, line.intercept) == pytest.approx((0.5, -1), abs=0.03)
    assert fit_calibration(sigmoid(-log_odds), is_positive, None).slope > 0


def test_calibrate_mends_probabilities_and_keeps_the_ranking():
    from sklearn.naive_bayes import GaussianNB

    table = customers(3000)
    table = table.assign(**{f"age {n}": table.age + n for n in range(4)})  # overconfidence
    raw, mended = (
        quick(table, learners=[{"bayes": GaussianNB()}], calibrate=on).evaluation.best
        for on in (False, True)
    )
    assert mended.auc.value == pytest.approx(raw.auc.value)
    assert mended.log_loss.value < 0.8 * raw.log_loss.value


def test_a_large_table_is_validated_on_fewer_folds():
    run = quick(bike_shop(40_000), "BikeBuyer", by="Region")
    assert run.evaluation.training.validation == "cross-validation on 2 of 5 folds"
    assert sum(group.rows for group in run.evaluation.groups.values()) == 12_000


def test_twenty_rows_with_three_positives_train_with_every_learner(tmp_path):
    table = customers(20).assign(bought=[1] * 3 + [0] * 17, empty=np.nan)
    run = outroll.train(table, "bought", threshold="f1", calibrate=True, save=tmp_path / "m")
    assert [model.name for model in run.evaluation.models] == [*LEARNERS, "ensemble"]
    assert run.evaluation.best.dice.verdict == "undecided" and findings(run, "few-cases")
    json.dumps(run.evaluation.to_dict(), allow_nan=False)
    assert "No single column clearly goes with the outcome" in str(run)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"ignore": "agee"}, "unknown-column"),
        ({"test_size": 30}, "bad-value"),
        ({"test_size": 0.999}, "small-class.shuffled"),
        ({"folds": 1}, "bad-value"),
        ({"folds": 300}, "small-class.folds"),
        ({"folds": 3, "test_size": 0.2}, "two-hold-outs"),
        ({"folds": 3, "test_size": 0.5}, "two-hold-outs"),
        ({"random_split": True, "gap": 0}, "two-hold-outs"),
        ({"split_by": "plan"}, "cannot-split-by.words"),
        ({"split_by": "spend"}, "cannot-split-by.empty"),
        ({"split_by": "joined", "test_size": 0.999}, "small-class.latest"),
        ({"split_by": "joined", "gap": 5000}, "gap-too-long"),
        ({"normalize": "log"}, "bad-value"),
        ({"threshold": 50}, "threshold-for-training.range"),
        ({"weight": "bought"}, "two-roles.label"),
        ({"keep": "age", "ignore": "age"}, "two-roles"),
        ({"test": customers().drop(columns=["age", "plan"])}, "features-absent"),
        ({"test": customers().assign(bought=[0, 1] * 200)}, "test-lacks-class"),
        ({"test": customers().assign(bought="no")}, "test-lacks-class"),
        ({"save": "x", "scored": "x"}, "same-output"),
        ({"save": "x.csv"}, "wrong-ending.model"),
        ({"weight": np.ones(400)}, "not-a-column-name"),
    ],
)
def test_bad_options_are_refused(options, code):
    with refused(code):
        quick(customers(), **options)


def test_two_positives_are_too_few():
    with refused("small-class.table", name="1", count=2, needed=3):
        quick(customers(20).assign(bought=[1] * 2 + [0] * 18))


def test_a_test_file_may_order_and_capitalise_its_own_way():
    test = customers(seed=1)
    other = (
        test.assign(bought=test.bought.str.upper(), extra=1).iloc[:, ::-1].rename(columns=str.title)
    )
    assert (
        quick(customers(), test=other).evaluation.best.auc
        == quick(customers(), test=test).evaluation.best.auc
    )


def test_the_public_bike_buyers(shared):
    run = quick(shared / "data/tables/BikeBuyer.csv", "BikeBuyer", learners=["boosted-trees"])
    evaluation = run.evaluation
    assert (evaluation.rows, evaluation.positives) == (3000, 300) and "ID" not in run.model.columns
    assert evaluation.best.dice.verdict == "better" and evaluation.best.auc.value > 0.8
    assert evaluation.training.twins.share == pytest.approx(0.64, abs=0.02)


@pytest.mark.parametrize(
    ("file", "label", "left_out", "options"),
    [
        ("bank.csv", "y", [], {}),
        ("bike_buyers_1000.csv", "Purchased Bike", ["cc"], {}),
        ("hmeq.csv", "BAD", [], {}),
        ("pima_diabetes.csv", "Outcome", [], {}),
        ("telco_churn.csv", "Churn", ["customerID"], {}),
        ("titanic_train.csv", "Survived", ["PassengerId", "Name", "Ticket"], {}),
        (
            "DMAddins_SampleData.xlsx",
            "BikeBuyer",
            ["ID"],
            {"sheet": "Training Data", "test_sheet": "Testing Data"},
        ),
    ],
)
def test_public_tables_need_only_the_label(shared, file, label, left_out, options):
    evaluation = quick(shared / "data/tables" / file, label, **options).evaluation
    assert evaluation.best.dice.verdict == "better"
    assert [entry.column for entry in evaluation.training.left_out] == left_out


def test_under_folds_the_scored_rows_and_the_model_share_the_reported_threshold(tmp_path):
    run, scored = held_out(tmp_path, customers(), folds=3, threshold="f1")
    best = run.evaluation.best
    assert run.model.threshold == best.threshold
    assert scored.Correct.sum() == best.confusion["tp"] + best.confusion["tn"]


def test_missing_labels_in_a_test_file_can_be_dropped():
    test = customers(seed=1)
    test.loc[5, "bought"] = "?"
    assert quick(customers(), test=test, drop_missing=True).evaluation.rows == 399


@pytest.mark.parametrize("classes", [(1, 0), (True, False), (1, -1), ("yes", "no")])
def test_predictions_compare_equal_to_the_label_column(classes):
    table = customers().assign(bought=lambda t: np.where(t.bought == "yes", *classes))
    assert (quick(table).model.predict(table) == table.bought).mean() > 0.7
