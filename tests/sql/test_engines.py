"""The exported SQL gives what scoring gives, in real databases."""

import sqlite3
from decimal import Decimal
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pytest

import outroll
from outroll import export
from tests.messages.checks import refused
from tests.sql import engines
from tests.sql.samples import HOSTILE, bushy_model, model_of, new_rows, simple, with_tree
from tests.training.samples import quick

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.process)])
def run(request):
    """Gives each column of the result, with its name."""
    if request.param == "postgres":
        engine = partial(engines.in_postgres, request.getfixturevalue("postgres_address"))
    else:
        engine = getattr(engines, f"in_{request.param}")

    def run(model, rows, table="customers", typed=None):
        return engine(export(model, dialect=request.param, table=typed or table).sql, rows, table)

    return run


def assert_scores_alike(run, model, rows, **names):
    *given, (_, probabilities), (_, labels) = result = run(model, rows, **names)
    assert len(given) == rows.num_columns
    assert probabilities == pytest.approx(model.predict_proba(rows), abs=1e-9, rel=0)
    assert labels == list(map(str, model.predict(rows)))
    return [name for name, _ in result]


@pytest.mark.parametrize(
    "learner",
    [
        *("logistic", "boosted-trees"),
        *(
            pytest.param(one, marks=pytest.mark.simulation)
            for one in ("tree", "forest", "neural-net")
        ),
    ],
)
def test_awkward_cells_of_every_kind_get_the_probabilities_of_scoring(run, learner):
    model, rows = model_of(learner, calibrate=learner in ("tree", "neural-net")), new_rows()
    assert model.columns == rows.column_names
    assert assert_scores_alike(run, model, rows) == [*rows.column_names, "probability", "label"]


def test_a_column_may_have_another_type_than_in_training(run):
    rows = simple(dept=[10, 20, 300, 4], member=["Yes", "No"] * 2, mobile=[0, 0, 1, 1])
    model = quick(rows, category="dept", positive=HOSTILE, random_split=True).model
    for dept, member, mobile in (
        ([10.0, 300.0, 10.5], [True, False, None], [True, None, False]),
        ([Decimal("10.00"), Decimal("300.00"), None], [1, 0, 2], [1.0, 0.5, None]),
    ):
        assert_scores_alike(
            run, model, pa.table({"dept": dept, "member": member, "mobile": mobile})
        )


def test_odd_names_stay_names_and_the_tables_own_label_is_not_taken_for_the_models(run):
    names = ["a b", "select", "x'y -- z", "Größe %s?", "_row"]
    rows = simple(**{name: [1.0, 2.0 + at, 9.0] for at, name in enumerate(names)})
    model = quick(rows, positive=HOSTILE, random_split=True).model
    rows = rows.append_column("probability", pa.array([0.99] * 200))
    rows = rows.append_column("label", pa.array(["old"] * 200))
    assert_scores_alike(run, model, rows, table='my "table"; DROP TABLE x')
    assert_scores_alike(run, model, rows, table="v1.2", typed='"v1.2"')


def test_the_new_columns_give_way_to_those_that_the_model_reads(run):
    rows = simple(Probability=[0.1, 0.5, 0.9], label=["a", "b", "c"])
    names = assert_scores_alike(run, quick(rows, positive=HOSTILE, random_split=True).model, rows)
    assert names == ["Probability", "label", "bought", "scored_probability", "scored_label"]


def test_trees_of_any_shape_run_and_part_neighbouring_numbers(run):
    nodes = np.arange(64)
    chain = with_tree(nodes + 64, np.append(nodes[1:], 128), (nodes + 1) / 190)
    for model in chain, bushy_model(520):
        trees = model._scorer.predictor
        limits = trees.value[trees.split_on >= 0]
        x = [*limits, *np.nextafter(limits, 1), None]
        assert_scores_alike(run, model, pa.table({"x": x}))


def trial(rows=800):
    rng = np.random.default_rng(0)
    age, city, mailed = rng.normal(size=rows), rng.choice(["a", "b"], rows), rng.random(rows) < 0.5
    bought = rng.logistic(size=rows) < age + mailed * (3 * (city == "a") + 2 * (age < 0)) - 2
    return pa.table({"age": age, "city": city, "mailed": mailed * 1, "bought": bought * 1})


def test_a_model_of_a_trial_adds_its_uplift(run):
    model, rows = model_of_trial(), trial(100)
    result = dict(run(model, rows))
    assert result["uplift"] == pytest.approx(model.predict_uplift(rows), abs=1e-9, rel=0)
    assert result["probability"] == pytest.approx(model.predict_proba(rows), abs=1e-9, rel=0)
    assert result["label"] == list(map(str, model.predict(rows))) and np.ptp(result["uplift"]) > 0.1


@cache
def model_of_trial():
    return outroll.train(trial(), "bought", treatment="mailed", effort="quick").model


@pytest.mark.simulation
def test_an_uplift_that_is_too_large_is_refused_with_a_remedy_that_works():
    def exported(learner):
        options = {"treatment": "mailed", "effort": "quick", "learners": [learner]}
        return export(outroll.train(trial(), "bought", **options).model, dialect="mysql", table="t")

    with refused("not-in-sql.uplift", ("learner", "logistic")):
        exported({"forest": {"min_samples_split": 2}})
    assert exported("logistic").exact


def test_sqlite_reads_text_as_scoring_does_and_stops_at_a_stray_cell():
    model, rows = model_of("logistic", calibrate=False), new_rows().slice(0, 4)
    sql = export(model, dialect="sqlite", table="customers").sql

    def with_cells(**columns):
        kept = rows.drop_columns(list(columns))
        return pa.table({**dict(zip(kept.column_names, kept.columns, strict=True)), **columns})

    texts = with_cells(
        spend=[" 12.5 ", "", "NA", "1e2"],
        mobile=["true", "No", "1", None],
        seen=["2024-03-01T23:30:00+02:00", "2024-03-01 23:30-05:00", "2024-03-01", " "],
        arrival=["7:05", "23:59:59.5", "", "12:00"],
    )
    probabilities = dict(engines.in_sqlite(sql, texts))["probability"]
    assert probabilities == pytest.approx(model.predict_proba(texts), abs=1e-9, rel=0)
    for column, cell in {"spend": "12 €", "seen": "1.3.2024", "born": 45000, "stay": "2 h"}.items():
        with pytest.raises(sqlite3.OperationalError, match=f"{column}.*{cell}"):
            engines.in_sqlite(sql, with_cells(**{column: [cell] * 4}))
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        engines.in_sqlite(sql, rows.drop_columns("code"))
