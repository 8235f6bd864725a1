import gzip
import random

import pytest

from outroll.messages.places import line_of
from outroll.tables.limits import MAX_COLUMNS, MAX_FIELD_CHARACTERS
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from tests.messages.checks import inside, refused

PLAIN = "y,s\nyes,0.9\nno,0.6\nyes,0.5\nno,0.1\n"
BODY = PLAIN.removeprefix("y,s\n")
GERMAN = PLAIN.replace(",", ";").replace(".", ",")
ORDINARY = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "pipes": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "   "),
    "semicolons": GERMAN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "doubled cr": PLAIN.replace("\n", "\r\r\n"),
    "mixed line ends": PLAIN.replace("\n", "\r\n", 2),
    "no last line end": PLAIN.rstrip(),
    "end-of-file mark": PLAIN + "\x1a",
    "sep line": "sep=;\n" + GERMAN,
    "title": "Scores\n\n" + PLAIN,
    "title with a comma": "Scores, March\n" + PLAIN,
    "title with a comma over semicolons": "Scores, March, all\n" + GERMAN,
    "padded title": "Scores;\n;\n" + GERMAN,
    "export details": "Exported,2024-03-01\nRows,4\n\n" + PLAIN,
    "export details close above": "Exported,2024-03-01\nBy,Ann\n" + PLAIN,
    "comments": "# a\n# b\n" + PLAIN,
    "empty rows": PLAIN.replace("\n", "\n,\n\n  \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},,\n" for line in PLAIN.split()),
    "delimiter after each row": "y,s\n" + BODY.replace("\n", ",\n"),
    "spaces around": PLAIN.replace(",", " , "),
    "quoted after a space": 'y, "s"\n"yes", "0.9"\n"no", "0.6"\n"yes", "0.5"\n"no", "0.1"\n',
    "quoted decimal commas": 'y,s\nyes,"0,9"\nno,"0,6"\nyes,"0,5"\nno,"0,1"\n',
    "single quotes": PLAIN.replace("yes", "'yes'"),
    "header again": PLAIN.replace("yes,0.5", "y,s\nyes,0.5"),
    "padded with zero bytes": PLAIN.replace("no,", "no\0\0,"),
    "utf-8 with mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "gzip": gzip.compress(PLAIN.encode("utf-16")),
}


def codes(table):
    return [finding.code for finding in table.findings]


@pytest.mark.parametrize("content", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_file_reads_as_the_clean_one(read, content):
    table = read(content)
    labels = table.categories("y")
    assert table.columns == ["y", "s"]
    assert (labels.names, labels.codes.tolist()) == (["no", "yes"], [1, 0, 1, 0])
    assert table.numbers("s").tolist() == [0.9, 0.6, 0.5, 0.1]
    assert table.findings == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["Käufer", "é", "€", "Größe", "São", "Œuvre", "±½", "ÄÖÜ"])
def test_short_texts_keep_their_letters(write, encoding, word):
    assert open_table(write(f"{word};s\n1;2\n", encoding=encoding)).columns == [word, "s"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_first_accent_far_down(write, encoding):
    path = write("c,s\n" + "north,0.5\n" * 150_000 + "Süd,0.5\n" * 150_000, encoding=encoding)
    assert open_table(path).categories("c").names == ["north", "Süd"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "word", ["€5", "˜", "Łódź", "да", "Ωμ", "כן", "لا", "हाँ", "東京", "예", "😊"]
)
def test_short_texts_in_any_script(write, encoding, word):
    assert open_table(write(f"c,s\n{word},1\n", encoding=encoding)).texts("c") == [word]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("end", ["\r", ""])
@pytest.mark.parametrize("word", ["é", "да", "€", "😊"])
def test_the_sample_may_end_anywhere_in_a_character(write, monkeypatch, encoding, end, word):
    mark = "" if encoding == "utf-8" else "\ufeff"
    for padding in ("a", "aa"):
        path = write(f"{mark}some score,c\r1,{padding}{word * 3}{end}", encoding=encoding)
        for size in range(18, path.stat().st_size, 2):
            monkeypatch.setattr("outroll.tables.read.text.lines.ENCODING_BYTES", size)
            assert open_table(path).texts("c") == [padding + word * 3]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["„groß“", "<meta charset=cp850>ü", "Süd\0\0\0"])
