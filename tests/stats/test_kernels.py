"""How kernels load and where they run. What they compute is tested with their callers."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import outroll

pytestmark = pytest.mark.process

PRELUDE = """
import os, sys, threading
import numpy as np
import outroll
from outroll.stats.kernels import sorting

random = np.random.default_rng(0)
labels, scores = random.random(200_000) < 0.3, random.random(200_000)
expected = outroll.auc(labels, scores)
sorting.COMPILE_FROM_ROWS = 1
"""


def run(program, **environment):
    """Run the program in a new process, where no kernel is loaded yet; return its output."""
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_small_inputs_never_import_numba():
    assert run("print('numba' in sys.modules)") == "False\n"


def test_a_second_process_compiles_nothing_whatever_the_layout(tmp_path):
    cache = {"NUMBA_CACHE_DIR": tmp_path, "NUMBA_DEBUG_CACHE": 1}
    assert "data saved" in run("outroll.auc(labels, scores)", **cache)
    log = run(
        """
        scores.flags.writeable = False
        assert outroll.auc(labels, scores) == outroll.auc(labels[::-1], scores[::-1]) == expected
        outroll.auc(labels.astype("i1"), scores.astype("f4"))
        """,
        **cache,
    )
    assert "data loaded" in log
    assert "saved" not in log


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_damaged_cache_is_made_anew(tmp_path, suffix):
    cache = {"NUMBA_CACHE_DIR": tmp_path, "NUMBA_DEBUG_CACHE": 1}
    program = "assert outroll.auc(labels, scores) == expected"
    run(program, **cache)
    for file in tmp_path.rglob(f"*{suffix}"):
        file.write_bytes(file.read_bytes()[:100])
    assert "data saved" in run(program, **cache)
    assert "saved" not in run(program, **cache)


def test_kernels_work_where_no_cache_can_be_written(tmp_path):
    # Files stand where the folders would go, because permissions do not stop root.
    package = tmp_path / "outroll"
    shutil.copytree(Path(outroll.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    blocked = package / "stats" / "kernels" / "__pycache__"
    blocked.touch()
    printed = run(
        "print(outroll.auc(labels, scores) == expected, 'numba' in sys.modules, outroll.__file__)",
        PYTHONPATH=tmp_path,
        **dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked),
    )
    assert printed == f"True True {package / '__init__.py'}\n"
    assert not list(tmp_path.rglob("*.nb[ic]"))


def test_many_threads_may_make_the_first_call_at_once():
    program = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(8) as pool:
            print(set(pool.map(lambda _: outroll.auc(labels, scores), range(40))) == {expected})
    """
    assert run(program) == "True\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_forked_during_or_after_the_first_call_works():
    program = """
        import signal, time, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking beside threads

        def status_of_child():
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(0 if outroll.auc(labels, scores) == expected else 1)
            return os.waitpid(child, 0)[1]

        first_call = threading.Thread(target=outroll.auc, args=(labels, scores))
        first_call.start()
        while "numba" not in sys.modules:
            time.sleep(0.001)
        during = status_of_child()
        first_call.join()
        print(during, status_of_child(), outroll.auc(labels, scores) == expected)
    """
    assert run(program) == "0 0 True\n"


def with_bounds_checked(program, cache):
    folders = os.pathsep.join(
        map(str, (Path(outroll.__file__).parents[1], Path(__file__).parents[2]))
    )
    return run(program, NUMBA_BOUNDSCHECK=1, NUMBA_CACHE_DIR=cache, PYTHONPATH=folders)


def test_no_kernel_reads_or_writes_out_of_bounds(tmp_path):
    program = """
        import pytest
        from outroll.stats.tally import auc
        from outroll.engines.passes.ranking import NumberedClasses
        from tests.stats.score_shapes import SHAPES, make_rows, take_path

        take_path(pytest.MonkeyPatch(), 3)
        for shape in SHAPES:
            for rows, share in (5, 0.5), (3000, 0), (3000, 0.01), (3000, 0.5), (3000, 1):
                scores, labels = make_rows(shape, rows, share)
                assert auc.doubled_wins(scores, labels) == auc.wins_by_ranges(scores, labels)
                ranking = NumberedClasses(scores, labels)
                ranking.whole_tally()
                ranking.placements(ranking.slice_amounts.total())
        print("done")
    """
    assert with_bounds_checked(program, tmp_path) == "done\n"


def test_no_predictors_kernel_reads_or_writes_out_of_bounds(tmp_path):
    program = """
        import numba, warnings
        from outroll.model.baselines import Baselines, shifts_by_trying
        from outroll.training.learners.base import FitOptions
        from outroll.training.learners.catalogue import BUILT_IN
        from tests.training.samples import awkward

        warnings.filterwarnings("ignore", "Stochastic Optimizer")
        columns = [slice(0, 1), slice(1, 4), slice(4, 5)]
        for name, setting in ("tree", 5000), ("forest", 2), ("neural-net", 300):
            fitted = BUILT_IN[name].fit(awkward(300, 0), setting, FitOptions(0, "zscore"))
            for rows in 1, 9, 600:
                values, others = (awkward(rows, seed).values for seed in (1, 2))
                asked = values, Baselines(columns, others, one_each=True)
                expected = shifts_by_trying(fitted.predictor.log_odds, *asked)
                assert np.allclose(fitted.predictor.shifts(*asked), expected, atol=1e-6)
        print("done")
    """
    assert with_bounds_checked(program, tmp_path) == "done\n"
