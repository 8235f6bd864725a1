"""Inputs whose size on disk says little: each stays under the bound, or is refused under it."""

import json
import os
import re
import subprocess
import sys
from typing import NamedTuple

import pytest
from sklearn.metrics import roc_auc_score

import outroll
from outroll.engines.budget import parse_size
from tests.engines import inflating
from tests.engines.test_disk import PROGRAM, on_linux
from tests.messages.checks import refused

pytestmark = [pytest.mark.process, on_linux]
# Keeps a failing test from taking the machine down. It counts what is reserved, used or not.
CAP = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))"


class Run(NamedTuple):
    status: int
    output: str
    message: str
    peak: int


def run(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", CAP + PROGRAM, *map(str, arguments)],
        env=os.environ | {"OMP_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode in (0, 2), done.stderr[-2000:]
    message, _, peak = done.stderr.rstrip().rpartition("\n")
    return Run(done.returncode, done.stdout, message, int(peak) * 1024)


def evaluate(path, memory, *flags):
    page = ["--report", path.with_name("page.html"), "--show-features", "--json"]
    done = run("evaluate", path, "--label", "y", "--score", "s", "--memory", memory, *page, *flags)
    assert done.peak <= parse_size(memory)
    return done


def least_named(done):
    """Where showing all columns takes more, that size comes last."""
    return re.findall(r"[\d.]+[MG]B", done.message)[-1]


@pytest.fixture
def made(tmp_path):
    def make(name):
        getattr(inflating, name)(tmp_path / "input")
        return tmp_path / "input"

    return make


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("parquet_with_repeated_text", 300_000),
        ("parquet_with_long_ids", 40_000),
        ("parquet_with_shared_prefixes", 60_000),
        ("parquet_with_many_small_columns", 100_000),
        ("folder_of_packed_parquet", 30_000),
        ("json_with_optional_keys", 20_000),
        ("workbook_with_a_stray_cell", 40),
        ("ods_with_a_stray_cell", 40),
    ],
)
def test_cost_follows_the_cells_in_use(made, name, rows):
    path = made(name)
    done = evaluate(path, "400MB")
    assert done.status == 0, done.message
    auc = json.loads(done.output)["models"][0]["auc"]["value"]
    assert auc == pytest.approx(roc_auc_score(*inflating.rows(rows)))


@pytest.mark.parametrize(
    "name",
    [
        "parquet_with_one_huge_cell",
        "text_that_swells_after_its_start",
        "parquet_with_lists_of_zeros",
        "blank_lines",
        "workbook_with_a_shared_string",
        "spss_with_compressed_text",
    ],
)
def test_the_bound_that_a_refusal_names_holds(made, name):
    path = made(name)
    done = evaluate(path, least := least_named(evaluate(path, "200MB")))
    assert done.status == 0, done.message
    assert parse_size(least) < parse_size("1GB")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("json_with_too_many_keys", "too-many-columns"),
        ("json_with_one_huge_object", "too-long.object"),
        ("one_endless_line", "too-long.line"),
        ("a_line_of_millions_of_fields", "too-many-columns"),
        ("one_endless_row", "too-long.row"),
        ("workbook_with_a_diagonal", "sheet-too-large"),
        ("ods_with_a_repeated_row", "sheet-too-large"),
    ],
)
def test_what_is_too_large_is_refused_before_it_is_built(made, name, code):
    path = made(name)
    assert evaluate(path, "500MB").status == 2
    with refused(code):
        outroll.evaluate("y", "s", data=path)


def test_columns_that_no_row_reaches_take_no_room(made):
    done = run("evaluate", made("short_rows_under_a_wide_header"), "--label", "y", "--score", "s")
    assert done.status == 0 and done.peak < parse_size("300MB")


def test_one_full_row_does_not_widen_the_short_ones(made):
    flags = ["--label", "y", "--score", "s", "--json", "--memory", "400MB"]
    done = run("evaluate", made("short_rows_before_a_full_one"), *flags)
    assert done.status == 0 and done.peak < parse_size("400MB")
    auc = json.loads(done.output)["models"][0]["auc"]["value"]
    assert auc == pytest.approx(roc_auc_score(*inflating.rows(20_000)))


def test_score_and_check_stream_by_the_size_in_memory(made, tmp_path):
    labels, scores = inflating.rows(400)
    outroll.train({"y": labels, "s": scores}, "y", learners="logistic", save=tmp_path / "model")
    path = made("parquet_with_long_ids")  # 1.2 GB of text
    scored = run("score", tmp_path / "model", path, "--out", tmp_path / "out.parquet")
    checked = run("check", tmp_path / "model", path)
    assert "40,000 rows" in scored.output and "40,000" in checked.output
    assert max(scored.peak, checked.peak) < parse_size("800MB")
