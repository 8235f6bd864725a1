"""What a sheet hides is not written out, and a reason spells a number as its cell does."""

import csv
import zipfile

import numpy as np
import pytest
import xlsxwriter

import outroll
from outroll.cli.main import main

HEADER = ["id", "age", "tier", "iban", "y"]
SECRETS = ["zqgold", "zqlead", "DE8937"]
ENDINGS = pytest.mark.parametrize("ending", ["xlsx", "csv"])


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    assert stop.value.code == 0


def secrets_in(path):
    content = path.read_bytes()
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert b"c10" in content or b"c20" in content
    return [secret for secret in SECRETS if secret.encode() in content]


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    """The hidden tier decides the outcome, and the hidden IBAN is of no use."""
    path, random = tmp_path_factory.mktemp("hidden") / "t.xlsx", np.random.default_rng(0)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        for n in random.permutation(300):
            y = int(random.random() < (0.15, 0.85)[n % 2])
            row = [f"c{n}", random.integers(20, 80), SECRETS[n % 2], f"DE8937{n * 7919:08}", y]
            sheet.write_row(sheet.dim_rowmax + 1, 0, row)
        sheet.set_column("C:D", options={"hidden": True})
    return path


@pytest.fixture(scope="module")
def model(sheet):
    path = sheet.with_name("m.outroll")
    outroll.train(sheet, "y", learners=["logistic"]).model.save(path)
    return path


@ENDINGS
@pytest.mark.parametrize("more", [[], ["--reasons", 2]])
def test_a_list_has_no_hidden_cell(model, sheet, tmp_path, ending, more):
    run("score", model, sheet, "--out", out := tmp_path / f"list.{ending}", *more)
    assert secrets_in(out) == []


@ENDINGS
def test_the_scored_rows_of_training_have_no_hidden_cell(sheet, tmp_path, ending):
    out = tmp_path / f"scored.{ending}"
    run("train", sheet, "--label", "y", "--learner", "logistic", "--scored", out)
    assert secrets_in(out) == []


@ENDINGS
@pytest.mark.parametrize(("column", "shown"), [("tier", SECRETS[:2]), ("iban", SECRETS[2:])])
def test_columns_brings_back_the_one_it_names(model, sheet, tmp_path, ending, column, shown):
    out = tmp_path / f"list.{ending}"
    run("score", model, sheet, "--out", out, "--reasons", 2, "--columns", f"id,{column}")
    assert secrets_in(out) == shown


def test_a_filtered_sheet_gives_the_rows_that_show_and_no_iban(shared, tmp_path):
    random, out = np.random.default_rng(0), tmp_path / "list.csv"
    age = random.integers(18, 80, 300)
    rows = {"Age": age, "y": random.random(300) < age / 100}
    model = outroll.train(rows, "y", learners=["logistic"]).model
    model.score(shared / "cases/shop/filtered.xlsx", out, hidden="skip")
    assert [row["DoNotCall"] for row in rows_of(out)] == ["No"] * 200
    assert "IBAN" not in rows_of(out)[0]
    assert b"DE89" not in out.read_bytes()


def test_a_reason_spells_a_decimal_comma_like_its_cell(tmp_path):
    random, table, out = np.random.default_rng(0), tmp_path / "t.csv", tmp_path / "list.csv"
    lines = [f"{x:.2f};{int(random.random() < x / 11_000)}" for x in random.uniform(0, 11_000, 300)]
    table.write_text("\n".join(["income;y", "10417.05;1", *lines]).replace(".", ","))
    outroll.train(table, "y", learners=["logistic"]).model.score(table, out, reasons=1)
    (row,) = (row for row in rows_of(out, ";") if row["income"] == "10417,05")
    assert "10417,05" in row["Reason 1"]
