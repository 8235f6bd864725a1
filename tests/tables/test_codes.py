"""Codes that look like numbers: with value labels for most, or with a few letters among them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import outroll
from outroll.tables.read.reading import open_table
from tests.messages.checks import refused


def save(path, codes, labelled, **others):
    write = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_dta
    labels = {"x": {code: f"label {code}" for code in labelled}}
    write(pd.DataFrame({"x": codes, **others}), str(path), variable_value_labels=labels)
    return path


@pytest.mark.parametrize("name", ["t.sav", "t.dta"])
@pytest.mark.parametrize(
    ("codes", "labelled", "kind"),
    [
        ([1, 2, 3] * 50 + [4], [1, 2, 3], "text"),
        ([1, 2] * 50 + [9], [1, 2], "text"),
        ([1, 2, 3, 4], [1, 2, 3], "text"),
        ([10, 20, 30, 40], [10, 30, 40], "text"),
        ([11, 12, 13, 21, 22, 23], [11, 12, 13, 21, 23], "text"),
        ([1, 2, 3], [1, 3], "number"),
        ([1, 2, 3, 4, 5], [1, 5], "number"),
        ([1, 2, 3, 4, 5, 8, 9], [1, 3, 5, 8, 9], "number"),
        ([0, 0, 1, 2, 97, 98, 99], [0, 97, 98, 99], "number"),
        ([0] * 500 + [99, 120, 35, 18], [0, 99], "number"),
        ([23, 41, 67, 99], [99], "number"),
    ],
)
def test_value_labels_for_some_codes(tmp_path, name, codes, labelled, kind):
    table = open_table(save(tmp_path / name, codes, labelled))
    assert table.kind("x") == kind
    assert [one.code for one in table.findings] == ["unlabelled-codes"] * (kind == "text")
    assert table.numbers("x").tolist() == codes  # For a model that has learnt it as a number.


@pytest.mark.filterwarnings("ignore:unseen-category")
def test_models_score_files_with_and_without_the_stray_code(tmp_path):
    codes = np.tile([1, 2, 3], 100)
    y = (np.random.default_rng(0).random(300) < np.where(codes == 2, 0.8, 0.2)).astype(int)
    whole = save(tmp_path / "a.sav", codes, [1, 2, 3], y=y)
    stray = save(tmp_path / "b.sav", [*codes[:-1], 4], [1, 2, 3], y=y)
    for past, new in (whole, stray), (stray, whole):
        model = outroll.train(past, "y", learners=["logistic"]).model
        assert model.predict_proba(new)[:3] == pytest.approx([0.2, 0.8, 0.2], abs=0.12)


def test_a_few_letters_among_a_few_codes():
    digits = [str(n % 6) for n in range(600)]
    assert open_table({"x": [*digits, "A", "B", "B"]}).kind("x") == "text"
    for cells in [*digits, "O"], [*digits, "one", "two"], [*map(str, range(600)), "A", "B"]:
        with refused("stray-cell"):
            open_table({"x": cells}).kind("x")
