"""The reduction: summarise each slice of a tally alone, then join the summaries.

A slice needs to know only the amounts above it. Joining is associative, so an engine may slice
the scores however it likes, as long as it never cuts a tie.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outroll.stats.tally.arms import has_arms, qini_area_of
from outroll.stats.tally.classes import Classes, Side, cubes
from outroll.stats.tally.corners import Corners
from outroll.stats.tally.earnings import sums_of, value_bound, valued_along
from outroll.stats.tally.metrics import Matrix, Prevalence, class_scales
from outroll.stats.tally.outline import SLACK, as_ends, crossings, first_best, ladder, ladder_cuts
from outroll.stats.tally.placements import Moments
from outroll.stats.tally.probability_sums import ClassSums, LogitGrid, step_edges
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Array, Tally, running

# Up to this many distinct scores, the outline is the whole tally.
WHOLE_UP_TO = 10_000
OUTLINE_STEPS = 1024


@dataclass(frozen=True)
class Plan:
    """What a reduction is to find, and the totals of all the rows. It can be pickled."""

    totals: Amounts
    prevalence: Prevalence
    fallout_range: tuple[float, float]
    # Thresholds whose counts the outline must give exactly.
    thresholds: Array
    # The outline keeps the threshold at which each of these is largest.
    objectives: tuple[Callable[[Matrix], Array], ...]
    bins: int
    # None for scores that are not probabilities.
    logit_grid: LogitGrid | None

    @cached_property
    def scales(self) -> Array:
        positives, negatives = self.totals.mass
        return class_scales(positives, negatives, self.prevalence)

    @cached_property
    def flagged_scales(self) -> Array:
        """`scales`, where a class that is absent counts as it is."""
        return np.nan_to_num(self.scales, nan=1)

    @cached_property
    def levels(self) -> Array:
        """The flagged masses at each percentile and each decile."""
        return np.append(percentile_masses(self, 100), percentile_masses(self, 10))

    @cached_property
    def fixed_cuts(self) -> Array:
        """The thresholds at which the outline is cut, whatever the counts."""
        return np.append(self.thresholds, () if self.logit_grid is None else step_edges(self.bins))


@dataclass(frozen=True)
class Summary:
    """All that is needed of one range of scores. Sums are not yet divided by the totals."""

    above: Amounts
    outline: Tally
    # Pairs in which the positive outranks the negative; a tie is half a pair.
    wins: float
    placements: tuple[Moments, ...]
    # For the dice test: the sum of t³ − t over ties, and with weights the spread of the ranks.
    tie_cubes: float
    rank_deviations: Array
    precisions: float
    partial_wins: float
    largest_gap: float
    probabilities: tuple[ClassSums, ...] | None
    qini_area: float = 0.0


def summarise(tally: Tally, above: Amounts, plan: Plan) -> Summary:
    """Summarise a slice that is not empty and has `above` at higher scores."""
    sums = running(tally.amounts.mass, above.mass)

    def members(kind: int) -> tuple[Array, Array]:
        masses = tally.amounts.mass[kind]
        cells = np.flatnonzero(masses != 0)[::-1]
        return tally.scores[cells], masses[cells] * 1.0

    is_tied = tally.amounts.cases.sum() > len(tally)
    tie_cubes = cubes(np.add(*tally.amounts.cases)) if is_tied else 0.0
    outline = _outline(tally, above, plan, sums)
    summary = _summary(Corners.of(tally, sums), outline, tie_cubes, members, above, plan)
    if has_arms(tally.amounts):
        summary = replace(summary, qini_area=qini_area_of(tally.amounts, above))
    if not tally.amounts.is_weighted:
        return summary
    ranks = centred_ranks(sums, plan.totals.mass)
    return replace(summary, rank_deviations=np.einsum("ci,i->c", tally.amounts.squares, ranks**2))


def summarise_classes(classes: Classes, above: Amounts, plan: Plan) -> Summary:
    """The same for plain rows. The outline has some cells to spare until it is joined."""
    corners = classes.corners(above.cases)

    def members(kind: int) -> tuple[Array, Array | None]:
        side = classes.sides[kind]
        return side.scores, None if side.sizes is None else side.sizes * 1.0

    # An objective may be largest at any score.
    if plan.objectives or len(classes) <= WHOLE_UP_TO:
        outline = _outline(classes.tally(), above, plan)
    else:
        outline = classes.merged(_landmarks(classes, corners, above, plan), plan.fixed_cuts)
    return _summary(corners, outline, classes.tie_cubes(), members, above, plan)


def _summary(
    corners: Corners,
    outline: Tally,
    tie_cubes: float,
    members: Callable[[int], tuple[Array, Array | None]],
    above: Amounts,
    plan: Plan,
) -> Summary:
    """`members` gives a class's distinct scores, ascending, and their masses unless all are 1."""
    totals = plan.totals.mass.astype(np.float64)
    wins, placements = corners.wins_and_placements(totals)
    probabilities = None
    if (grid := plan.logit_grid) is not None:
        kinds = POSITIVE, NEGATIVE
        probabilities = tuple(ClassSums.of(k, *members(k), plan.bins, grid) for k in kinds)
    return Summary(
        above=above,
        outline=outline,
        wins=wins,
        placements=placements,
        tie_cubes=tie_cubes,
        rank_deviations=np.zeros(2),
        precisions=corners.precisions(plan.scales),
        partial_wins=corners.wins_between(*np.multiply(plan.fallout_range, totals[NEGATIVE])),
        largest_gap=corners.largest_gap(totals),
        probabilities=probabilities,
    )


