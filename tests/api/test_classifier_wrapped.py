"""`outroll.Classifier` in a pickle, and inside the estimators that recode its labels."""

import pickle

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline

import outroll
from tests.messages.checks import refused
from tests.privacy.planted import customers, markers_in, with_words_among_numbers
from tests.report.browsing import payload_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 2))
BOUGHT = X[:, 0] + RNG.logistic(size=300) > 1

WRAPPERS = {
    "voting": lambda one: VotingClassifier([("ours", one)]),
    "pipeline in voting": lambda one: VotingClassifier([("ours", make_pipeline(one))]),
    "stacking": lambda one: StackingClassifier([("ours", one)], cv=2),
    "bagging": lambda one: BaggingClassifier(one, 1, bootstrap=False, random_state=0),
    "one against the rest": OneVsRestClassifier,
    "one against one": OneVsOneClassifier,
    "nested": lambda one: VotingClassifier([("inner", OneVsRestClassifier(one))]),
    "calibrated": lambda one: CalibratedClassifierCV(one, cv=2, ensemble=False),
}


def logistic(**options):
    return outroll.Classifier("logistic", effort="quick", **options)


def member_of(fitted):
    while not isinstance(fitted, outroll.Classifier):
        if hasattr(fitted, "calibrated_classifiers_"):
            return fitted.calibrated_classifiers_[0].estimator
        fitted = getattr(fitted, "estimators_", fitted)[-1]
    return fitted


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_threshold_is_for_the_user_s_positive_class(wrapper):
    y = np.where(BOUGHT, "Ja", "Nein")
    member = member_of(WRAPPERS[wrapper](logistic(threshold=0.2)).fit(X, y))
    chances = member.predict_proba(X)[:, 0]
    assert ((chances > 0.2) & (chances < 0.8)).any()
    assert ((member.predict(X) == member.classes_[0]) == (chances >= 0.2)).all()


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [
        ("Ja", "Nein", {"threshold": "recall>=0.9"}),
        ("yes", "no", {"threshold": "f1"}),
        (1, 0, {"threshold": 0.2}),
        (1, 2, {"threshold": 0.2, "positive": 1}),
        ("gone", "stayed", {"threshold": "profit", "value": "tp=9,fp=-1", "positive": "gone"}),
    ],
)
def test_a_vote_of_one_is_that_member_s_own(yes, no, options):
    y = np.where(BOUGHT, yes, no)
    voting = WRAPPERS["voting"](logistic(**options)).fit(X, y)
    assert (voting.predict(X) == logistic(**options).fit(X, y).predict(X)).all()


def test_an_unconventional_pair_must_be_named_there_too():
    with refused("positive-not-given", ("positive", "gone")):
        WRAPPERS["voting"](logistic(threshold=0.2)).fit(X, np.where(BOUGHT, "gone", "stayed"))


def test_a_wrapper_s_workers_refuse_a_rule_whose_class_they_cannot_see():
    from joblib import parallel_config

    y = np.where(BOUGHT, "Ja", "Nein")
    voting = VotingClassifier([("ours", logistic(threshold=0.2))], n_jobs=2)
    with parallel_config("threading"):
        with refused("classes-out-of-sight"):
            voting.fit(X, y)
        plain = VotingClassifier([("ours", logistic())], n_jobs=2).fit(X, y)
    assert (plain.predict(X) == logistic().fit(X, y).predict(X)).all()
    alone = logistic(threshold=0.2).fit(X, y)
    assert (voting.set_params(n_jobs=None).fit(X, y).predict(X) == alone.predict(X)).all()


@pytest.mark.filterwarnings("ignore:unseen-category")
def test_a_pickle_keeps_all_but_the_rows(tmp_path):
    table = with_words_among_numbers(customers()).drop(columns=["Remark", "Region"])
    fitted = logistic().fit(table.drop(columns="Bought"), table.Bought)
    pickled = pickle.dumps(fitted)
    assert markers_in(pickled) == []
    copy = pickle.loads(pickled)
    assert (copy.predict_proba(table) == fitted.predict_proba(table)).all()
    old, new = fitted.evaluation_, copy.evaluation_
    assert new.to_dict()["models"] == old.to_dict()["models"]
    assert new.best.at(0.31).confusion == old.best.at(0.31).confusion
    assert [one.code for one in new.findings] == [one.code for one in old.findings]
    copy.model_.save(tmp_path / "m.outroll")
    for evaluation, has_rows in (old, True), (new, False):
        evaluation.to_html(tmp_path / "page.html")
        assert bool(payload_of(tmp_path / "page.html")["models"][0]["rows"]) == has_rows
    with refused("no-example-rows"):
        new.to_html(tmp_path / "page.html", features=True)
