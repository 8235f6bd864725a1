"""The words of a field. Outroll's own text has a placeholder wherever the fields differ."""

from functools import cache

from outroll.frozen import Word

# In plain, clinical and credit terms.
_GLOSSARY = {
    "recall": ("recall", "sensitivity", "hit rate"),
    "recall_in_full": ("recall (sensitivity)", "sensitivity", "hit rate"),
    "recall_axis": ("recall (true positive rate)", "sensitivity", "hit rate (bads flagged)"),
    "fallout": ("fallout", "false-positive rate", "false-alarm rate"),
    "fallouts": ("fallouts", "false-positive rates", "false-alarm rates"),
    "fallout_axis": (
        "fallout (false positive rate)",
        "1 − specificity",
        "false-alarm rate (goods flagged)",
    ),
    "precision": ("precision", "PPV", "flagged bad rate"),
    "npv": ("NPV", "NPV", "unflagged good rate"),
    "positive": ("positive", "positive", "bad"),
    "negative": ("negative", "negative", "good"),
    "positives": ("positives", "positives", "bads"),
    "negatives": ("negatives", "negatives", "goods"),
    "positive_class": ("positive class", "positive class", "positive class: bads"),
    "positive_share": ("share that is positive", "share that is positive", "bad rate"),
    "rate": ("rate", "rate", "bad rate"),
    "observed_rate": ("observed rate", "observed rate", "bad rate"),
    "mean_score": ("mean score", "mean score", "mean PD"),
    # "Dice" is a plural and "chance" is not, so a verb that follows it is part of the entry.
    "dice": ("dice", "chance", "chance"),
    "dice_get": ("dice get", "chance gets", "chance gets"),
    "dice_manage": ("dice manage", "chance gives", "chance gives"),
    "dice_flag": ("dice flag", "chance flags", "chance flags"),
    "dice_flagging": ("dice flagging", "random flagging of", "random flagging of"),
    "dice_that_flag": ("dice that flag", "random flagging of", "random flagging of"),
    "dice_that_pick": ("dice that pick", "picking at random", "picking at random"),
    "dice_test": ("dice test", "test against chance", "test against chance"),
    "dice_curves": ("dice", "chance curves", "chance curves"),
    "the_dice": ("the dice", "the random flagging", "the random flagging"),
    "by_dice": ("by dice", "at random", "at random"),
    "rolling_dice": ("rolling dice", "chance", "chance"),
    "roll_the_dice": ("roll the dice", "simulate chance", "simulate chance"),
}


class Terms(Word):
    """Each entry of the glossary is an attribute: `terms.recall`, or capitalised `terms.Recall`."""

    PLAIN = "plain"
    CLINICAL = "clinical"
    CREDIT = "credit"

    def say(self, text: str, /, *args: object, **fields: object) -> str:
        """As `str.format`, with the glossary's entries as further fields: "{Recall} of {}".

        Users' own text comes as a field, and never in `text`.
        """
        return text.format(*args, **_words(self), **fields)

    def word(self, key: str) -> str:
        """For a key, such as a metric's, that is its own word unless the glossary has another."""
        return _words(self).get(key, key)

    def __getattr__(self, key: str) -> str:
        if key.lower() not in _GLOSSARY:
            raise AttributeError(key)
        return self.word(key)


@cache
def _words(terms: Terms) -> dict[str, str]:
    place = list(Terms).index(terms)
    words = {key: entry[place] for key, entry in _GLOSSARY.items()}
    return words | {key.capitalize(): word[0].upper() + word[1:] for key, word in words.items()}
