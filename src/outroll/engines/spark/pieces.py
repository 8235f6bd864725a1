"""How rows and summaries travel through Spark: as pieces of bytes under a key.

Spark handles one piece as fast as one row, and a piece holds hundreds. Pieces carry their origin,
so a task gets them in the same order however often it, or any task before it, is retried.
"""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from outroll.machine.threads import single_threaded
from outroll.stats.tally.entries import QUANTITIES, Entries
from outroll.stats.tally.tally import Array
from outroll.tables.cells import arrow

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

# Under this key travels the checksum of the rows that went into a job, through all its stages.
CHECKSUM_KEY = -2
_SCHEMA = "key long, origin long, data binary"
# Spark hands Python 10,000 pieces at a time.
_PIECE_BYTES = 4096
_TYPES = {"is_positive": np.bool_, "score": np.float64, "flag": np.bool_} | QUANTITIES

# Named as in `_TYPES`; a score or flag has its model's number after the name.
Records = dict[str, Array]


class Parcel(NamedTuple):
    """Bytes on their way out of a task: piece i has `keys[i]` and stops at `ends[i]`."""

    keys: Array
    ends: Array
    data: Array

    @staticmethod
    def of_rows(keys: Array, sizes: Array, columns: Records) -> "Parcel":
        """The first `sizes[0]` rows go under `keys[0]`, and so on."""
        records = np.empty(sizes.sum(), _record_type(columns))
        for name, values in columns.items():
            records[name] = values
        key_ends, step = np.cumsum(sizes), math.ceil(_PIECE_BYTES / records.itemsize)
        ends = np.union1d(key_ends[key_ends > 0], np.arange(step, len(records), step))
        piece_keys = keys[np.searchsorted(key_ends, ends)]
        return Parcel(piece_keys, ends * records.itemsize, records.view(np.uint8))

    @staticmethod
    def of_object(key: int, value: Any) -> "Parcel":
        data = np.frombuffer(pickle.dumps(value), np.uint8)
        return Parcel(np.array([key]), np.array([len(data)]), data)


Work = Callable[[int, Iterator[pa.RecordBatch]], Iterable[Parcel]]


def transform(frame: "DataFrame", work: Work) -> "DataFrame":
    """The pieces that `work(number, batches)` makes of each partition."""
    return frame.mapInArrow(partial(run_task, work), _SCHEMA)


def transform_checked(pieces: "DataFrame", work: Work) -> "DataFrame":
    """Like `transform`, but checksums are passed on, and `work` does not see them."""
    return transform(pieces, partial(_passing_checksums, work))


def _passing_checksums(
    work: Work, partition: int, batches: Iterator[pa.RecordBatch]
) -> Iterator[Parcel]:
    checksums: list[int] = []

    def others() -> Iterator[pa.RecordBatch]:
        for batch in batches:
            is_checksum = arrow.to_numpy(batch["key"]) == CHECKSUM_KEY
            if is_checksum.any():
                found = batch["data"].filter(arrow.from_numpy(is_checksum))
                checksums.extend(map(pickle.loads, found.to_pylist()))
                batch = batch.filter(arrow.from_numpy(~is_checksum))
            yield batch

    yield from work(partition, others())
    if checksums:
        yield Parcel.of_object(CHECKSUM_KEY, sum(checksums))


def exchange(pieces: "DataFrame", partitions: int) -> "DataFrame":
    """Bring each key's pieces together. Keys are hashed, so Spark samples nothing."""
    return pieces.repartition(max(partitions, 1), "key").sortWithinPartitions("key", "origin")


def collect(pieces: "DataFrame") -> list[Any]:
    """The objects, by key and then by origin."""
    return collect_checked(pieces)[0]


def collect_checked(pieces: "DataFrame") -> tuple[list[Any], int]:
    """The objects, and the checksum of the rows that they were made from."""
    rows = sorted(pieces.collect(), key=itemgetter(0, 1))
    objects = [pickle.loads(row.data) for row in rows if row.key != CHECKSUM_KEY]
    return objects, sum(pickle.loads(row.data) for row in rows if row.key == CHECKSUM_KEY)


def objects_by_key(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, Iterator[Any]]]:
    pieces = (piece for batch in batches for piece in batch.to_pylist())
    for key, same in groupby(pieces, itemgetter("key")):
        yield key, (pickle.loads(piece["data"]) for piece in same)


def rows_by_key(
    batches: Iterable[pa.RecordBatch], names: Sequence[str]
) -> Iterator[tuple[int, Iterator[Records]]]:
    """Each stretch of pieces with one key, as chunks of rows. `names` are those they went with."""
    record_type = _record_type(names)
    for key, same in groupby(_stretches(batches), itemgetter(0)):
        chunks = (data.view(record_type) for _, data in same)
        yield key, ({name: records[name].copy() for name in names} for records in chunks)


def entries_of(columns: Records) -> Entries:
    return Entries(columns["is_positive"], {n: columns[n] for n in QUANTITIES if n in columns})


def _record_type(names: Iterable[str]) -> np.dtype[np.void]:
    return np.dtype([(name, _TYPES[name.rstrip("0123456789")]) for name in sorted(names)])


def _stretches(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, Array]]:
    for batch in filter(len, batches):
        keys, pieces = arrow.to_numpy(batch["key"]), batch["data"].cast(pa.large_binary())
        _, offsets, data = pieces.buffers()
        starts = np.frombuffer(offsets, np.int64)[pieces.offset :]
        for first, last in pairwise([0, *np.flatnonzero(np.diff(keys)) + 1, len(keys)]):
            yield int(keys[first]), np.frombuffer(data, np.uint8)[starts[first] : starts[last]]


def run_task(work: Work, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    from pyspark import TaskContext

    task = TaskContext.get()
    assert task is not None
    origin = task.partitionId() << 32
    with single_threaded():  # Spark runs a task on every core already.
        for keys, ends, data in work(task.partitionId(), iter(batches)):
            offsets = np.concatenate([[0], ends]).astype(np.int32)
            buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
            columns = {
                "key": arrow.from_numpy(keys.astype(np.int64)),
                "origin": arrow.from_numpy(origin + np.arange(len(keys), dtype=np.int64)),
                "data": pa.Array.from_buffers(pa.binary(), len(keys), buffers),
            }
            origin += len(keys)
            yield pa.RecordBatch.from_arrays(list(columns.values()), names=list(columns))
