import pytest

from outroll.engines.budget import MB, Budget, parse_size, size_text
from outroll.engines.disk.footprint import Workload
from outroll.machine import memory
from outroll.machine.memory import cgroup_headrooms
from tests.messages.checks import refused


@pytest.mark.parametrize(
    ("given", "size"),
    [("2GB", 2e9), (" 1.5 g ", 1.5e9), ("512MiB", 2**29), ("800mb", 8e8), (4096, 4096), (1e9, 1e9)],
)
def test_sizes(given, size):
    assert parse_size(given) == size


@pytest.mark.parametrize(
    "given", ["", "lots", "-1GB", "0", "2 GB each", "1,5GB", True, float("nan")]
)
def test_what_is_no_size_is_refused(given):
    with refused("bad-memory-size"):
        parse_size(given)


@pytest.mark.parametrize("size", [1, 999_999, 357 * MB + 1, 10**9, 12_345_678_901])
def test_a_size_that_is_named_is_never_too_small(size):
    assert size <= parse_size(size_text(size)) <= size * 1.01


def control_groups(root, membership, files):
    for name, text in {"proc/self/cgroup": membership, **files}.items():
        path = root / (name if name.startswith("proc") else f"sys/fs/cgroup/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return list(cgroup_headrooms(root))


def test_a_limit_on_a_parent_group_counts_and_idle_cache_is_free(tmp_path):
    files = {
        "jobs/one/memory.max": "max\n",
        "jobs/memory.max": "1000\n",
        "jobs/memory.current": "700\n",
        "jobs/memory.stat": "anon 500\ninactive_file 150\n",
    }
    assert control_groups(tmp_path, "0::/jobs/one\n", files) == [450]


def test_a_container_sees_its_version_1_group_at_the_root(tmp_path):
    files = {
        "memory/memory.limit_in_bytes": "2000\n",
        "memory/memory.usage_in_bytes": "500\n",
        "memory/memory.stat": "total_inactive_file 100\n",
    }
    assert control_groups(tmp_path, "5:cpu:/x\n4:memory:/docker/abc\n", files) == [1600]


def test_without_control_groups_there_is_no_limit(tmp_path):
    assert list(cgroup_headrooms(tmp_path)) == []


def test_a_bound_above_what_is_free_does_not_count(monkeypatch):
    monkeypatch.setattr(memory, "cgroup_headrooms", lambda _: [300 * MB])
    assert Budget.of("1TB").free == 300 * MB
    assert Budget.of(None).free < 300 * MB


@pytest.mark.parametrize("rows", [10**4, 10**8, 10**11])
def test_the_least_is_the_least(rows):
    workload = Workload(rows, models=2, groups=5)
    least = workload.least_on_disk
    assert workload.run_rows(Budget(None, 0, least)) is not None
    assert workload.run_rows(Budget(None, 0, least - 1)) is None
