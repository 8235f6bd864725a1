"""Scores judged against a control group."""

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused
from tests.samples import codes


def trial(rows=3000, seed=0, effect=0.3):
    """A contact works where `open` is positive. `sure` says who buys anyway."""
    rng = np.random.default_rng(seed)
    is_open, sure, noise = rng.normal(size=(3, rows))
    is_treated = rng.random(rows) < 0.6
    chance = 0.1 + 0.3 * (sure > 0.5) + effect * is_treated * (is_open > 0)
    table = {"open": is_open, "sure": sure, "noise": noise, "y": rng.random(rows) < chance}
    table |= {"w": rng.gamma(3, size=rows), "margin": rng.gamma(4, 2.5, rows), "t": is_treated}
    return pd.DataFrame(table).assign(group=np.where(is_treated, "treatment", "control"))


TABLE = trial()
MONEY = {"earns": 10, "costs": 1.5}


def judged(table=TABLE, scores="open", treatment="group", **options):
    columns = {"y", scores, treatment.partition("=")[0], "w", "margin", options.get("by", "y")}
    return outroll.evaluate(
        "y", scores, data=table[sorted(columns)], treatment=treatment, **options
    )


def apart(table, amounts, weights):
    means = [np.average(amounts[arm], weights=weights[arm]) for arm in (table.t, ~table.t)]
    return means[0] - means[1]


def qini_by_hand(y, scores, t):
    def area(order):
        sums = (
            pd.DataFrame({"n": 1, "t": t, "yt": y & t, "yc": y & ~t}).groupby(-order).sum().cumsum()
        )
        heights = sums.yt - (sums.yc * sums.t / (sums.n - sums.t)).where(sums.n > sums.t, 0)
        x, heights = np.append(0, sums.n), np.append(0, heights)
        return np.diff(x) @ (heights[1:] + heights[:-1]) / 2 - x[-1] * heights[-1] / 2

    return area(scores) / area(y * np.where(t, 1, -1))


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("earns", [10, "margin"])
def test_effects_and_profits_equal_brute_force(weight, earns):
    model = judged(threshold=0.2, weight=weight, earns=earns, costs=1.5).best
    weights = TABLE.w if weight else pd.Series(1.0, TABLE.index)
    earned = TABLE.y * (TABLE.margin if earns == "margin" else earns)

    def profit(rows):
        return weights[rows].sum() * (apart(TABLE[rows], earned[rows], weights[rows]) - 1.5)

    flagged, effect = TABLE.open >= 0.2, model.effect
    assert effect.average.value == pytest.approx(apart(TABLE, TABLE.y, weights))
    assert effect.flagged.value == pytest.approx(
        apart(TABLE[flagged], TABLE.y[flagged], weights[flagged])
    )
    own, everybody = profit(flagged), profit(flagged | True)
    assert (model.money.profit.value, model.money.everybody) == pytest.approx((own, everybody))
    assert effect.over_everybody.value == pytest.approx(own - everybody)
    assert model.money.gain.value == pytest.approx(own - max(everybody, 0))
    assert (model.dice.verdict, model.money.verdict) == ("better", "worth it")


@pytest.mark.parametrize(("rows", "digits"), [(400, 1), (30_000, 9)])
def test_the_qini_is_exact_with_ties_and_past_the_outline(rows, digits):
    table = trial(rows).round(digits)
    found = outroll.evaluate(table.y, table.open, treatment=table.t).best.effect.qini.value
    assert found == pytest.approx(qini_by_hand(table.y, table.open, table.t), rel=1e-9)


def test_the_qini_is_scikit_uplift_s():
    # Frozen from qini_auc_score of scikit-uplift 0.5.1.
    assert judged().best.effect.qini.value == pytest.approx(0.172609625198825, rel=1e-12)


def test_knowing_who_buys_is_not_worth_a_contact_that_changes_nothing():
    table = trial(effect=0)
    assert outroll.evaluate(table.y, table.sure, **MONEY).best.money.verdict == "worth it"
    evaluation = judged(table, "sure", **MONEY, require="worth-it")
    assert evaluation.best.money.verdict != "worth it" and not evaluation.passed


def test_a_threshold_chosen_on_these_rows_is_cross_fitted():
    model = judged(**MONEY).best
    assert model.choice.rule == "profit" and abs(model.threshold) < 0.3
    expected, seen = model.money.cross_fitted_gain, model.money.gain
    assert expected.value < seen.value and expected.low < seen.low


def test_a_budget_is_judged_against_dice():
    money = judged(threshold="top=20%", **MONEY).best.money
    assert (money.baseline, money.baseline_profit) == ("dice", pytest.approx(money.everybody / 5))


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    copies = TABLE[:600].loc[np.repeat(np.arange(600), 5)]
    options = {"threshold": 0, "treatment": copies.t.to_numpy()}
    once = judged(TABLE[:600], threshold=0).best.effect.flagged
    found = outroll.evaluate(
        copies.y, copies.open, cluster=copies.index, **options
    ).best.effect.flagged
    assert found.value == pytest.approx(once.value)
    assert found.high - found.low == pytest.approx(once.high - once.low, rel=0.15)


