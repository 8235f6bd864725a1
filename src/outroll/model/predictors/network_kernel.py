"""A network's later layers, compiled."""

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import kernel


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
