import numpy as np
import pytest

from tests.engines.agreement import ROWS, assert_same, synthetic
from tests.messages.checks import refused


def test_grades_deciles_and_rare_bins_are_the_same_on_every_engine(stage):
    smooth = synthetic()["smooth"].to_numpy()
    ratings = np.array(["A", "BB", "c", None])[(smooth * 4).astype(int)]
    ratings[:3], ratings[-1] = "bb", "late"
    large, in_memory = stage(synthetic(rare=smooth**4, rating=ratings))
    options = {"grade": "rating", "weight": "weight", "by": "region"}
    found, expected = (judge("bought", "rare", **options) for judge in (large, in_memory))
    assert {grade.grade for grade in found.best.grades} == {"A", "BB", "c", "late", "(missing)"}
    assert_same(found.to_dict(), expected.to_dict())


@pytest.mark.parametrize("stage", ["parquet"], indirect=True)
def test_too_many_grades_are_refused_though_no_batch_has_them(stage):
    large, _ = stage(synthetic(rating=np.arange(ROWS) * 101 // ROWS))
    with refused("too-many-grades", column="rating", most=100):
        large("bought", "smooth", grade="rating")
