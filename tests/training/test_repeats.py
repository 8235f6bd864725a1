"""Held-out rows that repeat training rows decide the verdict only where they flatter a model."""

import numpy as np
import pandas as pd
import pytest

import outroll

CODES = {"twin-rows", "shared-ids"}


def people(rows=300, seed=0):
    """Nothing tells the outcome, but a tree can learn it by heart."""
    rng = np.random.default_rng(seed)
    age, income = rng.normal(size=(2, rows)).round(3)
    return pd.DataFrame({"age": age, "income": income, "y": (rng.random(rows) < 0.4) * 1})


def visits(column, seed, times=4):
    """The same customers with the same outcomes, and no row like another."""
    table = pd.concat([people(150).assign(**{column: [f"c{n}@x.org" for n in range(150)]})] * times)
    return table.assign(basket=np.random.default_rng(seed).normal(size=len(table)))


def judged(table, **options):
    options = {"learners": ["boosted-trees"], "effort": "quick", "require": "auc>=0.55"} | options
    return outroll.train(table, "y", **options)


def found(run):
    return {one.code for one in run.evaluation.findings} & CODES


THRICE = pd.concat([people()] * 3, ignore_index=True)


@pytest.mark.parametrize(
    "test",
    [people(), pd.concat([people(), people(150, seed=1)])],
    ids=["all", "most"],
)
def test_a_test_table_of_copies_leaves_it_undecided(test):
    run = judged(THRICE, test=test, value="tp=10,fp=-5")
    best = run.evaluation.best
    assert found(run) == {best.undermined_by} == {"twin-rows"} and best.auc.low > 0.6
    assert best.dice.verdict == best.money.verdict == run.model.held_out["dice"] == "undecided"
    assert not run.evaluation.passed


def test_new_ids_do_not_hide_that_a_test_table_repeats_the_training_rows():
    table = people().assign(ID=range(300))
    assert found(judged(table, test=table.assign(ID=table.ID + 300))) == {"twin-rows"}


@pytest.mark.parametrize("options", [{}, {"folds": 2}, {"weight": "w"}])
def test_copies_across_clusters_count_until_they_are_removed(options):
    table = THRICE.assign(shop=np.arange(900) % 47, w=2.0)
    assert found(judged(table, cluster="shop", **options)) == {"twin-rows"}
    once = table.drop_duplicates(["age", "income"])
    assert not found(judged(once, cluster="shop", **options))


@pytest.mark.parametrize("column", ["customer_id", "contact"])
def test_the_same_customers_with_the_same_outcome_count_until_they_are_clusters(column):
    training, test = visits(column, 1), visits(column, 2, times=1)
    run = judged(training, test=test)
    assert found(run) == {"shared-ids"} and not run.evaluation.passed
    mended = judged(pd.concat([training, test]), cluster=column)
    assert not found(mended) and mended.evaluation.best.auc.low < 0.5


def test_a_learner_that_gains_nothing_by_the_copies_keeps_its_verdict():
    table = people(1000).assign(y=lambda t: (t.age + t.y > 0.5) * 1)
    run = judged(table, test=table, learners=["logistic", "forest"])
    assert run.evaluation["forest"].dice.verdict == "undecided"
    assert run.evaluation["logistic"].dice.verdict == "better"
    assert run.evaluation.comparisons[0].verdict == "undecided"


def test_rows_that_are_said_to_be_independent_are():
    run = judged(THRICE, random_split=True)
    assert run.evaluation.training.twins.share > 0.8
    assert not found(run) and run.evaluation.passed


def test_different_people_may_be_alike():
    table = THRICE.assign(ID=range(900)).sample(frac=1, random_state=0)
    for run in judged(table), judged(table[:600], test=table[600:]):
        assert not found(run) and run.evaluation.passed


def test_coarse_twins_are_no_copies():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 20, (2, 1500))
    table = pd.DataFrame({"a": a, "b": b, "y": rng.integers(0, 2, (20, 20))[a, b]})
    run = judged(table[:1000], test=table[1000:])
    assert run.evaluation.training.twins.share > 0.8 and not found(run)


def test_new_customers_share_products():
    training, test = (visits("product_id", seed).replace("@.*", "", regex=True) for seed in (1, 2))
    run = judged(training, test=test)
    assert not found(run) and run.evaluation.passed


def test_the_same_customers_next_quarter_are_no_repeat():
    def quarter(day, seed):
        return visits("customer_id", seed, times=1).assign(day=day)

    past = pd.concat(quarter(f"2024-{month:02}-01", month) for month in (1, 4, 7, 10))
    run = judged(past, test=quarter("2025-01-01", 0))
    assert not found(run) and run.evaluation.passed


def test_the_same_customers_with_new_outcomes_are_no_repeat():
    def once_more(seed):
        table = visits("customer_id", seed, times=1)
        changes = np.random.default_rng(seed + 10).random(150) < 0.25
        return table.assign(y=table.y ^ changes).drop(columns="basket")

    assert not found(judged(once_more(1), test=once_more(2)))


def test_of_many_held_out_rows_a_part_shows_what_the_copies_are_worth():
    table = people(26_000)
    run = judged(table, test=table, learners=["tree"], effort="normal")
    [finding] = [one for one in run.evaluation.findings if one.code == "twin-rows"]
    assert finding.fields["auc"] == pytest.approx(float(run.evaluation.best.auc))
    assert finding.fields["auc"] > 0.53
    assert finding.fields["fair_auc"] == pytest.approx(0.5, abs=0.02)


def test_a_p_value_of_zero_does_not_disagree_with_the_interval():
    run = judged(pd.concat([people(3000)] * 3), test=people(3000), learners=["forest"])
    assert run.evaluation.best.dice.p_value == 0 and found(run)
    assert "disagree" not in str(run)
