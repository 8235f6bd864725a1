import platform
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

import outroll
from outroll.training.fitting import recipe as fitting
from outroll.training.learners import boosting, lightgbm_trees, matrix
from outroll.training.learners.base import FitOptions, TrainingSet
from outroll.training.learners.catalogue import BUILT_IN, choose_learners
from tests.messages.checks import refused
from tests.training.samples import LEARNERS, awkward, customers, fields, held_out, quick

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
OPTIONS = FitOptions(seed=0, normalize="zscore")


@pytest.mark.parametrize("name", LEARNERS)
def test_the_stored_copy_scores_as_the_library_does_and_alike_in_any_batch(name):
    training, new = awkward(600, seed=0), awkward(300, seed=1)
    learner = BUILT_IN[name]
    fitted = learner.fit(training, learner.settings(600)[-1], OPTIONS)
    scores = fitted.predictor.probabilities(new.values)
    fitted.predictor.check(new.sizes)
    np.testing.assert_allclose(scores, fitted.original(new.values), rtol=0, atol=1e-12)
    assert roc_auc_score(new.is_positive, scores) > 0.75
    alone = [fitted.predictor.probabilities(new.values[:, [row]])[0] for row in range(40)]
    assert alone == scores[:40].tolist()
    assert (fitted.predictor.probabilities(np.tile(new.values, 30))[-300:] == scores).all()


@pytest.mark.parametrize("name", ["boosted-trees", "tree"])
def test_both_tree_walkers_agree_exactly(name):
    trees = BUILT_IN[name].fit(awkward(600, seed=0), 30, OPTIONS).predictor
    values = awkward(5000, seed=1).values
    values[3, :50] = trees.value[trees.split_on == 3][0]  # exactly on a split
    assert (trees.leaf_totals(values, True) == trees.leaf_totals(values, False)).all()


@pytest.mark.parametrize("rows", [1, 7, 8, 203])
def test_a_compiled_network_scores_exactly_as_numpys(monkeypatch, rows):
    network = BUILT_IN["neural-net"].fit(awkward(200, seed=0), 200, OPTIONS).predictor
    values = awkward(rows, seed=1).values
    expected = network.log_odds(values)
    monkeypatch.setattr("outroll.machine.compiling.assume_loaded", True)
    assert (network.log_odds(values) == expected).all()


@pytest.mark.parametrize("one_at_a_time", [4, 300])
def test_like_category_splits_share_their_codes_and_score_as_lightgbms(one_at_a_time):
    rng, sizes = np.random.default_rng(0), [3, 32, 33, 64, 150]
    codes = np.array([rng.integers(size, size=3_000) for size in sizes])
    signal = sum(rng.normal(size=size)[own] for size, own in zip(sizes, codes, strict=True))
    training = TrainingSet(codes.astype(float), sizes, signal > rng.logistic(size=3_000), None)
    parameters = {"max_cat_to_onehot": one_at_a_time, "min_data_per_group": 5}
    fitted = BUILT_IN["boosted-trees"].with_parameters(parameters).fit(training, 40, OPTIONS)
    trees = fitted.predictor
    trees.check(sizes)
    expected = fitted.original(training.values)
    np.testing.assert_allclose(trees.probabilities(training.values), expected, rtol=0, atol=1e-12)
    assert len(np.unique(trees.members_at)) < (trees.split_on >= 0).sum()


@pytest.mark.parametrize(("name", "settings"), [("boosted-trees", [5, 20]), ("tree", [200, 80])])
def test_settings_tried_in_one_fit_equal_fits_of_their_own(name, settings):
    training, unseen, learner = awkward(600, seed=0), awkward(200, seed=1).values, BUILT_IN[name]
    together = learner.try_settings(training, unseen, settings, OPTIONS)
    apart = [learner.fit(training, setting, OPTIONS).original(unseen) for setting in settings]
    np.testing.assert_allclose(together, apart, rtol=0, atol=1e-12)
    assert not np.allclose(*together)


def test_a_sparse_matrix_gives_the_fit_of_a_dense_one(monkeypatch):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 40, 500)
    values = np.array([codes, np.where(codes == 3, np.nan, rng.normal(size=500))])
    examples = TrainingSet(values, [42, 0], codes + rng.normal(0, 10, 500) > 20, None)
    dense = BUILT_IN["logistic"].fit(examples, 0, OPTIONS).predictor.probabilities(values)
    monkeypatch.setattr(matrix, "MOST_DENSE_CELLS", 0)
    sparse = BUILT_IN["logistic"].fit(examples, 0, OPTIONS).predictor.probabilities(values)
    np.testing.assert_allclose(sparse, dense, atol=1e-9)


