"""From an engine to an Assessment: reduce each model, settle its threshold, and do so by group."""

import math
from collections.abc import Sequence
from dataclasses import replace

from outroll.engines.base import Engine
from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.engines.rows.request import Source
from outroll.engines.rows.scales import score_named
from outroll.evaluation.assessment import Assessment, Provenance
from outroll.evaluation.basis import Basis
from outroll.evaluation.comparisons.comparisons import compare
from outroll.evaluation.comparisons.non_inferiority import non_inferiority
from outroll.evaluation.comparisons.pairs import paired
from outroll.evaluation.figures.choice import Choice, ChosenOn, choose
from outroll.evaluation.figures.cross_validated import allowing_for_folds
from outroll.evaluation.figures.policy import Policy
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.sample_result import SampleResult
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import TrainingSummary
from outroll.evaluation.uplift.settling import check_arms, uplift_result
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.stats.tally.arms import TREATMENT, has_arms
from outroll.stats.tally.earnings import STAKE, moment
from outroll.stats.tally.metrics import ClassScales
from outroll.stats.tally.tally import NEGATIVE
from outroll.stats.thresholds.cutoffs import once_each
from outroll.stats.thresholds.rules import Rule
from outroll.version import __version__


def judge(
    source: Source,
    options: Options,
    *,
    best: str | None = None,
    tuning: Engine | None = None,
    training: TrainingSummary | None = None,
) -> Assessment:
    """`tuning` holds other rows under the same model names; a rule is then settled on those."""
    engine = source.engine
    names = list(engine.census.spans)
    cutoffs = [(score_named("threshold", name, names), x) for name, x in options.cutoffs.items()]
    options = replace(options, cutoffs=once_each(cutoffs), scales=source.scales)
    options = options.for_models(names).for_mass(float(engine.census.totals.mass.sum()))
    _check_false_alarms(engine, options)
    if has_arms(engine.census.totals):
        check_arms(engine, source.origin[TREATMENT])
    models = [_model(engine, name, options, tuning, training) for name in engine.census.spans]
    missed = [(m.name, m.choice) for m in models if m.choice and m.choice.shortfall]
    if len(missed) == len(models):
        raise _rule_not_met(missed)
    models = [_with_policy(engine, model) for model in models]
    # Rounded, so that models that rank alike stay in their given order on any engine.
    best = best or max(models, key=lambda model: round(model._rank, 13)).name
    origin = {**source.origin, "seed": options.seed, "version": __version__}
    return Assessment(
        **vars(_sample(engine, models, best)),
        groups={
            name: _sample(part, [_in_group(part, model) for model in models], best)
            for name, part in engine.groups().items()
        },
        positive_label=source.classes.positive,
        negative_label=source.classes.negative,
        confidence=options.confidence,
        training=training,
        origin={key: value for key, value in origin.items() if value is not None},
        _provenance=Provenance(engine.name, engine.examples(), tuple(source.inputs)),
        _earlier_findings=tuple(source.findings),
    )


def settle_threshold(tuning: Rows, model: str, options: Options, judged_mass: float) -> float:
    """The threshold that `judge` would take from `tuning` for rows of that total weight."""
    engine = MemoryEngine(replace(tuning, scores={model: tuning.scores[model]}))
    wanted = _wanted(engine, model, options, judged_mass)
    if not isinstance(wanted, Rule):
        return wanted
    basis = Basis(engine, model, options, wanted)
    return float(basis.outline.thresholds[wanted.best_cut(basis.matrices)])


def _sample(engine: Engine, models: Sequence[ModelResult], best: str) -> SampleResult:
    yes, no = engine.census.totals.cases.tolist()
    if (sums := engine.grade_sums()) is not None:
        models = [replace(model, _grade_sums=sums) for model in models]
    (chosen,) = (model for model in models if model.name == best)
    pairs = [] if chosen._basis.has_arms else paired(engine, models)
    return SampleResult(
        yes + no, yes, no, tuple(models), compare(pairs), non_inferiority(pairs), chosen
    )