def join(parts: Sequence[Summary], plan: Plan) -> Summary:
    """Join the summaries of neighbouring ranges, highest first."""
    if len(parts) == 1:
        return replace(parts[0], outline=_outline(parts[0].outline, parts[0].above, plan))
    sums = [part.probabilities for part in parts if part.probabilities is not None]
    return Summary(
        above=parts[0].above,
        outline=_outline(Tally.concatenate([p.outline for p in parts]), parts[0].above, plan),
        wins=math.fsum(p.wins for p in parts),
        placements=tuple(map(Moments.join, zip(*(p.placements for p in parts), strict=True))),
        tie_cubes=math.fsum(p.tie_cubes for p in parts),
        rank_deviations=np.sum([p.rank_deviations for p in parts], axis=0),
        precisions=math.fsum(p.precisions for p in parts),
        partial_wins=math.fsum(p.partial_wins for p in parts),
        largest_gap=max(p.largest_gap for p in parts),
        probabilities=tuple(map(ClassSums.join, zip(*sums, strict=True))) if sums else None,
        qini_area=math.fsum(p.qini_area for p in parts),
    )


def flagged_mass(sums: Array | tuple[Array, Array], plan: Plan) -> Array:
    """How much is flagged at each cut, in the population if a prevalence was given."""
    up, down = plan.flagged_scales
    return sums[POSITIVE] * up + sums[NEGATIVE] * down


def percentile_masses(plan: Plan, parts: int) -> Array:
    """The flagged masses that divide the cases into equal parts."""
    return flagged_mass(plan.totals.mass, plan) * (np.arange(1, parts + 1) / parts - SLACK)


def _outline(tally: Tally, above: Amounts, plan: Plan, sums: Array | None = None) -> Tally:
    distinct = len(tally) if tally.merged_scores is None else tally.merged_scores.sum()
    if distinct <= WHOLE_UP_TO:
        return tally
    if sums is None:
        sums = running(tally.amounts.mass, above.mass)
    counted = sums
    if tally.amounts.is_weighted:
        counted = running(tally.amounts.cases, above.cases)
    percentiles, flagged = percentile_masses(plan, 100), flagged_mass(sums[:, [0, -1]], plan)
    # Of many slices few hold a percentile, and the others need only their ends to show it.
    if len(crossings(flagged, percentiles)):
        flagged = flagged_mass(sums, plan)
    # A cell where a level is reached stays alone, so a later join finds the same cell again.
    alone = np.concatenate(
        [
            [1],
            ladder_cuts(counted, plan.totals.cases, OUTLINE_STEPS),
            crossings(flagged, percentiles),
            # The first score of each decile.
            (crossings(flagged, percentile_masses(plan, 10)) + 1).clip(max=len(tally)),
        ]
    )
    best = []
    if plan.objectives:
        matrices = Matrix.along(sums[:, 1:].astype(np.float64, copy=False), plan.totals.mass)
        if money := sums_of(tally.amounts):
            earned = {k: running(own, above.channels[k])[:, 1:] for k, own in money.items()}
            matrices = valued_along(matrices, earned, value_bound(plan.totals), plan.totals)
        best = [first_best(objective(matrices)) + 1 for objective in plan.objectives]
    fixed = tally.cut(plan.fixed_cuts)
    return tally.merge(as_ends(len(tally), alone, alone - 1, fixed, np.array(best)))


def _landmarks(classes: Classes, corners: Corners, above: Amounts, plan: Plan) -> Array:
    """The scores that `_outline` will keep alone, and a few more."""
    found = [
        side.ranked(np.append(1, ladder(int(total), OUTLINE_STEPS) - before))
        for side, total, before in zip(classes.sides, plan.totals.cases, above.cases, strict=True)
    ]
    sizes = [len(side.rows) for side in classes.sides]
    first, last = flagged_mass(above.cases, plan), flagged_mass(above.cases + sizes, plan)
    if len(levels := plan.levels[(plan.levels > first) & (plan.levels <= last)]):
        # A level is reached within a flat, or else by the hit before it.
        flats = flagged_mass((corners.tps, corners.ends), plan).searchsorted(levels)
        tps, (up, down) = corners.tps[flats], plan.flagged_scales
        fps = np.ceil((levels - tps * up) / down).clip(corners.starts[flats], corners.ends[flats])
        ranks = np.array([tps, fps], np.int64) - above.cases[:, None]
        near = np.concatenate(list(map(Side.ranked, classes.sides, ranks)))
        found += [side.around(near) for side in classes.sides]
    return np.concatenate(found, dtype=np.float64)


def centred_ranks(sums: Array, totals: Array) -> Array:
    """Each cell's mid-rank among all cases, from −0.5 at the bottom to 0.5 at the top."""
    pooled = sums[POSITIVE] + sums[NEGATIVE]
    return 0.5 - (pooled[:-1] + pooled[1:]) / (2 * totals.sum())