def test_each_group_has_its_own_effect():
    table = TABLE.assign(side=np.where(TABLE.open > 0, "open", "shut"))
    evaluation = judged(table, "noise", by="side", **MONEY)
    own = table[table.side == "open"]
    found = evaluation.groups["open"].best.effect.average.value
    assert found == pytest.approx(own.y[own.t].mean() - own.y[~own.t].mean())
    assert "shut" in str(evaluation) and "shut" in evaluation.to_text(full=True)


@pytest.mark.parametrize("scores", ["sure", "noise"])
def test_an_unfair_trial_has_no_verdict(scores):
    """Those who buy anyway were contacted more, so an idle contact looks as if it worked."""
    table = trial(effect=0)
    table["t"] = np.random.default_rng(1).random(len(table)) < np.where(table.sure > 0.5, 0.8, 0.4)
    data = table[["y", "t", "sure", "noise"]]
    evaluation = outroll.evaluate(
        "y", scores, data=data, treatment="t", require="worth-it", **MONEY
    )
    [finding] = (one for one in evaluation.findings if one.code == "unfair-trial")
    model = evaluation.best
    assert finding.fields.get("telling_column", scores) == "sure" and model.effect.average.low > 0
    assert (model.dice.verdict, model.money.verdict, evaluation.passed) == (
        "undecided",
        "undecided",
        False,
    )


@pytest.mark.parametrize("memory", [None, "100GB"])
def test_money_does_not_pass_over_a_control_group(tmp_path, memory):
    trial(600)[["y", "sure", "group"]].to_csv(path := tmp_path / "trial.csv", index=False)
    given = {"data": path, "memory": memory, "earns": 10, "costs": 1}
    with refused("control-group", column="group") as refusal:
        outroll.evaluate("y", "sure", **given)
    assert refusal.value.remedies == [("treatment", "group"), ("ignore", "group")]
    assert outroll.evaluate("y", "sure", ignore="group", **given).best.money is not None
    assert outroll.evaluate("y", "sure", data=path, memory=memory).best.money is None


def test_a_column_from_after_the_contact_can_be_ignored():
    data = TABLE[["y", "t", "open"]].assign(opened=TABLE.t & (TABLE.noise > 0))
    [finding] = outroll.evaluate("y", "open", data=data, treatment="t").findings
    assert finding.remedies == [("ignore", "opened")]
    assert not outroll.evaluate("y", "open", data=data, treatment="t", ignore="opened").findings


def test_a_contact_that_prevents_the_positive_class_is_pointed_out():
    assert "contact-lowers" in codes(judged(positive=False))


@pytest.mark.parametrize(
    ("column", "treated", "control", "given"),
    [
        ("arm", "Mail", "Control", "arm"),
        ("arm", "Womens E-Mail", "No E-Mail", "arm"),
        ("arm", "letter", "none", "arm"),
        ("arm", "Yes", "No", "arm"),
        ("arm", 1, 0, "arm"),
        ("is_control", 0, 1, "is_control"),
        ("Unmailed", 0, 1, "Unmailed"),
        ("Holdout", "no", "yes", "Holdout"),
        ("arm", "B", "A", "arm=b"),
        ("arm", 0, 1, "arm=0"),
        ("a=b", "x=1", "x=0", "a=b=x=1"),
    ],
)
def test_the_arms_are_read_as_people_name_them(column, treated, control, given):
    data = {"y": TABLE.y, "open": TABLE.open, column: np.where(TABLE.t, treated, control)}
    effect = outroll.evaluate("y", "open", data=data, treatment=given, threshold=0).best.effect
    assert effect.treated == {"rows": TABLE.t.sum(), "positives": (TABLE.t & TABLE.y).sum()}


def test_a_second_kind_of_contact_is_left_out():
    table = TABLE.assign(group=TABLE.group.mask(TABLE.t & (TABLE.noise > 0), "call"))
    with refused("no-arms.unnamed", "treatment"):
        judged(table)
    evaluation = judged(table, treatment="group=treatment")
    assert evaluation.rows == (table.group != "call").sum() and "other-arms" in codes(evaluation)


@pytest.mark.parametrize(
    ("group", "options", "code"),
    [
        (np.where(TABLE.t, "A", "B"), {}, "no-arms.unnamed"),
        (np.where(TABLE.t, "A", "B"), {"treatment": "group=C"}, "no-arms.absent"),
        (np.resize(["A", "B", "C"], 3000), {"treatment": "group=C"}, "no-arms.many"),
        ("treatment", {}, "no-arms.one"),
        ("control", {}, "no-arms.one"),
        (TABLE.group.mask(TABLE.index == 7), {}, "missing-arm"),
        (TABLE.group, {"prevalence": 0.1}, "beside-treatment"),
        (TABLE.group, {"threshold": "f1"}, "beside-treatment.rule"),
        (TABLE.group, {"value": "tp=9,fn=-1"}, "beside-treatment.cells"),
        (TABLE.group, {"require": "auc>0.5"}, "bad-condition.trial"),
        (TABLE.group, {"require": "better-than-rule"}, "bad-condition.rule"),
    ],
)
def test_refusals(group, options, code):
    with refused(code):
        judged(TABLE.assign(group=group), **options)
