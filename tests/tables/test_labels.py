import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from outroll.tables.cells.arrays import as_categories, as_numbers
from outroll.tables.labels.labels import Classes, choose_classes, mark_labels, read_labels
from tests.messages.checks import refused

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
    ("values", "positive", "code", "fields"),
    [
        (np.array([2, 1]), None, "positive-not-given", {"remedy": ("positive", "2")}),
        (["yes", "0"], None, "positive-not-given", {"names": ["0", "yes"]}),
        (["yes", "no"], "ja", "positive-absent", {"name": "ja", "remedy": ("positive", "yes")}),
        (np.zeros(3), None, "one-class.negative", {}),
        (["yes", "NA"], "yes", "one-class.positive", {}),
        (["won", "won"], None, "one-class", {"name": "won"}),
        (np.array([0, 0, 1, 2, 1]), None, "too-many-classes", {"cell": "2", "row": 4}),
        (np.array([0, 1, 0.5, 0, 1]), None, "too-many-classes", {"cell": "0.5", "row": 3}),
        (np.array([0, 1, np.inf, 0, 1]), None, "too-many-classes", {"classes": 3}),
        ([], None, "no-labels", {}),
        ("bought", None, "not-one-column.name", {}),
        (np.eye(2), None, "not-one-column", {}),
    ],
)
def test_refused_labels(values, positive, code, fields):
    with refused(code, **fields):
        read_labels(values, positive)


def test_later_batches_follow_the_settled_classes():
    classes = choose_classes(["No", "Yes", "yes", "NA"], None, "y")
    assert classes == Classes("Yes", "No")
    labels = mark_labels(as_categories(["NO", "NA"], "y"), classes)
    assert (labels.is_positive.tolist(), labels.missing.tolist()) == ([False, False], [False, True])
    with refused("third-class", cell="maybe", row=2):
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
    ("values", "code", "row"),
    [
        ([0.5, "0.7"], "not-numeric.cell", 2),
        (np.ones((3, 2)), "not-one-column.pairs", None),
        (np.array([0, 2**53 + 1]), "too-many-digits", 2),
        ([0.5, 2**53 + 1], "too-many-digits", 2),
        (pd.array([None, 2**53 + 1], "Int64"), "too-many-digits", 2),
        (pl.Series([None, 2**53 + 1]), "too-many-digits", 2),
        ([[1], [2, 3]], "not-one-column.nested", None),
        (np.array([1j]), "not-numeric.type", None),
        ({0.1, 0.2}, "not-one-column.type", None),
    ],
)
def test_refused_numbers(values, code, row):
    with refused(code, row=row):
        as_numbers(values, "scores")
