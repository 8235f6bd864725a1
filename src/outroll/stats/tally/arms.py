"""A trial in the tally: the treated rows' part of each channel, and what a contact adds.

Where rows have values of their own, a row's `stake` is what it really brought in its arm.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import POSITIVE, Amounts, Array, combined, running

TREATMENT = "treatment"
TREATED, CONTROL = 0, 1
_PREFIX = "treated "


def treated_channels(amounts: Amounts, is_treated: Array) -> dict[str, Array]:
    return {_PREFIX + name: own * is_treated for name, own in amounts.channels.items()}


def has_arms(amounts: Amounts) -> bool:
    return f"{_PREFIX}cases" in amounts.channels


def by_arm(amounts: Amounts) -> tuple[Amounts, Amounts]:
    """Those of the treated rows, and of the control group."""
    whole = {name: own for name, own in amounts.channels.items() if not name.startswith(_PREFIX)}
    treated = {name: amounts.channels[_PREFIX + name] for name in whole}
    # Subtracting sums of weights leaves rounding errors.
    has_control = whole["cases"] > treated["cases"]
    control = {name: (whole[name] - treated[name]) * has_control for name in whole}
    return Amounts(treated), Amounts(control)


def side_by_side(amounts: Amounts) -> Amounts:
    """From (class, cell) to twice the cells: all treated ones, and then the control group's."""
    return combined(np.concatenate, by_arm(amounts), axis=-1)


@dataclass(frozen=True)
class Arms:
    """Some sets of rows. Each array is (..., arm, set)."""

    mass: Array
    positives: Array
    money: Array

    @staticmethod
    def of(
        masses: Array, stakes: Array | None = None, earns: float = 0, costs: float = 0
    ) -> "Arms":
        """From (..., class, cell) with the arms side by side. `stakes` replace the two amounts."""

        def apart(cells: Array) -> Array:
            return cells.reshape(*cells.shape[:-1], 2, -1) * 1.0

        mass, positives = apart(masses.sum(axis=-2)), apart(masses[..., POSITIVE, :])
        if stakes is not None:
            return Arms(mass, positives, apart(stakes.sum(axis=-2)))
        return Arms(mass, positives, earns * positives - np.array([[costs], [0]]) * mass)

    def running(self) -> "Arms":
        """The sets that each cut flags, from nobody to everybody."""
        return Arms(running(self.mass), running(self.positives), running(self.money))

    @property
    def size(self) -> Array:
        return self.mass.sum(axis=-2)

    @property
    def effect(self) -> Array:
        """How much higher the treated rows' rate is. It is NaN where an arm is empty."""
        return self._apart(self.positives)

    def added(self, amounts: Array) -> Array:
        """What contacting a whole set adds to its `positives`, or to its `money`."""
        return np.where(self.size > 0, self.size * self._apart(amounts), 0.0)

    @property
    def qini_heights(self) -> Array:
        """Radcliffe's: the treated rows' positives, less the control group's scaled to as many."""
        mass, positives = np.moveaxis(self.mass, -2, 0), np.moveaxis(self.positives, -2, 0)
        scale = np.nan_to_num(ratio(mass[TREATED], mass[CONTROL]))
        return positives[TREATED] - positives[CONTROL] * scale

    @property
    def qini_area(self) -> Any:
        """Under the curve through these sets, which are `running` ones."""
        heights = self.qini_heights
        return (np.diff(self.size) * (heights[..., 1:] + heights[..., :-1])).sum(axis=-1) / 2

    def qini(self, area: Any) -> Any:
        """An area as a share of the way from dice to a perfect order. The last set has all rows."""
        mass, positives = self.mass[..., -1:], self.positives[..., -1:]
        # The treated positives come first, and the control group's last.
        steps = [positives * [[1], [0]], mass - positives, positives * [[0], [1]]]
        hits = np.concatenate([steps[0], 0 * mass, steps[2]], axis=-1)
        perfect = Arms(np.concatenate(steps, axis=-1), hits, hits).running()
        dice = self.size[..., -1] * self.qini_heights[..., -1] / 2
        return ratio(area - dice, perfect.qini_area - dice)

    def _apart(self, amounts: Array) -> Array:
        means = ratio(amounts, self.mass)
        return means[..., TREATED, :] - means[..., CONTROL, :]


def qini_area_of(amounts: Amounts, above: Amounts) -> float:
    """That of a slice of the tally which has `above` at higher scores."""
    return float(Arms.of(side_by_side(amounts.running(above)).mass).qini_area)