@pytest.mark.parametrize("normalize", ["zscore", "minmax", "none"])
def test_logistic_equals_scikit_learn_scaled_on_the_training_rows_only(tmp_path, normalize):
    from sklearn.preprocessing import MinMaxScaler

    table = customers()[["customer_id", "age", "noise", "bought"]]
    _, scored = held_out(tmp_path, table, normalize=normalize)
    training = table[~table.customer_id.isin(scored.customer_id)]
    scaler = {"zscore": StandardScaler(), "minmax": MinMaxScaler(), "none": None}[normalize]
    peer = make_pipeline(scaler, LogisticRegression(solver="newton-cg", tol=1e-10))
    peer.fit(training[["age", "noise"]], training.bought)
    expected = peer.predict_proba(scored[["age", "noise"]])[:, 1]
    np.testing.assert_allclose(scored["Scored Probabilities"], expected, atol=1e-5)


@pytest.mark.parametrize("name", LEARNERS)
def test_weights_reach_the_fit(name):
    rng = np.random.default_rng(0)
    x, heavy = rng.normal(size=400), rng.random(400) < 0.3
    # The few heavy rows say the opposite of the many light ones.
    examples = TrainingSet(x[np.newaxis], [0], (x > 0) == heavy, np.where(heavy, 50.0, 1.0))
    learner = BUILT_IN[name]
    fitted = learner.fit(examples.with_unit_weights(), learner.settings(400)[0], OPTIONS)
    scores = fitted.predictor.probabilities(x[np.newaxis])
    assert scores[x > 0].mean() > 0.7 > 0.3 > scores[x < 0].mean()


def test_the_number_of_threads_changes_nothing(monkeypatch):
    from outroll.machine import threads

    def document():
        run = quick(customers(), learners=["boosted-trees", "tree", "ensemble"], threshold="f1")
        return run.evaluation.to_dict()

    monkeypatch.setattr(threads, "usable_cores", lambda: 3)
    side_by_side = document()
    monkeypatch.setattr(threads, "usable_cores", lambda: 1)
    monkeypatch.setattr(fitting, "usable_cores", lambda: 3)
    monkeypatch.setattr(fitting, "THREADED_CELLS", 0)
    monkeypatch.setattr(lightgbm_trees, "THREADED_CELLS_A_LEAF", 0)
    assert document() == side_by_side


@pytest.mark.parametrize("parameters", [{}, {"feature_fraction": 0.5, "bagging_fraction": 0.7}])
@pytest.mark.parametrize("usual", [0, 0.97], ids=["dense", "mostly one value"])
def test_one_thread_by_rows_grows_the_trees_of_several_by_columns(monkeypatch, parameters, usual):
    monkeypatch.setattr(lightgbm_trees, "THREADED_CELLS_A_LEAF", 0)
    training, rng = awkward(6000, seed=1), np.random.default_rng(0)
    training.values[rng.random(training.values.shape) < usual] = 3
    training = replace(training, weights=rng.exponential(size=6000))
    learner = boosting.BoostedTrees(**parameters)
    one, several = (learner.fit(training, 30, replace(OPTIONS, threads=n)) for n in (1, 3))
    np.testing.assert_array_equal(one.predictor.value, several.predictor.value)


def test_a_dict_joins_the_built_in_learners_and_a_list_is_taken_as_given():
    assert list(choose_learners({"mine": GaussianNB()})[0]) == [*LEARNERS, "ensemble", "mine"]
    assert list(choose_learners(["tree", {"mine": GaussianNB()}])[0]) == ["tree", "mine"]
    assert list(choose_learners("forest")[0]) == ["forest"]


def test_an_own_learner_is_compared_and_scores_but_cannot_be_saved(tmp_path):
    mine = GaussianNB()
    run, scored = held_out(tmp_path, customers(), learners=[{"mine": mine}])
    assert run.evaluation.best.name == "mine" and run.evaluation.best.auc.value > 0.7
    np.testing.assert_allclose(run.model.predict_proba(scored), scored["Scored Probabilities"])
    assert not hasattr(mine, "classes_")
    with refused("own-learner-not-saved", name="mine"):
        run.model.save(tmp_path / "mine.outroll")
    assert not (tmp_path / "mine.outroll").exists()


