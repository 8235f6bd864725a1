import numpy as np
import pytest

import outroll
from tests.samples import blurred, scored


@pytest.mark.parametrize("count", [1, 10**7])
def test_everything_fits_80_columns_and_no_number_is_broken(count):
    labels, scores = scored(900)
    ev = outroll.evaluate(
        np.where(labels, "a class with rather a long name", "other"),
        {"a model with a very long name indeed": scores, "old": blurred(scores), "z": scores * 1e7},
        positive="a class with rather a long name",
        by=np.arange(900) % 2,
        count=np.full(900, count),
        value="tp=120,fp=-80",
        threshold="profit",
    )
    assert max(map(len, str(ev).splitlines())) <= 80
    text = ev.to_text(full=True)
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text and "\x1b" not in text
    for row in ev.best.thresholds:
        assert f" {row['tp']:,} " in text
    for pair in ev.comparisons:
        assert f"{pair.auc_difference.low:.3f}" in text or pair.auc_difference.low == 0


@pytest.mark.parametrize("full", [False, True])
def test_users_text_stays_text(full):
    labels, scores = scored(100)
    hostile = "[bold red]x[/]\x1b[2J\u202e:smile:"
    ev = outroll.evaluate(
        np.where(labels, hostile, "other"),
        {hostile: scores, "[/b]": blurred(scores)},
        positive=hostile,
        by=[hostile, "[/i]"] * 50,
    )
    text = ev.to_text(full=full)
    assert "[bold red]x[/]\\x1b[2J" in text and "[/i]" in text and ":smile:" in text
    assert not {"\x1b", "\u202e"} & set(text)


def test_a_narrow_interval_does_not_print_as_certainty():
    ev = outroll.evaluate([0, 1], [0.2, 0.8], count=[10**6, 10**6])
    assert "0.99999" in str(ev.best.auc)
    assert "1.000 to 1.000" not in str(ev) + ev.to_text(full=True)
    assert "100.0% to 100.0%" not in str(ev)


def test_profit_reliability_and_net_benefit_are_shown():
    ev = outroll.evaluate(*scored(900), value="tp=120,fp=-80")
    text, model = ev.to_text(full=True), ev.best
    assert f"{model.at(0.3).profit.value:,.0f}" in text.partition("Profit by threshold")[2]
    assert f"{model.calibration.bins[2].observed:.3f}" in text.partition("Reliability")[2]
    assert f"{model.net_benefit['model'][20]:.3f}" in text.partition("Net benefit")[2]
