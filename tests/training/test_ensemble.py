from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import outroll
from outroll.engines.passes.rows import Rows
from outroll.messages.message import Message
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.derived.rates import Plan
from outroll.training.effort import EFFORTS, HIGH, NORMAL
from outroll.training.fitting.race import FURTHER_HEATS, Race, fold_of
from outroll.training.fitting.recipe import Recipe, run
from outroll.training.fitting.validation import Validation
from outroll.training.learners import boosting
from outroll.training.learners.base import FitOptions, TrainingSet
from outroll.training.learners.ensemble import bagging, perceptron
from outroll.training.learners.ensemble.members import Ensemble, members_at
from outroll.training.learners.ensemble.weights import cross_fitted, fit_weights
from outroll.training.splits import Split
from tests.messages.checks import refused
from tests.training.samples import awkward, customers, quick, trained

STAGED = {member.name: member for member in members_at(NORMAL, 0, 1_000)}
LARGE = replace(NORMAL, large_rows=1_000, fitted_rows=1)


def answers(is_positive, weights=None):
    return TrainingSet(np.empty((0, len(is_positive))), [], is_positive, weights)


def thirds(rows):
    places = np.arange(rows)
    return [Split(places[places % 3 != fold], places[places % 3 == fold]) for fold in range(3)]


def bagged(name, training, shortlist=None):
    options = FitOptions(seed=0, normalize="zscore")
    bag, splits = bagging.Bag(STAGED[name], training, 3), thirds(len(training))
    folds = [fold_of(training, s, Plan(), np.arange(len(training)), shortlist, 0) for s in splits]
    bag.pilot(folds[:2], training.answers(np.concatenate([s.judge for s in splits[:2]])), options)
    bag.follow(folds[2], 2, options)
    return bag.fitted


