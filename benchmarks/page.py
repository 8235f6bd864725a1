"""The report page: its size, the time to write and to open it, and one step of its slider."""

from __future__ import annotations

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import outroll
from benchmarks.harness import duration, measure, print_table, verdict

ROWS = (3_000, 10_000_000)
MODELS = 5
LARGEST_BYTES = 2_000_000
SLOWEST_STEP = 0.016
# What is scrolled to below the bar, how many charts are then wholly in view, and a count in view.
PLACES = {
    "matrix, ROC curve and money in view": ("[data-chart=roc]", 2, "#matrix"),
    "five charts in view": ("[data-chart=scores]", 5, "#bar-counts"),
}

_SCROLL = """(element) => {
  const below = document.querySelector(".bar").offsetHeight + 8;
  scrollBy(0, element.getBoundingClientRect().top - below);
  const charts = [...document.querySelectorAll("[data-chart]")];
  const boxes = charts.map((chart) => chart.getBoundingClientRect());
  return boxes.filter((box) => box.height && box.top >= 0 && box.bottom <= innerHeight).length;
}"""

# A step starts as a frame does, and ends with the first task after that frame has been painted.
# So it covers the scripts, style, layout and paint, but no waiting for a frame.
_STEPS = """async (counts) => {
  const slider = document.querySelector("#slider");
  const field = document.querySelector("#threshold");
  const found = document.querySelector(`${counts} [data-cell=tp]`);
  const steps = [];
  for (let stop = 0; stop <= Number(slider.max); stop += 1) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    await new Promise((painted) => scheduler.postTask(painted, { priority: "user-blocking" }));
    const seconds = (performance.now() - start) / 1000;
    const dot = document.querySelector("[data-chart=gains] .marker > *").style.transform;
    const recall = 1 - parseFloat(dot.split(",")[1]) / 100;
    steps.push([seconds, Number(field.title.split(" ")[1]), found.textContent, recall]);
  }
  return steps;
}"""


def synthetic(rows: int, models: int) -> tuple[Any, dict[str, Any]]:
    """The first model is the best, and is the same however many follow."""
    rng = np.random.default_rng(0)
    labels = rng.random(rows) < 0.1
    return labels, {
        f"model {n + 1}": 1 / (1 + np.exp(2.5 - (1.8 - 0.25 * n) * labels - rng.normal(size=rows)))
        for n in range(models)
    }


def writing(rows: int, path: Path) -> Callable[[], None]:
    evaluation = outroll.evaluate(*synthetic(rows, MODELS), value="tp=120,fp=-8")
    return lambda: evaluation.to_html(path)


def browsing(chromium: str, path: Path, rows: int) -> Iterator[tuple[str, ...]]:
    from playwright.sync_api import sync_playwright

    labels, scores = synthetic(rows, 1)
    positives = np.sort(scores["model 1"][labels])
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        yield "open the page", duration(time.perf_counter() - start), "–", "–"
        page.click("#open-all")
        for place, (selector, charts, counts) in PLACES.items():
            in_view = page.locator(selector).evaluate(_SCROLL)
            page.wait_for_timeout(500)
            seconds, thresholds, shown, dots = zip(*page.evaluate(_STEPS, counts), strict=True)
            found = len(positives) - np.searchsorted(positives, thresholds)
            typical, slow = statistics.median(seconds), float(np.quantile(seconds, 0.95))
            result = verdict(slow < SLOWEST_STEP)
            if list(shown) != [f"{count:,}" for count in found]:
                result = "COUNTS DIFFER"
            elif charts > 2 and not np.allclose(dots, found / len(positives), 0, 1e-4):
                result = "THE MARKER LAGS"
            elif in_view != charts:
                result = f"{in_view} CHARTS IN VIEW"
            figure = f"median {duration(typical)}, 95th percentile {duration(slow)}"
            yield f"slider step, {place}", figure, f"< {SLOWEST_STEP * 1000:g} ms", result
        browser.close()


def figures(rows: int, path: Path) -> Iterator[tuple[str, ...]]:
    written = measure(writing, rows, path, runs=1)
    if written.problem:
        yield "write the page", "–", "–", f"not measured: {written.problem}"
        return
    size = path.stat().st_size
    yield "size", f"{size / 1e6:.2f} MB", "< 2 MB", verdict(size < LARGEST_BYTES)
    yield "write the page again", duration(written.seconds), "–", "–"
    if chromium := shutil.which("chromium"):
        yield from browsing(chromium, path, rows)
    else:
        yield "slider step", "–", "–", "not measured: chromium is not on PATH"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        print_table(
            ((f"{rows:,}", *row) for rows in ROWS for row in figures(rows, path)),
            (f"rows, {MODELS} models", "what", "figure", "target", "result"),
        )


if __name__ == "__main__":
    main()
