"""A slice of the grid of worlds in which advice is followed."""

import pytest

from benchmarks.monitoring.advice import WORLDS, run

pytestmark = pytest.mark.simulation


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
def test_following_the_advice_earns_nearly_the_most_and_settles_it(world):
    done = [run(world, 4000, seed) for seed in range(2)]
    assert sum(one.gain for one in done) > 0.85 * sum(one.best_gain for one in done)
    assert not any(one.acts_again for one in done)
