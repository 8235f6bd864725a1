"""Reading `--value`, where a cell may use a column."""

import json

import numpy as np
import pytest

from outroll.stats.money.cell_values import CellValues, Term
from tests.messages.checks import refused


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("120", Term(120)),
        ("9−8.5", Term(0.5)),
        ("0.3*Charges-Postage-1", Term(-1, 0.3, "Charges", more=((-1, "Postage"),))),
        ("120 - 8", Term(112)),
        ("0.3*Charges-10", Term(-10, 0.3, "Charges")),
        (" -10 + Charges * .3 ", Term(-10, 0.3, "Charges")),
        ("-Loan", Term(0, -1, "Loan")),
        ("1e-2*Yearly Income 2+1e3", Term(1000, 0.01, "Yearly Income 2")),
        ("2×Umsätze.neu−1", Term(-1, 2, "Umsätze.neu")),
        ("[2024]", Term(0, 1, "2024")),
        ("[inf]", Term(0, 1, "inf")),
        ("2*[net-worth, a=b [EUR]]]-1", Term(-1, 2, "net-worth, a=b [EUR]")),
        ("0*Charges+3", Term(3)),
    ],
)
def test_a_cell_is_read_written_and_saved(text, term):
    values = CellValues.parse(f"tp={text},fp=-1")
    assert values == CellValues(tp=term, fp=Term(-1)) == CellValues.parse({"TP": text, "fp": -1})
    assert values.columns == tuple(term.factors)
    assert CellValues.parse(str(values)) == values
    assert CellValues.from_dict(json.loads(json.dumps(values.to_dict()))) == values


@pytest.mark.parametrize(
    "text",
    ["", "a*b", "2a", "2 3", "a/2", "(a-1)*2", "a**2", "1e40*a", "nan", "[a", "print(1)"],
)
def test_anything_else_is_refused(text):
    with refused("bad-earnings.term", cell_word="tp"):
        CellValues.parse(f"tp={text},fp=-1")


def test_a_difference_that_is_also_a_name_needs_brackets():
    names = ["Sales", "Sales-2024", "e-mail"]
    with refused("ambiguous-value", bracketed_column="[Sales-2024]"):
        CellValues.parse("tp=2*Sales-2024").check_unambiguous(names)
    for clear in ("[Sales-2024]", "[Sales]-2024", "Sales-20245", "Sales-202"):
        CellValues.parse(f"tp={clear}").check_unambiguous(names)


@pytest.mark.parametrize("damage", [{"factor": float("nan")}, {"column": None}, {"column": 3}])
def test_a_damaged_form_is_not_taken(damage):
    saved = CellValues.parse("tp=a").to_dict()
    with pytest.raises(ValueError, match="tp"):
        CellValues.from_dict(saved | {"tp": saved["tp"] | damage})


def test_expected_gain_is_flagging_less_leaving():
    values = CellValues.parse("tp=0.5*a-10,fp=-10,fn=-b,tn=2")
    numbers = {"a": np.array([100, 40]), "b": np.array([4.0, 0.0])}
    flagged = [0.25 * 40 + 0.75 * -10, 0.5 * 10 + 0.5 * -10]
    left = [0.25 * -4 + 0.75 * 2, 0.5 * 0 + 0.5 * 2]
    gains = values.expected_gain(np.array([0.25, 0.5]), numbers)
    assert gains.tolist() == np.subtract(flagged, left).tolist()
