"""The kinds of file that outroll writes: the names that each takes, and how each is recognised."""

import itertools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.write.text_shape import is_text_table
from outroll.tables.write.workbook_seal import is_sealed

AnyPath = str | os.PathLike[str]


class Kind(NamedTuple):
    name: str
    holds: str  # "table", "page" or "model"
    endings: tuple[str, ...]
    is_in: Callable[[Path], bool]  # by content

    def may_replace(self, path: Path) -> bool:
        """An empty file, such as mktemp leaves, is no loss either."""
        return not path.exists() or (
            path.is_file() and (not path.stat().st_size or self.is_in(path))
        )


def _begins(pattern: bytes) -> Callable[[Path], bool]:
    def begins(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern, file.read(4096), re.DOTALL) is not None

    return begins


TEXT = Kind("table", "table", (".csv", ".tsv", ".tab"), is_text_table)
PARQUET = Kind("parquet", "table", (".parquet", ".pq"), _begins(rb"PAR1[\x15\x19]"))
WORKBOOK = Kind("workbook", "table", (".xlsx",), is_sealed)
_OUR_PAGE = rb'<!doctype html>.*<meta name="generator" content="outroll \d'
PAGE = Kind("page", "page", (".html", ".htm"), _begins(_OUR_PAGE))
MODEL = Kind("model", "model", (".outroll",), _begins(rb"outroll model \d+\r?\n"))
_KINDS = (TEXT, PARQUET, WORKBOOK, PAGE, MODEL)

# An ending that is neither here nor above, such as .txt, .model or a date, promises nothing.
_OTHER_FORMATS = {
    "database": "db db3 sqlite sqlite3 s3db sl3 sqlitedb duckdb ddb accdb accde mdb mdf ndf ldf "
    "sdf dbf fdb gdb odb kdbx realm gpkg ibd myd frm rdb wal dmp dump bacpac fmp12 hyper tde qvd",
    "spreadsheet": "xls xlsm xlsb xlt xltx xltm xla xlam xlw ods ots fods "
    "numbers gsheet gnumeric wk1 wks slk dif",
    "data": "json jsonl ndjson geojson xml yaml yml toml ini cfg conf env psv "
    "feather arrow arrows ipc orc avro lance msgpack bson cbor h5 hdf hdf5 nc zarr npy npz mat "
    "sav zsav por dta sas7bdat sas7bcat xpt jmp rds rda rdata fst qs arff libsvm shp kml kmz gpx "
    "vcf ics pem crt pfx p12",
    "document": "pdf doc docx docm dot dotx odt ott rtf pages wpd ppt pptx pptm pps ppsx potx "
    "odp odg key vsd vsdx pub one epub mobi xps ps md markdown rst tex qmd rmd xhtml mht mhtml "
    "eml msg mbox pst ost pbix pbit twb twbx qvw qvf",
    "archive": "zip 7z rar tar tgz tbz tbz2 txz bz2 bz xz zst zstd lz lz4 lzma lzo br snappy "
    "z gzip cab iso dmg jar war whl egg deb rpm apk",
    "media": "png jpg jpeg gif bmp tif tiff webp heic avif ico svg svgz eps "
    "emf wmf psd ai dcm mp3 wav flac ogg m4a aac mp4 m4v mov avi mkv webm wmv mpg mpeg",
    "program": "py pyw pyc pyi ipynb r jl sql sas sps do js mjs ts jsx tsx css php asp aspx jsp "
    "rb pl lua go rs java class scala kt swift c h cc cpp hpp cs vb vbs bas sh bash zsh ps1 bat "
    "cmd exe dll so dylib msi wasm lnk",
    "other-model": "onnx ort pmml pfa pkl pickle joblib dill cloudpickle skops pt pth "
    "ckpt safetensors gguf ggml keras pb tflite mlmodel mlpackage cbm ubj bst xgb lgb lgbm mojo "
    "caffemodel ilearner pkcls",
}
_PROMISES = {
    f".{ending}": noun for noun, endings in _OTHER_FORMATS.items() for ending in endings.split()
} | {ending: kind.holds for kind in _KINDS for ending in kind.endings}


def ending_of(path: AnyPath) -> str:
    """In lower case, and with what stands before .gz: that of Calls.CSV.gz is .csv.gz."""
    # Windows drops the dots and spaces at the end of a name.
    found = re.search(r"\.[^.]+(\.gz)?$", Path(path).name.lower().rstrip(". "))
    return found[0] if found else ""


def table_kind(path: AnyPath) -> Kind:
    return next((kind for kind in (WORKBOOK, PARQUET) if ending_of(path) in kind.endings), TEXT)


def check_ending(path: AnyPath, kind: Kind) -> None:
    """Only text is written gzipped."""
    ending = ending_of(path)
    inner = ending.removesuffix(".gz")
    if inner != ending and (kind is not TEXT or inner in (*WORKBOOK.endings, *PARQUET.endings)):
        promised = "archive"
    elif inner in _PROMISES and inner not in kind.endings:
        promised = _PROMISES[inner]
    else:
        return
    promise = Message(f"ending-for.{promised}")
    raise InputError(f"wrong-ending.{kind.holds}", file=os.fspath(path), promised=promise)


def names_like(path: Path) -> Iterator[Path]:
    """calls.xlsx, calls-2.xlsx, calls-3.xlsx and so on."""
    yield path
    cut = len(path.name) - len(ending_of(path))
    for number in itertools.count(2):
        yield path.with_name(f"{path.name[:cut]}-{number}{path.name[cut:]}")
