"""The one formatter, and the page's script that has to agree with it."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from outroll.messages import numbers
from outroll.report import page
from outroll.report.page.filters import decimal
from outroll.report.page.theme import Theme
from outroll.stats.intervals.estimate import Estimate

SIZES = [float(x) for x in 10 ** np.random.default_rng(0).uniform(-8, 8, 400)]
TIES = [0.0625, 0.125, 0.1875, 0.3125, 2.5, 12.25, 12.35, 100.5, 101.5, 1000.5, 0.0015, 0.1235]
EDGES = [0.0, 1e-6, 0.0004, 0.000999, 0.001, 0.1, 0.9994, 0.9995, 0.9996, 1.0, 99.96, 100.0, 1e6]
VALUES = [*SIZES, *TIES, *EDGES]
SHARES = [share for x in VALUES if x <= 1 for share in (x, 1 - x)]
SIGNED = [*VALUES, *(-x for x in VALUES if x)]


@pytest.mark.parametrize("digits", range(4))
def test_only_none_shows_as_0_and_only_all_as_100_percent(digits):
    for share in SHARES:
        for text in numbers.percentage(share, digits), numbers.stated_percentage(share):
            if text[0] not in "<>":
                assert (float(text[:-1]) in (0, 100)) == (share in (0, 1)), share


def test_examples():
    assert [numbers.percentage(0.9996, digits) for digits in (0, 1, 2)] == [
        *(">99%", ">99.9%", "99.96%")
    ]
    assert [numbers.p_number(p) for p in (None, 0.0009, 0.001)] == ["–", "<0.001", "0.001"]
    assert numbers.ends(Estimate(1, 0.99991, 0.99999)) == "0.9999 to 1.0000"
    assert numbers.span(Estimate(0.5), numbers.percentage) == ""


def test_a_threshold_can_be_typed_back_unless_it_is_marked_as_rounded():
    for threshold in SIGNED:
        assert float(numbers.threshold_text(np.float64(threshold))) == threshold
        short = numbers.short_threshold(threshold)
        assert short.startswith("≈") or float(short) == threshold


@pytest.mark.parametrize(
    ("call", "currency", "spell", "values"),
    [
        ("percent(x)", None, numbers.percentage, SHARES),
        ("decimal(x)", None, decimal, SIGNED),
        ("amount(x)", None, numbers.amount, VALUES),
        ("money(x)", None, Theme().money, SIGNED),
        ("money(x, true)", "€", lambda x: Theme(currency="€").money(x, True), SIGNED),
        ("exactNumber(x)", None, numbers.threshold_text, [*SIGNED, 1e16, 1.5e21]),
        ("shortNumber(x)", None, numbers.short_threshold, SIGNED),
    ],
)
def test_the_script_of_the_page_agrees(call, currency, spell, values):
    # Playwright brings a Node of its own.
    driver = Path(pytest.importorskip("playwright").__file__).with_name("driver")
    node = shutil.which("node", path=driver) or pytest.skip("Playwright has no Node here")
    script = Path(page.__file__).with_name("assets").joinpath("format.js").read_text("utf-8")
    program = f"""const payload = {json.dumps({"currency": currency or ""})};
        {script}
        console.log(JSON.stringify({json.dumps(values)}.map((x) => {call})));"""
    done = subprocess.run([node], input=program.encode(), capture_output=True, check=True)
    assert json.loads(done.stdout) == list(map(spell, values))
