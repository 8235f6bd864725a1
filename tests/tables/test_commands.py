"""Files as people bring them, through the real commands."""

import csv
import gzip
import io
import json
import os
import random
import re
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import outroll
from outroll.messages.message import Message
from outroll.tables.read.reading import open_table

EXPORTS = [
    ("azureml_score_model_pima", ["--label", "class"], 0.8503),
    ("azureml_score_model_bank", ["--label", "y"], 0.5880),
    ("h2o_style_modelimpact_churn", ["--label", "Churn"], 0.8473),
    ("knime_complaints", ["--label", "complaint_flag_num"], 0.9600),
    ("pycaret_pcr", ["--label", "PCR"], 0.8162),
    ("pycaret_pcr", ["--label", "PCR", "--score", "prediction_score"], 0.8162),
    ("tidymodels_segment_logistic", ["--label", "Class", "--positive", "good"], 0.8730),
]
CUSTOMERS = """Kundenliste März;;

Kunde;Käufer;Wahrscheinlichkeit
001;Ja;0,9
002;nein;0,6
003; ja ;0,5
004;Nein;0,1
;;
""".replace("\n", "\r\n").encode("cp1252")


def figures(result):
    """All but the account of which file was read. Words such as "under 30%" become "under 0.3"."""
    text = json.dumps({key: value for key, value in result.items() if key != "origin"})
    return json.loads(re.sub(r"\b(\d0)%", lambda found: str(int(found[1]) / 100), text))


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(("name", "flags", "auc"), EXPORTS)
def test_exports_need_only_the_label(result, shared, name, flags, auc):
    found = result("evaluate", shared / "data" / "exports" / f"{name}.csv", *flags)
    assert found["models"][0]["auc"]["value"] == pytest.approx(auc, abs=5e-5)
    assert {"score-column", "score-converted"} & {each["code"] for each in found["findings"]}


def test_workbook_trains_like_its_csv_and_scores_new_customers(result, run, shared, tmp_path):
    tables, model, out = shared / "data" / "tables", tmp_path / "m.outroll", tmp_path / "new.csv"
    book, flags = tables / "DMAddins_SampleData.xlsx", ["--label", "BikeBuyer", "--learner", "tree"]
    from_book = result("train", book, "--sheet", "Source Data", *flags, "--save", model)
    assert figures(from_book) == figures(result("train", tables / "BikeBuyer.csv", *flags))
    assert run("score", model, book, "--sheet", "New Customers", "--out", out)[0] == 0
    scored = read_csv(out)
    assert (len(scored), scored[0]["ID"]) == (78, "11000")
    assert all(0 <= float(row["Scored Probabilities"]) <= 1 for row in scored)
    status, _, err = run("train", book, *flags)
    assert status == 2
    assert "'Source Data', 'Training Data', 'Testing Data'" in err


def test_german_spreadsheet(result, write):
    flags = ["--label", "Käufer", "--score", "Wahrscheinlichkeit"]
    found = result("evaluate", write(CUSTOMERS), *flags)
    assert (found["models"][0]["auc"]["value"], found["positive_label"]) == (0.75, "Ja")


@pytest.mark.process
def test_output_in_windows_1252_has_no_question_marks(write):
    path = write("y,s\n1,0.9\n0,0.6\n1,0.4\n0,0.1\n")
    command = [sys.executable, "-m", "outroll", "evaluate", path, "--label", "y", "--full"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    out = subprocess.run(command, capture_output=True, env=environment, check=True).stdout
    assert b"LR-" in out and b"LR?" not in out


@pytest.mark.process
def test_standard_input_of_a_real_process():
    program = [sys.executable, "-c", "from outroll.cli.main import main; main()"]
    command = [*program, "evaluate", "-", "--label", "käufer", "--json"]
    found = json.loads(subprocess.check_output(command, input=gzip.compress(CUSTOMERS)))
    assert found["models"][0]["auc"]["value"] == 0.75


def synthetic_rows():
    rng = random.Random(0)
    rows = [["Region", "Größe", "Income", "score", "bought"]]
    for _ in range(150):
        bought = rng.random() < 0.4
        score = round(0.7 * rng.random() + 0.3 * bought, 3)
        income = rng.randrange(10, 90) * 1000 + 15_000 * bought
        size = None if rng.random() < 0.1 else round(rng.gauss(1.7, 0.1), 2)
        rows.append([rng.choice(["NA", "Süd", "West"]), size, income, score, ["No", "Yes"][bought]])
    return rows


def as_text(rows, delimiter=",", **style):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, **style).writerows(rows)
    return text.getvalue()


def formatted(rows, marks):
    def cells(region, size, income, score, bought):
        numbers = ["?" if size is None else f"{size}", f"{income:,} €", f"{score * 100:.1f} %"]
        return [region, *(each.translate(str.maketrans(".,", marks)) for each in numbers), bought]

    return [rows[0], *(cells(*row) for row in rows[1:])]