def test_an_own_learner_without_a_seed_gets_one():
    aucs = {
        quick(customers(), learners=[{"t": ExtraTreeClassifier()}]).evaluation.best.auc
        for _ in "ab"
    }
    assert len(aucs) == 1


def test_an_own_learner_without_probabilities_is_calibrated():
    run = quick(customers(), learners=[{"svm": LinearSVC()}])
    assert run.evaluation.best.auc.value > 0.7 and run.evaluation.best.brier.value < 0.2
    assert fields(run, "learner-calibrated")["names"] == ["svm"]


def test_weights_reach_a_pipeline_and_are_refused_where_they_cannot_be_used():
    table = customers().assign(w=lambda t: np.where(t.bought == "yes", 20, 1))
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    model = quick(table, learners=[{"p": pipeline}], weight="w").model
    assert model.predict_proba(table).mean() > 0.65
    with refused("learner-takes-no-weights", name="knn"):
        quick(table, learners=[{"knn": KNeighborsClassifier()}], weight="w")


@pytest.mark.parametrize(
    ("choice", "code"),
    [
        (["boost"], "unknown-learner"),
        ({"forest": GaussianNB()}, "learner-name-taken"),
        ({"ensemble": GaussianNB()}, "learner-name-taken"),
        ({"mine": StandardScaler()}, "not-a-classifier"),
        ({"mine": GaussianNB}, "not-a-classifier"),
        (GaussianNB(), "unnamed-learner"),
    ],
)
def test_bad_learners_are_refused(choice, code):
    with refused(code):
        choose_learners(choice)


@pytest.mark.parametrize(
    ("system", "key"),
    [("Linux", "no-openmp"), ("Darwin", "no-openmp.macos"), ("Windows", "no-openmp.windows")],
)
def test_a_missing_openmp_library_is_named(monkeypatch, system, key):
    def fail(name):
        raise OSError("Library not loaded: @rpath/libomp.dylib")

    monkeypatch.setattr(boosting, "import_module", fail)
    monkeypatch.setattr(platform, "system", lambda: system)
    chosen, [finding] = choose_learners(None)
    assert list(chosen) == [*LEARNERS[1:], "ensemble"] and finding.code == "learner-skipped"
    assert [one.code for one in choose_learners("ensemble")[1]] == ["learner-skipped"]
    assert choose_learners("logistic")[1] == []
    with refused(key):
        choose_learners(["boosted-trees"])


def test_parameters_reach_the_learner_and_the_result_can_be_saved(tmp_path):
    own = {"boosted-trees": {"num_leaves": 3, "n_estimators": 7}}
    model = quick(customers(), learners=[own], save=tmp_path / "m").model
    loaded = outroll.load(tmp_path / "m")
    trees = loaded._scorer.predictor
    assert (len(trees.roots), (trees.split_on < 0).sum()) == (7, 21)
    assert (loaded.predict_proba(customers()) == model.predict_proba(customers())).all()
    assert list(choose_learners(own)[0]) == [*LEARNERS, "ensemble"]
    assert BUILT_IN["boosted-trees"].parameters == {}


def test_scikit_learns_learners_take_parameters_too():
    def predictor(name, **parameters):
        return quick(customers(), learners=[{name: parameters}]).model._scorer.predictor

    assert len(predictor("forest", n_estimators=9).roots) == 9
    assert len(predictor("neural-net", hidden_layer_sizes=(5, 3)).weights) == 3
    assert np.abs(predictor("logistic", C=1e-6).weights[0]).max() < 1e-3


@pytest.mark.parametrize(
    ("name", "parameters", "fault"),
    [
        ("boosted-trees", {"num_leafs": 9}, "unknown"),
        ("boosted-trees", {"num_leaves": 1.5}, "range"),
        ("boosted-trees", {"lambda_l2": 1, "reg_lambda": 2}, "twice"),
        ("forest", {"n_estimators": -1}, "refused"),
        ("tree", {"max_depth": 500}, "range"),
        ("ensemble", {"folds": 3}, "none"),
    ],
)
def test_bad_parameters_are_refused(name, parameters, fault):
    with refused(f"bad-parameter.{fault}", name=name):
        quick(customers(), learners=[{name: parameters}])


def test_lightgbm_takes_every_parameter_that_we_let_through_at_its_least():
    for name, (_, least, _) in boosting.RANGES.items():
        learner = BUILT_IN["boosted-trees"].with_parameters({name: least})
        assert len(learner.fit(awkward(200, seed=0), 3, OPTIONS).predictor.roots)
