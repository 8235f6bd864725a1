import numpy as np
import pytest

from tests.training.samples import customers, messages, quick

TABLE = customers(1000)
YES = (TABLE.bought == "yes").to_numpy()
rng = np.random.default_rng(0)
SOME, AMOUNTS = rng.random(1000) < 0.5, rng.lognormal(5, 1, 1000)
CODES = ("leaky-feature", "dominant-feature")


def alarms(run):
    return [(f.code, f.message.split("'")[1]) for f in run.evaluation.findings if f.code in CODES]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.where(YES & SOME, AMOUNTS, np.nan), "is filled in"),
        (np.where(YES & SOME, "2024-05-01", None), "is filled in"),
        (np.where(YES & SOME, [f"note {n}" for n in range(1000)], None), "is filled in"),
        (np.where(~YES & SOME, np.nan, AMOUNTS), "is empty"),
        (np.where(YES & SOME, AMOUNTS, 0), "is other than 0"),
        (np.where(~YES & SOME, "lost", rng.choice(list("abc"), 1000)), "is 'lost'"),
        (np.where(YES & SOME, rng.choice(list("abcdefghijklm"), 1000), "x"), "is other than 'x'"),
    ],
)
def test_rows_that_settle_the_label_are_named_and_ignore_ends_it(values, words):
    table = TABLE.assign(late=values)
    run = quick(table, keep="late")
    assert alarms(run) == [("leaky-feature", "late")] and "late" not in quick(table).model.columns
    assert f"where it {words}: " in messages(run, "leaky-feature")[0]
    assert ("leaky-feature", "late") not in alarms(quick(table, ignore="late"))


def test_the_counts_are_those_of_the_training_rows():
    table = TABLE.assign(late=np.where(YES & SOME, 1, np.nan))
    [message] = messages(quick(table, folds=2), "leaky-feature")
    filled = (YES & SOME).sum()
    assert f"{filled} of those {filled} training rows are positive" in message
    assert f"{filled / YES.sum():.0%} of all the positives" in message


def test_a_rare_class_does_not_make_every_value_a_leak():
    draw = np.random.default_rng(1)
    table = {f"c{n}": draw.choice(list("abcd"), 3000) for n in range(30)}
    assert alarms(quick(table | {"y": draw.random(3000) < 0.01}, "y")) == []


def test_one_column_that_carries_the_model_is_asked_about_unless_another_stands_in():
    table = TABLE.assign(minutes=2.2 * YES + rng.normal(size=1000)).drop(columns="age")
    run, without = quick(table), quick(table, ignore="minutes")
    assert alarms(run) == [("dominant-feature", "minutes")] and alarms(without) == []
    aucs = [one.evaluation.training.learners[0].validation_auc for one in (run, without)]
    assert "from {:.3f} to {:.3f}".format(*aucs) in messages(run, "dominant-feature")[0]
    assert alarms(quick(table.assign(hours=table.minutes / 60), learners=["tree"])) == []


@pytest.mark.parametrize(
    ("file", "label", "expected"),
    [
        ("data/formats/titanic3.xls", "survived", [("leaky-feature", "boat")]),
        ("cases/filled_when_won.csv", "won", [("leaky-feature", "contract_value")]),
        ("data/tables/bank.csv", "y", [("dominant-feature", "duration")]),
        ("data/tables/BikeBuyer.csv", "BikeBuyer", []),
        ("data/tables/telco_churn.csv", "Churn", []),
        ("data/tables/pima_diabetes.csv", "Outcome", []),
        ("data/tables/hmeq.csv", "BAD", []),
        ("data/tables/titanic_train.csv", "Survived", []),
        ("data/tables/caravan.csv", "Purchase", []),
    ],
)
def test_public_tables(shared, file, label, expected):
    run = quick(shared / file, label)
    assert alarms(run) == expected and not messages(run, "missing-code")
