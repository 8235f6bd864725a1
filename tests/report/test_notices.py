"""Each page carries the licence notices of the JavaScript that it embeds."""

import mmap
import re
from pathlib import Path

import pytest
import vl_convert

import outroll
from outroll.cli.main import main
from tests.samples import scored

# For each licence: one of the holders, and words from its text.
LICENCES = {
    "BSD 3-Clause License": ("University of Washington", "Neither the name of the copyright"),
    "BSD 2-Clause License": ("Ariya Hidayat", "Redistributions in binary form must reproduce"),
    "ISC License": ("Mike Bostock", "with or without fee is hereby granted"),
    "MIT License": ("Joachim Wester", "Permission is hereby granted, free of charge"),
    "Apache License 2.0": ("Cynthia Brewer", "Licensed under the Apache License"),
}


@pytest.fixture(params=["report", "playground"])
def notices(request, tmp_path):
    path = tmp_path / "page.html"
    if request.param == "report":
        outroll.evaluate(*scored(40)).to_html(path)
    else:
        with pytest.raises(SystemExit):
            main(["playground", "--out", str(path)])
    below = path.read_text(encoding="utf-8").partition("</footer>")[2]
    (comment,) = re.findall(r"<!--(.*?)-->", below, re.DOTALL)
    return " ".join(comment.split())


def test_each_licence_stands_in_plain_text_with_its_holders(notices):
    for title, (holder, words) in LICENCES.items():
        section = notices.partition(f"== {title} ==")[2].partition("==")[0]
        assert holder in section and words in section, title


def test_every_package_that_vl_convert_holds_is_named(notices):
    # The bundle names no packages, but the binary that makes it has a path for each.
    with (
        Path(vl_convert.vl_convert.__file__).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as binary,
    ):
        held = {name.decode() for name in re.findall(rb"/(?:npm|-)/([\w.-]+)@v?\d", binary)}
    assert {"vega", "d3-array"} <= held
    unnamed = held - set(re.findall(r"[\w.-]+", notices))
    assert {name for name in unnamed if not name.startswith("vega-")} == set()