@cache
def crossed(rows, seed):
    """A curve, a product and a step: no single plain learner suits all three."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(5, rows))
    chance = sigmoid(2 * np.sin(2 * x[0]) + 1.5 * x[1] * x[2] + 2 * (x[3] > 0.5) + x[4] - 1.5)
    return {f"x{n}": column for n, column in enumerate(x)} | {"y": rng.random(rows) < chance}


@pytest.mark.parametrize("name", STAGED)
@pytest.mark.parametrize("shortlist", [None, 2])
def test_a_members_stored_copy_scores_as_its_fits_do(name, shortlist):
    [fitted, *_], new = bagged(name, awkward(600, seed=0), shortlist), awkward(300, seed=1)
    log_odds = fitted.predictor.log_odds(new.values)
    fitted.predictor.check(new.sizes)
    np.testing.assert_allclose(log_odds, fitted.original(new.values), rtol=0, atol=1e-10)
    assert roc_auc_score(new.is_positive, log_odds) > (0.65 if shortlist else 0.75)


@pytest.mark.parametrize("name", STAGED)
def test_weights_reach_every_member(name):
    rng = np.random.default_rng(0)
    x, heavy = rng.normal(size=400), rng.random(400) < 0.3
    # The few heavy rows say the opposite of the many light ones.
    examples = TrainingSet(x[np.newaxis], [0], (x > 0) == heavy, np.where(heavy, 50.0, 1.0))
    scores = bagged(name, examples)[0].predictor.probabilities(x[np.newaxis])
    assert scores[x > 0].mean() > 0.7 > 0.3 > scores[x < 0].mean()


@pytest.mark.parametrize("lasso", [0, 0.3])
def test_the_networks_slopes_are_those_of_its_loss(lasso):
    rng, shapes = np.random.default_rng(0), [(3, 5), 5, (5, 4), 4, (4, 1), 1]
    layers = [rng.normal(size=shape) for shape in shapes]
    inputs, is_positive, weights = rng.normal(size=(9, 3)), rng.random(9) < 0.5, rng.random(9)
    slopes, kept = [np.zeros_like(layer) for layer in layers], [np.ones((9, 5)), np.ones((9, 4))]
    perceptron.gradient(layers, inputs, is_positive, weights, kept, slopes)
    perceptron.penalise(layers, lasso, slopes)

    def loss():
        log_odds = perceptron.forward(layers, inputs)
        ridge = sum((layer**2).sum() for layer in layers[2::2]) / 4
        penalty = lasso * (np.linalg.norm(layers[0], axis=1).sum() + ridge)
        return weights @ np.logaddexp(0, np.where(is_positive, -log_odds, log_odds)) + penalty

    for layer, slope in zip(layers, slopes, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[place], abs=1e-4)
            layer[place] -= 1e-7


def test_on_many_rows_the_weights_are_a_logistic_fit_without_negative_ones():
    rng = np.random.default_rng(0)
    members = rng.normal(size=(3, 40_000))
    is_positive = rng.random(40_000) < sigmoid([0.9, 0.3, -0.5] @ members - 1)
    found, peer = fit_weights(members, answers(is_positive)), LogisticRegression(C=1e6)
    peer.fit(members[:2].T, is_positive)
    assert found.of_members == pytest.approx([*peer.coef_[0], 0], abs=0.005)
    assert found.intercept == pytest.approx(peer.intercept_[0], abs=0.005)


def test_the_validation_figure_is_not_flattered_by_the_weights():
    own, crossed_over = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        members, rows = rng.normal(size=(12, 150)), answers(rng.random(150) < 0.5)
        parts = [split.judge for split in thirds(150)]
        own.append(roc_auc_score(rows.is_positive, fit_weights(members, rows).apply(members)))
        blended = cross_fitted(members, rows, parts)
        crossed_over += [roc_auc_score(rows.is_positive[part], blended[part]) for part in parts]
    assert np.mean(own) > 0.57 and np.mean(crossed_over) == pytest.approx(0.5, abs=0.03)


@pytest.mark.simulation
def test_it_is_the_usual_choice_and_is_calibrated():
    evaluation = outroll.train(crossed(1500, 0), "y", test=crossed(8000, 1)).evaluation
    *plain, ensemble = evaluation.models
    assert evaluation.best is ensemble and evaluation.training.calibrated
    assert all(float(ensemble.auc) > float(one.auc) for one in plain)
    assert all(float(ensemble.log_loss) < float(one.log_loss) for one in plain)
    assert float(ensemble.calibration.slope) == pytest.approx(1, abs=0.2)
    assert sum(member.share for member in evaluation.training.members) == pytest.approx(1)


@cache
def cubes(rows, seed):
    """Three columns that count only together, so that only deep trees find them."""
    effects, rng = np.random.default_rng(0).normal(0, 2.5, (6, 6, 6)), np.random.default_rng(seed)
    x = rng.random((6, rows))
    is_positive = effects[tuple((x[:3] * 6).astype(int))] > rng.logistic(size=rows)
    return {f"x{n}": column for n, column in enumerate(x)} | {"y": is_positive}


@pytest.mark.simulation
@pytest.mark.parametrize("table", [crossed, cubes])
def test_the_larger_steps_of_a_large_table_lose_next_to_nothing(monkeypatch, table):
    def aucs(large_rows):
        monkeypatch.setitem(EFFORTS, "normal", replace(LARGE, large_rows=large_rows))
        evaluation = outroll.train(table(12_000, 0), "y", test=table(8000, 1)).evaluation
        return {one.name: float(one.auc) for one in evaluation.models}

    fine, coarse = aucs(10**6), aucs(1_000)
    assert coarse["forest"] != fine["forest"] or table is cubes  # There, both end with a fine one.
    assert coarse == pytest.approx(fine, abs=0.02)
    assert coarse["ensemble"] == pytest.approx(fine["ensemble"], abs=0.002)
    assert coarse["ensemble"] == max(coarse.values())


def ignore(progress):
    pass


def as_set(columns):
    *values, is_positive = columns.values()
    return TrainingSet(np.array(values), [0] * len(values), is_positive, None)


def test_a_lone_splits_members_learn_from_the_rows_that_judged_them():
    table, places = cubes(6000, 0), np.arange(6000)
    # Only judged rows are members of the club, and all of those are positive.
    in_club = places >= 5700
    training = as_set({"club": in_club * 1.0} | table | {"y": table["y"] | in_club})
    split = Split(places[:4000], places[4000:], may_be_kept=True)
    recipe = Recipe({"ensemble": Ensemble()}, "zscore", False, 0, effort=LARGE)
    validation = Validation(Rows(training.is_positive, {}), training, [split], recipe, ignore)
    scores = validation.fit(ignore)["ensemble"].predictor.probabilities(training.values)
    assert validation.scores["ensemble"][-300:].mean() < 0.65 < 0.8 < scores[in_club].mean()


def test_only_members_with_a_weight_run_a_further_heat():
    table, places = crossed(12_000, 0), np.arange(12_000)
    recipe = Recipe({}, "zscore", False, 0, effort=replace(LARGE, derived=0))
    race = Race(
        Rows(table["y"], {}), as_set(table), [Split(places[:-3000], places[-3000:])], recipe
    )
    run(race.pilots(), recipe, 0, ignore)
    bags = list(race.bags.values())
    before = np.array([bag.log_odds for bag in bags])
    has_weight = fit_weights(before, answers(table["y"][-3000:]), False).of_members > 0
    may_go_on = np.array([bag.may_go_on for bag in bags])
    assert (may_go_on & has_weight).any() and (may_go_on & ~has_weight).any()
    for task in race.next_heat():
        task.work(FitOptions(seed=0, normalize="zscore"))
    has_moved = (np.array([bag.log_odds for bag in bags]) != before).any(axis=1)
    assert has_moved.any() and not (has_moved & ~has_weight).any()


@pytest.mark.simulation
def test_a_large_table_gets_a_fine_forest_where_the_detail_counts():
    def districts(rows, seed):
        effects, rng = (
            np.random.default_rng(0).normal(0, 1.5, (25, 25)),
            np.random.default_rng(seed),
        )
        x = rng.random((4, rows))
        is_positive = effects[tuple((x[:2] * 25).astype(int))] > rng.logistic(size=rows)
        return {f"x{n}": column for n, column in enumerate(x)} | {"y": is_positive}

    known, new = districts(50_000, 1), districts(10_000, 2)
    run = outroll.train(known, "y", test=new, learners="ensemble")
    peer = RandomForestClassifier(20, max_features=3, min_samples_split=50, random_state=0)
    peer.fit(as_set(known).values.T, known["y"])
    auc = roc_auc_score(new["y"], peer.predict_proba(as_set(new).values.T)[:, 1])
    assert float(run.evaluation.best.auc) > auc - 0.005 > 0.72


def test_a_heat_on_another_thread_prints_nothing(capfd):
    # Two values allow one split, and LightGBM would say so for each tree.
    x = np.arange(600.0) % 2
    training = TrainingSet(x[np.newaxis], [0], x > 0, None)
    fold = fold_of(training, thirds(600)[0], Plan(), np.arange(600), None, 0)
    bag = bagging.Bag(replace(STAGED["deep-boosting"], pauses=[10]), training, 1)
    options = FitOptions(seed=0, normalize="zscore")
    bag.pilot([fold], training.answers(thirds(600)[0].judge), options)
    first = bag.log_odds
    with ThreadPoolExecutor(1) as pool:
        pool.submit(bag.go_on, options).result()
    assert (abs(bag.log_odds) > abs(first)).all()
    assert capfd.readouterr() == ("", "")


def test_a_saved_ensemble_gives_a_row_the_same_score_alone_as_in_a_batch(tmp_path):
    model, new = trained("ensemble").model, customers()
    model.save(tmp_path / "m")
    loaded = outroll.load(tmp_path / "m")
    scores = loaded.predict_proba(new)
    assert (scores == model.predict_proba(new)).all()
    assert [loaded.predict_proba(new[row : row + 1])[0] for row in range(15)] == list(scores[:15])


def test_more_effort_is_more_folds_and_members():
    training = quick(customers(), learners="ensemble", effort="quick").evaluation.training
    usual = trained("ensemble").evaluation.training
    assert (training.effort, training.validation) == ("quick", "3-fold cross-validation")
    assert (usual.effort, usual.validation) == ("normal", "5-fold cross-validation")
    assert len(training.members) <= 3 < len(usual.members)
    with refused("bad-value", words=["quick", "normal", "high"]):
        quick(customers(), effort="best")


@pytest.mark.simulation
def test_high_effort_searches_settings_by_the_seed():
    def searched(seed):
        members = members_at(HIGH, seed, 1_000)
        return [one.parameters for one in members if "searched-boosting" in one.name]

    assert searched(0) == searched(0) != searched(1)
    run = quick(customers(150), learners="ensemble", effort="high", test=customers(seed=1))
    assert any("searched" in member.name for member in run.evaluation.training.members)
    assert run.evaluation.best.dice.verdict == "better"


def test_it_does_without_lightgbm(monkeypatch):
    monkeypatch.setattr(
        boosting.BoostedTrees, "obstacle", lambda _: Message("no-openmp", name="it")
    )
    run = quick(customers(), learners="ensemble", effort="quick")
    assert {member.name for member in run.evaluation.training.members} == {"splines", "forest"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [{"split_by": "joined"}, {"cluster": "family"}, {"weight": "w"}, {"folds": 2}],
    ids=str,
)
def test_it_takes_every_design(options):
    table = customers().assign(family=np.arange(400) // 4, w=np.arange(400) % 3 + 1)
    run = quick(table, learners="ensemble", effort="quick", **options)
    assert float(run.evaluation.best.auc) > 0.7


def test_every_pause_is_followed_by_a_heat():
    members = [one for effort in EFFORTS.values() for one in members_at(effort, 0, 10**6)]
    assert max(len(one.pauses) for one in members) == FURTHER_HEATS
