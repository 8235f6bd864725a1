import json
import pickle
import shlex

import pandas as pd
import pytest

import outroll
from outroll.cli.main import main
from outroll.messages import progress
from tests.messages.checks import refused
from tests.monitoring.samples import model, shoppers
from tests.samples import assert_same
from tests.training.commands import run_command


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, new = tmp_path_factory.mktemp("check"), shoppers(3000, 1)
    model().save(folder / "m.outroll")
    tables = {
        "before": shoppers(3000),
        "now": new,
        "moved": shoppers(3000, 1, older=1, weight=0.3),
        "open": new.drop(columns="bought"),
        "known": new[["id", "bought"]],
        "renamed": new.rename(columns={"bought": "won"}),
        "words": new.assign(bought=new.bought.map({"yes": "won", "no": "lost"})),
        "stray": new.assign(idle=new.idle.astype(str).where(new.index != 5, "oops")),
        "waiting": new.assign(bought=new.bought.where(new.index > 9, "open")),
        "turned": shoppers(3000, 1, weight=-1).rename(columns={"bought": "won"}),
        "fewer": shoppers(3000, 1, keener=-1.2),
        "months": new.assign(age=new.age * 12),
        "features": new.drop(columns="p"),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    with pd.ExcelWriter(folder / "both.xlsx") as book:
        tables["before"][:300].to_excel(book, sheet_name="Spring", index=False)
        tables["moved"][:200].to_excel(book, sheet_name="Summer", index=False)
    return folder


@pytest.fixture
def run(capsys, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda words: run_command(capsys, "check", *shlex.split(words))


def test_the_json_is_the_librarys(run):
    status, out, _ = run("m.outroll now.csv --json")
    assert status == 0
    assert_same(json.loads(out), outroll.check("m.outroll", "now.csv").to_dict())


def test_the_text_is_one_screen_of_plain_words(run):
    status, out, _ = run("m.outroll now.csv moved.csv open.csv")
    assert status == 0
    assert len(out.splitlines()) <= 50
    assert "ranks worse than it did" in out
    assert "PSI" not in out
    assert "PSI" in run("m.outroll now.csv moved.csv open.csv --full")[1]
    assert "cannot see a change in how people behave" in " ".join(
        run("m.outroll open.csv")[1].split()
    )


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("m.outroll now.csv --require same --require holds --margin 0.05", 0),
        ("m.outroll moved.csv --require same", 1),
        ("m.outroll moved.csv --require holds", 1),
        ("m.outroll now.csv --require holds --margin 0", 1),
        ("m.outroll now.csv --require worth-it", 0),
        ("m.outroll now.csv --require worth-it --value tp=20,fp=-1", 1),
    ],
)
def test_a_requirement_gates_and_the_page_is_still_written(run, tmp_path, words, status):
    found, _, err = run(f"{words} --report {tmp_path / 'page.html'}")
    assert (found, "failed" in err) == (status, bool(status))
    assert (tmp_path / "page.html").exists()


@pytest.mark.parametrize(
    ("words", "code", "remedy"),
    [
        (
            "m.outroll renamed.csv --require holds",
            "check-needs.column",
            "+ --label won --margin 0.1",
        ),
        (
            "m.outroll open.csv --require holds",
            "check-needs.column",
            "+ --outcomes known.csv --id id --margin 0.1",
        ),
        ("m.outroll now.csv --label lost", "unknown-column", "m.outroll now.csv --label bought"),
        ("m.outroll words.csv", "other-outcomes", "m.outroll now.csv"),
        ("m.outroll waiting.csv", "maybe-pending", "+ --missing open"),
        ("m.outroll now.csv --score p", "not-beside-a-model", None),
        ("m.outroll now.csv --positive no", "not-beside-a-model", None),
        (
            "m.outroll now.csv --require auc>0.7",
            "bad-check-condition",
            "m.outroll now.csv --require same",
        ),
        ("m.outroll now.csv --margin 2", "bad-value", "m.outroll now.csv --margin 0.02"),
        (
            "m.outroll now.csv --threshold f1",
            "threshold-for-check",
            "m.outroll now.csv --threshold .3",
        ),
        ("m.outroll now.csv --period id", "too-many-periods", "m.outroll now.csv --period plan"),
        ("m.outroll now.csv --period plan:month", "period-without-dates", None),
        ("m.outroll now.csv --ignore nope", "unknown-column", "m.outroll now.csv --ignore idle"),
        ("m.outroll now.csv --sheet A", "idle-sheet", "m.outroll now.csv"),
        ("m.outroll now.csv --reference-sheet A", "idle-sheet.reference", None),
        ("m.outroll now.csv --report now.csv", "unwritable.input", None),
        ("m.outroll now.csv --report m.outroll", "unwritable.input", None),
        ("m.outroll known.csv", "features-absent", None),
        ("gone.outroll now.csv", "unreadable-model", None),
        ("now.csv m.outroll", "model-as-table", "m.outroll now.csv"),
        (
            "before.csv now.csv --require holds",
            "check-needs.outcomes",
            "+ --label bought --score p --margin .1",
        ),
        (
            "before.csv now.csv --label bought --score p --require worth-it",
            "worth-it-without-values",
            "+ --earns 18 --costs 8",
        ),
        ("m.outroll open.csv --require worth-it", "check-needs.column", None),
        ("before.csv now.csv --value tp=1", "check-needs.score", "+ --score p"),
        ("before.csv now.csv --positive yes", "check-needs.label", "+ --label bought"),
        ("open.csv now.csv --label bought --require holds", "check-needs.auc", None),
        ("stray.csv now.csv", "stray-cell", "+ --ignore idle"),
        ("open.csv known.csv", "no-common-column", None),
        (
            "both.xlsx both.xlsx --sheet Summer",
            "reference-in-same-sheet",
            "+ --reference-sheet Spring",
        ),
        ("both.xlsx both.xlsx", "several-sheets", "+ --sheet Summer --reference-sheet Spring"),
    ],
)
def test_a_refusal_names_the_cause_and_its_remedy_works(run, capsys, words, code, remedy):
    with pytest.raises(SystemExit) as ended:
        main(["check", *shlex.split(words)])
    assert (ended.value.code, capsys.readouterr().out) == (2, "")
    with refused(code) as refusal:
        raise ended.value.__context__
    if remedy and remedy.startswith("+"):
        flag = remedy.split()[1]
        assert flag[2:].replace("-", "_") in dict(refusal.value.remedies)
    if remedy:
        assert run(remedy.replace("+", words))[0] == 0


