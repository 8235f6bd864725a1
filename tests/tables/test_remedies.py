"""Each remedy that a reader's or writer's message offers is followed here, or beside its format."""

import gzip
import io
import os

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import outroll
from outroll.tables.limits import MAX_COLUMNS, MAX_FIELD_CHARACTERS, MAX_LINE_CHARACTERS
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.write.writing import write_table
from tests.messages.checks import refused

PLAIN = "y,s\n1,0.9\n0,0.6\n1,0.5\n0,0.1\n"
NOTED = "y,s,note\n1,0.9,a\n0,0.6,{}\n1,0.5,b\n0,0.1,c\n"
JSON = "".join(f'{{"y": {row[0]}, "s": {row[2:]}}}\n' for row in PLAIN.split()[1:])
LABELS, SCORES = [1, 0, 1, 0], [0.9, 0.6, 0.5, 0.1]
ROWS = pa.table({"y": LABELS, "s": SCORES})


def with_scores(*scores):
    return "y,s\n" + "".join(f"{y},{score}\n" for y, score in zip(LABELS, scores, strict=True))


def parquet(table=ROWS):
    pq.write_table(table, content := io.BytesIO())
    return content.getvalue()


def workbook(*sheets, strays=0):
    book = openpyxl.Workbook()
    for text in sheets:
        sheet = book.create_sheet(f"S{len(book.sheetnames)}")
        for line in text.split():
            sheet.append(line.split(","))
    for step in range(strays):
        book["S1"].cell(2000 + step, 10 + step, 1)
    book.save(content := io.BytesIO())
    return content.getvalue()


