"""Typing, keeping, pinning and downloading thresholds."""

import re
from decimal import Decimal

import numpy as np
import pytest
from scipy import stats

import outroll
from tests.report.browsing import number, spells, spells_interval
from tests.samples import bike_shop, blurred, confusion, scored


@pytest.mark.smoke
def test_a_threshold_is_read_as_people_write_it_or_refused(show):
    labels, scores = scored(300)
    reader = show(outroll.evaluate(labels, {"p": scores, "marker": blurred(scores) * 3000 - 500}))
    for typed, meant in (
        ("0,2", 0.2),
        (",35", 0.35),
        ("7 %", 0.07),
        ("1.000", 1),
        ("0,125", 0.125),
    ):
        reader.type_into("#threshold", typed)
        assert (reader.threshold, reader.counts()) == (meant, confusion(labels, scores, meant))
    for typed in ("0,3,1", "0.4x", "1e999"):
        reader.type_into("#threshold", typed)
        assert "is not a number. The threshold stays at 0.125." in reader.text("#slider-note")
        assert reader.counts() == confusion(labels, scores, 0.125)
    reader.type_into("#threshold", "1e308")
    assert "Every score lies below" in reader.text("#slider-note")

    reader.page.select_option("#model", label="marker")
    reader.type_into("#threshold", "−8,5")
    assert reader.threshold == -8.5
    reader.type_into("#threshold", "1,250")
    assert "can mean 1250 or 1.25" in reader.text("#slider-note") and reader.threshold == -8.5


@pytest.mark.parametrize("options", [{}, {"confidence": 0.8, "prevalence": 0.05}])
def test_between_the_stops_rates_keep_their_intervals(show, options):
    labels, scores = scored(3000, share=0.03)
    evaluation = outroll.evaluate(labels, scores, **options)
    reader, few = show(evaluation), 0
    for typed in np.sort(scores[labels])[[2, 3, 20, 45]].tolist():
        reader.type_threshold(typed)
        assert "only plain rates" in reader.text("#slider-note")
        point = evaluation.best.at(typed)
        few += 0 < point.fn < 4
        texts = reader.page.locator("#figures [data-part=interval]").all_text_contents()
        for figure, shown in zip(point.metrics.values(), texts, strict=True):
            assert spells_interval(shown, figure) if figure.method == "Wilson" else not shown
    assert few, "no threshold tried the exact bound for a few hits"
    wilson = stats.binomtest(point.tp, point.tp + point.fn).proportion_ci(
        evaluation.confidence, "wilson"
    )
    assert spells_interval(reader.text(".tiles [data-metric=recall] [data-part=interval]"), wilson)


def test_with_weights_counts_alone_make_no_interval(show):
    labels, scores = scored(3000)
    reader = show(outroll.evaluate(labels, scores, weight=1 + np.arange(3000) % 9))
    reader.type_threshold(0.4371)
    assert reader.text(".tiles [data-metric=recall] [data-part=interval]") == ""
    assert "stops only" in reader.text("#slider-note")


def test_another_model_keeps_the_readers_threshold(show):
    labels, scores = scored(400)
    models = {"a": scores, "b": blurred(scores), "points": blurred(scores, 2) * 900}
    evaluation = outroll.evaluate(labels, models, threshold="f1")
    reader = show(evaluation)
    reader.page.select_option("#model", label="b")
    assert reader.counts() == evaluation["b"].confusion

    reader.type_threshold(0.37)
    reader.page.click("#model-table [data-choice='0'] button")
    assert (reader.threshold, reader.counts()) == (0.37, confusion(labels, scores, 0.37))

    reader.page.select_option("#model", label="points")
    assert (models["points"] >= reader.threshold).sum() == (models["b"] >= 0.37).sum()
    assert "another scale" in reader.text("#slider-note")
    reader.page.select_option("#model", label="b")
    assert reader.threshold == 0.37


def test_a_pin_keeps_the_rates_and_the_money_beside_the_new_ones(show):
    labels, scores = bike_shop()
    reader = show(outroll.evaluate(labels, scores, value="tp=120,fp=-8", threshold=0.5))
    interval = reader.text(".tiles [data-metric=recall] [data-part=interval]")
    reader.page.click("#pin")
    reader.type_threshold(0.9)
    for part, threshold in (("pinned", 0.5), ("value", 0.9)):
        tp, fp, fn, _ = confusion(labels, scores, threshold).values()
        for key, share in (("precision", tp / (tp + fp)), ("recall", tp / (tp + fn))):
            for place in (".tiles", "#figures"):
                cell = f"{place} [data-metric={key}] [data-part={part}]"
                assert reader.page.is_visible(cell) and spells(reader.text(cell), share)
        assert number(reader.text(f"[data-money=profit] [data-part={part}]")) == 120 * tp - 8 * fp
    assert reader.text(".tiles [data-metric=recall] [data-part=pinned-interval]") == interval
    reader.page.click("#pin")
    assert "pinned" not in reader.text("main").lower()


