"""The files of SPSS, Stata, SAS, R, Weka and Orange."""

import bz2
import datetime
import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

import outroll
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from tests.messages.checks import obstacle_in, refused

WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda *arguments, **how: pyreadstat.write_sav(*arguments, compress=True, **how),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old dta": lambda *arguments, **how: pyreadstat.write_dta(*arguments, version=10, **how),
    "xpt": pyreadstat.write_xport,
}
SCORES = {"Y": [1, 0, 1, 0], "X": [0.875, 0.625, 0.5, 0.125]}


@pytest.fixture
def save(tmp_path):
    def save(kind, columns, name="data", **how):
        WRITERS[kind](pd.DataFrame(columns), str(tmp_path / name), **how)
        return tmp_path / name

    return save


@pytest.mark.parametrize("kind", WRITERS)
def test_numbers_texts_and_dates(save, write, kind):
    day = datetime.date(2024, 1, 2)
    path = save(kind, {"N": [0.25, np.nan, 3], "T": ["a", "", "007"], "D": [day, None, day]})
    for table in (open_table(path), open_table(write(gzip.compress(path.read_bytes())))):
        assert [table.kind(column) for column in "NTD"] == ["number", "text", "date"]
        assert_array_equal(table.numbers("N"), [0.25, np.nan, 3])
        assert table.texts("T") == ["a", None, "007"]
        assert table.texts("D") == ["2024-01-02", None, "2024-01-02"]
    assert [batch.where(0).fields["row"] for batch in read_batches(path, rows=2)] == [1, 3]


@pytest.mark.parametrize(
    ("kind", "style", "ticks"),
    [("sav", "TIME8", 1), ("xpt", "TIME8", 1), ("dta", "%tcHH:MM", 1000)],
)
def test_times_run_on_past_a_day(save, kind, style, ticks):
    stays = np.array([np.nan, 130_500, 60]) * ticks
    table = open_table(save(kind, {"n": [1, 2, 3], "t": stays}, variable_format={"t": style}))
    assert table.texts("t") == [None, "36:15:00", "00:01:00"]


def test_declared_missing_codes_are_missing(save):
    spss = save(
        "sav",
        {"n": [1, -9, 98, 5], "t": ["a", "zz", "b", "a"]},
        missing_ranges={"n": [{"lo": 97, "hi": 99}, -9], "t": ["zz"]},
    )
    assert_array_equal(open_table(spss).numbers("n"), [1, np.nan, np.nan, 5])
    assert open_table(spss).categories("t").codes.tolist() == [0, -1, 1, 0]
    labels = {"n": {0: "No", 1: "Yes", "a": "Refused"}}
    how = {"missing_user_values": {"n": ["a"]}, "variable_value_labels": labels}
    assert open_table(save("dta", {"n": [1, "a", 0]}, **how)).texts("n") == ["Yes", None, "No"]


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_labels_are_categories_and_codes_are_numbers(save, kind):
    labels = {
        "risk": {1: "low", 2: "medium", 3: "high"},
        "age": {99: "99 or more"},
        "job": {1: "Other", 2: "other", 3: "Clerk"},
    }
    columns = {"risk": [3, 1, 2], "age": [40, 99, 7], "job": [1, 2, 3]}
    table = open_table(save(kind, columns, variable_value_labels=labels))
    assert [table.kind(column) for column in columns] == ["text", "number", "text"]
    assert table.texts("risk") == ["high", "low", "medium"]
    assert table.numbers("risk").tolist() == [3, 1, 2]
    assert table.texts("age") == ["40", "99", "7"]
    assert table.categories("job").names == ["Clerk", "Other (1)", "other (2)"]
    risks = table.take([0, 1]).categories("risk")
    assert [risks.meant(value) for value in (3, "1.0", "high", 7)] == ["high", "low", "high", 7]


