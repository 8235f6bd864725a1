"""Two classes from a label with more values, or with one value and blanks."""

import json
import operator

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.samples import codes
from tests.training.commands import run_command

RANDOM = np.random.default_rng(0)
QUALITY = RANDOM.integers(3, 10, 300)
X = QUALITY + RANDOM.normal(0, 2, 300)
GOOD = QUALITY >= 7
PETS = np.where(GOOD, "cat", np.where(QUALITY % 2, "dog", "None"))
FLOOD = np.where(GOOD, 1.0, np.nan)
LABELS = {
    "comparison": (QUALITY, {"positive": ">=7"}, (">=7", "<7")),
    "rest": (PETS, {"positive": "cat", "negative": "rest"}, ("cat", "not cat")),
    "blank": (FLOOD, {"negative": "blank"}, ("1", "blank")),
}


def assert_marks(evaluation, flags):
    assert (evaluation.rows, evaluation.positives) == (len(flags), flags.sum())
    assert evaluation.best.auc.value == pytest.approx(roc_auc_score(flags, X), abs=1e-12)


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("kind", LABELS)
def test_arrays_and_tables(kind, column):
    values, options, classes = LABELS[kind]
    values = column(values.tolist())
    for evaluation in (
        outroll.evaluate(values, X, **options),
        outroll.evaluate("y", "x", data={"y": values, "x": X}, **options),
    ):
        assert_marks(evaluation, GOOD)
        assert (evaluation.positive_label, evaluation.negative_label) == classes


@pytest.mark.parametrize(
    ("written", "test"),
    [
        *[(">7", operator.gt), (" >= 7.0", operator.ge), ("≥7", operator.ge)],
        *[("<7", operator.lt), ("<=7", operator.le), ("==7", operator.eq), ("!=7", operator.ne)],
    ],
)
def test_every_comparison(written, test):
    assert_marks(outroll.evaluate(QUALITY, X, positive=written), test(QUALITY, 7))


def test_a_comparison_reads_numbers_as_they_are_written_and_stored(write):
    rows = [f"{q},5;{x}" for q, x in zip(QUALITY, X, strict=True)]
    path = write("\n".join(["y;x", *rows]))
    assert_marks(outroll.evaluate("y", "x", data=path, positive=">=7,5"), GOOD)
    assert_marks(outroll.evaluate((QUALITY / 10).astype("f4"), X, positive=">=0.7"), GOOD)


def test_a_class_that_is_spelled_so_wins():
    assert_marks(outroll.evaluate(np.where(GOOD, ">50", "<=50"), X, positive=">50"), GOOD)
    scale = np.where(QUALITY == 7, ">=7", QUALITY.astype(str))
    assert_marks(outroll.evaluate(scale, X, positive=">=7", negative="rest"), QUALITY == 7)


def test_blanks_are_missing_unless_declared():
    gaps = np.where(QUALITY == 3, np.nan, QUALITY)
    for options in ({"positive": "!=5"}, {"positive": 7, "negative": "rest"}):
        with refused("missing-label", "drop_missing"):
            outroll.evaluate(gaps, X, **options)
        assert outroll.evaluate(gaps, X, **options, drop_missing=True).rows == (QUALITY > 3).sum()
    assert_marks(outroll.evaluate(gaps, X, positive=">=7", negative="blank"), GOOD)


def test_blanks_join_a_negative_class_that_is_written():
    values = np.where(GOOD, "yes", np.array(["no", "", "NA"])[QUALITY % 3])
    evaluation = outroll.evaluate(values, X, negative="blank")
    assert_marks(evaluation, GOOD)
    assert evaluation.negative_label == "no"
    assert_marks(outroll.evaluate(np.where(GOOD, "x", "NA"), X, negative="blank"), GOOD)


@pytest.mark.parametrize(
    ("values", "blanks", "offers"),
    [
        (QUALITY, 0, 2),
        (np.char.replace(PETS, "None", "eel"), 0, 1),
        (FLOOD, (~GOOD).sum(), 1),
        (FLOOD - 1, (~GOOD).sum(), 1),
        (np.where(QUALITY == 3, np.nan, QUALITY), (QUALITY == 3).sum(), 2),
    ],
)
def test_every_offer_of_a_refusal_works(values, blanks, offers, tmp_path):
    pd.DataFrame({"y": values, "x": X}).to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(outroll.InputError) as refusal:
        outroll.evaluate("y", "x", data=path)
    assert refusal.value.fields.get("rows", 0) == blanks
    # An offer ends with what counts as negative, or else with the comparison that it makes.
    found, offer = [], {}
    remedies = refusal.value.remedies
    if remedies[0].option == "missing":  # The next test follows that offer.
        remedies = remedies[2:]
    drops = ("drop_missing", True) in remedies
    for option, value in remedies[: -2 if drops else None]:
        offer[option] = value
        if option == "negative" or value.startswith(">="):
            found.append(offer)
            offer = {}
    assert len(found) == offers
    for offer in found:
        assert outroll.evaluate("y", "x", data=path, **offer, drop_missing=drops).positives
    if drops:
        assert outroll.evaluate("y", "x", data=path, **found[0], **dict(remedies[-1:])).rows == 300


