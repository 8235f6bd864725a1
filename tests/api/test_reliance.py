"""How many decisions the column of groups alone turns, against scoring a changed table."""

import numpy as np
import pandas as pd
import pytest

import outroll

pytestmark = pytest.mark.filterwarnings("ignore:other-customers")

ROWS = 1200


def customers(seed):
    rng = np.random.default_rng(seed)
    sex, age, spent = (
        rng.choice(["F", "M"], ROWS),
        rng.integers(18, 80, ROWS),
        rng.normal(size=ROWS),
    )
    region = rng.choice(["North", "South", "West"], ROWS)
    odds = spent + (sex == "F") + (region == "West") + (age - 80) / 30 + rng.logistic(size=ROWS)
    return pd.DataFrame({"Sex": sex, "Region": region, "Age": age, "Spent": spent, "y": odds > 0})


PAST, LATER = customers(0), customers(1)


def trained(**options):
    return outroll.train(PAST, "y", learners="logistic", **options)


def turned_by_hand(model, column, values):
    def flags(table):
        return model.score(table)["Scored Probabilities"].to_numpy() >= model.threshold

    changed = [flags(LATER.assign(**{column: value})) for value in values]
    return int((np.array(changed) != flags(LATER)).any(axis=0).sum())


@pytest.mark.parametrize("column", ["Sex", "Region", "Age"])
def test_train_and_evaluate_count_what_scoring_a_changed_table_does(column):
    run = trained(test=LATER, by=column, threshold="f1")
    values = LATER[column].unique()
    if column == "Age":
        values = np.percentile(LATER["Age"], [10, 30, 50, 70, 90], method="higher")
    turned = turned_by_hand(run.model, column, values)
    expected = {"model": "logistic", "column": column, "learnt": True, "turned": turned}
    assert turned > 50
    assert run.evaluation.to_dict()["reliance"] == [expected | {"rows": ROWS}]
    again = outroll.evaluate(data=LATER, model=run.model, by=column.lower())
    assert again.reliance == run.evaluation.reliance


def test_the_screen_offers_a_remedy_that_works():
    evaluation = trained(by="Sex").evaluation
    [found] = evaluation.reliance
    said = " ".join(str(evaluation).split())
    assert f"{found.turned} of {found.rows}" in said and "`ignore`" in said
    without = trained(by="Sex", ignore="Sex").evaluation
    assert [(one.learnt, one.turned) for one in without.reliance] == [(False, 0)]
    assert list(without.groups) == ["F", "M"] and "`ignore`" not in str(without)


def test_the_page_says_it(tmp_path):
    [found] = trained(by="Sex", report=tmp_path / "page.html").evaluation.reliance
    assert f"{found.turned} of {found.rows}" in (tmp_path / "page.html").read_text()


def test_with_folds_every_row_is_tried():
    [found] = trained(by="Sex", folds=3).evaluation.reliance
    assert found.rows == ROWS and 0 < found.turned < ROWS / 2


def test_of_very_many_rows_an_even_sample_is_tried():
    model = trained().model
    many = pd.concat([LATER] * 220).sort_values("Spent")
    [found] = outroll.evaluate(data=many, model=model, by="Sex").reliance
    assert found.rows == len(many) // 2
    share = turned_by_hand(model, "Sex", "FM") / ROWS
    assert found.turned / found.rows == pytest.approx(share)


def test_bare_scores_tell_nothing():
    assert outroll.evaluate("y", "Spent", data=LATER, by="Sex").to_dict()["reliance"] == []
