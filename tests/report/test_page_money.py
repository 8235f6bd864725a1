import numpy as np
import pytest

import outroll
from tests.report.browsing import number
from tests.samples import bike_shop, blurred, confusion, scored


def sums(reader):
    keys = ("profit", "everybody", "nobody", "gain")
    return {key: number(reader.text(f"[data-money={key}] [data-part=value]")) for key in keys}


def test_a_verdict_shows_only_for_its_own_threshold_and_values(show):
    labels, scores = bike_shop()
    evaluation = outroll.evaluate(labels, scores, value="tp=120,fp=-8", fixed_cost=9000)
    reader = show(evaluation)
    judged = reader.text("#money-verdict")
    assert "is not worth it" in judged
    assert sums(reader) == {"profit": 13384, "everybody": 14400, "nobody": 0, "gain": -10016}

    reader.type_threshold(0.3)
    assert "worth it" not in reader.text("main")
    assert "No verdict: that was for threshold 0.5" in reader.text("#money-verdict")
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
    assert reader.page.is_disabled("#jump") and sums(reader)["profit"] is None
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
    assert sums(reader) == {
        "profit": best,
        "everybody": profit(0),
        "nobody": profit(2),
        "gain": gain,
    }
    assert reader.marker("profit")[1] == pytest.approx(1.06 / 1.12, abs=0.02)

    reader.page.fill("#fixed-cost", "-5")
    assert sums(reader)["gain"] is None and "cannot be negative" in reader.text("#money-note")


def test_the_jump_among_many_scores_reaches_pythons_best_threshold(show):
    evaluation = outroll.evaluate(*scored(30_000), value="tp=120,fp=-80")
    reader = show(evaluation)
    reader.page.click("#jump")
    assert reader.threshold == evaluation.best.money.best_threshold
    assert sums(reader)["profit"] == evaluation.best.money.best_profit
