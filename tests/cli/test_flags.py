"""A flag reaches the work or is refused. It is never dropped."""

import json

import pytest

from tests.training.commands import run_command
from tests.training.samples import customers, trained

EVALUATE = "evaluate t.csv --label bought --score age"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("t.csv", index=False)
    trained("logistic").model.save("m.outroll")


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        (f"{EVALUATE} --by plan --by postcode", "--by"),
        (f"{EVALUATE} --value=tp=1 --seed 1 --value fp=-1", "--value"),
        ("train t.csv --label bought --label plan", "--label"),
        ("score m.outroll t.csv --out a.csv --out b.csv", "--out"),
        ("check m.outroll t.csv --period joined --period plan", "--period"),
        ("playground --out a.html --out b.html", "--out"),
    ],
)
def test_a_flag_of_one_value_is_not_taken_twice(capsys, command, flag):
    status, output, errors = run_command(capsys, *command.split())
    assert (status, output) == (2, "") and flag in errors


def test_a_list_or_a_switch_may_repeat_and_a_value_may_look_like_a_flag(capsys):
    flags = "--score noise --json --json --seed 1 --missing --seed"
    status, output, _ = run_command(capsys, *EVALUATE.split(), *flags.split())
    assert status == 0 and len(json.loads(output)["models"]) == 2


@pytest.mark.parametrize(
    "command",
    [
        EVALUATE,
        "train t.csv --label bought",
        "score m.outroll t.csv --out a.csv",
        "check m.outroll t.csv",
    ],
)
def test_hidden_reaches_the_reading_of_every_command(capsys, command):
    status, _, errors = run_command(capsys, *command.split(), "--hidden", "perhaps")
    assert status == 2 and all(word in errors for word in ("skip", "include", "perhaps"))


@pytest.mark.parametrize("command", [[], ["score"]])
def test_help_has_none_of_typer_s_notation(capsys, command):
    status, shown, _ = run_command(capsys, *command, "--help")
    assert status == 0 and "<bool>" not in shown and "{" not in shown


@pytest.mark.parametrize("command", ["score t.csv m.outroll --out a.csv", "check t.csv m.outroll"])
def test_a_model_after_the_table_is_pointed_out(capsys, command):
    status, _, errors = run_command(capsys, *command.split())
    assert status == 2 and "m.outroll is" in errors and "model first" in errors


def test_a_check_offers_no_flag_that_it_lacks(capsys):
    table = customers().assign(y=["Yse"] + ["Yes", "No"] * (len(customers()) // 2 - 1) + ["No"])
    for name in "old.csv", "new.csv":
        table.to_csv(name, index=False)
    command = ["check", "old.csv", "new.csv", "--label", "y", "--score", "age"]
    errors = run_command(capsys, *command)[2]
    assert "--missing Yse" in errors and "--drop-missing" not in errors
    assert run_command(capsys, *command, "--missing", "Yse")[0] == 0
