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
    text = str(ev)
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text and "\x1b" not in text
    for row in ev.best.thresholds:
        assert f" {row['tp']:,} " in text
    for pair in ev.comparisons:
        assert f"{pair.auc_difference.low:.3f}" in text or pair.auc_difference.low == 0
    assert repr(ev.best.threshold) in text


def test_users_text_stays_text():
    labels, scores = scored(100)
    hostile = "[bold red]x[/]\x1b[2J\u202e:smile:"
    ev = outroll.evaluate(
        np.where(labels, hostile, "other"),
        {hostile: scores, "[/b]": blurred(scores)},
        positive=hostile,
        by=[hostile, "[/i]"] * 50,
    )
    text = str(ev)
    assert "[bold red]x[/]\\x1b[2J" in text and "[/i]" in text and ":smile:" in text
    assert not {"\x1b", "\u202e"} & set(text)
