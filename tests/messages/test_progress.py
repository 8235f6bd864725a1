import io
import signal
import sys

import pyarrow.parquet as pq
import pytest
from sklearn.neural_network import MLPClassifier

import outroll
from outroll.engines.disk import footprint
from outroll.machine.threads import single_threaded
from outroll.messages.progress import Cancelled, observed
from tests.engines.agreement import synthetic
from tests.training.samples import customers, quick, trained


@pytest.fixture(params=["Training", "Scoring", "Reading", "Ranking"])
def job(request, tmp_path, monkeypatch):
    """The first word of a task, and work that has it and writes into the folder `out`."""
    (out := tmp_path / "out").mkdir()
    pq.write_table(synthetic(), file := tmp_path / "scores.parquet")
    model = trained("logistic").model
    if request.param == "Training":
        return request.param, lambda: quick(customers(), save=out / "m"), out
    if request.param == "Scoring":
        return request.param, lambda: model.score(customers(), out / "s.csv"), out
    monkeypatch.setattr(footprint.Workload, "in_memory", lambda *_: 2**60)
    options = {"data": file, "report": out / "r.html"}
    return request.param, lambda: outroll.evaluate("bought", "smooth", **options), out


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_listener_hears_a_task_from_start_to_end_and_the_terminal_nothing(job, monkeypatch):
    word, work, out = job
    heard = {}
    monkeypatch.setattr(sys, "stderr", Terminal())
    with observed(lambda task: heard.setdefault(task, []).append(dict(vars(task)))):
        work()
    steps = next(steps for steps in heard.values() if steps[0]["description"].startswith(word))
    done = [step["done"] for step in steps]
    assert done == sorted(done) and done[0] == 0 and done[-1] == pytest.approx(steps[-1]["total"])
    assert [step["is_over"] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert any(out.iterdir()) and not sys.stderr.getvalue()


def test_a_listener_cancels_and_nothing_is_written(job):
    word, work, out = job

    def cancel(task):
        if task.description.startswith(word) and task.done and not task.is_over:
            raise Cancelled

    with pytest.raises(Cancelled), observed(cancel):
        work()
    assert not any(out.iterdir())
    work()
    assert any(out.iterdir())


def test_without_a_listener_only_a_terminal_gets_a_bar(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for stream in Terminal(), io.StringIO():
        monkeypatch.setattr(sys, "stderr", stream)
        quick(customers())
        assert ("Training" in stream.getvalue()) == stream.isatty()


@pytest.mark.filterwarnings("ignore:Training interrupted")
@pytest.mark.parametrize("learner", ["neural-net", {"mine": MLPClassifier()}], ids=["ours", "own"])
def test_ctrl_c_inside_a_network_stops_the_training(learner, monkeypatch, tmp_path):
    steps, backprop = [], MLPClassifier._backprop

    def pressed_once(*arguments):
        steps.append(1)
        if len(steps) == 5:
            signal.raise_signal(signal.SIGINT)
        return backprop(*arguments)

    monkeypatch.setattr(MLPClassifier, "_backprop", pressed_once)
    # A shell starts a background job with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), single_threaded():
            quick(customers(), learners=[learner], scored=tmp_path / "s.csv")
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(steps) == 5 and not any(tmp_path.iterdir())