def test_content_that_misleads_detectors(write, encoding, word):
    # "BM" opens a bitmap, and "ß“" in Windows-1252 is valid UTF-8.
    table = open_table(write(f"BMI,c\n21,{word}\n", encoding=encoding))
    assert table.texts("c") == [word.replace("\0", " ")]


def test_text_in_an_unknown_encoding_is_refused_with_the_remedy(read):
    content = "c,s\nMeier,1\nMüller,2\n".encode("cp850")
    with refused("wrong-encoding", "encoding", row=3):
        read(content)
    assert read(content, encoding="cp850").texts("c") == ["Meier", "Müller"]


def test_a_windows_accent_past_the_sample_is_refused_with_the_remedy(write, monkeypatch):
    monkeypatch.setattr("outroll.tables.read.text.lines.ENCODING_BYTES", 100)
    text = "c,s\n" + "north,0.5\n" * 20 + "Süd,0.5\n"
    assert open_table(write(text, encoding="utf-8")).texts("c")[-1] == "Süd"
    with refused("wrong-encoding", "encoding", row=22):
        open_table(path := write(text, encoding="cp1252"))
    assert open_table(path, ReadOptions(encoding="cp1252")).texts("c")[-1] == "Süd"


def test_other_encodings_are_named(write):
    path = write("名前,s\n東京,1\n", encoding="shift-jis")
    assert open_table(path, ReadOptions(encoding="shift-jis")).texts("名前") == ["東京"]
    with refused("wrong-encoding", "encoding", row=1):
        open_table(path, ReadOptions(encoding="utf-8"))


def test_half_a_character_of_utf_16_is_refused_by_its_line(read, short_runs):
    content = (PLAIN + BODY * 50 + "\ud800a,1\n" + BODY).encode("utf-16", "surrogatepass")
    with refused("wrong-encoding", "encoding", row=206):
        read(content, encoding="utf-16")


def test_lines_are_counted_past_titles_gaps_and_line_breaks(read):
    table = read('sep=,\nTitle\n\nn,y,s\n"a\nb",1,0.5\n\nc,0,0.2\n,,\nd,1,0.3\n')
    assert [table.where(row) for row in range(3)] == [line_of(n, "t.csv") for n in (5, 8, 10)]
    assert table.take([2, 0]).take([0]).where(0) == line_of(10, "t.csv")
    assert table.texts("n") == ["a\nb", "c", "d"]


def test_line_breaks_in_quotes_across_runs(read, short_runs):
    table = read("n,s\n" + "".join(f'"{"a" * (i % 50)}\n""b"",\nc",{i}\n' for i in range(200)))
    assert table.numbers("s").tolist() == list(range(200))
    assert table.where(199) == line_of(599, "t.csv")


@pytest.mark.parametrize(("row", "code"), [("1,oops", "stray-cell"), ("1,0,5", "under-no-heading")])
def test_bad_row_far_down(read, row, code):
    with refused(code, row=900_000):
        read("y,s\n" + "0,0.5\n" * 899_998 + row + "\n1,0.5\n").kind("s")


