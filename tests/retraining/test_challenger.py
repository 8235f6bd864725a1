"""A round's challenger scores as the model that a whole training would keep."""

import pytest

import outroll
from outroll.api.arguments import Given
from outroll.api.retraining.settings import TRAIN_DEFAULTS
from outroll.api.train import challenger_of
from outroll.model.encoding import encode_table
from outroll.tables.read.reading import open_table
from tests.retraining.samples import dated, shop


@pytest.mark.parametrize("learners", ["forest", ["tree", "logistic"]], ids=str)
@pytest.mark.parametrize("is_dated", [False, True])
def test_it_has_the_same_scores_and_threshold(learners, is_dated):
    table = dated(shop(900), "2024-01-01", 300) if is_dated else shop(900)
    settings = {"learners": learners, "effort": "quick", "threshold": "top=50", "refit": True}
    run = outroll.train(table, "bought", **settings)
    assert run.evaluation.training.design.kind == ("time" if is_dated else "random")
    found = challenger_of(
        Given(**TRAIN_DEFAULTS | settings | {"data": table, "label": "bought"}), ""
    )
    values = encode_table(found.scorer.features, open_table(table))
    assert (found.scorer.probabilities(values) == run.model.predict_proba(table)).all()
    assert found.threshold == run.model.threshold != 0.5
