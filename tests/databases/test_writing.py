"""Scores into real databases."""

import os
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import outroll
from outroll.model.call_list.database_table import fingerprint
from tests.messages.checks import refused
from tests.training.commands import run_command
from tests.training.samples import customers, trained

ADDED = ["label", "probability", "model_fingerprint", "scored_at"]


def model():
    return trained("logistic").model


def write(engine, rows=None, name="scores", **options):
    rows = customers()[:40] if rows is None else rows
    return model().score(rows, engine.address, out_table=name, anyway=True, **options)


def count(engine, name="scores"):
    return engine.run(f"select count(*) from {name}")[0][0]


def test_scores_go_into_the_database_that_is_read(engine, tmp_path, capsys):
    rows = customers()[:200]
    engine.load("customers", rows)
    saved = model().save(tmp_path / "m.outroll")
    where = engine.address, "--table", "customers", "--out", engine.address, "--out-table", "scores"
    for flags, total in ((), 200), ((), 200), (("--append",), 400):
        status, said, errors = run_command(capsys, "score", saved, *where, *flags)
        assert (status, count(engine), count(engine, "customers")) == (0, total, 200), errors
    assert engine.columns("scores") == [*map(str.lower, rows), *ADDED]
    labels, scores, prints = zip(
        *engine.run("select label, probability, model_fingerprint from scores")[:200], strict=True
    )
    assert scores == pytest.approx(model().predict_proba(rows), abs=1e-14)
    assert list(labels) == list(model().predict(rows))
    assert set(prints) == {fingerprint(model())} and prints[0] in said
    when = engine.read(table="scores")["scored_at"][0].as_py()
    assert timedelta(0) <= datetime.now(UTC) - when < timedelta(hours=1)


def test_a_fingerprint_tells_models_apart_and_outlasts_the_file(tmp_path):
    models = [trained(name).model for name in ("logistic", "tree")]
    again = [outroll.load(one.save(tmp_path / f"{one.learner}.outroll")) for one in models]
    assert list(map(fingerprint, again)) == list(map(fingerprint, models))
    assert len(set(map(fingerprint, models))) == 2


def test_cells_and_types_survive_and_names_become_plain(engine):
    own = {
        "Zip Code": ["01067", "O'Brien'); --\n\"\\."],
        "Price (€)": [Decimal("12.50"), None],
        "day": [date(2024, 2, 29), None],
        "2nd": [True, None],
        "Label": [9007199254740993, None],
        "label!": ["", None],
        "raw": [b"\0\xff", None],
        "nothing": [None, None],
    }
    rows = pa.Table.from_pandas(customers()[:2], preserve_index=False)
    for name, cells in own.items():
        rows = rows.append_column(name, pa.array(cells))
    name = 'my "list" 100%; --'
    for _ in range(2):
        findings = write(engine, rows, name, columns=list(own))
    written = engine.read(table=name)
    plain = ["zip_code", "price", "day", "column_2nd", "label_earlier", "label_earlier_2", "raw"]
    assert written.column_names == [*plain, "nothing", *ADDED]
    expected = list(own.values())
    assert [column.to_pylist() for column in written.columns[: len(own)]] == expected
    assert [one.code for one in findings].count("renamed-column") == 2


def test_a_list_from_a_text_file_has_numbers_ranks_and_its_control_group(sqlite, tmp_path):
    customers().to_csv(path := tmp_path / "new.csv", index=False)
    write(sqlite, path, top=50, reasons=1, control="20%")
    rows = sqlite.run("select list_rank, probability, trial_group, reason_1 from scores")
    ranks, scores, groups, _ = zip(*rows, strict=True)
    assert ranks == tuple(range(1, 51)) and groups.count("control") == 10
    assert np.allclose(scores, np.sort(model().predict_proba(customers()))[::-1][:50])
    assert sqlite.run("select distinct typeof(age) from scores where age > 0") == [("real",)]
    with refused("table-in-the-way.control", "overwrite"):
        write(sqlite)
    write(sqlite, overwrite=True)
    assert count(sqlite) == 40


