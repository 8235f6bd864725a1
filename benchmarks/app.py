"""The app in Chromium: from the drop to the verdict, and the preview of a large file."""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import duration, print_table, verdict
from outroll.api.synthetic import LABEL, bike_shop
from outroll.tables.read.reading import open_table
from outroll.tables.write.writing import write_table

PUBLIC_TABLE = Path(__file__).resolve().parents[2] / "shared/data/tables/BikeBuyer.csv"
ROUNDS, ALLOWED_SECONDS, LARGE_BYTES = 3, 3.0, 200_000_000
OUTROLL = [sys.executable, "-m", "outroll"]
# The next job's process is loading meanwhile, and would slow whatever is timed.
SECONDS_TO_SETTLE = 9
_IS_TOLD = "() => /dice/.test(document.querySelector('#step')?.textContent) || frames.length"
_IS_SHOWN = "() => frames[0]?.document.querySelector('#dice-verdict')"


def to_verdict(page: Any, link: str, table: Path) -> tuple[float, float, dict[str, Any]]:
    """Until the waiting screen tells the verdict, and until the report does."""
    page.goto(link)
    start = time.perf_counter()
    page.set_input_files("input[type=file]", table)
    page.get_by_role("button", name="Train and judge").click()
    page.wait_for_function(_IS_TOLD, polling=50)
    told = time.perf_counter() - start
    page.wait_for_function(_IS_SHOWN, polling=50)
    return (
        told,
        time.perf_counter() - start,
        page.request.get(f"{page.url}/download/figures").json(),
    )


def by_command(table: Path) -> tuple[float, dict[str, Any]]:
    """It writes neither the page nor the model, as the app does."""
    start = time.perf_counter()
    command = [*OUTROLL, "train", str(table), "--label", LABEL, "--json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - start, json.loads(printed)


def to_preview(page: Any, link: str, table: Path) -> float:
    """The copying is timed too."""
    page.goto(link)
    start = time.perf_counter()
    page.set_input_files("input[type=file]", table)
    page.wait_for_selector("#first-rows")
    return time.perf_counter() - start


def main() -> None:
    from playwright.sync_api import sync_playwright

    if (chromium := shutil.which("chromium")) is None:
        print("Not measured: Chromium is not on PATH.")
        return
    with tempfile.TemporaryDirectory() as name, sync_playwright() as driver:
        small, large = Path(name, "synthetic.csv"), Path(name, "large.csv")
        write_table(small, [open_table(bike_shop()).to_arrow()])
        header, _, lines = small.read_bytes().partition(b"\n")
        large.write_bytes(header + b"\n" + lines * (1 + LARGE_BYTES // len(lines)))
        os.sync()
        table = PUBLIC_TABLE if PUBLIC_TABLE.exists() else small
        command = [*OUTROLL, "app", "--dir", name, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                link = app.stdout.readline().strip()
                page = driver.chromium.launch(executable_path=chromium).new_page()
                page.set_default_timeout(300_000)
                rounds = []
                for _ in range(ROUNDS):
                    time.sleep(SECONDS_TO_SETTLE)
                    seconds, expected = by_command(table)
                    *own, figures = to_verdict(page, link, table)
                    rounds.append((*own, seconds))
                    assert figures == expected, "the app and the command disagree"
                time.sleep(SECONDS_TO_SETTLE)
                previews = [to_preview(page, link, large) for _ in range(ROUNDS)]
            finally:
                app.terminate()
    told, shown, plain = map(statistics.median, zip(*rounds, strict=True))
    preview = statistics.median(previews)
    rows = [
        (
            f"{table.name}: from the drop to {what}",
            *(duration(seconds), duration(plain), "≤ 3 s more"),
            verdict(seconds - plain <= ALLOWED_SECONDS),
        )
        for what, seconds in (("the verdict's headline", told), ("the whole report", shown))
    ]
    is_met = verdict(preview <= ALLOWED_SECONDS)
    rows.append(
        ("a CSV of 200 MB: from the drop to the preview", duration(preview), "–", "≤ 3 s", is_met)
    )
    print_table(rows, ("work", "the app", "`outroll train`", "target", "result"))
