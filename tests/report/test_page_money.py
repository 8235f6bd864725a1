import re

import numpy as np
import pytest

import outroll
from outroll.report.page.theme import Theme
from tests.report.browsing import number, spells, spells_interval
from tests.samples import bike_shop, blurred, confusion, scored


def test_a_verdict_names_its_own_threshold_and_shows_only_for_its_values(show):
    labels, scores = bike_shop()
    evaluation = outroll.evaluate(
        labels, scores, value="tp=120,fp=-8", threshold=0.5, fixed_cost=9000
    )
    reader = show(evaluation)
    judged = reader.text("#money-verdict")
    assert "is not worth it" in judged
    assert reader.sums() == {"profit": 13384, "everybody": 14400, "nobody": 0, "gain": -10016}

    reader.type_threshold(0.3)
    moved = reader.text("#money-verdict")
    assert moved.startswith(f"Judged at threshold 0.5, not at 0.3 {judged} Not judged: at 0.3 it")
    reader.page.click("#reset")
    assert reader.text("#money-verdict") == judged

    for field, typed in (("#value-fp", "-80"), ("#fixed-cost", "10")):
        reader.page.fill(field, typed)
        assert "worth it" not in reader.text("main")
        assert reader.text("[data-money=gain] [data-part=interval]") == ""
        reader.page.click("#money [data-restore]")
        assert reader.text("#money-verdict") == judged


def test_edited_values_hide_what_models_and_groups_earned(show):
    labels, scores = scored(1200)
    models = {"a": scores, "b": blurred(scores)}
    reader = show(outroll.evaluate(labels, models, value="tp=9,fp=-9", by=np.arange(1200) % 2))
    assert "Differences in profit" in reader.text("#models")
    assert "worth it" in reader.text("#model-table") and "worth it" in reader.text("#groups")
    reader.page.fill("#value-tn", "1")
    assert "Differences in profit" not in reader.text("#models")
    assert "worth it" not in reader.text("main")


@pytest.mark.parametrize("values", [(120, -8, 0, 0), (5, -40, -3, 1), (-1, -1, 0, 0)])
def test_typed_values_give_the_profit_and_the_best_threshold_of_a_full_search(show, values):
    labels, scores = scored(800)
    reader = show(outroll.evaluate(labels, scores))
    assert reader.page.is_disabled("#jump") and reader.sums()["profit"] is None
    worth = dict(zip(("tp", "fp", "fn", "tn"), values, strict=True))
    for cell, value in worth.items():
        reader.page.fill(f"#value-{cell}", str(value))
    reader.page.fill("#fixed-cost", "250")

    def profit(threshold):
        return sum(worth[cell] * n for cell, n in confusion(labels, scores, threshold).items())

    reader.page.click("#jump")
    best = max(map(profit, [*scores, 2]))
    assert profit(reader.threshold) == best
    gain = best - max(profit(0), profit(2)) - 250
    assert reader.sums() == {
        "profit": best,
        "everybody": profit(0),
        "nobody": profit(2),
        "gain": gain,
    }
    assert reader.marker("profit")[1] == pytest.approx(1.06 / 1.12, abs=0.02)

    reader.page.fill("#fixed-cost", "-5")
    assert reader.sums()["gain"] is None and "cannot be negative" in reader.text("#value-problem")


def test_the_jump_among_many_scores_reaches_pythons_best_threshold(show):
    evaluation = outroll.evaluate(*scored(30_000), value="tp=120,fp=-80", threshold=0.5)
    reader = show(evaluation)
    reader.page.click("#jump")
    assert reader.counts() == evaluation.best.at(evaluation.best.money.best_threshold).confusion
    assert reader.text("#jump-note") == ""
    assert reader.sums()["profit"] == evaluation.best.money.best_profit


