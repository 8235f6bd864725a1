"""Stored runs open in every later release. saved/ has runs of each format; never remake them."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import outroll
from outroll.api.synthetic import LABEL
from tests.app.serving import wait_until

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def saved(tmp_path):
    """Each run's folder, by its name."""
    with tarfile.open(SAVED / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "app", filter="data")
    manifests = (tmp_path / "app").glob("runs/*/run.json")
    return {json.loads(path.read_text())["name"]: path.parent for path in manifests}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_runs_of_format_1_open_whole(saved, start, visit, tmp_path):
    before, server = contents(tmp_path / "app/runs"), start()
    user = visit(server)
    run, scores, calls, check, draft = (
        f"/runs/{saved[name].name}" for name in ("Trained", "Scores", "List", "Check", "Draft")
    )
    assert "Better than dice" in user.text(".runs") and "Cannot be opened" not in user.text()
    user.press("Trained")
    assert user.report().locator("#threshold").input_value() == "0.25"
    (tmp_path / "kept.outroll").write_bytes(user.fetch("The model"))
    assert outroll.load(tmp_path / "kept.outroll").threshold == 0.25
    assert len(pd.read_excel(io.BytesIO(user.fetch("The scored rows")))) == 180
    assert user.command() == (
        "outroll train customers.csv --label BikeBuyer --positive Yes --value tp=112,fp=-8 "
        "--currency CHF --threshold profit --ignore Gender --effort quick "
        "--save model.outroll --report report.html"
    )
    assert "More likely" in server.get(calls).text
    assert len(pd.read_excel(io.BytesIO(server.get(f"{calls}/download/list").body))) == 10
    assert "customers" in server.get(f"{check}/page").text
    assert "AUC" in server.get(f"/compare?run={run[6:]}&run={scores[6:]}").text
    for screen in f"{run}/lists", f"{run}/checks", f"{run}/customer", f"{calls}/details":
        server.get(screen)
    assert "Wait for outcomes" in server.get(f"{run}/checks").text
    assert "Check a later table" in server.get(check).text
    user.page.goto(f"{server.address}{run}/details")
    assert "A hit earns 120 A contact costs 8" in user.text(".facts")
    user.page.goto(server.address + draft)
    assert user.control("A hit earns").input_value() == "99"
    assert contents(tmp_path / "app/runs") == before

    again = server.post(f"{calls}/repeat").headers["location"]
    old, new = (server.get(f"{one}/download/list").body for one in (calls, server.run(again)))
    old, new = (pd.read_excel(io.BytesIO(book)) for book in (old, new))
    pd.testing.assert_frame_equal(old, new[old.columns])


def test_a_problem_that_was_kept_as_mere_text_is_still_shown(saved, start):
    manifest, text = saved["Draft"] / "run.json", "The table has too few rows."
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"problem": text}))
    server, draft = start(), f"/runs/{saved['Draft'].name}"
    assert f"</b> {text}</p>" in server.get(draft).text
    server.post(f"{draft}/name", name="Other")
    assert json.loads(manifest.read_text())["name"] == "Other"
    assert f"</b> {text}</p>" in server.get(draft).text


def test_a_trained_run_of_format_1_runs_again(saved, start):
    server, old = start(), f"/runs/{saved['Trained'].name}"
    again = server.post(f"{old}/repeat").headers["location"]
    assert 'name="gap"' in server.get(again).text
    first, second = (
        json.loads(server.get(f"{run}/download/figures").text) for run in (old, server.run(again))
    )
    assert (second["rows"], second["training"]["design"]["kind"]) == (first["rows"], "random")


def test_the_model_of_a_run_of_format_1_is_trained_again(saved, start):
    server, before = start(), contents(saved["Trained"])
    again = server.post(f"/runs/{saved['Check'].name}/advice/retrain").headers["location"]
    wait_until(lambda: json.loads(server.get(f"{again}/progress").text)["is_over"])
    figures = json.loads(server.get(f"{again}/download/figures").text)
    assert (figures["rows"]["earlier"], figures["live"]["threshold"]) == (600, 0.25)
    assert figures["profit_difference"] is not None
    assert contents(saved["Trained"]) == before


def test_a_damaged_or_newer_run_hides_no_other(saved, start):
    manifest = saved["Scores"] / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    (saved["Draft"] / "run.json").write_text("{")
    server = start()
    home = server.get("/").text
    assert "Trained" in home and "A newer outroll" in home and "files are damaged" in home
    assert server.post(f"/runs/{saved['Scores'].name}/name", name="Other").status == 422
    assert json.loads(manifest.read_text())["name"] == "Scores"
    server.post(f"/runs/{saved['Draft'].name}/delete")
    assert not saved["Draft"].exists()


def test_a_list_opens_without_the_run_that_it_came_from(saved, start):
    shutil.rmtree(saved["Trained"])
    server, calls = start(), f"/runs/{saved['List'].name}"
    assert calls in server.get("/").text
    assert "More likely" in server.get(calls).text
    again = server.post(f"{calls}/repeat").headers["location"]
    assert "the model is gone" in server.request("GET", again).text


def test_deleting_a_run_takes_its_lists_and_checks_along(saved, start):
    server = start()
    server.post(f"/runs/{saved['Trained'].name}/delete")
    assert server.runs() == sorted([saved["Scores"], saved["Draft"]])


def test_a_second_app_on_the_folder_leaves_a_running_job_alone(start, customers):
    first = start()
    run = first.upload(customers)
    first.post(f"{run}/settings", start="", label=LABEL, positive="Yes", effort="high")
    wait_until(lambda: json.loads(first.get(f"{run}/progress").text)["share"])
    for worker in first.workers():
        worker.suspend()  # The job must not end while the second app starts.
    before, second = first.runs(), start()
    assert "Running" in second.get("/").text and second.runs() == before
    assert "Cancel it there" in second.post(f"{run}/cancel").text
    first.post(f"{run}/cancel")
    assert "Not run yet" in second.get("/").text
