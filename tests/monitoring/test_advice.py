"""Each kind of trouble gets the advice that mends it, and gets it once."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import outroll
from tests.monitoring.samples import model, shift_of, shoppers
from tests.samples import codes


def told(check):
    return check.advice.action, check.advice.reason


def met(check):
    return [requirement.met for requirement in check.requirements]


def fewer_buyers(table):
    return table.assign(bought=table.bought.where(table.index % 2 == 0, "no"))


# The three things that can fail


def test_the_bank_s_model_loses_money_although_its_auc_holds(shared):
    past, later = (pd.read_csv(shared / f"data/campaigns/bank_{n}.csv") for n in ("past", "q2"))
    options = {"value": "tp=100,fp=-8", "threshold": "profit", "learners": "logistic"}
    trained = outroll.train(past.drop(columns="date"), "deposit", **options).model
    check = outroll.check(trained, later, require=["holds", "worth-it"])
    assert (check.performance.parts.money, met(check)) == ("worse", [False, False])
    assert check.advice.action == "train again"

    unknown = outroll.check(trained, later.drop(columns="deposit"))
    assert unknown.expected.positives.high < (later.deposit == "yes").sum()
    assert "poutcome" in unknown.expected.beyond and "beyond-forecast" in codes(unknown)


@pytest.mark.parametrize(
    ("change", "value", "failed"),
    [
        ({}, None, []),
        ({"keener": 0.6}, "tp=8,fp=-5", ["positives"]),
        ({}, "tp=20,fp=-1", ["money"]),
        ({"weight": 0.5, "keener": 0.2}, None, ["ranking"]),
    ],
)
def test_holds_needs_all_three(change, value, failed):
    new = shoppers(6000, 1, **change)
    check = outroll.check(model(), new, value=value, margin=0.04, require="holds")
    parts = check.performance.parts.to_dict()
    assert parts.pop("grades") is None
    assert [name for name, part in parts.items() if part != "holds"] == failed
    assert (check.performance.verdict, check.passed) == ("worse" if failed else "holds", not failed)


def test_a_model_that_never_beat_dice_does_not_still_work():
    def noise(seed):
        table = shoppers(6000, seed)
        return table.assign(bought=table.bought.to_numpy()[::-1])

    useless = outroll.train(noise(1), "bought", learners="logistic", ignore="p").model
    check = outroll.check(useless, noise(2), margin=0.1, require="holds")
    assert check.performance.difference.low > -0.1
    assert (check.passed, *told(check)) == (False, "stop using the model", "no better than dice")
    assert outroll.check(useless, shoppers(3000, 3)).advice.action == "train again"


def test_a_budget_is_judged_against_dice_and_its_threshold_stays():
    limited = model(threshold="top=10%", value="tp=20,fp=-1")
    check = outroll.check(limited, shoppers(3000, 1, keener=1), require="worth-it")
    assert (check.passed, *told(check)) == (True, "nothing", "the threshold fits")
    assert not outroll.check(
        limited, shoppers(3000, 1), value="tp=1,fp=-9", require="worth-it"
    ).passed


# Comfort needs evidence


@pytest.mark.parametrize(
    ("outcomes", "reason"),
    [
        (lambda y: "no", "a class has vanished"),
        (lambda y: "yes", "a class has vanished"),
        (lambda y: y.where(y.index < 30, "no"), "a class has vanished"),
        (lambda y: y.map({"yes": "no", "no": "yes"}), "swapped outcomes"),
        (lambda y: y.to_numpy()[::-1], "unrelated outcomes"),
    ],
)
def test_broken_outcomes_are_not_learnt_from(outcomes, reason):
    new = shoppers(3000, 1)
    check = outroll.check(model(), new.assign(bought=outcomes(new.bought)), require="holds")
    assert (check.passed, *told(check)) == (False, "mend the table", reason)


def debtors(seed, share=0.06):
    rng, table = np.random.default_rng(seed), shoppers(4000, seed).drop(columns="p")
    arrears = np.where(rng.random(4000) < share, rng.gamma(2, 50, 4000), 0).round(2)
    is_buyer = (table.bought == "yes") | (rng.random(4000) < arrears / 200)
    return table.assign(arrears=arrears, bought=np.where(is_buyer, "yes", "no"))


@pytest.mark.parametrize("factor", [100, 0.01])
def test_another_unit_in_a_column_that_is_mostly_zero(factor):
    trained, new = outroll.train(debtors(0), "bought", learners="logistic").model, debtors(1)
    assert outroll.check(trained, new).population.verdict == "same"
    broken = new.assign(arrears=new.arrears * factor)
    check = outroll.check(
        trained, broken, margin=0.2, require=["holds", "worth-it"], value="tp=9,fp=-5"
    )
    assert shift_of(check, "arrears").verdict == "changed"
    assert (*told(check), check.advice.columns) == (
        "mend the table",
        "broken columns",
        ("arrears",),
    )
    assert (met(check), check.performance.doubt) == ([False, False], "broken columns")
    assert outroll.check(trained, broken, ignore="arrears").advice.reason != "broken columns"


@pytest.mark.parametrize("factor", [100, 0.01])
def test_a_table_shows_that_even_in_two_rows_of_a_hundred(factor):
    before, new = debtors(0, 0.02), debtors(1, 0.02)
    assert outroll.check(before, new).population.verdict == "same"
    changed = outroll.check(before, new.assign(arrears=new.arrears * factor)).population.changed
    assert [shift.column for shift in changed] == ["arrears"]


def test_a_few_values_far_beyond_all_earlier_ones_are_a_change():
    new = shoppers(4000, 1)
    new.loc[:199, "age"] *= 12
    assert shift_of(outroll.check(model(), new), "age").verdict == "changed"


@pytest.mark.parametrize("stores", [300, 3000])
def test_a_column_of_many_codes_is_compared(stores):
    def table(letter, seed):
        numbers = np.random.default_rng(seed).integers(stores, size=6000)
        return {"store": np.char.add(letter, numbers.astype(str))}

    same, new = (outroll.check(table("N", 0), table(letter, 1)).population for letter in "NS")
    assert (same.verdict, new.verdict) == ("same", "changed")
    assert sum(band.now for band in same.columns[0].bands) == pytest.approx(1)
    assert len(same.columns[0].bands) <= 251


@pytest.mark.parametrize("stored", [np.float32, np.float16, lambda x: x.round(2)])
@pytest.mark.parametrize("step", [0.1, 1 / 3, 1 / 7])
def test_the_same_rows_at_another_precision_are_the_same(stored, step):
    table = shoppers(3000).assign(share=lambda t: (1 + t.index % 6) * step)
    rough = table.assign(share=stored(table.share.to_numpy()).astype(float))
    for before, now in (table, rough), (rough, table):
        assert shift_of(outroll.check(before[["share"]], now), "share").uncorrected_psi == 0


def test_so_they_are_for_a_model():
    table = shoppers(3000).assign(share=lambda t: (1 + t.index % 6) / 10)
    trained = outroll.train(table, "bought", learners="logistic", ignore="p").model
    assert outroll.check(trained, table.astype({"share": "float32"})).population.verdict == "same"


def test_ids_that_lost_their_zeros_are_joined_and_other_ids_are_to_be_mended():
    new = shoppers(600, 1).assign(id=[f"{n:05d}" for n in range(0, 10_200, 17)])
    rows, known = new.drop(columns="bought"), new[["id", "bought"]][::-1]
    joined = outroll.check(model(), rows, outcomes=known.astype({"id": int}), id="id")
    assert joined.performance == outroll.check(model(), new).performance

    others = known.assign(id=known.id.where(known.index < 200, "C" + known.id))
    failed = outroll.check(model(), rows, outcomes=others, id="id", margin=0.3, require="holds")
    assert (failed.passed, *told(failed)) == (False, "mend the table", "failed join")
    early = outroll.check(model(), rows, outcomes=known[:200], id="id")
    assert told(early) == ("wait for outcomes", "pending outcomes")


def test_without_outcomes_there_is_no_comfort_and_their_likely_column_is_named():
    new = shoppers(3000, 1).rename(columns={"bought": "sold"})
    check = outroll.check(model(), new)
    assert check.population.verdict == "same"
    assert (*told(check), check.advice.columns) == ("wait for outcomes", "no outcomes", ("sold",))
    assert outroll.check(model(), new, label="sold").performance.rows == 3000


def test_a_column_that_the_new_rows_lack_allows_no_comfort():
    given = {"label": "bought", "score": "p", "margin": 0.1}
    before, new = shoppers(4000), shoppers(4000, 1).drop(columns="plan")
    advice = outroll.check(before, new, **given).advice
    assert (advice.reason, advice.columns) == ("columns not compared", ("plan",))
    assert outroll.check(before, new, ignore="plan", **given).advice.reason == "all holds"


def test_outcomes_of_the_called_alone_neither_pass_nor_fail_the_model():
    new = shoppers(8000, 1)
    check = outroll.check(model(), new.assign(bought=new.bought.where(new.p > 0.3)))
    assert check.performance.difference.high < 0
    assert (check.performance.verdict, check.advice.reason) == ("undecided", "pending outcomes")


def test_a_period_without_outcomes_casts_no_doubt_on_the_others():
    months = [shoppers(3000, 1), shoppers(3000, 2).assign(bought=None)]
    given = {"margin": 0.05, "require": "holds"}
    assert outroll.check(model(), months, **given).passed
    assert not outroll.check(model(), pd.concat(months), **given).passed


def test_scores_that_were_never_checked_move_no_threshold_by_themselves():
    before, new = shoppers().drop(columns="bought"), fewer_buyers(shoppers(4000, 1))
    given = {"label": "bought", "score": "p"}
    check = outroll.check(before, new, **given)
    assert (check.performance.parts.positives, check.advice.action) == (
        "undecided",
        "give the values",
    )
    assert outroll.check(before, new, value="tp=9,fp=-1", **given).advice.threshold < 0.3


def test_an_undecided_verdict_says_what_is_ruled_out():
    check = outroll.check(model(), shoppers(1500, 2))
    assert (check.performance.verdict, *told(check)) == (
        "undecided",
        "nothing",
        "no sign of trouble",
    )
    bound = np.ceil(-100 * check.performance.difference.low) / 100
    assert f"more than {bound:g} is ruled out" in check.to_text()
    assert told(outroll.check(model(), shoppers(30, 1))) == (
        "wait for outcomes",
        "too few outcomes",
    )


# Advice is tried


def test_bike_buyers_who_are_all_15_years_older_need_a_new_model(shared):
    table = pd.read_csv(shared / "data/tables/BikeBuyer.csv").sample(frac=1, random_state=0)
    trained = outroll.train(table[:7000], "BikeBuyer", learners="boosted-trees").model
    advice = outroll.check(trained, table[7000:].eval("Age = Age + 15")).advice
    assert (advice.action, advice.trial.tried) == ("train again", "columns put back")


def test_a_column_that_has_come_to_matter_is_found_although_the_auc_holds():
    new, rng = shoppers(5000, 1), np.random.default_rng(0)
    odds = 1.9 * (new.age - 45) / 10 + (new.plan == "plus") - 1.9 + 1.3 * new.idle
    new["bought"] = np.where(rng.random(5000) < expit(odds), "yes", "no")
    check = outroll.check(model(), new, margin=0.04)
    trial, is_buyer = check.advice.trial, new.bought == "yes"
    assert (check.performance.verdict, check.advice.action) == ("holds", "train again")
    assert trial.model_auc == pytest.approx(roc_auc_score(is_buyer, model().predict_proba(new)))
    assert trial.auc == pytest.approx(roc_auc_score(is_buyer, odds), abs=0.005)


def test_copies_of_a_row_do_not_flatter_the_quick_model():
    trained = model(learners="boosted-trees")
    once = shoppers(150, 1, weight=0)
    check = outroll.check(trained, once.loc[once.index.repeat(8)])
    assert check.advice.trial.auc < 0.65


# Advice is given once


@pytest.mark.parametrize("value", ["tp=20,fp=-5", "tp=0.45*age,fp=-5", None])
def test_half_the_buyers_move_the_threshold_once(value):
    trained, new = model(value=value), fewer_buyers(shoppers(6000, 1))
    advice = outroll.check(trained, new).advice
    assert advice.action == "move the threshold" and 0.3 < advice.threshold < 0.5
    for table in new, fewer_buyers(shoppers(6000, 2)):
        again = outroll.check(trained, table, threshold=advice.threshold)
        assert again.advice.action in ("nothing", "wait for outcomes")


def test_a_threshold_of_unknown_aim_is_settled_by_the_values():
    trained, new = model(value=None, threshold=0.5), fewer_buyers(shoppers(6000, 1))
    assert outroll.check(trained, new, threshold=0.2).advice.action == "give the values"
    advice = outroll.check(trained, new, threshold=0.2, value="tp=20,fp=-5").advice
    assert advice.threshold == pytest.approx(0.4, abs=0.07)


@pytest.mark.parametrize(
    ("value", "instead"), [("tp=1,fp=-90", "nobody"), ("tp=900,fp=-1", "everybody")]
)
def test_a_model_that_cannot_pay_is_given_up(value, instead):
    advice = outroll.check(model(), shoppers(2000, 1), value=value).advice
    assert (advice.action, advice.instead) == ("stop using the model", instead)


# Rows that mislead


def best_of(table, share):
    scores = model().predict_proba(table)
    return table[scores >= np.quantile(scores, 1 - share)]


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5])
def test_the_top_of_a_list_does_not_condemn_a_model(share):
    check = outroll.check(model(), best_of(shoppers(10_000, 1), share))
    assert check.performance.difference < -0.05 and check.performance.verdict == "undecided"
    assert told(check) == ("wait for outcomes", "top of a list")


def test_the_top_of_a_list_still_shows_that_buyers_stay_away():
    check = outroll.check(model(), fewer_buyers(best_of(shoppers(10_000, 1), 0.1)))
    assert check.performance.parts.positives == "worse"


@pytest.mark.parametrize(("rows", "older"), [(40, 0), (400, 1), (400, 2), (100, 2)])
def test_customers_who_merely_score_higher_are_no_list(rows, older):
    doubts = [outroll.check(model(), shoppers(rows, s, older)).performance.doubt for s in range(5)]
    assert "top of a list" not in doubts


def test_a_column_that_gives_the_outcome_away_is_no_reason_to_train_again():
    new = shoppers(4000, 1)
    new["age"] = new.age.where((new.bought == "no") | (new.index % 3 > 0))
    advice = outroll.check(model(), new).advice
    assert (advice.action, advice.columns) == ("mend the table", ("age",))
    assert advice.reason == "a column gives the outcome away"


def test_a_loss_gets_a_stopgap_beside_the_advice_to_train_again():
    new = shoppers(4000, 1, weight=-1, keener=1)
    advice = outroll.check(model(), new).advice
    assert (advice.action, advice.instead) == ("train again", "everybody")


def test_no_comfort_while_the_positives_are_out_of_their_interval():
    checks = [outroll.check(model(), shoppers(3000, seed, keener=-0.27)) for seed in range(6)]
    unsure = [one for one in checks if one.performance.parts.positives == "undecided"]
    assert unsure and "nothing" not in {one.advice.action for one in unsure}
