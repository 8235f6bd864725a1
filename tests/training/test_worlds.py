"""A seeded slice of the benchmark's worlds, where the truth is the model's AUC on later rows."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import tables
from benchmarks.coverage.worlds.examining import ALLOWED, FOOLED, POWER, Outcome, examine, rates
from benchmarks.coverage.worlds.processes import WORLDS

SEEDS = range(3)


@cache
def outcomes(world):
    return [examine(world, seed) for seed in SEEDS]


def pooled(measure):
    """For each world that it applies to, in how many runs it came about."""
    found = {name: rates(world, outcomes(world)) for name, world in WORLDS.items()}
    return {name: round(one[measure] * len(SEEDS)) for name, one in found.items() if measure in one}


@pytest.mark.simulation
@pytest.mark.parametrize("measure", ALLOWED)
def test_the_worlds_together_keep_the_bound(measure):
    wrong = {
        name: n if measure == FOOLED else len(SEEDS) - n for name, n in pooled(measure).items()
    }
    by_luck = stats.binom.ppf(0.95, len(wrong) * len(SEEDS), ALLOWED[measure])
    assert sum(wrong.values()) <= by_luck, {name: n for name, n in wrong.items() if n}


@pytest.mark.simulation
def test_no_world_without_signal_fools_every_run():
    assert [name for name, n in pooled(FOOLED).items() if n == len(SEEDS)] == []


@pytest.mark.simulation
def test_caution_does_not_pass_for_honesty():
    found = pooled(POWER)
    assert sum(found.values()) >= 0.75 * len(found) * len(SEEDS), found


@pytest.mark.simulation
@pytest.mark.parametrize("name", WORLDS)
def test_a_world_has_usable_signal_only_if_it_says_so(name):
    world = WORLDS[name]
    assert (np.mean([one.truth for one in outcomes(world)]) > 0.57) == world.has_signal


def test_the_table_counts_a_refusal_and_a_lost_column_against_outroll():
    right = Outcome("random", 0.52, 0.5, is_held=True, keeps_traits=True)
    runs = [right, right._replace(is_worth_it=True), right._replace(keeps_traits=False), Outcome()]
    row = tables.worlds({WORLDS["postcodes-noise"]: runs}).splitlines()[-1]
    cells = [cell.strip() for cell in row.split("|")[2:-1]]
    assert cells == ["random 3, refused 1", "0.52, 0.50", "**25.0**", "**75.0**", "**50.0**", ""]