def test_the_download_has_the_highlighted_row_and_a_name_for_each_model(show):
    labels, scores = scored(300)
    models = {"new/model": scores, "new:model": blurred(scores)}
    evaluation = outroll.evaluate(labels, models)
    reader, names = show(evaluation), set()
    reader.type_threshold(0.37)
    for name, model in ((name, evaluation[name]) for name in models):
        reader.page.select_option("#model", label=name)
        now, *rows = reader.download("#download-thresholds")
        assert (now["model"], now["threshold"], now["current"]) == (name, "0.37", "yes")
        counted = confusion(labels, models[name], 0.37)
        assert {cell: int(now[cell]) for cell in counted} == counted
        for row, own, dice in zip(rows, model.thresholds, model.dice.thresholds, strict=True):
            assert {key: float(row[key]) if row[key] else None for key in own} == own
            assert (row["current"], float(row["dice_fp"])) == ("no", dice["fp"])
        names.add(reader.file_name)
        reader.download("#download-rows")
        names.add(reader.file_name)
    assert names == {f"{what}-{n}-new-model.csv" for what in ("thresholds", "rows") for n in (1, 2)}


def test_whatever_is_called_dice_flags_as_many_as_the_model(show):
    evaluation = outroll.evaluate(*bike_shop())
    reader = show(evaluation)
    assert "Dice flagging as many would find about 23." in reader.text("#story")
    own, by_chance = (reader.table(f"#{name}-thresholds")[0] for name in ("model", "dice"))
    assert (own[1], own[2], own[-1]) == ("231", "119", "23.1")
    assert by_chance[1:3] == ["1,500", "150"]
    assert reader.text("#by-chance h3").startswith("Random scores")
    assert "not the dice" in reader.text("#by-chance")
    for kind in ("scores", "net-benefit"):
        legend = reader.text(f"[data-figure={kind}] .legend")
        assert "Random scores" in legend and "Dice" not in legend
    drawn = [
        row for rows in evaluation.plot("metrics").to_dict()["datasets"].values() for row in rows
    ]
    at_half = [r["y"] for r in drawn if r.get("guide") == "Dice: recall, fallout" and r["x"] == 0.5]
    assert at_half == [pytest.approx(231 / 3000)]


def test_thresholds_have_the_fewest_digits_and_no_exponent(show):
    labels, scores = scored(2000)
    scores = 1000 + 3000 * scores
    evaluation = outroll.evaluate(labels, scores, threshold="f1", by=np.arange(2000) % 2)
    reader = show(evaluation)
    assert reader.counts() == evaluation.best.confusion
    assert reader.text("#group-threshold") == f"At threshold {reader.threshold:g}."
    reader.page.wait_for_selector("[data-chart=roc] .mark-text text")
    shown = " ".join(reader.pieces("main"))
    assert "Fallout (false" in shown and not re.search(r"\de\+|\d\.\d{6}", shown)

    thresholds = [reader.threshold, *(float(stop["shown"]) for stop in reader.at_stops(7)[1:-1])]
    reader.page.fill("#value-tp", "7")
    for cost in range(1, 6):
        reader.page.fill("#value-fp", f"-{cost}")
        reader.page.click("#jump")
        thresholds.append(reader.threshold)
    for threshold in thresholds:
        left, flagged = Decimal(scores[scores < threshold].max()), scores[scores >= threshold].min()
        unit = Decimal(10).scaleb(Decimal(repr(threshold)).normalize().as_tuple().exponent)
        assert (left // unit + 1) * unit > flagged, threshold


def test_two_markers_share_no_scale_though_their_ranges_overlap(show):
    labels, scores = scored(400)
    models = {"stage": (1 + 4 * scores).round(), "level": 40 * blurred(scores)}
    reader = show(outroll.evaluate(labels, models))
    reader.page.select_option("#model", label="stage")
    reader.type_threshold(4)
    reader.page.select_option("#model", label="level")
    assert (models["level"] >= reader.threshold).sum() == (models["stage"] >= 4).sum()
    assert reader.counts() == confusion(labels, models["level"], reader.threshold)


def test_a_pinned_gain_is_over_what_its_row_names(show):
    labels, scores = scored(400)
    earned = 30 * labels - 4
    reader = show(outroll.evaluate(labels, scores, earns=30, costs=4, threshold="top=10%"))

    def pinned_gain():
        return reader.text("#rival"), reader.text("[data-money=gain] [data-part=pinned]")

    few, many = scores >= reader.threshold, scores >= 0.3
    reader.page.click("#pin")
    reader.type_threshold(0.3)
    rival, gain = pinned_gain()
    assert (rival, number(gain)) == ("flagging everybody", earned[few].sum() - earned.sum())
    reader.page.dblclick("#pin")
    reader.page.click("#reset")
    rival, gain = pinned_gain()
    assert "dice" in rival and spells(gain, earned[many].sum() - many.mean() * earned.sum())


def test_the_download_and_the_clinical_table_of_models_have_specificity(show):
    labels, scores = scored(300)
    models = {"a": scores, "b": blurred(scores)}
    reader = show(outroll.evaluate(labels, models, threshold=0.4, terms="clinical"))
    place = reader.page.locator("#model-table thead th").all_inner_texts().index("Specificity")
    for row in reader.table("#model-table"):
        assert spells(row[place], (models[row[0]][~labels] < 0.4).mean())
    for row in reader.download("#download-thresholds"):
        left = models[row["model"]][~labels] < float(row["threshold"])
        assert float(row["specificity"]) == pytest.approx(left.mean())
        assert float(row["dice_specificity"]) == pytest.approx(1 - float(row["dice_fallout"]))
