"""The design that a table calls for: by time, by customer, by both, or at random."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from outroll.core.streams import Training
from outroll.engines.rows import Rows
from outroll.results.training_summary import Design, DesignKind
from outroll.text import quoted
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
    given: Timeline | None = None,
) -> Choice:
    """`columns` may tell when or who, unless the user has called them `traits`.

    `share` is how much will be held out, and `given` the time that the user has named.
    """
    rng, open_columns = Training.DESIGN.rng(seed), [c for c in columns if c not in traits]
    identity = find_identity(rows, columns, traits, ids, rng)
    if identity and min(units_per_class(replace(rows, clusters=identity.clusters))) < _FEWEST:
        identity = None
    naming = identity.naming if identity else ()
    rows = replace(rows, clusters=identity.clusters) if identity else rows
    others = [column for column in columns if column not in naming]
    time = Time(given, False, True) if given else find_time(rows, open_columns, others, rng)

    followed = time.timeline.column if time and time.is_followed else None
    if time and followed:
        timeline = time.timeline
        if identity and identity.column:
            is_fixed = outcome_is_fixed(identity.clusters, rows.is_positive)
            timeline = replace(timeline, is_panel=not is_fixed)
            if is_fixed and given:
                timeline = with_customers(rows, timeline, share)
        split = timeline.latest(rows, share)
        keeps_most = 2 * len(split.fit) >= len(rows) - len(split.judge)
        if given or (keeps_most and enough_of_each_class(rows, split, _FEWEST)):
            return Choice(
                _by_time(time, timeline, identity, given), rows, timeline, followed, naming
            )
    design = _by_customer(identity) if identity else _at_random(time)
    return Choice(design, rows, None, followed, naming)


def with_customers(rows: Rows, timeline: Timeline, share: float) -> Timeline:
    """Held-out customers leave the training rows, unless most of those would then be gone."""
    split = replace(timeline, gap=0, is_panel=False).latest(rows, share)
    return replace(timeline, is_panel=2 * len(split.fit) < len(rows) - len(split.judge))


def _by_time(time: Time, timeline: Timeline, identity: Identity | None, given: object) -> Design:
    why = "as asked" if given else "since it says when each row happened"
    if time.in_doubt:
        why = "since results change along it and it may say when each row happened"
    reason, who = f"The latest rows by {quoted(timeline.column)} are held out, {why}", None
    if identity and (who := identity.column):
        fate = "come back in them" if timeline.is_panel else "stay on one side"
        reason += f"; customers by {quoted(who)} {fate}"
    kind = DesignKind.PANEL if timeline.is_panel else DesignKind.TIME
    return Design(kind, timeline.column, f"{reason}.", who, time.in_doubt)


def _by_customer(identity: Identity) -> Design:
    column = identity.column
    reason = (
        "Copies of a row stay on one side, so that the model is judged on rows it has not seen."
    )
    if column is not None:
        who = "seem to be" if identity.in_doubt else "are"
        reason = (
            f"Rows with the same {quoted(column)} {who} one customer and stay on one side, so that "
            "the model is judged on new customers."
        )
    return Design(DesignKind.CLUSTER, column, reason, column, identity.in_doubt)


def _at_random(time: Time | None) -> Design:
    if time is None:
        return Design(
            DesignKind.RANDOM, None, "Rows are held out at random: none is tied to others."
        )
    column = time.timeline.column
    why = f"results do not change along {quoted(column)}"
    if time.is_followed:
        why = f"a split by {quoted(column)} would leave too few of one class on a side"
    in_doubt = not time.is_followed
    reason = f"Rows are held out at random, since {why}."
    return Design(DesignKind.RANDOM, column if in_doubt else None, reason, in_doubt=in_doubt)
