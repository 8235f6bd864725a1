"""Amounts mean what was typed, or are asked about."""

from pathlib import Path
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outroll.app.runs.commands import call_for
from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.typed import as_typed, decimal_mark, settled, typed_count, typed_number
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
        ("1.200", "8", "bad-amount.ambiguous", {"large_number": "1,200", "small_number": "1.2"}),
        ("1,234", "8", "bad-amount.ambiguous", {"large_number": "1234", "small_number": "1.234"}),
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


@pytest.mark.parametrize(
    ("text", "languages", "span", "meant"),
    [
        ("80,000", "", (10_000, 170_000), 80_000),
        ("80,000", "de-DE,de;q=0.9,en;q=0.8", (10_000, 170_000), 80_000),
        ("200.000", "en-US", (10_000, 170_000), 200_000),
        ("1.234", "de", (0.5, 3), 1.234),
        ("1.500", "en", (0.5, 3), 1.5),
        ("40,000", "en-US,en;q=0.9", (0, 170_000), 40_000),
        ("€40.000", "de-DE,de;q=0.9,en;q=0.8", None, 40_000),
        ("1,234", "fr", None, 1.234),
        ("1.234", "en-GB", None, 1.234),
        ("8,50", "en", None, 8.5),
        # These are asked about.
        ("40,000", "", None, None),
        ("40,000", "*", (0, 170_000), None),
        ("40,000", "de", None, None),
        ("1.200", "en", None, None),
        ("400,000", "en", (0, 5000), None),
        ("1.234", "en-US,de;q=0.8", None, None),
        ("1.234", "de-CH,de", None, None),
    ],
)
def test_a_range_or_a_language_settles_a_number(text, languages, span, meant):
    text = settled(text, decimal_mark(languages), span)
    if meant is None:
        with refused("bad-amount.ambiguous"):
            typed_number(text, "field")
    else:
        assert typed_number(text, "field") == meant


def test_a_language_has_the_decimal_mark_that_the_browser_gives_it(browser):
    languages = [a + b for a in ascii_lowercase for b in ascii_lowercase]
    languages += ["de-AT", "de-CH", "en-IN", "en-ZA", "es-AR", "es-ES", "es-MX", "es-US", "pt-BR"]
    known = {one: mark for one in languages if (mark := decimal_mark(one))}
    with browser.new_page() as page:
        theirs = page.evaluate("tags => tags.map(tag => 1.5.toLocaleString(tag)[1])", list(known))
    assert len(known) > 30 and list(known.values()) == theirs


@pytest.mark.parametrize(("text", "top"), [("1,000", "1000"), ("2,5%", "2,5%"), (" ", "flagged")])
def test_how_many_to_call_may_part_its_thousands(text, top):
    model = Run(Path(), "", "", "", Command.TRAIN)
    calls = Run(Path(), "", "", "", Command.SCORE, settings=Settings(top=text))
    assert call_for(calls, model)[1]["top"] == top
