"""What an export gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from outroll.frozen import Frozen, to_json
from outroll.messages.message import Message


@dataclass(frozen=True)
class Export(Frozen):
    """The SQL, and what it is. `str()` gives the sentences that start its header."""

    sql: str = field(repr=False)
    dialect: str
    learner: str
    exact: bool  # or else it is the model's companion
    auc: float | None  # of the SQL, on the held-out rows
    model_auc: float | None
    disagreement: float  # of those that it or the model flags, the share that only one does
    threshold: float  # the SQL's own
    columns: list[str]  # that it reads
    added_columns: list[str]
    unusable_columns: list[str]  # that the model reads, and SQL cannot
    _summary: tuple[Message, ...] = field(default=(), repr=False)
    saved: Path | None = None

    def __str__(self) -> str:
        return "\n".join(map(str, self._summary))

    def to_dict(self) -> dict[str, Any]:
        facts = {name: one for name, one in vars(self).items() if not name.startswith("_")}
        return {"schema": 1} | to_json(facts) | {"saved": self.saved and str(self.saved)}
