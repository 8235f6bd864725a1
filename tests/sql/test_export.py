"""What `export` writes, returns and refuses."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import outroll
from outroll import export
from tests.messages.checks import refused
from tests.sql import engines
from tests.sql.samples import simple_model
from tests.training.samples import customers, write_contracts

SAVED = Path(__file__).parents[1] / "model" / "saved"
WHERE = {"dialect": "duckdb", "table": "customers"}


def test_it_writes_what_it_returns_and_the_header_names_the_columns(tmp_path):
    model = simple_model(age=[1.0, 2.0, 3.0], city=["a", "b", "c"])
    exported = export(model.save(tmp_path / "m.outroll"), tmp_path / "m.sql", **WHERE)
    assert exported.saved.read_text(encoding="utf-8") == exported.sql == export(model, **WHERE).sql
    assert (exported.exact, exported.threshold) == (True, model.threshold)
    assert exported.auc == exported.model_auc == model.held_out["auc"]["value"]
    assert json.loads(json.dumps(exported.to_dict()))["columns"] == ["age", "city"]
    header = "\n".join(line for line in exported.sql.splitlines() if line.startswith("--"))
    assert all(part in header for part in ('"age"', '"city"', "'label'", f"{exported.auc:.4f}"))


def test_it_replaces_only_its_own_unedited_sql(tmp_path):
    model, out = simple_model(x=[1.0, 2.0]), tmp_path / "m.sql"
    export(model, out, **WHERE)
    edited = export(model, out, dialect="sqlite", table="t").sql + "-- Mine.\n"
    out.write_text(edited, encoding="utf-8")
    with refused("not-replaceable", "overwrite"):
        export(model, out, **WHERE)
    assert out.read_text(encoding="utf-8") == edited
    assert export(model, out, **WHERE, overwrite=True).sql == out.read_text(encoding="utf-8")


def test_bad_arguments_are_refused_and_write_nothing(tmp_path):
    path = simple_model(x=[1.0, 2.0]).save(tmp_path / "m.outroll")
    for code, changes in {
        "bad-value.choice": {"dialect": "oracle"},
        "no-table-for-sql": {"table": " "},
        "no-model-for-sql": {"model": 3},
        "wrong-ending.sql": {"out": tmp_path / "m.csv"},
        "unwritable.input": {"out": path, "overwrite": True},
        "nothing-to-overwrite": {"out": None, "overwrite": True},
    }.items():
        with refused(code):
            export(**{"model": path, "out": tmp_path / "m.sql", **WHERE} | changes)
    assert list(tmp_path.iterdir()) == [path]


def test_an_earlier_ensemble_has_no_companion(tmp_path):
    with refused("not-in-sql.companion", ("learner", "logistic")):
        export(SAVED / "ensemble.outroll", tmp_path / "m.sql", **WHERE)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_earlier_models_are_exact(tmp_path):
    contracts = pq.read_table(
        write_contracts(tmp_path / "t.parquet"), coerce_int96_timestamp_unit="us"
    )
    for name, rows in (
        ("boosted-trees", pa.Table.from_pandas(customers())),
        ("contracts", contracts),
    ):
        model = outroll.load(SAVED / f"{name}.outroll")
        result = dict(engines.in_duckdb(export(model, **WHERE).sql, rows))
        assert result["probability"] == pytest.approx(model.predict_proba(rows), abs=1e-9, rel=0)
