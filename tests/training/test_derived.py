from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import outroll
from outroll.engines.passes.rows import Rows
from outroll.model.baselines import Baselines
from outroll.model.encoding import encode_table, encoded_ranges
from outroll.model.predictors.derived import Arithmetic, Lookup, extended
from outroll.tables.read.reading import open_table
from outroll.training.derived.rates import PARTS, Plan
from outroll.training.derived.search import find_plan, parts_of
from outroll.training.effort import NORMAL
from outroll.training.fitting.race import fold_of
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import Split, stratified_folds
from tests.messages.checks import refused
from tests.training.samples import fields


def planned(values, sizes, is_positive, clusters=None):
    rng, rows = np.random.default_rng(0), Rows(is_positive, {}, clusters=clusters)
    training = TrainingSet(np.array(values, float), sizes, is_positive, None)
    splits, parts = stratified_folds(rows, 5, rng), parts_of(rows, rng)
    return find_plan(rows, training, splits, parts, NORMAL, rng)


def firms(rows, seed):
    """Debt against assets decides, and so does the branch, of which most are rare."""
    rng = np.random.default_rng(seed)
    assets, margin = rng.lognormal(8, 2, rows), rng.normal(0, 0.1, rows)
    branch = rng.zipf(1.15, rows) % 400
    effects = np.random.default_rng(0).normal(0, 2, 400)
    fails = rng.random(rows) < expit(20 * margin + effects[branch] - 1)
    columns = {"assets": assets, "debt": assets * np.exp(margin), "idle": rng.normal(size=rows)}
    return pd.DataFrame(columns | {"branch": [f"Branch-{b:03}" for b in branch], "fails": fails})


@cache
def firms_run():
    return outroll.train(firms(2500, 1), "fails", test=firms(1500, 2), learners="ensemble")


def test_an_encoding_is_the_rate_in_the_other_parts():
    rng = np.random.default_rng(0)
    codes, is_positive = rng.integers(0, 6, (2, 200)), rng.random(200) < 0.4
    training, parts = TrainingSet(codes * 1.0, [8, 8], is_positive, None), np.arange(200) % PARTS
    seen, [lookup] = Plan(keys=((0, 1),)).fitted(training, parts)

    def excess(row, among):
        alike = among & (codes == codes[:, [row]]).all(axis=0)
        return (is_positive[alike] - is_positive[among].mean()).sum() / (alike.sum() + 3)

    assert seen.values[2] == pytest.approx([excess(n, parts != parts[n]) for n in range(200)])
    assert lookup.of(training.values)[0] == pytest.approx(
        [excess(n, parts >= 0) for n in range(200)]
    )
    assert (lookup.of(np.full((2, 1), 7.0)) == 0).all()


def test_nothing_in_a_fold_depends_on_the_answers_that_judge_it():
    rng, split = np.random.default_rng(0), Split(np.arange(300), np.arange(300, 400))
    values, is_positive = rng.integers(0, 20, (12, 400)) * 1.0, rng.random(400) < 0.5
    folds = [
        fold_of(
            TrainingSet(values, [22] * 12, answers, None),
            *(split, Plan(keys=((0, 1), (2,))), np.arange(400) % PARTS, 3, 0),
        )
        for answers in (is_positive, is_positive ^ (np.arange(400) >= 300))
    ]
    for part in (
        lambda fold: fold.seen.values,
        lambda fold: fold.unseen,
        lambda fold: fold.shortlist,
    ):
        np.testing.assert_array_equal(*map(part, folds))


def test_numbers_that_only_one_row_has_get_no_entry():
    incomes = np.array([[1.0, 1, 2, 2, 3, 4]])
    training = TrainingSet(incomes, [0], np.arange(6) % 4 == 0, None)
    [lookup] = Plan(keys=((0,),)).fitted(training, np.arange(6))[1]
    assert (lookup.of(incomes)[1] > 0).tolist() == [True] * 4 + [False] * 2


@pytest.mark.parametrize("seed", range(4))
def test_noise_gives_nothing_to_derive(seed):
    rng = np.random.default_rng(seed)
    values = [*rng.lognormal(size=(8, 1500)), *rng.integers(0, 100, (4, 1500))]
    assert not planned(values, [0] * 8 + [102] * 4, rng.random(1500) < 0.2)


