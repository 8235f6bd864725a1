"""The terminal's default: what to know of a result, in blocks that can each be said shorter."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from outroll.evaluation.assessment import Assessment, Kind
from outroll.evaluation.figures.choice import ChosenOn
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.messages.numbers import ends, money_text, number
from outroll.messages.terms import Terms
from outroll.messages.text import listed, quoted
from outroll.report.content import figures
from outroll.report.content.answers import answers
from outroll.report.content.names import short_names
from outroll.report.content.outputs import FULL
from outroll.report.content.report import Report
from outroll.report.content.tables import one_model, trial
from outroll.report.content.tables.calibration import grades_in_short
from outroll.report.content.tables.groups import reliance
from outroll.report.content.tables.table import Table
from outroll.report.content.wording import ranking_word
from outroll.report.paper.lines import bound_subject
from outroll.report.terminal import opening
from outroll.report.terminal.screen import Block
from outroll.report.terminal.shapes import grid, laid_out, line, paragraph, section
from outroll.stats.intervals.estimate import Side

Forms = list[RenderableType]

_USUAL_BETA = 2
# If one of these is right, every figure is wrong, so they are the last to lose their message.
_GRAVEST = (
    "predicted-label",
    "score-of-other-class",
    "inverted-scores",
    "leaky-feature",
    "grade-fails",
)
_MOST_WARNINGS, _MOST_ROWS, _MOST_DRIVERS = 12, 8, 4
_LONGEST_NAME, _LONGEST_CLASS = 24, 19


def blocks(evaluation: Assessment, step: Message | str) -> list[Block]:
    verdicts = [[opening.verdict(a), opening.headline(a)] for a in answers(evaluation).values()]
    details = _of_a_trial if evaluation._kind is Kind.UPLIFT else _of_outcomes
    return [
        *(Block(forms, rank=0) for forms in verdicts),
        Block([paragraph(opening.sample(evaluation))]),
        _warnings(figures.warnings(evaluation.findings), rank=1),
        *details(evaluation),
        Block(_requirements(evaluation), rank=3),
        Block([Group(paragraph(f"Next: {step}"), _rest(figures.notes(evaluation.findings)))]),
    ]


def _of_outcomes(evaluation: Assessment) -> list[Block]:
    return [
        Block(_at_threshold(evaluation), rank=2),
        Block(_models(evaluation), rank=5),
        Block(_groups(evaluation), rank=4),
        Block(_grades(evaluation), rank=4),
        Block(_drivers(evaluation), rank=5),
    ]


def _of_a_trial(evaluation: Assessment) -> list[Block]:
    report = Report(evaluation)
    tables = *trial.effects(report), *trial.every_model(report), *trial.every_group(report)
    return [
        Block(
            [
                laid_out(one._replace(note="", most=_MOST_ROWS)),
                paragraph(Message("in-full.table", title_word=one.title, full=FULL)),
            ],
            rank,
        )
        for rank, one in enumerate(tables, 2)
    ]


def _warnings(found: list[Finding], rank: int) -> Block:
    """Every code is named, and as many are explained as there is room for."""
    if not found:
        return Block([])
    codes = [finding.code for finding in found]

    def urgency(place: int) -> tuple[int, bool]:
        return codes[:place].count(codes[place]), codes[place] not in _GRAVEST

    found = [found[place] for place in sorted(range(len(found)), key=urgency)]
    forms, most = [], min(len(found), _MOST_WARNINGS)
    for count in range(most, -1, -1):
        shown, rest = found[:count], found[count:]
        named = Message(
            "in-full.more-warnings" if shown else "in-full.warnings",
            code_words=_codes(rest),
            full=FULL,
        )
        body = opening.findings(shown) if shown else None, line(named) if rest else None
        forms.append(section("Warnings", *body))
    return Block(forms, rank, enough=max(most - len(set(codes)), 0))


def _rest(notes: list[Finding]) -> RenderableType:
    key = "in-full.notes" if notes else "in-full.figures"
    return line(Message(key, code_words=_codes(notes), full=FULL), "dim")


def _codes(found: Sequence[Finding]) -> list[str]:
    counts = Counter(finding.code for finding in found)
    return [code + f" ({times} times)" * (times > 1) for code, times in counts.items()]


def _at_threshold(evaluation: Assessment) -> Forms:
    model, choice = evaluation.best, evaluation.best.choice
    classes = short_names([evaluation.positive_label, evaluation.negative_label], _LONGEST_CLASS)
    table = one_model.matrix(evaluation, *classes.values())
    title, matrix = table.title, grid(table)
    if choice is not None and evaluation._kind is Kind.SCORES:
        rows = "these rows" if choice.chosen_on is ChosenOn.THESE_ROWS else "the training rows"
        title += f", chosen by {choice.rule} on {rows}"
    metrics = _metrics(Report(evaluation), model)
    return [section(title, matrix, Text(), metrics, _at_bound(model)), section(title, matrix)]


def _at_bound(model: ModelResult) -> RenderableType | None:
    """For those who speak a field's words: the interval above takes the threshold as given."""
    rule = model.choice.rule if model.choice else ""
    is_wanted = model._terms is not Terms.PLAIN or rule.startswith(("sensitivity", "specificity"))
    if not is_wanted or (figure := model.at_bound) is None or figure.low is None:
        return None
    return line(
        f"Allowing for choosing the threshold, the {bound_subject(model, figure)} is "
        f"{number(figure.value, 3)} ({ends(figure)})."
    )