@pytest.mark.parametrize(
    ("content", "key", "line"),
    [
        ("", "empty-file", None),
        ("\n \n,,\n", "empty-file", None),
        ("y,s\n", "empty-table.header", None),
        ("y,s\n,\n\n", "empty-table.header", None),
        (random.Random(0).randbytes(3000), "not-text", None),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not-text", None),
        (b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "not-text", None),
        (b"outroll model 3\n{}\n", "unread-format.model", None),
        (PLAIN.encode("utf-16-le"), "not-text", None),
        (PLAIN + "\0" * 4096, "damaged-file.zeros", 6),
        (gzip.compress(PLAIN.encode())[:-12], "damaged-file", None),
        (PLAIN + "ye", "damaged-file.cut", 6),
        (PLAIN + 'yes,"0.\n', "open-quote", 6),
        ('y,s\n"yes,0.9\nno,0.6\n"yes",0.5\n', "open-quote", 2),
        ('n,y,s\na,1,0.1\n",0,0.2\nb,1,0.3\n",0,0.4\n', "open-quote", 3),
        ("y,s\n1,0,9\n0,0,6\n1,0,5\n", "under-no-heading.field", 2),
        ("y,s\n1,0.9\n0,0.2\n1,0.3\n0,0,1\n1,0,4\n", "under-no-heading.field", 5),
        (",".join(f"c{i}" for i in range(MAX_COLUMNS + 1)) + "\n", "too-many-columns", None),
        (PLAIN + "x" * (MAX_FIELD_CHARACTERS + 1) + ",1\n", "too-long.field", 6),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_refusals(read, content, key, line):
    with refused(key, row=line):
        read(content)


def test_rows_that_start_with_a_hash_are_rows(read):
    assert read("id,s\n#1,0.9\n2,0.2\n#3,0.1\n").texts("id") == ["#1", "2", "#3"]


def test_quotes_inside_a_field_are_text(read):
    table = read('n,s\n5" disk,1\n"Big" Joe,2\n\t\nx,3\n')
    assert table.texts("n") == ['5" disk', "Big Joe", "x"]


def test_short_rows_are_filled_and_reported(read):
    table = read("y,s,note\n1,0.9,a\n0,0.2\n1,0.3\n")
    assert table.texts("note") == ["a", None, None]
    assert codes(table) == ["short-rows"]
    assert table.findings[0].fields["row"] == 3


@pytest.mark.parametrize(
    "footer", ["Total,,2.1\n", "Total,1,2.1\n", "\nSource: our shop\n", "Sum,,2\n# end\n"]
)
def test_totals_and_notes_below_are_left_out_and_reported(read, footer):
    table = read("id,y,s\n1,yes,0.9\n2,no,0.6\n" + footer)
    assert table.numbers("id").tolist() == [1, 2]
    assert codes(table) == ["footer-skipped"]


def test_a_last_row_with_gaps_is_no_footer(read):
    assert len(read("y,s\nnot bought,0.1\nbought,0.9\nnot bought,\n")) == 3
    assert len(read("firm,y,s\nShell,no,0.1\nTotal,yes,0.9\n")) == 2


@pytest.mark.parametrize("content", [BODY, "1,0.9\n0,0.6\n1,0.5\n0,0.1\n"])
def test_no_header(read, content):
    stated, noticed = read(content, no_header=True), read(content)
    for table in (stated, noticed):
        assert table.numbers("column2").tolist() == [0.9, 0.6, 0.5, 0.1]
    assert (codes(stated), codes(noticed)) == ([], ["no-header"])


@pytest.mark.parametrize("header", ["0,1,2", "y,0,1", "y,2022,2023", ",a,b"])
def test_headers_that_look_like_data(read, header):
    table = read(header + "\n1,0.2,0.8\n0,0.6,0.4\n1,0.1,0.9\n")
    assert table.columns == [name or "unnamed1" for name in header.split(",")]
    assert len(table) == 3


def test_a_bad_first_row_is_not_taken_for_the_header(read):
    with refused("stray-cell", cell="oops", row=2):
        read("y,s\nyes,oops\n" + BODY).numbers("s")


def test_a_bad_first_row_of_new_words_is_not_either(read):
    assert read("n,t,s\nAnn,Ulm,oops\nBob,Rom,0.2\nCy,Hof,0.3\nDi,Aue,1\n").columns == list("nts")


def test_rows_that_equal_a_header_of_numbers_stay(read):
    assert len(read("0,1\n1,1\n0,1\n")) == 2


def test_a_table_above_the_table_is_reported(read):
    assert codes(read("y,old\n1,0.5\n0,0.2\n\ny,new\n1,0.3\n0,0.7\n")) == ["rows-skipped"]


@pytest.mark.parametrize("units", [",[%]", "-,-"])
def test_a_row_of_units_is_left_out_and_reported(read, units):
    table = read(f"y,s\n{units}\n{BODY}")
    assert (len(table), codes(table)) == (4, ["rows-skipped"])


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize("first", [1, 140])
def test_row_names_as_r_writes_them(read, delimiter, first):
    rows = "".join(f'"{first + n}",{n % 2},{n / 20}\n' for n in range(20))
    table = read(f'"y","s"\n{rows}\n'.replace(",", delimiter))
    assert (table.columns, table.findings) == (["unnamed1", "y", "s"], [])
    assert table.numbers("s").tolist() == [n / 20 for n in range(20)]


@pytest.mark.parametrize(
    "content",
    ['"y","s"\n"Ann",1,0.5\n"Bo",0,0.2\n"Cy",1,0.7\n', "y\ts\n1\t1\t0.5\n2\t0\t0.2\n3\t1\t0.7\n"],
)
def test_other_row_names_are_reported(read, content):
    table = read(content)
    assert (table.numbers("s").tolist(), codes(table)) == ([0.5, 0.2, 0.7], ["row-names"])


def test_a_last_column_without_its_heading(read):
    rows = "\n1;1;0,5\n2;0;0,2\n3;1;0,7\n"
    assert codes(read("id;y" + rows)) == ["row-names"]
    mended = read("id;y;s" + rows)
    assert (mended.numbers("y").tolist(), mended.findings) == ([1, 0, 1], [])


def test_a_title_one_field_short_is_no_header_for_row_names(read):
    assert read("Scores;March\nid;y;s\n1;1;0,5\n2;0;0,2\n3;1;0,7\n").columns == ["id", "y", "s"]


WORDS = "red,round,yes\ngreen,flat,no\nred,flat,no\ngreen,round,yes\n"


@pytest.mark.parametrize(
    ("content", "asked"),
    [(WORDS, "class"), (WORDS * 9, "y"), ("a,b,c\nd,e,f\n", "column3"), ("0,1,2\n5,7,2\n", "y")],
)
def test_a_header_that_looks_like_data_gets_the_hint(write, content, asked):
    path = write(content)
    with refused("unknown-column", ("no_header", True)):
        open_table(path).find(asked)
    with refused("unknown-column", ("no_header", True)):
        next(read_batches(path, columns=[asked]))
    lines = content.split()
    assert open_table(path, ReadOptions(no_header=True)).texts("column3") == [
        line.split(",")[2] for line in lines
    ]


def test_a_first_row_of_words_that_come_back_is_reported(read):
    assert codes(read(WORDS)) == ["header-like-data"]
    assert codes(read(WORDS, no_header=True)) == []
    assert codes(read("colour,shape,y\n" + WORDS + "\ufeffcolour,shape,y\n" + WORDS)) == []
    with refused("unknown-column") as caught:
        read("colour,shape,y\n" + WORDS).find("class")
    assert caught.value.remedies == []


def test_names_with_commas_between_them_get_a_hint(read):
    for name, is_a_list in ("y, s", True), ("price, net", False):
        with refused("unknown-column") as caught:
            read(PLAIN).find(name)
        assert (inside(caught.value, "found").key == "columns-found.several") == is_a_list


def test_text_full_of_other_delimiters(read):
    assert read("tags,s\na;b;c,0.5\nd;e;f,0.2\ng;h;i,0.1\n").columns == ["tags", "s"]
    assert read("name;a;b\nRay, Bob;0,5;1,5\nNg, Cy;0,2;2,5\n").columns == ["name", "a", "b"]
    assert read("a:b\n1:2\n", delimiter=":").columns == ["a", "b"]


def test_names_match_loosely_and_repeats_are_not_taken_by_accident(read):
    table = read(" Yearly  Income ,s,s,a,A\n1,2,3,4,5\n")
    assert table.find("yearly income") == "Yearly Income"
    assert table.numbers("A").tolist() == [5]
    assert codes(table) == ["duplicate-columns"]
    with refused("unknown-column", columns=["Yearly Income", "s (1)", "s (2)", "a", "A"]):
        table.find("s")


@pytest.mark.parametrize("option", [{"delimiter": ";;"}, {"decimal": "x"}, {"encoding": "zip"}])
def test_bad_options(option):
    with refused("bad-value", option=next(iter(option))):
        ReadOptions(**option)
