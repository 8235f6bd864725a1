"""The program's own way of collecting garbage outlasts outroll's calls."""

import gc

import pytest

from outroll.machine.garbage import seldom_collected


@pytest.mark.parametrize("own", [(700, 10, 10), (0, 10, 10), (10**6, 5, 5)])
def test_the_thresholds_come_back_when_two_threads_end_in_the_order_they_began(own):
    usual, first, second = gc.get_threshold(), seldom_collected(), seldom_collected()
    gc.set_threshold(*own)
    try:
        own = gc.get_threshold()
        first.__enter__()
        second.__enter__()
        assert (gc.get_threshold()[0] > own[0]) == (own[0] == 700)
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert gc.get_threshold() == own
    finally:
        gc.set_threshold(*usual)
