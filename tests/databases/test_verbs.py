"""Every verb gives from a database what it gives from the same rows in a frame."""

import json
import pickle
import shlex
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.tables.databases.address import address_in
from tests.messages.checks import refused
from tests.postgres import GUARDED_USER
from tests.training.commands import run_command
from tests.training.samples import customers, quick, trained

PASSWORD = "s3cr@t/W0rd:#?"


@pytest.fixture
def shop(sqlite):
    rows = customers()[:600]
    rows = rows.assign(key=range(len(rows)))
    old, new = rows[:300], rows[300:].reset_index(drop=True)
    sqlite.load("old", old)
    sqlite.load("new", new)
    return sqlite.address, old, new


def test_train_and_its_test_rows(shop):
    file, old, new = shop
    expected = quick(old, test=new).evaluation.best.auc.value
    for options in {"test_table": "new"}, {"test": file, "test_query": "select * from new"}:
        run = quick(file, table="old", **options)
        assert run.evaluation.best.auc.value == pytest.approx(expected)
    assert quick(old, test=file, table="new").evaluation.best.auc.value == pytest.approx(expected)
    with refused("which-table.test", "test_table"):
        quick(file, table="old", test=file)
    with refused("no-database", option="test_table"):
        quick(old, test=new, test_table="new")
    with refused("unwritable.input"):
        run.model.save(file, overwrite=True)


def test_evaluate_and_its_outcomes(shop):
    file, _, new = shop
    model = trained("logistic").model
    expected = outroll.evaluate(model=model, data=new).best.auc.value
    result = outroll.evaluate(model=model, data=file, table="new")
    assert pickle.loads(pickle.dumps(result)).best.auc.value == pytest.approx(expected)
    model.score(file, file, table="new", out_table="scores", columns="key")
    outcomes = "select key, bought from new order by key desc"
    joined = outroll.evaluate(
        "bought", "probability", data=file, table="scores", outcomes_query=outcomes, id="key"
    )
    assert joined.best.auc.value == pytest.approx(expected)
    with refused("which-table.main"):
        outroll.evaluate(data=file)


def test_check_and_retrain(shop):
    file, old, new = shop
    expected = outroll.check(old, new).population.verdict
    found = outroll.check(file, file, table="new", reference_table="old")
    assert (found.rows, found.population.verdict) == (len(new), expected)
    assert outroll.check(old, table=new).rows == len(new)
    with refused("which-table.reference", "reference_table"):
        outroll.check(file, file, table="new")
    live = quick(old).model
    expected = outroll.retrain(live, new, earlier=old)
    found = outroll.retrain(live, file, table="new", earlier_table="old")
    assert (found.rows, found.verdict) == (expected.rows, expected.verdict)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_a_list_from_a_database_goes_to_a_file(shop, tmp_path, ending):
    file, _, new = shop
    model, out = trained("logistic").model, tmp_path / f"calls.{ending}"
    model.score(file, out, query="select * from new order by random()", top="10%", reasons=1)
    read = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[ending]
    best = np.sort(model.predict_proba(file, table="new"))[::-1][: len(new) // 10]
    assert np.allclose(read(out)["Scored Probabilities"], best)


@pytest.mark.process
def test_the_disk_engine_reads_a_query_once(duck):

    duck.run(
        "create table t as select i % 2 y, (i % 2 + hash(i) % 4) / 5 p from range(6e6::int) t(i)"
    )
    query = "select * from t"
    arguments = "evaluate", duck.address, "--query", query, "--label", "y", "--score", "p"
    command = [sys.executable, "-m", "outroll", *arguments, "--json", "--memory", "700MB"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    counts = duck.run("select sum(1 - y), sum(y) from t group by p order by p")
    negatives, positives = np.array(counts, float).T
    wins = (positives * (np.cumsum(negatives) - negatives / 2)).sum()
    auc = json.loads(done.stdout)["models"][0]["auc"]["value"]
    assert auc == pytest.approx(wins / positives.sum() / negatives.sum(), abs=1e-12)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (f"postgres://ann:{PASSWORD}@host:5432/db", "postgresql://ann@host:5432/db"),
        ("mysql+pymysql://ann@corp:W0rd@[::1]/db?a=b", "mysql+pymysql://ann@corp@[::1]/db?a=b"),
        ("postgresql://host:1/db?user=a@b&password=W0rd", "postgresql://host:1/db?user=a%40b"),
        ("mssql+pyodbc:///?odbc_connect=UID%3Dann%3BPWD%3DW0rd", "mssql+pyodbc:///"),
    ],
)
def test_an_address_is_shown_without_its_password(typed, shown):
    address = address_in(typed)
    assert address.typed == shown and "W0rd" not in repr(address)


def test_a_password_in_the_wrong_place_is_not_repeated(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("t.csv", index=False)
    address = f"postgresql://ann:{PASSWORD}@/shop"
    for arguments in [
        ("score", address, "t.csv", "--out", "x.csv"),
        ("train", "t.csv", address, "--label", "bought"),
        ("train", "t.csv", "--label", "bought", "--scored", address),
        ("train", address.replace("postgresql", "postgress"), "--label", "bought"),
        ("train", "host=x password=W0rd", "--label", "bought"),
        ("train", "postgresql://ann:W0rd/shop", "--label", "bought"),
        (address,),
    ]:
        status, said, errors = run_command(capsys, *arguments)
        assert status == 2 and "W0rd" not in said + errors, errors


def test_a_password_opens_the_database_and_is_kept_nowhere(postgres, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = customers()
    postgres.load("old", rows)
    postgres.load("new", rows.assign(bought=rows["bought"].values[rows["age"].argsort().argsort()]))
    postgres.run(f"create role {GUARDED_USER} superuser login password '{PASSWORD}'")
    bare = postgres.address.replace("outroll@", f"{GUARDED_USER}@")
    address = bare.replace("@", f":{PASSWORD}@")
    said = ""
    for command in [
        "train {0} --table old --label bought --learner logistic --save m --report t.html --json",
        "check m {0} --table new",
        "score m {0} --table new --out {0} --out-table scores",
        "score m {0} --table new --out calls.csv",
    ]:
        status, *texts = run_command(capsys, *shlex.split(command.format(shlex.quote(address))))
        assert status == 0, texts
        said += "".join(texts)
    assert "W0rd" not in said + str(postgres.run("select * from scores"))
    assert not any(b"W0rd" in path.read_bytes() for path in Path().iterdir())
    with refused("database-failed.open") as caught:
        quick(address.replace("s3cr", "wrong"), table="old")
    assert "W0rd" not in "".join(traceback.format_exception(caught.value))
    monkeypatch.setenv("OUTROLL_DB_PASSWORD", PASSWORD)
    assert len(outroll.load("m").predict(bare, table="new")) == len(rows)
