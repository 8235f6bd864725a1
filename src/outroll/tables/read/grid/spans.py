"""Lengths of time and times of day, which spreadsheets and statistics files store as numbers."""


def clock_text(seconds: float) -> str:
    """As a spreadsheet shows it, with the hours running on past a day: 36:15:00."""
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    whole, fraction = divmod(milliseconds, 1000)
    text = f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}:{whole:02}"
    return f"{text}.{fraction:03}" if fraction else text