def test_the_traits_that_name_a_respondent_are_found_unless_she_is_a_cluster():
    rng, who = np.random.default_rng(0), np.arange(3000) // 15
    values = [*rng.integers(0, 4, (7, 200))[:, who], *rng.integers(0, 4, (3, 3000))]
    is_positive = rng.random(3000) < expit(rng.normal(0, 2, 200))[who]
    keys = planned(values, [6] * 10, is_positive).keys
    assert len(keys[0]) >= 4 and max(keys[0]) < 7
    assert not planned(values, [6] * 10, is_positive, clusters=who)


@pytest.mark.filterwarnings("ignore:unseen-category")
def test_a_ratio_and_rare_values_are_learnt_and_stay_unreadable(tmp_path):
    model, new = firms_run().model, firms(1500, 2)
    derivations = model._scorer.predictor.derivations
    assert Arithmetic("ratio", (0, 1)) in derivations
    assert (3,) in [one.slots for one in derivations if isinstance(one, Lookup)]
    plain = outroll.train(firms(2500, 1), "fails", test=new, learners="boosted-trees")
    assert float(firms_run().evaluation.best.auc) > float(plain.evaluation.best.auc) + 0.1

    model.save(tmp_path / "m")
    loaded, counts = outroll.load(tmp_path / "m"), firms(2500, 1).branch.value_counts()
    scores = loaded.predict_proba(new)
    assert (scores == model.predict_proba(new)).all()
    assert [loaded.predict_proba(new[row : row + 1])[0] for row in range(5)] == list(scores[:5])
    assert (loaded.predict_proba(new.assign(branch=new.branch.str.upper())) == scores).all()
    stored = (tmp_path / "m").read_bytes()
    assert not any(name.encode() in stored for name in counts.index[counts < 10])


@pytest.mark.filterwarnings("ignore:unseen-category")
def test_importance_and_reasons_speak_of_the_tables_columns():
    run, new = firms_run(), firms(300, 3)
    importance = {one.column: one.value for one in run.evaluation.training.importance}
    assert importance.keys() == {"assets", "debt", "branch", "idle"}
    assert min(importance, key=importance.get) == "idle"
    first = run.model.score(new, reasons=1)["Reason 1"]
    assert first.str.match(r"\w+ likely: (assets|debt|branch) is").mean() > 0.97

    scorer = run.model._scorer
    values, others = (encode_table(scorer.features, open_table(firms(20, n))) for n in (4, 5))
    predictor, columns = scorer.predictor, encoded_ranges(scorer.features)
    shifts = predictor.shifts(values, Baselines(columns, others, one_each=True))
    for shift, encoded in zip(shifts, columns, strict=True):
        changed = values.copy()
        changed[encoded] = others[encoded]
        assert shift == pytest.approx(predictor.log_odds(changed) - predictor.log_odds(values))


def test_what_cannot_be_worked_out_is_a_gap():
    values = np.array([[1, 0, np.nan, 1e90], [0, 0, 1, 1e-90]])
    assert np.isnan(extended(values, [Arithmetic("ratio", (0, 1))])[2]).all()


def test_a_derivation_that_reads_beyond_itself_is_refused():
    predictor = firms_run().model._scorer.predictor
    entry, arrays = predictor.save()
    entry["derivations"][0]["slots"][0] = len(predictor.sizes)
    with refused("damaged-model"):
        type(predictor).load(entry, arrays, predictor.sizes).check(predictor.sizes)


@pytest.mark.simulation
def test_customers_whom_only_their_traits_name_earn_no_verdict():
    rng, who = np.random.default_rng(0), np.arange(1500) // 5
    table = {"age": rng.integers(20, 70, 300)[who], "income": rng.integers(20, 420, 300)[who]}
    table |= {"basket": rng.normal(size=1500), "visits": rng.normal(size=1500)}
    table["bought"] = (rng.random(300) < 0.4)[who]
    run = outroll.train(table, "bought", learners="ensemble")
    assert run.evaluation.best.dice.verdict == "undecided"
    assert fields(run, "twin-rows")["columns"] == ["age", "income"]
    told = outroll.train(table, "bought", learners="ensemble", random_split=True)
    assert told.evaluation.best.dice.verdict == "better"


@pytest.mark.simulation
def test_a_wide_table_is_screened_without_flattering_its_validation():
    rng = np.random.default_rng(0)
    table = {f"x{n}": column for n, column in enumerate(rng.normal(size=(300, 300)))}
    noise, signal = rng.random(300) < 0.5, table["x250"] + rng.normal(size=300) > 0
    idle, real = (
        outroll.train(table | {"y": y}, "y", learners="ensemble", effort="quick").evaluation
        for y in (noise, signal)
    )
    assert idle.training.learners[0].validation_auc < 0.6
    assert real.training.importance[0].column == "x250" and float(real.best.auc) > 0.7