def as_workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["Customers"], [], *rows]:
        book.active.append([None, *row])
    book.save(content)
    return content.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_parquet(rows):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records(rows)), content)
    return content.getvalue()


def carelessly(rows):
    return [
        [*row[:-1], row[-1].upper() + " " if number % 5 == 1 else row[-1]]
        for number, row in enumerate(rows)
    ]


WAYS = {
    "gzipped tsv": lambda rows: gzip.compress(as_text(rows, "\t").encode()),
    "german": lambda rows: ("sep=;\r\n" + as_text(formatted(rows, ",."), ";")).encode("cp1252"),
    "english": lambda rows: as_text(formatted(rows, ".,")).encode("utf-8-sig"),
    "unicode text": lambda rows: as_text([["Title"], [], *rows, [""] * 5], "\t").encode("utf-16"),
    "quoted": lambda rows: as_text(carelessly(rows), quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "xlsx": as_workbook,
    "parquet": as_parquet,
    "json lines": lambda rows: "\n".join(map(json.dumps, records(rows))),
}


@pytest.mark.parametrize("command", [["evaluate"], ["train", "--learner", "logistic"]])
def test_the_same_table_saved_in_many_ways(result, write, command):
    rows, flags = synthetic_rows(), ["--label", "bought"]
    expected = figures(result(*command, write(as_text(rows)), *flags))
    for name, save in WAYS.items():
        assert figures(result(*command, write(save(rows)), *flags)) == expected, name
    write(as_text(rows[:60]), "part1.csv")
    second = write(as_workbook([rows[0], *rows[60:]]), "part2.xlsx")
    assert figures(result(*command, second.parent / "part*", *flags)) == expected


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\0\1\2\3" * 50,
        b"y,s\n",
        b"y,s\n1,0.5\n0",
        b"PAR1\x15\x00",
        b"PK\3\4",
        b"\x1f\x8b\x08",
    ],
)
@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_unusable_files_get_one_message(run, write, command, content):
    status, out, err = run(command, write(content), "--label", "y")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert "t.csv" in err


@pytest.mark.parametrize(("command", "flag"), [("evaluate", "--report"), ("train", "--scored")])
def test_unwritable_outputs(run, write, tmp_path, command, flag):
    source = write(as_text(synthetic_rows()))
    before = source.read_bytes()
    for output in (source, tmp_path, tmp_path / "nowhere" / "out"):
        status, _, err = run(command, source, "--label", "bought", flag, output)
        assert (status, len(err.splitlines())) == (2, 1)
    assert source.read_bytes() == before


def test_odd_names_and_values_stay_text(run, write):
    label, score, positive = "y\"; select '[b]'", "[red]s\x1b[2J", "[/bold]\x1b[31myes"
    rows = [[label, score], [positive, 0.9], ["no", 0.2], [positive, 0.7], ["no", 0.8]]
    path = write(as_text(rows), "it's [a]; b.csv")
    status, out, _ = run("evaluate", path, "--label", label, "--positive", positive)
    assert status == 0
    assert "[/bold]" in out
    assert "\x1b" not in out + run("evaluate", path, "--label", "z")[2]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("flags", [[], ["--top", "150"]])
def test_a_scored_file_with_decimal_commas_scores_the_same_again(run, write, tmp_path, name, flags):
    rows = [[row[2].removesuffix(" €"), row[4]] for row in formatted(synthetic_rows(), ",.")]
    source, model, out = write(as_text(rows, ";")), tmp_path / "m.outroll", tmp_path / name
    training = ["--label", "bought", "--learner", "logistic", "--save", model]
    assert run("train", source, *training, "--decimal", ",", "--scored", out)[0] == 0
    assert open_table(out).numbers("Income").min() >= 10_000
    assert run("score", model, source, "--decimal", ",", "--out", out, *flags)[0] == 0
    scored = open_table(out)
    assert sorted(scored.texts("Income")) == sorted(row[0] for row in rows[1:])
    again = outroll.load(model).predict_proba(out)
    assert again.reshape(150, -1)[:, -1] == pytest.approx(scored.numbers("Scored Probabilities"))


@pytest.mark.process
def test_standard_input_is_not_overwritten(write):
    source = write(as_text(synthetic_rows()))
    program = [sys.executable, "-c", "from outroll.cli.main import main; main()"]
    command = [*program, "train", "-", "--label", "bought", "--scored", source]
    with source.open() as stream:
        done = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert done.returncode == 2
    assert str(Message("unwritable.standard-input", file=str(source))) in done.stderr
    command[-1:] = [source.with_name("other.csv"), "--learner", "logistic"]
    with source.open() as stream:
        assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 0
