"""Each test gets a message about training or scoring, and then does as it says."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import outroll
from outroll.model.file import model_file
from outroll.training.fitting import selection
from tests.messages.checks import refused
from tests.training.samples import customers, findings, quick, trained, unwarned

TABLE = customers()


def to_keep(said):
    return [value for option, value in said.remedies if option == "keep"]


def test_keep_is_offered_for_just_the_columns_that_it_brings_in():
    ids = {
        "serial": np.arange(400),
        "store_id": [f"s{n % 9}" for n in range(400)],
        "ref": [f"A-{n}" for n in range(400)],
        "card": 2**62 + np.arange(400),
        "order_id": [*map(str, range(399)), "x"],
    }
    table = TABLE.assign(**ids)
    [finding] = findings(quick(table), "id-column")
    assert set(ids) < set(finding.fields["columns"])
    assert to_keep(finding) == ["customer_id", "serial", "store_id"]
    assert set(to_keep(finding)) < set(quick(table, keep=to_keep(finding)).model.columns)


def test_keep_or_more_columns_help_a_table_of_ids():
    with refused("no-features", "keep") as caught:
        quick(TABLE[["customer_id", "bought"]])
    assert quick(TABLE[["customer_id", "bought"]], keep=to_keep(caught.value)).model.columns
    assert quick(TABLE[["customer_id", "age", "bought"]]).model.columns == ["age"]
    with refused("no-features", usable_columns=None):
        quick({"ref": [f"A-{n}" for n in range(400)], "bought": TABLE.bought})


def test_keep_brings_in_earlier_scores(tmp_path):
    quick(TABLE, scored=tmp_path / "scored.csv")
    kept = to_keep(findings(quick(tmp_path / "scored.csv"), "earlier-scores")[0])
    assert len(kept) == 3 and quick(tmp_path / "scored.csv", keep=kept).model.columns[-3:] == kept


@pytest.mark.parametrize(
    ("column", "right"), [("age", "40"), ("joined", "2022-02-02"), ("stay", "3:00:00")]
)
def test_a_stray_word_can_be_corrected_emptied_declared_or_ignored(column, right):
    def holding(cell):
        table = TABLE.assign(stay=[f"{n}:30:00" for n in range(400)]).astype({column: str})
        table.loc[17, column] = cell
        return table

    with refused("stray-cell", ("missing", "dunno")) as caught:
        quick(holding("dunno"))
    assert ("ignore", column) in caught.value.remedies
    for run in quick(holding(right)), quick(holding("")), quick(holding("dunno"), missing="dunno"):
        assert column in run.model.columns
    assert column not in quick(holding("dunno"), ignore=column).model.columns


@pytest.mark.parametrize("options", [{}, {"id": "customer_id"}, {"ignore": "customer_id"}])
def test_cluster_or_removal_ends_twins_and_shared_ids(options):
    options |= {"learners": ["forest"], "effort": "quick"}
    again = TABLE.assign(noise=TABLE.noise + 1e-3)
    [shared] = findings(quick(TABLE, test=again, **options), "shared-ids")
    assert findings(quick(TABLE, test=TABLE[:200], **options), "twin-rows")
    clustered = quick(pd.concat([TABLE, again]), **dict(shared.remedies), **options)
    for run in clustered, quick(TABLE[200:], test=TABLE[:200], **options):
        assert not findings(run, "shared-ids") and not findings(run, "twin-rows")


def test_learners_of_ones_own(tmp_path):
    for wrong, code in [
        ([GaussianNB()], "unnamed-learner"),
        ([{"tree": GaussianNB()}], "learner-name-taken"),
        ([{"mine": GaussianNB}], "not-a-classifier"),
        (["bayes"], "unknown-learner"),
    ]:
        with refused(code):
            quick(TABLE, learners=wrong)
    model = quick(TABLE, learners=[{"mine": GaussianNB()}]).model
    with refused("own-learner-not-saved"):
        model.save(tmp_path / "m")
    assert len(model.predict_proba(TABLE)) == 400
    quick(TABLE, save=tmp_path / "m")
    assert outroll.load(tmp_path / "m").learner == "logistic"


def test_leaving_out_the_learner_or_the_weights():
    table, near = TABLE.assign(w=1 + np.arange(400) % 3), {"near": KNeighborsClassifier()}
    with refused("learner-takes-no-weights", ("weight", None)):
        quick(table, learners=["logistic", near], weight="w")
    assert quick(table, weight="w").model.learner == "logistic"
    assert quick(table, learners=[near]).model.learner == "near"


@pytest.mark.parametrize(
    ("module", "code"), [(selection, "wrong-copy"), (model_file, "partly-written")]
)
def test_another_learner_gets_round_a_faulty_copy(tmp_path, monkeypatch, module, code):
    # A single tree is known by its few different scores.
    monkeypatch.setattr(module, "agree", lambda ours, _: len(set(ours)) > 0.9 * len(ours))
    with refused(code, "learner"):
        quick(TABLE, learners=["tree"], save=tmp_path / "m")
    quick(TABLE, learners=["logistic"], save=tmp_path / "m")
    assert outroll.load(tmp_path / "m").learner == "logistic"


def test_a_damaged_model_is_copied_again(tmp_path):
    trained("logistic").model.save(path := tmp_path / "m")
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    with refused("damaged-model"):
        outroll.load(path)
    path.write_bytes(whole)
    assert outroll.load(path).columns == trained("logistic").model.columns


def test_a_threshold_rule_goes_to_train():
    with refused("threshold-not-a-probability"):
        trained("logistic").model.predict(TABLE, threshold="f1")
    model = quick(TABLE, threshold="f1").model
    for given, cut in (None, model.threshold), (0.7, 0.7):
        flagged = model.predict(TABLE, threshold=given) == "yes"
        assert (flagged == (model.predict_proba(TABLE) >= cut)).all()


def test_inputs_of_different_types_are_ranked_one_at_a_time(tmp_path):
    model, paths = trained("logistic").model, [tmp_path / "a.parquet", tmp_path / "b.parquet"]
    TABLE.assign(note=1).to_parquet(paths[0])
    TABLE.assign(note="word").to_parquet(paths[1])
    with refused("types-differ-in-list"):
        model.score(paths, tmp_path / "out.csv", top=5)
    for path in paths:
        model.score(path, tmp_path / "out.csv", top=5)
        assert len(pd.read_csv(tmp_path / "out.csv")) == 5


def test_the_unit_of_training_ends_the_shift(tmp_path):
    model, new = unwarned(trained("logistic").model), TABLE.assign(age=TABLE.age / 5)
    findings = model.score(new, tmp_path / "out.csv", anyway=True)
    assert [one.code for one in findings] == ["broken-column", "shifted-column"]
    assert model.score(new.assign(age=new.age * 5), tmp_path / "out.csv") == []


def test_a_model_from_a_file_without_a_header_asks_for_the_flag(tmp_path):
    TABLE[["plan", "bought"]].to_csv(path := tmp_path / "t.csv", header=False, index=False)
    model = quick(path, "column2", no_header=True).model
    with refused("features-absent", "no_header"):
        model.predict_proba(path)
    assert len(model.predict_proba(path, no_header=True)) == 400


def test_a_feature_beyond_a_detection_limit_keeps_its_extremes():
    table = customers()
    cells = table["age"].astype(str).where(table["age"] >= 30, "<30")
    with refused("stray-cell", cell="<30"):
        quick(table.assign(age=cells))
    followed, clipped = cells.str.removeprefix("<"), table["age"].clip(30)
    first, second = (quick(table.assign(age=age)).evaluation.best for age in (followed, clipped))
    assert first.auc == second.auc
