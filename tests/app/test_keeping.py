"""The runs beside a second app, a virus scanner, a file manager and the Store's Python."""

import html
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest

from outroll.app.jobs import Jobs
from outroll.app.runs.place import default_folder
from outroll.app.runs.run import Command
from outroll.app.runs.settings import Settings
from outroll.app.runs.store import Store
from outroll.machine import renaming
from tests.app.serving import wait_until
from tests.app.test_store import contents, saved  # noqa: F401

STORE_PYTHON = r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_3.12.2800.0_x64"
OTHER_PYTHON = r"C:\Users\Ann\AppData\Local\Programs\Python\Python312"
COUNTING = """
import sys
from pathlib import Path
from outroll.app.runs.store import Store

store, run_id = Store(Path(sys.argv[1])), sys.argv[2]
print(flush=True)
sys.stdin.readline()
for _ in range(60):
    with store.lock:
        store.change(run_id, name=str(int(store.open(run_id).name) + 1))
"""


def draft_in(store, name="0"):
    with store.scratch() as scratch:
        return store.add(scratch, name, "", Command.EVALUATE, settings=Settings(is_matrix=True))


@pytest.fixture
def runs(saved, server):  # noqa: F811
    """The saved runs, in the folder of the module's app."""
    shutil.rmtree(server.folder / "runs")
    shutil.copytree(saved["Trained"].parent, server.folder / "runs")
    return {name: server.folder / "runs" / folder.name for name, folder in saved.items()}


@pytest.fixture
def scanner(monkeypatch):
    """Refuses so many renames to each name, as Windows does while a file is open elsewhere."""
    refusals, replace_file = {}, Path.replace

    def refusing(made, place):
        if refusals.get(place.name):
            refusals[place.name] -= 1
            raise PermissionError(13, "Access is denied")
        return replace_file(made, place)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(renaming.time, "sleep", lambda seconds: None)
    return refusals


@pytest.mark.process
def test_two_processes_lose_none_of_each_other_s_changes(tmp_path):
    run = draft_in(store := Store(tmp_path))
    command = [sys.executable, "-c", COUNTING, tmp_path, run.id]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as other:
        one.stdout.readline(), other.stdout.readline()
        one.stdin.close(), other.stdin.close()
    assert store.open(run.id).name == "120"


def test_a_refused_rename_is_tried_again(tmp_path, scanner):
    run = draft_in(store := Store(tmp_path))
    scanner["run.json"] = 3
    store.change(run.id, name="Other")
    assert store.open(run.id).name == "Other" and scanner == {"run.json": 0}


@pytest.mark.process
def test_a_finished_run_is_kept_although_every_rename_is_refused(tmp_path, scanner):
    run = draft_in(store := Store(tmp_path))
    with closing(Jobs(store)) as jobs:
        with store.lock:
            jobs.start(replace(run, keywords={"matrix": "tp=119,fn=181,fp=112,tn=2588"}))
            scanner |= {"results": 1000, "run.json": 1000}
            job = jobs.job_of(run)
        job.ended.wait()
    assert scanner["results"] < 1000
    assert Store(tmp_path).open(run.id).best["confusion"]["tp"] == 119


def test_a_copy_that_breaks_off_is_no_result(tmp_path, scanner, monkeypatch):
    run = draft_in(store := Store(tmp_path))
    (made := tmp_path / "made").mkdir()
    (made / "summary.json").write_text('{"verdicts": {}}')
    scanner["results"] = 1000
    with monkeypatch.context() as patched, pytest.raises(OSError, match="broke off"):

        def half_a_copy(source, place, **keywords):
            place.mkdir()
            (place / "summary.json").write_text("{")
            raise OSError("broke off")

        patched.setattr(shutil, "copytree", half_a_copy)
        store.finish(run, made)
    assert store.open(run.id).summary is None
    scanner.clear()
    store.finish(run, made)
    assert store.open(run.id).summary == {"verdicts": {}}


@pytest.mark.parametrize(
    ("name", "file", "wrong"),
    [
        ("Scores", "run.json", {"created": 5}),
        ("Scores", "run.json", {"created": "yesterday"}),
        ("Scores", "run.json", {"name": ["a"]}),
        ("Scores", "run.json", {"keywords": []}),
        ("Scores", "run.json", {"keywords": {}}),
        ("Scores", "run.json", {"kept_threshold": "0.5"}),
        ("Scores", "results/summary.json", {"verdicts": 3}),
        ("Scores", "results/summary.json", {"auc": "high"}),
        ("Draft", "run.json", {"settings": {"ignore": [1]}}),
        ("Draft", "run.json", {"problem": {"text": "No.", "buttons": ["a"]}}),
        ("Draft", "run.json", {"parent": "20260101-000000-000000"}),
        ("List", "run.json", {"parent": []}),
    ],
)
def test_a_value_of_the_wrong_type_damages_only_its_own_run(server, runs, name, file, wrong):
    path = runs[name] / file
    path.write_text(json.dumps(json.loads(path.read_text()) | wrong))
    home = server.get("/").text
    assert "Rename Trained" in home and home.count("Cannot be opened") == 1
    server.get(f"/runs/{runs['Trained'].name}/lists")
    server.get(f"/runs/{runs[name].name}/delete")
    assert server.post(f"/runs/{runs[name].name}/delete").status == 303
    assert not runs[name].exists()


