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
            for source in range(len(inputs)):
                weight, signal = weights[source * outputs + output], inputs[source, start:]
                for row in range(len(sums)):
                    sums[row] += weight * signal[row]
