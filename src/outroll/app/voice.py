"""The library's messages for someone who has controls before her, and no flags."""

import errno
import os
import re

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_FULL = (
    "The disk is full, so this could not be saved. Your earlier runs are unharmed. "
    "Free some space, or delete a run that you no longer need, and try again."
)

# Each flag's control, by its label on the form.
CONTROLS = {
    "--label": "Column to predict",
    "--positive": "Counts as yes",
    "--negative": "Counts as no",
    "--drop-missing": "Leave out rows with no answer",
    "--score": "Scores",
    "--value": "A hit earns",
    "--currency": "Currency",
    "--fixed-cost": "The model itself costs",
    "--test-size": "Hold out",
    "--split-by": "Hold out",
    "--folds": "Hold out",
    "--random-split": "Hold out",
    "--gap": "Gap in days",
    "--by": "Compare groups",
    "--weight": "Weights",
    "--cluster": "Same customer",
    "--effort": "Effort",
    "--threshold": "Threshold",
    "--top": "How many to call",
    "--period": "Split by period",
    "--sheet": "Sheet",
    "--delimiter": "Separator",
    "--decimal": "Decimal mark",
    "--dates": "Dates",
    "--encoding": "Encoding",
    "--no-header": "The first row is data",
    "--missing": "Also means empty",
    "--hidden": "Hidden rows",
}

# Users' text, as `quoted` spells it. While a message is reworded, each is one _HELD character.
QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)""")
_HELD = "[\U000f0000-\U000ffffd]"
_FLAG = r"(?<![\w-])--[a-z][a-z-]*[a-z]"
_FOR_PROGRAMMERS = re.compile(rf"{_FLAG}|`outroll |\bIn a shell\b")

# Where the control's name alone would not make a sentence.
_PHRASES = {
    r" \(in Python, \w+=\)": "",
    r"(?:name it|leave it out) with --ignore": "untick it under “Columns”",
    r"with --dates day-first or --dates month-first": "under “Dates”",
    r"name (it|each) with --keep": r"tick \1 under “Columns”",
    r"name the column with --keep": "press “It is a true value” before the run",
    r"add --random-split": "set “Hold out” to “At random”",
    r"Leave out --folds, or if": "Change “Hold out”. If",
    r"Leave out --folds": "Change “Hold out”",
    r"leave out --gap": "empty “Gap in days”",
    r"--test and (--gap) each": r"“Hold out” and \1 each",
    r"Name one with --positive": "Choose one under “Counts as yes”",
    r"Name one or more with --score": "Tick one or more under “Scores”",
    r"Name one with --score, or .*": "Tick one under “Scores”, or train a model instead.",
    r"name another column with --score": "tick another column under “Scores”",
    r"--score names another": "Another can be ticked under “Scores”",
    r"so it cannot also be a --score": "so it cannot also hold the scores",
    rf"pass it as in --positive {_HELD} --negative rest": (
        "set “Counts as no” to “Every other answer”"
    ),
    rf"pass a comparison such as --positive ({_HELD}), or set one against all others, as in "
    rf"--positive {_HELD} --negative rest": (
        r"type a comparison such as \1 under “Counts as yes”, or set “Counts as no” to "
        "“Every other answer”"
    ),
    r"name one value with --positive and add --negative rest": (
        "choose one value, and set “Counts as no” to “Every other answer”"
    ),
    r"--negative rest needs --positive,": "Choose what “Counts as yes”,",
    rf"pass (?:--positive {_HELD} )?--negative blank": "set “Counts as no” to “An empty cell”",
    r", or --negative blank to a comparison": "",
    r"with --negative blank": "where an empty cell counts as no,",
    rf"[Pp]ass --positive ({_HELD})": r"set “Counts as yes” to \1",
    r"(?:add --drop-missing to leave such rows out|leave such rows out with --drop-missing)": (
        "tick “Leave out rows with no answer”"
    ),
    r"Pass the true outcome as --label.*": "Choose the true one under “Column to predict”.",
    r"with --encoding, such as [\w-]+( or [\w-]+)?": "under “Encoding”",
    r", or add --lower .*": ", and that a higher score means more likely.",
    r"Pass --hidden skip .*": "Say under “Hidden rows” whether to read them.",
    r"[Pp]ass --hidden include": "set “Hidden rows” to “Read them too”",
    r"pass --anyway": "press “Make the list anyway”",
    r"pass --no-header": "tick “The first row is data”",
    r"Say which with --decimal \. or --decimal ,": "Say which under “Decimal mark”.",
    r"Correct the value or the flag": "Correct the value, or change that choice",
    r"name that value with --missing": "type that value under “Also means empty”",
    r"say so with (?:--missing \S+ )*--missing \S+?(?=[.:](?:\s|$))": (
        "type it under “Also means empty”"
    ),
    r"give a --value that does without it": "train without “Multiply what a hit earns by”",
    r"use --threshold profit": "set “Threshold” to “The most profit”",
    r"or a rule such as --threshold f1": "with the slider or under “Threshold”",
    r"pass --threshold (\S*\d)": r"type \1 as the threshold",
    r"add --value tp=\.\.,fp=\.\.": "fill in “A hit earns”.",
    r"--threshold profit needs": "“The most profit” needs",
    r"--folds \d+ needs": "Cross-validation needs",
    r"Change --test-size(, or leave out --split-by)?": "Change “Hold out”",
    r"Add --top (\d+) or less, or write a \.csv or \.parquet file": r"Call \1 or fewer",
}
_SENTENCE = re.compile(r".+?(?:[.?](?:\s+(?=[^a-z])|$)|$)", re.DOTALL)


def explained(error: Exception) -> str:
    if isinstance(error, OSError):
        if error.errno in _NO_ROOM:
            return DISK_FULL
        return f"A file could not be read or written: {error.strerror or error}."
    message = str(error)
    if message.startswith("Cannot write") and any(os.strerror(n) in message for n in _NO_ROOM):
        return DISK_FULL
    return reworded(message)


def reworded(message: str) -> str:
    """A sentence about a flag that the app has no control for is left out."""
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        held.append(found[0])
        return chr(0xF0000 + len(held) - 1)

    text = re.sub(f"{QUOTED.pattern}|{_HELD}", hold, message)
    for pattern, words in _PHRASES.items():
        text = re.sub(pattern, words, text)
    text = re.sub(rf"(\bwith )?({_FLAG})", _control, text)
    sentences = _SENTENCE.findall(text)
    kept = "".join(one for one in sentences if not _FOR_PROGRAMMERS.search(one)).strip()
    kept = re.sub(r"(?:^|(?<=\. ))set “", "Set “", kept) or re.sub(_FLAG, "a setting", text)
    return re.sub(_HELD, lambda found: held[ord(found[0]) - 0xF0000], kept)


def flags_in(message: str) -> set[str]:
    return set(re.findall(_FLAG, QUOTED.sub("", message)))


def _control(found: re.Match[str]) -> str:
    if found[2] not in CONTROLS:
        return found[0]
    return f"{'under ' * bool(found[1])}“{CONTROLS[found[2]]}”"
