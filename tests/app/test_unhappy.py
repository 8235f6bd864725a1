"""What goes wrong says so, and loses nothing."""

import json

import pandas as pd
import psutil
import pytest

from outroll.api.synthetic import LABEL, bike_shop
from tests.app.serving import is_running, wait_until


def begin_a_long_run(user, file):
    user.drop(file)
    user.control("A hit earns").fill("120")
    user.page.click("#more summary")
    user.choose("Effort", "high")
    user.press("Train and judge", then="#running")
    wait_until(lambda: json.loads(user.server.get(f"{user.run}/progress").text)["share"])


def finish_quickly(user):
    assert user.control("A hit earns").input_value() == "120"
    user.train_quickly()
    user.report()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "photo.png",
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
            "photo.png is neither text",
        ),
        ("empty.csv", b"", "empty.csv is empty."),
        ("cut.xlsx", b"PK\x03\x04 and no more", "cut.xlsx is a damaged or truncated Excel file"),
    ],
)
def test_a_wrong_file_is_refused_where_it_was_dropped(user, tmp_path, name, content, message):
    before = user.server.runs()
    (tmp_path / name).write_bytes(content)
    user.drop(tmp_path / name)
    user.sees(message)
    user.check_screen()
    assert user.server.runs() == before


def test_one_class_is_named_before_the_run_and_after_it(user, tmp_path):
    pd.DataFrame(bike_shop(200) | {LABEL: "No"}).to_csv(tmp_path / "none.csv", index=False)
    user.drop(tmp_path / "none.csv")
    user.sees("Both answers are needed")
    user.choose("Counts as yes", "No")
    user.press("Train and judge")
    user.sees("The run did not finish")
    assert "'BikeBuyer' has only one class, 'No'" in user.text("#questions")
    user.check_screen()


def test_cancel_ends_the_work_and_keeps_the_choices(user, customers):
    begin_a_long_run(user, customers)
    user.check_screen()
    workers = user.server.workers()
    user.press("Cancel")
    user.sees("The run was cancelled")
    assert sum(not is_running(one) for one in workers) == 1
    assert not [path for path in user.server.runs() if path.name.startswith(".")]
    finish_quickly(user)


def test_runs_wait_their_turn(user, customers):
    begin_a_long_run(user, customers)
    server, fields = user.server, {"label": LABEL, "positive": "Yes", "effort": "quick"}
    second, third = server.upload(customers), server.upload(customers)
    for draft in second, third:
        server.post(f"{draft}/settings", start="", **fields)
        assert "Waiting" in json.loads(server.get(f"{draft}/progress").text)["step"]
    server.post(f"{second}/cancel")
    server.post(f"{user.run}/delete")
    wait_until(lambda: "<iframe" in server.get(third).text)
    assert "Train and judge" in server.get(second).text
    user.sees("This run is not there")


def test_the_app_outlives_a_killed_job(user, customers):
    begin_a_long_run(user, customers)
    for worker in user.server.workers():
        worker.kill()
    user.sees("The work was stopped from outside")
    finish_quickly(user)


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="limits another process's files")
def test_a_full_disk(start, visit, customers, monkeypatch):
    # Python 3.11 keeps a .pyc that the limit has cut short, and every later import of it fails.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    user = visit(start())

    def allow(size):
        for process in psutil.Process(user.server.process.pid), *user.server.workers():
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    allow(10_000)
    user.drop(customers)
    user.sees("The disk is full")
    assert user.server.runs() == []

    allow(psutil.RLIM_INFINITY)
    user.drop(customers)
    user.control("A hit earns").fill("120")
    allow(10_000)
    user.train_quickly()
    user.sees("The disk is full")
    [run] = user.server.runs()
    assert sorted(path.name for path in run.iterdir()) == ["run.json", "table"]

    allow(0)
    user.control("A contact costs").fill("8")
    user.page.wait_for_selector("#trouble:has-text('The disk is full')")
    assert json.loads((run / "run.json").read_text())["settings"]["earning"] == "120"

    allow(psutil.RLIM_INFINITY)
    finish_quickly(user)


def test_a_restart_after_a_kill(start, visit, customers):
    first = start()
    done = first.run(first.upload(customers), label=LABEL, positive="Yes", effort="quick")
    page = first.get(f"{done}/download/page").body
    user = visit(first)
    begin_a_long_run(user, customers)
    workers = first.workers()
    first.process.kill()
    user.sees("outroll is not answering")
    wait_until(lambda: not any(map(is_running, workers)))

    second = start(first.port)
    assert second.link != first.link and len(second.runs()) == 2
    assert second.get(f"{done}/download/page").body == page
    assert "Did not finish" in visit(second).text(".runs")
    # The new link has let the old tab in too.
    user.sees("outroll was closed before this run had finished")
    finish_quickly(user)


def test_reload_back_and_a_second_tab(user, visit, customers):
    user.drop(customers)
    user.control("Gender").uncheck()
    with user.page.expect_response(lambda one: one.url.endswith("/settings")):
        user.control("A hit earns").fill("120")
    wait_until(lambda: 'value="120"' in user.server.get(user.run).text)
    user.page.reload()
    assert not user.control("Gender").is_checked()
    user.press("Runs", then=".runs")
    user.page.go_back()
    assert user.control("A hit earns").input_value() == "120"

    other, run = visit(user.server), user.run
    other.page.goto(user.page.url)
    assert not other.control("Gender").is_checked()
    finish_quickly(user)
    # A change to the form of a run that is done shows its report, and alters nothing.
    other.control("Age").click()
    other.report()
    assert other.run == run and "--ignore Gender --effort" in other.command()
