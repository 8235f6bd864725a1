import numpy as np
import pytest

from tests.engines.agreement import ROWS, assert_same, synthetic


@pytest.mark.parametrize(
    "options",
    [
        {"earns": 10, "costs": 0.2, "count": "copies", "by": "region"},
        {"earns": "spend", "costs": "0.1*weight", "weight": "weight", "threshold": 0.3},
    ],
)
@pytest.mark.parametrize(
    "stage", ["parquet", pytest.param("spark", marks=pytest.mark.spark)], indirect=True
)
def test_a_trial_is_the_same_on_every_engine(stage, options):
    rng = np.random.default_rng(1)
    arms = np.where(rng.random(ROWS) < 0.7, "mail", "control")
    large, in_memory = stage(synthetic(arm=arms, spend=rng.gamma(2, 5, ROWS)))
    found, expected = (
        one("bought", "smooth", treatment="arm", **options) for one in (large, in_memory)
    )
    assert_same(found.to_dict(), expected.to_dict())
