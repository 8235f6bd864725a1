"""The methods paragraph, the tables and the ROC figure say what the run did."""

import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import auc, roc_auc_score, roc_curve

import outroll
from outroll.report.paper.references import PAPERS
from tests.report.browsing import spells
from tests.samples import blurred, confusion, leaves, scored
from tests.training.samples import customers

LABELS, SCORES = scored(300, decimals=2)
TWO = {"old": blurred(SCORES), "new": SCORES}
ONLY_IF_USED = (
    *("DeLong", "Obuchowski", "Newcombe", "Wilson", "Mann", "McNemar", "Holm", "Youden", "Brier"),
    *("Bonferroni", "cross-fitted", "weight", "cluster", "restated", "Non-inferiority", "Profit"),
    *("at or below", "interpolated", "Zou", "Welch", "dropped", "trained", "Platt", "LightGBM"),
    *("Austin", "Vickers", "Jeffreys"),
)
OF_CHANCES = {"Brier", "Austin", "Vickers"}
USUAL = {"DeLong", "Welch", "Wilson", "Mann"} | OF_CHANCES
OF_TWO = {"McNemar", "Bonferroni"}


def published(evaluation):
    return evaluation.to_dict()["publication"]


def results(evaluation):
    table = published(evaluation)["tables"][0]
    return {row[0]: dict(zip(table["header"][1:], row[1:], strict=True)) for row in table["rows"]}


def named(text):
    cited = re.findall(r"\[(\d+)\]", text["methods"])
    assert list(dict.fromkeys(map(int, cited))) == list(range(1, len(text["references"]) + 1))
    everything = " ".join([text["methods"], *text["references"]])
    # The title of Newcombe's paper has Mann in it.
    return {word for word in ONLY_IF_USED if word in everything.replace(PAPERS["newcombe"], "")}


