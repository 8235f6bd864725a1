"""A seeded slice of the coverage benchmark: each trial in the cells that are hardest for it."""

import pytest

from benchmarks.coverage import (
    calibrating,
    checking,
    operating,
    rivals,
    row_values,
    training,
    trials,
)
from benchmarks.coverage.grid import FRIENDLY, HIDDEN, MAILING, NEAR_PERFECT, NOISE
from benchmarks.coverage.measuring import run_trial, shortfall, summed_up

pytestmark = pytest.mark.simulation

SLICE = [
    pytest.param(trials.ranking, NEAR_PERFECT._replace(positives=20), 300, marks=pytest.mark.smoke),
    (trials.ranking, HIDDEN._replace(positives=20), 300),
    (trials.at_a_threshold, FRIENDLY._replace(design="wild weights"), 300),
    (trials.curves, FRIENDLY._replace(positives=20), 200),
    (trials.restated, FRIENDLY._replace(positives=20), 100),
    (trials.calibration, HIDDEN._replace(positives=20), 200),
    (calibrating.smooth_calibration, FRIENDLY._replace(positives=20), 60),
    (calibrating.graded, FRIENDLY._replace(design="small clusters"), 100),
    (calibrating.deciles_and_benefit, FRIENDLY._replace(positives=20), 100),
    (trials.chosen_threshold, MAILING, 150),
    (operating.at_a_bound, FRIENDLY._replace(positives=20), 100),
    (operating.two_thresholds, FRIENDLY._replace(design="wild weights"), 100),
    (operating.against_a_reference, FRIENDLY, 100),
    (trials.groups, FRIENDLY, 100),
    (row_values.row_values, FRIENDLY._replace(positives=20), 150),
    (training.explained, FRIENDLY._replace(design="small clusters"), 60),
    (rivals.control_group, FRIENDLY._replace(positives=20), 60),
    (rivals.idle_contact, FRIENDLY._replace(design="small clusters"), 60),
    (rivals.rule_of_thumb, NOISE._replace(positives=20), 40),
    (checking.expected, FRIENDLY._replace(positives=20), 100),
    (checking.unchanged, FRIENDLY._replace(positives=20), 60),
    (checking.stability, FRIENDLY._replace(positives=20), 100),
]


def measured(trial, cell, runs):
    return {title: summed_up(all_) for title, all_ in run_trial(trial, cell, range(runs)).items()}


@pytest.mark.parametrize(
    ("trial", "cell", "runs"), SLICE, ids=lambda x: getattr(x, "__name__", None)
)
def test_intervals_and_verdicts_hold(trial, cell, runs):
    results = measured(trial, cell, runs)
    assert results
    assert {t: found for t, found in results.items() if shortfall(t, cell, found) > 2} == {}


@pytest.mark.parametrize("cell", [FRIENDLY, FRIENDLY._replace(design="idle clusters")], ids=str)
def test_padding_does_not_pass_for_honesty(cell):
    results = measured(trials.at_a_threshold, cell, 200) | measured(trials.ranking, cell, 200)
    most = 1.2 if cell == FRIENDLY else 1.45
    widths = {title: results[title].width for title in ("AUC, Gini", "Recall", "Profit", "Gain")}
    assert max(widths.values()) < most, widths
    assert results[trials.POWER + "worth it"].rate > 0.9


def test_folds_do_not_make_noise_look_decided():
    cell = NOISE._replace(positives=20)
    assert (
        measured(training.trained, cell, 60)["Trained noise differs from dice, `--folds 5`"].rate
        < 0.1
    )
