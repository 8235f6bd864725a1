"""Trouble around the program must never look like a failed gate."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and SIGHUP")
PROGRAM = "from outroll.cli.main import main; main()"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "s.csv").write_text("y,p\n1,0.9\n0,0.6\n1,0.4\n0,0.1\n1,0.7\n0,0.2\n")

    def run(*flags, before="", stdout=subprocess.PIPE, **options):
        arguments = "evaluate", "s.csv", "--label", "y", "--score", "p", *flags
        command = sys.executable, "-c", f"{before}\n{PROGRAM}", *arguments
        return subprocess.run(
            command, cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE, **options
        )

    return run


@pytest.mark.parametrize(
    ("flags", "status"), [((), 141), (("--json",), 141), (("--require", "auc>0.99"), 1)]
)
def test_a_closed_pipe_is_no_failed_gate_and_hides_none(run, flags, status):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(*flags, stdout=writing)
    os.close(writing)
    assert done.returncode == status
    assert b"Traceback" not in done.stderr and b"Broken" not in done.stderr


def test_a_full_or_closed_output_gets_one_message(run):
    with open("/dev/full", "wb") as full:
        ends = run(stdout=full), run(preexec_fn=lambda: os.close(1))
    assert [(done.returncode, done.stderr.count(b"\n")) for done in ends] == [(2, 1), (2, 1)]
    assert b"No space" in ends[0].stderr and b"closed" in ends[1].stderr


def test_a_hang_up_leaves_no_file(run, tmp_path):
    hang_up = (
        "import pathlib, signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "pathlib.Path.replace = lambda *_: signal.raise_signal(signal.SIGHUP)"
    )
    assert run("--report", "r.html", before=hang_up).returncode == 129
    assert [file.name for file in tmp_path.iterdir()] == ["s.csv"]


def test_a_fault_has_a_status_of_its_own(run):
    fault = "import outroll.evaluation.model_result as module; module.Calibrator = None"
    assert run("--json", before=fault).returncode == 70


def test_our_signs_survive_a_narrow_encoding(run):
    output = run("--full", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert b"LR-" in output and b"?" not in output.replace(b"differ from dice?", b"")
