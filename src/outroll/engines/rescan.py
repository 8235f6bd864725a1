"""Questions that come after an engine has let go of its rows, answered by reading them again."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

import numpy as np

from outroll.engines.base import Archive, Engine
from outroll.engines.passes.examples import Example, ExampleRows, join_examples, sample_places
from outroll.engines.passes.grade_sums import GradeSums
from outroll.engines.passes.rows import Rows
from outroll.engines.survey import Survey, checksum
from outroll.machine.threads import Result
from outroll.messages.errors import InputError
from outroll.messages.message import Message, Said
from outroll.stats.tally.tally import Amounts, Array, Tally, added
from outroll.tables.cells.categories import category_key
from outroll.tables.table import Table

_ByModel = dict[str, list[Example]]


class Scanner(ABC):
    """An input as a sequence of partitions, each of which can be read in batches."""

    name: str
    can_be_pickled: bool = False
    # The refusal, if a scan of every column would take more memory than there is.
    too_wide: InputError | None = None

    @abstractmethod
    def scan(
        self, columns: Sequence[str] | None, work: Callable[[int, Iterator[Table]], Result]
    ) -> list[Result]:
        """`work(number, batches)` for each partition in order, perhaps in other processes."""

    def spell_places(self, message: Said) -> Said:
        """Complete what `Table.where` said during the last scan, if it could not know enough."""
        return message


class Checker(Protocol):
    """Turns a batch into checked rows. It can be pickled."""

    @property
    def id_column(self) -> str | None: ...

    @property
    def columns(self) -> list[str]: ...

    def rows(self, batch: Table) -> Rows: ...


class Rescanner:
    def __init__(
        self,
        scanner: Scanner,
        checker: Checker,
        surveys: Sequence[Survey],
        group_keys: dict[str, str],
    ) -> None:
        """`surveys` are those of the partitions; `group_keys` go by the names to be shown."""
        self.survey, self.group_keys = Survey.join(surveys), group_keys
        self._scanner: Scanner | None = scanner
        self._checker, self._sizes = checker, [survey.rows() for survey in surveys]
        self._splits: dict[tuple[str | None, str, float], Amounts] = {}
        self._examples: dict[bool, _ByModel] = {}

    def __getstate__(self) -> dict[str, Any]:
        is_kept = self._scanner is not None and self._scanner.can_be_pickled
        return vars(self) if is_kept else vars(self) | {"_scanner": None}

    def __deepcopy__(self, _: Any) -> "Rescanner":
        return self  # A copy stays in this process, and so can share even a live connection.

    def split_at(self, group: str | None, model: str, threshold: float) -> Amounts:
        if (key := (group, model, threshold)) not in self._splits:
            passes = self._scan(self._checker.columns, partial(_split, group, model, threshold))
            self._splits[key] = added([split for one in passes for split in one.result])
        return self._splits[key]

    def examples(self, model: str, features: bool) -> list[Example]:
        """One pass finds those of all models."""
        if features not in self._examples:
            self._examples[features] = self._find_examples(features)
        return list(self._examples[features][model])

    def _find_examples(self, features: bool) -> _ByModel:
        if features and self._scanner and self._scanner.too_wide:
            raise self._scanner.too_wide
        named = [*self._checker.columns, *filter(None, [self._checker.id_column])]
        wanted, sizes = sample_places(self.survey.rows()), self._sizes
        # Spark may cut the input differently this time; the first try then tells where.
        for _ in range(2):
            find = partial(_find, wanted, [0, *accumulate(sizes)], features)
            passes = self._scan(None if features else named, find)
            expected, sizes = sizes, [one.kept for one in passes]
            if sizes == expected:
                break
        found: _ByModel = {}
        for one, start in zip(passes, accumulate([0, *(p.read for p in passes)]), strict=False):
            for model, some in one.result.items():
                found[model] = join_examples(found.get(model, []), some, start)
        return found

    def _scan(self, columns: Sequence[str] | None, work: Callable[..., Any]) -> list["_Pass"]:
        if self._scanner is None:
            raise InputError("rows-not-pickled")
        try:
            passes = self._scanner.scan(columns, partial(_visit, self._checker, work))
        except InputError as error:
            raise _changed(self._scanner, error.reason) from None
        if (sum(one.checksum for one in passes) - self.survey.checksum) % 2**64:
            raise _changed(self._scanner, None)
        return passes


def _changed(scanner: Scanner, cause: Message | None) -> InputError:
    if_query = None if scanner.can_be_pickled else Message("rows-changed.query")
    return InputError(
        "rows-changed", file=scanner.name, are_gone=bool(cause), cause=cause, if_query=if_query
    )


@dataclass
class StreamedEngine(Engine):
    """All rows, or those of the group with this key, of an input that is not kept in memory."""

    rescanner: Rescanner
    group: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self.census = self.rescanner.survey.censuses[self.group]

    def groups(self) -> dict[str, Engine]:
        return {name: replace(self, group=key) for name, key in self.rescanner.group_keys.items()}

    def grade_sums(self) -> GradeSums | None:
        return self.rescanner.survey.grades.get(self.group)

    def archive(self, model: str) -> Archive:
        return _Rescanned(self.name, partial(self.rescanner.split_at, self.group, model))

    def examples(self) -> Callable[[str, bool], list[Example]]:
        return self.rescanner.examples


@dataclass(frozen=True)
class _Rescanned:
    engine: str
    split_at: Any

    def whole_tally(self) -> Tally:
        raise InputError("rows-not-in-memory", engine_word=self.engine)


@dataclass
class _Pass:
    """Over one partition. `read` counts all its rows and `kept` those that passed the checks."""

    read: int = 0
    kept: int = 0
    checksum: int = 0
    result: Any = None


class _Batch(NamedTuple):
    rows: Rows
    read_before: int
    kept_before: int


def _visit(
    checker: Checker,
    work: Callable[[int, Iterator[_Batch]], Any],
    partition: int,
    tables: Iterator[Table],
) -> _Pass:
    done = _Pass()

    def batches() -> Iterator[_Batch]:
        for table in tables:
            rows = checker.rows(table)
            done.checksum += checksum(rows)
            yield _Batch(rows, done.read, done.kept)
            done.read, done.kept = done.read + len(table), done.kept + len(rows)

    done.result = work(partition, batches())
    return done


def _split(
    group: str | None, model: str, threshold: float, _: int, batches: Iterable[_Batch]
) -> list[Amounts]:
    """A list of one, or of none for an empty partition."""
    splits = []
    for rows in (batch.rows for batch in batches):
        if group is not None and rows.groups is not None:
            is_wanted = np.array([category_key(name) == group for name in rows.groups.names], bool)
            rows = rows.take(is_wanted[rows.groups.codes])
        flagged = rows.scores[model] >= threshold
        splits.append(rows.entries.totals_of(flagged, ~flagged))
    return [added(splits)] if splits else []


def _find(
    wanted: Array, starts: list[int], features: bool, partition: int, batches: Iterable[_Batch]
) -> _ByModel:
    """`wanted` are the sample's places among the kept rows; `starts` those of the partitions."""
    found: _ByModel = {}
    for rows, read_before, kept_before in batches:
        places = wanted - starts[min(partition, len(starts) - 1)] - kept_before
        some = ExampleRows(rows, places[(places >= 0) & (places < len(rows))])
        for model in rows.scores:
            found[model] = join_examples(found.get(model, []), some(model, features), read_before)
    return found
