"""Files as Spark writes them, made here without it."""

import datetime
import decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import outroll
from outroll.messages.places import line_of
from outroll.tables.read.reading import open_table, read_batches
from tests.messages.checks import refused

# Each text, and what Spark 4 writes for it.
WRITTEN = {
    '24" monitor, black': r'"24\" monitor, black"',
    "C:\\dir\\": "C:\\dir\\",
    r"a\b, c": r'"a\\b, c"',
    "a,\\": r'"a,\\"',
    '19"': r'"19\""',
    '"q"': r'"\"q\""',
    r"x\"y": r'"x\\\"y"',
    'two\nlines "z"': '"two\nlines \\"z\\""',
    None: '""',
    'a",b': r'"a\",b"',
    r"\\srv\x": r"\\srv\x",
}


def texts_of(path, column):
    whole = open_table(path)
    assert whole.findings == []
    batches = [text for batch in read_batches(path, rows=7) for text in batch.texts(column)]
    assert batches == whole.texts(column)
    return batches


@pytest.mark.parametrize("row", ["{0},{1}\n", "{1},{0}\n", "{0}\t{1}\r\n"])
def test_quotes_escaped_with_a_backslash(write, short_runs, row):
    cells = list(WRITTEN.values()) * 40
    path = write(row.format("n", "item") + "".join(row.format(*pair) for pair in enumerate(cells)))
    assert texts_of(path, "item") == list(WRITTEN) * 40
    assert open_table(path).where(439) == line_of(481, "t.csv")


@pytest.mark.parametrize("text", [text for text in WRITTEN if '"' in (text or "")])
@pytest.mark.parametrize("before", [1, 200])
def test_a_single_escaped_field_anywhere(write, short_runs, text, before):
    path = write("n,item\n" + "1,mouse\n" * before + f"2,{WRITTEN[text]}\n3,cable\n")
    assert texts_of(path, "item")[-2:] == [text, "cable"]


@pytest.mark.parametrize(
    "text", ["C:\\data\\", "\\\\server\\share\\", "C:\\a, b\\", r'{"a": "x\"y"}', "a\\\nb\\", "\\"]
)
@pytest.mark.parametrize("row", ["{0},{1}\n", "{1},{0}\n", '"{0}",{1}\n', '{1},"{0}"\n'])
@pytest.mark.parametrize("rows", [1, 2, 101])
def test_backslashes_in_an_ordinary_file_are_text(write, short_runs, text, row, rows):
    cell = '"' + text.replace('"', '""') + '"'
    path = write(row.format("n", "item") + row.format(5, cell) * rows)
    assert texts_of(path, "item") == [text] * rows


