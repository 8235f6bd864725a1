"""What a check makes of each kind of model."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.monitoring.samples import model, shoppers
from tests.samples import codes
from tests.training.samples import customers

SAVED = Path(__file__).parents[1] / "model/saved"


def keys(check):
    return {finding.key for finding in check.findings}


def test_format_1_compares_the_flagged_share_and_the_auc_and_says_what_it_lacks():
    new = customers(3000, 7)
    check = outroll.check(SAVED / "logistic.outroll", new)
    assert (check.population.verdict, check.population.columns) == ("undecided", ())
    assert check.performance.difference.low < 0 < check.performance.difference.high
    assert "old-model-file" in keys(check)
    assert "unchecked-probabilities" in codes(check)
    older = outroll.check(SAVED / "logistic.outroll", new.assign(age=79))
    assert older.population.verdict == "changed"
    noise = outroll.check(SAVED / "logistic.outroll", new.assign(bought=new.bought[::-1].values))
    assert noise.performance.verdict == "worse"


def test_training_again_gives_what_an_old_file_lacks():
    trained = outroll.train(customers(), "bought", learners="logistic").model
    check = outroll.check(trained, customers(3000, 7))
    assert len(check.population.columns) == 6
    assert not codes(check) & {"old-model-file", "unchecked-probabilities"}


def test_an_earlier_file_in_format_2_compares_every_column():
    new = customers(3000, 7).assign(postcode="04109")
    check = outroll.check(SAVED / "ensemble.outroll", new, value="tp=1")
    assert [shift.column for shift in check.population.changed] == ["postcode"]
    assert "old-model-file" in codes(check)


def test_the_saved_file_with_every_count_gives_the_check_that_it_gave():
    """watched.outroll is from `customers()`, with folds, clusters, weights and constant values."""
    saved = outroll.load(SAVED / "watched.outroll")
    expected = pd.read_csv(SAVED / "rows.csv").watched
    with warnings.catch_warnings(action="ignore"):
        assert saved.predict_proba(SAVED / "rows.csv") == pytest.approx(expected, abs=1e-12)
    own, new = outroll.check(saved, customers()), outroll.check(saved, customers(400, 7))
    assert codes(own) - codes(new) == {"training-rows"}
    assert {"weighted-reference", "clustered-reference"} <= codes(new)
    cells = new.performance.confusion
    assert new.performance.profit.value == 9 * cells["tp"] - 4 * cells["fp"]


@pytest.mark.parametrize("options", [{"refit": True}, {"folds": 3}], ids=str)
def test_a_tree_that_was_fitted_again_is_compared_with_its_own_scores(options):
    before = shoppers(3000)
    trained = outroll.train(before, "bought", learners="tree", ignore="p", **options).model
    assert outroll.check(trained, shoppers(20_000, 1)).population.score.verdict == "same"
    assert outroll.check(trained, shoppers(2000, 1, older=1)).population.score.verdict == "changed"


@pytest.mark.parametrize("stated", [False, True], ids=["weights", "prevalence"])
def test_a_case_control_model_is_compared_with_the_population_or_with_such_a_sample(stated):
    def sampled(seed):
        table = shoppers(30_000, seed)
        table = table[(table.bought == "yes") | (table.index % 8 == 0)]
        return table.assign(w=np.where(table.bought == "yes", 1, 8))

    share = (shoppers(30_000).bought == "yes").mean()
    options = (
        {"prevalence": share, "ignore": ["p", "w"]} if stated else {"weight": "w", "ignore": "p"}
    )
    trained = outroll.train(sampled(0), "bought", learners="logistic", **options).model
    for new, variant in (shoppers(20_000, 1), ""), (sampled(1), ".as-sampled"):
        check = outroll.check(trained, new)
        assert check.population.verdict == "same"
        assert f"weighted-reference{variant}" in keys(check)
        positives = check.expected.positives
        assert positives.low < (new.bought == "yes").sum() < positives.high


def test_copies_of_one_customer_count_as_one():
    def repeated(seed):
        table = shoppers(60, seed)
        return table.loc[table.index.repeat(40)]

    options = {"learners": "logistic", "ignore": "p"}
    clustered = outroll.train(repeated(0), "bought", cluster="id", **options).model
    options |= {"random_split": True, "keep": clustered.columns}
    naive = outroll.train(repeated(0), "bought", **options).model
    assert clustered._scorer.profile.clustering.columns == pytest.approx([40] * 3, rel=0.05)
    assert outroll.check(naive, repeated(1)).population.verdict == "changed"
    assert outroll.check(clustered, repeated(1)).population.verdict == "undecided"


def test_a_model_knows_its_own_rows_even_where_they_do_not_flatter_it(tmp_path):
    own = shoppers(12_000, 100)
    own[:1500].to_csv(tmp_path / "own.csv", index=False)
    assert "training-rows" in codes(outroll.check(model(), tmp_path / "own.csv"))
    assert "training-rows" in codes(outroll.check(model(), own.drop(columns="bought")))
    for seed in range(10):
        assert "training-rows" not in codes(outroll.check(model(), shoppers(2000, seed, seed / 5)))


def test_twins_are_not_taken_for_training_rows():
    def coarse(seed, older=0.0):
        return shoppers(4000, seed, older).round({"age": -1, "idle": 0})

    trained = outroll.train(coarse(0), "bought", learners="logistic", ignore="p").model
    for new in coarse(1), coarse(2, older=1):
        assert "training-rows" not in codes(outroll.check(trained, new))


def test_an_old_file_knows_its_own_rows_by_an_auc_that_is_too_good():
    own = shoppers(3000, weight=0.2).assign(more=np.random.default_rng(5).normal(size=3000))
    forest = outroll.train(own, "bought", learners="forest", ignore="p").model
    old = replace(forest, _scorer=replace(forest._scorer, profile=None))
    assert "training-rows.too-good" in keys(outroll.check(old, own))
    assert "training-rows" not in codes(
        outroll.check(old, shoppers(3000, 1, weight=0.2).assign(more=own.more))
    )


def test_no_bucket_of_the_file_speaks_for_one_row():
    profile = model()._scorer.profile
    assert sum(profile.buckets.rows) == sum(profile.columns[0].rows) == 8400
    assert np.mean(profile.buckets.rows) >= 8


def test_another_tools_confidence_is_read_as_evaluate_reads_it(shared):
    path = shared / "data/exports/pycaret_pcr.csv"
    check = outroll.check(path, path, label="PCR")
    assert check.performance.auc.value == pytest.approx(0.8162, abs=1e-4)
    assert check.performance.difference.value == 0
