"""What is expected, what came, and what to do."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import outroll
from tests.monitoring.samples import model, shoppers
from tests.samples import codes, confusion, delong_variance, pair_credits


def against_table(new, before=None, **options):
    before = shoppers(8000) if before is None else before
    return outroll.check(before, new, label="bought", score="p", **options)


def figures(check):
    found = check.performance
    return found.auc, found.difference, found.confusion, found.gain, found.expected


def test_the_difference_is_the_unpaired_delong_test():
    tables = [shoppers(rows, seed).round({"p": 1}) for rows, seed in ((150, 1), (90, 2))]
    credits = [pair_credits((t.bought == "yes").to_numpy(), t.p.to_numpy()) for t in tables]
    then, now = map(delong_variance, credits)
    statistic = (credits[1].mean() - credits[0].mean()) / np.sqrt(then + now)
    degrees = (then + now) ** 2 / (then**2 / 149 + now**2 / 89)
    found = against_table(tables[1], tables[0]).performance
    assert found.statistic == pytest.approx(statistic)
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(statistic), degrees))


def test_women_against_men_in_asah_as_proc_has_it(shared):
    table = pd.read_csv(shared / "data/scores/aSAH.csv")
    men, women = (table[table.gender == gender] for gender in ("Male", "Female"))
    found = outroll.check(men, women, label="outcome", score="s100b", positive="Poor").performance
    figures = found.auc.value, found.reference_auc.value, found.statistic
    assert figures == pytest.approx((0.72, 0.772727, -0.501881), abs=1e-6)


def test_both_telco_cases_are_caught(shared):
    table = pd.read_csv(shared / "data/tables/telco_churn.csv").sample(frac=1, random_state=0)
    trained, new = outroll.train(table[:5000], "Churn", learners="logistic").model, table[5000:]
    calm = outroll.check(trained, new)
    assert calm.population.verdict == "same"
    assert calm.performance.verdict != "worse"

    moved = new.assign(Contract="Month-to-month", tenure=new.tenure // 4)
    moved = outroll.check(trained, moved.assign(MonthlyCharges=new.MonthlyCharges * 1.25))
    named = {shift.column: shift.summary for shift in moved.population.changed}
    assert set(named) == {"Contract", "tenure", "MonthlyCharges"}
    assert named["Contract"] == "Contract: now 100% Month-to-month, was 56%"

    rng, labels = np.random.default_rng(0), new.Churn.to_numpy().copy()
    some = rng.random(len(new)) < 0.35
    labels[some] = rng.permutation(labels[some])
    scrambled = outroll.check(trained, new.assign(Churn=labels))
    assert (scrambled.population.verdict, scrambled.performance.verdict) == ("same", "worse")
    # No model can learn noise.
    assert scrambled.advice.reason == "a new model does no better"
    assert scrambled.advice.cause == "behaviour"


def test_a_models_figures_are_those_of_evaluate_at_its_threshold_and_values(tmp_path):
    model().save(tmp_path / "m.outroll")
    new = shoppers(3000, 1)
    found = outroll.check(tmp_path / "m.outroll", new).performance
    scores = model().predict_proba(new)
    best = outroll.evaluate(new.bought, scores, threshold=0.2, value="tp=20,fp=-5").best
    assert found.confusion == confusion((new.bought == "yes").to_numpy(), scores, 0.2)
    assert (found.auc, found.gain) == (best.auc, best.money.gain)
    assert found.calibration.slope == best.calibration.slope
    assert found.reference_auc.value == model().held_out["auc"]["value"]


def test_values_for_each_row_reach_the_forecast_and_the_outcome():
    new = shoppers(6000, 1)
    check = outroll.check(model(), new, value="tp=0.5*age,fp=-6,fn=-1", threshold=0.3)
    flagged, bought = model().predict_proba(new) >= 0.3, new.bought == "yes"

    def profit(chance):
        return np.where(flagged, chance * new.age / 2 - 6 * (1 - chance), -1 * chance).sum()

    assert check.performance.profit.value == pytest.approx(profit(bought))
    assert check.expected.profit.low < profit(new.p) < check.expected.profit.high
    assert check.expected.profit.value == pytest.approx(profit(new.p), rel=0.06)


def test_without_outcomes_in_the_reference_the_forecast_sums_the_probabilities():
    new = shoppers(1500, 1, older=0.5)
    check = outroll.check(shoppers(), new, score="p", threshold=0.4, ignore="bought")
    p, flagged = new.p.to_numpy(), new.p.to_numpy() >= 0.4
    both = np.repeat([1, 0], len(p)), np.tile(p, 2)
    expected = check.expected
    assert expected.flagged == flagged.sum()
    assert expected.positives.value == pytest.approx(p.sum(), rel=1e-3)
    assert expected.precision.value == pytest.approx(p[flagged].mean(), rel=1e-3)
    assert expected.recall.value == pytest.approx(p[flagged].sum() / p.sum(), rel=1e-3)
    auc = roc_auc_score(*both, sample_weight=np.append(p, 1 - p))
    assert expected.auc.value == pytest.approx(auc, abs=1e-3)
    reach = (expected.positives.high - expected.positives.low) / 2
    assert reach == pytest.approx(1.96 * np.sqrt(p @ (1 - p)), rel=0.1)
    assert "unchecked-probabilities" in codes(check)


@pytest.mark.parametrize("told", [np.sqrt, lambda p: 500 + 80 * np.log(p)])
def test_scores_that_are_no_true_probabilities_are_calibrated_on_the_reference(told):
    before, new = shoppers(20_000), shoppers(20_000, 1, older=0.7)
    check = against_table(new.assign(p=told(new.p)), before.assign(p=told(before.p)))
    assert check.expected.positives.value == pytest.approx(new.p.sum(), rel=0.03)
    assert check.advice.action == "nothing"


def test_scores_that_are_no_probabilities_foresee_nothing_without_outcomes():
    check = outroll.check(shoppers(), shoppers(seed=1), score="age")
    assert (check.expected, check.threshold, check.performance) == (None, None, None)


@pytest.mark.parametrize(
    ("change", "verdicts"),
    [
        ({}, ("same", "holds", "nothing", None)),
        ({"older": 0.6}, ("changed", "holds", "nothing", "customers")),
        ({"weight": 0.5}, ("same", "worse", "train again", "behaviour")),
        ({"keener": 0.7}, ("same", "worse", "move the threshold", "behaviour")),
    ],
)
def test_the_advice_tells_customers_from_behaviour(change, verdicts):
    check = against_table(shoppers(20_000, 1, **change), shoppers(20_000))
    advice = check.advice
    found = check.population.verdict, check.performance.verdict, advice.action, advice.cause
    assert found == verdicts


def test_customers_who_are_harder_to_tell_apart_are_no_reason_to_train_again():
    new = shoppers(30_000, 1)
    check = outroll.check(model(), new[new.age.between(38, 52)])
    assert check.performance.verdict == "worse"
    assert (check.advice.action, check.advice.cause) == ("nothing", "customers")
    assert "harder to tell apart" in " ".join(check.to_text().split())


def test_the_threshold_that_is_advised_earns_more():
    new = shoppers(20_000, 1, keener=-1.2)
    check = outroll.check(model(), new)
    assert check.advice.threshold == pytest.approx(1 / (1 + 4 * np.exp(-1.2)), abs=0.03)
    moved = outroll.check(model(), new, threshold=check.advice.threshold)
    assert moved.performance.profit.value > 1.2 * check.performance.profit.value


def test_the_margin_decides_what_holds():
    new = shoppers(20_000, 1, weight=0.8)
    narrow, wide = (against_table(new, margin=margin).performance for margin in (0.02, 0.1))
    assert (narrow.verdict, wide.verdict) == ("worse", "holds")
    assert -0.1 < wide.difference.low < wide.difference.high < 0


def test_outcomes_that_are_not_in_are_counted_and_the_rest_are_judged():
    new = shoppers(3000, 1)
    check = outroll.check(model(), new.assign(bought=new.bought.where(new.index < 1000)))
    alone = outroll.check(model(), new[:1000])
    assert (check.rows, check.pending, check.expected.rows) == (3000, 2000, 3000)
    assert figures(check) == figures(alone)
    assert "outcomes-pending" in codes(check)


def test_no_outcome_or_one_class_so_far_is_no_error():
    new = shoppers(300, 1)
    for table in new.drop(columns="bought"), new.assign(bought=None):
        check = outroll.check(model(), table)
        assert (check.to_dict()["performance"], check.pending) == (None, 300)
    check = outroll.check(model(), new[:3].assign(bought="no"))
    assert (check.performance.verdict, check.performance.auc.value) == ("undecided", None)
    assert "all of one class" in check.to_text()


def test_outcomes_from_a_second_table_are_joined_by_id():
    new = shoppers(3000, 1)
    known = new[["id", "bought"]][:2000].sample(frac=1, random_state=0)
    joined = outroll.check(model(), new.drop(columns="bought"), outcomes=known, id="id")
    assert joined.pending == 1000
    assert figures(joined) == figures(outroll.check(model(), new[:2000]))


def test_another_spelling_of_yes_and_no_is_read_alike():
    new = shoppers(500, 1)
    usual = outroll.check(model(), new).performance
    assert outroll.check(model(), new.assign(bought=new.bought == "yes")).performance == usual
    flipped = outroll.check(model(positive="no"), new.assign(bought=1 * (new.bought == "yes")))
    assert flipped.performance.positives == 500 - usual.positives


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ({"yes": 9, "no": 3}, {"positive": ">=7"}),
        ({"yes": "won", "no": "lost"}, {"positive": "won", "negative": "rest"}),
        ({"yes": "x", "no": None}, {"negative": "blank"}),
    ],
)
def test_a_model_remembers_how_its_label_was_read(values, options):
    before, new = (t.assign(bought=t.bought.map(values)) for t in (shoppers(600), shoppers(300, 1)))
    trained = outroll.train(before, "bought", learners="logistic", **options).model
    positives = (shoppers(300, 1).bought == "yes").sum()
    for check in outroll.check(trained, new), against_table(new, before, **options):
        assert (check.performance.positives, check.pending) == (positives, 0)


def test_rows_without_a_score_are_a_band_and_are_not_judged():
    new = shoppers(3000, 1)
    check = against_table(new.assign(p=new.p.where(new.index % 2 == 0)))
    assert check.population.score.summary == "The score: now 50% empty, was 0%"
    assert figures(check)[:-1] == figures(against_table(new[::2]))[:-1]
    assert (check.advice.reason, check.advice.columns) == ("broken columns", ("p",))
    assert "rows-dropped" in codes(check)


def test_scores_on_another_scale_are_told_and_get_no_threshold():
    new = shoppers(3000, 1)
    check = against_table(new.assign(p=100 * new.p))
    assert "out-of-range" in codes(check)
    assert check.advice.threshold is None
    assert "see whether the scores are made as before" in " ".join(check.to_text().split())
    assert outroll.check(shoppers(), new.assign(p=100 * new.p), score="p").expected is None


def test_a_fall_that_only_the_scores_explain_is_not_put_down_to_the_customers():
    before, new = shoppers(8000), shoppers(8000, 1, weight=0)
    told = np.where(new.plan == "plus", 0.33, 0.18)
    check = against_table(new.assign(p=told), before)
    assert (check.performance.verdict, check.advice.action) == ("worse", "train again")


@pytest.mark.parametrize("classes", [(1, 0), ("yes", "no")])
def test_a_confidence_in_the_predicted_class_is_never_summed_as_it_is(classes):
    def exported(table):
        predicted = np.where(table.p > 0.5, *classes)
        return {"prediction_label": predicted, "prediction_score": np.maximum(table.p, 1 - table.p)}

    new = shoppers(2000, 1)
    check = outroll.check(exported(shoppers()), exported(new), score="prediction_score")
    assert check.expected.positives.value == pytest.approx(new.p.sum(), rel=1e-3)
