"""Which rows judge: none that either model has seen."""

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused
from tests.retraining.samples import changed, codes, dated, live, shop, trained


def numbered(table, first=0):
    return table.assign(customer_id=first + np.arange(len(table)))


def test_the_training_table_again_is_refused():
    with refused("nothing-new.unnamed", "earlier"):
        outroll.retrain(live(), shop())
    with refused("nothing-new", seen=600):
        outroll.retrain(live(), shop().sample(frac=1, random_state=0), earlier=shop())


def test_so_is_one_whose_rows_all_have_twins():
    coarse = shop().round(0)
    with refused("nothing-new", seen=600):
        outroll.retrain(trained(coarse), coarse, earlier=coarse)


@pytest.mark.simulation
def test_but_strangers_who_are_alike_all_judge():
    coarse = shop().round(0)
    found = outroll.retrain(trained(coarse), changed().round(0), earlier=coarse)
    assert (found.rows.seen, found.rows.judged) == (0, 600)


def test_an_overlap_is_learnt_once_and_judges_nothing_whatever_the_formats(tmp_path):
    shop().assign(exported="a").to_csv(tmp_path / "old.csv", index=False, sep=";", decimal=",")
    both = pd.concat([shop()[300:], shop(seed=1)]).sample(frac=1, random_state=0)
    both = both.assign(exported="b", bought=(both.bought == "yes").astype(int))
    both.to_parquet(tmp_path / "new.parquet", index=False)
    found = outroll.retrain(live(), tmp_path / "new.parquet", earlier=tmp_path / "old.csv")
    rows = found.rows
    assert (rows.new, rows.seen, rows.judged, rows.fitted) == (900, 300, 600, 1200)
    assert (found.design.kind, found.run.model.positive) == ("random", "yes")


def test_a_table_that_has_grown_is_judged_by_its_new_end_alone():
    found = outroll.retrain(trained(shop(2000)), pd.concat([shop(2000), changed(1500)]))
    assert 2000 <= found.rows.seen < 2500 and found.verdict == "replace"


@pytest.mark.simulation
def test_old_rows_among_the_new_cannot_confirm_the_model():
    mixed = pd.concat([shop(2000), shop(2500, seed=1)]).sample(frac=1, random_state=0)
    found = outroll.retrain(trained(shop(2000)), mixed)
    assert (found.verdict, found.reason) == ("undecided", "live-flattered")


def test_known_customers_judge_nothing_and_new_ones_stay_whole():
    old = numbered(shop())
    again = old[:200].assign(visits=old.visits[:200] + 1)
    twice = numbered(changed(300), 1000).loc[lambda table: table.index.repeat(2)]
    found = outroll.retrain(trained(old), pd.concat([again, twice]), earlier=old)
    assert (found.design.kind, found.design.column) == ("cluster", "customer_id")
    assert (found.rows.seen, found.rows.judged) == (200, 600)
    assert "Obuchowski" in found.auc_difference.method


def test_the_same_customers_with_the_same_outcomes_are_nothing_new():
    old = numbered(shop())
    with refused("nothing-new", seen=600):
        outroll.retrain(trained(old), old.assign(visits=old.visits + 1), earlier=old)


@pytest.mark.simulation
def test_their_next_campaign_can_replace_the_model_but_not_confirm_it():
    old = numbered(shop())
    model = trained(old)
    assert outroll.retrain(model, numbered(changed()), earlier=old).verdict == "replace"
    found = outroll.retrain(model, numbered(shop(seed=1)), earlier=old)
    assert found.reason == "live-flattered" and "known-customers" in codes(found)


def test_in_time_only_the_latest_rows_judge():
    old = dated(shop(), "2023-01-01", 300)
    found = outroll.retrain(trained(old), dated(changed(1000), "2024-01-01", 100), earlier=old)
    assert (found.verdict, found.design.kind, found.rows.judged) == ("replace", "time", 600)
    assert "periods" in found.auc_difference.method


@pytest.mark.simulation
def test_a_panel_s_one_new_quarter_is_split_by_customer():
    def quarter(number, table):
        return numbered(table).assign(as_of=f"2023-{3 * number + 1:02}-01")

    old = pd.concat([quarter(number, shop(300, number)) for number in range(3)])
    model, new = trained(old, split_by="as_of"), quarter(3, changed(300, 3))
    for earlier in old, None:
        found = outroll.retrain(model, new, earlier=earlier)
        assert (found.verdict, found.rows.judged) == ("replace", 300)


@pytest.mark.simulation
def test_new_rows_that_span_less_than_the_gap_are_still_learnt_from():
    old = dated(shop(), "2023-01-01", 300)
    model, new = trained(old, gap=20), dated(changed(), "2024-01-01", 15)
    for earlier in old, None:
        assert outroll.retrain(model, new, earlier=earlier).verdict == "replace"


@pytest.mark.simulation
def test_a_few_rows_at_the_end_of_the_training_table_are_not_taken_for_new():
    model = trained(shop(3000))
    for seed in range(10):
        with refused("nothing-new.unnamed"):
            outroll.retrain(model, shop(3000).sample(frac=1, random_state=seed))


def test_earlier_rows_are_learnt_from_unless_they_mislead():
    found = outroll.retrain(live(), changed(), earlier=shop(3000))
    assert found.rows.fitted == 600 and "earlier-rows-left-out" in codes(found)
    assert found.challenger.auc > 0.8


def test_too_few_new_outcomes_are_refused():
    few = shop(seed=1).assign(bought=["yes"] * 4 + ["no"] * 596)
    with refused("nothing-new.few", count=4, name="yes"):
        outroll.retrain(live(), few)
    with refused("nothing-new.few", count=0, name="yes"):
        outroll.retrain(live(), few.assign(bought="no"), earlier=shop())


@pytest.mark.simulation
def test_an_outcome_that_is_not_in_is_refused_by_its_line_or_dropped(tmp_path):
    new = changed()
    new.loc[7, "bought"] = None
    new.to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(outroll.InputError) as caught:
        outroll.retrain(live(), tmp_path / "new.csv", earlier=shop())
    assert caught.value.fields["row"] == 9
    assert outroll.retrain(live(), tmp_path / "new.csv", drop_missing=True).rows.judged == 599
