import numpy as np
import pytest
import vl_convert

import outroll
from tests.samples import scored


def portfolio():
    """The faults of the second and the third grade cancel."""
    chances, loans = np.array([0.0005, 0.002, 0.02, 0.06]), np.array([4000, 10_000, 5000, 1000])
    defaults = np.array([2, 70, 50, 60])
    return {"y": [1] * 4 + [0] * 4, "pd": np.tile(chances, 2), "n": [*defaults, *loans - defaults]}


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_grades_under_a_tenth_get_bins_of_their_own(is_mirrored):
    data = portfolio()
    if is_mirrored:
        data |= {"y": 1 - np.array(data["y"]), "pd": 1 - data["pd"]}
    found = outroll.evaluate("y", "pd", data=data, count="n").best.calibration
    assert [part.mean_score for part in found.bins] == pytest.approx(np.unique(data["pd"]))
    assert found.ece.value == pytest.approx(100 / 20_000)
    assert "narrower" in found.notes[-1]


def test_a_small_pd_that_is_far_off_is_called_miscalibrated():
    # Its neighbours make up for it, so neither slope nor intercept shows it.
    defaults, chances = np.array([30, 335, 735]), [0.001, 0.002, 0.008]
    counts = [*defaults, *100_000 - defaults]
    evaluation = outroll.evaluate([1] * 3 + [0] * 3, chances * 2, count=counts)
    (fields,) = (one.fields for one in evaluation.findings if one.code == "miscalibrated")
    assert (fields["said_number"], fields["seen_number"]) == ("0.0010", "0.0003")


@pytest.mark.parametrize("bins", [1, 4, 10, 25])
@pytest.mark.parametrize("rows", [5000, 60_000])
def test_there_are_as_many_bins_as_asked_for_and_each_is_exact(bins, rows):
    labels, scores = scored(rows, share=0.01)
    found = outroll.evaluate(labels, scores, bins=bins).best.calibration.bins
    assert len(found) == bins
    assert sum(part.share for part in found) == pytest.approx(1)
    for part in found:
        inside = (scores >= part.start) & (scores < part.end)
        expected = inside.mean(), scores[inside].mean(), labels[inside].mean()
        assert (part.share, part.mean_score, part.observed.value) == pytest.approx(expected)


def test_the_chart_of_a_rare_outcome_ends_where_its_bins_do():
    def end(evaluation):
        scale = evaluation.plot("calibration").to_dict()["layer"][0]["encoding"]["x"]["scale"]
        return scale["domain"][1]

    assert 0.06 < end(outroll.evaluate("y", "pd", data=portfolio(), count="n")) < 0.1
    assert end(outroll.evaluate(*scored(500))) == 1


def test_a_plot_speaks_in_the_fields_terms_but_keeps_a_models_name():
    labels, scores = scored(500)
    chart = outroll.evaluate(labels, {"Dice": scores}, terms="credit").plot("calibration")
    drawn = vl_convert.vegalite_to_svg(chart.to_dict())
    assert all(f">{text}<" in drawn for text in ("Mean PD", "Bad rate", "Chance", "Dice"))
