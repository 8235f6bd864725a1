"""A rename that outlasts a virus scanner, which on Windows holds each new file for a moment."""

import time
from pathlib import Path

_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def rename(made: Path, place: Path) -> Path:
    """Replaces what is at `place`."""
    for seconds in _WAITS:
        try:
            return made.replace(place)
        except PermissionError:
            time.sleep(seconds)
    return made.replace(place)
