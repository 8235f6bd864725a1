import numpy as np
import pandas as pd
import pytest

import outroll
from tests.samples import confusion, scored


@pytest.mark.parametrize(
    ("rows", "decimals"), [(7, None), (1003, None), (1000, 1), (150_000, None)]
)
def test_deciles_are_those_of_the_mean_ranks(rows, decimals):
    labels, scores = scored(rows, decimals=decimals)
    table = pd.DataFrame({"y": labels, "s": 40 * scores - 3})
    tenths = np.ceil((2 * table.s.rank(ascending=False) - 1) * 5 / rows)
    found = outroll.evaluate("y", "s", data=table).best.deciles
    for decile, (number, own) in zip(found, table.groupby(tenths), strict=True):
        assert (decile.decile, decile.rows, decile.positives) == (number, len(own), own.y.sum())
        assert (decile.lowest, decile.highest) == (own.s.min(), own.s.max())
        flagged = table.s >= decile.lowest
        recall, fallout = flagged[labels].mean(), flagged[~labels].mean()
        assert (decile.rate.value, decile.lift, decile.recall, decile.ks) == pytest.approx(
            (own.y.mean(), own.y.mean() / labels.mean(), recall, recall - fallout)
        )


def test_under_lower_the_lowest_come_first_in_the_users_units():
    labels, scores = scored(500)
    points = (700 - 200 * scores).round()
    evaluation = outroll.evaluate(labels, points, lower=True)
    first, *_, last = evaluation.best.deciles
    assert (first.lowest, last.highest) == (points.min(), points.max())
    assert first.rows == (points <= first.highest).sum()
    assert f"{first.lowest:.0f} to {first.highest:.0f}" in evaluation.to_text(full=True)


def test_they_are_tenths_of_the_restated_population():
    labels, scores = scored(5000)
    found = outroll.evaluate(labels, scores, prevalence=0.01).best.deciles
    assert [decile.share for decile in found] == pytest.approx([0.1] * 10, abs=0.001)
    assert sum(decile.share * decile.rate.value for decile in found) == pytest.approx(0.01)
    assert sum(decile.rows for decile in found) == 5000


def test_net_benefit_and_interventions_avoided_against_a_bootstrap_of_the_rows():
    labels, scores = scored(1500)
    model = outroll.evaluate(labels, scores).best
    draws = np.random.default_rng(0).integers(1500, size=(2000, 1500))

    def figures(rows):
        cells = confusion(labels[rows], scores[rows], 0.2)
        benefit = (cells["tp"] - cells["fp"] / 4) / 1500
        everybody = labels[rows].mean() - (1 - labels[rows].mean()) / 4
        return benefit, (benefit - everybody) * 4

    ends = np.quantile(list(map(figures, draws)), [0.025, 0.975], axis=0).T
    bands = model.net_benefit_band, model.interventions_avoided
    for band, value, (low, high) in zip(bands, figures(slice(None)), ends, strict=True):
        assert band["value"][20] == pytest.approx(value)
        found = band["low"][20], band["high"][20]
        assert found == pytest.approx((low, high), abs=(high - low) / 8)
    assert model.interventions_avoided["value"][0] is None
    assert outroll.evaluate(labels, scores + 1).best.net_benefit_band is None