def test_an_escaped_file_with_an_open_quote_is_refused(read):
    with refused("open-quote", row=4):
        read('n,item\n1,"24\\" tv"\n2,"19\\" rack"\n3,"cut\n4,mouse\n')


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("flags", [[], ["--top", "3"]])
def test_int96_timestamps_survive_score(model, run, tmp_path, name, flags):
    moments = ["9999-12-31 23:59:59.999999", "0001-01-01 00:00:00", "2024-03-01 12:00:00"]
    rows = pa.table(
        {"x": [0.9, 0.5, 0.1], "until": list(map(datetime.datetime.fromisoformat, moments))}
    )
    path = tmp_path / "t.parquet"
    pq.write_table(rows, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert_array_equal(open_table(path).dates("until"), np.array(moments, "M8[us]").astype("M8[s]"))
    assert run("score", model, path, "--out", tmp_path / name, *flags)[0] == 0
    assert open_table(tmp_path / name).texts("until") == moments


@pytest.mark.parametrize(
    "kind",
    [
        *(pa.decimal128(38, scale) for scale in (0, 3, 7, 10, 18, 37)),
        pa.decimal256(76, 60),
    ],
    ids=str,
)
def test_decimals_of_any_scale_as_labels(tmp_path, evaluate, model, run, kind):
    labels = pa.array(map(decimal.Decimal, [1, 0, 1, 0]), kind)
    scores = [0.9, 0.6, 0.5, 0.1]
    pq.write_table(pa.table({"y": labels, "x": scores}), path := tmp_path / "t.parquet")
    out = tmp_path / "out.csv"
    assert run("score", model, path, "--out", out)[0] == 0
    for data in (path, out):
        assert open_table(data).categories("y").names == ["0", "1"]
        assert evaluate("y", "x", data=data).best.auc.value == 0.75
    assert outroll.auc(labels, scores) == outroll.auc(labels.to_pylist(), scores) == 0.75


def test_decimals_with_a_negative_scale():
    tens = pa.array(map(decimal.Decimal, [10, 0]), pa.decimal128(5, -1))
    assert open_table(pa.table({"y": tens})).categories("y").names == ["0", "10"]


VECTOR = pa.struct(
    {
        "type": pa.int8(),
        "size": pa.int32(),
        "indices": pa.list_(pa.int32()),
        "values": pa.list_(pa.float64()),
    }
)


def dense(*values):
    return {"type": 1, "values": values}


def sparse(size, elements):
    return {"type": 0, "size": size, "indices": list(elements), "values": list(elements.values())}


@pytest.fixture
def predictions(tmp_path):
    shares = [sparse(2, {1: 1.0}), dense(0.4, 0.6), dense(0.5, 0.5), sparse(2, {0: 1.0})]
    columns = {
        "label": [1.0, 0.0, 1.0, 0.0],
        "features": pa.array([dense(1, 2, 3), sparse(3, {2: 1.0})] * 2, VECTOR),
        "rawPrediction": pa.array([dense(-m, m) for m in (9, 0.4, 0, -9)], VECTOR),
        "probability": pa.array(shares, VECTOR),
        "array": [[1 - share, share] for share in (0.9, 0.6, 0.5, 0.1)],
        "prediction": [1.0, 1.0, 0.0, 0.0],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=3)
    return tmp_path / "t.parquet"


@pytest.mark.parametrize("score", [None, "probability", "rawPrediction", "array"])
def test_a_vector_as_the_score(predictions, evaluate, score):
    assert evaluate("label", score, data=predictions).best.auc.value == 0.75


@pytest.mark.parametrize("score", [None, "probability", "rawPrediction", "array"])
def test_class_0_has_element_0(predictions, evaluate, score):
    evaluation = evaluate("label", score, data=predictions, positive=0)
    assert evaluation.best.auc.value == 0.75
    assert any(one.fields.get("element") == 0 for one in evaluation.findings)


def test_a_vector_does_not_say_which_word_is_class_1(predictions, evaluate):
    table = pq.read_table(predictions).append_column("pet", pa.array(["cat", "dog"] * 2))
    pq.write_table(table, predictions)
    evaluation = evaluate("pet", "probability", data=predictions, positive="cat")
    assert "score-of-other-class" in [one.code for one in evaluation.findings]
    with refused("stray-cell"):
        evaluate("label", "prediction", data=predictions, weight="probability")


def test_elements_of_dense_sparse_and_empty_vectors():
    cells = [dense(9, 9), sparse(2, {1: 0.7}), None, dense(0.2, 0.8), sparse(2, {})]
    table = open_table(pa.table({"p": pa.array(cells, VECTOR)})[1:])
    assert_array_equal(table.elements("p", 0), [0, np.nan, 0.2, 0])
    assert_array_equal(table.elements("p", 1), [0.7, np.nan, 0.8, 0])


def test_a_longer_vector_is_refused(predictions, evaluate):
    with refused("bad-vector.length", length=3, row=1, file="t.parquet"):
        evaluate("label", "features", data=predictions)
    assert evaluate("label", "prediction", data=predictions).best.auc.value == 0.5


def test_vectors_in_only_some_files(predictions, write):
    plain = write("label,probability\n1,0.9\n0,0.2\n")
    pq.write_table(pq.read_table(predictions, columns=["label", "probability"]), predictions)
    with refused("bad-vector.absent", row=2, file="t.csv"):
        open_table([predictions, plain]).elements("probability", 0)
    apart = [outroll.evaluate("label", "probability", data=data) for data in (predictions, plain)]
    assert [each.best.auc.value for each in apart] == [0.75, 1]
