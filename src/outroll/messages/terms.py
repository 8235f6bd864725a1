"""The words of a field. Outroll's own text is written in plain terms, and said in these."""

import re
from functools import cache

from outroll.frozen import Word


class Terms(Word):
    PLAIN = "plain"
    CLINICAL = "clinical"
    CREDIT = "credit"

    def say(self, text: str, /, *args: object, **fields: object) -> str:
        """`text` in these terms, and only then filled in as by `str.format`.

        So a user's own text stays as it is, provided that it comes as a field and not in `text`.
        """
        if self is not Terms.PLAIN:
            text = _pattern(self).sub(lambda found: _in_place_of(found[0], self), text)
        return text.format(*args, **fields) if args or fields else text


# "Dice" is a plural and "chance" is not, so a verb that follows it needs an entry.
_CHANCE = {
    "dice": "chance",
    "rolling dice": "chance",
    "roll the dice": "simulate chance",
    "these dice": "these chance curves",
    "dice get": "chance gets",
    "dice manage": "chance gives",
    "dice flag": "chance flags",
    "dice flagging": "random flagging of",
    "dice that flag": "random flagging of",
    "dice that pick": "picking at random",
    "by dice": "at random",
    "of dice inside": "of chance curves inside",
    "not the dice": "not the random flagging",
    "dice test": "test against chance",
}
# The names of figures that every field knows them by.
_KEPT = ("average precision", "avg. precision", "true positives", "false positives")
_GLOSSARIES = {
    Terms.CLINICAL: {
        **_CHANCE,
        "recall": "sensitivity",
        "recall (sensitivity)": "sensitivity",
        "recall (true positive rate)": "sensitivity",
        "fallout": "false-positive rate",
        "fallouts": "false-positive rates",
        "fallout (false positive rate)": "1 − specificity",
        "precision": "PPV",
    },
    Terms.CREDIT: {
        **_CHANCE,
        "recall": "hit rate",
        "recall (sensitivity)": "hit rate",
        "recall (true positive rate)": "hit rate (bads flagged)",
        "fallout": "false-alarm rate",
        "fallouts": "false-alarm rates",
        "fallout (false positive rate)": "false-alarm rate (goods flagged)",
        "precision": "flagged bad rate",
        "npv": "unflagged good rate",
        "positives": "bads",
        "negatives": "goods",
        "the positive class": "the positive class: bads",
        "that are positive": "that are bad",
        "that are negative": "that are good",
        "share that is positive": "bad rate",
        "observed rate": "bad rate",
        "mean score": "mean PD",
    },
}


@cache
def _pattern(terms: Terms) -> re.Pattern[str]:
    """Whole phrases, the longest first. A part of a flag, a rule, a key or a field is none."""
    phrases = sorted([*_GLOSSARIES[terms], *_KEPT], key=len, reverse=True)
    any_phrase = "|".join(map(re.escape, phrases))
    return re.compile(rf"(?<![\w{{-])(?:{any_phrase})(?![\w<>=-]|\.\w)", re.IGNORECASE)


def _in_place_of(phrase: str, terms: Terms) -> str:
    said = _GLOSSARIES[terms].get(phrase.lower(), phrase)
    return said[0].upper() + said[1:] if phrase[:2].istitle() else said
