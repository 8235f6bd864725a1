"""Which class a probability is of: the predicted one, or one that the file states."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.samples import codes

RANDOM = np.random.default_rng(0)
P = RANDOM.random(300).round(4)
TRUTH = RANDOM.random(300) < P
SURE = np.maximum(P, 1 - P).round(4)
HIGH = 0.5 + P / 2  # A true probability that happens to be never under 0.5.
COIN = RANDOM.random(300) < 0.5
AUC = pytest.approx(roc_auc_score(TRUTH, P), abs=1e-12)


def words(flags):
    return np.where(flags, "yes", "no")


SAID = words(P >= 0.5)


def judge(columns, score=None, **options):
    return outroll.evaluate("y", score, data={"y": words(TRUTH), **columns}, **options)


def renamed(columns, old, new):
    return {new if name == old else name: values for name, values in columns.items()}


def fields_of(evaluation, key):
    return finding_in(evaluation, key).fields


def finding_in(evaluation, key):
    (finding,) = (one for one in evaluation.findings if one.key == key)
    return finding


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    ("predicted", "score"),
    [
        ("Prediction (y)", "Prediction (y) (Confidence)"),
        ("Prediction (y) (#1)", "Prediction (y) (Confidence) (#1)"),
        ("predicted", "prediction"),
        ("Label", "Score"),
        ("$R-y", "$RC-y"),
        ("EM_CLASSIFICATION", "EM_PROBABILITY"),
        ("Scored Labels", "Scored Probabilities"),
        ("y_pred", "how sure"),
    ],
)
def test_a_confidence_is_converted_whatever_its_name(predicted, score, is_named):
    evaluation = judge({predicted: SAID, score: SURE}, score if is_named else None)
    assert evaluation.best.auc.value == AUC
    assert fields_of(evaluation, "score-converted.confidence")["predicted_column"] == predicted
    assert evaluation.best.confusion["tp"] == np.count_nonzero(TRUTH & (P >= 0.5))


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_predictions_as_one_and_zero_and_confidences_in_percent(positive):
    assert judge({"pred": (P >= 0.5) * 1, "x": SURE}, positive=positive).best.auc.value == AUC
    percent = {"pred": SAID, "confidence": (100 * SURE).round(2)}
    assert judge(percent, "confidence", positive=positive).best.auc.value == AUC


def test_a_model_that_never_says_yes():
    assert judge({"pred": ["no"] * 300, "x": 1 - P / 2}).best.auc.value == AUC


def test_each_model_goes_with_its_own_predictions():
    columns = {"first pred": words(COIN), "second pred": SAID, "sure": SURE}
    with refused("unclear-confidence.partners", columns=["first pred", "second pred"]):
        judge(columns, "sure")
    columns = renamed(renamed(columns, "second pred", "prediction a"), "sure", "confidence a")
    assert judge(columns, "confidence a").best.auc.value == AUC
    numbered = {"pred_1": (P >= 0.5) * 1, "prob_1": SURE, "pred_2": COIN * 1, "prob_2": HIGH}
    assert judge({"y": TRUTH * 1, **numbered}, "prob_1").best.auc.value == AUC


def test_a_prediction_under_any_other_name_is_asked_about():
    columns = {"answer": SAID, "x": SURE}
    with refused("unclear-confidence.unnamed", columns=["answer"]):
        judge(columns, "x")
    assert judge(renamed(columns, "answer", "prediction"), "x").best.auc.value == AUC


@pytest.mark.parametrize("beside", ["married", "prednisone", "label"])
def test_a_high_probability_beside_a_yes_no_column_is_read_as_it_is(beside):
    columns = {beside: words(TRUTH if beside == "label" else COIN), "x": HIGH}
    evaluation = judge(columns, "x")
    assert evaluation.best.auc.value == AUC
    doubt = fields_of(evaluation, "score-of-other-class.beside-classes")
    assert doubt["probability_column"] == "probability(yes)"
    quiet = judge(renamed(columns, "x", "probability(yes)"), "probability(yes)")
    assert quiet.best.auc.value == AUC
    assert not codes(quiet) & {"score-of-other-class", "score-converted"}


def test_a_high_probability_that_was_cut_higher_is_read_as_it_is():
    assert judge({"prediction": words(HIGH >= 0.8), "x": HIGH}).best.auc.value == AUC


def test_a_marker_is_not_the_confidence_of_another_columns_predictions():
    other = np.where(COIN, 0.8, 0.1)
    evaluation = judge({"prediction": words(COIN), "p": other, "ratio": HIGH}, "ratio")
    assert evaluation.best.auc.value == AUC
    assert fields_of(evaluation, "score-column.follows-another")["source_column"] == "p"
    columns = {"prediction": SAID, "p": P**2, "confidence": SURE}
    assert judge(columns, "confidence").best.auc.value == AUC
    assert judge({"prediction": SAID, "p": P, "x": SURE}, "x").best.auc.value == AUC


def test_pycarets_score_without_its_labels():
    alone = judge({"prediction_score": SURE})
    assert finding_in(alone, "score-of-other-class.alone")
    assert judge({"prediction_score": SURE, "prediction_label": SAID}).best.auc.value == AUC


def test_predictions_in_other_words_are_asked_about():
    columns = {"prediction": np.where(P >= 0.5, "buy", "pass"), "confidence": SURE}
    with refused("unclear-confidence.other-values", probability_column="probability(yes)"):
        judge(columns)
    assert judge(columns | {"prediction": SAID}).best.auc.value == AUC
    assert judge(columns | {"probability(yes)": P}).best.auc.value == AUC


def test_the_confidence_of_three_classes_is_not_converted():
    three = np.where(TRUTH, "cat", np.where(COIN, "dog", "eel"))
    columns = {"y": three, "prediction_label": np.roll(three, 1), "prediction_score": SURE - 0.15}
    with refused("unclear-confidence.other-values"):
        judge(columns, positive="cat", negative="rest")
    columns["probability(cat)"] = P
    assert judge(columns, positive="cat", negative="rest").best.auc.value == AUC


@pytest.mark.parametrize("score", ["P_1", "IP_1", "P_y1", "P (y=1)_tree"])
def test_a_stated_class_is_believed(score):
    evaluation = judge({"y": TRUTH * 1, "_INTO_": COIN * 1, score: HIGH})
    assert evaluation.best.auc.value == AUC
    assert "score-converted" not in codes(evaluation)


def test_sas_states_the_class_in_a_column():
    sas = {"y": TRUTH * 1, "I_y": COIN * 1, "_LEVEL_": [1] * 300, "phat": HIGH}
    assert judge(sas).best.auc.value == AUC
    sas |= {"_LEVEL_": [0] * 300, "phat": 1 - P}
    with refused("only-other-class", ("positive", "0"), column="phat"):
        judge(sas)
    assert ("positive", "0") in finding_in(judge(sas, "phat"), "score-of-other-class").remedies
    assert judge(sas, positive="0").best.auc.value == AUC
    assert judge(sas | {"other": P, "_LEVEL_": [1] * 300}, "other").best.auc.value == AUC


def test_sas_levels_that_are_numbered_are_not_taken_for_classes():
    columns = {"y": TRUTH * 1, "IP_1": 1 - P, "IP_2": P}
    with refused("unclear-scores", "score", columns=["IP_1", "IP_2"]):
        judge(columns)
    assert judge(columns, "IP_2").best.auc.value == AUC
    assert judge(columns | {"y": TRUTH + 1}, positive=2).best.auc.value == AUC


def test_weka_stars_the_predicted_class():
    def starred(values, is_predicted):
        return [
            f"{'*' * int(star)}{value:.4f}"
            for value, star in zip(values, is_predicted, strict=True)
        ]

    columns = {"predicted": SAID, "a": starred(1 - P, P < 0.5), "b": starred(P, P >= 0.5)}
    for positive, column in (("yes", "b"), ("no", "a")):
        evaluation = judge(columns, positive=positive)
        assert (evaluation.best.name, evaluation.best.auc.value) == (column, AUC)
    assert fields_of(judge(columns, "a"), "score-of-other-class")["name"] == "no"


@pytest.mark.parametrize("cut", [0.3, np.sort(P)[7], P.min(), 2])
def test_the_threshold_behind_scored_labels_is_named(cut):
    scores = P if cut < 2 else P / 4 + 0.4
    columns = {"Scored Labels": words(scores >= cut), "Scored Probabilities": scores}
    named = dict(finding_in(judge(columns), "predicted-labels-differ.other-threshold").remedies)
    again = judge(columns, **named)
    assert again.best.confusion["tp"] + again.best.confusion["fp"] == (scores >= cut).sum()
    assert "predicted-labels-differ" not in [finding.code for finding in again.findings]
    assert len(str(named["threshold"])) < 8


def test_no_threshold_is_named_for_labels_that_follow_none():
    columns = {"Scored Labels": words((P > 0.3) & (P.max() > P)), "Scored Probabilities": P}
    assert finding_in(judge(columns), "predicted-labels-differ.no-threshold")


def test_held_out_rows_get_the_verdict_of_training_again(tmp_path):
    rng, scored = np.random.default_rng(0), tmp_path / "scored.csv"
    x = rng.normal(size=3000)
    table = {"x": x, "y": x + rng.normal(size=3000) > 2}
    options = {"value": "tp=30,fp=-2"}
    run = outroll.train(
        table, "y", learners="logistic", threshold="profit", scored=scored, **options
    )
    first = outroll.evaluate("y", data=scored, **options)
    named = dict(finding_in(first, "predicted-labels-differ.other-threshold").remedies)
    again = outroll.evaluate("y", data=scored, **named, **options).best
    assert again.confusion == run.evaluation.best.confusion != first.best.confusion
    assert again.money.verdict == run.evaluation.best.money.verdict == "worth it"


def test_the_real_exports(shared):
    knime = outroll.evaluate("y", data=shared / "cases/knime_confidence.csv")
    assert knime.best.auc.value == pytest.approx(0.8233, abs=5e-5)
    path = shared / "data/exports/weka_pred.csv"
    weka = outroll.evaluate("actual", data=path, positive="2:tested_positive")
    assert weka.best.auc.value == pytest.approx(0.8308, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "predicted", "sure"),
    [
        ("probability", SAID, 100 * SURE),
        ("confidence", words(P >= 0.3), np.where(P >= 0.3, P, 1 - P).round(4)),
        ("confidence", words(P >= 0.3), 100 * np.where(P >= 0.3, P, 1 - P).round(4)),
    ],
)
def test_a_confidence_in_percent_or_from_another_cut(name, predicted, sure):
    evaluation = judge({"prediction": predicted, name: sure}, name)
    assert evaluation.best.auc.value == pytest.approx(roc_auc_score(TRUTH, P), abs=1e-4)


def test_a_high_probability_beside_another_models_prediction_is_not_flipped():
    evaluation = judge({"old_prediction": words(COIN), "new": HIGH}, "new")
    assert evaluation.best.auc.value == AUC
    assert finding_in(evaluation, "score-column.rises-where-no")


def test_where_the_labels_do_not_tell_the_user_is_asked():
    columns = {"prediction": words(TRUTH), "p": HIGH}
    with refused("unclear-confidence", probability_column="probability(yes)"):
        judge(columns, "p")
    assert judge(renamed(columns, "p", "probability(yes)")).best.auc.value == AUC
    assert judge(renamed(columns, "p", "confidence"), "confidence").best.auc.value == 1


def test_a_confidence_without_its_prediction_is_pointed_out():
    evaluation = judge({"confidence": SURE})
    assert finding_in(evaluation, "score-of-other-class.alone")
    assert judge({"confidence": SURE, "prediction_label": SAID}).best.auc.value == AUC


@pytest.mark.parametrize("spelled", [False, True])
def test_a_confidence_among_three_classes_is_refused(spelled):
    chances = np.random.default_rng(1).dirichlet([1, 1, 1], 300)
    names = np.array(["cat", "dog", "fox"])
    labels = names[(np.random.default_rng(2).random((300, 1)) > chances.cumsum(axis=1)).sum(axis=1)]
    said = np.array(["cat", "not cat", "not cat"] if spelled else names)[chances.argmax(axis=1)]
    data = {"y": labels, "prediction": said, "confidence": chances.max(axis=1)}
    with refused("unclear-confidence", probability_column="probability(cat)"):
        outroll.evaluate("y", data=data, positive="cat", negative="rest")
    data["probability(cat)"] = chances[:, 0]
    found = outroll.evaluate("y", data=data, positive="cat", negative="rest").best.auc.value
    assert found == pytest.approx(roc_auc_score(labels == "cat", chances[:, 0]))
