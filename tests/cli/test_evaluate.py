import json
import subprocess
import sys

import pytest

import outroll
from outroll.cli.main import main
from tests.samples import bike_shop, blurred


@pytest.fixture
def scores_csv(tmp_path):
    labels, scores = bike_shop()
    rows = zip(labels, scores.tolist(), blurred(scores).tolist(), strict=True)
    lines = [
        f"{'Yes' if y else 'No'},{a!r},{b!r},{n % 3},{n // 2}" for n, (y, a, b) in enumerate(rows)
    ]
    path = tmp_path / "scores.csv"
    path.write_text("\n".join(["bought,new,old,region,household", *lines]))
    return path


@pytest.fixture
def run(capsys, scores_csv):
    def run(*flags):
        with pytest.raises(SystemExit) as ended:
            main(["evaluate", str(scores_csv), "--label", "bought", "--score", "new", *flags])
        return ended.value.code, *capsys.readouterr()

    return run


def test_json_is_the_python_result_and_nothing_else(run, scores_csv):
    options = {
        "threshold": "recall>=0.6",
        "value": "tp=120,fp=-8",
        "fixed_cost": 100,
        "prevalence": 0.2,
        "confidence": 0.9,
        "seed": 3,
        "by": "region",
        "cluster": "household",
        "weight": "household",
        "count": "region",
        "positive": "Yes",
        "beta": 3,
        "bins": 4,
        "auc_interval": "normal",
        "fallout_range": "0.1,0.3",
    }
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    status, out, err = run("--score", "old", "--json", *flags)
    assert (status, err) == (0, "")
    expected = outroll.evaluate("bought", ["new", "old"], data=scores_csv, **options)
    assert json.loads(out) == expected.to_dict()


def test_the_verdict_comes_first_then_matrix_metrics_and_table(run):
    status, out, _ = run("--full")
    assert status == 0
    assert out.startswith("'new' is better than dice.")
    places = [out.index(text) for text in ("the positive class", "TP 119", "0.9023", "2,430")]
    assert places == sorted(places)


def test_the_gate(run):
    assert run("--require", "better-than-dice", "--require", "recall>=39%")[0] == 0
    status, out, err = run("--require", "auc.low>=0.75", "--require", "precision>0.5", "--json")
    assert status == 1
    assert [check["met"] for check in json.loads(out)["requirements"]] == [False, True]
    assert "auc.low>=0.75" in err and "0.6" in err
    assert "precision" not in err
    assert run("--value", "tp=120,fp=-8", "--require", "worth-it")[0] == 1
    assert run("--threshold", "2", "--require", "precision<=1")[0] == 1, "undefined never passes"


def test_bad_input_gets_one_message_and_status_2(run):
    status, out, err = run("--score", "newer")
    assert (status, out) == (2, "")
    assert len(err.splitlines()) == 1
    assert "'bought', 'new', 'old'" in err
    assert run("--no-such-flag")[0] == run("--no-rows")[0] == 2


@pytest.mark.process
@pytest.mark.smoke
def test_a_small_file_loads_no_heavy_library(scores_csv):
    command = ["-m", "outroll", "evaluate", scores_csv, "--label", "bought", "--score", "new"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *command], capture_output=True, text=True, check=True
    )
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "sklearn", "lightgbm", "altair", "pandas", "scipy.stats"}
