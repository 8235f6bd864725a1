"""`evaluate` with saved models in place of scores."""

import json

import pytest

import outroll
from outroll.engines import choosing as sources
from tests.messages.checks import refused
from tests.monitoring.samples import model, shoppers
from tests.samples import assert_same, codes
from tests.training.commands import run_command


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model().save("live.outroll")
    model(learners="tree", threshold=0.35).save("new.outroll")
    shoppers(1500, 1).to_csv("now.csv", index=False)
    return tmp_path


def test_each_model_is_judged_at_its_own_threshold(folder, capsys):
    flags = "--model", "live.outroll", "--model", "new.outroll", "--score", "p", "--json"
    status, out, _ = run_command(capsys, "evaluate", "now.csv", *flags)
    found, new = json.loads(out), shoppers(1500, 1)
    assert (status, len(found["comparisons"])) == (0, 3)
    scores = {name: outroll.load(f"{name}.outroll").predict_proba(new) for name in ("live", "new")}
    thresholds = {"live": 0.2, "new": 0.35, "p": 0.5}
    for judged, (name, threshold) in zip(found["models"], thresholds.items(), strict=True):
        alone = outroll.evaluate(new.bought, {name: scores.get(name, new.p)}, threshold=threshold)
        assert_same(judged, alone.best.to_dict())


def test_a_threshold_that_is_given_holds_for_all(folder):
    both = outroll.evaluate(data="now.csv", model=["live.outroll", "new.outroll"], threshold=0.6)
    assert [one.threshold for one in both.models] == [0.6, 0.6]


def test_a_model_may_stand_among_the_scores_and_outcomes_may_be_apart():
    new = shoppers(500, 1)
    usual = outroll.evaluate(data=new, model={"m": model()}).best.to_dict()
    assert outroll.evaluate(new.bought, {"m": model()}, data=new).best.to_dict() == usual
    known = new[["id", "bought"]][::-1]
    apart = outroll.evaluate(
        data=new.drop(columns="bought"), model={"m": model()}, outcomes=known, id="id"
    )
    assert apart.best.to_dict() == usual


def test_the_disk_engine_gives_the_same(folder, monkeypatch):
    options = {"data": "now.csv", "model": ["live.outroll", "new.outroll"], "by": "plan"}
    whole = outroll.evaluate(**options)
    monkeypatch.setattr(sources.Workload, "in_memory", lambda *_: 10**15)
    streamed = outroll.evaluate(**options, memory="100GB")
    assert streamed._provenance.engine == "temporary files"
    assert_same(whole.to_dict(), streamed.to_dict())


def test_the_positive_class_is_the_models_own():
    new = shoppers(500, 1)
    assert outroll.evaluate(data=new, model=model(positive="no")).positive_label == "no"
    coded = new.assign(bought=1 * (new.bought == "yes"))
    assert outroll.evaluate(data=coded, model=model()).best.auc.value > 0.7
    for options in (
        {"model": model(), "positive": "no"},
        {"model": {"a": model(), "b": model(positive="no")}},
    ):
        with refused("model-of-other-class", ("positive", None)):
            outroll.evaluate(data=new, **options)


def test_a_models_own_rows_are_told_on_the_page_too(tmp_path):
    own = outroll.evaluate(data=shoppers(12_000, 100), model=model())
    assert "training-rows" in codes(own)
    own.to_html(tmp_path / "page.html", rows=False)
    assert "was trained on" in (tmp_path / "page.html").read_text()
    assert "training-rows" not in codes(outroll.evaluate(data=shoppers(12_000, 1), model=model()))


@pytest.mark.simulation
def test_the_sample_workbooks_testing_data_is_not_new(shared):
    path = shared / "data/tables/DMAddins_SampleData.xlsx"
    trained = outroll.train(path, "BikeBuyer", sheet="Source Data", learners="forest").model
    judged = outroll.evaluate(data=path, sheet="Testing Data", model=trained)
    assert judged.best.auc.value > trained.held_out["auc"]["value"] + 0.08
    assert "training-rows" in codes(judged)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--label"),
        (["--model", "now.csv"], "now.csv"),
        (["--model", "live.outroll", "--model", "live.outroll"], "'live.outroll'"),
        (["--model", "live.outroll", "--report", "live.outroll"], "live.outroll"),
    ],
)
def test_refusals(folder, capsys, flags, cause):
    before = (folder / "live.outroll").read_bytes()
    status, _, err = run_command(capsys, "evaluate", "now.csv", *flags)
    assert (status, cause in err) == (2, True)
    assert (folder / "live.outroll").read_bytes() == before


def test_a_table_is_no_model(folder):
    with refused("not-a-model", "save", file="now.csv"):
        outroll.evaluate(data="now.csv", model="now.csv")


def test_models_of_different_labels_need_one_named():
    new = shoppers(500, 1)
    other = outroll.train(shoppers(500).rename(columns={"bought": "won"}), "won", learners="tree")
    with refused("labels-differ", "label", columns=["bought", "won"]):
        outroll.evaluate(data=new, model=[model(), other.model])
    assert len(outroll.evaluate("bought", data=new, model=[model(), other.model]).models) == 2