@pytest.mark.parametrize(
    ("words", "flag"),
    [("renamed.csv", "--label"), ("fewer.csv", "--threshold"), ("months.csv", "--ignore")],
)
def test_the_next_step_can_be_typed_and_settles_the_advice(run, words, flag):
    def reason(more):
        return json.loads(run(f"m.outroll {words} {more} --json")[1])["advice"]["reason"]

    step = run(f"m.outroll {words}")[1].partition("Next: ")[2]
    assert reason(f"{flag} {step.partition(flag)[2].split()[0].rstrip('.')}") != reason("")


def test_the_next_step_trains_again_with_the_same_reading(run):
    step = run("m.outroll turned.csv --label won")[1].partition("Next: ")[2]
    assert step.split() == [
        "outroll",
        "retrain",
        "m.outroll",
        "turned.csv",
        "--label",
        "won",
        "--save",
        "m.outroll",
    ]


def test_two_sheets_of_one_workbook_are_compared(run):
    found = json.loads(run("both.xlsx both.xlsx --sheet Summer --reference-sheet Spring --json")[1])
    assert (found["reference"]["rows"], found["rows"]) == (300, 200)


def test_without_a_score_the_label_is_one_more_column(run):
    found = json.loads(run("features.csv moved.csv --label bought --json")[1])
    assert "bought" in [shift["column"] for shift in found["population"]["columns"]]
    assert "no-score" in [finding["code"] for finding in found["findings"]]
    assert json.loads(run("features.csv moved.csv --label bought --score age --json")[1])[
        "performance"
    ]


def test_a_spark_frame_is_refused_by_name():
    frame = type("DataFrame", (), {"__module__": "pyspark.sql"})()
    with refused("check-on-spark"):
        outroll.check(model(), frame)


def test_any_kind_of_frame_gives_the_same():
    duckdb, polars = pytest.importorskip("duckdb"), pytest.importorskip("polars")
    tables = shoppers(400), shoppers(300, 1)
    usual = outroll.check(*tables, label="bought", score="p").to_dict()
    for convert in duckdb.from_df, polars.from_pandas, lambda table: table.to_dict("records"):
        assert_same(
            outroll.check(*map(convert, tables), label="bought", score="p").to_dict(), usual
        )


def test_progress_is_told_and_can_cancel(tmp_path):
    done = {}
    with progress.observed(lambda task: done.update({task.description: (task.done, task.total)})):
        outroll.check(shoppers(300), shoppers(200, 1))
    assert done["Reading the reference"] == (300, 300)
    assert done["Checking"] == (200, 200)

    def cancel(task):
        if task.done:
            raise progress.Cancelled

    with progress.observed(cancel), pytest.raises(progress.Cancelled):
        outroll.check(model(), shoppers(200, 1), report=tmp_path / "page.html")
    assert not list(tmp_path.iterdir())


def test_a_result_is_frozen_can_be_pickled_and_repeats():
    check = outroll.check(model(), shoppers(300, 1))
    check.origin.clear()
    with pytest.raises(AttributeError):
        check.rows = 1
    assert pickle.loads(pickle.dumps(check)).to_dict() == check.to_dict()
    assert outroll.check(model(), shoppers(300, 1)).to_dict() == check.to_dict()