DIAGONAL = workbook(PLAIN, strays=10_000)
# A refusal, the file that earns it, and the file or the options once its remedy is followed.
REFUSALS = [
    ("under-no-heading", NOTED.format("x,y"), NOTED.format("x")),
    ("under-no-heading", NOTED.format("x,y"), NOTED.format('"x,y"')),
    ("open-quote", NOTED.format('"x'), NOTED.format('"x"')),
    ("open-quote", NOTED.format('"x'), NOTED.format("x")),
    ("too-long.field", NOTED.format("x" * (MAX_FIELD_CHARACTERS + 1)), NOTED.format("x")),
    (
        "too-long.field",
        NOTED.format('"x') + ",,\n" * MAX_FIELD_CHARACTERS,
        NOTED.format('"x"') + ",,\n" * MAX_FIELD_CHARACTERS,
    ),
    ("damaged-file.cut", PLAIN + "1", PLAIN),
    ("too-long.line", "y,s\n" + "1,0.9 " * (MAX_LINE_CHARACTERS // 4), PLAIN),
    ("too-many-columns", "y,s" + ",c" * MAX_COLUMNS + PLAIN[3:], PLAIN),
    ("damaged-file.zeros", PLAIN + "\0" * 300, PLAIN),
    ("damaged-file", gzip.compress(PLAIN.encode())[:-9], gzip.compress(PLAIN.encode())),
    ("damaged-file", parquet()[:-9], parquet()),
    ("damaged-file", workbook(PLAIN)[:-99], workbook(PLAIN)),
    ("damaged-file.workbook", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), workbook(PLAIN)),
    ("not-text", PLAIN.encode("utf-16-le"), {"encoding": "utf-16-le"}),
    ("wrong-encoding", NOTED.format("ü").encode("cp850"), {"encoding": "cp850"}),
    ("unknown-column", PLAIN.replace(",", ":"), {"delimiter": ":"}),
    ("broken-json", JSON.replace("0.6}", "0.6"), JSON),
    (
        "repeated-parquet-column",
        parquet(ROWS.append_column("s", [LABELS])),
        parquet(ROWS.append_column("t", [LABELS])),
    ),
    ("several-sheets", workbook(PLAIN, PLAIN), {"sheet": "S2"}),
    ("sheet-too-large", DIAGONAL, workbook(PLAIN)),
    ("sheet-too-large", DIAGONAL, PLAIN),
    ("too-long.object", '{"y": [' + "[10], " * 1_100_000 + "[]]}", JSON),
    ("too-long.row", PLAIN + f'"{"x" * 99_999}\n",' * 120 + "\n", PLAIN),
    (
        "too-many-digits",
        with_scores(*(2**60 + n for n in (9, 6, 5, 1))),
        with_scores(9, 6, 5, 1),
    ),
    ("too-many-digits", with_scores(*(2**60 + n for n in (9, 6, 5, 1))), with_scores(4, 3, 2, 1)),
    (
        "bare-percentage",
        with_scores("90%", 60, "50%", "10%"),
        with_scores("90%", "60%", "50%", "10%"),
    ),
    ("stray-cell", PLAIN.replace("0.6", "0.6x"), PLAIN),
]


@pytest.mark.parametrize(("code", "content", "followed"), REFUSALS, ids=[r[0] for r in REFUSALS])
def test_a_refused_file_is_read_once_the_remedy_is_followed(write, code, content, followed):
    flags = followed if isinstance(followed, dict) else {}
    with refused(code, next(iter(flags), None)):
        open_table(path := write(content), needs=["y"]).numbers("s")
    evaluation = outroll.evaluate("y", "s", data=path if flags else write(followed), **flags)
    assert evaluation.best.auc.value == 0.75


def test_a_stray_word_is_emptied(read):
    with refused("stray-cell", ("missing", "unknown")):
        read(PLAIN.replace("0.6", "unknown")).numbers("s")
    assert np.isnan(read(PLAIN.replace("0.6", "")).numbers("s")[1])


def test_a_year_is_written_with_four_digits(read):
    with refused("ambiguous-cell.year"):
        read("n,d\n1,22-03-01\n2,22-04-28\n").dates("d")
    assert read("n,d\n1,2022-03-01\n2,2022-04-28\n").dates("d")[1] == np.datetime64("2022-04-28")


def test_a_name_is_spelled_exactly(read):
    with refused("unclear-column", columns=["ab", "AB"]):
        (table := read("ab,AB\n1,2\n")).find("Ab")
    assert table.numbers("AB").tolist() == [2]


def test_a_sheet_is_chosen_to_see_its_columns(write):
    with refused("no-sheet.with-columns", "sheet"):
        open_table(path := write(workbook(PLAIN, PLAIN)), needs=["z"])
    with refused("unknown-column", columns=["y", "s"]):
        open_table(path, ReadOptions(sheet="S1")).find("z")


def test_each_table_gets_its_own_file(read):
    upper, lower = "y,old\n1,0.5\n0,0.2\n", "y,new\n1,0.3\n0,0.7\n"
    assert read(f"{upper}\n{lower}").findings[0].key == "rows-skipped.above"
    assert [(len(table), table.findings) for table in map(read, (upper, lower))] == [(2, [])] * 2


@pytest.mark.parametrize(
    ("option", "followed", "content"),
    [
        ({"delimiter": "tabs"}, {"delimiter": "tab"}, PLAIN.replace(",", "\t")),
        ({"decimal": "comma"}, {"decimal": ","}, "y;s\n1;0,9\n"),
        *(
            ({"encoding": "windows"}, {"encoding": name}, PLAIN.encode(name))
            for name in ("utf-8", "utf-16", "cp1252", "shift-jis")
        ),
    ],
)
def test_options_as_their_refusals_spell_them(read, option, followed, content):
    ((name, value),) = followed.items()
    with refused(f"bad-value.{name}") as refusal:
        ReadOptions(**option)
    assert value in str(refusal.value).partition(option[name])[2]
    assert read(content, **followed).numbers("s")[0] == 0.9


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("scheme://nowhere/t.csv", "no-file.url"),
        (PLAIN, "no-file.content"),
        ("elsewhere/t.csv", "no-file"),
        (np.zeros((4, 2)), "not-a-table"),
        ({"y": LABELS, "s": 0.5}, "not-a-table.column"),
    ],
)
def test_what_is_no_table_is_given_as_one(write, data, code):
    with refused(code):
        open_table(data)
    for table in (write(PLAIN), ROWS, ROWS.to_pandas(), pl.from_arrow(ROWS), ROWS.to_pydict()):
        assert open_table(table).numbers("s").tolist() == SCORES


def test_one_row_of_a_frame():
    frame = ROWS.to_pandas()
    with refused("not-a-table.series"):
        open_table(frame.iloc[1])
    assert open_table(frame.iloc[[1]]).numbers("s").tolist() == [0.6]