def test_a_label_that_is_spelled_like_another_code_means_itself(save):
    table = open_table(save("sav", {"y": [1, 2]}, variable_value_labels={"y": {1: "0", 2: "1"}}))
    assert [table.categories("y").meant(value) for value in ("1", "2")] == ["1", "1"]


@pytest.mark.parametrize("kind", ["sav", "dta"])
@pytest.mark.parametrize(
    "options",
    [
        {"positive": 1, "missing": 9},
        {"positive": "1", "missing": "refused"},
        {"positive": "Died", "missing": 9},
        {"positive": "1", "missing": 9, "negative": "rest"},
        {"positive": ">=1", "missing": "Refused"},
    ],
    ids=str,
)
def test_positive_and_missing_take_the_code_or_the_label(save, kind, options):
    columns = {"Y": [1, 0, 1, 0, 9], "X": [*SCORES["X"], 1]}
    path = save(kind, columns, variable_value_labels={"Y": {0: "Lived", 1: "Died", 9: "Refused"}})
    evaluation = outroll.evaluate("y", "x", data=path, drop_missing=True, **options)
    assert (evaluation.rows, evaluation.best.auc.value) == (4, 0.75)


def test_missing_blanks_an_amount_that_has_a_label(save):
    path = save("sav", {"age": [40, 999, 7]}, variable_value_labels={"age": {999: "Not asked"}})
    for code in 999, "not asked":
        table = open_table(path, ReadOptions(missing=code))
        assert_array_equal(table.numbers("age"), [40, np.nan, 7])
        assert table.typed_categories("age").names == table.categories("age").names == ["7", "40"]
        assert table.to_arrow()["age"].to_pylist() == [40, 999, 7]


def test_a_labelled_outcome(save):
    path = save("sav", SCORES, variable_value_labels={"Y": {0: "Lived", 1: "Died"}})
    evaluation = outroll.evaluate("y", "x", data=path, positive="died")
    assert (evaluation.best.auc.value, evaluation.to_dict()["positive_label"]) == (0.75, "Died")


def test_a_model_knows_a_labelled_column_beside_a_new_code_and_in_what_it_wrote(save, tmp_path):
    labels = {"variable_value_labels": {"job": {1: "Clerk", 2: "Chef"}}}
    rows = {"y": [0, 0, 1, 1, 1, 0] * 20, "job": [1, 1, 1, 2, 2, 2] * 20}
    model = outroll.train(path := save("sav", rows, **labels), "y", learners=["logistic"]).model
    expected = model.predict_proba({"job": ["Clerk", "Chef"]})
    assert expected[0] < expected[1]
    model.score(path, tmp_path / "out.csv")
    assert_array_equal(model.predict_proba(tmp_path / "out.csv")[2:4], expected)
    with pytest.warns(UserWarning, match="'3'"):
        found = model.predict_proba(save("sav", {"job": [1, 2, 3]}, **labels))
    assert_array_equal(found[:2], expected)


@pytest.mark.parametrize("kind", ["sav", "zsav", "dta"])
def test_a_truncated_file_is_refused(save, write, kind):
    path = save(kind, {"x": np.random.default_rng(0).random(2000)})
    with refused("damaged-file"):
        open_table(write(path.read_bytes()[:-4000]))
    assert len(open_table(path)) == 2000


def test_text_in_another_encoding_than_the_file_states(save, write):
    content = save("sav", {"t": ["SXd"]}).read_bytes().replace(b"SXd", "Süd".encode("cp1252"))
    with refused("damaged-file", ("encoding", "cp1252")):
        open_table(write(content))
    assert open_table(write(content), ReadOptions(encoding="cp1252")).texts("t") == ["Süd"]


def test_a_date_past_the_calendar(save):
    style = {"variable_format": {"d": "%td"}}
    with refused("date-beyond-calendar"):
        open_table(save("dta", {"d": [1.0, 9e6]}, **style))
    assert open_table(save("dta", {"d": [1.0]}, **style)).texts("d") == ["1960-01-02"]


