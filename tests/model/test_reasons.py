from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import outroll
from outroll.model.baselines import TYPICAL_ROWS, Baselines
from outroll.model.encoding import encode_table, encoded_ranges
from outroll.model.explain.reasons import Reasons
from outroll.model.predictors.blend import Blend
from outroll.stats.calibration.logistic import sigmoid
from outroll.tables.read.reading import open_table
from tests.training.samples import LEARNERS, customers, quick, trained

SAVED = Path(__file__).parent / "saved"
EVERY = (*LEARNERS, "ensemble")
IN_FORMAT_1 = ("boosted-trees", "forest", "tree", "logistic", "neural-net")


@pytest.fixture
def reasons(tmp_path):
    def of(model, table, count=3):
        model.score(table, tmp_path / "list.parquet", reasons=count)
        return pd.read_parquet(tmp_path / "list.parquet").filter(like="Reason")

    return of


def planted(rows, seed):
    """A complaint or a late payment decides. Age matters a little, and `idle` not at all."""
    rng = np.random.default_rng(seed)
    contact = rng.choice(["none", "praise", "complaint"], rows, p=[0.6, 0.3, 0.1])
    late = np.where(rng.random(rows) < 0.1, rng.integers(60, 90, rows), rng.integers(0, 20, rows))
    age = rng.integers(20, 80, rows)
    log_odds = 3.5 * (contact == "complaint") + 3.5 * (late >= 60) + (age - 50) / 60 - 2.5
    table = {"contact": contact, "late": late, "age": age, "idle": rng.normal(size=rows)}
    return pd.DataFrame(table | {"left": rng.random(rows) < sigmoid(log_odds)})


def by_trying(predictor, values, columns, baselines):
    """Each stand-in's rows are scored in full. A forest averages votes, the others log-odds."""
    if isinstance(predictor, Blend):
        return sum(w * by_trying(one, values, columns, baselines) for w, one in predictor.members)
    shifts = []
    for encoded in columns:
        tried = []
        for baseline in baselines:
            changed = values.copy()
            changed[encoded] = baseline[encoded]
            tried.append(predictor.probabilities(changed))
        is_forest = getattr(predictor, "span", None) is not None
        mean = logit(np.mean(tried, axis=0)) if is_forest else np.mean(logit(tried), axis=0)
        shifts.append(mean - logit(predictor.probabilities(values)))
    return np.array(shifts)


@pytest.mark.parametrize("learner", EVERY)
@pytest.mark.parametrize("one_each", [False, True])
def test_shifts_equal_scoring_each_changed_row(learner, one_each):
    scorer = trained(learner).model._scorer
    values, others = (
        encode_table(scorer.features, open_table(customers(TYPICAL_ROWS, seed))) for seed in (1, 2)
    )
    columns = encoded_ranges(scorer.features)
    if learner in ("neural-net", "ensemble") and not one_each:
        others[:] = others[:, :1]  # A network takes the mean of shared stand-ins as its input.
    tried = [others] if one_each else np.hsplit(others, TYPICAL_ROWS)
    found = scorer.predictor.shifts(values, Baselines(columns, others, one_each))
    expected = by_trying(scorer.predictor, values, columns, tried)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("learner", EVERY)
@pytest.mark.simulation
def test_the_first_reason_is_the_planted_cause(reasons, tmp_path, learner):
    quick(planted(2500, 0), "left", learners=learner, save=tmp_path / "m")
    new = planted(2000, 1)
    first = reasons(outroll.load(tmp_path / "m"), new, 1)["Reason 1"]
    complains, is_late = new.contact == "complaint", new.late >= 60
    expected = "More likely: late is high (" + new.late.astype(str) + ")"
    expected[complains] = "More likely: contact is complaint"
    assert (first == expected)[is_late ^ complains].mean() >= 0.95


def test_a_column_that_the_model_ignores_is_never_a_reason(reasons):
    model = quick(planted(2500, 0), "left", learners=[{"tree": {"max_depth": 1}}]).model
    [index] = set(model._scorer.predictor.split_on) - {-1}
    found = reasons(model, planted(500, 1), 4)
    assert found["Reason 1"].str.contains(f"likely: {model.columns[index]} is ").all()
    assert found.iloc[:, 1:].isna().all(axis=None)
    assert found["Reason 1"].str.startswith("Less").any()


@pytest.mark.parametrize("learner", EVERY)
def test_a_row_has_the_same_effects_alone_as_in_a_batch(learner):
    scorer = trained(learner).model._scorer
    values = encode_table(scorer.features, open_table(customers(600, 1)))
    effects = Reasons(scorer, 3).effects
    together = effects(values)
    for row in (0, 1, 511, 512, 599):
        assert (effects(values[:, [row]])[:, 0] == together[:, row]).all()


@pytest.mark.parametrize("learner", IN_FORMAT_1)
def test_a_file_of_format_1_gives_rough_reasons_and_says_so(reasons, tmp_path, learner):
    model, new = outroll.load(SAVED / f"{learner}.outroll"), customers(200, 1)
    findings = model.score(new, tmp_path / "list.csv", reasons=1)
    assert "rough-reasons" in [finding.code for finding in findings]
    oldest = reasons(model, new[new.age >= 72], 6)
    assert (
        oldest.apply(lambda row: row.str.startswith("More likely: age").any(), axis=1).mean() > 0.8
    )


def test_an_empty_cell_is_said_to_be(reasons):
    found = reasons(trained("logistic").model, customers(1).assign(spend=np.nan), 6)
    assert "More likely: spend is empty" in found.iloc[0].tolist()
