"""A sheet reads as its user sees it, in each kind of workbook."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

import outroll
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.read.sheets.display.code_formats import as_shown
from tests.messages.checks import refused

HEADER = ["id", "region", "x", "iban"]
ROWS = [[n, "North" if n < 5 else "South", n * 1.5, f"DE{n}"] for n in range(1, 9)]
# As Excel shows them.
CODES = {
    "00000": {1067: "01067", 80331: "80331"},
    r"000\-0000": {12345: "001-2345", 1234567: "123-4567"},
    r"[<=9999999]###\-####;\(###\)\ ###\-####": {5551234: "555-1234", 2125551234: "(212) 555-1234"},
    '"K-"0000': {7: "K-0007", 12345: "K-12345"},
    r"0#\ ##\ ##\ ##\ ##": {612345678: "06 12 34 56 78", 112345678: "01 12 34 56 78"},
}
AMOUNTS = ["0", "0.00", "#,##0", r"#\ ##0", '#,##0 "€"', "0%", "00.0", "0.00E+00", '0 "kg"']


def filled(sheet, rows=(HEADER, *ROWS)):
    """From B3 on, below a merged title, so that neither rows nor columns start at the edge."""
    sheet["B1"] = "Customers"
    sheet.merge_cells("B1:E1")
    for at, row in enumerate(rows, 3):
        for column, value in enumerate(row, 2):
            sheet.cell(at, column, value)
    return sheet


def make_workbook(path):
    book = openpyxl.Workbook()
    plain = filled(book.create_sheet("plain"))
    plain["B14"] = "Source: our shop"
    plain.merge_cells("B14:E14")
    for row in 1, 2, 12, 13, 14, 30:
        plain.row_dimensions[row].hidden = True
    plain.column_dimensions["A"].hidden = True

    hidden = filled(book.create_sheet("hidden"))
    hidden.row_dimensions[5].hidden = True
    hidden.row_dimensions[7].hidden = True
    hidden.row_dimensions.group(9, 10, hidden=True)
    hidden.column_dimensions["E"].hidden = True

    merged = filled(book.create_sheet("merged"), [HEADER, *ROWS[:4], ["Others"], *ROWS[4:]])
    for area in "C4:C7", "B8:E8", "C9:C12":
        merged.merge_cells(area)
    merged.row_dimensions[4].hidden = True

    tiers = [["id", "About", None, "iban"], [None, "region", "x"]]
    tall = filled(book.create_sheet("tall"), [*tiers, *ROWS])
    for area in "B3:B4", "C3:D3", "E3:E4":
        tall.merge_cells(area)

    totals = [[None, "North Total", 15], [None, "South Total", 39]]
    filled(book.create_sheet("totals"), [HEADER, *ROWS[:4], totals[0], *ROWS[4:], totals[1]])
    mean = [None, "North Average", "=SUBTOTAL(1,D4:D7)"]
    filled(book.create_sheet("formulas"), [HEADER, *ROWS[:4], mean, *ROWS[4:]])
    sums = [[n, 2, f"=SUM(B{n + 3}:C{n + 3})", f'=IF(B{n + 3}>1,"a","")'] for n in (1, 2, 3)]
    filled(book.create_sheet("uncalculated"), [["id", "a", "sum", "word"], *sums])

    columns = {code: list(shown) for code, shown in CODES.items()}
    columns |= {amount: [1067, 5] for amount in AMOUNTS}
    names = [f"c{at}" for at in range(len(columns))]
    codes = filled(book.create_sheet("codes"), [names, *zip(*columns.values(), strict=True)])
    for at, cell_format in enumerate(columns, 2):
        for row in 4, 5:
            codes.cell(row, at).number_format = cell_format
    book.save(path)
    return path


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return make_workbook(tmp_path_factory.mktemp("view") / "t.xlsx")


def saved_by_libreoffice(path, kind):
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", kind, "--outdir", path.parent / kind]
    subprocess.run([*command, path], check=True, capture_output=True)
    return path.parent / kind / f"{path.stem}.{kind}"


def edited(path, target, edit):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(
                name, edit(content) if re.search("worksheets/|^content", name) else content
            )
    return target


RESAVED = [pytest.param(kind, marks=pytest.mark.process) for kind in ("xlsx", "ods", "xls")]


@pytest.fixture(scope="module", params=["openpyxl", "prefixed", *RESAVED])
def book(request, written):
    def prefixed(xml):
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")

    if request.param == "prefixed":
        return edited(written, written.with_name("prefixed.xlsx"), prefixed)
    return written if request.param == "openpyxl" else saved_by_libreoffice(written, request.param)


def read(path, sheet=None, **options):
    return open_table(path, ReadOptions(sheet=sheet, **options))


def rows_of(table):
    return [list(row.values()) for row in table.to_arrow().to_pylist()]


def test_what_is_hidden_outside_the_table_asks_nothing(book):
    table = read(book, "plain")
    assert (rows_of(table), table.hidden_columns) == (ROWS, [])


def test_hidden_rows_are_a_question_with_two_answers(book):
    with refused("hidden-rows.some", ("hidden", "skip"), row=5) as caught:
        read(book, "hidden")
    assert ("hidden", "include") in caught.value.remedies
    assert rows_of(read(book, "hidden", hidden="include")) == ROWS
    shown = read(book, "hidden", hidden="skip")
    assert shown.numbers("id").tolist() == [1, 3, 5, 8]
    assert [shown.where(row).fields["row"] for row in range(4)] == [4, 6, 8, 11]


def test_hidden_columns_are_known_in_batches_and_among_other_files(book, write):
    options = ReadOptions(sheet="hidden", hidden="include")
    assert [each.hidden_columns for each in read_batches(book, options, rows=4)] == [["iban"]] * 2
    other = write("IBAN,id,region,x\nDE9,9,South,1\n")
    assert open_table([other, book], options).hidden_columns == ["IBAN"]


def test_a_merged_cell_stands_in_all_its_rows(book):
    assert rows_of(read(book, "merged", hidden="include")) == ROWS
    assert rows_of(read(book, "merged", hidden="skip")) == ROWS[1:]


def test_a_heading_may_be_merged_over_two_tiers(book):
    table = read(book, "tall")
    assert (table.columns, rows_of(table)) == (HEADER, ROWS)


@pytest.mark.parametrize("sheet", ["totals", "formulas"])
def test_subtotals_are_no_rows(book, sheet):
    if sheet == "formulas" and book.suffix == ".xls":
        pytest.skip("xlrd reports no formulas")
    table = read(book, sheet)
    assert rows_of(table) == ROWS
    assert [finding.code for finding in table.findings] == ["subtotals-skipped"]


def test_codes_read_as_they_show_and_amounts_as_they_are(book):
    table = read(book, "codes")
    for column, shown in zip(table.columns, CODES.values(), strict=False):
        assert table.texts(column) == list(shown.values())
        assert table.numbers(column).tolist() == list(shown)
    for column in table.columns[len(CODES) :]:
        assert table.cells(column).to_pylist() == [1067, 5]


@pytest.mark.parametrize(
    ("number", "cell_format", "shown"),
    [
        (0, "000", "000"),
        (1067, "[$-407]00000_);[Red]-00000", "01067"),
        (10670001, r"[<=99999]00000;00000\-0000", "01067-0001"),
        (171555, '"0"#', "0171555"),
        (1.5, "000", None),
        (-1, "000", None),
        (5, "# 00/00", None),
        (45000, "dd-mm-yyyy", None),
    ],
)
def test_rarer_formats(number, cell_format, shown):
    assert as_shown(float(number), cell_format) == shown


def test_a_formula_without_a_value_is_refused_where_it_is_used(written):
    table = read(written, "uncalculated")
    assert table.numbers("id").tolist() == [1, 2, 3]
    with refused("uncalculated-formula", column="sum", row=4):
        table.numbers("sum")
    with refused("uncalculated-formula"):
        table.to_arrow()


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
@pytest.mark.process
def test_saving_gives_formulas_their_values(written, kind):
    table = read(saved_by_libreoffice(written, kind), "uncalculated")
    assert table.numbers("sum").tolist() == [3, 4, 5]
    assert table.categories("word").codes.tolist() == [-1, 0, 0]


@pytest.mark.parametrize("values", [None, [0, 2, 4]])
def test_zeros_that_stand_in_for_values(tmp_path, values):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "twice"])
        for row in range(3):
            sheet.write_number(row + 1, 0, row)
            sheet.write_formula(row + 1, 1, f"=A{row + 2}*2", None, values[row] if values else 0)
    if values:
        assert read(tmp_path / "t.xlsx").numbers("twice").tolist() == values
    else:
        with refused("uncalculated-formula", column="twice"):
            read(tmp_path / "t.xlsx").numbers("twice")


def simple(path, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "rows", [[["a", "b"], ["=1", "=2"]], [["=1", "=2"]], [["a", '="b"'], [1, 2], [3, 4]]]
)
def test_a_table_or_a_heading_of_formulas_without_values(tmp_path, rows):
    with refused("uncalculated-formula"):
        read(simple(tmp_path / "t.xlsx", rows))


def test_training_can_ignore_formulas_without_values(tmp_path):
    rows = [["y", "x", "f"], *([n % 2, n % 7 + n % 2, "=1+1"] for n in range(120))]
    path = simple(tmp_path / "t.xlsx", rows)
    with refused("uncalculated-formula", "ignore", column="f"):
        outroll.train(path, "y", learners=["logistic"])
    model = outroll.train(path, "y", learners=["logistic"], ignore=["f"]).model
    assert [feature.column for feature in model._scorer.features] == ["x"]


def test_a_sheet_whose_rows_are_all_hidden(tmp_path):
    def collapse(sheet):
        sheet.row_dimensions.group(2, 9, hidden=True)

    path = simple(tmp_path / "t.xlsx", [HEADER, *ROWS, [None, "Total", 54]], collapse)
    with refused("hidden-rows.all", ("hidden", "include")):
        read(path, hidden="skip")
    assert rows_of(read(path, hidden="include")) == ROWS


def test_a_row_or_a_column_without_room_is_hidden(tmp_path):
    def squeezed(xml):
        columns = b'<cols><col min="4" max="4" width="0"/></cols><sheetData>'
        return xml.replace(b'<row r="2"', b'<row r="2" ht="0"').replace(b"<sheetData>", columns)

    path = edited(simple(tmp_path / "t.xlsx", [HEADER, *ROWS]), tmp_path / "u.xlsx", squeezed)
    table = read(path, hidden="skip")
    assert (rows_of(table), table.hidden_columns) == (ROWS[1:], ["iban"])


def test_an_ods_row_without_height_and_a_formula_without_value(tmp_path):
    def row(style, *cells):
        inside = "".join(f"<table:table-cell {cell}</table:table-cell>" for cell in cells)
        return f'<table:table-row table:style-name="{style}">{inside}</table:table-row>'

    words = (f'office:value-type="string"><text:p>{word}</text:p>' for word in "ab")
    one, two = (f'office:value-type="float" office:value="{n}">' for n in (1, 2))
    rows = row("x", *words) + row("flat", one, one) + row("x", two, 'table:formula="of:=1+1">')
    flat = '<style:style style:name="flat"><style:table-row-properties style:row-height="0cm"/>'
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="Data">{rows}</table:table>'
        archive.writestr("content.xml", f"{flat}</style:style>{sheet}")
    table = read(tmp_path / "t.ods", hidden="skip")
    assert table.numbers("a").tolist() == [2]
    with refused("uncalculated-formula", column="b", row=3):
        table.numbers("b")


def test_a_binary_workbook_is_read_only_as_it_is_stored():
    """Written by pyxlsbwriter."""
    path = Path(__file__).with_name("scores.xlsb")
    for hidden in None, "skip":
        with refused("formatting-unknown.xlsb", ("hidden", "include")):
            read(path, hidden=hidden)
    assert read(path, hidden="include").numbers("s").tolist() == [0.9, 0.1]


def test_rows_and_cells_that_do_not_say_where_they_are(tmp_path):
    def change(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet["C4"].number_format = "000"

    path = simple(tmp_path / "t.xlsx", [["a", "b", "c"], *[[1, 2, 3]] * 3], change)
    bare = edited(path, tmp_path / "bare.xlsx", lambda xml: re.sub(rb' r="\w+"', b"", xml))
    assert read(bare, hidden="skip").texts("c") == ["3", "003"]


def test_columns_that_lie_far_apart_keep_what_they_show(tmp_path):
    def change(sheet):
        for row, value in enumerate(["zip", *[1067] * 40], 1):
            sheet.cell(row, 16_000, value).number_format = "00000"
        sheet.column_dimensions[sheet.cell(1, 16_000).column_letter].hidden = True

    table = read(simple(tmp_path / "t.xlsx", [HEADER, *ROWS * 5], change))
    assert (table.hidden_columns, table.texts("zip")[0]) == (["zip"], "01067")
