"""The results, by title and cell, as Markdown."""

from collections import Counter

import numpy as np

from benchmarks.coverage.measuring import Coverage, Firing, shortfall
from benchmarks.coverage.trials import POWER
from benchmarks.coverage.worlds import examining


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _percent(share):
    return f"{100 * share:.1f}"


def _of_kind(results, kind):
    for title, by_cell in results.items():
        judged = {cell: found for cell, found in by_cell.items() if cell.positives >= 20}
        if isinstance(next(iter(judged.values())), kind) and not title.startswith(POWER):
            yield title, judged


def intervals(results):
    rows = []
    for title, by_cell in _of_kind(results, Coverage):
        cell, worst = min(by_cell.items(), key=lambda item: item[1].held)
        widths = [
            found.width
            for cell, found in by_cell.items()
            if (cell.auc, cell.positives) == (0.8, 100) and np.isfinite(found.width)
        ]
        rows.append(
            [
                title,
                _percent(np.mean([found.held for found in by_cell.values()])),
                _percent(worst.held),
                f"{_percent(worst.too_low)}, {_percent(worst.too_high)}",
                str(cell),
                f"{np.median(widths):.2f}, {max(widths):.2f}" if widths else "",
            ]
        )
    header = ["interval", "mean", "worst", "too low, too high", "worst cell", "width, widest"]
    return _table(header, rows)


def verdicts(results):
    rows = []
    for title, by_cell in _of_kind(results, Firing):
        cell, worst = max(by_cell.items(), key=lambda item: item[1].rate)
        mean = np.mean([found.rate for found in by_cell.values()])
        rows.append([title, _percent(mean), _percent(worst.rate), str(cell)])
    return _table(["wrong verdict", "mean", "worst", "worst cell"], rows)


def shortfalls(results):
    """Those beyond twice the simulation's error."""
    rows = [
        [title, str(cell), _percent(found.held if isinstance(found, Coverage) else found.rate)]
        for title, by_cell in results.items()
        for cell, found in by_cell.items()
        if shortfall(title, cell, found) > 2
    ]
    return _table(["short of the aim", "cell", "measured"], rows)


def power(results):
    titles = [title for title in results if title.startswith(POWER)]
    cells = dict.fromkeys(cell for title in titles for cell in results[title])
    rates = [{cell: _percent(found.rate) for cell, found in results[t].items()} for t in titles]
    rows = [[str(cell), *(rate.get(cell, "") for rate in rates)] for cell in cells]
    return _table(["cell", *titles], rows)


def worlds(outcomes):
    """A share that misses its bound is bold. The AUCs are means over the runs that have both."""
    titles = {
        examining.FOOLED: "better than dice or worth it, at most 6",
        examining.HELD: "interval holds, at least 90",
        examining.LEFT_ALONE: "random split and all columns, at least 95",
        examining.POWER: "power",
    }
    rows = []
    for world, runs in outcomes.items():
        designs = Counter(one.design for one in runs).most_common()
        pairs = [(one.auc, one.truth) for one in runs if np.isfinite(one.auc + one.truth)]
        shares = {
            measure: f"**{_percent(rate)}**"
            if examining.misses_its_bound(measure, rate)
            else _percent(rate)
            for measure, rate in examining.rates(world, runs).items()
        }
        rows.append(
            [
                str(world),
                ", ".join(f"{design} {count}" for design, count in designs),
                "{:.2f}, {:.2f}".format(*np.mean(pairs, axis=0)) if pairs else "",
                *(shares.get(measure, "") for measure in titles),
            ]
        )
    return _table(["world", "designs", "AUC said, later", *titles.values()], rows)
