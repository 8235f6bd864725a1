"""Amounts mean what was typed, or are asked about."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outroll.app.runs.commands import call_for
from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.typed import as_typed, typed_count, typed_number
from outroll.stats.money.cell_values import CellValues
from tests.messages.checks import refused


def value_for(earning, cost, **more):
    settings = Settings(label="y", positive="1", earning=earning, cost=cost, **more)
    _, keywords = call_for(Run(Path(), "", "", "", Command.TRAIN, settings=settings), None)
    values = CellValues.stated(None, keywords.get("earns"), keywords.get("costs"))
    return values and str(values)


@pytest.mark.parametrize(
    ("earning", "cost", "value"),
    [
        ("120", "8,50", "tp=111.5,fp=-8.5"),
        ("1.200,50", "8.5", "tp=1192,fp=-8.5"),
        ("0.3", "0.1", "tp=0.2,fp=-0.1"),
        ("120", "", "tp=120"),
        ("", " ", None),
    ],
)
def test_money(earning, cost, value):
    assert value_for(earning, cost) == value


@pytest.mark.parametrize(
    ("earning", "cost", "key", "fields"),
    [
        ("1.200", "8", "bad-amount.ambiguous", {"large": 1200, "small_number": "1.2"}),
        ("1,234", "8", "bad-amount.ambiguous", {"large": 1234, "small_number": "1.2340"}),
        ("lots", "8", "bad-amount", {"name": "lots"}),
        ("120", "-8", "bad-amount.negative", {"control_name": "A contact costs"}),
        ("8", "120", "cannot-pay", {}),
        ("", "8", "not-chosen.earning", {}),
    ],
)
def test_doubtful_money(earning, cost, key, fields):
    with refused(key, **fields):
        value_for(earning, cost)


@pytest.mark.parametrize(
    ("earning", "cost", "columns", "value"),
    [
        ("120", "", {"cost_column": "Postage"}, "tp=-Postage+120,fp=-Postage"),
        ("120", "0,5", {"cost_column": "km-2"}, "tp=-0.5*[km-2]+120,fp=-0.5*[km-2]"),
        ("120", "0", {"cost_column": "Postage"}, "tp=120"),
        ("", "8", {"earning_column": "Margin"}, "tp=Margin-8,fp=-8"),
    ],
)
def test_money_from_columns(earning, cost, columns, value):
    assert value_for(earning, cost, **columns) == value


@pytest.mark.parametrize("text", ["2588", " 2,588", "2.588", "2 588", "2'588"])
def test_a_count_may_part_its_thousands(text):
    assert typed_count(text, "field") == 2588


@pytest.mark.parametrize("text", ["2.5", "-3", "0.588", "25,88", "many"])
def test_a_count_is_whole(text):
    with refused("bad-amount.count", name=text):
        typed_count(text, "field")


@given(st.integers(-(10**9), 10**9), st.integers(0, 12))
def test_what_a_field_is_filled_with_reads_back(digits, places):
    number = float(f"{digits}e-{places}")
    assert typed_number(as_typed(number), "field") == number
