"""scikit-learn's estimators as scores for `evaluate`, and its pipelines as learners."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import outroll
from tests.messages.checks import refused
from tests.training.samples import customers, held_out, messages, quick

TABLE = customers().assign(bought=lambda t: t.bought.map({"yes": "Ja", "no": "Nein"}))
IS_YES, NUMBERS = TABLE.bought == "Ja", ["age", "noise"]


def pipeline(numbers=("age", "spend"), texts=("postcode",)):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(numbers)),
        (OneHotEncoder(), list(texts)),
    )
    return make_pipeline(columns, LogisticRegression())


@pytest.mark.parametrize(
    "convert", [lambda t: t, pl.from_pandas, lambda t: pl.from_pandas(t).lazy()]
)
def test_a_fitted_pipeline_gives_the_scores_of_the_positive_class(convert):
    fitted = pipeline().fit(TABLE.drop(columns="bought"), TABLE.bought)
    svm = LinearSVC().fit(TABLE[NUMBERS], TABLE.bought)
    models = {"mine": fitted, "svm": svm, "age": "age"}
    ev = outroll.evaluate("bought", models, data=convert(TABLE[TABLE.columns[::-1]]))
    chances = fitted.predict_proba(TABLE)[:, 0]
    assert ev["mine"].auc.value == pytest.approx(roc_auc_score(IS_YES, chances))
    assert ev["mine"].brier.value == pytest.approx(((chances - IS_YES) ** 2).mean())
    margins = -svm.decision_function(TABLE[NUMBERS])
    assert ev["svm"].auc.value == pytest.approx(roc_auc_score(IS_YES, margins))
    other = outroll.evaluate("bought", fitted, data=convert(TABLE), positive="Nein").best
    assert other.name == "Pipeline" and other.auc.value == pytest.approx(ev["mine"].auc.value)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("estimator", [LogisticRegression(), LGBMClassifier(verbose=-1)])
def test_one_fitted_on_a_matrix_goes_by_position(estimator):
    matrix = TABLE[NUMBERS].to_numpy()
    fitted = clone(estimator).fit(matrix, IS_YES)
    expected = pytest.approx(roc_auc_score(IS_YES, fitted.predict_proba(matrix)[:, 1]))
    assert outroll.evaluate(IS_YES * 1, fitted, data=matrix).best.auc.value == expected
    frame = TABLE[NUMBERS].assign(y=IS_YES)
    assert outroll.evaluate("y", fitted, data=frame).best.auc.value == expected
    with refused("estimator-columns", fitted=2, given=3):
        outroll.evaluate("y", fitted, data=frame.assign(w=1), weight="w")
    weighted = outroll.evaluate("y", fitted, data=frame, weight=np.ones(len(frame)))
    assert weighted.best.auc.value == expected


def test_classes_with_other_names_are_not_guessed_at():
    coded = pd.Categorical(TABLE.bought).codes  # Ja is 0.
    fitted = LogisticRegression().fit(TABLE[NUMBERS], coded)
    with refused("estimator-classes", class_names=["0", "1"], positive_name="Ja"):
        outroll.evaluate("bought", fitted, data=TABLE)
    assert outroll.evaluate(coded, fitted, data=TABLE, positive=0).best.auc > 0.7


def test_one_class_of_several_against_the_rest():
    fitted = LogisticRegression().fit(TABLE[NUMBERS], TABLE.postcode)
    ev = outroll.evaluate("postcode", fitted, data=TABLE, positive="04109", negative="rest")
    expected = roc_auc_score(TABLE.postcode == "04109", fitted.predict_proba(TABLE[NUMBERS])[:, 1])
    assert ev.best.auc.value == pytest.approx(expected)


def test_the_label_is_never_shown_to_an_estimator():
    harmless = pipeline().fit(TABLE, TABLE.bought)
    assert 0.7 < outroll.evaluate("bought", harmless, data=TABLE).best.auc < 0.9
    leaky = pipeline(texts=["bought"]).fit(TABLE, TABLE.bought)
    with refused("estimator-failed", columns=["bought"], has_label=True):
        outroll.evaluate("bought", leaky, data=TABLE)


def test_what_cannot_score_is_refused(tmp_path):
    fitted = LogisticRegression().fit(TABLE[NUMBERS], TABLE.bought)
    TABLE.to_csv(tmp_path / "t.csv")
    for scores, data, code in [
        (LogisticRegression(), TABLE, "estimator-not-fitted"),
        (pipeline(), TABLE, "estimator-not-fitted"),
        ([fitted, fitted], TABLE, "unnamed-estimator"),
        (fitted, tmp_path / "t.csv", "no-rows-to-score"),
        (fitted, None, "no-rows-to-score"),
        (fitted, TABLE.drop(columns="age"), "estimator-failed"),
    ]:
        with refused(code):
            outroll.evaluate("bought", scores, data=data)


@pytest.mark.parametrize("source", ["pandas", "polars", "file"])
def test_a_pipeline_that_selects_by_name_learns_as_it_would_alone(tmp_path, source):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    data = {"pandas": TABLE, "polars": pl.from_pandas(TABLE), "file": tmp_path / "t.csv"}[source]
    run, scored = held_out(tmp_path, data, learners=[{"mine": pipeline()}], effort="quick")
    training = TABLE[~TABLE.customer_id.isin(scored.customer_id)]
    expected = pipeline().fit(training, training.bought).predict_proba(TABLE)[:, 0]
    model = pickle.loads(pickle.dumps(run.model))
    np.testing.assert_allclose(model.predict_proba(TABLE), expected, atol=1e-9)
    assert run.evaluation.training.importance[0].column == "age"
    reasons = model.score(TABLE[:20], reasons=1)["Reason 1"]
    assert {"age"} < {reason.split()[2] for reason in reasons} <= {"age", "spend", "postcode"}


def test_the_frame_has_the_columns_types_and_values():
    seen = []
    table = TABLE.assign(
        joined=pd.to_datetime(TABLE.joined),
        old=TABLE.age > 60,
        size=pd.Categorical.from_codes(TABLE.age % 3, ["small", "mid", "large"], ordered=True),
        stay=pd.to_timedelta(TABLE.age, "h"),
        country="DE",
        collect=(TABLE.age % 4 + 80331).astype(str),
        floor=(TABLE.age % 5).astype("category"),
    )
    table = table.rename(columns={"noise": " odd  name"})

    def look(frame):
        seen.append(frame)
        return frame[["age"]]

    learner = make_pipeline(FunctionTransformer(look), LogisticRegression())
    quick(table, learners=[{"mine": learner}]).model.predict_proba(table)
    expected = table.drop(columns=["customer_id", "bought"])
    pd.testing.assert_frame_equal(seen[-1], expected, check_dtype=False)
    assert seen[-1].floor.dtype == table.floor.dtype
    assert [t.kind for t in seen[-1].dtypes] == [t.kind for t in expected.dtypes]


def test_selecting_by_type_with_weights_and_folds():
    columns = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number"))
    )
    learner = make_pipeline(columns, StandardScaler(), LogisticRegression())
    table = TABLE.assign(w=np.where(IS_YES, 20, 1))
    run = quick(table, learners=[{"mine": learner}], weight="w", folds=2)
    assert run.model.predict_proba(table).mean() > 0.65


def test_a_column_that_a_pipeline_leans_on_is_still_found():
    table = TABLE.assign(hint=IS_YES + 0.4 * customers(seed=1).noise, age=customers(seed=1).age)
    run = quick(table, learners=[{"mine": pipeline(numbers=["hint", "age"])}])
    assert "'hint'" in messages(run, "dominant-feature")[0]


def test_a_pipeline_that_takes_a_matrix_still_gets_one():
    by_place = make_pipeline(make_column_transformer(("passthrough", [0])), LogisticRegression())
    scaled = quick(TABLE, learners=[{"mine": by_place}]).model._scorer.predictor.estimator
    assert not hasattr(scaled, "feature_names_in_")


def test_a_column_that_is_left_out_is_named():
    with refused("learner-failed", columns=["customer_id", "bought"]):
        quick(TABLE, learners=[{"mine": pipeline(texts=["customer_id"])}])


@pytest.mark.parametrize(
    ("columns", "is_doubted"),
    [([1], True), (slice(0, 1), True), (["b"], False), (slice("a", "b"), False)],
)
def test_a_learner_that_selects_by_position_is_warned_of(columns, is_doubted):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"id": range(90), "a": rng.random(90), "b": rng.random(90), "y": [0, 1] * 45}
    )
    mine = make_pipeline(make_column_transformer(("passthrough", columns)), LogisticRegression())
    findings = outroll.train(frame, "y", learners=[{"mine": mine}]).evaluation.findings
    assert ("learner-by-position" in [one.code for one in findings]) == is_doubted
