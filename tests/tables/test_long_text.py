"""Long text is read and written by Arrow, which must give what Python gives."""

import csv
import io
import itertools
import random

import numpy as np
import pyarrow as pa
import pytest

from outroll.tables.cells.spelling.numbers import read_numbers
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from outroll.tables.read.rereading import Batches
from outroll.tables.write.csv_output import write_delimited
from tests.messages.checks import refused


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
    numbers = read_numbers(column).values
    assert numbers[:-1].tobytes() == np.array(list(map(float, texts))).tobytes()
    assert np.isnan(numbers[-1])


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_every_short_spelling_is_read_back_but_for_its_guard(delimiter):
    texts = [*spellings("-+=@ .1e',;\"\t\r\nü", 3), None, "", "x" * 99]
    content = written([pa.table({"text": texts, "last": texts[::-1]})[3:]], delimiter).decode()
    _, *rows = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter)
    for (cell, _), text in zip(rows, texts[3:], strict=True):
        assert cell in (text or "", f"'{text}", f"''{text}")
        assert not cell.startswith(("=", "@", "\t", "\r"))


def test_a_formula_is_found_among_negative_numbers():
    assert written([pa.table({"a": ["-1"] * 2500 + ["-1-1"]})]).endswith(b"\n-1\n'-1-1\n")


def test_the_bytes_under_a_null_are_not_written():
    _, bounds, text = pa.array(["ab", "hidden", "c"]).buffers()
    column = pa.Array.from_buffers(pa.string(), 3, [pa.py_buffer(b"\x05"), bounds, text])
    assert written([pa.table({"a": column, "b": column})]) == b"a,b\nab,ab\n,\nc,c\n"


def test_a_long_file_reads_as_it_was_written(tmp_path):
    rng = random.Random(0)
    rows = [
        {key: "".join(rng.choices("ab 1.ü€", k=rng.randrange(70))) or None for key in "abc"}
        for _ in range(2500)
    ]
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["a", "b", "c"], *(row.values() for row in rows)])
    table = open_table(tmp_path / "a.csv")
    assert table.to_arrow().to_pylist() == rows
    assert table.where(2499).fields["row"] == 2501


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
    with refused("files-differ.lacking"):
        for batch in Batches(str(tmp_path / "*.csv"), ReadOptions(), 2, [], repeats=False):
            seen.append(batch.texts("x"))
    assert seen == [["1", "3"], ["5"]]
