"""The design that a table calls for: by time, by customer, by both, or at random."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import Design, DesignKind
from outroll.messages.text import quoted
from outroll.stats.streams import Training
from outroll.training.design.identities import Identity, find_identity, outcome_is_fixed
from outroll.training.design.times import Time, find_time
from outroll.training.splits import Timeline, enough_of_each_class, units_per_class

DEFAULT_TEST_SIZE = 0.3
# Of each class, in a part of the rows that outroll picks by itself.
_FEWEST = 5


@dataclass(frozen=True)
class Choice:
    design: Design
    rows: Rows  # with their clusters
    timeline: Timeline | None = None
    # The column that says when, of which only what recurs is learnt, and those that say who.
    time: str | None = None
    naming: tuple[str, ...] = ()


def choose_design(
    rows: Rows,
    columns: Sequence[str],
    traits: Collection[str] = (),
    ids: Collection[str] = (),
    seed: int = 0,
    share: float = DEFAULT_TEST_SIZE,
    split_by: Timeline | None = None,
    cluster: str | None = None,
) -> Choice:
    """`columns` may tell when or who. In doubt, those that the user calls `traits` do not.

    `share` is how much will be held out. `split_by` is the time that the user has named, and
    `cluster` the column that the rows' clusters come from.
    """
    rng, identity = Training.DESIGN.rng(seed), None
    if rows.clusters is not None:
        identity = Identity(rows.clusters, cluster)
    elif found := find_identity(rows, columns, traits, ids, rng):
        clustered = replace(rows, clusters=found.clusters)
        if min(units_per_class(clustered)) >= _FEWEST:
            rows, identity = clustered, found
    naming = identity.naming if identity else ()
    others = [column for column in columns if column not in (*naming, cluster)]
    time = Time(split_by, False, True) if split_by else find_time(rows, others, traits, rng)

    followed = time.timeline.column if time and time.is_followed else None
    trimmed = None if followed in traits else followed
    if time and followed:
        timeline = replace(time.timeline, is_panel=False)
        # Whether keeping held-out customers from the training rows leaves most of those.
        can_part = _keeps_most(rows, timeline, share)
        if identity and identity.column:
            comes_back = not cluster and not outcome_is_fixed(identity.clusters, rows.is_positive)
            timeline = replace(timeline, is_panel=comes_back or bool(split_by and not can_part))
        is_usable = enough_of_each_class(rows, timeline.latest(rows, share), _FEWEST)
        if split_by or (is_usable and (can_part or timeline.is_panel)):
            design = _by_time(time, timeline, identity, is_asked=bool(split_by))
            return Choice(design, rows, timeline, trimmed, naming)
    design = _by_customer(identity, is_asked=bool(cluster)) if identity else _at_random(time)
    return Choice(design, rows, None, trimmed, naming)


def _keeps_most(rows: Rows, timeline: Timeline, share: float) -> bool:
    split = timeline.latest(rows, share)
    return 2 * len(split.fit) >= len(rows) - len(split.judge)


def _by_time(time: Time, timeline: Timeline, identity: Identity | None, is_asked: bool) -> Design:
    why = "as asked" if is_asked else "since it says when each row happened"
    if time.in_doubt:
        why = "since results change along it and it may say when each row happened"
    reason, who = f"The latest rows by {quoted(timeline.column)} are held out, {why}", None
    if identity and (who := identity.column):
        fate = "come back from period to period" if timeline.is_panel else "stay on one side"
        reason += f"; the customers in {quoted(who)} {fate}"
    kind = DesignKind.PANEL if timeline.is_panel else DesignKind.TIME
    return Design(kind, timeline.column, f"{reason}.", who, time.in_doubt)


def _by_customer(identity: Identity, is_asked: bool) -> Design:
    if (column := identity.column) is None:
        reason = "Copies of a row stay on one side, so that the model is judged on unseen rows."
    elif is_asked:
        reason = f"Rows with the same {quoted(column)} stay on one side, as asked."
    else:
        who = "seem to be" if identity.in_doubt else "are"
        reason = (
            f"Rows with the same {quoted(column)} {who} one customer and stay on one side, so that "
            "the model is judged on new customers."
        )
    return Design(DesignKind.CLUSTER, column, reason, column, identity.in_doubt)


def _at_random(time: Time | None) -> Design:
    column, why = None, "outroll found no date to split by and no repeating customer"
    if time and time.is_followed:
        why = f"a split by {quoted(time.timeline.column)} would leave a side too few of one class"
    elif time:
        column = time.timeline.column
        why = f"results do not change along {quoted(column)}"
    reason = f"Rows are held out at random, since {why}."
    return Design(DesignKind.RANDOM, column, reason, in_doubt=column is not None)
