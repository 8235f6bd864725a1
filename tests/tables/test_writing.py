import csv
import os

import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from outroll.tables.cells.categories import category_key
from outroll.tables.read.reading import open_table
from outroll.tables.write.writing import check_output, whole_file, write_table
from tests.messages.checks import refused


def written(path, columns):
    write_table(path, [pa.table(columns)])
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.parquet"])
def test_batches_come_back_as_they_went(tmp_path, name):
    batch = pa.table({"id": ["007", None], "note": ['a,"b"\nc', "ä"], "s": [0.1 + 0.2, -1e-300]})
    write_table(tmp_path / name, iter([batch, batch[1:]]))
    table = open_table(tmp_path / name)
    assert table.texts("id") == ["007", None, None]
    assert table.texts("note") == ['a,"b"\nc', "ä", "ä"]
    assert table.numbers("s").tolist() == [0.1 + 0.2, -1e-300, -1e-300]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-inf(1)"]
    numbers = ["-5", "+1.5", "-1,5", "-1e-3", "-1.234,50 €", "-3 %", "-", "a=b"]
    rows = written(tmp_path / "t.csv", {"=name": formulas + numbers, "n": [-1] * 15})
    assert [row[0] for row in rows] == ["'=name", *("'" + text for text in formulas), *numbers]
    assert {row[1] for row in rows[1:]} == {"-1"}


@given(st.lists(st.text(st.sampled_from("a1 ,;\"'\n\r\tä€")).map("x".__add__), min_size=1))
def test_any_text_survives_pythons_own_reader(tmp_path_factory, texts):
    rows = written(tmp_path_factory.mktemp("out") / "t.csv", {"a": texts, "b": texts})
    assert rows[1:] == [[text, text] for text in texts]


def test_guarded_categories_read_back_as_they_were(tmp_path):
    written(tmp_path / "t.csv", {"c": ["++", "-5 to 0"], "n": [1, 2]})
    assert open_table(tmp_path / "t.csv").categories("c").names == ["++", "-5 to 0"]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_output_keeps_its_inputs_decimal_commas(read, tmp_path, name):
    typed = read("income;town\n31.000;Süd\n", decimal=",").to_arrow()
    write_table(tmp_path / name, [typed.append_column("p", pa.array([0.25]))])
    table = open_table(tmp_path / name)
    assert table.texts("income") == ["31.000"]
    assert (table.numbers("income")[0], table.numbers("p")[0]) == (31_000, 0.25)


def test_a_failure_leaves_the_old_file_and_nothing_else(write, tmp_path):
    def batches():
        yield pa.table({"a": [1]})
        raise KeyboardInterrupt

    path = write("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, batches())
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_is_one_message(tmp_path):
    with refused("disk-full"), whole_file(tmp_path / "t.csv"):
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == []


def test_refused_outputs(write, tmp_path):
    source = write("y,s\n")
    (tmp_path / "link.csv").symlink_to(source)
    os.link(source, tmp_path / "same.csv")
    for name in ("t.csv", "link.csv", "same.csv"):
        with refused("unwritable.input"):
            check_output(tmp_path / name, [source])
    with refused("unwritable.folder"):
        check_output(tmp_path)
    with refused("unwritable.no-folder"):
        check_output(tmp_path / "nowhere" / "t.csv")
    with refused("wrong-ending.table"):
        write_table(tmp_path / "t.xls", [])


@given(st.lists(st.text(st.sampled_from("x1 @=-+'\"\t\n\u200b"), max_size=5), min_size=1))
@example(["@x'", "@x", "'@x'", "-5' ", '="007"', " =1", "\tx", "\t'x'", "\t", "'-1'"])
def test_any_category_reads_back_as_it_was(tmp_path_factory, texts):
    columns = {"n": range(len(texts) + 2), "c": ["a", *texts, "a"]}
    path = tmp_path_factory.mktemp("out") / "t.csv"
    rows = written(path, columns)
    assert list(map(category_key, (row[1] for row in rows[2:-1]))) == list(map(category_key, texts))


def test_what_scored_writes_is_scored_alike(run, write, tmp_path):
    kinds = ["@x", "@x'", "=y"]
    rows = "".join(f"{int(n % 7 <= 2 * (n % 3))},{kinds[n % 3]}\n" for n in range(210))
    model, scored, again = (tmp_path / name for name in ("m.outroll", "scored.csv", "again.csv"))
    flags = ["--label", "y", "--learner", "logistic", "--save", model, "--scored", scored]
    assert run("train", write("y,@kind\n" + rows), *flags)[0] == 0
    assert run("score", model, scored, "--out", again)[0] == 0
    table = open_table(again)
    assert table.categories("@kind").names == ["=y", "@x", "@x'"]
    earlier = table.numbers("Scored Probabilities (earlier)")
    assert len(set(earlier)) == 3
    assert table.numbers("Scored Probabilities") == pytest.approx(earlier)


def test_an_accountants_zero_is_not_guarded(tmp_path):
    written(tmp_path / "t.csv", {"n": [1, 2], "sum": ["- €", "5 €"]})
    assert open_table(tmp_path / "t.csv").numbers("sum").tolist() == [0, 5]
