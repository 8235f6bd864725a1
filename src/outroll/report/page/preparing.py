"""Under a bound on memory, the charts are compiled before any row is read."""

import subprocess
import sys
from contextlib import suppress

_PROGRAM = "from outroll.report.charts.kit import chart_kit; chart_kit()"


def prepare_charts() -> None:
    """Fills the cache from another process. The first page would take 170 MB, and keep them.

    If that fails, the page compiles them itself.
    """
    from outroll.report.charts.kit import kit_path

    with suppress(OSError):
        if (path := kit_path()) and not path.exists():
            subprocess.run([sys.executable, "-P", "-c", _PROGRAM], capture_output=True, check=False)
