"""What goes into the file. These tests need no browser."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import outroll
from outroll.engines.disk import footprint
from outroll.report.charts import kit as chart_kit
from outroll.report.page.view.groups import GROUPS_SHOWN
from tests.messages.checks import refused
from tests.report.browsing import contents_of, payload_of
from tests.samples import blurred, scored


@pytest.fixture
def table(tmp_path):
    labels, scores = scored(40, decimals=1)
    rows = [f"C{n}x,{int(labels[n])},{scores[n]},town{n}\n" for n in range(40)]
    path = tmp_path / "scores.csv"
    path.write_text("customer_id,bought,score,town\n" + "".join(rows))
    return path


@pytest.mark.parametrize(
    ("options", "has_ids", "has_features"),
    [({}, True, False), ({"features": True}, True, True), ({"rows": False}, False, False)],
)
def test_rows_and_features_are_in_the_file_only_as_asked(table, options, has_ids, has_features):
    path = table.with_name("page.html")
    outroll.evaluate("bought", "score", data=table, id="customer_id").to_html(path, **options)
    everything = contents_of(path)
    assert ("C0x" in everything, "town0" in everything) == (has_ids, has_features)


def test_it_never_overwrites_its_input_and_comes_out_the_same_twice(table):
    before = table.read_bytes()
    with refused("unwritable.input"):
        outroll.evaluate("bought", "score", data=table).to_html(table)
    assert table.read_bytes() == before

    first, second = table.with_name("1.html"), table.with_name("2.html")
    for path in (first, second):
        outroll.evaluate("bought", "score", data=table).to_html(path)
    assert first.read_bytes() == second.read_bytes()
    assert "default-src 'none'" in first.read_text(encoding="utf-8")


def test_five_weighted_models_with_many_groups_stay_under_two_megabytes(tmp_path):
    labels, scores = scored(9000)
    evaluation = outroll.evaluate(
        labels,
        {f"model {seed}": blurred(scores, seed) for seed in range(5)},
        weight=np.random.default_rng(0).exponential(size=9000),
        by=np.arange(9000) % (GROUPS_SHOWN + 5),
        value="tp=120,fp=-8",
    )
    path = tmp_path / "page.html"
    evaluation.to_html(path)
    assert path.stat().st_size < 2_000_000
    assert f" of {GROUPS_SHOWN + 5} groups" in path.read_text(encoding="utf-8")


def test_the_page_is_the_same_when_the_rows_stay_on_disk(tmp_path, monkeypatch):
    labels, scores = scored(40_000)
    pq.write_table(pa.table({"y": labels, "p": scores}), tmp_path / "scores.parquet")
    pages = []
    for needed in (0, 2**60):
        monkeypatch.setattr(footprint.Workload, "in_memory", lambda *_, needed=needed: needed)
        evaluation = outroll.evaluate("y", "p", data=tmp_path / "scores.parquet")
        assert (evaluation._provenance.engine == "memory") == (needed == 0)
        evaluation.to_html(tmp_path / "page.html")
        pages.append(payload_of(tmp_path / "page.html")["models"][0])
    for key in ("stops", "positives", "negatives", "intervals", "rows", "charts"):
        assert pages[0][key] == pages[1][key]


def test_the_chart_kit_is_kept_rebuilt_if_damaged_and_works_without_a_folder(tmp_path, monkeypatch):
    kit, builds = chart_kit.ChartKit("script", {"roc": {}}), []
    monkeypatch.setattr(chart_kit, "build_kit", lambda: builds.append(1) or kit)
    load = chart_kit.chart_kit.__wrapped__
    folder = tmp_path / "caches" / "outroll"
    monkeypatch.setattr(chart_kit, "user_cache_path", lambda name, **_: folder.with_name(name))
    assert load() == load() == kit and len(builds) == 1
    (kept,) = folder.iterdir()
    kept.write_text('["scr')
    assert load() == load() == kit and len(builds) == 2
    folder = kept / "under a file" / "outroll"
    assert load() == kit and len(builds) == 3

    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(chart_kit, "user_cache_path", homeless)
    assert load() == kit and len(builds) == 4
