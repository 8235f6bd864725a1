"""Where the databases differ: types, dates, joins and documented limits.

A template is SQL in its own dialect, in which `x` stands for a column.
"""

from dataclasses import dataclass
from typing import Literal

# SQL Server allows ten levels, and SQLite before 3.46 has a parser's stack of 100 entries.
MOST_CASE_LEVELS = 8
_MONTHS = "EXTRACT(MONTH FROM CAST(x AS INTERVAL)) * 37800"  # A month has 30.4375 days, not 30.
_MYSQL_TIME = "TIME_TO_SEC(x) + MICROSECOND(x) / CASE WHEN x < 0 THEN -1e6 ELSE 1e6 END"
_HOURS = """CASE WHEN LTRIM(x, '0123456789') GLOB ':[0-5][0-9]'
    OR LTRIM(x, '0123456789') GLOB ':[0-5][0-9]:[0-5][0-9]*' AND LTRIM(x, '0123456789:.') = ''
    THEN CAST(SUBSTRING(x, 1, INSTR(x, ':') - 1) AS REAL) * 3600
    + CAST(SUBSTRING(x, INSTR(x, ':') + 1, 2) AS REAL) * 60
    + CAST(SUBSTRING(x, INSTR(x, ':') + 4) AS REAL) END"""


@dataclass(frozen=True)
class Dialect:
    name: str  # SQLGlot's too
    title: str
    # How named values stay out of the result: see layout.py.
    layout: Literal["except", "lateral", "subquery", "json"]
    text: str  # compared letter for letter
    number: str
    moment: str  # seconds since 1970
    clock: str  # seconds since midnight
    duration: str  # seconds
    # The types that the header names for a date, a time of day and a duration.
    types: tuple[str, str, str]
    # The function that gives a character by its number.
    character: str = "CHR"
    # Whether TRANSLATE drops the characters that it is given no others for.
    translates: bool = True
    composed: str | None = None  # Unicode's NFC
    # Whether even 1e0 is a decimal, which is slow and may run out of digits.
    casts_literals: bool = False
    most_columns: float = float("inf")  # in one SELECT
    most_terms: float = float("inf")  # identifiers and constants
    most_bytes: float = float("inf")


_DIALECTS = (
    Dialect(
        "sqlite",
        "SQLite 3.38 or later",
        "json",
        text="CAST(x AS TEXT) COLLATE BINARY",
        # It has no types for these, and casts any text to 0. So each is NULL unless it is sound.
        number="""CASE WHEN TYPEOF(x) <> 'text' OR CAST(x AS REAL) = TRIM(x)
            THEN CAST(x AS REAL) END""",
        moment="CASE WHEN x LIKE '____-__-__%' THEN CAST(UNIXEPOCH(x) AS REAL) END",
        clock=_HOURS,
        duration=_HOURS,
        types=("text like 2025-03-01 14:30:00", "text like 14:30:00", "text like 36:15:00"),
        character="CHAR",
        translates=False,
        most_columns=2000,
    ),
    Dialect(
        "duckdb",
        "DuckDB",
        "except",
        text="CAST(x AS TEXT)",
        number="CAST(x AS DOUBLE)",
        moment="FLOOR(EPOCH(CAST(x AS TIMESTAMP)))",
        clock="EPOCH(CAST(x AS TIME))",
        duration=f"EPOCH(CAST(x AS INTERVAL)) + {_MONTHS}",
        types=("DATE or TIMESTAMP", "TIME", "INTERVAL"),
        composed="NFC_NORMALIZE(x)",
    ),
    Dialect(
        "postgres",
        "PostgreSQL 13 or later, in UTF-8",
        "subquery",
        text='CAST(x AS TEXT) COLLATE "C"',
        number="CAST(x AS DOUBLE PRECISION)",
        moment="CAST(FLOOR(EXTRACT(EPOCH FROM CAST(x AS TIMESTAMP))) AS DOUBLE PRECISION)",
        clock="CAST(EXTRACT(EPOCH FROM CAST(x AS TIME)) AS DOUBLE PRECISION)",
        duration=f"CAST(EXTRACT(EPOCH FROM CAST(x AS INTERVAL)) + {_MONTHS} AS DOUBLE PRECISION)",
        types=("DATE or TIMESTAMP", "TIME", "INTERVAL"),
        composed="NORMALIZE(x)",
        casts_literals=True,
        most_columns=1664,
    ),
    Dialect(
        "tsql",
        "SQL Server 2016 or later",
        "lateral",
        text="CAST(x AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
        number="CAST(x AS FLOAT)",
        moment="CAST(DATEDIFF_BIG(SECOND, '19700101', CAST(x AS DATETIME2)) AS FLOAT)",
        clock="DATEDIFF_BIG(MICROSECOND, CAST('00:00' AS TIME), CAST(x AS TIME)) / 1e6",
        duration="CAST(x AS FLOAT)",
        types=("DATE or DATETIME2", "TIME", "number of seconds"),
        character="NCHAR",
        translates=False,
        most_columns=4096,
        most_terms=65_535,
    ),
    Dialect(
        "mysql",
        "MySQL 8.0.17 or later",
        "lateral",
        text="CONVERT(x USING utf8mb4) COLLATE utf8mb4_bin",
        number="CAST(x AS DOUBLE)",
        moment="TO_SECONDS(x) - 62167219200e0",
        clock=_MYSQL_TIME,
        duration=_MYSQL_TIME,
        types=("DATE or DATETIME", "TIME", "TIME"),
        translates=False,
        most_columns=4096,
    ),
    Dialect(
        "snowflake",
        "Snowflake",
        "except",
        text="CAST(x AS VARCHAR)",
        number="CAST(x AS DOUBLE)",
        moment="CAST(DATE_PART(EPOCH_SECOND, CAST(x AS TIMESTAMP_NTZ)) AS DOUBLE)",
        clock="CAST(DATEDIFF(MICROSECOND, CAST('00:00' AS TIME), CAST(x AS TIME)) AS DOUBLE) / 1e6",
        duration="CAST(x AS DOUBLE)",
        types=("DATE or TIMESTAMP", "TIME", "number of seconds"),
        casts_literals=True,
        most_bytes=1_000_000,
    ),
    Dialect(
        "bigquery",
        "BigQuery",
        "except",
        text="CAST(x AS STRING)",
        number="CAST(x AS FLOAT64)",
        moment="CAST(UNIX_SECONDS(CAST(x AS TIMESTAMP)) AS FLOAT64)",
        clock="TIME_DIFF(CAST(x AS TIME), CAST('00:00:00' AS TIME), MICROSECOND) / 1e6",
        duration="CAST(x AS FLOAT64)",
        types=("DATE, DATETIME or TIMESTAMP", "TIME", "number of seconds"),
        composed="NORMALIZE(x)",
        most_columns=10_000,
        most_bytes=1_000_000,
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}
SQLITE = DIALECTS["sqlite"]
