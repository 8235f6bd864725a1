"""The page names its example rows by their lines, unless it is told a column."""

import pandas as pd
import pytest

import outroll
from outroll.report.page.amending import without_rows
from tests.privacy.planted import customers, markers_in, unpacked, with_words_among_numbers
from tests.report.browsing import payload_of

TABLE = customers()


@pytest.fixture
def file(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


def rows_of(evaluation, folder, **options):
    evaluation.to_html(folder / "page.html", **options)
    return payload_of(folder / "page.html")["models"][0]["rows"]


@pytest.mark.parametrize("id", [None, "email"])
def test_evaluate(file, id):
    rows = rows_of(outroll.evaluate("Bought", "Age", data=file, id=id), file.parent)
    names = TABLE.Email if id else [f"line {n + 2}" for n in TABLE.index]
    ages = dict(zip(names, TABLE.Age, strict=True))
    assert len(rows) == 50 and all(ages[row["id"]] == row["score"] for row in rows)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ignore": "Customer ID"},
        {"ignore": "Customer ID", "cluster": "Customer ID"},
        {"folds": 2},
        {"id": "email"},
        {"id": "Email", "cluster": "Email"},
    ],
    ids=str,
)
def test_train(file, options):
    run = outroll.train(file, "Bought", learners="logistic", **options)
    names = TABLE.Email if "id" in options else [f"line {n + 2}" for n in TABLE.index]
    bought = dict(zip(names, TABLE.Bought == "yes", strict=True))
    rows = rows_of(run.evaluation, file.parent)
    assert len(rows) == 50 and all(bought[row["id"]] == row["isPositive"] for row in rows)


def test_columns_that_the_sheet_hides_are_not_among_the_features(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as book:
        TABLE.to_excel(book, sheet_name="Customers", index=False)
        book.sheets["Customers"].set_column("A:B", options={"hidden": True})
    for evaluation in (
        outroll.evaluate("Bought", "Age", data=tmp_path / "t.xlsx"),
        outroll.train(tmp_path / "t.xlsx", "Bought", learners="logistic").evaluation,
    ):
        for row in rows_of(evaluation, tmp_path, features=True):
            assert [name for name, _ in row["features"]] == list(TABLE)[2:]


def test_a_written_page_loses_its_rows_as_if_it_had_been_written_without(tmp_path):
    table = with_words_among_numbers(TABLE)
    table.loc[::20, "Age"] = 999
    evaluation = outroll.train(table, "Bought", learners="logistic").evaluation
    evaluation.to_html(tmp_path / "with.html", features=True)
    evaluation.to_html(tmp_path / "without.html", rows=False)
    amended = without_rows((tmp_path / "with.html").read_text("utf-8"))
    assert markers_in(amended) == []
    assert unpacked(amended).split() == unpacked((tmp_path / "without.html").read_bytes()).split()
