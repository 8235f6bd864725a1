"""The list as a table in a database: plain names, true types, and what made it when."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from outroll.messages.errors import Finding
from outroll.model.call_list.control_group import GROUP
from outroll.model.call_list.scored_columns import LABELS, PROBABILITIES, class_values
from outroll.model.features import NumberFeature
from outroll.model.file.model_file import describe_feature, lexicons_of
from outroll.model.trained import TrainedModel
from outroll.tables.cells import arrow
from outroll.tables.databases.columns import UTC_TIME
from outroll.tables.names import matching
from outroll.tables.table import Table
from outroll.tables.write.database_output import TRIAL_GROUP, plain_name

_NAMES = {PROBABILITIES: "probability", LABELS: "label", GROUP: TRIAL_GROUP}
_RANK, _FINGERPRINT, _TIME = "list_rank", "model_fingerprint", "scored_at"


def fingerprint(model: TrainedModel) -> str:
    """Of all that makes its scores, so it is the same before and after the model is saved."""
    scorer = model._scorer
    predictor, arrays = scorer.predictor.save()
    calibration = scorer.calibration and vars(scorer.calibration)
    facts = [model.positive, list(map(describe_feature, scorer.features)), predictor, calibration]
    arrays |= lexicons_of(scorer.features)
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].astype("<f8").tobytes())
    return digest.hexdigest()[:16]


def with_numbers(model: TrainedModel, own: pa.Table, as_read: Table) -> pa.Table:
    """SQL would compare a text file's amounts as text, in which 9 is more than 10."""
    for feature in model._scorer.features:
        if not isinstance(feature, NumberFeature) or feature.kind == "text":
            continue
        for name in matching(feature.column, own.column_names):
            if arrow.is_text(own[name].type):
                numbers = arrow.from_numpy(feature.read(as_read, name) * feature.divisor)
                own = own.set_column(own.column_names.index(name), name, numbers)
    return own


class DatabaseTable:
    def __init__(self, model: TrainedModel, is_ranked: bool) -> None:
        self._model, self._is_ranked = model, is_ranked
        self._classes = pa.array(class_values(model))
        self.fingerprint = fingerprint(model)
        self._time = datetime.now(UTC).replace(microsecond=0)
        self.findings: list[Finding] = []

    def of(self, tables: Iterable[pa.Table], carried: Sequence[str]) -> Iterator[pa.Table]:
        """Each table starts with the `carried` columns, which are known once the first is made."""
        names: list[str] = []
        for table in tables:
            headings, rows = table.column_names, len(table)
            words = arrow.from_texts([self._model.positive, self._model.negative])
            labels = self._classes.take(pc.index_in(table[LABELS], words))
            table = table.set_column(headings.index(LABELS), LABELS, labels)
            if self._is_ranked:  # A table has no order. The best rows come in one piece.
                table = table.append_column(_RANK, arrow.from_numpy(np.arange(1, rows + 1)))
            table = table.append_column(_FINGERPRINT, pa.repeat(self.fingerprint, rows))
            table = table.append_column(_TIME, pa.repeat(pa.scalar(self._time, UTC_TIME), rows))
            names = names or self._names(carried, table.column_names[len(carried) :])
            yield table.rename_columns(names)

    def _names(self, carried: Sequence[str], added: Sequence[str]) -> list[str]:
        ours = [_NAMES.get(heading) or plain_name(heading) for heading in added]
        theirs: list[str] = []
        for heading in carried:
            name = plain = plain_name(heading)
            stem, number = f"{plain}_earlier" if plain in ours else plain, 1
            while name in ours or name in theirs:
                name, number = stem if number == 1 else f"{stem}_{number}", number + 1
            if name != plain:
                self.findings.append(Finding("renamed-column", column=heading, new_column=name))
            theirs.append(name)
        return [*theirs, *ours]