@pytest.mark.parametrize(
    ("scores", "options", "words"),
    [
        (SCORES, {}, USUAL),
        (SCORES, {"auc_interval": "normal"}, USUAL - {"Welch"}),
        (SCORES, {"auc_interval": "bootstrap"}, USUAL - {"Welch", "DeLong"}),
        (SCORES * 9, {}, USUAL - OF_CHANCES | {"Youden", "cross-fitted"}),
        (SCORES, {"threshold": "specificity>=0.9"}, USUAL | {"interpolated", "cross-fitted"}),
        (LABELS + SCORES, {"threshold": 1}, {"Newcombe", "Wilson", "Mann"}),
        (SCORES, {"weight": 1 + np.arange(300) % 3}, USUAL - {"Mann"} | {"weight"}),
        (
            SCORES,
            {"cluster": np.arange(300) // 3},
            USUAL - {"Mann", "DeLong"} | {"cluster", "Obuchowski"},
        ),
        (
            SCORES,
            {"prevalence": 0.05, "value": "tp=9,fp=-1", "threshold": 0.5},
            USUAL | {"restated", "Profit"},
        ),
        (SCORES, {"by": np.arange(300) % 2}, USUAL | {"Zou"}),
        (np.append(SCORES[1:], np.nan), {"drop_missing": True}, USUAL | {"dropped"}),
        ({"s": -SCORES}, {"lower": "s", "threshold": -0.5}, USUAL - OF_CHANCES | {"at or below"}),
        (SCORES, {"grade": SCORES.round(1)}, USUAL | {"Jeffreys"}),
        (9 * SCORES, {"grade": SCORES.round(1), "threshold": 3}, USUAL - OF_CHANCES),
        ((LABELS + SCORES) / 2, {}, {"Newcombe", "Wilson", "Mann", "Brier", "Vickers"}),
        (TWO, {}, USUAL | OF_TWO),
        (TWO, {"reference": "old"}, USUAL | OF_TWO | {"Non-inferiority"}),
        (TWO | {"third": blurred(SCORES, 2)}, {}, USUAL | OF_TWO | {"Holm"}),
    ],
)
def test_the_paragraph_names_what_was_used_and_nothing_else(scores, options, words):
    assert named(published(outroll.evaluate(LABELS, scores, **options))) == words


def test_it_gives_the_sample_the_thresholds_the_level_and_the_seed():
    evaluation = outroll.evaluate(
        np.where(LABELS, "ill [cox]", "well"),
        {"risk": SCORES, "count": -SCORES, "level": 9 * SCORES, "chance": blurred(SCORES)},
        positive="ill [cox]",
        lower="count",
        threshold={"risk": 0.25, "count": -0.4},
        confidence=0.9,
        seed=7,
    )
    text = published(evaluation)["methods"]
    for part in (
        f"on 300 observations, of which {LABELS.sum()} were 'ill [cox]' (the positive class)",
        "at or above the threshold counted as positive, or for 'count' one at or below it",
        "The threshold of 'risk' was given as 0.25.",
        "The threshold of 'count' was given as -0.4.",
        "The threshold of 'level' was chosen on the evaluated rows to maximise Youden's index [1].",
        "The threshold of 'chance' was 0.5, the default for probabilities.",
        "The probabilities of 'risk' and 'chance' were assessed",
        "Two-sided 90% confidence intervals",
        f"outroll {outroll.__version__} with seed 7.",
    ):
        assert part in text
    assert " ".join(text.split()) in " ".join(evaluation.to_text(full=True).split())
    assert "To publish" not in str(evaluation)


def test_it_says_how_a_model_was_trained_and_judged():
    learners = ["boosted-trees", "logistic"]
    run = outroll.train(customers(), "bought", learners=learners, threshold="f1", calibrate=True)
    text = published(run.evaluation)
    assert named(text) == USUAL | {"trained", "Platt", "LightGBM", "McNemar"}
    for part in (
        "on 120 held-out observations",
        "fitted to 280 training rows",
        "on the training rows alone",
    ):
        assert part in text["methods"]
    assert text["tables"][0]["header"][1] == run.evaluation.best.name == "logistic"
    saved = published(outroll.evaluate(data=customers(), model=run.model))["methods"]
    assert "the one saved with the model" in saved and "trained" not in saved

    folded = outroll.train(customers(), "bought", learners="logistic", folds=3).evaluation
    text = published(folded)
    assert named(text) == USUAL | {"trained"} and "was chosen" not in text["methods"]
    assert "cross-validation (3 folds, stratified)" in text["methods"]
    assert f"multiplied by {folded.best._basis.options.inflation:.3g}." in text["methods"]


@pytest.mark.parametrize("reference", ["old", "new"])
def test_the_table_has_each_models_figures_and_its_lead_over_the_reference(reference):
    evaluation = outroll.evaluate(LABELS, TWO, threshold=0.4, reference=reference)
    table = results(evaluation)
    for name, scores in TWO.items():
        cells, model = confusion(LABELS, scores, 0.4), evaluation[name]
        assert table["True positives"][name] == str(cells["tp"])
        assert table["False positives"][name] == str(cells["fp"])
        assert table["Threshold"][name] == "≥ 0.4"
        area = roc_auc_score(LABELS, scores)
        assert table["AUC"][name] == f"{area:.3f} ({model.auc.low:.3f} to {model.auc.high:.3f})"
        found = stats.binomtest(int(cells["tp"]), int(LABELS.sum()))
        ends = "{:.3f} to {:.3f}".format(*found.proportion_ci(method="wilson"))
        assert table["Recall (sensitivity)"][name] == f"{found.statistic:.3f} ({ends})"

    (other,) = set(TWO) - {reference}
    aucs = table[f"AUC less that of '{reference}'"]
    lead = roc_auc_score(LABELS, TWO[other]) - roc_auc_score(LABELS, TWO[reference])
    test = evaluation.non_inferiority[0]
    shown = re.fullmatch(r"(\S+) \((\S+) to (\S+)\)", aucs[other]).groups()
    assert all(map(spells, shown, (lead, test.difference.low, test.difference.high)))
    assert aucs[reference] == "–" and table["Non-inferiority, margin 0.02"][other] == test.verdict
    found, by_reference = ((TWO[name] >= 0.4)[LABELS].mean() for name in (other, reference))
    assert spells(
        table[f"Recall less that of '{reference}'"][other].split()[0], found - by_reference
    )


def test_non_inferiority_stands_beside_the_interval_that_it_rests_on():
    labels, scores = scored(40)
    table = results(outroll.evaluate(labels, {"old": scores, "new": scores}, reference="old"))
    assert table["AUC less that of 'old'"]["new"] == "0.000 (0.000 to 0.000)"
    reach = (1 - 0.025 ** (1 / labels.sum())) * roc_auc_score(labels, scores)
    own = table["The same difference, for non-inferiority"]["new"]
    assert own.startswith(f"0.000 (−{reach:.3f} to")
    assert table["Non-inferiority, margin 0.02"]["new"] == "undecided"


def test_grades_have_a_table_of_their_own():
    table = {"bad": [1, 0, 1, 0], "pd": [0.01, 0.01, 0.05, 0.05], "n": [15, 985, 0, 40]}
    evaluation = outroll.evaluate(
        "bad",
        "pd",
        data=table | {"rating": list("AABB")},
        count="n",
        grade="rating",
        terms="credit",
    )
    _, grades = published(evaluation)["tables"]
    assert grades["header"] == ["Grade", "N", "Bads", "Mean PD", "Bad rate", "p"]
    ends = "{:.4f} to {:.4f}".format(*stats.binomtest(15, 1000).proportion_ci(method="wilson"))
    p_value = f"{stats.beta.cdf(0.01, 15.5, 985.5):.3f}"
    assert grades["rows"][0] == ["A", "1,000", "15", "0.0100", f"0.0150 ({ends})", p_value]


def test_what_is_undefined_is_a_dash_and_every_cell_is_text():
    evaluation = outroll.evaluate([1, 0, 0], {"p": [0.4, 0.2, 0.1], "x": [3, 1, 3]}, threshold=5)
    table = results(evaluation)
    assert table["Precision"] == {"p": "–", "x": "–"} and table["Brier score"]["x"] == "–"
    assert table["AUC"] == {"p": "1.000", "x": "0.750"}
    assert "DeLong" not in named(published(evaluation))
    assert all(type(leaf) is str for leaf in leaves(published(evaluation)).values())


def test_of_many_models_the_best_and_the_reference_are_among_those_shown():
    scores = {f"m{seed}": blurred(SCORES, seed) for seed in range(10)} | {"weak": 1 - SCORES}
    evaluation = outroll.evaluate(LABELS, scores, reference="weak")
    table = published(evaluation)["tables"][0]
    strongest = sorted(scores, key=lambda name: -roc_auc_score(LABELS, scores[name]))[:7]
    assert set(table["header"][1:]) == {*strongest, "weak"}
    assert "Of 11 models, 8 are shown." in table["notes"]


def curves_of(chart):
    spec = chart.to_dict()
    data = spec["layer"][1]["data"]
    return data.get("values") or spec["datasets"][data["name"]]


@pytest.mark.parametrize("rows", [300, 30_000])
def test_the_figure_draws_the_roc_curve(rows):
    labels, scores = scored(rows)
    weights = np.arange(rows) % 3
    evaluation = outroll.evaluate(labels, {"s": -scores}, lower="s", weight=weights)
    (curve,) = curves_of(evaluation.plot("roc-print"))
    x, y, _ = roc_curve(labels, scores, sample_weight=weights)
    assert auc(curve["x"], curve["y"]) == pytest.approx(auc(x, y), abs=1e-4)
    assert len(curve["x"]) < 2000
    # Along the falling diagonal both curves are functions.
    drawn = np.interp(x + y, np.add(curve["x"], curve["y"]), curve["y"])
    assert np.abs(drawn - y).max() < (1e-4 if rows == 300 else 0.003)


def test_it_has_each_auc_and_interval_in_its_legend_and_needs_no_colour(tmp_path):
    scores = {f"</svg>{'x' * 30}{seed}": blurred(SCORES, seed) for seed in range(8)}
    evaluation = outroll.evaluate(LABELS, scores, confidence=0.9)
    evaluation.plot("roc-print").save(path := tmp_path / "roc.svg")
    picture = ElementTree.parse(path)
    entries = [text.text for text in picture.findall(".//{*}text") if "AUC" in text.text]
    assert [
        entry[:6] + entry.partition(":")[0][-1] + entry[entry.index(":") :] for entry in entries
    ] == [
        f"</svg>{seed}: AUC {m.auc:.3f} (90% CI {m.auc.low:.3f} to {m.auc.high:.3f})"
        for seed, m in enumerate(evaluation.models)
    ]
    dashed = [one for one in picture.findall(".//{*}path") if one.get("stroke-dasharray")]
    styles = [(one.get("stroke"), one.get("stroke-dasharray")) for one in dashed]
    assert len(set(styles[:8])) == 8 and styles[:8] == styles[8:]
    assert len({dash for _, dash in styles[:4]}) == 4
    colours = re.findall(r'"#(..)(..)(..)"', path.read_text(encoding="utf-8"))
    assert colours and all(red == green == blue for red, green, blue in colours)