@pytest.mark.parametrize(
    ("yes", "no", "odd", "stated", "positive"),
    [
        ("Yes", "No", ["Yse"], None, "Yes"),
        ("Yes", "No", ["Yse"], "no", "No"),
        ("Yes", "No", ["in progress"] * 150, None, "Yes"),
        ("1", "0", ["n.d.", "tbd"], None, "1"),
        ("lost", "kept", ["lsot"], None, "lost"),
        ("lost", "kept", ["lsot"], "kept", "kept"),
    ],
)
def test_odd_values_are_offered_as_missing_and_never_as_positive(yes, no, odd, stated, positive):
    data = {"y": odd + [yes] * 50 + [no] * (250 - len(odd)), "x": X}
    with refused("too-many-classes") as refusal:
        outroll.evaluate("y", "x", data=data, positive=stated)
    missing = sorted(set(odd))
    assert refusal.value.remedies == [
        *(("missing", one) for one in missing),
        *{"drop_missing": True, "positive": positive, "negative": "rest"}.items(),
    ]
    left = outroll.evaluate("y", "x", data=data, positive=yes, missing=missing, drop_missing=True)
    assert (left.rows, left.positives) == (300 - len(odd), 50)


def test_missing_is_not_offered_for_a_number_or_an_array():
    numbers, words = [9] + [0, 1] * 149 + [0], ["Yse"] + ["No", "Yes"] * 149 + ["No"]
    with refused("too-many-classes", ("positive", "1")) as of_numbers:
        outroll.evaluate("y", "x", data={"y": numbers, "x": X})
    with refused("too-many-classes", ("positive", "Yes")) as of_array:
        outroll.evaluate(words, X)
    assert "missing" not in dict(of_numbers.value.remedies + of_array.value.remedies)


@pytest.mark.parametrize(
    ("values", "options", "code", "remedy", "mended"),
    [
        (PETS, {"negative": "rest"}, "bad-negative.no-positive", "positive", {"positive": "cat"}),
        (
            PETS,
            {"negative": "rest", "positive": "cow"},
            "positive-absent",
            ("positive", "cat"),
            {"positive": "cat"},
        ),
        (PETS, {"positive": ">=7"}, "not-comparable", ("negative", "rest"), LABELS["rest"][1]),
        (FLOOD - 1, {"negative": "blank"}, "one-class.blank", ("positive", "0"), {"positive": "0"}),
        (
            ~GOOD,
            {"negative": "True"},
            "bad-negative",
            "positive",
            {"negative": None, "positive": "False"},
        ),
        (GOOD + 1, {}, "positive-not-given", ("positive", "2"), {"positive": 2}),
        (QUALITY, {"positive": ">=70"}, "one-class-left", None, {"positive": ">=7"}),
    ],
)
def test_refusals_and_their_remedies(values, options, code, remedy, mended):
    with refused(code, remedy):
        outroll.evaluate(values, X, **options)
    assert_marks(outroll.evaluate(values, X, **options | mended), GOOD)


def test_auc_offers_no_keyword_that_it_lacks():
    with refused("too-many-classes", classes=7) as refusal:
        outroll.auc(QUALITY, X)
    assert not refusal.value.remedies


@pytest.mark.parametrize("kind", LABELS)
def test_training_with_a_test_file_scored_rows_and_a_saved_model(kind, tmp_path, capsys):
    values, options, classes = LABELS[kind]
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    frame = pd.DataFrame({"y": values, "x": X})
    train, test, scored, model = (tmp_path / n for n in ("a.csv", "b.csv", "s.csv", "m.outroll"))
    frame[:200].to_csv(train, index=False)
    frame[200:].to_csv(test, index=False)
    outputs = ["--test", test, "--scored", scored, "--save", model, "--learner", "logistic"]
    trained = json.loads(
        run_command(capsys, "train", train, "--label", "y", *flags, *outputs, "--json")[1]
    )
    auc = pytest.approx(roc_auc_score(GOOD[200:], X[200:]))
    assert (trained["positives"], trained["models"][0]["auc"]["value"]) == (GOOD[200:].sum(), auc)

    again = outroll.evaluate("y", data=scored, **options)
    assert again.best.confusion == trained["models"][0]["confusion"]
    assert not codes(again) & {"score-of-other-class", "score-converted", "predicted-labels-differ"}
    loaded = outroll.load(model)
    assert (loaded.columns, (loaded.positive, loaded.negative)) == (["x"], classes)
    assert loaded.predict({"x": [12, 0]}).tolist() == list(classes)


@pytest.mark.parametrize("kind", LABELS)
def test_the_test_rows_need_both_classes(kind):
    values, options, _ = LABELS[kind]
    frame = pd.DataFrame({"y": values, "x": X})
    with refused("test-lacks-class"):
        outroll.train(frame, "y", test=frame[~GOOD], learners="logistic", **options)


def test_the_shared_cases(shared):
    flood = outroll.evaluate(
        "flood", "rain", data=shared / "cases/blank_means_no.csv", negative="blank"
    )
    path = shared / "data/formats/winequality-red.csv"
    wine = outroll.evaluate("column12", "column11", data=path, positive=">=7")
    assert [(one.positives, one.rows) for one in (flood, wine)] == [(194, 600), (217, 1599)]
