"""Who is positive: bands, their sentences, and odds ratios."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

import outroll
from outroll.stats.calibration.logistic import sigmoid
from tests.training.samples import held_out, quick


def shoppers(rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    cars, age = rng.integers(0, 4, rows), rng.integers(20, 80, rows)
    region = rng.choice(["East", "North", "West"], rows, p=[0.2, 0.5, 0.3])
    log_odds = 1.5 * (cars == 0) - (age - 50) / 20 + (region == "East") - 2
    table = {"row_id": range(rows), "cars": cars, "age": age, "region": region}
    bought = np.where(rng.random(rows) < sigmoid(log_odds), "yes", "no")
    return pd.DataFrame(table | {"idle": rng.normal(size=rows), "bought": bought})


def inside(column, name):
    """The rows that a reader would take a band's name to mean."""
    if column.dtype.kind not in "if":
        return column.isin(name.split(" or "))
    ends = [float(number) for number in re.findall(r"-?[\d.]+", name)]
    if name.startswith("under"):
        return column < ends[0]
    if name.endswith("or more"):
        return column >= ends[0]
    return column.between(ends[0], ends[-1], "left" if "to under" in name else "both")


def drivers_of(run):
    return {driver.column: driver for driver in run.evaluation.training.drivers}


@pytest.mark.parametrize("fractions", [False, True])
def test_bands_hold_the_rows_that_their_names_say(tmp_path, fractions):
    table = shoppers()
    table["age"] = table.age + fractions * np.linspace(0, 1, len(table))
    run, scored = held_out(tmp_path, table)
    assert set(drivers_of(run)) == {"age", "cars", "region"}
    for column, driver in drivers_of(run).items():
        assert sum(band.rows for band in driver.bands) == len(scored)
        for band in driver.bands:
            rows = scored[inside(scored[column], band.name)]
            hits = int((rows.bought == "yes").sum())
            assert (band.rows, band.rate.value) == (len(rows), pytest.approx(hits / len(rows)))
            assert band.mean_score == pytest.approx(rows["Scored Probabilities"].mean())
            if hits > 3:
                wilson = stats.binomtest(hits, len(rows)).proportion_ci(method="wilson")
                assert (band.rate.low, band.rate.high) == pytest.approx(tuple(wilson))


def test_a_sentence_gives_the_rates_of_the_rows_that_it_names(tmp_path):
    run, scored = held_out(tmp_path, shoppers())
    for column, driver in drivers_of(run).items():
        pattern = rf"{column} is (.+): (\d+%) are 'yes', against (\d+%) where it is (.+)\."
        high, high_rate, low_rate, low = re.fullmatch(pattern, driver.summary).groups()
        for name, rate in (high, high_rate), (low, low_rate):
            assert f"{(scored.bought[inside(scored[column], name)] == 'yes').mean():.0%}" == rate
    assert drivers_of(run)["cars"].summary.startswith("cars is 0: ")
    assert "cars is 0: " in str(run)


def test_weights_and_prevalence_reach_the_rates(tmp_path):
    table = shoppers().assign(w=np.random.default_rng(1).uniform(1, 5, 3000))
    run, scored = held_out(tmp_path, table, weight="w", prevalence=0.02)
    is_yes = scored.bought == "yes"
    mass = scored.w / scored.w.groupby(is_yes).transform("sum") * np.where(is_yes, 0.02, 0.98)
    for band in drivers_of(run)["cars"].bands:
        rows = inside(scored.cars, band.name)
        assert band.rate.value == pytest.approx(np.average(is_yes[rows], weights=mass[rows]))


def test_a_column_that_only_acts_with_another_gets_no_direction():
    a, b, flip = np.random.default_rng(0).random((3, 1500)) < [[0.5], [0.5], [0.1]]
    run = quick({"a": a, "b": b, "y": a ^ b ^ flip}, "y", learners="boosted-trees")
    assert [driver.verdict for driver in drivers_of(run).values()] == ["undecided"] * 2
    assert "confirm no pattern of its own" in " ".join(str(run).split())


def test_gaps_and_weekdays_are_named():
    rng = np.random.default_rng(0)
    day, is_empty = np.datetime64("2023-01-01") + rng.integers(0, 700, 2000), rng.random(2000) < 0.2
    y = rng.random(2000) < sigmoid(2.5 * ~np.is_busday(day) + 2.5 * is_empty - 2)
    table = {"day": day, "spend": np.where(is_empty, np.nan, rng.random(2000)), "y": y}
    drivers = drivers_of(quick(table, "y", learners="tree"))
    assert drivers["day"].summary.startswith("day (weekday) is Saturday to Sunday: ")
    assert drivers["spend"].summary.startswith("spend is empty: ")


