import numpy as np
import pytest

import outroll
from tests.training.samples import LEARNERS, quick

rng = np.random.default_rng(0)
X = rng.normal(size=300)
Y = X + rng.normal(0, 0.3, 300) > 0.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("factor", [1e-40, 1e-300, 1e40, 1e300])
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_sees_tiny_and_huge_numbers(tmp_path, learner, factor):
    table = {"x": np.where(np.arange(300) % 50, X * factor, np.nan), "y": Y}
    run = quick(table, "y", keep="x", learners=[learner], save=tmp_path / "m")
    assert run.evaluation.best.auc.value > 0.93
    assert (
        outroll.load(tmp_path / "m").predict_proba(table) == run.model.predict_proba(table)
    ).all()


@pytest.mark.parametrize("factor", [1e-40, 1e200])
@pytest.mark.parametrize("normalize", ["minmax", "none"])
def test_under_any_normalization(normalize, factor):
    table = {"noise": rng.normal(size=300), "x": X * factor, "y": Y}
    assert quick(table, "y", keep="x", normalize=normalize).evaluation.best.auc.value > 0.93


@pytest.mark.parametrize("powers", [(-200, 0), (0, 300)])
def test_trees_see_every_order_of_magnitude_in_one_column(powers):
    power = rng.uniform(*powers, 300)
    table = {"p": 10**power, "y": power > np.mean(powers)}
    assert quick(table, "y", keep="p", learners=["boosted-trees"]).evaluation.best.auc.value > 0.98


def test_the_range_of_huge_numbers_is_reported_as_written():
    model = quick({"x": np.where(Y, 3e200, 2e200), "y": Y}, "y", keep="x").model
    with pytest.warns(UserWarning, match=r"2e\+200 to 3e\+200"):
        model.predict_proba({"x": [1e250]})
