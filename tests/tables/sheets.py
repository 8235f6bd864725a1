"""Reads workbooks with other programs than the one that wrote them."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import openpyxl
import pytest


def cells(path, sheet=0):
    """Each heading's cells, by openpyxl."""
    columns = openpyxl.load_workbook(path).worksheets[sheet].iter_cols()
    return {heading.value: rest for heading, *rest in columns}


def values(path):
    return {name: [cell.value for cell in column] for name, column in cells(path).items()}


def facts(path):
    return dict(openpyxl.load_workbook(path)["About"].iter_rows(values_only=True))


def by_libreoffice(path, way):
    """The file as it saves it."""
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    folder = path.parent / "libreoffice"
    command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", way, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{path.stem}.{way.partition(':')[0]}"


def as_libreoffice_shows(path):
    """The first sheet's rows as the text on the screen."""
    way = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true"
    with by_libreoffice(path, way).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def as_libreoffice_prints(path):
    """Each page's width, height and words. A word is its text, left, top, right and bottom."""
    if not (program := shutil.which("pdftotext")):
        pytest.skip("Poppler is not installed")
    command = [program, "-bbox", by_libreoffice(path, "pdf"), "-"]
    found = ElementTree.fromstring(subprocess.run(command, check=True, capture_output=True).stdout)
    sides = "xMin", "yMin", "xMax", "yMax"
    return [
        (
            float(page.get("width")),
            float(page.get("height")),
            [(word.text, *(float(word.get(side)) for side in sides)) for word in page],
        )
        for page in found.iterfind(".//{*}page")
    ]


def fill_in(path, outcome_of, by="id", sheets=("List",)):
    """As a caller does. `outcome_of` is given a row's cell in the column `by`."""
    book = openpyxl.load_workbook(path)
    for name in sheets:
        columns = {heading.value: rest for heading, *rest in book[name].iter_cols()}
        [to_fill] = (cells for heading, cells in columns.items() if heading.startswith("Outcome: "))
        for cell, key in zip(to_fill, columns[by], strict=True):
            cell.value = outcome_of(key.value)
    book.save(path)
