"""Nothing is replaced that outroll cannot make again."""

import gzip
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import outroll
from outroll.messages import progress
from tests.messages.checks import refused
from tests.training.commands import run_command
from tests.training.samples import customers, quick, trained

TRAIN = "train", "t.csv", "--label", "bought", "--learner", "logistic"
SCORE = "score", "m.outroll", "t.csv", "--out"
# The arguments up to the output's name, and a name that suits it.
WRITERS = [
    ((*TRAIN, "--save"), "x.outroll"),
    ((*TRAIN, "--scored"), "x.parquet"),
    ((*TRAIN, "--report"), "x.html"),
    (SCORE, "x.csv"),
    (SCORE, "x.xlsx"),
    (("evaluate", "t.csv", "--model", "m.outroll", "--report"), "x.html"),
    (("check", "m.outroll", "t.csv", "--report"), "x.html"),
    (("playground", "--out"), "x.html"),
]
CALLS = [
    (lambda path, **k: quick("t.csv", save=path, **k), "x.outroll"),
    (lambda path, **k: quick("t.csv", scored=path, **k), "x.csv.gz"),
    (lambda path, **k: quick("t.csv", report=path, **k), "x.html"),
    (lambda path, **k: model().save(path, **k), "x.model"),
    (lambda path, **k: model().score("t.csv", path, **k), "x"),
    (lambda path, **k: trained("logistic").evaluation.to_html(path, **k), "x.2024-01-31"),
    (lambda path, **k: outroll.evaluate([0, 1] * 9, range(18), report=path, **k), "x.htm"),
    (lambda path, **k: outroll.check(model(), "t.csv", report=path, **k), "x.html"),
    (lambda path, **k: outroll.check(model(), "t.csv").to_html(path, **k), "x.txt"),
]


def model():
    return trained("logistic").model


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("t.csv", index=False)
    model().save("m.outroll")
    return tmp_path


def database(name):
    with closing(sqlite3.connect(name)) as connection:
        connection.execute("create table customers (id, name)")
    return Path(name).read_bytes()


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_command_renews_its_own_file_and_no_other(capsys, command, name):
    before = database(name)
    status, _, errors = run_command(capsys, *command, name)
    assert (status, Path(name).read_bytes()) == (2, before) and "--overwrite" in errors
    assert run_command(capsys, *command, name, "--overwrite")[0] == 0
    assert Path(name).read_bytes() != before
    assert run_command(capsys, *command, name)[0] == 0
    assert run_command(capsys, *command, "crm.db", "--overwrite")[0] == 2
    assert sorted(os.listdir()) == ["m.outroll", "t.csv", name]


@pytest.mark.parametrize(("call", "name"), CALLS)
def test_a_call_renews_its_own_file_and_no_other(call, name):
    before = database(name)
    with refused("not-replaceable", ("overwrite", True)):
        call(name)
    assert Path(name).read_bytes() == before
    call(name, overwrite=True)
    assert Path(name).read_bytes() != before
    call(name)
    with refused("wrong-ending", file="m.onnx"):
        call("m.onnx", overwrite=True)


def test_the_demo_spares_a_file_and_proposes_a_command_that_runs(capsys, monkeypatch):
    monkeypatch.setattr(outroll, "train", partial(outroll.train, learners="logistic"))
    for flag, name in ("--out", "my shop.csv"), ("--report", "x.html"):
        before = database(name)
        assert run_command(capsys, "demo", flag, name)[0] == 2
        assert Path(name).read_bytes() == before
    flags = "--out", "my shop.csv", "--report", "x.html", "--overwrite", "--json"
    step = run_command(capsys, "demo", *flags)[2].rpartition("Next: outroll")[2]
    assert run_command(capsys, *shlex.split(step), "--learner", "logistic")[0] == 0


@pytest.mark.parametrize(
    "name",
    [
        *("x.sqlite", "x.duckdb", "X.ACCDB", "x.db.gz", "x.db.", ".db", "x.docx", "x.xls", "x.7z"),
        *("x.png", "x.py", "x.pkl", "x.html", "x.outroll", "x.parquet.gz", "x.xlsx.gz", "x.sav"),
    ],
)
def test_a_table_takes_no_name_of_another_format(name):
    with refused("wrong-ending"):
        model().score("t.csv", name, overwrite=True)
    assert not os.path.exists(name)


@pytest.mark.parametrize("name", ["x.csv", "x.xlsx", "x.pq", "x.json", "x.gz", "x.outroll.gz"])
def test_neither_does_a_page_or_a_model(name):
    for write in model().save, trained("logistic").evaluation.to_html:
        with refused("wrong-ending", file=name):
            write(name)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"id,name\n",
        b"id\n1\n2\n",
        b"id,name\n1,Anna Berg\n2,Bo,rang twice\n3,Cy\n4,Di,no answer\n",
        b'id,note\n1,"Rang, and then\nrang again.\n\nNo luck"\n',
        "id;Größe\r\n1;2,5\r\n".encode("cp1252"),
        "id\tname\n1\tAnna\n".encode("utf-16"),
        b"Customers in May\n\nid,name\n" + b"1,Anna\n" * 9,
        gzip.compress(b"id,name\n" + b"1,Anna\n" * 200_000, mtime=0),
    ],
    ids=lambda content: repr(content[:12]),
)
def test_any_text_table_is_replaced_by_one(content):
    Path("x.csv").write_bytes(content)
    model().score("t.csv", "x.csv")
    assert len(pd.read_csv("x.csv")) == 400


