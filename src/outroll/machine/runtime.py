"""The Visual C++ runtime, which Numba and LightGBM need on Windows and do not bring."""

import ctypes
import platform
from importlib.util import find_spec
from pathlib import Path


def lend_runtime() -> None:
    """scikit-learn's wheel has a copy, and Windows finds any library that is already loaded."""
    if platform.system() != "Windows" or not (spec := find_spec("sklearn")) or not spec.origin:
        return
    for copy in sorted(Path(spec.origin).with_name(".libs").glob("*.dll")):
        try:
            ctypes.CDLL(copy.name)  # The computer's own may be newer.
        except OSError:
            ctypes.CDLL(str(copy))
