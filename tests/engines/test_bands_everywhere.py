"""Every engine cuts the same bands, though it sees the rows in parts."""

import numpy as np
import pytest

from tests.engines.agreement import ROWS, assert_same, synthetic

RNG = np.random.default_rng(0)
# Sorted, so that the first rows tell nothing of the rest.
INCOME = np.sort(RNG.lognormal(10, 1, ROWS) * (RNG.random(ROWS) < 0.4))
INCOME[-50:], INCOME[-80:-50] = np.nan, -9999
# Only the first row shows that the points part thousands.
GERMAN = ["1.200.000"] + [f"{1 + row % 90}.{row % 7}00" for row in range(ROWS - 1)]


@pytest.mark.parametrize("values", [INCOME, GERMAN], ids=["sorted", "thousands"])
def test_the_bands_are_those_of_memory(stage, values):
    table = synthetic(income=values)
    large, in_memory = (run("bought", "smooth", by="income") for run in stage(table))
    assert 3 <= len(large.groups) <= 7
    assert_same(large.to_dict(), in_memory.to_dict())