def _wanted(engine: Engine, name: str, options: Options, judged_mass: float) -> float | Rule:
    if isinstance(options.threshold, Rule):
        return options.threshold.among(judged_mass)
    given = options.threshold
    if given is None:
        given = options.cutoffs.get(name, options.own_thresholds.get(name))
    if given is not None:
        return options.scales.cutoff(name, given, engine.census.spans[name])
    if options.rule is not None:
        return options.rule
    has_chances = options.scales.has_probabilities(name, engine.census.spans[name])
    return 0.5 if has_chances and not has_arms(engine.census.totals) else Rule("youden", "youden")


def _model(
    engine: Engine,
    name: str,
    options: Options,
    tuning: Engine | None,
    training: TrainingSummary | None,
) -> ModelResult:
    if training is not None:
        options = replace(options, drift=training._drifts.get(name))
    wanted = _wanted(engine, name, options, float(engine.census.totals.mass.sum()))
    if has_arms(engine.census.totals):
        return uplift_result(engine, name, options, wanted)
    if isinstance(wanted, Rule) and tuning is not None:
        choice = choose(Basis(tuning, name, options, wanted), wanted, ChosenOn.TRAINING_ROWS)
        return ModelResult(Basis(engine, name, options, choice.threshold), choice.threshold, choice)
    basis = allowing_for_folds(Basis(engine, name, options, wanted), training)
    if basis.is_hard and options.threshold is None and isinstance(wanted, Rule):
        wanted = 0.5 if basis.is_probability else basis.span[1]  # They are decisions already.
    if not isinstance(wanted, Rule):
        return ModelResult(basis, wanted)
    choice = choose(basis, wanted, ChosenOn.THESE_ROWS)
    return ModelResult(basis, basis.as_given(choice.threshold), choice, wanted)


def _in_group(part: Engine, whole: ModelResult) -> ModelResult:
    """Groups share the whole's threshold and restatement, and its fixed cost by their size."""
    basis, scales = whole._basis, whole._basis.plan.scales
    share = float(part.census.totals.mass @ scales / basis.masses.sum())
    options = replace(basis.options, fixed_cost=basis.options.fixed_cost * share)
    if options.prevalence is not None:
        options = replace(options, prevalence=ClassScales(*scales.tolist()))
    if isinstance(options.threshold, Rule):
        options = replace(options, threshold=options.threshold.among(float(basis.masses.sum())))
    choice = whole.choice
    if choice is not None and choice.chosen_on is ChosenOn.THESE_ROWS:
        choice = replace(choice, chosen_on=ChosenOn.ALL_GROUPS)
    own = Basis(part, whole.name, options, whole._cutoff, basis.span)
    return _with_policy(part, replace(whole, _basis=own, choice=choice, _rule=None, _whole=whole))


def _with_policy(engine: Engine, model: ModelResult) -> ModelResult:
    """A group follows the policy of the whole."""
    basis, cutoff = model._basis, model._cutoff
    if basis.has_arms:
        return model
    policy = model._policy if model._whole else Policy.settle(engine, basis, cutoff)
    return replace(model, _policy=policy.on(engine, basis, cutoff))


def _check_false_alarms(engine: Engine, options: Options) -> None:
    """Values for each row show only now whether a mistake earns more than the right answer."""
    channels, values = engine.census.totals.channels, options.cell_values
    if values is None or STAKE not in channels:
        return
    # Values of either sign may add up to a little by luck.
    if channels[STAKE][NEGATIVE] > 3 * math.sqrt(channels[moment(STAKE, 2)][NEGATIVE]):
        raise InputError("mistake-earns.by-row", name=str(values.fp))


def _rule_not_met(missed: Sequence[tuple[str, Choice]]) -> InputError:
    choice = missed[0][1]
    return InputError(
        "unattainable-rule",
        rule_word=choice.rule,
        is_training=choice.chosen_on is ChosenOn.TRAINING_ROWS,
        shortfalls=[Message("shortfall-of", name=n, shortfall_word=c.shortfall) for n, c in missed],
    )
