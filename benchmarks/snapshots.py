"""`outroll.snapshots` against a DuckDB query for the same features.

`python -m benchmarks.snapshots 1000000` takes that many orders in place of ten million.
Both read a synthetic CSV file of three years, with ten lines a customer and some returns, and write
the two tables as Parquet. DuckDB is told the dates. Every cell of the results is compared.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from benchmarks.harness import compare, measure, print_table

ORDERS, DAYS, WITHIN = 10_000_000, 1096, 90
FIRST = np.datetime64("2022-01-01")
LAST = FIRST + DAYS - 1
TARGET = 0.5
WINDOWS = (30, 90, 365)
COUNTS = (f"count(*) FILTER (sold AND day >= as_of - {n}) AS orders_last_{n}_days" for n in WINDOWS)
SUMS = (
    f"coalesce(sum(amount) FILTER (day >= as_of - {n}), 0) AS amount_last_{n}_days" for n in WINDOWS
)
QUERY = f"""
CREATE TABLE snapshots AS
WITH lines AS MATERIALIZED (SELECT customer, date AS day, total, channel FROM read_csv($file)),
dates AS (
    SELECT DATE '{LAST}' - {WITHIN} * n::INT AS as_of FROM range(1, {(DAYS - 1) // WITHIN}) t(n)
    UNION ALL SELECT DATE '{LAST}' + 1
),
daily AS (
    SELECT customer, day, sum(total) AS amount, max(total) > 0 AS sold, min(total) < 0 AS returned
    FROM lines GROUP BY ALL
),
spaced AS (
    SELECT *, day - lag(day) OVER (PARTITION BY customer, sold ORDER BY day) AS gap FROM daily
),
history AS (
    SELECT customer, as_of,
        as_of - max(day) FILTER (sold) AS days_since_last_order,
        as_of - min(day) FILTER (sold) AS days_since_first_order,
        {", ".join(COUNTS)},
        count(*) FILTER (sold) AS total_orders,
        avg(gap) FILTER (sold) AS average_days_between_orders,
        max(gap) FILTER (sold) AS longest_days_between_orders,
        days_since_last_order - average_days_between_orders AS days_overdue,
        count(*) FILTER (returned) AS total_returns,
        {", ".join(SUMS)},
        sum(amount) AS total_amount,
        total_amount / total_orders AS average_order_amount,
        arg_max(amount, day) FILTER (sold) AS last_order_amount
    FROM spaced JOIN dates ON day < as_of GROUP BY customer, as_of HAVING total_orders > 0
),
channels AS (
    SELECT customer, as_of, channel, count(*) * 100000 + (max(day) - DATE '{FIRST}') AS claim
    FROM lines JOIN dates ON day < as_of WHERE total > 0 GROUP BY customer, as_of, channel
),
usual AS (
    SELECT customer, as_of, arg_max(channel, claim * 256 - ascii(channel)) AS usual_channel
    FROM channels GROUP BY ALL
),
buyers AS (
    SELECT DISTINCT customer, as_of, 1 AS bought
    FROM daily JOIN dates ON day >= as_of AND day < as_of + {WITHIN} WHERE sold
)
SELECT history.*, usual_channel, coalesce(bought, 0) AS bought
FROM history JOIN usual USING (customer, as_of) LEFT JOIN buyers USING (customer, as_of)
"""


def write_orders(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    eagerness = rng.gamma(1, size=rows // 10)
    lines = rng.multinomial(rows, eagerness / eagerness.sum())
    customers = rng.permutation(np.repeat(np.arange(len(lines)), lines))
    signs = np.where(rng.random(rows) < 0.02, -1, 1)
    columns = {
        "customer": pc.binary_join_element_wise("C", pa.array(customers).cast(pa.string()), ""),
        "date": FIRST + np.sort(rng.integers(0, DAYS, rows)),
        "total": signs * (1 + rng.gamma(2, 20, rows)).round(2),
        "channel": pa.array(["app", "phone", "shop", "web"]).take(rng.integers(0, 4, rows)),
    }
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def ours(folder: Path) -> Callable[[], None]:
    from outroll.api.snapshots import snapshots

    columns = {"id": "customer", "date": "date", "amount": "total"}
    files = {"out": folder / "our_past.parquet", "now": folder / "our_now.parquet"}

    def work() -> None:
        snapshots(folder / "orders.csv", within=WITHIN, **columns, **files)

    return work


def theirs(folder: Path) -> Callable[[], None]:
    import duckdb

    def work() -> None:
        with duckdb.connect(config={"temp_directory": str(folder / "spill")}) as database:
            database.execute(QUERY, {"file": str(folder / "orders.csv")})
            past = database.sql(f"FROM snapshots WHERE as_of <= '{LAST}'")
            past.write_parquet(str(folder / "their_past.parquet"))
            now = database.sql(f"SELECT * EXCLUDE bought FROM snapshots WHERE as_of > '{LAST}'")
            now.write_parquet(str(folder / "their_now.parquet"))

    return work


def differing_cells(folder: Path, name: str) -> int:
    tables = [pq.read_table(folder / f"{side}_{name}.parquet") for side in ("our", "their")]
    if tables[0].shape != tables[1].shape:
        return len(tables[0]) * tables[0].num_columns
    keys = [("as_of", "ascending"), ("customer", "ascending")]
    orders = [pc.sort_indices(table, keys) for table in tables]
    count = 0
    for column in tables[0].column_names:
        a, b = (t[column].take(order).to_numpy() for t, order in zip(tables, orders, strict=True))
        # outroll rounds means to four decimals.
        are_equal = np.isclose(a, b, 0, 1e-4, equal_nan=True) if a.dtype.kind in "if" else a == b
        count += int(np.count_nonzero(~are_equal))
    return count


def main(rows: int = ORDERS) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_orders(folder / "orders.csv", rows)
        own, peer = (measure(side, folder, runs=1, warm_up=False) for side in (ours, theirs))
        if not (own.problem or peer.problem):
            own = replace(own, answer=[differing_cells(folder, one) for one in ("past", "now")])
        work = f"{rows:,} orders to snapshots"
        print_table([compare(work, "DuckDB", own, replace(peer, answer=[0, 0]), TARGET)])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
