"""Values that read two ways, in a file that leaves it to the model's memory."""

import datetime as dt

import pytest

import outroll
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from tests.messages.checks import refused

SPELLINGS = {"day-first": "%d/%m/%Y", "month-first": "%m/%d/%Y"}
PATTERNS = {
    "month starts": [(1, month) for month in range(1, 13)],
    "a few month starts": [(1, 6), (1, 4), (1, 5)],
    "the fifth of each month": [(5, month) for month in range(1, 13)],
    "each quarter": [(5, 1), (5, 4), (5, 7), (5, 10)],
    "a few days": [(4, 3), (6, 3), (5, 3), (8, 3)],
    "Mondays": [(8, 4), (5, 2), (4, 3), (3, 6), (6, 5)],
    "sorted": [(9, 1), (2, 2), (12, 3), (7, 6), (3, 8), (10, 11)],
}


def written(days, order):
    return {"at": [day.strftime(SPELLINGS[order]) for day in days for _ in range(2)]}


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize(("way", "order"), list(enumerate(SPELLINGS)))
def test_a_pattern_in_the_dates_overrules_the_memory(pattern, way, order):
    days = [dt.datetime(2024, month, day) for day, month in PATTERNS[pattern]]
    data = written(days, order)
    with refused("ambiguous-cell.unlike-training", ("dates", order)):
        open_table(data).dates("at", usual=1 - way)

    stated = open_table(data, ReadOptions(dates=order))
    assert stated.dates("at", usual=1 - way).tolist()[::2] == days
    assert stated.remembered("at") is None

    alike = open_table(data)
    assert alike.dates("at", usual=way).tolist()[::2] == days
    assert alike.remembered("at").code == "dates-assumed"


@pytest.mark.parametrize(
    "cells",
    [["02/01/2024"], ["02/01/2024", "03/01/2024"], ["02/07/2024", "11/03/2024", "04/09/2023"]],
)
def test_dates_without_a_pattern_get_the_finding(cells):
    table = open_table({"at": [*cells, None]})
    expected = [dt.datetime.strptime(cell, "%d/%m/%Y") for cell in cells]
    assert table.dates("at", usual=0).tolist() == [*expected, None]
    assert table.remembered("at").code == "dates-assumed"


def test_batches_share_what_they_show(write):
    first, later = read_batches(write("at,n\n02/03/2024,1\n25/03/2024,2\n"), rows=1)
    first.dates("at", usual=0)
    assert first.remembered("at").code == "dates-assumed"
    later.dates("at", usual=0)
    assert later.remembered("at") is None

    batches = read_batches(write("at,n\n02/01/2024,1\n03/01/2024,2\n04/01/2024,3\n"), rows=1)
    with refused("ambiguous-cell.unlike-training", ("dates", "month-first")):
        [batch.dates("at", usual=0) for batch in batches]


def test_a_decimal_mark(read):
    table = read("a;b\n1,250;x\n2,375;y\n")
    assert table.numbers("a", usual=1).tolist() == [1.25, 2.375]
    assert table.remembered("a").code == "decimal-assumed"

    amounts = [1057, 343, 2250, 980, 1900, 77, 4125, 610, 3001, 455]
    text = "a;b\n" + "".join(f"{amount:,};x\n" for amount in amounts)
    with refused("ambiguous-cell.unlike-training", ("decimal", ".")):
        read(text).numbers("a", usual=1)
    assert read(text).numbers("a", usual=0).tolist() == amounts
    assert read(text, decimal=".").numbers("a", usual=1).tolist() == amounts


def test_scoring_the_firsts_of_twelve_months():
    days = [dt.date(2024, 1, 1) + dt.timedelta(n) for n in range(0, 366, 3)]
    past = written(days, "day-first") | {"y": [int(day.month > 6) for day in days for _ in "ab"]}
    model = outroll.train(past, "y", learners=["logistic"]).model
    firsts = [dt.date(2024, month, 1) for month in range(1, 13)]
    new = written(firsts, "month-first")
    with refused("ambiguous-cell.unlike-training", ("dates", "month-first")):
        model.predict_proba(new)
    expected = model.predict_proba({"at": [day.isoformat() for day in firsts for _ in "ab"]})
    assert model.predict_proba(new, dates="month-first").tolist() == expected.tolist()
