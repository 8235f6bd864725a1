"""`outroll.load`, and the model that it and `train` return."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from outroll.api.options import OPTIONS
from outroll.api.outputs.checks import check_outputs, files_named
from outroll.api.outputs.rejection import place_for
from outroll.messages.errors import Finding, InputError
from outroll.model.call_list.broken_columns import findings_of
from outroll.model.call_list.scored_columns import PROBABILITIES, class_values, score_column
from outroll.model.file import model_file
from outroll.model.novelty import Novelty
from outroll.model.trained import TrainedModel, threshold_for
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import is_spark_frame
from outroll.tables.read.reading import at_hand, open_table
from outroll.tables.write.destination import destination_of
from outroll.tables.write.output_kinds import MODEL, AnyPath, table_kind
from outroll.tables.write.writing import check_output, guarding

if TYPE_CHECKING:
    from outroll.model.call_list.options import ListOptions


def load(path: AnyPath) -> "Model":
    """Read a model that `Model.save` or `train` wrote. No code in it is run."""
    return Model(**vars(model_file.load(Path(path))))


@dataclass(frozen=True, eq=False)
class Model(TrainedModel):
    """What `train` fits and `load` reads.

    `data` is anything that `train` takes. Columns are matched by name, and others are ignored.

    >>> import numpy as np, outroll
    >>> age, luck = np.random.default_rng(0).normal(40, 10, (2, 300))
    >>> run = outroll.train({"age": age, "bought": age > luck}, "bought", learners="logistic")
    >>> run.model.predict({"age": [25, 55]})
    array([False,  True])
    """

    # Whether it met what `train` was told to require. A file does not keep this.
    _passed: bool = field(default=True, kw_only=True, repr=False)

    def predict_proba(self, data: Any, **reading: Any) -> NDArray[np.float64]:
        """Each row's probability of the positive class. Warns of values that training never met.

        `reading` takes `sheet`, `delimiter`, `decimal`, `dates`, `encoding`, `no_header`,
        `hidden`, `table` and `query`, and `missing` for further values that mean an empty cell.
        For a model of a trial, it is the probability if the row is contacted.
        """
        return self._scores(data, ReadOptions(**reading), as_chances=True)

    def predict_uplift(self, data: Any, **reading: Any) -> NDArray[np.float64]:
        """How much a contact raises each row's probability. It takes a model of a trial."""
        if not self._scorer.is_uplift:
            raise InputError("not-an-uplift-model")
        return self._scores(data, ReadOptions(**reading))

    def predict(self, data: Any, *, threshold: float | None = None, **reading: Any) -> NDArray[Any]:
        """Each row's class: the positive one where the score reaches the threshold.

        Classes such as 1 and 0 come as integers, and True and False as booleans, so that they
        compare equal to a frame's label column.
        """
        cut = threshold_for(self, threshold)
        flagged = self._scores(data, ReadOptions(**reading)) >= cut
        return np.where(flagged, *class_values(self))

    @overload
    def score(self, data: Any, out: AnyPath, **options: Any) -> list[Finding]: ...

    @overload
    def score(self, data: Any, out: None = None, **options: Any) -> Any: ...

    def score(
        self,
        data: Any,
        out: AnyPath | None = None,
        *,
        out_table: str | None = None,
        append: bool = False,
        threshold: float | None = None,
        top: int | str | None = None,
        reasons: int | None = None,
        earns: float | str | None = None,
        costs: float | str | None = None,
        value: str | Mapping[str, float | str] | None = None,
        currency: str | None = None,
        columns: str | Iterable[str] | None = None,
        control: str | float | None = None,
        seed: int = 0,
        anyway: bool = False,
        overwrite: bool = False,
        **reading: Any,
    ) -> Any:
        """`data` with its scores, like `outroll score`.

        With `out`, a workbook, a CSV or Parquet file or a table in a database is written, and the
        findings are returned.
        Without, a frame of the same library is returned, and the findings are warnings.
        A Spark frame is scored on its workers, and takes neither `out` nor `top`.

        Args:
            out_table: the table to write, where `out` is a SQLite or DuckDB file or an address.
                Only one that outroll wrote is replaced, or with `append` added to.
            top: write only the best rows, in order: a number of them, a share such as "10%", or
                "flagged" for those that reach the threshold.
            reasons: how many columns of reasons to add.
            earns, costs, value: the money, as in `evaluate`. It adds `Expected Value`, which
                then ranks the rows. Values for each row that `train` was given are kept.
            currency: shown with a workbook's sums, in place of the one that `train` was given.
            columns: the columns of `data` to write; all if not given.
            control: a share such as "10%" to keep off the list, drawn at random by `seed`. It goes
                to a sheet of its own, or to NAME.control.csv. In a frame, `Group` marks it.
            anyway: score even where a column that matters looks broken.
            overwrite: replace whatever file is at `out`, and not only an earlier table of its kind.
        """
        from outroll.model.call_list.options import ListOptions
        from outroll.model.call_list.scoring import score_file, score_into_database

        seed, money = OPTIONS["seed"].checked(seed), (value, earns, costs)
        options = ListOptions.parse(
            self, threshold, top, columns, reasons, *money, anyway, control, seed, currency, out
        )
        if out is not None and is_spark_frame(data):
            raise InputError("scoring-on-spark.out")
        if destination := destination_of(out, out_table, append, overwrite):
            read = ReadOptions(**reading)
            return score_into_database(self, data, destination, options, read).findings
        if out is not None:
            with guarding(out, table_kind(out), [*self._sources, *files_named(data)], overwrite):
                read = ReadOptions(**reading)
                return score_file(self, data, Path(out), options, read, overwrite).findings
        check_outputs({"out": out}, (), overwrite)
        frame, findings = self._scored_frame(data, options, ReadOptions(**reading))
        _warn_of(findings, stacklevel=3)
        return frame

    def save(self, path: AnyPath, *, overwrite: bool = False) -> Path:
        """Write a data-only file that `outroll.load` and `outroll score` read, and return its path.

        A model that failed a requirement goes to NAME.rejected.outroll, with a warning. So does one
        that is not better than dice, if it would replace one that is. `overwrite` lets that one
        through, and replaces a file that is no model.
        """
        check_output(path)
        place = place_for(self, Path(path), self._passed, overwrite)
        write_model(self, place.path, overwrite)
        _warn_of(place.findings(place.path), stacklevel=3)
        return place.path

    def _scored_frame(
        self, data: Any, options: "ListOptions", reading: ReadOptions
    ) -> tuple[Any, list[Finding]]:
        classes = class_values(self)
        data, reading = at_hand(data, reading)
        if is_spark_frame(data):
            from outroll.api.scoring.spark import scored_on_spark

            return scored_on_spark(self, data, options, reading, classes)
        from outroll.api.scoring.frames import scored_frame

        return scored_frame(self, data, options, reading, classes)

    def _scores(
        self, data: Any, reading: ReadOptions, as_chances: bool = False
    ) -> NDArray[np.float64]:
        data, reading = at_hand(data, reading)
        if is_spark_frame(data):
            from outroll.api.scoring.spark import probabilities_on_spark

            column = PROBABILITIES if as_chances else score_column(self)
            probabilities, findings = probabilities_on_spark(self, data, reading, column)
            _warn_of(findings, stacklevel=4)
            return probabilities
        novelty = Novelty(self._scorer.features)
        table = open_table(data, reading, needs=self.columns)
        values = self._scorer.encoded(table, novelty)
        scores = self._scorer.probabilities(values)
        _warn_of(findings_of(self._scorer, novelty), stacklevel=4)
        return self._scorer.chances(values, scores) if as_chances else scores


def write_model(model: TrainedModel, path: Path, overwrite: bool) -> None:
    with guarding(path, MODEL, model._sources, overwrite):
        model_file.save(model, path)


def _warn_of(findings: Iterable[Finding], stacklevel: int) -> None:
    for finding in findings:
        warnings.warn(f"{finding.code}: {finding.message}", stacklevel=stacklevel)
