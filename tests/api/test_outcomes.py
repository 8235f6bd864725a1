"""Scores in one table and outcomes in another, and a label that is only the prediction."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.samples import codes
from tests.training.commands import run_command

RANDOM = np.random.default_rng(0)
P = RANDOM.random(200)
Y = (RANDOM.random(200) < P) * 1
IDS = 10**15 + np.arange(200)
SCORES = pd.DataFrame({"key": IDS, "y": (P >= 0.5) * 1, "p": P})
OUTCOMES = pd.DataFrame({"key": IDS, "y": Y, "w": 1 + np.arange(200) % 3, "shop": IDS % 2})
SHUFFLED = OUTCOMES.sample(frac=1, random_state=0)


def auc(rows=slice(None), **options):
    return pytest.approx(roc_auc_score(Y[rows], P[rows], **options), abs=1e-12)


def judge(data=SCORES, outcomes=OUTCOMES, **options):
    return outroll.evaluate("y", data=data, outcomes=outcomes, **options)


def finding(evaluation, code="outcomes-joined"):
    (found,) = (one for one in evaluation.findings if one.code == code)
    return found


def test_by_position_the_label_is_that_of_the_outcomes():
    evaluation = judge()
    assert evaluation.best.auc.value == auc()
    assert finding(evaluation).key == "outcomes-joined.by-position"
    assert "predicted-label" not in codes(evaluation)


@pytest.mark.parametrize(
    "spell", [lambda ids: ids, lambda ids: ids * 1.0, lambda ids: ids.map(" {}.0".format)]
)
def test_by_id_in_any_order_and_type(spell):
    evaluation = judge(outcomes=SHUFFLED.assign(key=spell(SHUFFLED["key"])), id="KEY")
    assert evaluation.best.auc.value == auc()
    assert finding(evaluation).fields.items() >= {"id_column": "key", "matched": 200}.items()


def test_letter_case_tells_ids_apart():
    data = {"key": ["a", "A", "b", "B"], "p": [0.1, 0.9, 0.8, 0.2]}
    outcomes = pl.LazyFrame({"key": ["B", "b", "A", "a"], "y": [0, 1, 1, 0]})
    assert judge(data, outcomes, id="key").best.auc.value == 1


def test_unmatched_rows_are_counted_and_left_out():
    data = SCORES[:180].assign(p=np.where(np.arange(180) == 3, np.nan, P[:180]))
    outcomes = SHUFFLED[SHUFFLED.index >= 30].astype({"key": "Int64"})
    outcomes.loc[[198, 199], "key"] = None
    evaluation = judge(data, outcomes, id="key")
    assert (evaluation.rows, evaluation.best.auc.value) == (150, auc(slice(30, 180)))
    said = finding(evaluation).message  # It counts each table's rows under the same fields.
    assert "30 of the 180" in said and "20 of the 170" in said
    for example in evaluation._provenance.examples("p", True):
        expected = (str(IDS[example.row]), P[example.row], Y[example.row])
        assert (example.id, example.score, example.is_positive) == expected


def test_other_columns_come_from_either_table_or_an_array():
    weights, kept = OUTCOMES["w"].to_numpy(), slice(30, None)
    outcomes, expected = SHUFFLED[SHUFFLED.index >= 30], auc(kept, sample_weight=weights[kept])
    for data, weight in ((SCORES, "w"), (SCORES, weights), (SCORES.assign(v=weights), "v")):
        evaluation = judge(data, outcomes, id="key", weight=weight, by="shop", scores="p")
        assert evaluation.best.auc.value == expected
        assert evaluation.groups["1"].positives == Y[31::2].sum()


def test_the_labels_options_reach_the_outcomes():
    assert judge(outcomes={"y": 5 + 3 * Y + IDS % 2}, positive=">=7").best.auc.value == auc()
    assert judge(outcomes={"y": np.where(Y, "x", "")}, negative="blank").best.auc.value == auc()


def test_a_confidence_in_the_labels_namesake_is_asked_about():
    data = SCORES.assign(p=np.maximum(P, 1 - P))
    with refused("unclear-confidence.unnamed", column="p"):
        judge(data, scores="p")
    assert judge(data.rename(columns={"y": "prediction"}), scores="p").best.auc.value == auc()


def test_a_missing_outcome_is_named_in_both_tables():
    outcomes = SHUFFLED.assign(y=SHUFFLED["y"].mask(SHUFFLED.index == 7))
    place = SHUFFLED.index.get_loc(7) + 1
    with refused("missing-label", "drop_missing", row=8) as caught:
        judge(outcomes=outcomes, id="key")
    assert f"row {place}" in str(caught.value)
    assert judge(outcomes=outcomes, id="key", drop_missing=True).rows == 199


TWICE = pd.concat([OUTCOMES, OUTCOMES[5:6]])
NUMBERED = {"data": SCORES.assign(index=np.arange(200)), "outcomes": OUTCOMES.assign(index=IDS)}


@pytest.mark.parametrize(
    ("options", "code", "fields", "mended"),
    [
        ({"outcomes": SHUFFLED}, "rows-out-of-line", {"column": "key"}, {"id": "key"}),
        (NUMBERED, "rows-out-of-line", {"column": "index"}, {"outcomes": OUTCOMES}),
        (
            {"outcomes": pd.concat([OUTCOMES, OUTCOMES[:1].assign(key=1)])},
            "unequal-tables",
            {"outcome_rows": 201},
            {"id": "key"},
        ),
        ({"outcomes": TWICE, "id": "key"}, "repeated-id", {"row": 6}, {"outcomes": TWICE[:200]}),
        ({"data": pd.concat([SCORES] * 2), "id": "key"}, "repeated-id", {}, {"data": SCORES}),
        (NUMBERED | {"id": "index"}, "no-id-matches", {"column": "index"}, {"id": "key"}),
        ({"outcomes": OUTCOMES[["key"]]}, "unknown-column", {"name": "y"}, {"outcomes": OUTCOMES}),
        ({"data": None}, "needs-data", {}, {"data": SCORES}),
    ],
)
def test_refusals_and_their_remedies(options, code, fields, mended):
    with refused(code, **fields):
        judge(**options)
    assert judge(**options | mended).best.auc.value == auc()


def test_no_output_replaces_the_outcomes(tmp_path, capsys):
    scores, outcomes = tmp_path / "scores.csv", tmp_path / "outcomes.html"
    SCORES.to_csv(scores, index=False)
    SHUFFLED.to_csv(outcomes, index=False, sep=";")
    before = outcomes.read_bytes()
    command = ["evaluate", scores, "--label", "y", "--outcomes", outcomes, "--id", "key"]
    status, _, err = run_command(capsys, *command, "--report", outcomes)
    assert (status, outcomes.read_bytes()) == (2, before)
    assert "outcomes.html" in err and "--overwrite" not in err
    _, out, _ = run_command(capsys, *command, "--report", tmp_path / "page.html", "--json")
    assert json.loads(out)["models"][0]["auc"]["value"] == auc()


def test_sheet_is_for_the_table_that_is_a_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        OUTCOMES[["y"]][::-1].to_excel(book, sheet_name="old", index=False)
        OUTCOMES[["y"]].to_excel(book, sheet_name="new", index=False)
    assert judge(outcomes=tmp_path / "t.xlsx", sheet="new").best.auc.value == auc()


@pytest.mark.parametrize(
    ("scores", "cut", "options"),
    [
        (P, 0.5, {}),
        (P[:12], 0.5, {"threshold": "f1"}),
        (P[:12], 0.3, {"threshold": 0.3}),
        (P, 0.3, {}),
        (10 * P - 5, 0, {}),
        (np.linspace(0, 1, 50_001), 0.5, {}),
    ],
)
def test_a_label_that_is_the_thresholded_score(scores, cut, options):
    for labels in (scores >= cut, scores > cut):
        assert "predicted-label" in codes(outroll.evaluate(labels, scores, **options))
    labels[scores.argmin()] = True
    assert "predicted-label" not in codes(outroll.evaluate(labels, scores, **options))


def test_rounded_scores_and_few_cases():
    assert "predicted-label" in codes(outroll.evaluate(P >= 0.5, P.round(1)))
    assert "predicted-label" not in codes(outroll.evaluate([0, 0, 1, 1], [3, 4, 8, 9]))


def test_the_remedy_for_a_predicted_label():
    assert ("outcomes", ...) in finding(
        outroll.evaluate("y", "p", data=SCORES), "predicted-label"
    ).remedies
    both = SCORES.rename(columns={"y": "prediction"}).assign(y=Y)
    found = finding(outroll.evaluate("prediction", "p", data=both), "predicted-label")
    assert ("label", ...) in found.remedies
    assert "predicted-label" not in codes(outroll.evaluate("y", "p", data=both))


def test_the_audit_files(shared):
    scores, truth = (shared / "data/exports" / name for name in ("GBTAudit.csv", "Audit.csv"))
    assert "predicted-label" in codes(outroll.evaluate("Adjusted", data=scores))
    joined = outroll.evaluate("Adjusted", data=scores, outcomes=truth)
    assert joined.best.auc.value == pytest.approx(0.9094, abs=5e-5)


@pytest.mark.parametrize(("ours", "theirs"), [("customer_id", "number"), ("kunde", "kunde")])
def test_another_order_shows_under_another_name_or_spelling(ours, theirs):
    data = pd.DataFrame({ours: [f"{n:05}" for n in range(200)], "p": P})
    outcomes = pd.DataFrame({theirs: SHUFFLED.index, "y": SHUFFLED["y"]})
    with refused("rows-out-of-line", "id", column=ours):
        judge(data, outcomes)
    outcomes[ours] = data[ours][SHUFFLED.index]
    assert judge(data, outcomes, id=ours).best.auc.value == auc()


def test_outcomes_that_list_only_the_buyers():
    with pytest.raises(outroll.InputError) as caught:
        judge(outcomes=OUTCOMES[Y == 1], id="key", negative="blank")
    assert (caught.value.reason.key, caught.value.fields["unmatched"]) == (
        "after-join",
        sum(Y == 0),
    )
    blanks = OUTCOMES.assign(y=OUTCOMES["y"].where(Y == 1))
    assert judge(outcomes=blanks, id="key", negative="blank").best.auc.value == auc()
