"""The table's screen tells which rows will be held out, and the run does just that."""

import json

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.app.routes.questions import questions_of
from outroll.app.runs.commands import call_for
from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.work.setup import setup_of

ROWS = 1500
RNG = np.random.default_rng(0)
DAYS = np.sort(RNG.integers(0, 300, ROWS))
DATES = (np.datetime64("2024-01-01") + DAYS).astype(str)
PLAIN = pd.DataFrame(
    {
        "Age": RNG.integers(18, 80, ROWS),
        "Income": RNG.integers(200, 900, ROWS) * 100,
        "Bought": np.where(RNG.random(ROWS) < 0.1 + DAYS / 500, "Yes", "No"),
    }
)
DATED, DOUBTFUL = PLAIN.assign(ContactDate=DATES), PLAIN.assign(Stamp=DATES)
WHO = RNG.integers(0, 300, ROWS)
REPEATED = PLAIN.take(WHO).assign(Token=[f"t{n}" for n in WHO], Basket=RNG.random(ROWS))
SAID = Settings(label="Bought", positive="Yes", has_scores=False)


@pytest.fixture
def draft(tmp_path):
    """What the screen shows of a table, and the keywords of its run."""

    def shown(frame, settings=SAID):
        frame.to_csv(tmp_path / "table", index=False)
        run = Run(tmp_path, "run", "", "table.csv", Command.TRAIN, settings=settings)
        return setup_of(run, None), call_for(run, None)[1]

    return shown


def trained(frame, keywords):
    return outroll.train(frame, learners="logistic", **keywords).evaluation.training


def test_a_plain_table_has_nothing_more_to_read(draft):
    setup, keywords = draft(PLAIN)
    assert setup.marks.design is None and questions_of(setup) == []
    assert set(keywords) == {"label", "positive"}


@pytest.mark.parametrize(
    ("frame", "answer", "keyword", "kind"),
    [
        (DOUBTFUL, "hold_out=latest:Stamp", {"split_by": "Stamp"}, "time"),
        (DOUBTFUL, "keep=Stamp", {"keep": ["Stamp"]}, "random"),
        (REPEATED, "cluster=Token", {"cluster": "Token"}, "cluster"),
        (REPEATED, "keep=Token", {"keep": ["Token"]}, None),
    ],
)
def test_each_answer_ends_its_doubt(draft, frame, answer, keyword, kind):
    [question] = questions_of(draft(frame)[0])
    assert answer in question.choices and not question.is_blocking
    setup, keywords = draft(frame, SAID.answered(answer))
    assert keyword.items() <= keywords.items()
    assert not [one for one in questions_of(setup) if answer in one.choices]
    design = trained(frame, keywords).design
    assert setup.marks.design in (design, None)
    assert design.kind == kind if kind else design.column != "Token"


def test_a_gap_without_a_split_by_date_is_refused_before_the_run(draft):
    settings = SAID.answered("gap=30").answered("hold_out=random")
    setup, keywords = draft(DATED, settings)
    assert (keywords["gap"], keywords["random_split"]) == (30, True)
    with pytest.raises(outroll.InputError) as refusal:
        trained(DATED, keywords)
    assert questions_of(setup) == [(refusal.value.reason, {}, True)]


def test_a_code_for_missing_can_be_called_a_true_value(draft):
    frame = PLAIN.assign(Age=PLAIN["Age"].mask(np.arange(ROWS) % 20 == 0, -9999))
    [question] = questions_of(draft(frame)[0])
    [answer] = question.choices
    setup, keywords = draft(frame, SAID.answered(answer))
    assert questions_of(setup) == []
    findings = outroll.train(frame, learners="logistic", **keywords).evaluation.findings
    assert "missing-code" not in [finding.code for finding in findings]


def test_lists_go_by_the_threshold_of_the_model_unless_one_is_kept(tmp_path):
    (tmp_path / "results").mkdir()
    summary = {"threshold": "0.3", "model_threshold": "0.4"}
    (tmp_path / "results" / "summary.json").write_text(json.dumps(summary))
    facts = tmp_path, "run", "", "table.csv", Command.TRAIN
    assert Run(*facts).threshold_text == "0.4"
    assert Run(*facts, kept_threshold=0.25).threshold_text == "0.25"


def test_the_screen_follows_the_choices_and_the_run_the_screen(user, tmp_path):
    DOUBTFUL.to_csv(tmp_path / "calls.csv", index=False)
    user.drop(tmp_path / "calls.csv")
    user.press("Yes, hold out the latest rows", then="#design")
    user.check_screen()
    assert user.control("Hold out").input_value() == "latest:Stamp"
    by_time = user.text("#design")
    user.choose("Hold out", "random")
    assert user.text("#design") != by_time
    user.choose("Hold out", "latest:Stamp")
    user.control("Gap in days").fill("14")
    user.train_quickly()
    user.report()
    figures = json.loads(user.server.get(f"{user.run}/download/figures").text)
    assert figures["training"]["design"]["reason"].startswith(by_time)
    assert "--gap 14 --split-by Stamp" in user.command()
