"""Groups by an amount are a few bands, and codes stay as they are."""

import re

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused

ROWS = 900
RNG = np.random.default_rng(0)
AGE = RNG.integers(18, 81, ROWS)
SCORED = {"y": RNG.random(ROWS) < 0.4, "p": RNG.random(ROWS)}


def sizes(name, values, **options):
    evaluation = outroll.evaluate("y", "p", data=SCORED | {name: values}, by=name, **options)
    return {name: group.rows for name, group in evaluation.groups.items()}


def rows_named(name, values):
    """As a reader would take a band's name."""
    edges = [float(edge.replace(",", "")) for edge in re.findall(r"-?\d[\d,.]*", name)]
    if name.startswith("under"):
        return np.count_nonzero(values < edges[0])
    if name.endswith("or more"):
        return np.count_nonzero(values >= edges[0])
    is_below = values < edges[-1] if "under" in name else values <= edges[-1]
    return np.count_nonzero((values >= edges[0]) & is_below)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Age", AGE),
        ("tenure", AGE - 18),
        ("Income", RNG.lognormal(11, 0.5, ROWS).round(2)),
        ("Balance", RNG.normal(0, 3, ROWS)),
        ("Spent", RNG.lognormal(4, 1, ROWS) * (RNG.random(ROWS) < 0.3)),
        ("Reading", 1_000_000 + RNG.random(ROWS)),
    ],
)
def test_each_band_holds_the_rows_that_its_name_says(name, values):
    found = sizes(name, values)
    assert 2 <= len(found) <= 5 and sum(found.values()) == ROWS
    assert found == {band: rows_named(band, values) for band in found}


def test_edges_are_round_and_ascend():
    assert list(sizes("Age", AGE)) == ["under 30", "30 to 44", "45 to 59", "60 to 69", "70 or more"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Children", AGE % 12),
        ("Filiale", AGE - 17),
        ("StoreID", AGE * 7),
        ("dept_code", AGE * 7),
        ("PLZ", AGE * 1000),
        ("Kreis", [f"{age:04}" for age in AGE]),
    ],
)
def test_few_values_and_codes_stay(name, values):
    assert len(sizes(name, values)) == len(set(values))


def test_rows_too_few_for_two_bands_keep_their_values():
    evaluation = outroll.evaluate([0, 1] * 7, np.arange(14), by=np.arange(14) + 30)
    assert len(evaluation.groups) == 14


def test_empty_cells_and_a_code_for_them_are_in_no_band():
    ages = AGE.astype(float)
    ages[:30], ages[30:50] = np.nan, -9999
    found = sizes("Age", ages)
    assert (found.pop("(missing)"), found.pop("-9999")) == (30, 20)
    assert found == {band: rows_named(band, ages[50:]) for band in found}


def test_percentages_keep_their_sign():
    found = sizes("Discount", [f"{age}%" for age in AGE])
    assert all("%" in band for band in found)
    assert found == {band: rows_named(band.replace("%", ""), AGE) for band in found}


def test_a_word_among_many_amounts_is_refused_until_it_means_empty():
    incomes = ["unknown", *map(str, range(1000, 1000 + 7 * (ROWS - 1), 7))]
    with refused("too-many-groups", "missing"):
        sizes("Income", incomes)
    assert sizes("Income", incomes, missing="unknown")["(missing)"] == 1


def test_an_array_is_cut_like_a_column_unless_it_holds_names():
    def names(by):
        return list(outroll.evaluate(*SCORED.values(), by=by).groups)

    assert names(AGE) == names(pd.Series(AGE)) == list(sizes("Age", AGE))
    assert len(names(AGE.astype(str))) == len(names(pd.Series(AGE, dtype="category"))) == 63


def test_a_column_among_the_outcomes_is_cut_too():
    ids = np.arange(ROWS)
    outcomes = {"id": ids[::-1], "y": SCORED["y"][::-1], "Age": AGE[::-1]}
    scores = {"id": ids, "p": SCORED["p"]}
    joined = outroll.evaluate("y", "p", data=scores, outcomes=outcomes, id="id", by="Age")
    assert [(n, group.rows) for n, group in joined.groups.items()] == [*sizes("Age", AGE).items()]


def test_training_cuts_bands_unless_the_column_is_a_category():
    def names(**options):
        run = outroll.train(SCORED | {"Age": AGE}, "y", by="Age", learners="logistic", **options)
        return list(run.evaluation.groups)

    assert names() == list(sizes("Age", AGE))
    assert set(names(category="Age")) <= set(map(str, AGE))
