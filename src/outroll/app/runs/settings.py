"""What the user has said on a run's form. The names are those of the stored manifest."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from outroll.tables.options import ReadOptions

Form = Mapping[str, list[str]]

_OF_THE_FILE = ("delimiter", "decimal", "dates", "encoding", "no_header", "missing")
OF_READING = ("sheet", "table", "query", *_OF_THE_FILE, "hidden")
OF_ORDERS = ("id", "date", "amount", "within")
_AMOUNTS = ("earning", "cost", "fixed_cost", "customers", "currency")
_OF_COLUMNS = ("scores", "lower", "as_it_is", "ignore", "keep", "category")
_SWITCHES = ("no_header", "is_orders", "has_scores", "drop_missing")
_BUILDS_ON = {
    "label": ["has_scores"],
    **{name: ["label"] for name in ("positive", "positive_typed", "negative", "drop_missing")},
    "scores": ["has_scores", "label", "scores"],
    "treated": ["treatment"],
}


@dataclass(frozen=True)
class Settings:
    """Texts are as typed, and empty where nothing is said. None leaves it to a proposal."""

    sheet: str = ""
    # Of a database, one or the other.
    table: str = ""
    query: str = ""
    delimiter: str = ""
    decimal: str = ""
    dates: str = ""
    encoding: str = ""
    no_header: bool = False
    missing: str = ""  # parted by semicolons
    hidden: str = ""

    # A list of orders becomes a table of customers first.
    is_orders: bool | None = None
    id: str | None = None
    date: str | None = None
    amount: str | None = None
    within: str = "90"

    has_scores: bool | None = None
    label: str | None = None
    positive: str | None = None
    negative: str | None = None
    drop_missing: bool | None = None
    scores: list[str] | None = field(default=None, hash=False)
    lower: list[str] = field(default_factory=list, hash=False)
    # Scores that seem to run the other way, and are to be judged as ticked all the same.
    as_it_is: list[str] = field(default_factory=list, hash=False)
    grade: str = ""
    reference: str = ""
    # For each column that holds the label's own two answers as codes, those in their order.
    order: list[str] = field(default_factory=list, hash=False)
    ignore: list[str] = field(default_factory=list, hash=False)
    keep: list[str] = field(default_factory=list, hash=False)
    category: list[str] = field(default_factory=list, hash=False)
    treatment: str = ""
    treated: str | None = None

    # Four counts take the place of a table.
    is_matrix: bool = False
    tp: str = ""
    fn: str = ""
    fp: str = ""
    tn: str = ""

    earning: str = ""
    earning_column: str = ""
    cost: str = ""
    cost_column: str = ""
    fixed_cost: str = ""
    customers: str = ""
    currency: str = ""

    hold_out: str = ""  # a share, "random", "folds", "latest:COLUMN", "sheet:NAME" or "table:NAME"
    gap: str = ""
    by: str = ""
    weight: str = ""
    cluster: str = ""
    effort: str = ""
    threshold: str = ""

    top: str = ""
    control: str = ""
    anyway: bool = False
    period: str = ""

    @staticmethod
    def load(stored: Mapping[str, Any]) -> "Settings":
        return Settings(**{f.name: stored[f.name] for f in fields(Settings) if f.name in stored})

    @property
    def reading_keywords(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in OF_READING}
        given["missing"] = [word.strip() for word in self.missing.split(";") if word.strip()]
        return {name: value for name, value in given.items() if value}

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(**self.reading_keywords)

    @property
    def split_by(self) -> str:
        way, _, column = self.hold_out.partition(":")
        return column if way == "latest" else ""

    @property
    def arms(self) -> str:
        """As `treatment` takes it."""
        has_value = self.treatment and self.treated
        return f"{self.treatment}={self.treated}" if has_value else self.treatment

    @property
    def orders_of_scores(self) -> list[str]:
        return [one for one in self.order if one.partition("=")[0] in (self.scores or ())]

    @property
    def digest(self) -> str:
        """A tab says which one it has seen, and so learns of a change in another."""
        return hashlib.sha256(ascii(self).encode()).hexdigest()[:16]

    def without_judging(self) -> "Settings":
        """Less what has no say in how the table is read, split and learnt from."""
        blank: dict[str, Any] = dict.fromkeys((*_AMOUNTS, "effort", "threshold"), "")
        ignore = [column for column in self.ignore if column in (*self.keep, *self.category)]
        return replace(self, ignore=ignore, **blank)

    def confirming(self, shown: "Settings", answers: list[str]) -> "Settings":
        """With those of the form's proposals that these answers build on."""
        names = proposals_under(answers)
        said = self.answered(f"label={shown.label}") if "label" in names and shown.label else self
        return replace(said, **{name: getattr(shown, name) for name in names})

    def answered(self, answer: str) -> "Settings":
        """After one change, "setting=value". A list gains the value, and "not_" takes it out."""
        name, _, value = answer.partition("=")
        if name == "positive_typed" and value.strip():
            name, value = "positive", value.strip()
        elif name == "also_missing":
            name, value = "missing", f"{self.missing}; {value}".lstrip("; ")
        elif name == "query":
            value = value.strip()
        if (setting := name.removeprefix("not_")) in _OF_COLUMNS:
            others = [column for column in getattr(self, setting) or () if column != value]
            return self._with(setting, others + [value] * (name == setting))
        if name not in _TYPED and name not in _SWITCHES:
            return self
        return self._with(name, value == "yes" if name in _SWITCHES else value)

    def _with(self, name: str, value: Any) -> "Settings":
        """What was said of the old value says nothing of the new one."""
        if value == getattr(self, name):
            return self
        changes: dict[str, Any] = {name: value}
        match name:
            case "sheet" | "table" | "query":
                return replace(self._for_other_rows(), **changes)
            case "is_orders":
                reading = {name: getattr(self, name) for name in OF_READING}
                return replace(self._for_other_rows(), **reading, **changes)
            case "label":
                changes |= {"positive": None, "negative": None, "drop_missing": None}
                changes["as_it_is"] = []
            case "positive":
                changes["as_it_is"] = []
            case "treatment":
                changes["treated"] = None
            case "has_scores":
                changes["scores"] = self.scores or None
            case "decimal":  # A column of amounts may show only now.
                changes["amount"] = self.amount or None
            case "keep" | "ignore":
                other = "keep" if name == "ignore" else "ignore"
                changes[other] = [column for column in getattr(self, other) if column not in value]
        return replace(self, **changes)

    def _for_other_rows(self) -> "Settings":
        """A column that she has unticked stays so, if the other sheet has it too."""
        kept = (*_OF_THE_FILE, *_AMOUNTS, "ignore", "effort", "top", "control", "within")
        return Settings(**{name: getattr(self, name) for name in kept})

    def with_orders_of(self, model: "Settings") -> "Settings":
        return replace(self, is_orders=True, **{name: getattr(model, name) for name in OF_ORDERS})


_TYPED = {one.name for one in fields(Settings) if one.type in (str, str | None)}


def answers_in(form: Form) -> list[str]:
    """A form sends only what has changed: as fields, or in their order as `answer`."""
    return [
        value if name == "answer" else f"{name}={value}"
        for name, values in form.items()
        if name not in ("seen", "start")
        for value in values
    ]


def proposals_under(answers: list[str]) -> set[str]:
    names = (answer.partition("=")[0].removeprefix("not_") for answer in answers)
    return {proposal for name in names for proposal in _BUILDS_ON.get(name, ())}