def _metrics(report: Report, model: ModelResult) -> RenderableType:
    every = {metric.key: metric for metric in figures.metrics(model)}
    keys = *figures.leading_metrics(model), *["f_beta"] * (model._basis.options.beta != _USUAL_BETA)
    table = one_model.metrics(report, [every[key] for key in keys])
    rows, overall = list(table.rows), [("AUC", model.auc, 0.5)]
    if model._terms is Terms.CREDIT:
        overall.append(("Gini", model.gini, 0))
    for title, figure, by_dice in overall * (report.evaluation._kind is Kind.SCORES):
        hint = f"at any threshold; {model._terms.dice_get} {by_dice}"
        rows.append((title, *report.figure(figure), *(["", ""] if model.cross_fitted else [hint])))
    return grid(table._replace(rows=rows))


def _models(evaluation: Assessment) -> Forms:
    """After training the others are rejected candidates, and the verdict says enough of them."""
    if len(evaluation.models) == 1 or evaluation.training is not None:
        return []
    ranked = sorted(evaluation.models, key=lambda model: -round(model._basis.auc, 13))
    models, word = {model.name: model for model in ranked}, ranking_word(evaluation)
    forms = [
        section(
            _some(count, len(models), "models", f"highest {word}"), _overview(models, count, word)
        )
        for count in range(min(len(models), _MOST_ROWS), 1, -1)
    ]
    return [*forms, paragraph(Message("in-full.models", models=len(models), full=FULL))]


def _groups(evaluation: Assessment) -> Forms:
    if not evaluation.groups:
        return []
    by = quoted(evaluation.origin.get("by", "group"))
    members = {name: group.best for name, group in evaluation.groups.items()}
    gaps = figures.gaps(evaluation, evaluation.best)
    words = {"flagged": "the share flagged"}
    clear = [
        words.get(title, title) for title, gap in gaps.items() if gap.verdict is not Side.UNDECIDED
    ]
    summary = "No gap between them is clear."
    if clear:
        summary = f"They clearly differ in {', '.join(clear)}."
    if said := reliance(evaluation, evaluation.best):
        summary += f" {said}"

    def weakness(name: str) -> float:
        auc = members[name].auc.value
        return 2 if auc is None else round(auc, 13)

    weakest = {name: members[name] for name in sorted(members, key=weakness)}
    forms = []
    for count in range(min(len(members), _MOST_ROWS), 1, -1):
        title = _some(count, len(members), f"groups by {by}", f"lowest {ranking_word(evaluation)}")
        shown = members if count == len(members) else weakest
        forms.append(
            section(title, _overview(shown, count, ranking_word(evaluation)), line(summary))
        )
    return [*forms, paragraph(f"{len(members):,} groups by {by}. {summary}")]


def _grades(evaluation: Assessment) -> Forms:
    model = evaluation.best
    return [paragraph(grades_in_short(model))] if model.grades else []


def _some(count: int, of: int, things: str, end: str) -> str:
    return f"All {things}" if count == of else f"Of {of:,} {things}, {count} with the {end}"


def _overview(models: dict[str, ModelResult], count: int, word: str) -> RenderableType:
    names = list(models)[:count]
    first, rows = models[names[0]], []
    keys = figures.leading_metrics(first)[:2]
    ranked_by = "Gini" if first._terms is Terms.CREDIT and word == "AUC" else word
    for name, short in short_names(names, _LONGEST_NAME).items():
        model = models[name]
        figure = model.gini if ranked_by == "Gini" else model.auc
        value = "undefined" if figure.value is None else number(figure.value, 3)
        rates = (number(model.metrics[key].value, 3) for key in keys)
        gain = money_text(figures.expected_gain(model.money)) if model.money else ""
        rows.append((short, value, ends(figure), *rates, gain))
    header = ["", ranked_by, "interval", *map(first._terms.word, keys), "gain"]
    return grid(Table("", header, rows, "tninnn"))


def _drivers(evaluation: Assessment) -> Forms:
    if evaluation.training is None:
        return []
    drivers = evaluation.training.drivers
    if not drivers:
        return [paragraph("No single column clearly goes with the outcome.")]
    title = "What goes with the outcome"
    forms = [
        section(title, *(line(driver.summary) for driver in drivers[:count]))
        for count in range(min(len(drivers), _MOST_DRIVERS), 0, -1)
    ]
    names = listed([driver.column for driver in drivers], 2)
    return [*forms, paragraph(f"{title}: {names}.")]


def _requirements(evaluation: Assessment) -> Forms:
    every = evaluation.requirements
    if not every:
        return []
    failed = sum(not one.met for one in every)
    count = f"{failed} of {len(every)} FAILED" if failed else f"{len(every)} of {len(every)} met"
    return [
        opening.requirements(every),
        paragraph(f"Requirements: {count}.", "bold"),
    ]
