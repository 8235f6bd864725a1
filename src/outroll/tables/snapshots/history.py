"""What each customer had done before a day. A customer's lines of one day are one order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.tables.snapshots.lines import Lines
from outroll.tables.snapshots.sorting import Index, over_ranges, run_starts

WINDOWS = (30, 90, 365)
# Enough for any currency. It rids sums of the likes of 0.30000000000000004.
_DECIMALS = 8
_DECIMALS_OF_MEANS = 4


class Events:
    """Things that customers did on days, with ascending keys like those of `Lines`."""

    def __init__(self, keys: NDArray[np.int64], lines: Lines) -> None:
        self.keys, self._first, self._stride = keys, lines.span.first, lines.stride
        counts = np.bincount(keys // self._stride, minlength=len(lines.ids))
        self.starts = np.cumsum(counts) - counts

    def stops(self, customers: Index, day: int) -> Index:
        """Where each customer's events before that day end."""
        since_first = min(max(day - self._first, 0), self._stride)
        return np.searchsorted(self.keys, customers * self._stride + since_first)


class History:
    def __init__(self, lines: Lines, within: int, counts_returns: bool) -> None:
        self._counts_returns = counts_returns
        self._windows: Sequence[int] = sorted({*WINDOWS, within})
        starts = run_starts(lines.keys)
        active = lines.keys[starts]
        has_return, is_order = np.zeros(len(starts), bool), np.ones(len(starts), bool)
        if lines.is_return.any():
            has_return = np.logical_or.reduceat(lines.is_return, starts)
            # Free postage beside a return is no purchase.
            is_sale = ~lines.is_return if lines.amounts is None else lines.amounts > 0
            is_order = ~has_return | np.logical_or.reduceat(is_sale, starts)
        self._orders = Events(active[is_order], lines)
        # Without any return these are the same, and need to be searched only once.
        self._active = self._orders if is_order.all() else Events(active, lines)
        self._returns = np.append(0, np.cumsum(has_return, dtype=np.int32))
        self._days = (self._orders.keys % lines.stride + lines.span.first).astype(np.int32)
        self._gaps = np.append(np.diff(self._days), np.zeros(2, np.int32))
        self._amounts = self._order_amounts = None
        if (amounts := lines.amounts) is not None:
            # Rounded, so that the order of a day's lines does not matter.
            self._amounts = np.append(_rounded(np.add.reduceat(amounts, starts), _DECIMALS), 0)
            self._order_amounts = self._amounts[:-1][is_order]
        starts = self._orders.starts
        self._buyers = np.flatnonzero(np.diff(starts, append=len(self._days)))
        self._first_days = self._days[starts[self._buyers]]

    @property
    def orders(self) -> int:
        return len(self._days)

    @property
    def has_repeats(self) -> bool:
        return len(self._days) > len(self._buyers)

    def has_orders(self, start: int, stop: int) -> bool:
        return bool(((self._days >= start) & (self._days < stop)).any())

    def customers(self, day: int) -> Index:
        """Those who had ordered before it. To list later ones would tell that they will."""
        return self._buyers[self._first_days < day]

    def bought(self, customers: Index, day: int, within: int) -> NDArray[np.bool_]:
        return self._orders.stops(customers, day + within) > self._orders.stops(customers, day)

    def features(self, customers: Index, day: int) -> dict[str, NDArray[Any]]:
        """NaN for the rhythm of a customer with one order."""
        starts = self._orders.starts[customers]
        stops = {back: self._orders.stops(customers, day - back) for back in (0, *self._windows)}
        first, last, orders = self._days[starts], self._days[stops[0] - 1], stops[0] - starts
        intervals = np.where(orders > 1, orders - 1, np.nan)
        rhythm = (last - first) / intervals
        longest = over_ranges(np.maximum, self._gaps, starts, stops[0] - 1)
        features = {
            "days_since_last_order": day - last,
            "days_since_first_order": day - first,
            **{f"orders_last_{back}_days": stops[0] - stops[back] for back in self._windows},
            "total_orders": orders,
            "average_days_between_orders": rhythm.round(_DECIMALS_OF_MEANS),
            "longest_days_between_orders": np.where(orders > 1, longest, np.nan),
            "days_overdue": (day - last - rhythm).round(_DECIMALS_OF_MEANS),
        }
        latest = stops[0] - 1
        if self._active is not self._orders:
            starts = self._active.starts[customers]
            stops = {back: self._active.stops(customers, day - back) for back in stops}
        if self._counts_returns:
            features["total_returns"] = self._returns[stops[0]] - self._returns[starts]
        if self._amounts is None or self._order_amounts is None:
            return features

        for back in self._windows:
            recent = over_ranges(np.add, self._amounts, stops[back], stops[0])
            features[f"amount_last_{back}_days"] = _rounded(recent, _DECIMALS)
        total = over_ranges(np.add, self._amounts, starts, stops[0])
        return features | {
            "total_amount": _rounded(total, _DECIMALS),
            "average_order_amount": _rounded(total / orders, _DECIMALS_OF_MEANS),
            "last_order_amount": self._order_amounts[latest],
        }


def _rounded(amounts: NDArray[np.float64], decimals: int) -> NDArray[np.float64]:
    return amounts.round(decimals) + 0.0  # The sum has no negative zero.
