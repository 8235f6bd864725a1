"""One change to the runs at a time, whichever thread of whichever app makes it."""

import threading
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

_MOST_SECONDS = 30


class FolderLock:
    """A thread may take it again. The system frees it if its process is killed."""

    def __init__(self, path: Path) -> None:
        # Alone, this keeps out only the threads of this app.
        self.threads = threading.RLock()
        self._file = FileLock(path, timeout=_MOST_SECONDS)

    def __enter__(self) -> None:
        with ExitStack() as unless_taken:
            unless_taken.enter_context(self.threads)
            self._file.acquire()
            unless_taken.pop_all()

    def __exit__(self, *error: object) -> None:
        try:
            self._file.release()
        finally:
            self.threads.release()