@pytest.mark.parametrize(
    "content",
    [
        b"notes",
        b"The budget is 1,000 euros\n",
        b"Ring Anna, then Bo.\nBuy stamps, ink.\n",
        b"To do\n\tring Anna\n\tring Bo\n",
        b"select a, b from c;\ndrop table c;\n",
        b'{"a":1,"b":2}\n{"a":3,"b":4}\n',
        b"<!doctype html><p>a,b\n<p>c,d\n",
        gzip.compress(b"SQLite format 3\0a,b\nc,d\n", mtime=0),
        gzip.compress(b"id,name\n1,Anna\n", mtime=0)[:15],
    ],
    ids=lambda content: repr(content[:12]),
)
def test_other_text_is_not(content):
    Path("x.csv").write_bytes(content)
    with refused("not-replaceable", ("overwrite", True)):
        model().score("t.csv", "x.csv")
    assert Path("x.csv").read_bytes() == content


def test_no_kind_of_output_replaces_another():
    writers = [model().save, trained("logistic").evaluation.to_html]
    writers.append(lambda path: model().score("t.csv", path))
    for number, first in enumerate(writers):
        first(name := f"x{number}")
        for second in writers[:number] + writers[number + 1 :]:
            with refused("not-replaceable", ("overwrite", True)):
                second(name)
    Path("x.html").write_text("<!doctype html><title>Made with outroll 0.1.0</title>")
    with refused("not-replaceable", ("overwrite", True)):
        writers[1]("x.html")


def add_notes(name):
    book = openpyxl.load_workbook(name)
    book.create_sheet("Notes").append(["Ring again on Monday"])
    book.save(name)


def add_a_part(name):
    with zipfile.ZipFile(name, "a") as archive:
        archive.writestr("xl/comments1.xml", "<comments/>")


def save_in_libreoffice(name):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    command = "soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", name
    subprocess.run(command, check=True, capture_output=True)
    os.replace(f"saved/{name}", name)


@pytest.mark.parametrize(
    "change", [add_notes, add_a_part, pytest.param(save_in_libreoffice, marks=pytest.mark.process)]
)
def test_a_workbook_is_replaced_only_while_nobody_has_changed_it(change):
    model().score("t.csv", "calls.xlsx")
    first = Path("calls.xlsx").read_bytes()
    model().score("t.csv", "calls.xlsx")
    assert Path("calls.xlsx").read_bytes() == first
    change("calls.xlsx")
    changed = Path("calls.xlsx").read_bytes()
    with refused("not-replaceable", ("overwrite", True)):
        model().score("t.csv", "calls.xlsx")
    assert Path("calls.xlsx").read_bytes() == changed


def test_notes_that_are_added_during_the_run_stay():
    model().score("t.csv", "calls.xlsx")
    meanwhile = progress.observed(lambda _: add_notes("calls.xlsx"))
    with meanwhile, refused("not-replaceable", ("overwrite", True)):
        model().score("t.csv", "calls.xlsx")
    assert "Notes" in openpyxl.load_workbook("calls.xlsx").sheetnames


def test_the_next_step_goes_round_a_workbook_with_notes(capsys):
    model().score("t.csv", "calls.xlsx")
    add_notes("calls.xlsx")
    output = run_command(capsys, *TRAIN, "--save", "my model.outroll")[1]
    step = output.rpartition("Next: outroll")[2].partition("--full")[0].replace("TABLE", "t.csv")
    assert run_command(capsys, *shlex.split(step))[0] == 0
    assert "Notes" in openpyxl.load_workbook("calls.xlsx").sheetnames
    assert len(pd.read_excel("calls-2.xlsx")) == 40


def test_overwrite_neither_reaches_an_input_nor_is_ignored(capsys):
    before = Path("t.csv").read_bytes()
    assert run_command(capsys, *SCORE, "t.csv", "--overwrite")[0] == 2
    assert Path("t.csv").read_bytes() == before
    status, _, errors = run_command(capsys, *TRAIN, "--overwrite")
    assert status == 2 and "--overwrite" in errors


@pytest.mark.process
def test_what_a_killed_run_left_goes_and_what_a_running_one_holds_stays():
    program = (
        "from outroll.tables.write.writing import whole_file\n"
        "with whole_file('slow.csv') as path:\n"
        "    print(path.name, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = sys.executable, "-c", program
    with subprocess.Popen(command, **pipes) as killed, subprocess.Popen(command, **pipes) as going:
        left, held = (Path(one.stdout.readline().strip()) for one in (killed, going))
        killed.kill()
        killed.wait()
        assert left.exists()
        model().score("t.csv", "x.csv")
        assert held.exists() and not left.exists()
        going.communicate("\n")
    assert sorted(os.listdir()) == ["m.outroll", "slow.csv", "t.csv", "x.csv"]


def test_another_machines_leftover_goes_once_it_is_old():
    old, new, mine = (
        Path(f".outroll-{name}.csv")
        for name in ("0123456789ab-00000000-1", "0123456789ac-00000000-999999999", "notes")
    )
    for path in old, new, mine:
        path.touch()
    for path in old, mine:
        os.utime(path, (0, 0))
    model().score("t.csv", "x.csv")
    assert [path.exists() for path in (old, new, mine)] == [False, True, True]
