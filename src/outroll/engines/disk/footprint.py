"""What each way of evaluating takes in memory, beyond what the process holds already.

The figures are measured peaks with a margin; benchmarks/engines.py checks them on hard inputs.
"""

from dataclasses import dataclass

from outroll.engines.budget import MB, Budget
from outroll.engines.disk.runs import FENCE_ROWS
from outroll.engines.passes.ranking import SLICE_ROWS
from outroll.machine.threads import usable_cores
from outroll.stats.kernels.sorting import worth_compiling

# Libraries that load later, the bootstrap, and the page.
_RESULTS = 110 * MB
_NUMBA = 160 * MB
_A_THREAD = 32 * MB
# What the results keep of one model in one group, and of each distinct score up to a limit.
_A_RESULT, _A_CELL, _MOST_CELLS = MB // 2, 150, 10_000
_A_SEGMENT = 600
# For each row or cell at hand, in both classes and with a copy.
_A_CHANNEL = 40
RUN_SIZES = [1 << power for power in range(23, 16, -1)]


@dataclass(frozen=True)
class Workload:
    rows: int
    models: int
    quantities: int = 0  # such as weights and counts
    money_channels: int = 0
    has_clusters: bool = False
    groups: int = 0
    # What the reader holds whatever the size of a batch.
    reader_bytes: int = 0
    # What it holds besides, if the page is to show all the columns of the example rows.
    features_bytes: int = 0

    def in_memory(self, table_bytes: int) -> int:
        kept = 16 if self._is_plain else 48 + 8 * self.quantities * (self.money_channels > 0)
        per_row = self._working_bytes + kept * self.models * (2 if self.groups else 1)
        per_row += (100 + 24 * self.money_channels) * self.models * self.has_clusters
        return self._fixed(self.rows) + table_bytes + self.rows * per_row

    def on_disk(self, run_rows: int) -> int:
        runs = self.rows // run_rows + 1
        segments = min(2 * runs * (1 + self.groups), 2 * self.rows) * self.models
        index = segments * _A_SEGMENT + self._copies * self.rows // FENCE_ROWS * 8
        held = min(run_rows, self.rows)
        per_row = self._working_bytes + 16 * self.models + (48 if self.groups else 0)
        return self._fixed(held) + index + held * per_row

    @property
    def least_on_disk(self) -> int:
        return min(map(self.on_disk, RUN_SIZES))

    def run_rows(self, budget: Budget) -> int | None:
        """The longest runs that fit. Powers of two keep the slicing the same from run to run."""
        return next((rows for rows in RUN_SIZES if self.on_disk(rows) <= budget.free), None)

    @property
    def spilled_bytes(self) -> int:
        return self.rows * self._copies * (8 + 8 * self.quantities + 12 * (self.models > 1))

    @property
    def _copies(self) -> int:
        return self.models * (2 if self.groups else 1)

    @property
    def _is_plain(self) -> bool:
        return self.models == 1 and not self.quantities

    @property
    def _working_bytes(self) -> int:
        """For each row, at worst: when most rows are tied, one slice holds them all."""
        return 48 if self._is_plain else 200 + _A_CHANNEL * self.money_channels

    def _fixed(self, rows_at_once: int) -> int:
        threads = min(usable_cores(), rows_at_once / SLICE_ROWS)
        results = self.models * (1 + self.groups)
        cells = min(results * _MOST_CELLS, self._copies * self.rows)
        return (
            _RESULTS
            + self.reader_bytes
            + _NUMBA * worth_compiling(min(rows_at_once, 2**31))
            + int(threads * (_A_THREAD + SLICE_ROWS * _A_CHANNEL * self.money_channels))
            + results * _A_RESULT
            + cells * (_A_CELL + _A_CHANNEL * self.money_channels)
        )
