from decimal import Decimal

import numpy as np
import pytest

import outroll
from outroll.report.content.thresholds import plain_threshold, threshold_label
from tests.samples import scored
from tests.training.commands import run_command
from tests.training.samples import customers


def digits(number):
    return len(Decimal(repr(number)).normalize().as_tuple().digits)


@pytest.mark.parametrize("scale", [1, -1, 1e-9, 12345])
@pytest.mark.parametrize("seed", range(4))
def test_no_shorter_number_flags_the_same_rows(seed, scale):
    labels, scores = scored(60 * 4**seed, seed)
    scores = scores * scale if scale > 0 else scores - 1
    model = outroll.evaluate(labels, scores, threshold="f1").best
    shown = float(threshold_label(model))
    assert ((scores >= shown) == (scores >= model.threshold)).all()

    left = Decimal(scores[scores < model.threshold].max())
    unit = Decimal(1).scaleb(Decimal(repr(shown)).adjusted() + 2 - digits(shown))
    next_shorter = (left / unit).to_integral_value("ROUND_FLOOR") * unit + unit
    assert digits(shown) == 1 or next_shorter > model.threshold


def test_a_given_threshold_and_a_short_score_stay_as_they_are():
    labels, scores = [0, 0, 1, 1], [0.01, 0.02, 0.22, 0.9]
    given = outroll.evaluate(labels, scores, threshold=0.123456789)
    assert threshold_label(given.best) == "0.123456789"
    assert threshold_label(outroll.evaluate(labels, scores, threshold="f1").best) == "0.22"


def test_flagging_nobody_stays_above_the_top_score():
    labels, scores = [1, 1, 0, 0], [0.1, 0.2, 0.3, 0.71234567]
    model = outroll.evaluate(labels, scores, threshold="profit", value="tp=1,fp=-9").best
    assert threshold_label(model) == "0.8"


def test_among_merged_scores_no_rounding_passes_for_exact():
    labels, scores = scored(60_000)
    model = outroll.evaluate(labels, scores, threshold="f1").best
    assert threshold_label(model) == f"≈{model.threshold:.4g}"
    for threshold in [model.threshold, *model.curves().threshold[::97], 0.123456789]:
        plain = plain_threshold(model, float(threshold))
        assert np.sum(scores >= plain) == np.sum(scores >= threshold)


def test_a_trained_threshold_is_spelled_alike_by_every_command(tmp_path, capsys):
    table, model = tmp_path / "t.csv", tmp_path / "m.outroll"
    customers().to_csv(table, index=False)
    options = "--learner", "logistic", "--threshold", "f1", "--save", model
    commands = [("train", table, "--label", "bought", *options), ("check", model, table, "--full")]
    commands += [("score", model, table, "--out", tmp_path / "o.csv")]
    commands += [("evaluate", table, "--model", model)]
    printed = [run_command(capsys, *command)[1] for command in commands]
    shown = f"≈{outroll.load(model).threshold:.4g}"
    assert [shown in text for text in printed] == [True] * 4
