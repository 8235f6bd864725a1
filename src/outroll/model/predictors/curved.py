"""Networks that see each number through a few curves, such as its rank or a fitted spline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from outroll.machine.threads import in_threads
from outroll.messages.errors import InputError
from outroll.model.baselines import Baselines
from outroll.model.container import Arrays, stored_array, typed, under, with_prefix
from outroll.model.features import Floats
from outroll.model.predictors.network import Network
from outroll.stats.calibration.logistic import sigmoid

_ROWS_PER_BLOCK = 2048
_LARGEST_HEIGHT = 1e30


@dataclass(frozen=True, eq=False)
class Curve:
    """Straight between its knots, and level beyond them. Without knots it passes a category on."""

    index: int
    knots: Floats
    heights: Floats
    if_missing: float = 0.0

    def of(self, column: Floats) -> Floats:
        if not len(self.knots):
            return column
        return np.where(
            np.isnan(column), self.if_missing, np.interp(column, self.knots, self.heights)
        )


def through(curves: list[Curve], values: Floats) -> Floats:
    """One encoded feature for each curve."""
    return np.array([curve.of(values[curve.index]) for curve in curves])


def sizes_through(curves: list[Curve], sizes: list[int]) -> list[int]:
    return [sizes[curve.index] for curve in curves]


@dataclass(frozen=True, eq=False)
class CurvedNetworks:
    """The mean log-odds of several networks."""

    kinds: ClassVar = ("curved-networks",)

    curves: list[Curve]  # in the order of their encoded features
    networks: list[Network]

    @cached_property
    def _indices(self) -> NDArray[np.int32]:
        return np.array([curve.index for curve in self.curves], np.int32)

    def probabilities(self, values: Floats) -> Floats:
        return sigmoid(self.log_odds(values))

    def log_odds(self, values: Floats) -> Floats:
        def of_block(start: int) -> Floats:
            seen = through(self.curves, values[:, start : start + _ROWS_PER_BLOCK])
            return self._mean([network.log_odds(seen) for network in self.networks])

        starts = range(0, values.shape[1], _ROWS_PER_BLOCK)
        return np.concatenate([np.empty(0), *in_threads(of_block, starts)])

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        ends = (
            np.searchsorted(self._indices, [c.start, c.stop]).tolist() for c in baselines.columns
        )
        columns, seen = [slice(*pair) for pair in ends], through(self.curves, values)
        others = Baselines(columns, through(self.curves, baselines.values), baselines.one_each)
        return self._mean([network.shifts(seen, others) for network in self.networks])

    @staticmethod
    def _mean(parts: list[Floats]) -> Floats:
        # np.mean would order its sum by the shape of the batch.
        return sum(parts[1:], parts[0]) / len(parts)

    def save(self) -> tuple[dict[str, Any], Arrays]:
        curves, entries = self.curves, []
        arrays: Arrays = {
            "slot": self._indices,
            "knot_count": np.array([len(curve.knots) for curve in curves], np.int32),
            "knots": np.concatenate([curve.knots for curve in curves]),
            "heights": np.concatenate([curve.heights for curve in curves]),
            "if_missing": np.array([curve.if_missing for curve in curves], np.float64),
        }
        for number, network in enumerate(self.networks):
            entry, own = network.save()
            entries.append(entry)
            arrays |= with_prefix(number, own)
        return {"kind": self.kinds[0], "networks": entries}, arrays

    @staticmethod
    def load(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> "CurvedNetworks":
        indices, counts = (stored_array(arrays, name, "int32") for name in ("slot", "knot_count"))
        knots, heights, gaps = (stored_array(arrays, n) for n in ("knots", "heights", "if_missing"))
        fit = indices.shape == counts.shape == gaps.shape == (len(indices),) and (counts >= 0).all()
        if not fit or not knots.shape == heights.shape == (counts.sum(dtype=np.int64),):
            raise InputError("damaged-model.shapes")
        if (
            not len(indices)
            or indices[0] < 0
            or indices[-1] >= len(sizes)
            or (indices[1:] < indices[:-1]).any()
        ):
            raise InputError("damaged-model.feature")
        pieces = (np.split(array, np.cumsum(counts)[:-1]) for array in (knots, heights))
        curves = list(map(Curve, indices.tolist(), *pieces, gaps.tolist()))
        networks = [
            Network.load(one, under(number, arrays), sizes_through(curves, sizes))
            for number, one in enumerate(typed(entry["networks"], list))
        ]
        return CurvedNetworks(curves, networks)

    def check(self, sizes: list[int]) -> None:
        for curve in self.curves:
            if bool(sizes[curve.index]) == bool(len(curve.knots)):
                raise InputError("damaged-model.feature")
            rises = np.isfinite(curve.knots).all() and (curve.knots[1:] > curve.knots[:-1]).all()
            if (
                not rises
                or not (np.abs([*curve.heights, curve.if_missing]) <= _LARGEST_HEIGHT).all()
            ):
                raise InputError("damaged-model.range")
        if not self.networks:
            raise InputError("damaged-model.part")
        for network in self.networks:
            network.check(sizes_through(self.curves, sizes))
