"""The one temporary file of the disk engine.

It has no name, so the system takes it back however the process ends. It is read rather than
mapped, since mapped pages would count as resident.
"""

import errno
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from outroll.engines.budget import size_text
from outroll.messages.errors import InputError
from outroll.stats.tally.tally import Array

# Linux caches a longer write in huge pages, which a virtual machine may have to ask its host for.
_WRITE_BYTES = 1 << 18


class SpillFile:
    def __init__(self, expected_bytes: int) -> None:
        self.size, self._expected_bytes = 0, expected_bytes
        self._position, self._end = threading.Lock(), threading.Lock()
        with self._disk_errors():
            self._file = tempfile.TemporaryFile(prefix="outroll-")  # noqa: SIM115

    def close(self) -> None:
        with suppress(OSError):  # What a full disk has left in the buffer is not wanted.
            self._file.close()

    def reserve(self, size: int) -> int:
        """The offset of that many bytes, to be written later."""
        with self._end:
            self.size += size
            return self.size - size

    def append(self, values: Array) -> int:
        offset = self.reserve(values.nbytes)
        self.write(offset, values)
        return offset

    def write(self, offset: int, values: Array) -> None:
        with self._disk_errors(), self._position:
            self._file.seek(offset)
            step = _WRITE_BYTES // values.itemsize
            for start in range(0, len(values), step):
                self._file.write(values[start : start + step].data)

    def read_into(self, offset: int, values: Array) -> None:
        with self._disk_errors(), self._position:
            self._file.seek(offset)
            if self._file.readinto(values.data) != values.nbytes:
                raise OSError(errno.EIO, "The file is shorter than what was written")

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            size = size_text(max(self._expected_bytes, self.size))
            raise InputError(
                "spill-failed",
                file=tempfile.gettempdir(),
                text=str(error.strerror),
                size_number=size,
            ) from None
