"""What is particular to the disk engine: its choice, its passes, its bound and its file."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import outroll
from outroll.engines import budget
from outroll.engines.budget import MB, parse_size
from outroll.engines.disk import scanner
from outroll.messages.message import Message
from tests.engines.agreement import ROWS, assert_same, engine_of, synthetic, with_cell
from tests.messages.checks import obstacle_in, refused

TABLE = synthetic()
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
# Prints the peak resident size in kilobytes as the last word on standard error.
PROGRAM = """
import atexit, sys
from outroll.cli.main import main
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(status().partition("VmHWM:")[2].split()[0], file=sys.stderr))
main()
"""


@pytest.fixture
def file(tmp_path):
    pq.write_table(TABLE, tmp_path / "scores.parquet")
    return tmp_path / "scores.parquet"


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """Six million rows, 90% of them on one score: some 700 MB to evaluate in memory."""
    random, rows = np.random.default_rng(0), 6_000_000
    score = np.where(random.random(rows) < 0.9, 0.25, random.random(rows))
    columns = {"y": random.random(rows) < score, "s": score, "w": random.integers(1, 4, rows)}
    path = tmp_path_factory.mktemp("large") / "large.parquet"
    pq.write_table(pa.table(columns), path)
    return path


def start(file, memory, temporary, *flags, before=""):
    arguments = [file, "--label", "y", "--score", "s", "--weight", "w", "--memory", memory, *flags]
    return subprocess.Popen(
        [sys.executable, "-c", before + PROGRAM, "evaluate", *arguments],
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_the_engine_is_chosen_by_what_is_free(large_file, monkeypatch):
    monkeypatch.setattr(budget, "available_bytes", lambda: 600 * MB)
    assert engine_of(outroll.evaluate("y", "s", data=large_file)) == "temporary files"
    with refused("memory-not-free") as caught:
        outroll.evaluate("y", "s", data=large_file, cluster="w")
    assert obstacle_in(caught.value) == "memory-for.cluster"


def test_what_fits_the_bound_runs_in_memory_clusters_too(file):
    roomy = budget.resident_bytes() + 900 * MB
    evaluation = outroll.evaluate("bought", "smooth", data=file, cluster="copies", memory=roomy)
    assert "Obuchowski" in evaluation.best.auc.method


@pytest.mark.process
def test_a_small_input_loads_nothing_for_large_ones(file):
    code = "import outroll, sys; outroll.evaluate('bought', 'smooth', data=sys.argv[1]);"
    code += (
        "print({'psutil', 'duckdb', 'pyspark', 'outroll.engines.disk.engine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, file], text=True) == "set()\n"


def test_a_bound_on_rows_given_in_python_takes_effect_or_is_refused():
    labels, scores = np.arange(1000) % 2, np.arange(1000.0)
    assert outroll.evaluate(labels, scores, memory="1TB").rows == 1000
    with refused("memory-bound-too-low", "memory"):
        outroll.evaluate(labels, scores, memory="1MB")
    with refused("unsized-input", type_word="LazyFrame"):
        outroll.evaluate("y", "s", data=polars.LazyFrame({"y": labels, "s": scores}), memory="1TB")


@pytest.mark.parametrize("run_rows", [pytest.param(2048, marks=pytest.mark.simulation), 1 << 16])
def test_the_input_is_read_once_and_once_more_for_the_page(file, on_disk, monkeypatch, run_rows):
    passes, read = [], scanner.read_batches
    monkeypatch.setattr(scanner, "read_batches", lambda *a, **k: passes.append(k) or read(*a, **k))
    options = {"by": "region", "value": "tp=5,fp=-1", "threshold": "profit", "run_rows": run_rows}
    evaluation = on_disk("bought", ["smooth", "margin"], data=file, **options)
    assert str(evaluation) and evaluation.to_dict()
    assert len(passes) == 1
    evaluation.to_html(file.with_suffix(".html"))
    assert len(passes) == 2


def test_the_page_is_the_one_from_memory(file, on_disk):
    pages = []
    for evaluate in on_disk, outroll.evaluate:
        evaluation = evaluate("bought", ["smooth", "lumpy"], data=file, value="tp=5,fp=-1")
        evaluation.to_html(file.with_suffix(".html"), features=True)
        pages.append(re.split(r"(\d+\.\d{8,}(?:e-?\d+)?)", file.with_suffix(".html").read_text()))
    assert pages[0][::2] == pages[1][::2]
    assert_same(*([float(number) for number in page[1::2]] for page in pages))


def test_a_messy_text_file_reads_as_in_memory(tmp_path, on_disk):
    rows = zip(TABLE["bought"].to_pylist(), TABLE["smooth"].to_pylist(), strict=True)
    lines = [f"{'ja' if y == 'yes' else 'Nein '};{s:.6f};Köln".replace(".", ",") for y, s in rows]
    lines[15_000], lines[20_000] = "ja;k.A.;Köln", "NA;0,5"
    path = tmp_path / "export.csv"
    path.write_text("Auswertung\n\nKauf;Score;Ort\n" + "\n".join(lines) + "\n", encoding="cp1252")
    both = [f("kauf", data=path, drop_missing=True) for f in (on_disk, outroll.evaluate)]
    assert_same(*(evaluation.to_dict() for evaluation in both))
    assert both[0].rows == ROWS - 2


def test_na_is_a_class_only_if_no_other_comes(tmp_path, on_disk):
    labels = np.where(np.arange(ROWS) % 3, "EU", "NA").astype(object)
    for last, rows in ("EU", ROWS), ("US", ROWS * 2 // 3):
        labels[-1] = last
        pq.write_table(synthetic(bought=labels), tmp_path / "t.parquet")
        options = {"data": tmp_path / "t.parquet", "positive": "EU", "drop_missing": True}
        assert on_disk("bought", "smooth", **options).rows == rows


def test_a_finding_about_the_first_rows_says_so(tmp_path, on_disk):
    scores = TABLE["smooth"].to_numpy()
    azure = {"Scored Labels": np.where(scores > 0.3, "yes", "no"), "Scored Probabilities": scores}
    pq.write_table(pa.table({"bought": TABLE["bought"], **azure}), tmp_path / "t.parquet")
    findings = on_disk("bought", data=tmp_path / "t.parquet").findings
    (differ,) = (one for one in findings if one.code == "predicted-labels-differ")
    assert (differ.key, differ.fields["rows"]) == ("of-first-rows", 10_000)


def test_first_rows_that_mislead_about_an_export_do_not_decide(tmp_path, on_disk):
    scores = np.linspace(1, 0, ROWS)  # PyCaret's names, but the probability of "yes" throughout.
    export = {"prediction_label": np.where(scores >= 0.5, "yes", "no"), "prediction_score": scores}
    pq.write_table(pa.table({"bought": TABLE["bought"], **export}), tmp_path / "t.parquet")
    expected = outroll.auc(TABLE["bought"], scores)
    assert on_disk("bought", data=tmp_path / "t.parquet").best.auc.value == pytest.approx(expected)


def test_a_changed_or_missing_input_is_not_read_again(file, on_disk):
    best = on_disk("bought", "smooth", data=file).best
    pq.write_table(with_cell(TABLE, "smooth", 77, 0.4), file)
    with refused("rows-changed", are_gone=False):
        best.at(0.123456)
    file.unlink()
    with refused("rows-changed", are_gone=True):
        best.at(0.123456)
    assert best.at(0.3).confusion["tp"] > 0


def test_the_same_rows_in_another_order_or_folder_are_no_change(file, on_disk, monkeypatch):
    monkeypatch.chdir(file.parent)
    best = on_disk("bought", "smooth", data="*.parquet").best
    pq.write_table(TABLE.sort_by("margin"), file)
    monkeypatch.chdir("..")
    expected = outroll.evaluate("bought", "smooth", data=TABLE).best.at(0.123456)
    assert best.at(0.123456).confusion == expected.confusion


def test_a_relation_that_gives_other_rows_each_time(on_disk, tmp_path):
    relation = duckdb.sql("select i % 2 as y, random() as s from range(30000) t(i)")
    evaluation = on_disk("y", "s", data=relation)
    assert evaluation.rows == 30_000
    # The outline has the counts at about one threshold in ten, and then no row is read.
    unknown = next(x / 97 for x in range(97) if not evaluation.best._basis.is_exact(x / 97))
    with refused("rows-changed") as refusal:
        evaluation.best.at(unknown)
    assert str(Message("rows-changed.query")) in str(refusal.value)
    relation.write_parquet(str(tmp_path / "saved.parquet"))
    saved = on_disk("y", "s", data=tmp_path / "saved.parquet")
    assert sum(saved.best.at(unknown).confusion.values()) == 30_000


@on_linux
@pytest.mark.process
def test_the_least_memory_that_is_named_is_kept_to(large_file, tmp_path):
    refusal = start(large_file, "50MB", tmp_path).communicate()[1]
    least = re.search(r"--memory (\w+)", refusal)[1]
    run = start(large_file, least, tmp_path, "--json", "--report", tmp_path / "page.html")
    output, peak = run.communicate()
    assert json.loads(output)["rows"] == 6_000_000
    assert int(peak.split()[-1]) * 1024 <= parse_size(least) < 500 * MB


@on_linux
@pytest.mark.process
def test_a_refusal_counts_the_groups_before_it_names_the_least(large_file, tmp_path):
    def least(*flags):
        refusal = start(large_file, "1MB", tmp_path, *flags).communicate()[1]
        return parse_size(re.search(r"--memory (\w+)", refusal)[1])

    assert least("--by", "w") < least() + 100 * MB


@on_linux
@pytest.mark.process
def test_a_full_disk_is_explained(large_file, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))"
    run = start(large_file, "500MB", tmp_path, before=limit)
    message = run.communicate()[1]
    assert run.returncode == 2 and "Traceback" not in message
    assert str(tmp_path) in message and "about 96MB" in message and "TMPDIR" in message
    assert not list(tmp_path.iterdir())


@on_linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.process
def test_an_interrupted_run_leaves_no_file(large_file, tmp_path, name):
    def is_spilling():
        try:
            links = [str(link.readlink()) for link in Path(f"/proc/{run.pid}/fd").iterdir()]
        except FileNotFoundError:  # A file was closed meanwhile.
            return False
        return any(link.startswith(f"{tmp_path}/#") for link in links)

    run = start(large_file, "500MB", tmp_path)
    while not is_spilling():
        assert run.poll() is None, run.communicate()
        time.sleep(0.01)
    run.send_signal(signal.Signals[name])
    message = run.communicate()[1]
    assert run.returncode and not list(tmp_path.iterdir())
    assert name == "SIGKILL" or ("interrupted" in message.lower() and "Traceback" not in message)
