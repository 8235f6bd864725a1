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
from outroll.messages.errors import InputError
from outroll.tables.limits import MAX_COLUMNS, MAX_FIELD_CHARACTERS, MAX_LINE_CHARACTERS
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.write.writing import write_table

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
# The remedy's words, the file that earns them, and the file or the flags once they are followed.
REFUSALS = [
    ("Remove it, or put quotes", NOTED.format("x,y"), NOTED.format("x")),
    ("Remove it, or put quotes", NOTED.format("x,y"), NOTED.format('"x,y"')),
    ("Close or remove it", NOTED.format('"x'), NOTED.format('"x"')),
    ("Close or remove it", NOTED.format('"x'), NOTED.format("x")),
    ("Shorten it", NOTED.format("x" * (MAX_FIELD_CHARACTERS + 1)), NOTED.format("x")),
    (
        "close the quote that opens there",
        NOTED.format('"x') + ",,\n" * MAX_FIELD_CHARACTERS,
        NOTED.format('"x"') + ",,\n" * MAX_FIELD_CHARACTERS,
    ),
    ("remove that line", PLAIN + "1", PLAIN),
    ("one row on each line", "y,s\n" + "1,0.9 " * (MAX_LINE_CHARACTERS // 4), PLAIN),
    ("Keep only the columns you need", "y,s" + ",c" * MAX_COLUMNS + PLAIN[3:], PLAIN),
    ("export the file again", PLAIN + "\0" * 300, PLAIN),
    ("export it again", gzip.compress(PLAIN.encode())[:-9], gzip.compress(PLAIN.encode())),
    ("export it again", parquet()[:-9], parquet()),
    ("export it again", workbook(PLAIN)[:-99], workbook(PLAIN)),
    ("save it without one", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), workbook(PLAIN)),
    ("--encoding, such as utf-16-le", PLAIN.encode("utf-16-le"), {"encoding": "utf-16-le"}),
    ("such as cp1252 or cp850", NOTED.format("ü").encode("cp850"), {"encoding": "cp850"}),
    ("with --delimiter", PLAIN.replace(",", ":"), {"delimiter": ":"}),
    ("Correct that line", JSON.replace("0.6}", "0.6"), JSON),
    (
        "Rename them",
        parquet(ROWS.append_column("s", [LABELS])),
        parquet(ROWS.append_column("t", [LABELS])),
    ),
    ("Choose with --sheet", workbook(PLAIN, PLAIN), {"sheet": "S2"}),
    ("Delete stray cells", DIAGONAL, workbook(PLAIN)),
    ("or save it as CSV", DIAGONAL, PLAIN),
    ("one object for each row", '{"y": [' + "[10], " * 1_100_000 + "[]]}", JSON),
    ("or shorten the row", PLAIN + f'"{"x" * 99_999}\n",' * 120 + "\n", PLAIN),
    (
        "Subtract a constant",
        with_scores(*(2**60 + n for n in (9, 6, 5, 1))),
        with_scores(9, 6, 5, 1),
    ),
    ("use its ranks", with_scores(*(2**60 + n for n in (9, 6, 5, 1))), with_scores(4, 3, 2, 1)),
    (
        "Write the column one way",
        with_scores("90%", 60, "50%", "10%"),
        with_scores("90%", "60%", "50%", "10%"),
    ),
    ("Correct it", PLAIN.replace("0.6", "0.6x"), PLAIN),
]


@pytest.mark.parametrize(("remedy", "content", "followed"), REFUSALS, ids=[r[0] for r in REFUSALS])
def test_a_refused_file_is_read_once_the_remedy_is_followed(write, remedy, content, followed):
    with pytest.raises(InputError, match=remedy):
        open_table(path := write(content), needs=["y"]).numbers("s")
    flags = followed if isinstance(followed, dict) else {}
    evaluation = outroll.evaluate("y", "s", data=path if flags else write(followed), **flags)
    assert evaluation.best.auc.value == 0.75


def test_a_stray_word_is_emptied(read):
    with pytest.raises(InputError, match="empty the cell"):
        read(PLAIN.replace("0.6", "unknown")).numbers("s")
    assert np.isnan(read(PLAIN.replace("0.6", "")).numbers("s")[1])


def test_a_year_is_written_with_four_digits(read):
    with pytest.raises(InputError, match="four digits"):
        read("n,d\n1,22-03-01\n2,22-04-28\n").dates("d")
    assert read("n,d\n1,2022-03-01\n2,2022-04-28\n").dates("d")[1] == np.datetime64("2022-04-28")


def test_a_name_is_spelled_exactly(read):
    with pytest.raises(InputError, match="Spell it exactly"):
        (table := read("ab,AB\n1,2\n")).find("Ab")
    assert table.numbers("AB").tolist() == [2]


def test_a_sheet_is_chosen_to_see_its_columns(write):
    with pytest.raises(InputError, match="--sheet to see what it has"):
        open_table(path := write(workbook(PLAIN, PLAIN)), needs=["z"])
    with pytest.raises(InputError, match="Its columns are 'y', 's'"):
        open_table(path, ReadOptions(sheet="S1")).find("z")


def test_each_table_gets_its_own_file(read):
    upper, lower = "y,old\n1,0.5\n0,0.2\n", "y,new\n1,0.3\n0,0.7\n"
    assert "its own file" in read(f"{upper}\n{lower}").findings[0].message
    assert [(len(table), table.findings) for table in map(read, (upper, lower))] == [(2, [])] * 2


@pytest.mark.parametrize(
    ("option", "remedy", "followed", "content"),
    [
        ({"delimiter": "tabs"}, "the word 'tab'", {"delimiter": "tab"}, PLAIN.replace(",", "\t")),
        ({"decimal": "comma"}, "or ','", {"decimal": ","}, "y;s\n1;0,9\n"),
        *(
            ({"encoding": "windows"}, name, {"encoding": name}, PLAIN.encode(name))
            for name in ("utf-8", "utf-16", "cp1252", "shift-jis")
        ),
    ],
)
def test_options_as_their_refusals_spell_them(read, option, remedy, followed, content):
    with pytest.raises(InputError, match=remedy):
        ReadOptions(**option)
    assert read(content, **followed).numbers("s")[0] == 0.9


@pytest.mark.parametrize(
    ("data", "remedy"),
    [
        ("scheme://nowhere/t.csv", "Pass a local copy"),
        (PLAIN, "Pass a path or a frame"),
        ("elsewhere/t.csv", "Check the name and the folder"),
        (np.zeros((4, 2)), "Pass a path, a pandas, Polars or Arrow frame"),
        ({"y": LABELS, "s": 0.5}, "must be a list or an array"),
    ],
)
def test_what_is_no_table_is_given_as_one(write, data, remedy):
    with pytest.raises(InputError, match=remedy):
        open_table(data)
    for table in (write(PLAIN), ROWS, ROWS.to_pandas(), pl.from_arrow(ROWS), ROWS.to_pydict()):
        assert open_table(table).numbers("s").tolist() == SCORES


def test_one_row_of_a_frame():
    frame = ROWS.to_pandas()
    with pytest.raises(InputError, match=r"frame\.iloc\[\[row\]\]"):
        open_table(frame.iloc[1])
    assert open_table(frame.iloc[[1]]).numbers("s").tolist() == [0.6]


@pytest.mark.parametrize("other", ["y\n1\n", "y,s,t\n1,0.5,2\n"])
def test_files_get_the_same_columns(write, other):
    first = write(PLAIN, "a.csv")
    with pytest.raises(InputError, match="must have the same columns"):
        open_table([first, write(other)])
    assert len(open_table([first, write("s,y\n0.5,1\n")])) == 5


def test_arrays():
    both = np.column_stack([1 - np.array(SCORES), SCORES])
    with pytest.raises(InputError, match=r"such as \[:, 1\]"):
        outroll.auc(LABELS, both)
    assert outroll.auc(LABELS, both[:, 1]) == 0.75
    with pytest.raises(InputError, match="pass its table as data="):
        outroll.evaluate("y", SCORES)
    assert outroll.evaluate("y", SCORES, data=ROWS).best.auc.value == 0.75
    long = np.array([9, 6, 5, 1]) + 2**60
    with pytest.raises(InputError, match="Subtract a constant from them, or pass their ranks"):
        outroll.auc(LABELS, long)
    assert (
        outroll.auc(LABELS, long - 2**60) == outroll.auc(LABELS, long.argsort().argsort()) == 0.75
    )


def test_a_lazy_frame_is_bounded_by_its_files(write):
    frame = pl.scan_parquet(path := write(parquet(), "t.parquet"))
    with pytest.raises(InputError, match=r"Pass its files .* or leave out --memory"):
        outroll.evaluate("y", "s", data=frame, memory="100GB")
    assert outroll.evaluate("y", "s", data=path, memory="100GB").best.auc.value == 0.75
    assert outroll.evaluate("y", "s", data=frame).best.auc.value == 0.75


def test_huge_counts_are_given_as_weights(write, evaluate):
    path = write(parquet(ROWS.append_column("n", [[2.0**52] * 4])))
    with pytest.raises(InputError, match="use --weight"):
        evaluate("y", "s", data=path, count="n")
    assert evaluate("y", "s", data=path, weight="n").best.auc.value == 0.75


def test_a_file_that_changed_is_evaluated_again(write, tmp_path):
    path = write(parquet(ROWS.append_column("town", [["Ulm"] * 4])))
    evaluation, page = outroll.evaluate("y", "s", data=path), tmp_path / "page.html"
    write(parquet(ROWS.append_column("town", [["Rostock"] * 4])))
    with pytest.raises(InputError, match="Evaluate again, or write the page without features"):
        evaluation.to_html(page, features=True)
    evaluation.to_html(page)
    outroll.evaluate("y", "s", data=path).to_html(tmp_path / "again.html", features=True)
    assert sorted(tmp_path.glob("*.html")) == [tmp_path / "again.html", page]


@pytest.mark.parametrize(
    ("out", "remedy", "followed"),
    [
        ("-", "Give a file name", "out.csv"),
        (".", "Give a file name", "out.csv"),
        (os.devnull, "Give a file name", "out.csv"),
        ("t.csv", "Choose another name", "out.csv"),
        *(("out.json", r"\.csv, \.tsv or \.parquet", f"o.{end}") for end in ("tsv", "parquet")),
    ],
)
def test_outputs(write, tmp_path, monkeypatch, out, remedy, followed):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=remedy):
        write_table(out, [ROWS], [write(PLAIN)])
    write_table(followed, [ROWS], [write(PLAIN)])
    assert open_table(followed).numbers("s").tolist() == SCORES


def test_an_output_goes_to_another_place(tmp_path, monkeypatch):
    (locked := tmp_path / "locked").mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: path != locked)
    with pytest.raises(InputError, match="Choose another place"):
        write_table(locked / "out.csv", [ROWS])
    write_table(tmp_path / "out.csv", [ROWS])
    assert len(open_table(tmp_path / "out.csv")) == 4


def test_columns_of_different_types_are_written_as_csv(write, tmp_path):
    files = [write(parquet(), "a.parquet"), write("y,s\nyes,0.5\n")]
    with pytest.raises(InputError, match=r"Write a \.csv file instead"):
        write_table(tmp_path / "out.parquet", (batch.to_arrow() for batch in read_batches(files)))
    write_table(tmp_path / "out.csv", (batch.to_arrow() for batch in read_batches(files)))
    assert open_table(tmp_path / "out.csv").texts("y") == ["1", "0", "1", "0", "yes"]
