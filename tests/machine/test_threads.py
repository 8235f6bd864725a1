import threading

import pytest

from outroll.machine import threads
from outroll.machine.threads import behind, in_threads, one_behind, single_threaded, usable_cores


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(threads, "cpu_quota", lambda: None)
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)


@pytest.mark.parametrize("count", [0, 1, 2, 500])
def test_results_keep_the_order_of_the_items(count):
    assert in_threads(str, iter(range(count))) == [str(item) for item in range(count)]


def test_items_run_at_once_and_no_thread_is_left():
    before, meeting = set(threading.enumerate()), threading.Barrier(3, timeout=30)
    assert sorted(in_threads(lambda _: meeting.wait(), range(3))) == [0, 1, 2]
    assert set(threading.enumerate()) <= before


def test_a_nested_call_stays_on_its_thread():
    def inner_threads(_):
        return set(in_threads(lambda _: threading.get_ident(), range(9))) - {threading.get_ident()}

    assert in_threads(inner_threads, range(6)) == [set()] * 6
    assert usable_cores() == 3


def test_single_threaded_holds_until_its_outermost_block_ends():
    with single_threaded():
        with single_threaded():
            assert usable_cores() == 1
        assert set(in_threads(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}
    assert usable_cores() == 3


@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_the_earliest_failure_is_raised_and_the_rest_is_not_begun(failure):
    begun, meeting = [], threading.Barrier(3, timeout=30)

    def fail(item):
        begun.append(item)
        meeting.wait()
        raise failure(item)

    with pytest.raises(failure, match=r"^0$"):
        in_threads(fail, range(100))
    assert sorted(begun) == [0, 1, 2]
    assert usable_cores() == 3


def test_an_item_is_worked_on_while_the_next_is_made():
    meeting, done = threading.Barrier(2, timeout=30), []

    def items():
        for item in range(3):
            yield item
            meeting.wait()

    one_behind(lambda item: (meeting.wait(), done.append(item)), items())
    assert done == [0, 1, 2]


def test_two_items_are_worked_on_at_once_and_come_back_in_order():
    meeting, made = threading.Barrier(2, timeout=30), []

    def square(item):
        meeting.wait()
        return item * item

    results = behind(square, (made.append(item) or item for item in range(6)), 2)
    assert (next(results), made) == (0, [0, 1, 2])
    assert list(results) == [1, 4, 9, 16, 25]


@pytest.mark.parametrize("bad", [0, 3, 9])
def test_a_failure_behind_is_raised_and_ends_the_work(bad):
    done = []
    with pytest.raises(ZeroDivisionError):
        one_behind(lambda item: done.append(item + 0 // (item - bad)), range(10))
    assert done == list(range(bad))
