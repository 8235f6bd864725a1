"""One customer's cell leaves only in an output that was asked for it."""

import json
import pickle
import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import outroll
from outroll.server.schema import openapi
from tests.privacy.planted import MARKER, customers, markers_in, unpacked, with_words_among_numbers

# Release 0.1.0 trained it on `customers()`, and kept the rare names.
EARLIER = Path(__file__).with_name("saved") / "rare-names.outroll"


def page(result, folder, **options):
    result.to_html(folder / "page.html", **options)
    return (folder / "page.html").read_bytes()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marker")
    customers().to_csv(folder / "old.csv", index=False)
    customers(seed=1).to_csv(folder / "new.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def run(folder):
    return outroll.train(
        folder / "old.csv", "Bought", learners="logistic", save=folder / "m.outroll"
    )


def about(run, folder):
    run.model.score(folder / "new.csv", folder / "calls.xlsx", top=20, reasons=2)
    return pd.read_excel(folder / "calls.xlsx", "About", header=None).to_csv()


def classifier(frame, learners="logistic"):
    return outroll.Classifier(learners).fit(frame.drop(columns="Bought"), frame.Bought)


def with_a_pipeline(run, folder):
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["Region"]))
    frame = customers().astype({"Email": "category", "Region": "category"})
    return pickle.dumps(classifier(frame, [{"own": make_pipeline(columns, LogisticRegression())}]))


OUTPUTS = {
    "model file": lambda run, folder: (folder / "m.outroll").read_bytes(),
    "pickled model": lambda run, folder: pickle.dumps(run.model),
    "pickled classifier": lambda *_: pickle.dumps(
        classifier(with_words_among_numbers(customers()))
    ),
    "pickled classifier with a pipeline": with_a_pipeline,
    "page": lambda run, folder: page(run.evaluation, folder),
    "page without rows": lambda run, folder: page(run.evaluation, folder, rows=False),
    "notebook": lambda run, folder: run._repr_html_(),
    "json": lambda run, folder: json.dumps(run.evaluation.to_dict()),
    "terminal": lambda run, folder: run.evaluation.to_text(full=True),
    "openapi": lambda run, folder: json.dumps(openapi(run.model, False)),
    "about": about,
}


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_output_of_training_holds_a_rare_text(run, folder, output):
    made = OUTPUTS[output](run, folder)
    assert re.search("logistic|Bought", unpacked(made)) and markers_in(made) == []


@pytest.mark.parametrize("reference", ["m.outroll", "old.csv", EARLIER], ids=lambda p: Path(p).name)
@pytest.mark.parametrize("table", ["old.csv", "new.csv"])
def test_nor_does_a_check(run, folder, reference, table):
    check = outroll.check(folder / reference, folder / table)
    for made in page(check, folder), json.dumps(check.to_dict()):
        assert "North" in unpacked(made) and markers_in(made) == []


def test_a_check_names_a_new_value_that_ten_rows_share(run, folder):
    new = customers(seed=1)
    new.loc[100:109, "Region"] = "Atlantis"
    assert "Atlantis" in unpacked(page(outroll.check(run.model, new), folder))


def test_nor_does_what_is_made_of_an_earlier_release_s_model(folder):
    assert markers_in(EARLIER.read_bytes())
    columns = openapi(outroll.load(EARLIER), False)["components"]["schemas"]["Row"]["properties"]
    assert columns["Region"]["examples"] == ["North", "South", "West"]
    assert markers_in(json.dumps(columns)) == []
    evaluation = outroll.evaluate("Bought", outroll.load(EARLIER), data=folder / "new.csv")
    assert "unseen-category" in [one.code for one in evaluation.findings]
    assert markers_in(page(evaluation, folder)) == []


def test_a_file_without_counts_gives_the_schema_no_name():
    model = outroll.load(Path(__file__).parents[1] / "model" / "saved" / "logistic.outroll")
    assert "family" not in json.dumps(openapi(model, False))


def test_a_page_withholds_the_texts_that_findings_quote(tmp_path):
    table = with_words_among_numbers(customers()).to_csv(index=False)
    (tmp_path / "t.csv").write_text(f"Made for {MARKER}\n\n{table}")
    evaluation = outroll.train(tmp_path / "t.csv", "Bought", learners="logistic").evaluation
    quoting = {one.code for one in evaluation.findings if MARKER in one.message}
    assert "not-numbers" in quoting
    made = page(evaluation, tmp_path)
    assert all(code in unpacked(made) for code in quoting) and markers_in(made) == []


def test_the_search_finds_what_was_asked_for(run, folder):
    assert markers_in(page(run.evaluation, folder, features=True))
    about(run, folder)
    assert markers_in((folder / "calls.xlsx").read_bytes())
