import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.monitoring.reference import score_tally
from outroll.monitoring.survey import sources, table_reference
from tests.monitoring.samples import model, shift_of, shoppers
from tests.samples import assert_same, codes


def names(values, period="when"):
    table = shoppers(len(values) * 5, 1).assign(when=values * 5)
    return [one.name for one in outroll.check(model(), table, period=period).periods]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2024-03-31", "2024-01-05", None, "2024-03-01"], ["2024-01", "2024-03", "(no period)"]),
        (["31.03.2024", "01.12.2023"], ["2023-12", "2024-03"]),
        ([10, 9, -1], ["-1", "9", "10"]),
        (["week 10", "week 9"], ["week 9", "week 10"]),
        (["Q1 2025", "Q4 2024"], ["Q4 2024", "Q1 2025"]),
        (["March", "January", "February"], ["January", "February", "March"]),
        (["pilot", "launch", "after"], ["pilot", "launch", "after"]),
    ],
)
def test_periods_come_in_their_order(values, expected):
    assert names(values) == expected


def test_many_months_become_quarters_unless_asked_otherwise():
    months = list(np.arange("2021-01", "2023-07", dtype="M8[M]").astype("M8[D]").astype(str))
    assert names(months)[:5] == ["2021 Q1", "2021 Q2", "2021 Q3", "2021 Q4", "2022 Q1"]
    assert names(months, "when:year") == ["2021", "2022", "2023"]
    assert names(months[:4], "when:quarter") == ["2021 Q1", "2021 Q2"]


def test_an_ordered_categorical_keeps_its_order():
    when = pd.Categorical(["late", "early"] * 20, ["early", "late"], ordered=True)
    check = outroll.check(model(), shoppers(40, 1).assign(when=when), period="when")
    assert [period.name for period in check.periods] == ["early", "late"]


def test_files_frames_and_a_column_give_the_same_periods(tmp_path):
    parts = [shoppers(900, seed, older=seed / 2) for seed in range(3)]
    paths = [tmp_path / f"q{number}.csv" for number in range(3)]
    for part, path in zip(parts, paths, strict=True):
        part.to_csv(path, index=False)
    joined = pd.concat(part.assign(q=number) for number, part in enumerate(parts))
    by_file, by_column = outroll.check(model(), paths), outroll.check(model(), joined, period="q")
    assert [period.name for period in by_file.periods] == ["q0.csv", "q1.csv", "q2.csv"]
    for other in by_column, outroll.check(model(), parts):
        assert_same(
            by_file.to_dict(), other.to_dict(), ("/origin", "/name", "/findings", "/advice/period")
        )
    assert outroll.check(model(), tmp_path).periods == ()

    alone, among = outroll.check(model(), parts[1]), by_column.periods[1]
    assert (among.rows, among.expected) == (900, alone.expected)
    assert among.performance.auc == alone.performance.auc
    assert among.performance.difference.low < alone.performance.difference.low


def test_good_months_do_not_hide_a_bad_last_one():
    months = [shoppers(4000, seed).assign(month=seed) for seed in range(1, 12)]
    last = shoppers(600, 12, older=1, weight=0.2).assign(month=12)
    still_open = shoppers(600, 13).assign(month=13, bought=None)
    check = outroll.check(
        model(),
        pd.concat([*months, last, still_open]),
        period="month",
        margin=0.05,
        require=["holds", "same"],
    )
    assert (check.population.verdict, check.performance.verdict) == ("same", "holds")
    assert [one.name for one in check.periods[:12] if one.performance.verdict == "worse"] == ["12"]
    assert [requirement.met for requirement in check.requirements] == [False, False]
    assert (check.advice.action, check.advice.period) == ("train again", "12")
    assert "The model was worse in 12." in check.to_text()


def test_the_threshold_is_moved_for_the_latest_period():
    months = [shoppers(3000, seed, keener=1.0 * (seed == 6)) for seed in range(1, 7)]
    advice = outroll.check(model(), months).advice
    assert (advice.action, advice.period) == ("move the threshold", "table 6")
    assert advice.odds == pytest.approx(np.e, rel=0.2)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_batches_change_nothing_even_where_the_files_are_sorted(tmp_path, monkeypatch, suffix):
    paths = [tmp_path / f"{name}.{suffix}" for name in ("before", "now")]
    for seed, path in enumerate(paths):
        table = shoppers(1500, seed, older=seed).assign(half=np.arange(1500) % 2)
        table = table.sort_values(["bought", "plan", "p"])
        getattr(table, f"to_{suffix}")(path, index=False)

    def both():
        by_table = outroll.check(*paths, label="bought", score="p", period="half")
        return [by_table.to_dict(), outroll.check(model(), paths[1], period="half").to_dict()]

    whole = both()
    monkeypatch.setattr(sources, "CELLS_PER_BATCH", 32 * 200)
    assert_same(whole, both())


def test_a_sampled_reference_is_still_counted_whole(tmp_path, monkeypatch):
    before, new = shoppers(3000).sort_values("age"), shoppers(3000, 1)
    before.iloc[0, before.columns.get_loc("plan")] = "gold"
    before.to_csv(tmp_path / "before.csv", index=False)
    monkeypatch.setattr(table_reference, "SAMPLE_ROWS", 60)
    monkeypatch.setattr(sources, "CELLS_PER_BATCH", 32 * 80)
    check = outroll.check(tmp_path / "before.csv", new, label="bought", score="p")
    assert check.population.verdict == "same"
    assert check.performance.reference_auc.value == outroll.auc(before.bought, before.p)
    assert all(0.02 < band.before < 0.25 for band in shift_of(check, "age").bands)
    rare = shift_of(check, "plan").bands[-1]
    assert (rare.name, rare.before) == ("rare or new values", 1 / 3000)


def test_merged_scores_bound_the_memory_and_barely_move_the_auc(monkeypatch):
    new = shoppers(120_000, 1).sort_values("age")
    exact = outroll.check(model(), new)
    monkeypatch.setattr(sources, "CELLS_PER_BATCH", 32 * 20_000)
    monkeypatch.setattr(score_tally, "MOST_ROWS", 30_000)
    held, rows = [], score_tally.ScoreTally.rows
    monkeypatch.setattr(
        score_tally.ScoreTally, "rows", lambda tally: held.append(rows(tally)) or held[-1]
    )
    merged = outroll.check(model(), new)
    assert max(map(len, held)) < 70_000
    assert codes(merged) - codes(exact) == {"scores-merged"}
    assert merged.performance.confusion == exact.performance.confusion
    assert merged.performance.auc.value == pytest.approx(exact.performance.auc.value, abs=1e-5)
