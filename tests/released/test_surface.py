"""What programs may rely on. surface.json lists it: change that file only on purpose."""

import json
from pathlib import Path

import pytest

import outroll
from tests.released import surface

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))


def test_the_exported_names():
    assert outroll.__all__ == RELEASED["names"]
    assert issubclass(outroll.InputError, ValueError)


@pytest.mark.parametrize("part", ["signatures", "flags", "json_keys", "endpoint", "finding_codes"])
def test_nothing_changes_by_accident(part):
    assert getattr(surface, part)() == RELEASED[part]


def test_every_result_keeps_its_attributes():
    found = surface.attributes() | surface.attributes(surface.adapters())
    lost = {
        title: set(names) - set(found[title]) for title, names in RELEASED["attributes"].items()
    }
    assert not any(lost.values()), lost
