import datetime

import numpy as np
import pandas as pd
import pytest

from outroll.model.encoding import encode_table
from outroll.model.features import DATE_PARTS, DateFeature
from outroll.tables.read.reading import open_table
from outroll.training.features.columns import choose_features
from tests.messages.checks import refused
from tests.training.samples import customers, fields, findings, quick

ROWS = 1000
rng = np.random.default_rng(0)


def choice_for(values, name="c", keep=()):
    table = open_table(pd.DataFrame({name: values, "x": np.arange(len(values)) % 7}))
    return choose_features(table, np.arange(len(table)) % 2 == 0, table.columns, keep)


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("CustomerID", rng.integers(0, 300, ROWS), "id-column"),
        ("cc", 11_000 + rng.permutation(18_000)[:ROWS], "id-column"),
        ("ref", [f"A-{n}" for n in range(ROWS)], "id-column"),
        ("note", [f"called about order {n}" for n in range(ROWS)], "free-text"),
        ("shop", [f"s{n % 400}" for n in range(ROWS)], "many-categories"),
        ("country", ["DE"] * ROWS, "constant-column"),
        ("year", [2024] * ROWS, "constant-column"),
        ("blank", [None] * ROWS, "constant-column"),
        ("gaps", [np.nan] * ROWS, "constant-column"),
    ],
)
def test_columns_with_nothing_to_learn_from_are_left_out_by_name(name, values, code):
    choice = choice_for(values, name)
    assert [feature.column for feature in choice.features] == ["x"]
    [finding] = choice.findings
    assert finding.code == code and finding.fields["columns"] == [name]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (rng.normal(size=ROWS), "number"),
        (rng.permutation(np.arange(20_000, 900_000))[:ROWS], "number"),  # incomes that never repeat
        (np.where(rng.random(ROWS) < 0.5, 1, np.nan), "number"),
        (rng.choice(["01234", "80331"], ROWS), "category"),
        (rng.random(ROWS) < 0.5, "category"),
        (rng.choice(["2024-01-05", "2024-03-09"], ROWS), "date"),
    ],
)
def test_other_columns_become_features(values, kind):
    assert choice_for(values).features[0].kind == kind


def test_keep_overrules_the_guess_at_an_id():
    assert choice_for(np.arange(ROWS), "store_id", keep=["store_id"]).left_out == []


def test_thousands_of_values_are_pooled():
    choice = choice_for([f"v{n}" for n in np.random.default_rng(0).zipf(1.2, 100_000)])
    assert len(choice.features[0].names) == 250 and "v1" in choice.features[0].names
    assert choice.findings[0].fields["named"] == 250


def test_of_a_half_empty_column_of_notes_only_its_presence_is_used():
    choice = choice_for([f"note {n}" if n % 2 else None for n in range(ROWS)])
    new = open_table({"c": ["anything", None, "else"]})
    assert encode_table(choice.features[:1], new).tolist() == [[0, 1, 0]]


def test_date_parts_match_the_calendar():
    seconds = np.random.default_rng(0).integers(-2e9, 4e9, 200)
    moments = [datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=int(s)) for s in seconds]
    encoded = DateFeature("d", 0, 0, None, tuple(DATE_PARTS)).encode(seconds.astype(float))
    expected = [
        (s / 86400, m.month, m.day, m.weekday(), m.hour)
        for s, m in zip(seconds, moments, strict=True)
    ]
    assert np.array_equal(np.transpose(encoded), expected)


def test_a_weekend_effect_is_learnt_from_dates():
    days = np.datetime64("2020-01-01") + np.random.default_rng(0).integers(0, 2000, 300)
    table = {"day": days.astype(str), "y": ~np.is_busday(days)}
    assert quick(table, "y", keep="day", learners=["tree"]).evaluation.best.auc.value == 1


def test_infinite_values_count_as_missing():
    with_gaps, infinite = customers(), customers().fillna({"spend": np.inf})
    run = quick(infinite)
    assert run.evaluation.best.auc == quick(with_gaps).evaluation.best.auc
    assert fields(run, "infinite-values")["column"] == "spend"


def test_a_stray_word_among_numbers_is_refused_with_both_remedies():
    table = customers().astype({"age": str})
    table.loc[17, "age"] = "forty"
    with refused("stray-cell", ("ignore", "age"), cell="forty", row=18):
        quick(table)
    assert "age" not in quick(table, ignore="age").model.columns


def test_a_table_without_usable_columns_says_why():
    with refused("no-features", column="customer_id", reason_word="an ID"):
        quick(customers()[["customer_id", "bought"]])
    with refused("no-features"):
        quick(customers()[["bought"]])


def test_codes_are_told_from_padded_amounts_and_from_few_answers():
    draw = np.random.default_rng(0)
    assert (
        choice_for(["n/a", *draw.choice(["01067", "80331"], ROWS)]).features[0].kind == "category"
    )
    assert (
        choice_for([f"{n:08}" for n in draw.integers(0, 9000, ROWS)]).features[0].kind == "number"
    )
    assert choice_for(draw.choice(["yes", "no"], ROWS), "Has ID").left_out == []


def test_keep_is_not_offered_again_for_text_that_never_repeats():
    [finding] = choice_for([f"K{n}" for n in range(ROWS)], keep=["c"]).findings
    assert finding.code == "many-categories" and not finding.remedies


def test_a_word_that_keeps_a_column_from_being_numbers_is_named():
    values = ["unknown" if n % 5 < 2 else str(n * 7 % 400) for n in range(ROWS)]
    finding = choice_for(values).findings[0]
    assert finding.code == "not-numbers" and finding.remedies == [("missing", "unknown")]


def test_the_columns_of_an_earlier_scoring_are_not_learnt_from(tmp_path):
    first = quick(customers(), scored=tmp_path / "scored.csv")
    again = quick(tmp_path / "scored.csv")
    assert again.model.columns == first.model.columns and findings(again, "earlier-scores")


@pytest.mark.filterwarnings("error")
def test_the_largest_floats_overflow_nothing():
    [feature, _] = choice_for([-1e308, 0.0, 1e308]).features
    assert (feature.low, feature.fill, feature.high) == (-1e100, 0, 1e100)
