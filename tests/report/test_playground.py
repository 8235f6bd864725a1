import pytest
from scipy import special, stats

from outroll.cli.main import main
from tests.report.browsing import spells


@pytest.fixture
def path(tmp_path):
    with pytest.raises(SystemExit) as stopped:
        main(["playground", "--out", str(tmp_path / "play.html")])
    assert stopped.value.code == 0
    return tmp_path / "play.html"


def test_matrix_curve_and_auc_follow_the_sliders(path, read):
    reader = read(path)
    for setting in [(1.5, 1.2, 0.1, 0.3), (-1, 0.5, 0.6, 0.7), (6, 0.2, 0.01, 0), (0, 2, 0.5, 1)]:
        labels = ("Separation", "Spread", "Prevalence", "Threshold")
        for label, value in zip(labels, setting, strict=True):
            reader.page.get_by_role("slider", name=label).fill(str(value))
        separation, spread, prevalence, threshold = setting
        recall, fallout = stats.norm.sf(
            special.logit(threshold), [separation / 2, -separation / 2], spread
        )
        positives = round(10_000 * prevalence)
        tp, fp = round(positives * recall), round((10_000 - positives) * fallout)
        counts = {"tp": tp, "fp": fp, "fn": positives - tp, "tn": 10_000 - positives - fp}
        assert reader.counts() == counts
        assert spells(reader.text("#auc"), stats.norm.cdf(separation / spread / 2**0.5))
        assert reader.marker("roc") == pytest.approx([fallout, recall], abs=0.005)


def test_a_lesson_sets_the_sliders_on_a_phone(path, read):
    reader = read(path, width=375)
    reader.page.get_by_role("button", name="Set it to 0").click()
    assert reader.text("#auc") == "0.500"
    assert not reader.overflows()


def test_a_lesson_moves_its_own_slider_and_no_other(path, read):
    reader = read(path)
    reader.page.get_by_role("slider", name="Spread").fill("1.5")
    for lesson in ("Set it to 0", "Set prevalence to 2%", "Raise it to 0.9"):
        reader.page.get_by_role("button", name=lesson).click()
        assert reader.text("#auc") == "0.500"
    knobs = reader.page.locator(".knobs input")
    assert [knob.input_value() for knob in knobs.all()] == ["0", "1.5", "0.02", "0.9"]
    assert reader.counts()["tp"] + reader.counts()["fn"] == 200
    reader.page.click("#start-over")
    assert spells(reader.text("#auc"), stats.norm.cdf(2 / 0.9 / 2**0.5))


def test_a_place_that_cannot_be_written_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["playground", "--out", str(tmp_path / "none" / "play.html")])
    assert stopped.value.code == 2 and "there is no folder" in capsys.readouterr().err
