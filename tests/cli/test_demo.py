import pandas as pd
import pytest

from outroll.api import synthetic
from tests.training.commands import run_command


def test_the_shop_has_one_buyer_in_ten_and_is_the_same_each_time():
    shop = pd.DataFrame(synthetic.bike_shop())
    assert shop.shape == (10_000, 13) and (shop.BikeBuyer == "Yes").sum() == 1000
    assert shop.equals(pd.DataFrame(synthetic.bike_shop()))


@pytest.mark.simulation
def test_the_demo_judges_synthetic_customers_and_says_where_its_page_is(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    status, out, err = run_command(capsys, "demo", "--out", "shop.csv")
    assert status == 0 and "synthetic" in out and "is better than dice" in out
    assert "3,000 held-out rows: 300 'Yes'" in out and "id-column" in out
    assert len((out + err).splitlines()) <= 50
    assert "outroll-demo.html" in err
    assert "synthetic" in (tmp_path / "outroll-demo.html").read_text(encoding="utf-8")
    assert pd.read_csv("shop.csv").shape == (10_000, 13)