def test_too_large_for_memory_is_refused_by_name(save, monkeypatch):
    monkeypatch.setattr("outroll.engines.disk.footprint.Workload.in_memory", lambda *_: 2**60)
    with refused("memory-bound-too-low", "memory") as caught:
        outroll.evaluate("y", "x", data=save("sav", SCORES), memory="2GB")
    assert obstacle_in(caught.value) == "read-whole.statistical"


@pytest.mark.process
def test_pandas_is_not_needed_and_pyreadstat_loads_late(save, write):
    script = """
import sys
from outroll.tables.read.reading import open_table
open_table(sys.argv[1])
assert "pyreadstat" not in sys.modules
table = open_table(sys.argv[2])
print(table.categories("y").names, "pandas" in sys.modules)
"""
    path = save("sav", SCORES, variable_value_labels={"Y": {0: "No", 1: "Yes"}})
    command = [sys.executable, "-c", script, write("y,s\n1,2\n"), path]
    assert subprocess.check_output(command, text=True) == "['No', 'Yes'] False\n"


@pytest.mark.parametrize(
    ("name", "label", "positive", "counts"),
    [
        ("bankloan.sav", "default", "Yes", (183, 700)),
        ("binary.dta", "admit", "1", (127, 400)),
        ("hmeq.sas7bdat", "BAD", "1", (1189, 5960)),
        ("r_row_names.txt", "Occupancy", "1", (972, 2665)),
        ("heart_disease.tab", "diameter narrowing", "1", (139, 303)),
    ],
)
def test_real_files(shared, name, label, positive, counts):
    found = open_table(shared / "data" / "formats" / name).categories(label)
    is_positive = found.codes == found.names.index(positive)
    assert (is_positive.sum(), (found.codes >= 0).sum()) == counts


R_EXPORT = '"","y","s"\n"1",1,0.9\n"2",0,0.2\n'
ARFF = "% About\n%\n\n@RELATION r\n@attribute y {0,1}\n@attribute s real\n@data\n1,0.9\n0,0.2\n"


@pytest.mark.parametrize(
    ("name", "content", "key", "export"),
    [
        ("t", gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), "unread-format.r", R_EXPORT),
        ("t", gzip.compress(b"RDX3\nX\n\0\0\0\3"), "unread-format.r", R_EXPORT),
        ("t.rda", bz2.compress(b"RDX2\nX\n\0\0\0\2"), "unread-format.r", R_EXPORT),
        ("t", ARFF, "unread-format.arff", "y,s\n1,0.9\n0,0.2\n"),
    ],
    ids=["rds", "RData", "rda", "arff"],
)
def test_formats_that_are_refused_by_name(write, name, content, key, export):
    with refused(key):
        open_table(write(content, name))
    assert open_table(write(export)).numbers("s").tolist() == [0.9, 0.2]


@pytest.mark.parametrize(
    "rows",
    ["c\td\td\n\tmeta\tclass\n", "continuous\ta b\tno yes\nm\t\tc\n", "c\td\td\n\t\t\n"],
)
def test_oranges_types_and_roles(read, rows):
    table = read("x\tkind\ty\n" + rows + "0.9\ta\tyes\n?\tb\tno\n")
    assert_array_equal(table.numbers("x"), [0.9, np.nan])
    assert table.categories("y").names == ["no", "yes"]
    assert [finding.code for finding in table.findings] == ["rows-skipped"]


def test_a_column_that_orange_ignores_is_left_out_with_the_flag(write):
    path = write("x\tz\ty\nc\tc\td\n\tignore\tclass\n" + "1\t3\tno\n2\t5\tyes\n2\t4\tno\n" * 30)
    assert open_table(path).findings[0].remedies[0].option == "ignore"
    assert list(outroll.train(path, "y", ignore=["z"], learners=["logistic"]).model.columns) == [
        "x"
    ]


def test_single_letters_are_no_orange_header(read):
    assert read("cap,stem\nc,d\nm,w\nc,s\n").texts("cap") == ["c", "m", "c"]
