"""What `train` writes to `scored`: the held-out rows with their scores."""

from outroll.engines.passes.rows import Rows
from outroll.model.call_list.outcome import ScoringOutcome
from outroll.model.call_list.scored_columns import CORRECT, appended, score_column, scored_columns
from outroll.model.encoding import categories_among
from outroll.model.trained import TrainedModel
from outroll.tables.cells.arrow import from_numpy
from outroll.tables.limits import check_sheet_columns, check_sheet_rows
from outroll.tables.names import matching
from outroll.tables.write.sheet_cells import Spellings
from outroll.tables.write.writing import AnyPath, is_workbook, write_table


def check_held_out(path: AnyPath, rows: Rows) -> None:
    """Refuses before training what Excel could not hold after it."""
    if is_workbook(path):
        check_sheet_rows(len(rows), path)
        check_sheet_columns(len(rows.as_table().columns) + 3, path)


def write_held_out(
    path: AnyPath, model: TrainedModel, rows: Rows, name: str, threshold: float
) -> None:
    flagged, table = rows.scores[name] >= threshold, rows.as_table()
    columns = scored_columns(model, rows.scores[name], flagged)
    if not model._scorer.is_uplift:  # Nobody knows what a contact changed for one row.
        columns[CORRECT] = from_numpy(flagged == rows.is_positive)
    # Judging these rows again takes the columns that have a role, hidden or not.
    roles = [model.label, *map(model.settings.get, ("id", "weight", "cluster", "by", "treatment"))]
    hidden = set(table.hidden_columns).difference(*(matching(r, table.columns) for r in roles if r))
    shown = [column for column in table.columns if column not in hidden]
    scored, _ = appended(table.to_arrow(shown), columns)
    layout = None
    if is_workbook(path):
        from outroll.model.call_list.workbook.facts import held_out_facts
        from outroll.tables.write.workbook_output import Layout

        spellings, outcome = Spellings(), ScoringOutcome(threshold)
        outcome.add(rows.scores[name], None)
        codes = categories_among(model._scorer.features, shown)
        spellings.learn(table.without(model._scorer.missing), shown, codes)
        layout = Layout(
            "Held-out rows",
            spellings.renamed(dict(zip(shown, scored.column_names, strict=False))),
            {score_column(model): "0.0%"},
            shaded=[score_column(model)],
            facts=held_out_facts(model, outcome),
        )
    write_table(path, [scored], model._sources, layout)
