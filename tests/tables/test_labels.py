import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from outroll.messages.errors import InputError
from outroll.tables.cells.arrays import as_categories, as_numbers
from outroll.tables.labels.labels import Classes, choose_classes, mark_labels, read_labels

CONTAINERS = [list, tuple, np.array, pd.Series, pd.Categorical, pl.Series, pa.array]
PAIRS = [(1, 0), (1, -1), (1.0, 0.0), (True, False), ("1.0", "0"), ("TRUE", "false"), ("Y", "n")]
PAIRS += [(" Yes", "NO "), ("Ja", "Nein"), ("WAHR", "FALSCH"), ("positive", "negative")]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("yes", "no"), PAIRS)
def test_conventional_classes(container, yes, no):
    labels = read_labels(container([no, yes, yes, no]))
    assert labels.is_positive.tolist() == [False, True, True, False]
    assert labels.missing is None
    assert labels.classes.positive == str(yes).strip().removesuffix(".0")


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("yes", "no"), [(1, 0), (True, False), ("yes", "no")])
def test_missing_labels_are_marked(container, yes, no):
    labels = read_labels(container([yes, None, no]))
    assert labels.is_positive.tolist() == [True, False, False]
    assert labels.missing.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("values", "positive", "classes"),
    [
        (["buyer", "other"], " BUYER", ("buyer", "other")),
        ([2, 1], "2.0", ("2", "1")),
        (np.array([0, 1]), 0, ("0", "1")),
        (np.array([1, 0]), True, ("1", "0")),
        ([True, False], 1, ("True", "False")),
        (["EU", "NA"], "EU", ("EU", "NA")),
        (["yes", "no", "NA", "?"], None, ("yes", "no")),
        (np.array([b"yes", b"no"]), None, ("yes", "no")),
        (np.array([1, 0, np.nan]), None, ("1", "0")),
    ],
)
def test_which_class_is_positive(values, positive, classes):
    labels = read_labels(values, positive)
    assert labels.classes == Classes(*classes)
    assert labels.is_positive.tolist() == [True] + [False] * (len(values) - 1)


@pytest.mark.parametrize(
    ("values", "positive", "complaint"),
    [
        (np.array([2, 1]), None, "'1' and '2'.*--positive"),
        (["yes", "0"], None, "--positive"),
        (["yes", "no"], "ja", "'ja' does not occur"),
        (np.zeros(3), None, "only one class.*no positive rows"),
        (["yes", "NA"], "yes", "only one class.*no negative rows"),
        (np.array([0, 0, 1, 2, 1]), None, "3 classes.*'2' in row 4"),
        (np.array([0, 1, 0.5, 0, 1]), None, "3 classes.*'0.5' in row 3"),
        (np.array([0, 1, np.inf, 0, 1]), None, "3 classes"),
        ([], None, "no labels"),
        ("bought", None, "data="),
        (np.eye(2), None, "one column"),
    ],
)
def test_refused_labels(values, positive, complaint):
    with pytest.raises(InputError, match=complaint):
        read_labels(values, positive)


def test_later_batches_follow_the_settled_classes():
    classes = choose_classes(["No", "Yes", "yes", "NA"], None, "y")
    assert classes == Classes("Yes", "No")
    labels = mark_labels(as_categories(["NO", "NA"], "y"), classes)
    assert (labels.is_positive.tolist(), labels.missing.tolist()) == ([False, False], [False, True])
    with pytest.raises(InputError, match="third class: 'maybe' in row 2"):
        mark_labels(as_categories(["no", "maybe"], "y"), classes)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.float32])
def test_categories_of_numbers_agree_with_numpy(dtype):
    values = np.random.default_rng(0).integers(-128, 128, 300).astype(dtype)
    distinct, codes = np.unique(values, return_inverse=True)
    found = as_categories(values, "x")
    assert found.names == [str(int(value)) for value in distinct]
    assert_array_equal(found.codes, codes)


@pytest.mark.parametrize("container", [*CONTAINERS, lambda values: pd.array(values, "Float64")])
def test_numbers_from_any_container(container):
    assert_array_equal(as_numbers(container([0.1, None, 3.0]), "scores"), [0.1, np.nan, 3])


def test_float_arrays_pass_untouched_and_masks_count():
    for scores in (np.zeros(3), np.zeros(3, np.float32)):
        assert as_numbers(scores, "scores") is scores
    assert_array_equal(as_numbers(np.ma.array([1.0, 2.0], mask=[0, 1]), "scores"), [1, np.nan])


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ([0.5, "0.7"], "row 2 holds '0.7'"),
        (np.ones((3, 2)), "predict_proba"),
        (np.array([0, 2**53 + 1]), "row 2 has more digits"),
        ([0.5, 2**53 + 1], "row 2 has more digits"),
        (pd.array([None, 2**53 + 1], "Int64"), "row 2 has more digits"),
        (pl.Series([None, 2**53 + 1]), "row 2 has more digits"),
        ([[1], [2, 3]], "single value"),
        (np.array([1j]), "complex"),
        ({0.1, 0.2}, "not set"),
    ],
)
def test_refused_numbers(values, complaint):
    with pytest.raises(InputError, match=complaint):
        as_numbers(values, "scores")
