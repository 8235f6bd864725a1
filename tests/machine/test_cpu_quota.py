"""A container's CPU quota, with made-up control groups."""

import os
import sys

import pyarrow as pa
import pytest

import outroll
from outroll.cli.main import main
from outroll.machine import threads
from outroll.tables.read.reading import open_table
from outroll.training.fitting import recipe as fitting
from tests.training.samples import customers

VERSION_1 = {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}


@pytest.fixture
def two_of_64_cores(monkeypatch):
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(threads, "cpu_quota", lambda: 2)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/\n", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, None),
        ("0::/a/b\n", {"a/b/cpu.max": "800000 100000\n", "a/cpu.max": "200000 50000\n"}, 4),
        ("4:cpu,cpuacct:/docker/abc\n3:cpuset:/\n", VERSION_1, 3),
        ("4:cpu,cpuacct:/\n", VERSION_1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, None),
        (None, {}, None),
    ],
)
def test_the_quota_is_read(tmp_path, membership, files, cores):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": membership} if membership else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert threads.cpu_quota(tmp_path) == cores


def test_the_lower_of_quota_and_affinity_holds(two_of_64_cores, monkeypatch):
    assert threads.usable_cores() == 2
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: {5})
    assert threads.usable_cores() == 1


@pytest.mark.parametrize(("pool", "changes"), [(64, [2]), (8, [])])
def test_arrow_follows_unless_its_pool_was_chosen(
    two_of_64_cores, monkeypatch, tmp_path, pool, changes
):
    sizes = []
    monkeypatch.setattr(pa, "cpu_count", lambda: pool)
    monkeypatch.setattr(pa, "set_cpu_count", sizes.append)
    (tmp_path / "t.csv").write_text("y,s\n1,0.5\n")
    open_table(tmp_path / "t.csv")
    assert sizes == changes


@pytest.mark.parametrize(("given", "used"), [({}, "2"), ({"OMP_NUM_THREADS": "5"}, "5")])
def test_the_program_tells_openmp_and_blas(two_of_64_cores, monkeypatch, given, used):
    monkeypatch.setattr(os, "environ", dict(given))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["outroll", "--version"])
    with pytest.raises(SystemExit):
        main()
    assert os.environ["OMP_NUM_THREADS"] == used


def test_learners_get_no_more_threads(two_of_64_cores, monkeypatch):
    given, options = set(), fitting.FitOptions
    monkeypatch.setattr(fitting, "FitOptions", lambda *a: given.add(a[2]) or options(*a))
    monkeypatch.setattr(fitting, "THREADED_CELLS", 0)
    monkeypatch.setattr(fitting, "THREADED_CELLS_ALONE", 0)
    outroll.train(customers(), "bought", learners="tree")
    assert given == {2}