@pytest.mark.parametrize("other", ["y\n1\n", "y,s,t\n1,0.5,2\n"])
def test_files_get_the_same_columns(write, other):
    first = write(PLAIN, "a.csv")
    with refused("files-differ"):
        open_table([first, write(other)])
    assert len(open_table([first, write("s,y\n0.5,1\n")])) == 5


def test_arrays():
    both = np.column_stack([1 - np.array(SCORES), SCORES])
    with refused("not-one-column.pairs"):
        outroll.auc(LABELS, both)
    assert outroll.auc(LABELS, both[:, 1]) == 0.75
    with refused("not-one-column.name"):
        outroll.evaluate("y", SCORES)
    assert outroll.evaluate("y", SCORES, data=ROWS).best.auc.value == 0.75
    long = np.array([9, 6, 5, 1]) + 2**60
    with refused("too-many-digits.array"):
        outroll.auc(LABELS, long)
    assert (
        outroll.auc(LABELS, long - 2**60) == outroll.auc(LABELS, long.argsort().argsort()) == 0.75
    )


def test_a_lazy_frame_is_bounded_by_its_files(write):
    frame = pl.scan_parquet(path := write(parquet(), "t.parquet"))
    with refused("unsized-input", ("memory", None)):
        outroll.evaluate("y", "s", data=frame, memory="100GB")
    assert outroll.evaluate("y", "s", data=path, memory="100GB").best.auc.value == 0.75
    assert outroll.evaluate("y", "s", data=frame).best.auc.value == 0.75


def test_huge_counts_are_given_as_weights(write, evaluate):
    path = write(parquet(ROWS.append_column("n", [[2.0**52] * 4])))
    with refused("bad-quantity.total", ("weight", "n")):
        evaluate("y", "s", data=path, count="n")
    assert evaluate("y", "s", data=path, weight="n").best.auc.value == 0.75


def test_a_file_that_changed_is_evaluated_again(write, tmp_path):
    path = write(parquet(ROWS.append_column("town", [["Ulm"] * 4])))
    evaluation, page = outroll.evaluate("y", "s", data=path), tmp_path / "page.html"
    write(parquet(ROWS.append_column("town", [["Rostock"] * 4])))
    with refused("file-changed"):
        evaluation.to_html(page, features=True)
    evaluation.to_html(page)
    outroll.evaluate("y", "s", data=path).to_html(tmp_path / "again.html", features=True)
    assert sorted(tmp_path.glob("*.html")) == [tmp_path / "again.html", page]


@pytest.mark.parametrize(
    ("out", "code", "followed"),
    [
        ("-", "output-is-stream", "out.csv"),
        (".", "unwritable.folder", "out.csv"),
        (os.devnull, "unwritable.special", "out.csv"),
        ("t.csv", "unwritable.input", "out.csv"),
        *(("out.json", "wrong-ending", f"o.{end}") for end in ("tsv", "parquet")),
    ],
)
def test_outputs(write, tmp_path, monkeypatch, out, code, followed):
    monkeypatch.chdir(tmp_path)
    with refused(code):
        write_table(out, [ROWS], [write(PLAIN)])
    write_table(followed, [ROWS], [write(PLAIN)])
    assert open_table(followed).numbers("s").tolist() == SCORES


def test_an_output_goes_to_another_place(tmp_path, monkeypatch):
    (locked := tmp_path / "locked").mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: path != locked)
    with refused("unwritable.denied"):
        write_table(locked / "out.csv", [ROWS])
    write_table(tmp_path / "out.csv", [ROWS])
    assert len(open_table(tmp_path / "out.csv")) == 4


def test_columns_of_different_types_are_written_as_csv(write, tmp_path):
    files = [write(parquet(), "a.parquet"), write("y,s\nyes,0.5\n")]
    with refused("types-differ-in-parquet"):
        write_table(tmp_path / "out.parquet", (batch.to_arrow() for batch in read_batches(files)))
    write_table(tmp_path / "out.csv", (batch.to_arrow() for batch in read_batches(files)))
    assert open_table(tmp_path / "out.csv").texts("y") == ["1", "0", "1", "0", "yes"]
