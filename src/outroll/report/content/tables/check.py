"""The tables of a check."""

from collections.abc import Iterator, Sequence

from outroll.messages.numbers import (
    UNDEFINED,
    Speller,
    ends,
    money_text,
    number,
    p_text,
    percentage,
    span,
    stated_percentage,
)
from outroll.messages.text import listed, quoted
from outroll.monitoring.drift.population import Shift
from outroll.monitoring.performance.performance import Performance
from outroll.monitoring.verdicts import Period, Verdicts
from outroll.report.content.check import tone_of
from outroll.report.content.figures import counted
from outroll.report.content.tables.calibration import grade_rows
from outroll.report.content.tables.table import Badge, Row, Table
from outroll.report.content.wording import MoneySpeller
from outroll.stats.intervals.estimate import Estimate

_BLIND = (
    "This takes each score to mean what it did before. It cannot see a change in how people "
    "behave: only outcomes show that."
)


def shifts(check: Verdicts) -> Table:
    population = check.population
    rows: list[Row] = [
        (
            *(one.column, Badge(one.verdict, tone_of(one.verdict)), *psi_texts(one)),
            "" if one.moves_score is None else f"{one.moves_score:+z.3f}",
            f"{one.summary}.",
        )
        for one in (*filter(None, [population.score]), *population.columns)
    ]
    header = ["", "verdict", "PSI", "likely", "moves the mean score", "the largest move"]
    note = (
        f"PSI is the population stability index, and {population.matters:g} or more matters. "
        f"Its intervals hold all together, at {stated_percentage(check.confidence)}."
    )
    return Table("The score and the columns", header, rows, "ttnins", note)


def psi_texts(shift: Shift) -> tuple[str, str]:
    return f"{shift.psi:.3f}", span(shift.psi, "{:.3f}".format)


def forecast(check: Verdicts, money: MoneySpeller = money_text, of_all: bool = False) -> Table:
    """With outcomes, for the rows that have one, unless `of_all` asks for the forecast alone."""
    found = None if of_all else check.performance
    expected = check.expected if found is None else found.expected
    yes = f"Rows that are {quoted(check.positive_label)}" if check.positive_label else "Positives"
    lines: list[tuple[str, str, Speller, str]] = [
        (yes, "positives", "{:,.0f}".format, ""),
        ("Precision", "precision", percentage, "of the flagged rows are positive"),
        ("Recall", "recall", percentage, "of the positive rows are flagged"),
        ("AUC", "auc", lambda value: number(value, 3), "how well the scores rank; dice get 0.5"),
        ("Profit", "profit", lambda value: money(value, False), ""),
    ]
    rows, beyond = [], expected.beyond if expected else ()
    for title, key, spell, meaning in lines:
        figure = getattr(expected, key, Estimate(None))
        if figure.value is not None:
            came = "" if found is None else _actual(found, key, spell)
            likely = "" if beyond else span(figure, spell)
            rows.append((title, spell(figure.value), likely, came, meaning))
    title, note = "What to expect" + " of all rows" * of_all, _BLIND
    if found is not None:
        whose = f", for the {counted(found.rows, 'row')} with an outcome"
        title, note = "Expected and actual" + whose * bool(check.pending), ""
    if beyond and found is None:
        title, note = "A rough guess" + " for all rows" * of_all, f"It may be far off. {_BLIND}"
    elif beyond:
        note = f"No forecast can vouch for rows so unlike the earlier ones in {listed(beyond, 3)}."
    return Table(title, ["", "expected", "likely", "actual", ""], rows, "tninH", note)


def _actual(found: Performance, key: str, spell: Speller) -> str:
    value = found.positives if key == "positives" else getattr(found, key).value
    return UNDEFINED if value is None else spell(value)


def outcomes(found: Performance, money: MoneySpeller = money_text) -> Table:
    lines = [
        ("AUC", found.auc),
        ("AUC of the reference", found.reference_auc),
        ("Change in AUC", found.difference),
        ("Precision", found.precision),
        ("Recall", found.recall),
    ]
    if line := found.calibration:
        lines += [("Calibration slope", line.slope), ("Calibration intercept", line.intercept)]
    rows = [(title, number(figure.value, 3), ends(figure)) for title, figure in lines]
    for title, figure in ("Profit", found.profit), ("Gain over no model", found.gain):
        if figure.value is not None:
            rows.append(
                (title, money(figure.value, False), span(figure, lambda x: money(x, False)))
            )
    note = ""
    if found.statistic is not None:
        note = f"Unpaired DeLong: D = {number(found.statistic)}, {p_text(found.p_value)}."
    return Table("With the outcomes", ["", "value", "likely"], rows, "tni", note)


def grades(check: Verdicts) -> Iterator[Table]:
    """Of all rows together, and then of each period."""
    for name, found in ("", check.performance), *((p.name, p.performance) for p in check.periods):
        if found is None or found.grades is None:
            continue
        is_tested = any(one.p_value is not None for one in found.grades)
        note = "There is no test, since the scores are no probabilities."
        if is_tested:
            note = (
                "p is Jeffreys' one-sided test: a small one says that the mean score is too low. "
                "The verdict allows for the number of grades, and p does not."
            )
        title = f"By {quoted(check.origin['grade'])}" + f" in {name}" * bool(name)
        header = ["grade", "rows", "positives", "mean score", "rate", "likely", "p"]
        yield Table(
            title, header, grade_rows(found.grades, is_tested), "tnnnnin", note * (not name)
        )


def periods(every: Sequence[Period], most: int) -> Table:
    """The latest ones."""

    def row(period: Period) -> Row:
        population, expected, judged = period.population, period.expected, period.performance
        return (
            *(period.name, f"{period.rows:,}", f"{period.pending:,}"),
            Badge(population.verdict, tone_of(population.verdict)),
            ", ".join(shift.column for shift in population.changed),
            number(expected.auc.value, 3) if expected else "",
            *((number(judged.auc.value, 3), ends(judged.difference)) if judged else ("", "")),
            Badge(judged.verdict, tone_of(judged.verdict)) if judged else "",
        )

    header = ["", "rows", "no outcome yet", "customers", "columns that changed", "expected AUC"]
    header += ["AUC", "change, likely", "model"]
    title = "Over time" + f", the last {most} of {len(every)} periods" * (most < len(every))
    return Table(title, header, list(map(row, every[-most:])), "tnNtTnnIt")