@pytest.mark.smoke
def test_values_are_read_as_people_write_them_or_refused(show):
    reader = show(
        outroll.evaluate(*bike_shop(), value="tp=1.125,fp=-8", threshold=0.5), currency="€"
    )

    def profit():
        return reader.text("[data-money=profit] [data-part=value]")

    reader.type_into("#value-tp", "100")
    for typed, meant in [
        *(("-8,5", -8.5), ("-8.5", -8.5), ("−8", -8), ("– 9", -9), ("(7)", -7), ("-,5", -0.5)),
        *(("-2.000,00", -2000), ("-2,000.50", -2000.5), ("-3 000", -3000), ("-1'500", -1500)),
        *(("-0,125", -0.125), ("-1.000.000", -1e6), ("-€6", -6), ("-5 €", -5), ("-1e2", -100)),
    ]:
        reader.type_into("#value-fp", typed)
        assert number(profit().replace("€", "")) == 119 * 100 + 112 * meant, typed

    for typed, message in [
        *((text, "is not a number") for text in ("8-", "1,2,3", "1.2.3", "8 5", "ten", "1e999")),
        ("1e308", "too large"),
        ("-2.000", "can mean -2000 or -2. Write -2000 or -2."),
        ("-1,125", "Write -1125 or -1.1250."),
    ]:
        reader.type_into("#value-fp", typed)
        assert message in reader.text("#value-problem") and profit() == "–", typed
        assert reader.page.get_attribute("#value-fp", "aria-invalid") == "true"
    reader.type_into("#value-fp", "-1.1250")
    assert profit() == "€11,774"

    # The report's own 1.125 is no thousand.
    reader.page.click("#money [data-restore]")
    assert profit() == "−€762" and reader.text("#value-problem") == ""


def test_the_mouse_wheel_changes_no_number(show):
    reader = show(outroll.evaluate(*bike_shop(), value="tp=120,fp=-8"))
    # Chromium spins a number field only where the page listens to the wheel.
    reader.page.evaluate("addEventListener('wheel', () => {}, { passive: false })")
    for field in ("#value-fp", "#threshold"):
        before = reader.page.input_value(field)
        reader.page.click(field)
        reader.page.mouse.wheel(0, 120)
        reader.page.wait_for_timeout(200)
        assert reader.page.input_value(field) == before


def test_a_cost_typed_without_its_minus_is_questioned(show):
    reader = show(outroll.evaluate(*bike_shop(), value="tp=120,fn=5", threshold=0.5))
    assert "really earn" not in reader.text("#money")
    for cell, mistake in (("fp", "a false alarm"), ("fn", "a miss")):
        reader.type_into(f"#value-{cell}", "8,5")
        assert f"Does {mistake} really earn 8.5?" in reader.text("#money")
        reader.page.click(f"[data-sign={cell}] button")
        assert "really earn" not in reader.text("#money")
    assert reader.sums()["profit"] == round(119 * 120 - (112 + 181) * 8.5)


@pytest.mark.parametrize("rows", [3000, 30_000])
def test_a_top_rule_bounds_the_jump_and_dice_are_no_baseline_past_it(show, rows):
    labels, scores = scored(rows)
    reader = show(outroll.evaluate(labels, scores, threshold="top=500", value="tp=120,fp=-8"))
    earned = np.cumsum(np.where(labels, 120, -8)[np.argsort(-scores)])
    reader.page.click("#jump")
    flagged = int(reader.counts()["tp"] + reader.counts()["fp"])
    assert flagged <= 500 and reader.sums()["profit"] == earned[:500].max()
    assert reader.sums()["gain"] == round(earned[flagged - 1] - earned[-1] * flagged / rows)
    assert (
        f"it flags {earned.argmax() + 1:,}, for a gain of +{earned.max() - earned[-1]:,} over "
        "flagging everybody"
    ) in reader.text("#jump-note")

    reader.type_threshold(0.1)
    assert reader.sums()["gain"] == earned[(scores >= 0.1).sum() - 1] - earned[-1]
    assert "Gain over flagging everybody" in reader.text("#money")
    assert "more than top=500 allows" in reader.text("#money-note")
    assert reader.text("#jump-note") == ""


def test_among_many_scores_the_jump_says_how_much_it_may_miss(show):
    labels, scores = scored(60_000)
    reader = show(outroll.evaluate(labels, scores))
    reader.page.fill("#value-tp", "70")
    reader.page.fill("#value-fp", "-31")
    reader.page.click("#jump")
    best = np.cumsum(np.where(labels, 70, -31)[np.argsort(-scores)]).max()
    room = number(re.search("up to (.*) more", reader.text("#jump-note"))[1])
    assert reader.sums()["profit"] <= best <= reader.sums()["profit"] + room
    assert room < 0.005 * best
    assert reader.counts() == confusion(labels, scores, reader.threshold)


