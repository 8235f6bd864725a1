import numpy as np
import pytest
from numpy.testing import assert_array_equal

from outroll.tables.read.reading import open_table
from tests.messages.checks import refused


def column(*cells):
    return open_table({"x": list(cells)})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.30000000000000004", 0.30000000000000004),
        ("0,30000000000000004", 0.30000000000000004),
        ("5e-324", 5e-324),
        ("1,5E-3", 0.0015),
        ("39,7 %", 0.397),
        ("0.7%", 0.007),
        ("$1,234.50", 1234.5),
        ("1.234,50\u00a0€", 1234.5),
        ("CHF 1'234.50", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1,234,567", 1234567),
        ("1.234.567", 1234567),
        ("12,34,567", 1234567),
        ("(12.5)", -12.5),
        ("($12.5)", -12.5),
        ("-$12.5", -12.5),
        ("12,5-", -12.5),
        ("−12.5", -12.5),
        (" +.5 ", 0.5),
        ("007", 7),
        (" $-   ", 0),
        (" -   € ", 0),
        ("#DIV/0!", np.nan),
        ("-Inf", -np.inf),
        ("NA", np.nan),
        ("?", np.nan),
        (" ", np.nan),
    ],
)
def test_spellings_of_numbers(text, value):
    assert_array_equal(column(text).numbers("x"), [value])
    assert_array_equal(column(text, "$0").numbers("x"), [value, 0])


@pytest.mark.parametrize(
    "text", ["1,2,3", "1.2.3", "12 34", "(5", "--5", "1-2", "0x1F", "5 kg", "1_0"]
)
def test_what_is_no_number(text):
    with refused("stray-cell", cell=text, row=2):
        column("1", text).numbers("x")


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("x,y\n1.234,a\n2.500,b\n", [1.234, 2.5]),
        ("x;y\n0.125;a\n1.000;b\n", [0.125, 1]),
        ("x;y\n0,125;a\n1,000;b\n", [0.125, 1]),
        ("x;y\n1.234;0,5\n950;0,2\n", [1234, 950]),
        ("x;y\n1.234;a\n1.234.567;b\n", [1234, 1234567]),
        ("x;y\n1,234;0,5\n2,500;1\n", [1.234, 2.5]),
        ('x,y\n"1,234",0.5\n"-2,500",1\n', [1234, -2500]),
        ("x;y\n0.5;a\n0,25;b\n", [0.5, 0.25]),
    ],
)
def test_the_file_settles_the_decimal_mark(read, content, values):
    table = read(content)
    assert table.numbers("x").tolist() == values
    assert table.take([0]).numbers("x").tolist() == values[:1]


@pytest.mark.parametrize(
    ("content", "with_point", "with_comma"),
    [
        ("x;y\n1.234;a\n", 1.234, 1234),
        ("x\ty\n1,234\ta\n", 1234, 1.234),
        ('x,y\n"1,234",a\n', 1234, 1.234),
        ('x,y\n1.234,"0,5"\n', 1.234, 1234),
        ("x;y;z\n1.234;0,5;0.5\n", 1.234, 1234),
        ("x,y\n1.234 €,a\n", 1.234, 1234),
    ],
)
def test_an_unsettled_decimal_mark_needs_the_flag(read, content, with_point, with_comma):
    with refused("ambiguous-cell", ("decimal", ","), column="x", row=2, file="t.csv"):
        read(content).numbers("x")
    assert read(content, decimal=".").numbers("x").tolist() == [with_point]
    assert read(content, decimal=",").numbers("x").tolist() == [with_comma]


@pytest.mark.parametrize("content", ["x,y\n1.057,a\n343,b\n", "x;version\n1.057;2.1\n343;2.2\n"])
def test_three_digits_beside_whole_numbers_are_not_taken_for_a_fraction(read, content):
    with refused("ambiguous-cell", "decimal"):
        read(content).numbers("x")


def test_a_known_notation_settles_only_what_the_file_leaves_open(read):
    known = read("d;x;n\n13/01/2024;0,5;1\n")
    known.dates("d"), known.numbers("x"), known.numbers("n")
    assert [known.notation("d", "date"), *(known.notation(c, "number") for c in "xn")] == [
        0,
        1,
        None,
    ]
    assert column("03/04/2022").dates("x", usual=0)[0] == np.datetime64("2022-04-03")
    assert column("03/04/2022", "12/31/2022").dates("x", usual=0)[0] == np.datetime64("2022-03-04")
    assert read("x;y\n1.234;a\n").numbers("x", usual=1).tolist() == [1234]


def test_two_digit_years_that_may_come_first():
    with refused("ambiguous-cell.year"):
        column("22-03-20", "23-01-05", "22-12-28").dates("x")
    assert column("20-03-22", "05-01-23").dates("x")[1] == np.datetime64("2023-01-05")


def test_contradictions_are_refused(read):
    with refused("against-notation", ("decimal", "."), cell="0.5", row=2):
        read("x;y\n0.5;a\n", decimal=",").numbers("x")
    with refused("ambiguous-cell.mixed", row=1):
        column("1.234", "0.5", "0,5").numbers("x")
    with refused("bare-percentage", cell="40", row=2):
        column("39%", "40").numbers("x")


