"""Layers of weights as plain arrays. Logistic regression is a network of one layer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import is_loaded
from outroll.machine.threads import in_threads
from outroll.messages.errors import InputError
from outroll.model.baselines import Baselines
from outroll.model.container import Arrays, stored_array, typed
from outroll.model.features import Floats
from outroll.model.predictors.network_kernel import add_layer, fill_first_layer
from outroll.stats.calibration.logistic import sigmoid

# With inputs and weights under this, no sum in MAX_LAYERS layers can overflow.
_LARGEST = 1e30
MAX_LAYERS = 4
_CELLS_PER_BLOCK = 1 << 16
# Products in one block from which loading Numba pays for itself.
_COMPILE_FROM = 2_000_000
# Up to this many rows, a NumPy call for each input would cost more than its arithmetic.
_FEW_ROWS = 4


@dataclass(frozen=True, eq=False)
class Scaling:
    """One entry for each encoded feature. Those of categories are not used."""

    center: Floats
    scale: Floats
    fill: Floats

    def apply(self, index: int | slice, numbers: Floats) -> Floats:
        filled = np.where(np.isnan(numbers), self.fill[index], numbers)
        with np.errstate(over="ignore"):
            return np.clip((filled - self.center[index]) / self.scale[index], -_LARGEST, _LARGEST)


def input_starts(sizes: list[int]) -> list[int]:
    """Where each encoded feature's inputs start, then their total.

    A number gives two inputs, its scaled value and whether it is missing; a category one a code.
    """
    return np.cumsum([0, *(size or 2 for size in sizes)]).tolist()


def _added_in_turn(start: Floats, terms: Floats) -> Floats:
    """To the bit what a loop of += gives, which a sum is not."""
    return np.add.accumulate(np.concatenate([start[np.newaxis], terms]))[-1]


@dataclass(frozen=True, eq=False)
class Network:
    kinds: ClassVar = ("network",)

    sizes: list[int]
    scaling: Scaling
    weights: list[Floats]  # (inputs, outputs) for each layer
    biases: list[Floats]

    @cached_property
    def _starts(self) -> list[int]:
        return input_starts(self.sizes)

    @cached_property
    def _first_arrays(self) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats, Floats]:
        sizes, starts = np.array(self.sizes, np.int64), np.array(self._starts, np.int64)
        return sizes, starts, self.weights[0].ravel(), self.biases[0].ravel()

    def probabilities(self, values: Floats) -> Floats:
        return sigmoid(self.log_odds(values))

    def log_odds(self, values: Floats) -> Floats:
        def of_block(rows: slice) -> Floats:
            return self._finish(self._first_layer(values[:, rows]))

        return np.concatenate([np.empty(0), *in_threads(of_block, self._blocks(values))])

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        """Shared baseline values are averaged in the first layer, which spares a pass for each."""
        shifts = np.zeros((len(baselines.columns), values.shape[1]))

        def of_block(rows: slice) -> None:
            own, others = values[:, rows], baselines.of_rows(rows).values
            units = self._first_layer(own)
            before = self._finish(units)
            for shift, encoded in zip(shifts[:, rows], baselines.columns, strict=True):
                if encoded.start == encoded.stop:
                    continue
                # Only the change is worked out, or wide tables would cost their width squared.
                change = self._change(encoded.start, own, others, baselines.one_each)
                for index in range(encoded.start + 1, encoded.stop):
                    change += self._change(index, own, others, baselines.one_each)
                change += units
                shift[:] = self._finish(change) - before

        in_threads(of_block, self._blocks(values))
        return shifts

    def _change(self, index: int, own: Floats, others: Floats, one_each: bool) -> Floats:
        """In the first layer, when the baselines take one encoded feature's place."""
        new, old = (self._contribution(index, values[index]) for values in (others, own))
        return np.subtract(new if one_each else new.mean(axis=1, keepdims=True), old, out=old)

    def _blocks(self, values: Floats) -> list[slice]:
        step = max(1, _CELLS_PER_BLOCK // max(len(bias) for bias in self.biases))
        return [slice(start, start + step) for start in range(0, values.shape[1], step)]

    def _first_layer(self, values: Floats) -> Floats:
        # Inputs are added one at a time, here and in `_finish`. A BLAS product would order its
        # sums by the size of the batch, and a row would score differently alone.
        width = len(self.biases[0])
        if width > 1 and (is_loaded() or values.size * width >= _COMPILE_FROM):
            values, units = values.copy(), np.empty((width, values.shape[1]))
            scaled = np.ascontiguousarray(self.scaling.apply(slice(None), values.T).T)
            fill_first_layer(values, scaled, *self._first_arrays, units)
            return units
        units = np.repeat(self.biases[0][:, np.newaxis], values.shape[1], axis=1)
        if values.shape[1] <= _FEW_ROWS:
            return _added_in_turn(units, self._contributions(values))
        for index, column in enumerate(values):
            units += self._contribution(index, column)
        return units

    def _contribution(self, index: int, column: Floats) -> Floats:
        """What one encoded feature adds to the first layer, as (units, rows)."""
        first, start = self.weights[0].T, self._starts[index]
        if self.sizes[index]:
            return first[:, start : start + self.sizes[index]].take(column.astype(np.intp), 1)
        added = first[:, [start]] * self.scaling.apply(index, column)
        if (gaps := np.isnan(column)).any():
            added[:, gaps] += first[:, [start + 1]]
        return added

    def _contributions(self, values: Floats) -> Floats:
        """`_contribution` of all encoded features at once, as (encoded features, units, rows)."""
        rows, first, is_category = values.T, self.weights[0], np.array(self.sizes) > 0
        inputs = np.where(is_category, rows, 0).astype(np.intp) + self._starts[:-1]
        signals = np.where(is_category, 1, self.scaling.apply(slice(None), rows))
        added, gaps = first[inputs] * signals[..., np.newaxis], np.isnan(rows)
        added[gaps] += first[inputs[gaps] + 1]
        return added.transpose(1, 2, 0)

    def _finish(self, units: Floats) -> Floats:
        """The log-odds, given the first layer's sums."""
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            inputs = np.maximum(units, 0)
            units = np.repeat(bias[:, np.newaxis], inputs.shape[1], axis=1)
            if is_loaded() or weights.size * inputs.shape[1] >= _COMPILE_FROM:
                add_layer(np.ascontiguousarray(inputs), weights.ravel(), units)
            elif inputs.shape[1] <= _FEW_ROWS:
                units = _added_in_turn(units, weights[..., np.newaxis] * inputs[:, np.newaxis])
            else:
                for outgoing, signal in zip(weights, inputs, strict=True):
                    units += outgoing[:, np.newaxis] * signal
        return units[0]

    def save(self) -> tuple[dict[str, Any], Arrays]:
        arrays = dict(vars(self.scaling))
        for layer, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            arrays |= {f"weights_{layer}": weights, f"bias_{layer}": bias}
        return {"kind": self.kinds[0], "layers": len(self.weights)}, arrays

    @staticmethod
    def load(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> "Network":
        if not 1 <= typed(entry["layers"], int) <= MAX_LAYERS:
            raise InputError("damaged-model.part")
        return Network(
            sizes,
            Scaling(*(stored_array(arrays, name) for name in ("center", "scale", "fill"))),
            [stored_array(arrays, f"weights_{layer}") for layer in range(entry["layers"])],
            [stored_array(arrays, f"bias_{layer}") for layer in range(entry["layers"])],
        )

    def check(self, sizes: list[int]) -> None:
        """Refuses it unless the layers fit together and every output is a number."""
        scaling = (self.scaling.center, self.scaling.scale, self.scaling.fill)
        if any(array.shape != (len(sizes),) or not np.isfinite(array).all() for array in scaling):
            raise InputError("damaged-model.feature")
        if (self.scaling.scale <= 0).any():
            raise InputError("damaged-model.range")
        inputs = input_starts(sizes)[-1]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            if bias.ndim != 1 or not len(bias) or weights.shape != (inputs, len(bias)):
                raise InputError("damaged-model.shapes")
            if not ((np.abs(weights) <= _LARGEST).all() and (np.abs(bias) <= _LARGEST).all()):
                raise InputError("damaged-model.range")
            inputs = len(bias)
        if inputs != 1:
            raise InputError("damaged-model.shapes")