@pytest.mark.parametrize(("rows", "is_weighted"), [(900, False), (30_000, True)])
def test_values_by_row_are_summed_at_every_stop_and_their_policy_is_shown(show, rows, is_weighted):
    labels, scores = scored(rows)
    rng = np.random.default_rng(2)
    charges, weights = rng.exponential(60, rows), rng.integers(1, 2 + 2 * is_weighted, rows)
    evaluation = outroll.evaluate(
        "y",
        "p",
        data={"y": labels, "p": scores, "Charges": charges},
        value="tp=0.5*Charges-10,fp=-10,fn=-1",
        weight=weights if is_weighted else None,
    )
    reader = show(evaluation)
    if_flagged, if_left = np.where(labels, 0.5 * charges - 10, -10), np.where(labels, -1, 0)

    def profit(flagged):
        return np.where(flagged, if_flagged, if_left) @ weights

    assert reader.text("#row-values") == "tp=0.5*Charges-10,fp=-10,fn=-1"
    by_value = profit(scores * (0.5 * charges - 9) - 10 * (1 - scores) > 0)
    assert f"where it is positive earns {by_value:,.0f}." in reader.text("#expected-value")
    for stop in reader.at_stops(3):
        threshold = float(stop["threshold"])
        earned = profit(scores >= threshold)
        assert spells(stop["values"]["profit"], earned)
        assert spells(stop["values"]["gain"], earned - max(profit(True), profit(False)))
        assert spells_interval(stop["intervals"]["gain"], evaluation.best.at(threshold).gain)
    assert "expected value" not in reader.text("#money")

    reader.page.fill("#fixed-cost", "100")
    reader.page.click("#jump")
    best = profit(False) + np.cumsum(((if_flagged - if_left) * weights)[np.argsort(-scores)]).max()
    assert reader.sums()["profit"] == round(best)
    assert reader.sums()["gain"] == round(best - max(profit(True), profit(False)) - 100)
    assert reader.marker("profit")[1] == pytest.approx(1.06 / 1.12, abs=0.02)


def test_her_two_amounts_and_the_four_cells_follow_each_other(read, tmp_path):
    outroll.evaluate(*bike_shop(), earns=120, costs=8, threshold=0.5, report=tmp_path / "a.html")
    reader = read(tmp_path / "a.html", closed=True)
    page, judged = reader.page, reader.text("#money-verdict")
    assert [page.input_value(field) for field in ("#earns", "#costs")] == ["120", "8"]
    assert not page.is_visible("#value-tp")

    reader.type_into("#earns", "100,3")
    reader.type_into("#costs", "0.1")
    assert reader.sums()["profit"] == round(119 * 100.3 - 231 * 0.1)
    # The threshold that was given would stay in a new run, unless it is replaced.
    assert "earns=100.3, costs=0.1, threshold='profit'" in reader.text("#money-note")
    page.click("#cells summary")
    assert [page.input_value(f"#value-{cell}") for cell in ("tp", "fp")] == ["100.2", "-0.1"]

    reader.type_into("#value-fp", "-3")
    assert [page.input_value(field) for field in ("#earns", "#costs")] == ["103.2", "3"]
    reader.type_into("#value-fn", "-1")
    assert page.is_disabled("#earns") and "value='tp=100.2,fp=-3,fn=-1'" in reader.text("#money")
    page.click("#money [data-restore]")
    assert reader.text("#money-verdict") == judged and page.input_value("#earns") == "120"

    reader.type_into("#costs", "-8")
    assert (
        reader.sums()["profit"] is None and page.get_attribute("#costs", "aria-invalid") == "true"
    )


@pytest.mark.parametrize("threshold", [None, "top=500"])
def test_sums_are_for_all_customers_and_so_is_a_limit(show, threshold):
    labels, scores = scored(1000)
    money = {"earns": 120, "costs": 30, "fixed_cost": 700, "customers": 4000}
    reader = show(outroll.evaluate(labels, scores, threshold=threshold, **money))
    order, last = np.argsort(-scores), 125 if threshold else 1000

    def earned(earns):
        return 4 * np.append(0, np.cumsum(earns * labels[order] - 30))

    for stop in reader.at_stops(5):
        flagged = int((scores >= float(stop["threshold"])).sum())
        profit, everybody = earned(120)[[flagged, -1]]
        is_limited = threshold and flagged <= last
        rival = everybody * flagged / 1000 if is_limited else max(everybody, 0)
        assert spells(stop["values"]["profit"], profit)
        assert spells(stop["values"]["gain"], profit - rival - 700)

    reader.page.fill("#earns", "90")
    reader.page.click("#jump")
    assert reader.sums()["profit"] == earned(90)[: last + 1].max()
    assert reader.text("#money-note").endswith("earns=90, costs=30, fixed_cost=700.")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("euros", "€120"), (" Euro", "€120"), ("US dollars", "$120"), ("pounds", "£120")],
)
def test_a_currencys_name_becomes_its_sign(typed, shown):
    assert Theme(currency=typed).money(120) == shown
