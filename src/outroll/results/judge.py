"""From an engine to an Evaluation: fold each model, settle its threshold, and do so by group."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from outroll.core.tally import mass
from outroll.decisions.rules import Rule
from outroll.engines.base import Engine
from outroll.engines.memory import MemoryEngine
from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.results.assessment import Evaluation
from outroll.results.basis import Basis, is_probability
from outroll.results.choice import Choice, choose
from outroll.results.model_result import ModelResult
from outroll.results.options import Options
from outroll.tables.labels import Classes
from outroll.text import quoted

if TYPE_CHECKING:
    from outroll.results.training_summary import TrainingSummary


def judge(
    engine: Engine,
    classes: Classes,
    options: Options,
    *,
    origin: Mapping[str, Any],
    findings: Sequence[Finding] = (),
    inputs: Sequence[Path] = (),
    best: str | None = None,
    tuning: Engine | None = None,
    training: "TrainingSummary | None" = None,
) -> Evaluation:
    """`tuning` holds other rows under the same model names; a rule is then settled on those."""
    models = [_model(engine, name, options, tuning) for name in engine.census.ranges]
    missed = [(m.name, m.choice) for m in models if m.choice and m.choice.shortfall]
    if len(missed) == len(models):
        raise _rule_not_met(missed)
    groups = {
        name: [_in_group(part, model) for model in models] for name, part in engine.groups().items()
    }
    return Evaluation(models, groups, classes, best, origin, findings, training, inputs)


def judge_rows(
    rows: Rows,
    classes: Classes,
    options: Options,
    *,
    tuning: Rows | None = None,
    inputs: Sequence[Path] = (),
    **context: Any,
) -> Evaluation:
    """`judge` for rows in memory."""
    return judge(
        MemoryEngine(rows),
        classes,
        options,
        inputs=[*inputs, *(rows.table.paths if rows.table is not None else ())],
        tuning=None if tuning is None else MemoryEngine(tuning),
        **context,
    )


def settle_threshold(tuning: Rows, model: str, options: Options, judged_mass: float) -> float:
    """The threshold that `judge` would take from `tuning` for rows of that total weight."""
    engine = MemoryEngine(replace(tuning, scores={model: tuning.scores[model]}))
    wanted = _wanted(engine, model, options, judged_mass)
    if not isinstance(wanted, Rule):
        return wanted
    basis = _ranked(engine, model, options, wanted)
    return float(basis.outline.thresholds[wanted.best_cut(basis.matrices)])


def _wanted(engine: Engine, name: str, options: Options, judged_mass: float) -> float | Rule:
    if isinstance(options.threshold, Rule):
        return options.threshold.among(judged_mass)
    if options.threshold is not None:
        return options.threshold
    return 0.5 if is_probability(np.array(engine.census.ranges[name])) else Rule("youden", "youden")


def _ranked(engine: Engine, name: str, options: Options, threshold: float | Rule) -> Basis:
    return Basis(engine, name, options, threshold, np.array(engine.census.ranges[name]))


def _model(engine: Engine, name: str, options: Options, tuning: Engine | None) -> ModelResult:
    wanted = _wanted(engine, name, options, float(mass(engine.census.totals).sum()))
    if not isinstance(wanted, Rule):
        return ModelResult(_ranked(engine, name, options, wanted), wanted)
    if tuning is not None:
        choice = choose(_ranked(tuning, name, options, wanted), wanted, "training rows")
        return ModelResult(
            _ranked(engine, name, options, choice.threshold), choice.threshold, choice
        )
    basis = _ranked(engine, name, options, wanted)
    choice = choose(basis, wanted, "these rows")
    return ModelResult(basis, choice.threshold, choice, wanted)


def _in_group(part: Engine, whole: ModelResult) -> ModelResult:
    """Groups share the whole's threshold, and its fixed cost by their size."""
    basis = whole.basis
    share = float(mass(part.census.totals).sum() / basis.masses.sum())
    options = replace(basis.options, fixed_cost=basis.options.fixed_cost * share)
    span = np.array(basis.engine.census.ranges[whole.name])
    choice = whole.choice
    if choice is not None and choice.chosen_on == "these rows":
        choice = replace(choice, chosen_on="all groups")
    own = Basis(part, whole.name, options, whole.threshold, span)
    return ModelResult(own, whole.threshold, choice, whole=whole)


def _rule_not_met(missed: Sequence[tuple[str, Choice]]) -> InputError:
    attainable = "; ".join(f"for {quoted(name)}, {choice.shortfall}" for name, choice in missed)
    choice = missed[0][1]
    rows = choice.chosen_on.replace("training", "the training")
    return InputError(
        f"No threshold meets {choice.rule} on {rows}: "
        f"{attainable}. Ask for what is attainable, or choose another rule."
    )
