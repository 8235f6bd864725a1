"""`--terms` changes outroll's own words, and nothing else."""

import json
import pickle
import re
import xml.etree.ElementTree as ElementTree
from functools import cache

import numpy as np
import pytest

import outroll
from outroll.messages.terms import Terms
from tests.samples import blurred, leaves, scored
from tests.training.commands import run_command
from tests.training.samples import customers

LABELS, SCORES = scored(400, decimals=2, share=0.15)
FIELDS = ["clinical", "credit"]
# Average precision has no other name, and a rule or a flag stays as it is typed.
PLAIN_WORDS = re.compile(
    r"(?<![\w-])(?<!average )(?<!avg\. )(dice|recall|precision|fallouts?)(?![\w<>=-])|\{\w+\}",
    re.IGNORECASE,
)
RUNS = {
    "a budget": {"threshold": "top=60%", "value": "tp=9,fp=-8", "by": np.arange(400) % 3},
    "a bound": {"threshold": "recall>=0.8", "reference": "old", "prevalence": 0.001},
    "grades": {"grade": SCORES.round(1)},
}


@cache
def judged(terms, run):
    scores = {"new": SCORES, "old": blurred(SCORES), "reversed": 1 - SCORES}
    return outroll.evaluate(LABELS, scores, terms=terms, **RUNS[run])


def plain_words(text):
    text = " ".join(text.split())
    return [
        text[max(found.start() - 30, 0) : found.end() + 30] for found in PLAIN_WORDS.finditer(text)
    ]


@pytest.mark.parametrize("terms", FIELDS)
@pytest.mark.parametrize("run", RUNS)
def test_no_key_and_no_figure_changes(terms, run):
    plain, other = (leaves(judged(kind, run).to_dict()) for kind in ("plain", terms))
    assert plain.keys() == other.keys()
    changed = [path for path in plain if plain[path] != other[path]]
    is_words = re.compile(
        r"/findings/\d+/message|/publication/methods|.*/(rows/\d+/0|notes|header/\d)"
    )
    assert changed and [path for path in changed if not is_words.fullmatch(path)] == []


@pytest.mark.parametrize("terms", FIELDS)
@pytest.mark.parametrize("run", RUNS)
def test_the_text_has_no_plain_word_left(terms, run):
    evaluation = judged(terms, run)
    text = f"{evaluation}\n{evaluation.to_text(full=True)}"
    assert plain_words(text) == []
    assert max(map(len, text.splitlines())) <= 80 and len(str(evaluation).splitlines()) <= 45


@pytest.mark.parametrize(("terms", "run"), [("clinical", "a budget"), ("credit", "a bound")])
def test_nor_has_the_page_with_its_charts_and_what_its_scripts_write(show, terms, run):
    reader = show(judged(terms, run))
    reader.page.click("#roll")
    reader.type_threshold(0.37)
    reader.page.wait_for_selector("#roc-print svg")
    labels = reader.page.evaluate(
        "[...document.querySelectorAll('[aria-label]')].map(e => e.ariaLabel)"
    )
    assert plain_words(" ".join([*reader.pieces("main"), *labels])) == []


@pytest.mark.parametrize("kind", ["roc", "metrics", "precision-recall", "profit", "roc-print"])
def test_nor_has_a_chart(kind, tmp_path):
    judged("clinical", "a budget").plot(kind).save(tmp_path / "chart.svg")
    texts = [
        text.text or "" for text in ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}text")
    ]
    assert texts and plain_words(" ".join(texts)) == []


def test_each_field_reads_its_own_figures_first():
    def row(terms, title):
        found = re.search(rf"^  {re.escape(title)}  +([\d.]+)", str(judged(terms, "grades")), re.M)
        return float(found[1])

    flagged = SCORES >= 0.5
    assert row("plain", "Recall (sensitivity)") == round(flagged[LABELS].mean(), 4)
    assert row("clinical", "Sensitivity") == round(flagged[LABELS].mean(), 4)
    assert row("clinical", "Specificity") == round(1 - flagged[~LABELS].mean(), 4)
    assert row("clinical", "PPV") == round(LABELS[flagged].mean(), 4)
    assert row("credit", "Flagged bad rate") == round(LABELS[flagged].mean(), 4)
    assert row("credit", "Gini") == pytest.approx(2 * row("credit", "AUC") - 1, abs=2e-4)


def test_in_plain_terms_specificity_stands_beside_fallout(show):
    evaluation = judged("plain", "grades")
    assert str(evaluation).lower().count("sensitivity") == 1
    assert re.search(r"fallout +specificity", evaluation.to_text(full=True))
    reader = show(evaluation)
    reader.type_threshold(0.2)
    specificity = (SCORES[~LABELS] < 0.2).mean()
    assert (
        reader.text(".tiles [data-metric=fallout] dt") == f"Fallout specificity {specificity:.1%}"
    )
    assert reader.table("#model-thresholds")[0][8] == f"{specificity:.1%}"


def test_users_words_are_never_reworded(show):
    """Every plain word in the output is one of theirs, and is there as often as a neutral name."""

    def output(names):
        yes, first, second, column, group, title = names
        table = {"y": np.where(LABELS, yes, "no"), first: SCORES, second: 1 - SCORES}
        table[column] = np.where(np.arange(400) % 2, group, "rest")
        evaluation = outroll.evaluate(
            "y", [first, second], data=table, positive=yes, by=column, terms="credit", title=title,
            threshold="top=60%", value="tp=9,fp=-8", reference=first,
        )  # fmt: skip
        texts = [str(evaluation), evaluation.to_text(full=True), *show(evaluation).pieces("main")]
        return " ".join(" ".join([*texts, json.dumps(evaluation.to_dict()["publication"])]).split())

    theirs = ("dice", "recall", "Precision", "fallout", "{NPV}", "Dice get")
    neutral = ("qice", "qecall", "Qrecision", "qallout", "{QPV}", "Qice get")
    expected = output(neutral)
    for name, word in zip(neutral, theirs, strict=True):
        assert name in expected
        expected = expected.replace(name, word)
    assert output(theirs) == expected


def test_only_placeholders_are_said_in_a_fields_words():
    typed = "recall --fallout-range better-than-dice recall>=0.9 dice_tp"
    assert Terms.CLINICAL.say(typed) == typed
    assert Terms.CLINICAL.say("{Recall} of {}.", "{dice}") == "Sensitivity of {dice}."
    assert pickle.loads(pickle.dumps(Terms.CREDIT)).Positives == "Bads"
    assert [Terms.CLINICAL.word(key) for key in ("precision", "accuracy")] == ["PPV", "accuracy"]
    assert not hasattr(Terms.CLINICAL, "accuracy")


def test_the_commands_take_it(tmp_path, capsys):
    customers().to_csv(path := tmp_path / "shop.csv", index=False)
    train = ["train", str(path), "--label", "bought", "--learner", "logistic", "--full"]
    status, text, _ = run_command(capsys, *train, "--terms", "credit")
    assert status == 0 and "than chance" in text and plain_words(text) == []
    status, _, complaint = run_command(capsys, *train, "--terms", "medical")
    assert status == 2 and "plain, clinical" in complaint