@pytest.mark.parametrize(
    ("name", "file", "tails"),
    [
        ("Trained", "report.html", ["page", "download/page", "download/page-without-rows"]),
        ("Trained", "model.outroll", ["download/model", "download/trained", "customer"]),
        ("Trained", "result.json", ["page", "download/figures"]),
        ("Trained", "held-out.parquet", ["download/rows"]),
        ("List", "calls.xlsx", ["download/list"]),
    ],
)
def test_a_cut_file_is_not_served(server, runs, name, file, tails):
    # Under a new ID, since the app may have read the model of the old one while it was whole.
    folder = runs[name].rename(runs[name].with_name(f"{runs[name].name[:-6]}{len(file):06}"))
    path = folder / "results" / file
    whole = path.read_bytes()
    # For JSON, just after an inner object.
    path.write_bytes(whole[: whole.find(b"}", len(whole) // 2) + 1 or len(whole) // 2])
    for tail in tails:
        refusal = server.request("GET", f"/runs/{folder.name}/{tail}")
        assert refusal.status == 422 and "damaged" in refusal.text, tail
    assert server.post(f"/runs/{folder.name}/repeat").status == 303


def test_a_copied_run_is_a_run_of_its_own(server, runs):
    copy = shutil.copytree(runs["Scores"], f"{runs['Scores']} - Copy #2 ä")
    (server.folder / "runs/notes").mkdir()
    home, before = html.unescape(server.get("/").text), contents(runs["Scores"])
    assert home.count("Rename Scores") == 2 and "Copy #2 ä" in home and "notes" not in home
    address = "/runs/copy-" + home.partition("/runs/copy-")[2].partition('"')[0]
    assert "better than dice" in server.get(f"{address}/page").text
    server.post(f"{address}/name", name="Mine")
    assert json.loads(Path(copy, "run.json").read_text())["name"] == "Mine"
    server.post(f"{address}/delete")
    assert not os.path.exists(copy) and contents(runs["Scores"]) == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="a pipe stands in for a large workbook")
def test_no_other_screen_waits_for_a_table_that_is_being_read(server, runs):
    (table := runs["Draft"] / "table").unlink()
    os.mkfifo(table)
    with ThreadPoolExecutor() as pool:
        form = pool.submit(server.request, "GET", f"/runs/{runs['Draft'].name}")
        # It opens once the app has begun to read, which then waits for bytes until the end.
        with table.open("wb"), ExitStack() as stack:
            stack.callback(table.unlink)
            assert "Why" in server.get(f"/runs/{runs['Trained'].name}/customer").text
            assert "Download the SQL" in server.get(f"/runs/{runs['Trained'].name}/sql").text
            assert not form.done()
        wait_until(form.done)


def test_the_store_s_python_keeps_runs_outside_appdata(tmp_path, scanner):
    local = tmp_path / "AppData/Local"
    usual, packages = local / "outroll", local / "Packages"
    redirected = packages / "PythonSoftwareFoundation.Python.3.12_qbz5n/LocalCache/Local/outroll"
    draft_in(Store(usual), "earliest")
    assert default_folder(usual, tmp_path, OTHER_PYTHON) == (usual, [])

    held = draft_in(Store(redirected), "redirected")
    scanner[held.id] = 1000
    folder, left = default_folder(usual, tmp_path, STORE_PYTHON)
    assert local not in folder.parents and left == [redirected]
    scanner.clear()
    assert default_folder(usual, tmp_path, STORE_PYTHON) == (folder, [])

    shutil.rmtree(packages)  # It is uninstalled, and another Python takes its place.
    assert default_folder(usual, tmp_path, OTHER_PYTHON) == (folder, [])
    assert [run.name for run in Store(folder).all()[0]] == ["redirected", "earliest"]


def test_the_store_s_python_never_begins_in_appdata(tmp_path):
    folder, _ = default_folder(tmp_path / "AppData/Local/outroll", tmp_path, STORE_PYTHON)
    assert folder == tmp_path / ".outroll"