def test_no_other_table_is_touched(engine):
    write(engine)
    engine.run("create table mine as select * from scores", "create view seen as select 1 as x")
    for name in "mine", "MINE", "seen":
        for options in {}, {"append": True}, {"overwrite": True}:
            with refused("table-in-the-way.foreign", "out_table"):
                write(engine, customers()[:5], name, **options)
    engine.run("alter table scores add column notes text")
    with refused("table-in-the-way.changed", "append"):
        write(engine)
    write(engine, append=True)
    assert (count(engine), count(engine, "mine")) == (80, 40)
    with refused("table-in-the-way.schema"):
        write(engine, name="absent.scores")


def test_rows_are_added_only_where_they_fit(engine):
    rows = customers()[:5]
    write(engine, rows.assign(x=1))
    for other in rows.assign(x=1.5), rows.assign(x="007"), rows.assign(x=1, y=1):
        with refused("columns-differ.append"):
            write(engine, other, append=True)
    write(engine, rows, append=True)
    assert count(engine) == 10
    write(engine, rows.assign(x=1.5))
    assert engine.run("select distinct x from scores") == [(1.5,)]


def test_a_table_keeps_its_views_and_spares_those_that_refer_to_it(postgres):
    postgres.run("create schema crm")
    rows = customers()[:5].assign(key=range(5))
    write(postgres, rows, "crm.scores")
    postgres.run("create view calls as select * from crm.scores")
    write(postgres, rows[:3], "crm.scores")
    assert count(postgres, "calls") == 3
    postgres.run(
        "alter table crm.scores add unique (key)",
        "create table notes (key bigint references crm.scores (key) on delete cascade)",
    )
    with refused("table-in-the-way.referred-to"):
        write(postgres, rows, "crm.scores")


def test_a_write_that_fails_leaves_the_old_table(engine):
    rows = customers()[:40].assign(key=range(40))
    write(engine, rows)
    engine.run("create unique index one_each on scores (key)")
    for options in {}, {"append": True}:
        with refused("database-failed.write"):
            write(engine, rows.assign(key=[*range(100, 139), 100]), **options)
        assert engine.run("select count(*), max(key) from scores") == [(40, 39)]


@contextmanager
def cutting(address, after):
    """The address by way of a relay, which drops the line once it has passed so many bytes."""
    port = int(address.rpartition(":")[2].partition("/")[0])
    cuts = []

    def pump(source, target, most):
        with suppress(OSError):
            while most > 0 and (data := source.recv(4096)):
                target.sendall(data)
                most -= len(data)
        cuts.extend([True] * (most <= 0))
        for end in source, target:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        source.close()

    def relay():
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for arguments in (near, far, after), (far, near, float("inf")):
                    threading.Thread(target=pump, args=arguments, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield address.replace(f":{port}/", f":{listener.getsockname()[1]}/")
    assert cuts


@pytest.mark.parametrize("options", [{}, {"append": True}, {"columns": "age"}])
def test_a_connection_cut_in_mid_write_leaves_the_old_table(postgres, options):
    write(postgres)
    before = postgres.run("select * from scores")
    many = customers().sample(5000, replace=True, random_state=0)
    with cutting(postgres.address, 100_000) as address, refused("database-failed.write"):
        model().score(many, address, out_table="scores", anyway=True, **options)
    assert postgres.run("select * from scores") == before


def test_a_sqlite_table_outlasts_a_drop_whose_commit_fails(sqlite, monkeypatch):
    write(sqlite)
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, timeout=0))
    with closing(sqlite.connect()) as reader:
        reader.execute("begin").execute("select * from scores").fetchone()
        with refused("database-failed.write"):
            write(sqlite, customers()[:5], columns="age")
    assert count(sqlite) == 40


def test_a_new_file_is_made_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.db").write_text("mine")
    for out, options, code in [
        ("new.db", {}, "wrong-ending.database"),
        ("new.csv", {"append": True}, "out-table.append"),
        ("new.csv", {"out_table": "t"}, "out-table.no-database"),
        ("notes.db", {"out_table": "t", "overwrite": True}, "out-table.no-database"),
        (None, {"out_table": "t"}, "out-table.idle"),
        ("new.duckdb", {"out_table": "a.b"}, "table-in-the-way"),
    ]:
        with refused(code):
            model().score(customers(), out, **options)
    assert os.listdir() == ["notes.db"]
