"""The terminal's default: one screen, whatever the input."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.messages.voices import TERMINAL, speaking
from outroll.report.content.next_step import next_step as step_after
from tests.samples import blurred, confusion, scored
from tests.training.commands import run_command
from tests.training.samples import customers


def assert_one_screen(text):
    lines = text.splitlines()
    assert len(lines) <= 50 and max(map(len, lines)) <= 80, text


def words(text):
    return " ".join(text.split())


def next_step(text):
    return words(text.partition("Next: ")[2].partition("--full prints")[0])


@pytest.fixture
def scores_file(tmp_path):
    labels, scores = scored(900, share=0.1)
    pd.DataFrame({"y": labels * 1, "s": scores}).to_csv(tmp_path / "s.csv", index=False)
    return tmp_path / "s.csv"


def test_the_screen_has_the_verdicts_the_matrix_and_a_few_metrics():
    labels, scores = scored(900)
    text = str(outroll.evaluate(labels, scores, value="tp=120,fp=-80", threshold=0.5))
    assert_one_screen(text)
    assert "is better than dice" in text and "is worth it" in text
    cells = confusion(labels, scores, 0.5)
    assert all(f"{cell.upper()} {count}" in text for cell, count in cells.items())
    assert f"Recall (sensitivity) {cells['tp'] / labels.sum():.4f}" in words(text)
    assert "Reliability" not in text


@pytest.mark.parametrize("length", [1, 70])
def test_many_models_groups_warnings_and_requirements_fit_and_none_goes_unnamed(length):
    labels, scores = scored(400)
    yes = "y" * length
    models = {f"{n}{'m' * length}": blurred(scores, n) for n in range(9)}
    models |= {"upside down": 1 - scores, "hard": (scores > 0.5) * 1}
    ev = outroll.evaluate(
        np.where(labels, yes, "n" * length),
        models,
        positive=yes,
        by=[f"{n % 12}{'g' * length}" for n in range(400)],
        value="tp=120,fp=-80",
        threshold="f1",
        prevalence=0.2,
        require=[f"auc>0.{n}" for n in range(50, 99, 3)],
    )
    text = str(ev)
    assert_one_screen(text)
    assert len(ev.findings) > 10 and all(finding.code in text for finding in ev.findings)
    assert "gives the positive class the lower scores" in words(text)
    assert "12 groups" in text and "11 models" in text and "FAILED" in text


def test_of_many_groups_the_weakest_is_shown():
    labels, scores = scored(3000)
    group = np.arange(3000) % 30
    scores = np.where(group == 17, np.random.default_rng(5).random(3000), scores)
    text = str(outroll.evaluate(labels, scores, by=[f"shop{n}" for n in group]))
    assert_one_screen(text)
    assert re.findall(r"shop\d+", text)[0] == "shop17"


def test_training_with_folds_fits_with_all_that_the_command_says(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("t.csv", index=False)
    status, out, err = run_command(
        capsys,
        *shlex.split("train t.csv --label bought --learner logistic --learner tree --folds 8"),
        *shlex.split("--by plan --value tp=9,fp=-4 --threshold profit"),
        *shlex.split("--save m.outroll --scored s.csv --report r.html"),
    )
    assert status == 0
    assert_one_screen(out + err)
    assert "age" in out.partition("What goes with the outcome")[2]
    assert "Left out" not in out and "id-column" in words(out).partition("routine notes:")[2]


def test_full_prints_the_rest_and_is_refused_with_json(scores_file, capsys):
    command = "evaluate", scores_file, "--label", "y", "--score", "s"
    assert "Net benefit" not in run_command(capsys, *command)[1]
    assert "Net benefit" in run_command(capsys, *command, "--full")[1]
    status, out, err = run_command(capsys, *command, "--full", "--json")
    assert (status, out) == (2, "") and "--full" in err


def test_following_the_next_steps_leads_to_a_page(scores_file, capsys, monkeypatch):
    monkeypatch.chdir(scores_file.parent)
    command, advised = ["evaluate", scores_file, "--label", "y", "--score", "s"], []
    for _ in range(2):
        step = next_step(run_command(capsys, *command, *advised)[1])
        advised += step[step.index("--") : -1].split()
    assert advised[::2] == ["--earns", "--costs", "--report"]
    assert run_command(capsys, *command, *advised)[0] == 0
    assert (scores_file.parent / "FILE.html").exists()


def test_a_model_that_is_no_good_is_not_to_be_acted_on():
    labels, scores = scored(300)
    noise = np.random.default_rng(3).random(300)
    assert step_after(outroll.evaluate(labels, noise)).key == "next.more-rows"
    assert step_after(outroll.evaluate(labels, 1 - scores)).key == "next.inverted"
    assert step_after(outroll.evaluate(labels, scores, require="auc>0.99")).key == "next.failed"


def test_python_is_told_of_keywords_and_methods_and_the_terminal_of_flags():
    evaluation = outroll.evaluate(*scored(900))
    assert "--" not in str(evaluation) + evaluation.to_text(full=True)
    assert "earns=120, costs=8" in str(evaluation) and "to_text(full=True)" in str(evaluation)
    with speaking(TERMINAL):
        assert "--earns 120 --costs 8" in str(evaluation) and "--full" in str(evaluation)


def test_values_for_each_row_add_a_verdict_on_flagging_by_them():
    labels, scores = scored(4000)
    charges = np.random.default_rng(1).lognormal(3, 1.2, 4000)
    table = {"y": labels, "s": scores, "rank": scores * 10, "charges": charges}
    options = {"data": table, "value": "tp=charges,fp=-20", "threshold": 0.5}
    ev = outroll.evaluate("y", "s", **options)
    earned = np.where(labels, charges, -20)
    by_value = earned[scores * charges > (1 - scores) * 20].sum()
    adds = by_value - earned[scores >= 0.5].sum()
    assert_one_screen(str(ev))
    assert "by expected value earns more." in str(ev)
    assert f"earns {by_value:,.0f}. Against the threshold, that is +{adds:,.0f}" in words(str(ev))
    assert "Money (tp=charges,fp=-20)" in ev.to_text(full=True)
    assert "not probabilities" in words(str(outroll.evaluate("y", "rank", **options)))
