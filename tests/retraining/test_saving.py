"""`outroll retrain`: only `replace` takes the live model's place, and no model is ever lost."""

import json
import shutil
from pathlib import Path

import pytest

import outroll
from tests.messages.checks import refused
from tests.retraining.samples import changed, live, shop
from tests.training.commands import run_command

NIGHTLY = "retrain", "live.outroll", "new.csv", "--save", "live.outroll", "--require", "replace"


@pytest.fixture(autouse=True)
def first(tmp_path, monkeypatch):
    """The bytes of the live model."""
    monkeypatch.chdir(tmp_path)
    changed().to_csv("new.csv", index=False)
    return live().save("live.outroll").read_bytes()


def models():
    return {path.name: path.read_bytes() for path in Path().glob("*.outroll")}


def test_each_replaced_model_stays_and_its_successor_names_it(capsys, first):
    status, output, _ = run_command(capsys, *NIGHTLY, "--json")
    document, second = json.loads(output), models()["live.outroll"]
    assert (status, document["verdict"]) == (0, "replace") and second != first
    assert (document["saved"], document["previous"]) == ("live.outroll", "live.previous.outroll")
    predecessor = outroll.load("live.outroll").held_out["predecessor"]
    assert predecessor["checksum"].encode() == first.split(b"\n")[1]

    # The same rows are nothing new to the successor.
    assert run_command(capsys, *NIGHTLY)[0] == 2 and models()["live.outroll"] == second

    shop(seed=2, cause="visits").to_csv("new.csv", index=False)
    status, output, _ = run_command(capsys, *NIGHTLY)
    assert status == 0 and "live.previous-2.outroll" in output
    kept = models()
    assert kept.pop("live.outroll") not in (first, second)
    assert kept == {"live.previous.outroll": first, "live.previous-2.outroll": second}


def test_any_other_verdict_leaves_the_file_alone_even_under_overwrite(capsys, first):
    shop(seed=1).to_csv("new.csv", index=False)
    assert run_command(capsys, *NIGHTLY, "--overwrite")[0] == 1
    assert models().keys() == {"live.outroll", "live.rejected.outroll"}
    assert models()["live.outroll"] == first
    assert outroll.load("live.rejected.outroll").columns == live().columns


def test_another_name_leaves_the_live_model_and_only_save_can_replace_it(first):
    found = outroll.retrain("live.outroll", "new.csv", save="next.outroll")
    assert (found.saved, found.previous) == (Path("next.outroll"), None)
    saved, table = outroll.load("next.outroll"), changed()
    assert (saved.predict_proba(table) == found.model.predict_proba(table)).all()
    with refused("unwritable.input"):
        found.model.save("live.outroll")
    assert models()["live.outroll"] == first and len(models()) == 2


def test_a_model_that_cannot_be_kept_is_not_replaced(first, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copy2", fail)
    with refused("partly-written") as caught:
        outroll.retrain("live.outroll", "new.csv", save="live.outroll")
    assert models()["live.outroll"] == first and caught.value.result.saved.exists()


def test_what_may_not_be_written_is_refused_first():
    Path("notes.txt").write_text("mine")
    with refused("not-replaceable"):
        outroll.retrain("live.outroll", "new.csv", save="notes.txt")
    shutil.copy("live.outroll", "a.rejected.outroll")
    with refused("unwritable.input"):
        outroll.retrain("a.rejected.outroll", "new.csv", save="a.outroll")


@pytest.mark.parametrize(
    "words",
    [
        "live.outroll new.csv --earlier a.csv b.csv --json",
        "--earlier a.csv --json live.outroll --earlier=b.csv new.csv",
    ],
)
def test_all_files_after_earlier_are_earlier_ones(capsys, words):
    shop()[:400].to_csv("a.csv", index=False)
    shop()[400:].to_csv("b.csv", index=False)
    status, output, _ = run_command(capsys, "retrain", *words.split())
    rows = json.loads(output)["rows"]
    assert (status, rows["earlier"], rows["new"]) == (0, 600, 600) and len(models()) == 1
