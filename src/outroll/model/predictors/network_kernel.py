"""A network's layers, compiled."""

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import kernel


@kernel(
    "float64[:, ::1], float64[:, ::1], const int64[], const int64[], const float64[], "
    "const float64[], float64[:, ::1]"
)
def fill_first_layer(
    values: NDArray[np.float64],
    scaled: NDArray[np.float64],
    sizes: NDArray[np.int64],
    starts: NDArray[np.int64],
    weights: NDArray[np.float64],
    biases: NDArray[np.float64],
    units: NDArray[np.float64],
) -> None:
    """Set `units`, as (unit, row), to the biases plus each encoded feature's weights in turn."""
    width = np.uint64(len(biases))
    # Eight rows fill one line of the cache in `units`.
    sums = np.empty((8, len(biases)))
    for first in range(0, values.shape[1], 8):
        rows = min(8, values.shape[1] - first)
        for row in range(rows):
            for unit in range(width):
                sums[row, unit] = biases[unit]
        for index in range(len(sizes)):
            for row in range(rows):
                seen, signal = values[index, first + row], scaled[index, first + row]
                at = np.uint64(starts[index]) * width
                if sizes[index]:
                    at, signal = at + np.uint64(seen) * width, 1.0
                if seen == seen:
                    for unit in range(width):
                        sums[row, unit] += weights[at + unit] * signal
                else:
                    for unit in range(width):
                        sums[row, unit] += weights[at + unit] * signal + weights[at + width + unit]
        for unit in range(width):
            for row in range(np.uint64(rows)):
                units[unit, np.uint64(first) + row] = sums[row, unit]


@kernel("float64[:, ::1], const float64[], float64[:, ::1]")
def add_layer(
    inputs: NDArray[np.float64], weights: NDArray[np.float64], units: NDArray[np.float64]
) -> None:
    """Add to `units` the weighted inputs, one after the other. Both are (unit, row)."""
    outputs, rows = units.shape
    for start in range(0, rows, 256):
        for output in range(outputs):
            sums = units[output, start : start + 256]
            own, done = weights[output::outputs], len(inputs) // 4 * 4
            # Four at a time, which spares loads and stores, and keeps the order of the sum.
            for at in range(0, done, 4):
                first, second = inputs[at, start:], inputs[at + 1, start:]
                third, fourth = inputs[at + 2, start:], inputs[at + 3, start:]
                a, b, c, d = own[at], own[at + 1], own[at + 2], own[at + 3]
                for row in range(len(sums)):
                    total = sums[row] + a * first[row] + b * second[row]
                    sums[row] = total + c * third[row] + d * fourth[row]
            for at in range(done, len(inputs)):
                weight, signal = own[at], inputs[at, start:]
                for row in range(len(sums)):
                    sums[row] += weight * signal[row]
