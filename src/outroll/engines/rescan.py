"""Questions that come after an engine has let go of its rows, answered by reading them again."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from outroll.core.tally import Array, class_totals
from outroll.engines.base import MISTAKES_SHOWN, SAMPLE_SHOWN, Engine, Example
from outroll.engines.rows import Rows
from outroll.engines.survey import Survey, checksum
from outroll.errors import InputError
from outroll.tables.table import Table
from outroll.tables.values.categories import category_key

Result = TypeVar("Result")


class Scanner(ABC):
    """An input as a sequence of partitions, each of which can be read in batches."""

    name: str

    @abstractmethod
    def scan(
        self, columns: Sequence[str] | None, work: Callable[[int, Iterator[Table]], Result]
    ) -> list[Result]:
        """`work(number, batches)` for each partition in order, perhaps in other processes."""

    def check_room_for_all_columns(self) -> None:  # noqa: B027  Most have no limit.
        """Refuses if a scan of every column would take more memory than there is."""

    def spell_places(self, text: str) -> str:
        """Complete what `Table.where` said during the last scan, if it could not know enough."""
        return text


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
        self._scanner, self._checker = scanner, checker
        self._sizes = [survey.rows for survey in surveys]
        self._splits: dict[tuple[str | None, str, float], Array] = {}
        self._examples: dict[tuple[str | None, bool], dict[str, list[Example]]] = {}

    def split_at(self, group: str | None, model: str, threshold: float) -> Array:
        if (key := (group, model, threshold)) not in self._splits:
            passes = self._scan(self._checker.columns, group, partial(_split, model, threshold))
            splits = [split for one in passes for split in one.result]
            self._splits[key] = np.sum(splits, axis=0)
        return self._splits[key].copy()

    def examples(self, group: str | None, model: str, features: bool) -> list[Example]:
        """One pass finds those of all models."""
        if (group, features) not in self._examples:
            self._examples[group, features] = self._find_examples(group, features)
        return list(self._examples[group, features][model])

    def _find_examples(self, group: str | None, features: bool) -> dict[str, list[Example]]:
        if features:
            self._scanner.check_room_for_all_columns()
        id_column = self._checker.id_column
        columns = None if features else [*self._checker.columns, *filter(None, [id_column])]
        wanted = np.unique(np.arange(SAMPLE_SHOWN) * self.survey.rows[group] // SAMPLE_SHOWN)
        sizes = [rows[group] for rows in self._sizes]
        # Spark may cut the input differently this time; the first try then tells where.
        for _ in range(2):
            finder = _Finder(wanted, [0, *accumulate(sizes)], id_column, features)
            passes = self._scan(columns, group, finder)
            expected, sizes = sizes, [one.kept for one in passes]
            if sizes == expected:
                break
        found: _Found = {}
        for one, start in zip(passes, accumulate([0, *(p.read for p in passes)]), strict=False):
            for key, some in one.result.items():
                _keep(found, key, [(start + row, example) for row, example in some])
        return {
            model: [
                example if id_column else replace(example, id=f"row {row + 1}")
                for reason in ("highest negative", "lowest positive", "sample")
                for row, example in found.get((model, reason), ())
            ]
            for model in self.survey.censuses[None].ranges
        }

    def _scan(
        self, columns: Sequence[str] | None, group: str | None, work: Callable[..., Any]
    ) -> list["_Pass"]:
        problem = f"The rows of {self._scanner.name} have changed since they were evaluated"
        remedy = "They are too many to keep, and were needed once more. Evaluate again."
        try:
            passes = self._scanner.scan(columns, partial(_visit, self._checker, group, work))
        except InputError as error:
            raise InputError(f"{problem}, or are gone. {error} {remedy}") from None
        if (sum(one.checksum for one in passes) - self.survey.checksum) % 2**64:
            raise InputError(f"{problem}. {remedy}")
        return passes


class StreamedEngine(Engine):
    """All rows, or those of the group with this key, of an input that is not kept in memory."""

    def __init__(self, rescanner: Rescanner, group: str | None) -> None:
        self.rescanner, self.group = rescanner, group
        self.census = rescanner.survey.censuses[group]
        self.group_keys = rescanner.group_keys if group is None else {}

    def split_at(self, model: str, threshold: float) -> Array:
        return self.rescanner.split_at(self.group, model, threshold)

    def examples(self, model: str, features: bool) -> list[Example]:
        return self.rescanner.examples(self.group, model, features)


@dataclass
class _Pass:
    """Over one partition. `read` counts all its rows and `kept` those that were worked on."""

    read: int = 0
    kept: int = 0
    checksum: int = 0
    result: Any = None


class _Batch(NamedTuple):
    rows: Rows
    table: Table
    read_before: int
    kept_before: int


def _visit(
    checker: Checker,
    group: str | None,
    work: Callable[[int, Iterator[_Batch]], Any],
    partition: int,
    tables: Iterator[Table],
) -> _Pass:
    done = _Pass()

    def batches() -> Iterator[_Batch]:
        for table in tables:
            rows = checker.rows(table)
            done.checksum += checksum(rows)
            groups, rows = rows.groups, replace(rows, groups=None)
            if group is not None and groups is not None:
                is_wanted = np.array([category_key(name) == group for name in groups.names], bool)
                rows = rows.take(is_wanted[groups.codes])
            yield _Batch(rows, table, done.read, done.kept)
            done.read, done.kept = done.read + len(table), done.kept + len(rows)

    done.result = work(partition, batches())
    return done


def _split(model: str, threshold: float, _: int, batches: Iterable[_Batch]) -> list[Array]:
    """A list of one, or of none for an empty partition."""
    splits = []
    for rows in (batch.rows for batch in batches):
        flagged = rows.scores[model] >= threshold
        sides = rows.take(flagged), rows.take(~flagged)
        splits.append(
            np.stack([class_totals(s.is_positive, s.weights, s.counts) for s in sides], -1)
        )
    return [np.sum(splits, axis=0)] if splits else []


# By model and reason: examples, each with its row's number.
_Found = dict[tuple[str, str], list[tuple[int, Example]]]
_SIGNS = {"highest negative": -1, "lowest positive": 1}


def _keep(found: _Found, key: tuple[str, str], later: list[tuple[int, Example]]) -> None:
    kept = found.setdefault(key, [])
    kept += later
    if sign := _SIGNS.get(key[1]):
        kept.sort(key=lambda numbered: sign * numbered[1].score)
        del kept[MISTAKES_SHOWN:]


@dataclass(frozen=True)
class _Finder:
    """`wanted` are the sample's places among the kept rows; `starts` those of the partitions."""

    wanted: Array
    starts: list[int]
    id_column: str | None
    features: bool

    def __call__(self, partition: int, batches: Iterable[_Batch]) -> _Found:
        found: _Found = {}
        start = self.starts[min(partition, len(self.starts) - 1)]
        for batch in batches:
            rows, sample = batch.rows, self.wanted - start - batch.kept_before
            sample = sample[(sample >= 0) & (sample < len(rows))]
            for model in rows.scores:
                chosen = {r: _mistakes(rows, model, r, found.get((model, r), [])) for r in _SIGNS}
                for reason, index in (chosen | {"sample": sample}).items():
                    if len(index):
                        _keep(found, (model, reason), self._describe(batch, model, reason, index))
        return found

    def _describe(
        self, batch: _Batch, model: str, reason: str, index: Array
    ) -> list[tuple[int, Example]]:
        shown = batch.rows.take(index)
        assert shown.table_rows is not None
        table = batch.table.take(shown.table_rows)
        ids = table.texts(self.id_column) if self.id_column else [None] * len(index)
        others = [c for c in table.columns if c != self.id_column] if self.features else []
        texts = {column: table.texts(column) for column in others}
        return [
            (
                batch.read_before + int(row),
                Example(
                    reason,
                    ids[i] or "",
                    bool(shown.is_positive[i]),
                    float(shown.scores[model][i]),
                    {column: cells[i] for column, cells in texts.items()},
                ),
            )
            for i, row in enumerate(shown.table_rows)
        ]


def _mistakes(rows: Rows, model: str, reason: str, earlier: list[tuple[int, Example]]) -> Array:
    """The few rows of a batch that could displace the earlier ones, earliest first among ties."""
    sign, scores = _SIGNS[reason], rows.scores[model]
    among = rows.is_positive if sign > 0 else ~rows.is_positive
    if len(earlier) == MISTAKES_SHOWN:
        last = earlier[-1][1].score
        among = among & (scores < last if sign > 0 else scores > last)
    index = np.flatnonzero(among)
    values = sign * scores[index]
    if len(index) > MISTAKES_SHOWN:
        near = values <= np.partition(values, MISTAKES_SHOWN)[MISTAKES_SHOWN]
        index, values = index[near], values[near]
    return index[np.argsort(values, kind="stable")[:MISTAKES_SHOWN]]
