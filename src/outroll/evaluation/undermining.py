"""Takes back every verdict in favour of a model that a finding undermines. The figures stay."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.causes import undermines
from outroll.evaluation.sample_result import SampleResult
from outroll.messages.errors import Finding

Sample = TypeVar("Sample", bound=SampleResult)


def with_findings(judged: Assessment, findings: Sequence[Finding]) -> Assessment:
    """`findings` are all those that do not follow from the figures."""
    codes = {name: one.code for one in reversed(findings) for name in one.flatters}
    groups = {name: _undermined(group, codes) for name, group in judged.groups.items()}
    return replace(_undermined(judged, codes), groups=groups, _earlier_findings=tuple(findings))


def _undermined(sample: Sample, codes: Mapping[str, str]) -> Sample:
    if not codes:
        return sample
    models = {one.name: replace(one, undermined_by=codes.get(one.name)) for one in sample.models}
    compared = [name for name, code in codes.items() if undermines(code, "comparison")]
    return replace(
        sample,
        models=tuple(models.values()),
        best=models[sample.best.name],
        comparisons=tuple(one._doubting(compared) for one in sample.comparisons),
        non_inferiority=tuple(one._doubting(compared) for one in sample.non_inferiority),
    )
