"""A good model is not replaced by a bad one, and a trained one is not lost to a late failure."""

import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.messages import progress
from tests.training.commands import run_command
from tests.training.samples import customers, messages, quick, trained

TRAIN = "train", "t.csv", "--label", "bought", "--learner", "logistic"
NAMES = {"save": "m.outroll", "scored": "rows.csv", "report": "page.html"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in "work", "temporary":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    customers().to_csv("t.csv", index=False)


def noise():
    return customers().assign(bought=np.random.default_rng(3).permutation(customers().bought))


def verdict(path):
    return outroll.load(path).held_out["dice"]


def scores_as_trained(path):
    new = customers(50, 1)
    expected = trained("logistic").model.predict_proba(new)
    return outroll.load(path).predict_proba(new) == pytest.approx(expected)


def test_dice_replace_a_better_model_only_under_overwrite(capsys):
    trained("logistic").model.save("m.outroll")
    noise().to_csv("t.csv", index=False)
    status, _, errors = run_command(capsys, *TRAIN, "--save", "m.outroll")
    assert status == 0 and "m.rejected.outroll" in errors and "--overwrite" in errors
    assert (verdict("m.outroll"), verdict("m.rejected.outroll")) == ("better", "undecided")
    run_command(capsys, *TRAIN, "--save", "m.outroll", "--overwrite")
    assert verdict("m.outroll") == "undecided"


def test_dice_take_a_free_name_or_that_of_other_dice():
    for _ in range(2):
        assert not messages(quick(noise(), save="m.outroll"), "model-rejected")
    assert sorted(os.listdir()) == ["m.outroll", "t.csv"]


def test_saving_later_keeps_both_rules():
    trained("logistic").model.save("m.outroll")
    dice, failed = quick(noise()).model, quick(customers(seed=1), require="auc>0.999").model
    for model in dice, failed:
        with pytest.warns(UserWarning, match="model-rejected"):
            assert model.save("m.outroll") == Path("m.rejected.outroll")
        assert outroll.load("m.rejected.outroll").held_out == model.held_out
        assert scores_as_trained("m.outroll")
    assert dice.save("m.outroll", overwrite=True) == Path("m.outroll")


def test_overwrite_opens_no_gate(capsys):
    flags = "--save", "m.outroll", "--require", "auc>0.999", "--overwrite"
    assert run_command(capsys, *TRAIN, *flags)[0] == 1
    assert sorted(os.listdir()) == ["m.rejected.outroll", "t.csv"]


@pytest.mark.parametrize("keyword", NAMES)
def test_a_name_that_the_disk_refuses_is_found_before_the_work(keyword):
    steps = []
    with progress.observed(lambda *step: steps.append(step)), pytest.raises(outroll.InputError):
        quick("t.csv", **{keyword: "x" * 300})
    assert not steps


@pytest.mark.parametrize("failing", NAMES.values())
@pytest.mark.parametrize("in_python", [True, False])
def test_a_file_that_is_open_elsewhere_costs_no_output(capsys, monkeypatch, failing, in_python):
    def replace(source, target):
        if Path(target).name == failing:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        os.replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr("time.sleep", lambda _: None)
    if in_python:
        with pytest.raises(outroll.InputError) as raised:
            quick("t.csv", **NAMES)
        message = str(raised.value)
        assert scores_as_trained(raised.value.run.saved)
    else:
        flags = [word for key, name in NAMES.items() for word in (f"--{key}", name)]
        status, _, message = run_command(capsys, *TRAIN, *flags)
        assert status == 2
    model, rows, page = (n.replace(".", "-2.") if n == failing else n for n in NAMES.values())
    assert set(os.listdir()) == {model, rows, page, "t.csv"}
    assert all(name in message for name in (model, rows, page, failing))
    assert scores_as_trained(model) and len(pd.read_csv(rows)) == 120


def test_a_model_whose_folder_has_gone_goes_to_the_temporary_one():
    os.mkdir("share")
    meanwhile = progress.observed(lambda _: os.path.exists("share") and os.rmdir("share"))
    with meanwhile, pytest.raises(outroll.InputError) as raised:
        quick("t.csv", save="share/m.outroll", scored="share/rows.csv")
    (rescued,) = Path(tempfile.gettempdir()).glob("*/*")
    assert str(rescued) in str(raised.value) and scores_as_trained(rescued)


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of a process's files")
@pytest.mark.parametrize(
    ("name", "full", "other"), [("x.xlsx", "temporary", "work"), ("x.csv", "work", "temporary")]
)
@pytest.mark.process
def test_the_disk_that_is_full_is_the_one_named(tmp_path, name, full, other):
    trained("logistic").model.save("m.outroll")
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))\n"
        "from outroll.cli.main import main; main()"
    )
    command = sys.executable, "-B", "-c", program, "score", "m.outroll", "t.csv", "--out", name
    environment = os.environ | {"TMPDIR": tempfile.gettempdir()}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert str(tmp_path / full) in done.stderr and str(tmp_path / other) not in done.stderr
    assert sorted(os.listdir()) == ["m.outroll", "t.csv"] and not os.listdir(tempfile.gettempdir())
