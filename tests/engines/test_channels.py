"""A further quantity for each row takes a line in the schema and a channel, and no engine."""

import numpy as np
import pyarrow.parquet as pq
import pytest

from outroll.engines.choosing import open_source
from outroll.engines.disk import footprint, runs
from outroll.engines.rows.request import Request
from outroll.evaluation.judge import judge
from outroll.evaluation.settings.options import Options
from outroll.stats.tally import entries
from outroll.stats.tally.tally import Amounts
from tests.engines.agreement import synthetic


@pytest.mark.parametrize("engine", ["memory", "temporary files"])
def test_a_new_channel_is_summed_and_moves_no_other_figure(engine, tmp_path, monkeypatch):
    usual = entries.Entries.amounts

    def with_spend(self):
        spend = {name: own for name, own in self.quantities.items() if name == "spend"}
        return Amounts(spend | usual(self).channels)

    def judged(roles):
        request = Request("bought", ["smooth", "lumpy"], None, False, roles, tmp_path / "t.parquet")
        with open_source(request) as source:
            return judge(source, Options.parse(value="tp=5,fp=-1"))

    monkeypatch.setitem(entries.QUANTITIES, "spend", np.float64)
    monkeypatch.setitem(runs.COLUMN_TYPES, "spend", np.float64)  # Made of the schema on import.
    monkeypatch.setattr(entries.Entries, "amounts", with_spend)
    if engine != "memory":
        monkeypatch.setattr(footprint.Workload, "in_memory", lambda *_: 2**60)
        monkeypatch.setattr(footprint, "RUN_SIZES", [4096])
    table = synthetic()
    pq.write_table(table, tmp_path / "t.parquet")
    result = judged({"count": "copies", "spend": "margin"})

    assert result._provenance.engine == engine
    assert result.to_dict()["models"] == judged({"count": "copies"}).to_dict()["models"]
    frame = table.to_pandas().query("copies > 0")
    basis, flagged = result["smooth"]._basis, frame[frame.smooth >= 0.5]
    expected = [flagged.margin[flagged.bought == name].sum() for name in ("yes", "no")]
    in_outline = basis.outline.amounts.at(slice(basis.outline.cut(0.5))).total()
    for amounts in in_outline, basis.archive.split_at(0.5).at(0):
        assert amounts.channels["spend"] == pytest.approx(expected)
