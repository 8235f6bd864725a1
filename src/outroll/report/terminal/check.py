"""A check as terminal text: one screen, or in full."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from outroll.messages.message import Message
from outroll.messages.numbers import UNDEFINED, number, p_text
from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.verdicts import Period, Verdicts
from outroll.report.content import check as wording
from outroll.report.content.outputs import FULL
from outroll.report.terminal import opening
from outroll.report.terminal.screen import LINES, Block, fitted
from outroll.report.terminal.shapes import grid, line, section


def parts(check: Verdicts, full: bool = False) -> list[RenderableType]:
    return list(_in_full(check)) if full else fitted(list(_blocks(check)), LINES)


def _blocks(check: Verdicts) -> Iterator[Block]:
    yield Block([opening.verdict(wording.population_answer(check))])
    if changes := wording.changes(check):
        yield Block([_some(changes, most) for most in (6, 3, 1)], rank=1)
    if answer := wording.performance_answer(check):
        yield Block([opening.verdict(answer)])
    yield Block([Group(opening.verdict(wording.advice_answer(check)), Text())])
    yield Block([line(wording.sample(check))])
    if found := wording.warnings(check):
        codes = list(dict.fromkeys(finding.code for finding in found))
        briefly = line(Message("in-full.warnings", code_words=codes, full=FULL))
        yield Block([section("Warnings", form) for form in (opening.findings(found), briefly)])
    if wording.figures(check):
        yield Block([_forecast(check)])
    if periods := check.periods:
        yield Block([_periods(periods, most) for most in (24, 12, 6, 3)], rank=2)
    if check.requirements:
        yield Block([_requirements(check)])


def _in_full(check: Verdicts) -> Iterator[RenderableType]:
    answers = wording.population_answer, wording.performance_answer, wording.advice_answer
    yield from map(opening.verdict, filter(None, (answer(check) for answer in answers)))
    yield Text()
    yield line(wording.sample(check))
    for title, some in ("Warnings", wording.warnings), ("Notes", wording.notes):
        if found := some(check):
            yield section(title, opening.findings(found))
    yield section(
        "The score and the columns", *_shifts(check.population, wording.index_note(check))
    )
    if check.performance and check.pending and check.expected:
        yield _forecast(check, of_all=True)
    if wording.figures(check):
        yield _forecast(check)
    if judged := check.performance:
        test = None
        if judged.statistic is not None:
            test = line(f"Unpaired DeLong: D = {judged.statistic:.4f}, {p_text(judged.p_value)}.")
        table = grid(["", "value", "likely"], wording.further_figures(judged), "lrr")
        yield section("With the outcomes", table, test)
    if check.periods:
        yield _periods(check.periods, len(check.periods))
        for period in check.periods:
            if changed := [f"{shift.summary}." for shift in period.population.changed]:
                yield section(f"What changed in {period.name}", *map(line, changed))
    if check.requirements:
        yield _requirements(check)


def _some(sentences: Sequence[str], most: int) -> RenderableType:
    shown: list[str | Message] = list(sentences)
    if len(shown) > most + 1:
        shown[most:] = [Message("in-full.changes", more=len(shown) - most, full=FULL)]
    return Padding(Group(*map(line, shown)), (0, 0, 0, 4), expand=False)


def _shifts(population: Population, note: str) -> Iterator[RenderableType]:
    shifts = [*filter(None, [population.score]), *population.columns]
    rows = [(s.column, s.verdict, *wording.index_text(s), wording.move_text(s)) for s in shifts]
    yield grid(["", "verdict", "PSI", "likely", "moves the score"], rows, "llrrr")
    yield line(note, "dim")
    yield from (line(f"{s.summary}.") for s in shifts if s.verdict is not Stability.SAME)


def _forecast(check: Verdicts, of_all: bool = False) -> RenderableType:
    figures = wording.figures(check, of_all=of_all)
    if check.performance is None or of_all:
        table = grid(["", "expected", "likely"], [figure[:3] for figure in figures], "lrr")
        return section("What to expect" + " of all rows" * of_all, table, line(wording.BLIND))
    table = grid(["", "expected", "likely", "actual"], figures, "lrrr")
    gain = wording.gain_sentence(check)
    return section(wording.forecast_title(check), table, line(gain) if gain else None)


def _periods(periods: Sequence[Period], most: int) -> RenderableType:
    def row(period: Period) -> list[str]:
        expected, judged = period.expected, period.performance
        return [
            period.name,
            f"{period.rows:,}",
            period.population.verdict,
            number(expected.auc.value, 3) if expected else UNDEFINED,
            number(judged.auc.value, 3) if judged else UNDEFINED,
            judged.verdict if judged else UNDEFINED,
        ]

    header, width = ["", "rows", "customers", "expected AUC", "AUC", "model"], 6
    if not any(period.performance for period in periods):
        width = 4 if any(period.expected for period in periods) else 3
    table = grid(header[:width], [row(one)[:width] for one in periods[-most:]], "lrlrrl"[:width])
    title = "Over time" + f", the last {most} of {len(periods)} periods" * (most < len(periods))
    return section(title, table)


def _requirements(check: Verdicts) -> RenderableType:
    return section("Requirements", opening.requirements(check.requirements))