@pytest.mark.parametrize("spell", [str, int])
def test_integers_too_long_for_a_float(spell):
    table = column(spell(2**53), spell(2**53 + 1))
    assert table.kind("x") == "text"
    assert len(table.categories("x").names) == 2
    with refused("too-many-digits", row=2):
        table.numbers("x")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2,5", "NA", ""], "number"),
        (["2024-01-31", "?", "5 Jan 2024"], "date"),
        (["NA", "EU"], "text"),
        (["09.2023", "10.2021", ""], "date"),
        (["21042023", "01122022"], "date"),
        (["9.2023", "1.5"], "number"),
        (["01067", "04109", "80331", "SW1A 1AA"], "text"),
        (["0", "1", "2"] * 50 + ["3+"], "text"),
        (["1", "2", "3"] * 9 + ["other"] * 5, "text"),
        ([*map(str, range(70)), *(f"PC {n}" for n in range(25))], "text"),
        (["1.2.3", "1.10.2", "2.0.1"], "text"),
        (["0-1", "1-2", "5-10"], "text"),
        (["may", "june"], "text"),
        ([True, False], "text"),
        ([f"C-{n}" for n in range(20_000)], "text"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_kinds(cells, kind):
    assert column(*cells).kind("x") == kind


@pytest.mark.parametrize(
    ("cells", "row", "more"),
    [
        (["1", "2", "three", "4"], 3, None),
        ([*map(str, range(100)), *["unknown"] * 20], 101, 19),
        (["2024-01-30", "2024-01-31", "2024-02-31", "2024-03-01"], 3, None),
    ],
)
def test_a_slip_does_not_turn_a_column_into_text(cells, row, more):
    with refused("stray-cell", ("missing", cells[row - 1]), row=row, more=more):
        column(*cells).kind("x")


def test_a_long_stray_is_not_spelled_out_as_a_remedy():
    with refused("stray-cell") as refusal:
        column("1", "x" * 10_000).numbers("x")
    assert not refusal.value.remedies and len(str(refusal.value)) < 200


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-01", "2024-03-01"),
        ("2024/3/1", "2024-03-01"),
        ("20240301", "2024-03-01"),
        ("2024-03", "2024-03-01"),
        ("1.3.2024", "2024-03-01"),
        ("01.03.24 14:30", "2024-03-01T14:30"),
        ("31/01/65", "1965-01-31"),
        ("1/31/2024 12:05:09 AM", "2024-01-31T00:05:09"),
        ("03.2024", "2024-03-01"),
        ("Mar-24", "2024-03-01"),
        ("21042023", "2023-04-21"),
        ("01-Mar-24", "2024-03-01"),
        ("Friday, March 1st, 2024", "2024-03-01"),
        ("1. März 2024", "2024-03-01"),
        ("2024-03-01T14:30:15.25", "2024-03-01T14:30:15"),
        ("2024-03-01T14:30:00Z", "2024-03-01T14:30"),
        ("2024-03-01 00:30:00+02:00", "2024-02-29T22:30"),
        ("NA", "NaT"),
    ],
)
def test_spellings_of_dates(text, moment):
    assert_array_equal(column(text).dates("x"), np.array([moment], "datetime64[s]"))


def test_the_file_settles_the_order_of_day_and_month(read):
    february, january = np.datetime64("2024-02-01"), np.datetime64("2024-01-02")
    assert column("01/02/2024", "13/02/2024").dates("x")[0] == february
    assert column("01/02/2024", "02/13/2024").dates("x")[0] == january
    assert read("a,b\n01/02/2024,12/31/2024\n").dates("a")[0] == january
    with refused("ambiguous-cell", ("dates", "day-first"), row=1):
        column("01/02/2024", "03/04/2024").dates("x")
    with refused("ambiguous-cell.mixed", row=1):
        column("01/02/2024", "13/02/2024", "02/13/2024").dates("x")


def test_spellings_of_one_category_merge_whatever_the_row_order():
    cells = ["Yes", " yes", "YES", "Yes", "no", "", "NA", "Su\u0308d", "süd\u00a0"]
    forward, backward = column(*cells).categories("x"), column(*cells[::-1]).categories("x")
    assert forward.names == backward.names == ["NA", "no", "Süd", "Yes"]
    assert forward.codes.tolist() == backward.codes.tolist()[::-1] == [3, 3, 3, 3, 1, -1, 0, 2, 2]


def test_numbers_as_categories(read):
    found = column("1", "1.0", "1.000000e+00", "10", "2", "NA", "01").categories("x")
    assert found.names == ["01", "1", "2", "10"]
    assert found.codes.tolist() == [1, 1, 1, 3, 2, -1, 0]
    assert read("x;y\n1;0,5\n1.000;0,5\n").categories("x").names == ["1", "1000"]
    assert read("x;y\n1,000;a\n0,000;b\n").categories("x").names == ["0", "1"]
    assert column("1", "NA").typed_categories("x").names == ["1", "NA"]


def test_taken_rows_have_only_their_own_categories():
    found = column("a", "b", "c").take(np.array([True, False, True])).categories("x")
    assert (found.names, found.codes.tolist()) == (["a", "c"], [0, 1])
