"""Reads workbooks with other programs than the one that wrote them."""

import csv
import shutil
import subprocess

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


def as_libreoffice_shows(path):
    """The first sheet's rows as the text on the screen."""
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    folder = path.parent / "libreoffice"
    command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true"]
    subprocess.run([*command, "--outdir", folder, path], check=True, capture_output=True)
    with (folder / f"{path.stem}.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))