@pytest.mark.parametrize("overlap", [0, 1])
def test_odds_ratios_are_those_of_a_plain_logistic_regression(overlap):
    table = shoppers(1000).drop(columns="row_id")
    table["idle"] += overlap * table.age  # A penalty would share age's effect out between them.
    run = quick(table, test=shoppers(300, seed=1), learners=[{"logistic": {"C": 0.01}}])
    terms = {
        ("age", "per 10"): table.age / 10,
        ("cars", "per 1"): table.cars,
        ("region", "'East' against 'North'"): table.region == "East",
        ("region", "'West' against 'North'"): table.region == "West",
    }
    matrix = np.column_stack([*terms.values(), table.idle, np.ones(len(table))]).astype(float)
    peer = LogisticRegression(C=1e9, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    chance = peer.fit(matrix, table.bought).predict_proba(matrix)[:, 1]
    errors = np.sqrt(np.diag(np.linalg.inv(matrix.T * chance * (1 - chance) @ matrix)))
    found = {(one.column, one.term): one.ratio for one in run.evaluation.training.odds_ratios}
    for term, slope, error in zip(terms, peer.coef_[0], errors, strict=False):
        ratio, expected = found[term], np.exp(slope + error * np.array([0, -1.96, 1.96]))
        assert [ratio.value, ratio.low, ratio.high] == pytest.approx(expected, rel=0.001)
    assert "'East' against 'North'" in run.evaluation.to_text(full=True)


def test_an_odds_ratio_that_the_rows_cannot_settle_is_left_out():
    table = shoppers().drop(columns="row_id")
    table["total"] = table.cars + table.idle
    table["tariff"] = np.where(table.region == "West", "none", np.resize(["flat", "timed"], 3000))
    decliners = table.index[(table.bought == "no") & (table.region == "North")]
    table.loc[decliners[:60], "region"] = "Sea"
    ratios = quick(table).evaluation.training.odds_ratios
    assert [one.column for one in ratios] == ["age", "region", "tariff"]
    assert ratios[1].term == "'East' against 'North'"
    assert "none" not in ratios[2].term


def test_percentages_are_spoken_of_as_such(tmp_path):
    table = shoppers().drop(columns="row_id")
    table["discount"] = table.pop("cars").map({0: "20%", 1: "10%", 2: "5%", 3: "0"})
    run = quick(table, save=tmp_path / "m")
    assert drivers_of(run)["discount"].summary.startswith("discount is 20%: ")
    assert run.evaluation.training.odds_ratios[-1].term == "per 1%"
    outroll.load(tmp_path / "m").score(table, tmp_path / "list.csv", reasons=1)
    assert "More likely: discount is 20%" in set(pd.read_csv(tmp_path / "list.csv")["Reason 1"])


def test_copies_in_a_cluster_do_not_narrow_an_odds_ratio():
    def width(table, **options):
        ratios = quick(table, test=test, **options).evaluation.training.odds_ratios
        [ratio] = [one.ratio for one in ratios if one.column == "age"]
        return np.log(ratio.high / ratio.low)

    once, test = shoppers(600), shoppers(100, seed=1).assign(row_id=range(-100, 0))
    copies = pd.concat([once] * 4)
    assert width(copies, cluster="row_id") == pytest.approx(width(once), rel=0.15)


def test_a_few_heavy_rows_widen_an_odds_ratio_as_the_one_step_jackknife_does():
    rng = np.random.default_rng(3)
    x, mass = rng.normal(size=(2, 300)), rng.lognormal(0, 1.5, 300)
    y = rng.random(300) < sigmoid(x[0] - 1)
    table = {"a": x[0], "b": x[1], "mass": mass, "y": y}
    run = quick(table, "y", test={**table, "a": -x[0]}, weight="mass")
    ratio = run.evaluation.training.odds_ratios[0]

    matrix = np.column_stack([*x, np.ones(300)])
    peer = LogisticRegression(C=1e9, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    chance = peer.fit(matrix, y, mass).predict_proba(matrix)[:, 1]

    def newton_step_without(row):
        kept = mass * (np.arange(300) != row)
        information = matrix.T * kept * chance * (1 - chance) @ matrix
        return np.linalg.solve(information, matrix.T @ (kept * (y - chance)))[0]

    moves = np.array([newton_step_without(row) for row in range(300)])
    degrees = 3 * (moves**2).sum() ** 2 / (moves**4).sum()
    reach = stats.t.ppf(0.975, degrees) * (moves**2).sum() ** 0.5
    step = float(ratio.term.removeprefix("per "))
    assert np.log(ratio.ratio.high / ratio.ratio.low) / step == pytest.approx(2 * reach, rel=0.005)
