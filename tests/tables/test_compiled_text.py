"""Long text is read and written by kernels, which must give what Arrow and Python give."""

import csv
import io
import itertools
import random

import numba  # noqa: F401 (the kernels are used once it is loaded)
import numpy as np
import pyarrow as pa
import pytest

from outroll.messages.errors import InputError
from outroll.tables.cells import text_kernels
from outroll.tables.cells.spelling.numbers import read_numbers
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from outroll.tables.read.rereading import Batches
from outroll.tables.read.text import bare_lines
from outroll.tables.write.csv_output import write_delimited

ROWS = 2500


@pytest.fixture
def by_arrow(monkeypatch):
    def call(function, *arguments):
        with monkeypatch.context() as patch:
            for module in (text_kernels, bare_lines):
                patch.setattr(module, "is_loaded", lambda: False)
            return function(*arguments)

    return call


def spellings(alphabet, longest):
    lengths = range(1, longest + 1)
    return ["".join(s) for n in lengths for s in itertools.product(alphabet, repeat=n)]


def written(batches, delimiter=","):
    stream = io.BytesIO()
    write_delimited(stream, batches, delimiter)
    return stream.getvalue()


def test_short_decimals_are_pythons_floats_to_the_bit():
    rng, texts = random.Random(0), ["-0", "-0.0", "+7", "5.", "999999999999999"]
    for _ in range(20_000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 15)))
        point = rng.randint(1, len(digits))
        texts.append(f"{rng.choice(['', '-'])}{digits[:point]}.{digits[point:]}".rstrip("."))
    column = pa.chunked_array([["x", *texts[:99]], [], [*texts[99:], None]], pa.string())[1:]
    numbers = text_kernels.decimals_in(column).numbers
    assert numbers[:-1].tobytes() == np.array(list(map(float, texts))).tobytes()
    assert np.isnan(numbers[-1])


@pytest.mark.parametrize("usual", ["12", "-0.25", "1.234", "0,5"])
def test_any_cell_reads_the_same_in_a_long_column(usual, by_arrow):
    odd = [
        *("1.234", "-999.000", "+1.500", "0.123", "1234.567", "01.234", ".123", "1.2e3", "1.e-3"),
        *("9007199254740993", "0.1234567890123456789", "1" * 40, "1e400", "inf", "nan", "NA"),
        *("", None, " 1", "-", "+", ".", "1.2.3", "1-", "--1", "1,234", "1/2", "1:2", "١"),
    ]
    for cell in odd:
        column = pa.chunked_array([[usual] * ROWS + [cell, usual]])
        ours, theirs = read_numbers(column), by_arrow(read_numbers, column)
        np.testing.assert_equal(vars(ours), vars(theirs), err_msg=repr(cell))


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_every_short_spelling_is_written_the_same(delimiter, by_arrow):
    texts = [*spellings("-+=@ .1e',;\"\t\r\nü", 3), *spellings("-.1", 6), None, "", "x" * 99]
    table = pa.table({"text": texts, "number": np.arange(len(texts)) / 7, "last": texts[::-1]})[3:]
    assert written([table], delimiter) == by_arrow(written, [table], delimiter)


def test_a_formula_is_found_among_negative_numbers(by_arrow):
    for cell in spellings("-.1", 4):
        for cells in (["-1.5"] * ROWS + [cell], [cell, None, "2"] + ["-1.5"] * ROWS):
            table = pa.table({"a": cells})
            assert written([table]) == by_arrow(written, [table]), cell
    assert written([pa.table({"a": ["-1"] * ROWS + ["-1-1"]})]).endswith(b"\n-1\n'-1-1\n")


def test_the_bytes_under_a_null_are_not_written():
    _, bounds, text = pa.array(["ab", "hidden", "c"]).buffers()
    column = pa.Array.from_buffers(pa.string(), 3, [pa.py_buffer(b"\x05"), bounds, text])
    assert bare_lines.join([column, column], ";").to_pybytes() == b"ab;ab\n;\nc;c\n"


def cells_of_any_length(width):
    rng = random.Random(width)
    return [
        ["".join(rng.choices("ab 1.ü€", k=rng.randrange(70))) for _ in range(width)]
        for _ in range(ROWS)
    ]


@pytest.mark.parametrize("width", [1, 2, 9])
def test_lines_are_split_into_their_cells_and_joined_again(width):
    rows = cells_of_any_length(width)
    text = "".join(";".join(row) + "\n" for row in rows)
    columns = bare_lines.split(text, ROWS, width, ";")
    for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
        column.validate(full=True)
        assert column.to_pylist() == [cell or None for cell in cells]
    assert bare_lines.join(columns, ";").to_pybytes().decode() == text


@pytest.mark.parametrize(
    "odd", ["a;b", "a;b;c;d", "a;b\na;b;c;d", "", '"a";b;c', ";" * 99_999], ids=len
)
def test_lines_that_are_not_alike_are_left_to_arrow(odd):
    text = "one;two;three\n" * 6000 + odd + "\n"
    assert bare_lines.split(text, text.count("\n"), 3, ";") is None


def test_a_long_file_reads_the_same(tmp_path, by_arrow):
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["a", "b", "c"], *cells_of_any_length(3)])
    ours, theirs = open_table(tmp_path / "a.csv"), by_arrow(open_table, tmp_path / "a.csv")
    assert ours.to_arrow().equals(theirs.to_arrow()) and len(ours) == ROWS
    assert ours.where(ROWS - 1) == f"line {ROWS + 1} of a.csv"


def test_batches_are_written_in_order_and_a_failure_to_write_is_raised():
    batches = [pa.table({"n": range(start, start + 50)}) for start in range(0, 1000, 50)]
    assert written(batches).split() == [b"n", *(b"%d" % n for n in range(1000))]

    class Full(io.BytesIO):
        def write(self, data):
            if self.tell():
                raise OSError("No space left on device")
            return super().write(data)

    for count in (1, 3):
        with pytest.raises(OSError, match="No space"):
            write_delimited(Full(), batches[:count], ",")


def test_a_refusal_comes_after_the_batches_before_it(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n3,4\n5,6\n")
    (tmp_path / "b.csv").write_text("x,z\n7,8\n")
    seen = []
    with pytest.raises(InputError, match="lacks"):
        for batch in Batches(str(tmp_path / "*.csv"), ReadOptions(), 2, [], repeats=False):
            seen.append(batch.texts("x"))
    assert seen == [["1", "3"], ["5"]]
