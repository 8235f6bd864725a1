import pytest

import outroll
from outroll.tables.labels.rules import Wanted, label_column
from outroll.tables.names import looks_like_id
from outroll.tables.read.reading import open_table
from outroll.tables.scores.exports import choose_scores
from outroll.tables.scores.layout import Layout
from tests.messages.checks import refused

TRUTH = ["yes", "no", "yes", "no"]
PREDICTED = ["yes", "yes", "no", "no"]
YES = [0.9, 0.6, 0.3, 0.1]
NO = [0.1, 0.4, 0.7, 0.9]


def choose(columns, named=(), positive=None, label="y", **more):
    table = open_table({"y": TRUTH, **columns})
    rule, labels = label_column(table, label, Wanted(positive))
    layout = Layout(table, label, rule, lambda: labels.is_positive * 1.0)
    (score,), findings = choose_scores(layout, list(named), **more)
    return score.read(table).scores.tolist(), {one.code: one for one in findings}


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("p1", "p0"),
        ("Yes", "No"),
        ("P (y=yes)", "P (y=no)"),
        ("P (y=yes)_forest", "P (y=no)_forest"),
        ("P (y=yes) (#1)", "P (y=no) (#1)"),
        ("IP_yes", "IP_no"),
        ("confidence(yes)", "confidence(no)"),
        (".pred_yes", ".pred_no"),
        ("P_yes", "P_no"),
        ("P_yyes", "P_yno"),
        ("prediction_score_yes", "prediction_score_no"),
    ],
)
def test_a_column_for_each_class(yes, no):
    columns = {"share": [0.5] * 4, no: NO, yes: YES}
    scores, findings = choose(columns)
    assert scores == YES
    assert list(findings) == ["score-column"]
    assert findings["score-column"].fields["column"] == yes
    assert choose(columns, positive="no")[0] == NO
    assert "score-of-other-class" in choose(columns, [no])[1]
    with refused("only-other-class", ("positive", "no"), column=no):
        choose({no: NO})


@pytest.mark.parametrize("named", [[], ["prediction_score"]])
def test_pycaret_scores_are_converted(named):
    columns = {"prediction_label": PREDICTED, "prediction_score": [0.9, 0.6, 0.7, 0.9]}
    scores, findings = choose(columns, named)
    assert scores == YES
    assert "score-converted" in findings
    assert choose(columns, named, positive="no")[0] == NO


def test_a_file_that_only_borrows_pycarets_names_is_not_converted():
    scores, findings = choose({"prediction_label": PREDICTED, "prediction_score": YES})
    assert scores == YES
    assert "score-converted" not in findings
    strict = {
        "prediction_label": ["yes", "no", "no", "no"],
        "prediction_score": [0.8, 0.6, 0.3, 0.1],
    }
    assert choose(strict)[0] == [0.8, 0.6, 0.3, 0.1]
    assert choose(strict | {"prediction_score": [0.9, 0.4, 0.7, 0.9]})[0] == YES


def test_azure():
    columns = {"share": NO, "Scored Labels": PREDICTED, "Scored Probabilities": YES}
    scores, findings = choose(columns)
    assert (scores, list(findings)) == (YES, ["score-column"])
    scores, findings = choose(columns, positive="no")
    assert scores == YES
    assert findings["score-of-other-class"].fields["name"] == "yes"
    assert "score-of-other-class" in choose({"Scored Probabilities": YES}, positive="no")[1]
    assert "predicted-label" in choose(columns, label="Scored Labels")[1]


@pytest.mark.parametrize(("third", "reason"), [(0.5, "at-half"), (0.55, "other-threshold")])
def test_azure_labels_that_differ_from_ours(third, reason):
    _, findings = choose({"Scored Labels": PREDICTED, "Scored Probabilities": [0.9, 0.6, third, 0]})
    finding = findings["predicted-labels-differ"]
    assert finding.key == f"predicted-labels-differ.{reason}"
    assert (finding.fields["differing"], finding.fields["rows"]) == (1, 4)


def test_plain_files():
    assert choose({"ID": [1, 2, 3, 4], "town": list("abcd"), "model": YES})[0] == YES
    assert choose({"age": [30, 40, 50, 60], "Score": YES})[0] == YES
    assert choose({"age": [30, 40, 50, 60], "Score": [*YES[:3], 1e999]})[0][:3] == YES[:3]
    assert choose({"w": NO, "model": YES}, others=("w",))[0] == YES
    assert choose({"old": NO, "new": YES}, ["NEW"]) == (YES, {})


@pytest.mark.parametrize(
    ("columns", "named", "code", "candidates"),
    [
        ({"old": NO, "new": YES}, [], "unclear-scores", ["old", "new"]),
        ({"p1": NO, "p2": YES}, [], "unclear-scores", ["p1", "p2"]),
        ({"p1": NO, ".pred_yes": YES}, [], "unclear-scores", ["p1", ".pred_yes"]),
        ({"age": [30, 40, 50, 60]}, [], "unclear-scores", ["age"]),
        ({"town": list("abcd")}, [], "unclear-scores.none", ["y", "town"]),
        ({"s": YES}, ["Y"], "label-as-score", None),
    ],
)
def test_unclear_scores(columns, named, code, candidates):
    with refused(code, columns=candidates):
        choose(columns, named)


def test_names_of_ids():
    ids = ["ID", "customerID", "PassengerId", "user_id", "Unnamed: 0", "Kunden-Nr.", "patientid"]
    ids += ["CustomerNumber", "account number", "PatientNo", "Kundennummer"]
    assert all(map(looks_like_id, ids))
    assert not any(map(looks_like_id, ["paid", "VALID", "Humidity", "price index", "No", "Key"]))


@pytest.mark.parametrize("prefix", ["", ".pred_", "prob_"])
@pytest.mark.parametrize("positive", ["Class1", "Class2"])
def test_classes_that_end_in_1_and_2_name_their_columns(prefix, positive):
    shares = [0.875, 0.625, 0.5, 0.125]
    table = {
        "truth": ["Class1", "Class2"] * 2,
        f"{prefix}Class1": shares,
        f"{prefix}Class2": [1 - share for share in shares],
    }
    best = outroll.evaluate("truth", data=table, positive=positive).best
    assert (best.name, best.auc.value) == (prefix + positive, 0.75)
