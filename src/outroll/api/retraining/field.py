"""The rows of a retraining: what each says, who has seen it, and which may judge."""

from typing import Any

import numpy as np

from outroll.api.arguments import Given
from outroll.api.inputs.training_table import TrainingTable
from outroll.api.retraining.settings import TRAIN_DEFAULTS, Settings
from outroll.api.retraining.stack import Stack
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import Finding, InputError
from outroll.model.call_list import broken_columns
from outroll.model.encoding import encode, encode_table
from outroll.model.novelty import Novelty
from outroll.model.row_buckets import count_in_buckets
from outroll.model.trained import TrainedModel
from outroll.monitoring.performance.own_rows import own_rows
from outroll.monitoring.performance.top_of_list import is_top_of_list
from outroll.stats.intervals.estimate import Estimate
from outroll.tables.table import Table
from outroll.training.design.choosing import Choice
from outroll.training.design.identities import outcome_is_fixed
from outroll.training.design.wishes import Wishes
from outroll.training.learners.base import TrainingSet
from outroll.training.retraining import rounds, seen
from outroll.training.splits import Index, Mask, units_per_class

# How much nearer to its opposite the share of positives must lie, for the classes to be swapped.
_SWAPPED = 0.2
_AS_THEY_ARE = {"random_split": True, "split_by": None, "cluster": None, "gap": None}


class Field:
    """Of a row that is among both the earlier and the new ones, only the new copy is here."""

    def __init__(self, model: TrainedModel, stack: Stack, settings: Settings) -> None:
        self._model, self._name = model, stack.table.name
        self._is_picked = stack.is_picked
        self._seed = (TRAIN_DEFAULTS | settings)["seed"]
        features = model._scorer.features
        plain, self.findings = _design(stack.table, model, settings, **_AS_THEY_ARE)
        read = plain.rows
        table, is_new = read.as_table(), stack.is_new[read.places]
        values = encode_table(features, table)
        alike = seen.keys_of(values, len(read))
        others = [c for c in stack.shared if c not in (model.label, *model.columns)]
        repeats = seen.repeats(table, others, alike, read.is_positive, is_new)
        kept = is_new | ~repeats.marked

        self.table = table.take(kept)
        self.choice, _ = _design(self.table, model, settings)
        self.rows = self.choice.rows
        self.new, self.earlier = int(is_new.sum()), int((~is_new).sum())
        self.values, self.is_new = values[:, kept], is_new[kept]
        # The earlier rows account for these, so the model's counts of hashes say nothing more.
        self._is_explained = np.isin(alike, alike[~is_new])[kept]

        is_repeat, own = repeats.marked[kept], self._own_stretch()
        self._is_old = ~self.is_new | is_repeat | own
        self.eligible, self.knows_customers = self._eligible(), False
        if not rounds.can_judge(self.rows, self.eligible) and self._come_back(repeats.are_fixed):
            self.eligible = self.is_new & ~own & ~(is_repeat & repeats.are_fixed)
            self.knows_customers = True
        self.seen = int((self.is_new & ~self.eligible).sum())
        self._check_enough()
        self.rounds = rounds.rounds_for(self.choice, self.eligible, self._seed)

    def _own_stretch(self) -> Mask:
        order = np.flatnonzero(self.is_new & ~self._is_explained)
        if (timeline := self.choice.timeline) is not None:
            order = order[np.argsort(timeline.times[order], kind="stable")]
        stretch = seen.fitted_stretch(self._model._scorer, self.values, order)
        return np.isin(np.arange(len(self.rows)), stretch)

    def _eligible(self) -> Mask:
        clusters, timeline = self.rows.clusters, self.choice.timeline
        if clusters is None or (timeline is not None and timeline.is_panel):
            return ~self._is_old
        return ~np.isin(clusters, clusters[self._is_old])

    def _come_back(self, are_repeats_fixed: bool) -> bool:
        """Whether known customers have new outcomes, as in one campaign after another."""
        if not are_repeats_fixed or (clusters := self.rows.clusters) is None:
            return not are_repeats_fixed
        known = np.isin(clusters, clusters[~self.is_new]) & np.isin(clusters, clusters[self.is_new])
        return bool(known.any()) and not outcome_is_fixed(
            clusters[known], self.rows.is_positive[known]
        )

    def _check_enough(self) -> None:
        if rounds.can_judge(self.rows, self.eligible):
            return
        if self.seen:
            key = "nothing-new" if self.earlier else "nothing-new.unnamed"
            raise InputError(key, file=self._name, seen=self.seen, rows=self.new)
        counts = units_per_class(self.rows.take(self.eligible))
        name = (self._model.positive, self._model.negative)[counts.index(min(counts))]
        fields = {"count": min(counts), "needed": rounds.FEWEST}
        raise InputError("nothing-new.few", file=self._name, name=name, **fields)

    def to_learn_from(self, fit: Index) -> Index:
        """Those of `fit`, less the earlier rows if they mislead."""
        training = TrainingSet.of(self._model._scorer.features, self.values, self.rows)
        if rounds.earlier_rows_mislead(self.choice, training, fit, self.is_fresh, self._seed):
            return fit[self.is_fresh[fit]]
        return fit

    @property
    def is_fresh(self) -> Mask:
        """Whether a row's outcome came after the live model."""
        return self.eligible | ~self._is_old

    def flattery(self, auc: Estimate) -> list[Finding]:
        """Signs that the live model knows the judged rows after all. `auc` is its own on them."""
        if self.knows_customers:
            return [Finding("known-customers")]
        scorer, counts = self._model._scorer, None
        values = self.values[:, self.eligible & ~self._is_explained]
        if scorer.profile and scorer.profile.buckets and values.shape[1]:
            counts = count_in_buckets(scorer.features, values, len(scorer.profile.buckets.rows))
        return list(own_rows("live", self._model, counts, auc))

    def faults(self, auc: Estimate) -> list[Finding]:
        """Signs of a broken export, which a challenger would learn as if it were the truth."""
        scorer, table = self._model._scorer, self.table.take(self.eligible)
        novelty = Novelty(scorer.features, is_discreet=True)
        scores = scorer.probabilities(encode(scorer.features, novelty.read(table), len(table)))
        found = broken_columns.findings_of(scorer, novelty)
        faults = [one for one in found if one.code == broken_columns.BROKEN]
        if self._is_picked:  # Such rows may look broken, and are not.
            faults = [Finding("top-of-list")]
        elif (profile := scorer.profile) is not None:
            counts = np.array(profile.scores.tops), np.array(profile.scores.rows[:-1])
            if is_top_of_list(*counts, *np.unique(scores, return_counts=True)):
                faults.append(Finding("top-of-list"))
        held_out = self._model.held_out
        now = float(self.rows.is_positive[self.eligible].mean())
        before = held_out.get("positives", 1) / held_out.get("rows", 2)
        is_inverted = auc.high is not None and auc.high < 0.5
        if is_inverted and abs(now - before) - abs(now - (1 - before)) > _SWAPPED:
            name = self._model.positive
            faults.append(Finding("classes-swapped", name=name, share=now, before_share=before))
        return faults


def _design(
    table: Table, model: TrainedModel, settings: Settings, **wishes: Any
) -> tuple[Choice, list[Finding]]:
    """The rows as `train` would read them, and the design that it would choose."""
    given = Given(**TRAIN_DEFAULTS | settings | {"data": table, "label": model.label})
    read = TrainingTable(given, given.to(Options.parse))
    return read.design(given.to(Wishes, **wishes)), read.findings
