import numpy as np
import pytest

from tests.training.samples import customers, fields, findings, quick

TABLE = customers(1000)
YES = (TABLE.bought == "yes").to_numpy()
rng = np.random.default_rng(0)
SOME, AMOUNTS = rng.random(1000) < 0.5, rng.lognormal(5, 1, 1000)
CODES = ("leaky-feature", "dominant-feature")


def alarms(run):
    return [(f.code, f.fields["column"]) for f in run.evaluation.findings if f.code in CODES]


@pytest.mark.parametrize(
    ("values", "holds", "value"),
    [
        (np.where(YES & SOME, AMOUNTS, np.nan), False, None),
        (np.where(YES & SOME, "2024-05-01", None), False, None),
        (np.where(YES & SOME, [f"note {n}" for n in range(1000)], None), False, None),
        (np.where(~YES & SOME, np.nan, AMOUNTS), True, None),
        (np.where(YES & SOME, AMOUNTS, 0), False, "0"),
        (np.where(~YES & SOME, "lost", rng.choice(list("abc"), 1000)), True, "lost"),
        (np.where(YES & SOME, rng.choice(list("abcdefghijklm"), 1000), "x"), False, "x"),
    ],
)
def test_rows_that_settle_the_label_are_named_and_ignore_ends_it(values, holds, value):
    table = TABLE.assign(late=values)
    run = quick(table, keep="late")
    assert alarms(run) == [("leaky-feature", "late")] and "late" not in quick(table).model.columns
    evidence = fields(run, "leaky-feature")
    assert (evidence["holds"], evidence.get("value")) == (holds, value)
    assert ("leaky-feature", "late") not in alarms(quick(table, ignore="late"))


def test_the_counts_are_those_of_the_training_rows():
    table = TABLE.assign(late=np.where(YES & SOME, 1, np.nan))
    evidence, filled = fields(quick(table, folds=2), "leaky-feature"), (YES & SOME).sum()
    assert evidence["count"] == evidence["rows"] == filled and evidence["are_positive"]
    assert evidence["share"] == filled / YES.sum()


def test_a_rare_class_does_not_make_every_value_a_leak():
    draw = np.random.default_rng(1)
    table = {f"c{n}": draw.choice(list("abcd"), 3000) for n in range(30)}
    assert alarms(quick(table | {"y": draw.random(3000) < 0.01}, "y")) == []


def test_one_column_that_carries_the_model_is_asked_about_unless_another_stands_in():
    table = TABLE.assign(minutes=2.2 * YES + rng.normal(size=1000)).drop(columns="age")
    run, without = quick(table), quick(table, ignore="minutes")
    assert alarms(run) == [("dominant-feature", "minutes")] and alarms(without) == []
    aucs = [one.evaluation.training.learners[0].validation_auc for one in (run, without)]
    assert aucs == [fields(run, "dominant-feature")[name] for name in ("auc", "auc_without")]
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
    assert alarms(run) == expected and not findings(run, "missing-code")
