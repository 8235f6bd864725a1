"""The tables that `train` is given: their rows, and which columns it may learn from."""

from dataclasses import replace
from typing import Any

from outroll.api.arguments import Given
from outroll.api.inputs.control_columns import is_control_column
from outroll.api.inputs.databases import fetch_tables
from outroll.engines.passes.rows import Rows
from outroll.engines.rows.reader import read_whole
from outroll.engines.rows.request import Request
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import LeftOut, Unfit
from outroll.messages.errors import Finding, InputError
from outroll.stats.money.expected_value import known_in_hindsight, spreads_of_values
from outroll.stats.tally.arms import TREATMENT
from outroll.tables.labels.treatment import named_treatment
from outroll.tables.names import looks_like_id
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from outroll.training.design import holdout
from outroll.training.design.choosing import Choice
from outroll.training.design.wishes import Wishes
from outroll.training.features.columns import Candidates
from outroll.training.features.leaks import AndLeaks

# Why the column of each role is not learnt from, as the JSON document says it.
ROLES = {
    "label": "the label",
    "id": Unfit.AN_ID,
    "weight": "the weight",
    "cluster": "the cluster",
    "split_by": "what the split goes by",
}


class TrainingTable:
    def __init__(self, given: Given, options: Options) -> None:
        fetch_tables(given, "data", "test")
        self._given, self.reading = given, given.to(ReadOptions)
        self.table = open_table(given.data, self.reading, needs=[given.label])
        self.inputs, self._test = tuple(self.table.paths), None
        if given.test is not None:
            reading = replace(self.reading, sheet=given.test_sheet)
            self._test = open_table(given.test, reading, needs=[given.label])
            self.inputs += tuple(self._test.paths)
        self.roles = {role: self.table.find(name) for role, name in given.columns(*ROLES).items()}
        if given.treatment is not None:
            column, _ = named_treatment(str(given.treatment), self.table.columns)
            self.roles[TREATMENT] = self.table.find(column)
        self._candidates = self._candidates_as_given()
        about_arms = self._set_aside_control_groups(options)
        self._request = Request(
            labels=str(given.label),
            scores=None,
            positive=given.positive,
            negative=given.negative,
            drop_missing=given.drop_missing,
            roles={
                role: str(one) for role, one in given.columns("weight", "cluster", "by").items()
            },
            is_scored=False,
            categories=list(self._candidates.categories),
        ).with_values(options.cell_values, given.value)
        if given.treatment is not None:
            self._request = self._request.with_treatment(str(given.treatment), self.table.columns)
        self._rows, self._reader, self.findings = read_whole(self._request, self.table)
        self.findings += about_arms
        self.classes = self._reader.classes

    def design(self, wishes: Wishes) -> Choice:
        given, candidates = self._given, self._candidates
        taken = [self.roles.get(role) for role in ("label", "weight", "split_by", TREATMENT)]
        telling = [column for column in self.table.columns if column not in taken]
        traits = [*candidates.keep, *candidates.categories, *self._columns(given.by)]
        return wishes.design_for(self._rows, telling, traits, self._columns(given.id), given.seed)

    def candidates(self, design: Choice) -> Candidates:
        """Less the columns that the design takes to name a customer."""
        columns, left_out = self._candidates.columns, self._candidates.left_out
        naming = [column for column in design.naming if column in columns]
        return replace(
            self._candidates,
            columns=[column for column in columns if column not in naming],
            left_out=[*left_out, *(LeftOut(column, ROLES["cluster"]) for column in naming)],
            time=design.time,
            are_independent=self._given.random_split,
            keeps_leaks=isinstance(self._given.keep, AndLeaks),
        )

    def test_rows(self) -> tuple[Rows | None, list[Finding]]:
        if self._test is None:
            return None, []
        holdout.check_test_classes(self._test, self._given.label, self._reader.rule)
        rows, _, findings = read_whole(self._request, self._test, rule=self._reader.rule)
        return rows, [one.within("in-test-rows") for one in findings]

    def has_values_in_hindsight(self) -> bool:
        entries = self._rows.entries
        spreads = spreads_of_values(entries, entries.is_positive)
        return known_in_hindsight(spreads, entries.totals().cases) is not None

    def origin(self, design: Choice, split: Any) -> dict[str, Any]:
        roles = "by", "label", "weight", "cluster", TREATMENT
        titles = {role: self._reader.titles.get(role) for role in roles}
        titles["cluster"] = titles["cluster"] or design.design.cluster
        titles |= {"treated": self._reader.treatment.treated} if self._reader.treatment else {}
        return {"file": self.table.name, "split": split, **titles}

    def _set_aside_control_groups(self, options: Options) -> list[Finding]:
        wanted, has_trial = self._candidates, TREATMENT in self.roles
        marking = [
            column
            for column in wanted.columns
            if column not in (*wanted.keep, *wanted.categories)
            and is_control_column(self.table, column)
        ]
        if marking and options.values is not None and not has_trial:
            raise InputError("control-group.unsettled", column=marking[0])
        if isinstance(self._given.keep, AndLeaks):
            return [Finding("control-group.kept", column=column) for column in marking]
        self._candidates = replace(
            wanted,
            columns=[column for column in wanted.columns if column not in marking],
            left_out=[*wanted.left_out, *(LeftOut(one, Unfit.THE_CONTACT) for one in marking)],
        )
        key = "control-group.second" if has_trial else "control-group"
        return [Finding(key, column=column) for column in marking]

    def _columns(self, names: Any) -> list[str]:
        given: Any = [names] if isinstance(names, str | int) else names or ()
        return [self.table.find(name) for name in given]

    def _candidates_as_given(self) -> Candidates:
        given, label = self._given, self.roles["label"]
        ignore, keep, category = map(self._columns, (given.ignore, given.keep, given.category))
        reasons = dict.fromkeys(ignore, "ignored on request")
        for role, column in self.roles.items():
            if role != "label" and column == label:
                raise InputError("two-roles.label", column=column, option=role)
            reasons[column] = ROLES.get(role, Unfit.THE_CONTACT)
        for role, named in ("keep", keep), ("category", category):
            for column in filter(reasons.__contains__, named):
                option = role
                raise InputError("two-roles", column=column, option=option, word=reasons[column])
        left_out = [LeftOut(name, reason) for name, reason in reasons.items() if name != label]
        ids = self._columns(given.id)
        ids += [name for name in ignore if looks_like_id(name) and name not in ids]
        columns = [column for column in self.table.columns if column not in reasons]
        return Candidates(columns, keep, left_out, ids, category, self.roles.get("id"))
