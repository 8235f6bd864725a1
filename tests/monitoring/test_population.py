import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import outroll
from outroll.monitoring.drift.psi import stability_index
from outroll.tables.bands.cutting import bands_of, count_in_bands
from tests.monitoring.samples import by_hand, model, shift_of, shoppers
from tests.samples import codes


def only(before, now, **options):
    [shift] = outroll.check({"x": before}, {"x": now}, **options).population.columns
    return shift


def test_the_index_of_a_category_matches_a_hand_calculation():
    shift = only(np.repeat(list("abc"), [500, 300, 200]), np.repeat(list("abc"), [100, 150, 250]))
    # (0.2 − 0.5) ln(0.2 / 0.5) + 0 + (0.5 − 0.2) ln(0.5 / 0.2), less 2 × (1/1000 + 1/500)
    assert shift.uncorrected_psi == pytest.approx(0.549774, abs=1e-6)
    assert shift.psi.value == pytest.approx(0.543774, abs=1e-6)
    assert (shift.verdict, shift.summary) == ("changed", "x: now 50% c, was 20%")


def test_numbers_are_cut_at_the_deciles_and_gaps_are_a_band():
    rng = np.random.default_rng(0)
    before, now = rng.normal(size=1000), rng.normal(0.4, 1.2, 700)
    edges = [-np.inf, *np.sort(before)[99:900:100], np.inf]
    counts = ([*pd.cut(x, edges).value_counts(), gaps] for x, gaps in ((before, 50), (now, 90)))
    shift = only(np.append(before, [np.nan] * 50), np.append(now, [np.nan] * 90))
    assert (shift.uncorrected_psi, shift.psi.value) == pytest.approx(by_hand(*counts))


def test_the_interval_inverts_the_noncentral_chi_square():
    before, now = np.array([2500, 2500, 2500, 2500]), np.array([2300, 2400, 2600, 2700])
    index, plain = stability_index(before, now, 0.9)
    tails = [stats.ncx2.cdf(plain / 2e-4, 3, end / 2e-4) for end in (index.low, index.high)]
    assert tails == pytest.approx([0.95, 0.05], abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 30)), min_size=1, max_size=8))
def test_any_counts_give_a_finite_index_that_is_the_same_both_ways(pairs):
    before, now = np.array([(1, 1), *pairs]).T
    (one, _), (other, _) = stability_index(before, now, 0.99), stability_index(now, before, 0.99)
    assert 0 <= one.low <= one.value <= one.high < np.inf
    assert (one.low, one.high) == pytest.approx((other.low, other.high))


@given(st.lists(st.floats(), max_size=30), st.sets(st.floats(-2, 2), max_size=4))
def test_counting_by_comparison_is_looking_each_number_up(numbers, edges):
    numbers, edges = np.array(numbers), np.array(sorted(edges))
    looked_up = np.bincount(bands_of(numbers, edges, "edges"), minlength=len(edges) + 2)
    assert count_in_bands(numbers, edges).tolist() == looked_up.tolist()


def test_a_slight_shift_in_a_million_rows_is_the_same():
    rng = np.random.default_rng(0)
    shift = only(rng.normal(size=10**6), rng.normal(0.03, 1, 10**6))
    assert shift.verdict == "same"
    assert 0 < shift.psi.low < 0.03**2 * 0.96 < shift.psi.high < 0.002


def test_few_rows_decide_nothing_however_well_they_agree():
    values = np.arange(30.0) % 10
    assert only(values, values).verdict == "undecided"


@pytest.mark.parametrize(
    ("before", "now", "summary"),
    [
        ([1.5, 2.5] * 500, [1.5, 2.5, None] * 300, "x: now 33% empty, was 0%"),
        (["a", "b"] * 500, ["a", "b", "z"] * 300, "x: now 33% z (new), was 0%"),
        (
            ["a", "b"] * 500,
            ["a", "y", "z", "z"] * 200,
            "x: now 75% new values such as z, y, was 0%",
        ),
        ([1] * 970 + [0] * 30, [1, 0] * 400, "x: now 50% up to 0, was 3%"),
        ([1] * 970 + [0] * 30, [1, 2] * 400, "x: now 50% over 1, was 0%"),
        ([0] * 900 + [1] * 100, [0, -1] * 400, "x: now 50% under 0, was 0%"),
        ([7] * 500, [7, 8] * 400, "x: now 50% over 7, was 0%"),
        ([None] * 500, ["a", None] * 400, "x: now 50% a (new), was 0%"),
        (list("abcde") * 200, list("bcde") * 200, "x: now 0% a, was 20%"),
    ],
)
def test_gaps_new_values_and_levels_count(before, now, summary):
    shift = only(before, now)
    assert (shift.verdict, shift.summary) == ("changed", summary)


def test_a_small_reference_is_not_blamed_for_the_values_it_had_to_lack():
    towns, rng = np.char.add("t", np.arange(60).astype(str)), np.random.default_rng(1)
    shift = only(rng.choice(towns, 35), rng.choice(towns, 20_000))
    assert shift.bands[-1].now > 0.5
    assert shift.verdict == "undecided"


def test_one_of_many_categories_that_takes_over_is_caught_in_few_rows():
    towns, rng = np.char.add("t", np.arange(200).astype(str)), np.random.default_rng(1)
    shift = only(rng.choice(towns, 10_000), np.append(rng.choice(towns, 40), ["t7"] * 60))
    assert shift.verdict == "changed"
    assert shift.summary.startswith("x: now 60% t7")


@pytest.mark.parametrize("by_model", [True, False])
def test_the_columns_that_move_the_score_come_first(by_model):
    new = shoppers(3000, 1, older=0.6).assign(idle=lambda table: table.idle + 3)
    check = outroll.check(model(), new) if by_model else outroll.check(shoppers(), new, score="p")
    assert [shift.column for shift in check.population.changed] == ["age", "idle"]
    assert shift_of(check, "idle").psi.value > shift_of(check, "age").psi.value
    rise = new.p.mean() - shoppers(100_000).p.mean()
    assert shift_of(check, "age").moves_score == pytest.approx(rise, abs=0.02)
    assert check.population.score.verdict == "changed"


def test_more_columns_widen_each_interval():
    before, now = shoppers(), shoppers(seed=1)
    alone = shift_of(outroll.check(before[["age"]], now), "age").psi
    among = shift_of(outroll.check(before, now), "age").psi
    assert among.value == alone.value
    assert among.high > alone.high


def test_ids_and_dates_of_a_table_are_left_out_and_a_lost_column_is_told():
    before = shoppers(5000).assign(day=np.datetime64("2024-01-01") + np.arange(5000) % 90)
    now = shoppers(5000, 1).assign(day=np.datetime64("2024-04-01"))
    whole, short = outroll.check(before, now), outroll.check(before, now.drop(columns="plan"))
    assert (whole.population.verdict, codes(whole)) == ("same", {"not-compared"})
    assert short.population.verdict == "undecided"
    assert "column-missing" in codes(short)
    assert (
        outroll.check(before, now.drop(columns="plan"), ignore="plan").population.verdict == "same"
    )


def test_ignore_takes_a_column_from_a_models_verdict():
    new = shoppers(3000, 1).assign(idle=lambda table: table.idle + 1)
    assert outroll.check(model(), new).population.verdict == "changed"
    assert outroll.check(model(), new, ignore="IDLE").population.verdict == "same"


def test_a_gap_counts_although_the_model_fills_it():
    new = shoppers(3000, 1)
    new.loc[::2, "idle"] = np.nan
    assert shift_of(outroll.check(model(), new), "idle").summary == "idle: now 50% empty, was 0%"
